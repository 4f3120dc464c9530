package play

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"time"

	"github.com/rummage-test/rummage/extend"
	"github.com/rummage-test/rummage/internal/chart/bind"
)

const (
	// A player keeps this many messages that nothing has asked for yet, which
	// outlasts the chatter of a crowded room between two of its events.
	backlogSize = 256
	// This many may wait unread before the system is made to wait in turn.
	inboxSize = 64
)

// A link is a connection, and the messages that have come over it.
type link struct {
	extend.Player
	inbox   chan *reply
	stop    context.CancelFunc
	backlog []*reply
	// lost says why the inbox was closed.
	lost      error
	heartbeat *time.Ticker
}

func (l *link) pump(ctx context.Context) {
	for {
		m, err := l.Receive(ctx)
		if errors.Is(err, errors.ErrUnsupported) {
			return
		} else if err != nil {
			l.lost = err
			close(l.inbox)
			return
		}
		select {
		case l.inbox <- &reply{Message: m}:
		case <-ctx.Done():
			return
		}
	}
}

func (l *link) close() {
	if l.stop(); l.heartbeat != nil {
		l.heartbeat.Stop()
	}
	_ = l.Close() // nothing more is wanted of it
}

type numberKey struct{}

// Number returns, from the context of a Dial, the number of the player that is connecting.
func Number(ctx context.Context) int {
	number, _ := ctx.Value(numberKey{}).(int)
	return number
}

// A server may queue as few as ten new connections, and resets those beyond. That
// would be Rummage's doing, so only this many players shake hands at a time.
const maxHandshakes = 8

func (s *Stage) doorway() chan struct{} {
	s.opening.Do(func() { s.handshakes = make(chan struct{}, max(maxHandshakes, s.Bindings.Party)) })
	return s.handshakes
}

var connecting = &bind.Binding{Name: "connecting"}

// connect replaces the connection with a new one, and shakes hands.
func (p *Performer) connect(ctx context.Context) error {
	p.Close()
	p.doing, p.event = connecting, nil
	headers, err := p.headers(nil)
	if err != nil {
		return err
	}
	select {
	case p.doorway() <- struct{}{}:
		defer func() { <-p.doorway() }()
	case <-ctx.Done():
		return ctx.Err()
	}
	dialing, cancel := context.WithTimeout(context.WithValue(ctx, numberKey{}, p.life.Player), p.Bindings.Timeout)
	defer cancel()
	player, err := p.Dial(dialing, p.Target, headers)
	if err != nil {
		return p.lost(ctx, "the connection was not accepted", err)
	}
	pumping, stop := context.WithCancel(context.WithoutCancel(ctx))
	p.link = &link{Player: player, inbox: make(chan *reply, inboxSize), stop: stop}
	go p.link.pump(pumping)
	if err := p.performNow(ctx, p.Bindings.Connect); err != nil {
		return err
	}
	if p.Bindings.Heartbeat != nil && p.link != nil {
		p.link.heartbeat = time.NewTicker(p.Bindings.Every)
	}
	return nil
}

// lost describes a broken connection. If the whole target is gone, every player
// sees that in its own place, and it is one fault.
func (p *Performer) lost(ctx context.Context, what string, err error) error {
	if errors.Is(err, extend.ErrBadMessage) || ctx.Err() != nil {
		return fmt.Errorf("%s: %w", p.doing.Name, err)
	}
	p.Close()
	p.reply = nil
	f := p.fault(bind.Connection, bind.Class{}, what, p.doing.Name+": "+what)
	if p.Reach != nil && p.Reach(ctx) != nil {
		f.Message, f.Signature, f.Down = "the server went down", "chart\ndown", true
	}
	if failed, ok := errors.AsType[*net.OpError](err); ok {
		err = failed.Err // without the ports, which differ every time
	}
	p.note(f, "error", err.Error())
	return f
}

const connectionLost = "the connection was lost"

var errTimeout = errors.New("timed out")

// listen takes messages until want accepts one, done is closed, or the time is
// up. Meanwhile it answers unsolicited messages and sends heartbeats.
func (p *Performer) listen(ctx context.Context, limit time.Duration, done <-chan struct{}, want *bind.Event) error {
	p.timer.Reset(limit)
	for {
		var inbox <-chan *reply
		if p.link != nil {
			inbox = p.link.inbox
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-done:
			return nil
		case <-p.timer.C:
			return errTimeout
		case <-p.link.beat():
			if want != nil && want.Closes {
				continue // The server may have hung up already, as it should.
			}
			if err := p.aside(ctx, p.Bindings.Heartbeat, p.reply); err != nil {
				return err
			}
		case message := <-inbox:
			if wanted, err := p.receive(ctx, message, want); wanted || err != nil {
				return err
			}
		}
	}
}

// pause lets time pass, and keeps the connection alive.
func (p *Performer) pause(ctx context.Context, d time.Duration) error {
	if d <= 0 {
		return nil
	}
	if err := p.listen(ctx, d, nil, nil); !errors.Is(err, errTimeout) {
		return err
	}
	return nil
}

// drain deals with what has already come, before an event sends its message.
func (p *Performer) drain(ctx context.Context, e *bind.Event) error {
	if p.link == nil || !e.Sends() {
		return nil
	}
	for range inboxSize {
		select {
		case message := <-p.link.inbox:
			if _, err := p.receive(ctx, message, nil); err != nil {
				return err
			}
		case <-p.link.beat():
			if err := p.aside(ctx, p.Bindings.Heartbeat, p.reply); err != nil {
				return err
			}
		default:
			return nil
		}
	}
	return nil
}

// beat returns the channel that says when a heartbeat is due, or nil.
func (l *link) beat() <-chan time.Time {
	if l == nil || l.heartbeat == nil {
		return nil
	}
	return l.heartbeat.C
}

// receive takes a message, or nil for the end of the connection, and reports
// whether it is the one that an event wants.
func (p *Performer) receive(ctx context.Context, message *reply, want *bind.Event) (bool, error) {
	if message == nil {
		if want != nil && want.Closes && !want.Awaits() {
			p.Close()
			return true, nil
		}
		return false, p.lost(ctx, connectionLost, p.link.lost)
	}
	for _, rule := range p.Bindings.Unsolicited {
		if matched, err := p.matches(rule, message); err != nil {
			return false, err
		} else if matched {
			if err := p.aside(ctx, &bind.Binding{Name: "unsolicited message", Events: []*bind.Event{rule}}, message); err != nil {
				return false, err
			}
		}
	}
	if want != nil && want.Awaits() {
		if matched, err := p.matches(want, message); matched || err != nil {
			p.reply = message
			return matched, err
		}
	}
	if p.link.backlog = append(p.link.backlog, message); len(p.link.backlog) > backlogSize {
		p.link.backlog = slices.Delete(p.link.backlog, 0, 1)
	}
	if want != nil && want.Closes {
		return false, nil // a server may say goodbye with an error
	}
	return false, p.judge(message, nil)
}

// aside performs a heartbeat or the answer to an unsolicited message, and leaves
// the exchange under way as it was.
func (p *Performer) aside(ctx context.Context, b *bind.Binding, message *reply) error {
	doing, event, sent, reply, waiting := p.doing, p.event, p.sent, p.reply, p.pending
	defer func() { p.doing, p.event, p.sent, p.reply, p.pending = doing, event, sent, reply, waiting }()
	e := b.Events[0]
	p.doing, p.event, p.reply, p.pending = b, e, message, nil
	if e.Sends() {
		if _, err := p.send(ctx, e); err != nil {
			return err
		}
	}
	if err := p.capture(b, e); err != nil {
		return err
	}
	return p.conclude()
}
