package play

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rummage-test/rummage/internal/chart"
	"github.com/rummage-test/rummage/internal/chart/bind"
	"github.com/rummage-test/rummage/internal/chart/script"
)

// A Result is what an attempt did. Its slices are valid until the next attempt.
type Result struct {
	// Made holds the moves that were made, in order. It is empty if no guard held.
	Made []*chart.Move
	// Via names those of them that left a pseudostate.
	Via []string
	// Took is the time spent waiting for the system.
	Took   time.Duration
	Faults []*Fault
	// Over is set if a fault has left the system and the chart at odds, so that
	// the player must restart.
	Over bool
}

// A refusal says why a move did not hold. As an error it means "not now".
type refusal struct {
	move                  *chart.Move
	why, expected, actual string
	// alone marks a barrier to which no other player came.
	alone bool
}

func (r refusal) Error() string { return r.why }

func (p *Performer) refuse(m *chart.Move, r refusal) {
	r.move = m
	p.refusals = append(slices.DeleteFunc(p.refusals, func(old refusal) bool { return old.move == m }), r)
}

// Refusal says why the latest guard did not hold.
func (p *Performer) Refusal() string {
	if len(p.refusals) == 0 {
		return "the chart does not allow it in " + p.config.String()
	}
	return p.redact(p.refusals[len(p.refusals)-1].why)
}

// Only a cycle of pseudostates makes a compound transition this long.
const maxSegments = 1000

// Attempt fires a move's triggers, checks guards, and follows whatever holds to
// the next states. The move must be one of Moves. Item picks its keywords'
// values, and via names the branches to prefer. An error means that the chart or
// the bindings are wrong, or that ctx ended.
func (p *Performer) Attempt(ctx context.Context, m *chart.Move, item int, via []string) (Result, error) {
	p.result, p.pending, p.via, p.log = Result{Made: p.result.Made[:0], Via: p.result.Via[:0]}, p.pending[:0], via, p.log[:0]
	clear(p.planned)
	return p.finish(ctx, m, p.attempt(ctx, m, item))
}

// Rest lets time pass between attempts. The result holds the faults that came meanwhile.
func (p *Performer) Rest(ctx context.Context, d time.Duration) (Result, error) {
	p.result = Result{}
	return p.finish(ctx, nil, p.pause(ctx, d))
}

// finish turns the refusal or fault that ended an attempt into its result.
func (p *Performer) finish(ctx context.Context, m *chart.Move, err error) (Result, error) {
	if ctx.Err() != nil {
		return Result{}, ctx.Err()
	}
	if errors.Is(err, script.ErrValue) {
		f := p.fault(bind.API, bind.Class{}, "unreadable", p.doing.Name+": the reply lacks what the next message is made from")
		p.note(f, "error", err.Error())
		err = f
	}
	if r, ok := errors.AsType[refusal](err); ok {
		p.refuse(m, r)
		p.over, err = p.over || p.config.Passing() != nil, nil
	} else if fault, ok := errors.AsType[*Fault](err); ok {
		p.result.Faults, p.over, err = append(p.result.Faults, fault), true, nil
	} else if err != nil {
		text := err.Error()
		if !strings.HasPrefix(text, "the chart") {
			text = p.Bindings.Path + ": " + text
		}
		err = errors.New(p.redact(text))
	}
	p.result.Over = p.over
	return p.result, err
}

func (p *Performer) attempt(ctx context.Context, m *chart.Move, item int) error {
	if !p.begun {
		if err := p.begin(ctx); err != nil {
			_, p.over = errors.AsType[refusal](err)
			return err
		}
	}
	if p.engine != nil {
		// Random values depend on no other move, so they survive shrinking.
		p.attempts[m]++
		p.engine.Seed(uint64(p.life.Seed)<<32 ^ uint64(m.Number)<<16 ^ uint64(p.attempts[m]))
	}
	if len(m.Triggers) > 0 {
		if err := p.pause(ctx, p.Bindings.Think); err != nil {
			return err
		}
	}
	if err := p.fire(ctx, m, item); err != nil {
		return err
	}
	var err error
	made := p.Graph.Dispatch(p.config, m, func(candidate *chart.Move) (holds bool) {
		if err == nil {
			holds, err = p.holds(ctx, candidate, 0)
		}
		return holds
	})
	if err != nil || len(made) == 0 {
		return err
	}
	p.refusals = p.refusals[:0]
	for _, one := range made {
		if err := p.make(ctx, one); err != nil {
			return err
		}
	}
	return p.settle(ctx)
}

func (p *Performer) fire(ctx context.Context, m *chart.Move, item int) error {
	for _, label := range m.Triggers {
		trigger := p.Bindings.Triggers[label]
		if trigger != nil && trigger.Each != "" {
			values := p.Bindings.Keywords[trigger.Each]
			p.engine.Define(trigger.Each, p.engine.Parse(values[item%len(values)]))
			item /= len(values)
		}
		if err := p.perform(ctx, trigger, false); err != nil {
			return err
		}
	}
	return nil
}

// holds checks a move's guards, and those beyond any junction that it leads to.
func (p *Performer) holds(ctx context.Context, m *chart.Move, depth int) (bool, error) {
	if p.Models != nil {
		return true, nil
	}
	reply, before := p.reply, len(p.pending)
	for _, label := range m.Guards {
		err := p.perform(ctx, p.Bindings.Guards[label], true)
		p.reply = reply
		if r, ok := errors.AsType[refusal](err); ok {
			r.why = "[" + label + "] " + r.why
			p.refuse(m, r)
			p.pending = p.pending[:before]
			return false, nil
		} else if err != nil {
			return false, err
		}
	}
	junction := m.Junction()
	if junction == nil {
		return true, nil
	}
	next, err := p.branch(ctx, junction, depth+1)
	if p.planned[junction] = next; next == nil {
		p.pending = p.pending[:before]
	}
	return next != nil, err
}

// branch returns a move out of a pseudostate that holds, or nil. It prefers
// those that the attempt names, then the least used, and takes else last.
func (p *Performer) branch(ctx context.Context, n *chart.Node, depth int) (*chart.Move, error) {
	if depth > maxSegments {
		return nil, fmt.Errorf("the chart goes round through %s without reaching a state", n.ID)
	}
	rank := func(m *chart.Move) int {
		switch {
		case m.Else:
			return 1 << 30
		case slices.Contains(p.via, m.ID):
			return -1
		}
		return p.passed[m]
	}
	for _, m := range slices.SortedStableFunc(slices.Values(n.Moves), func(a, b *chart.Move) int { return rank(a) - rank(b) }) {
		before := len(p.pending)
		if err := p.fire(ctx, m, p.passed[m]); err != nil {
			return nil, err
		}
		if holds, err := p.holds(ctx, m, depth); err != nil || holds {
			p.passed[m]++
			return m, err
		}
		p.pending = p.pending[:before]
	}
	return nil, nil
}

// make changes the configuration, and runs what waited for that.
func (p *Performer) make(ctx context.Context, m *chart.Move) error {
	from := len(p.log)
	p.config, p.log = p.config.Fire(m, p.log)
	p.result.Made = append(p.result.Made, m)
	if p.models != nil {
		if err := p.models.Cross(m); err != nil {
			return fmt.Errorf("the chart's action at %s", err.Error())
		}
	}
	if err := p.conclude(); err != nil {
		return err
	}
	for _, h := range p.log[from:] {
		var labels [2]string
		switch {
		case h.Left != nil:
			labels[0] = h.Left.Exit
		case h.Crossed != nil:
			labels[0] = h.Crossed.Effect
		default:
			labels = [2]string{h.Entered.Entry, h.Entered.Do}
		}
		for _, label := range labels {
			if err := p.performNow(ctx, p.Bindings.Actions[label]); err != nil {
				return err
			}
		}
	}
	return nil
}

// settle goes on through pseudostates, then checks the states that were entered.
func (p *Performer) settle(ctx context.Context) (err error) {
	for n := p.config.Passing(); n != nil && !p.config.Ended(); n = p.config.Passing() {
		next := p.planned[n]
		if delete(p.planned, n); next == nil {
			if next, err = p.branch(ctx, n, len(p.result.Via)); err != nil {
				return err
			}
		}
		if next == nil {
			return p.noWayOut(n.ID)
		}
		p.result.Via = append(p.result.Via, next.ID)
		if err := p.make(ctx, next); err != nil {
			return err
		}
	}
	for _, h := range p.log {
		if h.Entered == nil || !slices.Contains(p.config.Active, h.Entered) {
			continue
		}
		if err := p.performNow(ctx, p.Bindings.State(h.Entered)); err != nil {
			return err
		}
		if p.models != nil {
			if err := p.models.Arrive(h.Entered); err != nil {
				return fmt.Errorf("the chart's action at %s", err.Error())
			}
		}
	}
	return nil
}

// Stuck ends a life in which no transition holds. That is a fault, unless the
// player was only waiting for others.
func (p *Performer) Stuck() Result {
	p.over = true
	if slices.ContainsFunc(p.refusals, func(r refusal) bool { return r.alone }) {
		return Result{Over: true}
	}
	return Result{Over: true, Faults: []*Fault{p.noWayOut(p.config.String())}}
}

// More than these say nothing new about a state.
const maxGuardsShown = 8

func (p *Performer) noWayOut(place string) *Fault {
	p.doing, p.event = &bind.Binding{Name: place}, nil
	f := p.fault(bind.Function, bind.Class{}, "no way out", "no way out of "+place)
	for i, r := range p.refusals[:min(len(p.refusals), maxGuardsShown)] {
		p.note(f, fmt.Sprint("guard ", i+1), r.why)
		if f.Details["actual"] == "" {
			p.note(f, "expected", r.expected)
			p.note(f, "actual", r.actual)
		}
	}
	return f
}
