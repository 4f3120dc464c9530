package play

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/rummage-test/rummage/internal/chart/bind"
)

// send sends an event's message, and reports whether a reply came with that.
func (p *Performer) send(ctx context.Context, e *bind.Event) (answered bool, err error) {
	if p.sent, err = p.message(e); err != nil {
		return false, err
	}
	if p.link == nil {
		return false, fmt.Errorf("line %d: the %s sends on a connection that `closes` has ended: add `reconnect: true`", e.Line, p.doing.Name)
	}
	sending, cancel := context.WithTimeout(ctx, p.limit(e))
	defer cancel()
	answer, err := p.link.Send(sending, p.sent)
	switch {
	case err != nil && sending.Err() != nil && ctx.Err() == nil:
		return false, p.unanswered(e)
	case err != nil:
		return false, p.lost(ctx, connectionLost, err)
	case answer == nil:
		return false, nil
	}
	p.reply = &reply{Message: *answer}
	return true, p.judge(p.reply, e.Status)
}

func (p *Performer) limit(e *bind.Event) time.Duration { return cmp.Or(e.Within, p.Bindings.Timeout) }

func (p *Performer) exchange(ctx context.Context, e *bind.Event, guard bool) (err error) {
	answered := false
	if e.Sends() {
		if p.link != nil && e.Awaits() {
			defer p.collect(p.link, p.link.newest())
		}
		if answered, err = p.send(ctx, e); err != nil {
			return err
		}
	}
	switch {
	case !e.Awaits():
	case answered:
		if matched, failure := p.matches(e, p.reply); !matched {
			err = cmp.Or(failure, errTimeout)
		}
	default:
		err = p.await(ctx, e)
	}
	if err == nil && e.Closes && p.link != nil && !answered {
		err = p.listen(ctx, p.limit(e), nil, &bind.Event{Closes: true})
	}
	switch {
	case !errors.Is(err, errTimeout):
		return err
	case e.Optional:
		p.reply = nil
		return nil
	case guard:
		return refusal{why: "no message came that fits " + wanted(e)}
	}
	if !answered {
		p.reply = p.link.newest()
	}
	return p.unanswered(e)
}

// await waits for an event's reply. One that sends nothing may have had it already.
func (p *Performer) await(ctx context.Context, e *bind.Event) error {
	for i := 0; p.link != nil && !e.Sends() && i < len(p.link.backlog); i++ {
		if matched, err := p.matches(e, p.link.backlog[i]); matched || err != nil {
			p.reply = p.link.backlog[i]
			p.link.backlog = slices.Delete(p.link.backlog, i, i+1)
			return err
		}
	}
	return p.listen(ctx, p.limit(e), nil, e)
}

func (l *link) newest() *reply {
	if l == nil || len(l.backlog) == 0 {
		return nil
	}
	return l.backlog[len(l.backlog)-1]
}

// collect gives the reply the messages that came before it and after an earlier one.
func (p *Performer) collect(l *link, earlier *reply) {
	if p.reply == nil {
		return
	}
	for _, m := range l.backlog[slices.Index(l.backlog, earlier)+1:] {
		p.reply.before = append(p.reply.before, m.Body)
	}
}

func wanted(e *bind.Event) string {
	switch {
	case e.Await != nil:
		return e.Await.Source
	case e.When != nil:
		return e.When.Source
	case e.Closes:
		return "the end of the connection"
	}
	return "a reply"
}

func (p *Performer) unanswered(e *bind.Event) *Fault {
	f := p.fault(bind.API, bind.Class{}, "no reply "+wanted(e), p.doing.Name+": the expected reply did not come")
	p.note(f, "expected", fmt.Sprintf("%s within %v", wanted(e), p.limit(e)))
	p.note(f, "actual", cmp.Or(f.Details["reply"], "nothing"))
	return f
}

// judge returns the fault if a message is an error reply.
func (p *Performer) judge(message *reply, allowed []int) error {
	if slices.Contains(allowed, message.Status) {
		return nil
	}
	failed := func(kind string, class bind.Class, cause, text string) *Fault {
		p.reply = message
		return p.fault(kind, class, cause, p.doing.Name+": "+text)
	}
	for _, rule := range p.Bindings.Errors {
		if matched, err := p.matches(rule, message); err != nil {
			return err
		} else if matched {
			return failed(bind.API, rule.Class, "error "+wanted(rule), "an error reply came")
		}
	}
	if err := p.adopt(message); err != nil {
		return err
	}
	if message.Missed != "" && p.event != nil && p.event.Optional {
		return refusal{why: message.Missed}
	} else if message.Missed != "" {
		return failed(bind.Function, bind.Class{}, "missed", message.Missed)
	}
	if message.Status < 400 && allowed == nil {
		return nil
	}
	kind, status := bind.API, fmt.Sprint("status ", message.Status)
	if slices.Contains([]int{401, 403, 407}, message.Status) {
		kind = bind.Connection
	}
	f := failed(kind, bind.Class{}, status, "the reply has "+status)
	p.note(f, "actual", status)
	if p.note(f, "expected", "a status below 400"); allowed != nil {
		p.note(f, "expected", fmt.Sprint("a status in ", allowed))
	}
	return f
}

// adopt reports the faults that a player has noticed by itself. They keep their
// signatures, so they merge whichever transition showed them.
func (p *Performer) adopt(message *reply) error {
	for i, own := range message.Faults {
		f := p.fault(bind.Function, bind.Class{}, "", own.Message)
		f.Signature, f.Event = own.Signature, own.Event
		delete(f.Details, "reply")
		if p.note(f, "oracle", own.Oracle); message.Last && i == len(message.Faults)-1 {
			return f
		}
		p.result.Faults = append(p.result.Faults, f)
	}
	return nil
}
