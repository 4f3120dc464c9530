package ui

import (
	"context"
	"encoding/json"
	"errors"
)

// A Driver is one worker's hands and eyes on an app. One goroutine uses it at a time.
type Driver interface {
	// Do performs an action and waits for the app to settle. A fault of the app is
	// an Event, not an error. With ErrMissed and ErrChanged the outcome is valid
	// and its observation is the latest; after any other error the next action
	// must be Restart.
	Do(ctx context.Context, action Action) (Outcome, error)
	// Screenshot captures the app, and returns as soon as it may be used again. It
	// outlines the given widget of the latest observation, unless that is nil.
	Screenshot(ctx context.Context, outline *Target) (Picture, error)
	// Evaluate runs a JavaScript expression inside the app and returns its value.
	// It returns errors.ErrUnsupported where the app has no script engine.
	Evaluate(ctx context.Context, expression string) (json.RawMessage, error)
	Close() error
}

// A Picture is a screenshot that is still to be finished. It returns a JPEG with
// secrets masked, and may be called from any goroutine while its driver goes on.
type Picture func() ([]byte, error)

// JPEG finishes at once what Driver.Screenshot has returned.
func JPEG(picture Picture, err error) ([]byte, error) {
	if err != nil {
		return nil, err
	}
	return picture()
}

// An Outcome is what an action led to. Only its observation is stored.
type Outcome struct {
	// Observation is never nil in a valid outcome. It is empty after a Crash,
	// Freeze or Quit.
	Observation *Observation
	Events      []Event
	// Text is the start of the visible text, a line per block, without the
	// content of fields.
	Text string
	// Busy is set if a loading indicator still showed when the driver stopped waiting.
	Busy bool
	// NewCode counts the pieces of the app's code that this step was the first to
	// run, where coverage is measured.
	NewCode int
}

// Has reports whether an event of one of the kinds happened.
func (o Outcome) Has(kinds ...EventKind) bool {
	for i := range o.Events {
		for _, kind := range kinds {
			if o.Events[i].Kind == kind {
				return true
			}
		}
	}
	return false
}

// Errors of Driver.Do.
var (
	// ErrChanged means that nothing was done, because the app's controls changed
	// by themselves after the latest observation. It never comes twice in a row,
	// and never for an action with no target.
	ErrChanged = errors.New("the app changed by itself")
	// ErrMissed means that the target could not be hit: it is gone, covered or disabled.
	ErrMissed = errors.New("the control cannot be reached")
	// ErrUnreachable means that the app does not answer. It may come back.
	ErrUnreachable = errors.New("the app does not answer")
)
