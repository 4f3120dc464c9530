// Package extend holds the seams at which a Go program adds to Rummage.
package extend

import (
	"context"

	"github.com/rummage-test/rummage/ui"
)

// An Oracle judges steps. Each worker and each replay has its own, so it may
// remember earlier steps. An error means that the oracle itself is broken, and
// ends the run.
type Oracle interface {
	Check(ctx context.Context, step Step) ([]Fault, error)
}

// A Step is an action with what came before and after it.
type Step struct {
	// Before has a nil observation at a worker's first step.
	Before ui.Outcome
	// Action has the verb Observe where the app changed by itself.
	Action ui.Action
	After  ui.Outcome
	// Driver still shows After. An oracle may evaluate, but must not act.
	Driver ui.Driver
}

// A Fault is one sighting of something wrong.
type Fault struct {
	// Oracle is the kind of fault, such as "exception".
	Oracle  string
	Message string
	// Signature is equal for all sightings of one cause, in any run.
	Signature string
	// Event is the evidence, if an event showed the fault.
	Event *ui.Event
	// Details are further facts for the report, such as "expected" or "severity".
	Details map[string]string
	// Symptoms are what else the same cause did in this step.
	Symptoms []Fault
}
