package extend

import "math/rand/v2"

// A Strategy chooses a worker's next action. Each worker has its own. Next must
// be quick, as the model does not change while it runs, and must take all its
// randomness from the turn, so that a seed repeats a run.
type Strategy interface {
	Next(turn *Turn) Choice
}

// A Turn is what a worker knows when it has to choose.
type Turn struct {
	Graph Graph
	// Here is the worker's state, and Start is where its last Restart led.
	Here, Start StateID
	// Offered is what can be done right now. It is never empty.
	Offered []Offer
	// Last is the worker's previous step.
	Last Move
	Rand *rand.Rand
	// Taken reports whether a pair is another worker's target, or has been given
	// up as unreachable. A choice with such a target is refused and asked for again.
	Taken func(Pair) bool
	// Sought holds the classes of the targets of this process's other workers.
	Sought []ClassID
}

// Offers reports whether a class can be chosen now.
func (t *Turn) Offers(class ClassID) bool {
	for _, o := range t.Offered {
		if o.Class == class {
			return true
		}
	}
	return false
}

// An Offer is an action class that can be chosen now.
type Offer struct {
	Class ClassID
	// Fresh is set if one of its widgets was never tried. For a link, that takes
	// something in its address that no worker has been to, such as a record's id.
	Fresh bool
}

// A Move is a step that has been taken.
type Move struct {
	// Pair has the class Restart at a worker's first turn.
	Pair
	// Again is set if an earlier turn has had this move, and its choice came to nothing.
	Again bool
	// Missed is set if the widget could not be hit, so that nothing was done.
	Missed bool
	// Wrote is set if the app's data changed.
	Wrote bool
	// Counted is set if the page stayed, but a number or the length of a list on it changed.
	Counted bool
	// Rejected is set if a form shows an error.
	Rejected bool
}

// A Choice is a strategy's answer.
type Choice struct {
	// Class is one of the turn's offers, Restart, or Jump.
	Class ClassID
	// Target, if set, is the pair that the worker is heading for or now performs.
	// The worker holds a lease on it, so that no other worker goes there too.
	Target *Pair
	// Expect, if set, is where the step must lead for Target to come nearer.
	Expect *StateID
}
