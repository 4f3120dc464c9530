package play

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/dop251/goja"

	"github.com/rummage-test/rummage/internal/chart/bind"
	"github.com/rummage-test/rummage/internal/chart/script"
)

// pending is the part of an event that waits until its transition is taken.
type pending struct {
	binding *bind.Binding
	event   *bind.Event
	reply   *reply
	// lacking is a value that the event was to capture and could not.
	lacking *script.Script
}

// performNow performs a binding that waits for no guard.
func (p *Performer) performNow(ctx context.Context, b *bind.Binding) error {
	if b == nil {
		return nil
	}
	waiting := p.pending
	p.pending = nil
	defer func() { p.pending = waiting }()
	for _, e := range b.Events {
		if err := p.performEvent(ctx, b, e, false); err != nil {
			return err
		}
		if err := p.conclude(); err != nil {
			return err
		}
	}
	return nil
}

func (p *Performer) perform(ctx context.Context, b *bind.Binding, guard bool) error {
	if b == nil {
		return nil
	}
	for _, e := range b.Events {
		if err := p.performEvent(ctx, b, e, guard); err != nil {
			return err
		}
	}
	return nil
}

func (p *Performer) performEvent(ctx context.Context, b *bind.Binding, e *bind.Event, guard bool) error {
	if err := p.prepare(ctx, e, guard); err != nil {
		return err
	}
	if e.Sends() || e.Awaits() || e.Closes {
		// What has come so far is the doing of earlier events.
		if err := p.drain(ctx, e); err != nil {
			return err
		}
		p.doing, p.event = b, e
		start := time.Now()
		err := p.exchange(ctx, e, guard)
		if p.result.Took += time.Since(start); err != nil {
			return err
		}
	}
	if err := p.capture(b, e); err != nil || e.Check == nil {
		return err
	}
	holds, err := p.engine.Holds(e.Check)
	if holds || err != nil && !errors.Is(err, script.ErrValue) {
		return err
	}
	r := refusal{why: e.Check.Source + " is false"}
	if err != nil {
		r.why = err.Error()
	} else if r.expected, r.actual = p.engine.Explain(e.Check); r.actual != "" && r.actual != "false" {
		r.why += fmt.Sprintf(": expected %s, got %s", r.expected, r.actual)
	}
	return r
}

// prepare does the parts of an event that come before its message.
func (p *Performer) prepare(ctx context.Context, e *bind.Event, guard bool) error {
	if err := p.perform(ctx, e.Use, guard); err != nil {
		return err
	}
	if err := p.pause(ctx, e.Wait); err != nil {
		return err
	}
	if e.Barrier != nil {
		if err := p.meet(ctx, e); err != nil {
			return err
		}
	}
	if e.Reconnect {
		return p.connect(ctx)
	}
	return nil
}

func (p *Performer) capture(b *bind.Binding, e *bind.Event) error {
	next := pending{binding: b, event: e, reply: p.reply}
	for _, a := range e.Set {
		if err := p.assign(a); errors.Is(err, errNoValue) || errors.Is(err, script.ErrValue) {
			next.lacking = cmp.Or(next.lacking, a.Value)
		} else if err != nil {
			return err
		}
	}
	if e.Optional && p.reply == nil {
		return nil
	}
	if next.lacking != nil || e.Then != nil || e.Assume != nil || len(e.Expect) > 0 {
		p.pending = append(p.pending, next)
	}
	return nil
}

var errNoValue = errors.New("the value is undefined")

func (p *Performer) assign(a bind.Assignment) error {
	value, err := p.engine.Run(a.Value)
	if err != nil {
		return err
	}
	if goja.IsUndefined(value) {
		return errNoValue
	}
	if goja.IsString(value) {
		p.hideIfSecret(a.Name, value.String())
	}
	p.engine.Define(a.Name, value)
	return nil
}

// conclude runs what waited for a transition to be taken.
func (p *Performer) conclude() error {
	latest := p.reply
	defer func() { p.reply, p.pending = latest, p.pending[:0] }()
	for _, waiting := range p.pending {
		p.doing, p.event, p.reply = waiting.binding, waiting.event, waiting.reply
		if s := waiting.lacking; s != nil {
			return p.fault(bind.API, bind.Class{}, s.Source, fmt.Sprintf("%s: the reply has no value for %s", p.doing.Name, s.Source))
		}
		if s := waiting.event.Then; s != nil {
			if _, err := p.engine.Run(s); errors.Is(err, script.ErrValue) {
				return p.unreadable(s, bind.Class{}, err)
			} else if err != nil {
				return err
			}
		}
		if err := p.assume(waiting.event.Assume); err != nil {
			return err
		}
		for _, x := range waiting.event.Expect {
			if err := p.expect(x); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *Performer) assume(s *script.Script) error {
	if s == nil {
		return nil
	}
	holds, err := p.engine.Holds(s)
	if holds || err != nil && !errors.Is(err, script.ErrValue) {
		return err
	}
	p.over = true
	return refusal{why: fmt.Sprintf("the %s assumes %s", p.doing.Name, s.Source)}
}

func (p *Performer) unreadable(s *script.Script, class bind.Class, err error) *Fault {
	f := p.fault(bind.API, class, s.Source, fmt.Sprintf("%s: the reply lacks what %s reads", p.doing.Name, s.Source))
	p.note(f, "error", err.Error())
	return f
}

// expect checks an expectation. A wrong value is noted and the player goes on.
// Any other failure is returned, since the system may be in another state.
func (p *Performer) expect(x bind.Expectation) error {
	holds, err := p.engine.Holds(x.That)
	if errors.Is(err, script.ErrValue) {
		return p.unreadable(x.That, x.Class, err)
	} else if err != nil || holds {
		return err
	}
	expected, actual := p.engine.Explain(x.That)
	kind := bind.Data
	if actual == "undefined" {
		kind = bind.API
	} else if slices.Contains([]string{"", "true", "false"}, actual) {
		kind = bind.Function
	}
	f := p.fault(kind, x.Class, x.That.Source, p.doing.Name+": "+cmp.Or(x.Message, "expected "+x.That.Source))
	p.note(f, "expected", cmp.Or(expected, "true"))
	p.note(f, "actual", cmp.Or(actual, "false"))
	if f.Oracle != bind.Data {
		return f
	}
	p.result.Faults = append(p.result.Faults, f)
	return nil
}
