// Package devtools speaks the Chrome DevTools protocol over a pair of pipes.
// Commands are sent in order and without waiting, so that several can share one
// round trip.
package devtools

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/chromedp/cdproto/cdp/jsonv2"
)

// ErrGone means that the browser, or the session that a command was for, has ended.
var ErrGone = errors.New("the browser has gone")

// An Error is the browser's refusal of a command.
type Error struct {
	Method  string `json:"-"`
	Message string `json:"message"`
}

func (e *Error) Error() string { return e.Method + ": " + e.Message }

// Args are the parameters of a command.
type Args map[string]any

// A Handler receives every event, in order. It may send commands, but must not
// wait for them, and params is valid only until it returns.
type Handler func(session, method string, params []byte)

// A Conn is a connection to a browser. It is safe for concurrent use.
type Conn struct {
	writing sync.Mutex
	w       io.Writer

	mu      sync.Mutex
	lastID  int64
	pending map[int64]*Call // nil once the browser has gone
	done    chan struct{}
}

// New returns a connection that writes commands to w. Serve must run for any to finish.
func New(w io.Writer) *Conn {
	return &Conn{w: w, pending: map[int64]*Call{}, done: make(chan struct{})}
}

// Done is closed when the browser has gone.
func (c *Conn) Done() <-chan struct{} { return c.done }

// Pages hold unpaired surrogates, which must not cost a whole message.
var lenient = jsonv2.AllowInvalidUTF8(true)

// Decode reads the JSON of an event or a result.
func Decode(data []byte, into any) error { return jsonv2.Unmarshal(data, into, lenient) }

// Serve reads messages until the browser closes its end.
func (c *Conn) Serve(r io.Reader, handle Handler) {
	const typicalLargest = 1 << 18
	in := bufio.NewReaderSize(r, typicalLargest)
	for {
		data, err := in.ReadBytes(0)
		if err != nil {
			break
		}
		var message struct {
			ID      int64        `json:"id"`
			Session string       `json:"sessionId"`
			Method  string       `json:"method"`
			Params  jsonv2.Value `json:"params"`
			Result  jsonv2.Value `json:"result"`
			Error   *Error       `json:"error"`
		}
		switch {
		case Decode(data[:len(data)-1], &message) != nil:
		case message.ID == 0:
			handle(message.Session, message.Method, message.Params)
		case message.Error != nil:
			c.finish(message.ID, nil, message.Error)
		default:
			c.finish(message.ID, message.Result, nil)
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, call := range c.pending {
		call.err = ErrGone
		close(call.done)
	}
	c.pending = nil
	close(c.done)
}

func (c *Conn) finish(id int64, result []byte, err error) {
	c.mu.Lock()
	call := c.pending[id]
	delete(c.pending, id)
	c.mu.Unlock()
	if call == nil {
		return
	}
	if refusal, ok := errors.AsType[*Error](err); ok {
		refusal.Method = call.method
	}
	if call.onReply != nil && err == nil {
		call.onReply()
	}
	call.result, call.err = result, err
	close(call.done)
}

// A Session addresses one target of a browser, or with no ID the browser itself.
type Session struct {
	Conn *Conn
	ID   string
}

// Abandon ends the session's open commands with ErrGone.
func (s Session) Abandon() {
	s.Conn.mu.Lock()
	defer s.Conn.mu.Unlock()
	for id, call := range s.Conn.pending {
		if call.session == s.ID {
			delete(s.Conn.pending, id)
			call.err = ErrGone
			close(call.done)
		}
	}
}

// Send sends a command, and does not wait for it.
func (s Session) Send(method string, args Args) *Call { return s.SendThen(method, args, nil) }

// SendThen is Send with a function that runs when a result arrives, before any
// later event is handled.
func (s Session) SendThen(method string, args Args, onReply func()) *Call {
	c := s.Conn
	call := &Call{method: method, session: s.ID, onReply: onReply, done: make(chan struct{})}
	c.mu.Lock()
	if c.pending == nil {
		c.mu.Unlock()
		call.err = ErrGone
		close(call.done)
		return call
	}
	c.lastID++
	id := c.lastID
	c.pending[id] = call
	c.mu.Unlock()

	data, err := jsonv2.Marshal(struct {
		ID      int64  `json:"id"`
		Session string `json:"sessionId,omitempty"`
		Method  string `json:"method"`
		Params  Args   `json:"params"`
	}{id, s.ID, method, args}, lenient)
	if err != nil {
		c.finish(id, nil, fmt.Errorf("%s: %w", method, err))
		return call
	}
	c.writing.Lock()
	_, err = c.w.Write(append(data, 0))
	c.writing.Unlock()
	if err != nil {
		c.finish(id, nil, ErrGone)
	}
	return call
}

// A Call is a command on its way.
type Call struct {
	method, session string
	onReply         func()
	done            chan struct{}
	result          []byte
	err             error
}

// Done is closed when the command has finished.
func (c *Call) Done() <-chan struct{} { return c.done }

// Finished reports whether the command has finished.
func (c *Call) Finished() bool {
	select {
	case <-c.done:
		return true
	default:
		return false
	}
}

// Wait waits for the command, and decodes its result into result unless that is nil.
func (c *Call) Wait(ctx context.Context, result any) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-c.done:
		return c.Result(result)
	}
}

// Result is Wait with no limit but the life of the session.
func (c *Call) Result(result any) error {
	<-c.done
	if c.err != nil || result == nil {
		return c.err
	}
	return Decode(c.result, result)
}
