package play

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/rummage-test/rummage/extend"
	"github.com/rummage-test/rummage/internal/chart"
	"github.com/rummage-test/rummage/internal/chart/generate"
	"github.com/rummage-test/rummage/ui"
)

// The verbs of a chart's trace.
const (
	// Try attempts one transition.
	Try ui.Verb = "try"
	// Leave tries every way out of a state, for as long as the bindings' patience.
	Leave ui.Verb = "leave"
)

// faultEvent carries a Fault, as JSON, from a driver to the Oracle.
const faultEvent ui.EventKind = "chart"

// A Step is the payload of an action.
type Step struct {
	generate.Step
	Life
	// Taken is set if the attempt led somewhere, so that a replay must too.
	Taken bool `json:"taken,omitempty"`
	// Refused is set if it led neither anywhere nor to a fault. A replay takes it
	// alone, since a missing partner may be why.
	Refused bool `json:"refused,omitempty"`
}

// Encode returns plain data as JSON in which a transition's arrow stays readable.
func Encode(data any) []byte {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(data) // plain data
	return bytes.TrimSpace(encoded.Bytes())
}

// Action returns a step as an action with words for people.
func (s *Stage) Action(step Step) ui.Action {
	payload := Encode(step)
	m := s.Graph.Move(step.Transition)
	if m == nil {
		return ui.Action{Verb: Leave, Text: "try every way out", Payload: payload}
	}
	text, item := "take "+m.ID, step.Item
	if !step.Taken {
		text = "try " + m.ID
	}
	for _, label := range m.Triggers {
		if t := s.Bindings.Triggers[label]; t != nil && t.Each != "" {
			values := s.Bindings.Keywords[t.Each]
			text, item = fmt.Sprintf("%s with %s = %s", text, t.Each, values[item%len(values)]), item/len(values)
		}
	}
	if branches := slices.DeleteFunc(slices.Clone(step.Via), func(id string) bool { return len(s.Graph.Move(id).Sources[0].Moves) == 1 }); len(branches) > 0 {
		text += ", then " + strings.Join(branches, ", then ")
	}
	return ui.Action{Verb: Try, Text: s.Vault.Redact(text), Payload: payload}
}

// Outcome returns a result as a driver reports it.
func Outcome(location string, result Result) ui.Outcome {
	outcome := ui.Outcome{Observation: &ui.Observation{Location: location}}
	for _, f := range result.Faults {
		encoded, _ := json.Marshal(f) // plain data
		outcome.Events = append(outcome.Events, ui.Event{Kind: faultEvent, Message: string(encoded)})
	}
	if result.Over {
		outcome.Events = append(outcome.Events, ui.Event{Kind: ui.Quit})
	}
	return outcome
}

type oracle struct{}

// NewOracle returns the oracle that finds the faults in an Outcome.
func NewOracle() extend.Oracle { return oracle{} }

func (oracle) Check(_ context.Context, step extend.Step) ([]extend.Fault, error) {
	var faults []extend.Fault
	for _, event := range step.After.Events {
		if event.Kind == faultEvent {
			faults = append(faults, extend.Fault{})
			if err := json.Unmarshal([]byte(event.Message), &faults[len(faults)-1]); err != nil {
				return nil, err
			}
		}
	}
	return faults, nil
}

// driver replays traces. If the bindings have barriers, enough other players
// take the same steps beside the first to fill them.
type driver struct {
	*Stage
	party []*Performer
}

// NewDriver returns a driver for the actions of this stage's traces.
func (s *Stage) NewDriver() ui.Driver {
	own := &Stage{Graph: s.Graph, Bindings: s.Bindings, Models: s.Models, Target: s.Target, Dial: s.Dial, Reach: s.Reach, Vault: s.Vault}
	d := &driver{Stage: own}
	for range s.Bindings.Party {
		d.party = append(d.party, own.NewPerformer())
	}
	return d
}

func (d *driver) Do(ctx context.Context, action ui.Action) (ui.Outcome, error) {
	var step Step
	if action.Payload != nil {
		if err := json.Unmarshal(action.Payload, &step); err != nil || step.Item < 0 {
			return ui.Outcome{}, errors.Join(errors.New("the trace's step is damaged"), err)
		}
	}
	results, failures := make([]Result, len(d.party)), make([]error, len(d.party))
	var acting sync.WaitGroup
	for i, p := range d.party {
		if i > 0 && step.Refused {
			break
		}
		own := step
		own.Player += i
		acting.Go(func() { results[i], failures[i] = p.do(ctx, action.Verb, own) })
	}
	acting.Wait()
	// A fault may show to any one of a party.
	for _, other := range results[1:] {
		results[0].Faults = append(results[0].Faults, other.Faults...)
	}
	return Outcome(d.party[0].config.String(), results[0]), failures[0]
}

// missed is ui.ErrMissed in a chart's words.
type missed string

func (m missed) Error() string      { return string(m) }
func (missed) Is(target error) bool { return target == ui.ErrMissed }

func (p *Performer) do(ctx context.Context, verb ui.Verb, step Step) (Result, error) {
	switch verb {
	case ui.Restart:
		p.Restart(Life{})
		return Result{}, nil
	case ui.Observe:
		return Result{}, nil
	}
	if p.over {
		return Result{}, missed("a fault at an earlier step ended the walk")
	}
	if !p.begun {
		p.Restart(step.Life)
	}
	if verb == Leave {
		return p.leave(ctx)
	}
	return p.Follow(ctx, step)
}

// Follow attempts a saved step. It returns ui.ErrMissed if the chart does not
// allow the step here, or if a step that was taken is now refused.
func (p *Performer) Follow(ctx context.Context, step Step) (Result, error) {
	m := p.Graph.Move(step.Transition)
	if m == nil {
		return Result{}, missed("the chart no longer has this transition")
	}
	p.refusals = p.refusals[:0]
	moves, err := p.Moves(nil)
	if err != nil {
		return Result{}, err
	}
	if p.refusals = slices.DeleteFunc(p.refusals, func(r refusal) bool { return r.move != m }); !slices.Contains(moves, m) {
		return Result{}, missed(p.Refusal())
	}
	result, err := p.Attempt(ctx, m, step.Item, step.Via)
	if err == nil && step.Taken && len(result.Made) == 0 && len(result.Faults) == 0 {
		return result, missed(p.Refusal())
	}
	return result, err
}

// Retry returns the pause before a player tries all ways out again. It grows
// with the time already waited, so that a stuck player sends little.
func Retry(waited time.Duration) time.Duration { return 10*time.Millisecond + waited/2 }

func (p *Performer) leave(ctx context.Context) (Result, error) {
	for start := time.Now(); !p.config.Ended(); {
		moves, err := p.Moves(nil)
		if err != nil {
			return Result{}, err
		}
		for _, m := range moves {
			if result, err := p.tryItems(ctx, m); err != nil || len(result.Made)+len(result.Faults) > 0 {
				return result, err
			}
		}
		if len(moves) == 0 || time.Since(start) >= p.Bindings.Patience {
			return p.Stuck(), nil
		}
		if result, err := p.Rest(ctx, Retry(time.Since(start))); err != nil || len(result.Faults) > 0 {
			return result, err
		}
	}
	return Result{}, nil
}

func (p *Performer) tryItems(ctx context.Context, m *chart.Move) (result Result, err error) {
	for item := 0; item < p.Bindings.Items(m) && err == nil && len(result.Made)+len(result.Faults) == 0; item++ {
		result, err = p.Attempt(ctx, m, item, nil)
	}
	return result, err
}

// Screenshot works where the player is a browser.
func (d *driver) Screenshot(ctx context.Context, _ *ui.Target) (ui.Picture, error) {
	if l := d.party[0].link; l != nil {
		if camera, ok := l.Player.(interface {
			Screenshot(context.Context, *ui.Target) (ui.Picture, error)
		}); ok {
			return camera.Screenshot(ctx, nil)
		}
	}
	return nil, errors.ErrUnsupported
}

func (*driver) Evaluate(context.Context, string) (json.RawMessage, error) {
	return nil, errors.ErrUnsupported
}

func (d *driver) Close() error {
	for _, p := range d.party {
		p.Close()
	}
	return nil
}
