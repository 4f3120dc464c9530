package extend

import (
	"context"
	"errors"
)

// A Player is one connection to the system under test, in any protocol. A
// chart's bindings say what it sends and what it should get. Receive is called
// from a goroutine of its own, beside Send and Close. An error from Send or
// Receive counts as a lost connection, unless it wraps ErrBadMessage.
type Player interface {
	// Send sends a message. It returns the reply where the protocol pairs one with
	// each message, and otherwise nil.
	Send(ctx context.Context, message Message) (*Message, error)
	// Receive waits for the next message, until ctx ends or the player is closed.
	// It returns errors.ErrUnsupported if all messages come as replies from Send.
	Receive(ctx context.Context) (Message, error)
	Close() error
}

// A Dial connects a new player to a target. Its context covers connecting only.
type Dial func(ctx context.Context, target string, headers map[string]string) (Player, error)

// A Message is a line, a frame, a request or a reply.
type Message struct {
	Body []byte
	// Binary marks a body that is not text.
	Binary bool
	// Method and Path are a request's, and Status is its reply's.
	Method, Path string
	Status       int
	// Headers have their names in lower case.
	Headers map[string]string
	// Missed says, in a reply, why the message could not be delivered, as when a
	// page lacks the button to press.
	Missed string
	// Faults are those that the player itself has noticed. Last is set if they have
	// left it unable to go on.
	Faults []Fault
	Last   bool
}

// ErrBadMessage means that the bindings asked for something that the protocol
// cannot send, or that a player cannot hold what came. It ends the walk, and is no finding.
var ErrBadMessage = errors.New("cannot send this")
