// Package browse makes a chart's player of a driver, so that a chart can drive a browser.
package browse

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/rummage-test/rummage/extend"
	"github.com/rummage-test/rummage/internal/identity"
	"github.com/rummage-test/rummage/ui"
)

// Protocol is the player's name in a bindings file.
const Protocol = "browser"

// A control may come this long after the page has settled.
const (
	patience  = time.Second
	lookEvery = 100 * time.Millisecond
)

// A command is a message to the browser. Its parts happen in the order of the
// fields, and with none it only looks.
type command struct {
	Open   string
	Fill   map[string]any
	Click  string
	Press  string
	Action *ui.Action
}

type player struct {
	ui.Driver
	oracle extend.Oracle
	last   ui.Outcome
	// faults have been seen and not yet reported.
	faults []extend.Fault
}

// Open returns a player at the app's start. The player closes the driver, and
// reports what the oracle finds.
func Open(ctx context.Context, driver ui.Driver, oracle extend.Oracle) (extend.Player, error) {
	p := &player{Driver: driver, oracle: oracle}
	if err := p.do(ctx, ui.Action{Verb: ui.Restart}); err != nil {
		return nil, errors.Join(err, driver.Close())
	}
	return p, nil
}

func (*player) Receive(context.Context) (extend.Message, error) {
	return extend.Message{}, errors.ErrUnsupported
}

// A missing is a control that is not there to be used.
type missing struct{ error }

func (p *player) Send(ctx context.Context, m extend.Message) (*extend.Message, error) {
	var c command
	decoder := json.NewDecoder(bytes.NewReader(m.Body))
	decoder.DisallowUnknownFields()
	decoder.UseNumber()
	if err := decoder.Decode(&c); err != nil {
		return nil, fmt.Errorf("%w: a browser takes `browser:` with open, fill, click, press or action: %w", extend.ErrBadMessage, err)
	}
	reply := &extend.Message{}
	err := p.perform(ctx, c)
	if gone, ok := errors.AsType[missing](err); ok {
		reply.Missed = gone.Error()
	} else if err != nil {
		return nil, err
	}
	seen := p.last.Observation
	controls := []string{}
	for _, w := range seen.Widgets {
		controls = append(controls, w.Label)
	}
	reply.Faults, reply.Last, p.faults = p.faults, p.ended(), nil
	reply.Body, err = json.Marshal(struct {
		Location string   `json:"location"`
		Route    string   `json:"route"`
		Status   int      `json:"status"`
		Title    string   `json:"title"`
		Headings []string `json:"headings"`
		Text     string   `json:"text"`
		Controls []string `json:"controls"`
	}{seen.Location, identity.Route(seen.Location), seen.Status, seen.Title, append([]string{}, seen.Headings...), p.last.Text, controls})
	return reply, err
}

func (p *player) ended() bool { return p.last.Has(ui.Crash, ui.Freeze, ui.Quit) }

// A finder makes an action for what the page shows.
type finder func(*ui.Observation) (ui.Action, error)

func (p *player) perform(ctx context.Context, c command) error {
	var steps []finder
	fixed := func(action ui.Action) finder {
		return func(seen *ui.Observation) (ui.Action, error) { return identity.Bind(seen, action) }
	}
	if c.Open != "" {
		steps = append(steps, fixed(ui.Action{Verb: ui.Open, Text: c.Open}))
	}
	for _, label := range slices.Sorted(maps.Keys(c.Fill)) {
		steps = append(steps, fill(label, fmt.Sprint(c.Fill[label])))
	}
	if c.Click != "" {
		steps = append(steps, func(seen *ui.Observation) (ui.Action, error) {
			target, _, err := find(seen, c.Click, func(w *ui.Widget) bool { return w.Input == nil })
			return ui.Action{Verb: ui.Click, Target: target}, err
		})
	}
	if c.Press != "" {
		steps = append(steps, fixed(ui.Action{Verb: ui.Press, Text: c.Press}))
	}
	if c.Action != nil {
		steps = append(steps, fixed(*c.Action))
	}
	if steps == nil {
		steps = append(steps, fixed(ui.Action{Verb: ui.Observe}))
	}
	for _, step := range steps {
		if err := p.take(ctx, step); err != nil || p.ended() {
			return err
		}
	}
	return nil
}

func fill(label, value string) finder {
	return func(seen *ui.Observation) (ui.Action, error) {
		target, w, err := find(seen, label, func(w *ui.Widget) bool { return w.Input != nil || slices.Contains(w.Verbs, ui.Check) })
		action := ui.Action{Verb: ui.Type, Target: target, Text: value}
		switch {
		case err != nil:
		case slices.Contains(w.Verbs, ui.Check):
			action.Verb = ui.Check
		case slices.Contains(w.Verbs, ui.Select) && w.Input != nil:
			action.Verb = ui.Select
			if i := slices.IndexFunc(w.Input.Options, func(o ui.Option) bool { return o.Label == value }); i >= 0 {
				action.Text = w.Input.Options[i].Value
			}
		}
		return action, err
	}
}

// find returns the first usable control with a label, test id, field name or id,
// and prefers one of the kind that is wanted.
func find(seen *ui.Observation, name string, wanted func(*ui.Widget) bool) (*ui.Target, *ui.Widget, error) {
	best := -1
	for i := range seen.Widgets {
		w := &seen.Widgets[i]
		named := strings.EqualFold(w.Label, name) || w.TestID == name || w.Field == name || w.ID == name
		if named && w.Obstacle == "" && (best < 0 || wanted(w) && !wanted(&seen.Widgets[best])) {
			best = i
		}
	}
	if best < 0 {
		return nil, nil, fmt.Errorf("there is no usable control %q at %s", name, seen.Location)
	}
	return seen.Target(best), &seen.Widgets[best], nil
}

func (p *player) take(ctx context.Context, step finder) error {
	for deadline := time.Now().Add(patience); ; {
		action, err := step(p.last.Observation)
		if err == nil {
			if err = p.do(ctx, action); errors.Is(err, ui.ErrChanged) {
				continue
			} else if !errors.Is(err, ui.ErrMissed) {
				return err
			}
		}
		if time.Now().After(deadline) {
			return missing{err}
		}
		time.Sleep(lookEvery)
		if err := p.do(ctx, ui.Action{Verb: ui.Observe}); err != nil || p.ended() {
			return err
		}
	}
}

func (p *player) do(ctx context.Context, action ui.Action) error {
	after, failure := p.Do(ctx, action)
	if errors.Is(failure, ui.ErrChanged) || errors.Is(failure, ui.ErrMissed) {
		action = ui.Action{Verb: ui.Observe}
	} else if failure != nil {
		return failure
	}
	faults, err := p.oracle.Check(ctx, extend.Step{Before: p.last, Action: action, After: after, Driver: p.Driver})
	if p.last, p.faults = after, append(p.faults, faults...); err != nil {
		return fmt.Errorf("%w: %w", extend.ErrBadMessage, err)
	}
	return failure
}
