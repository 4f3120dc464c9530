package explore

import (
	"context"
	"sync"

	"github.com/rummage-test/rummage/extend"
	"github.com/rummage-test/rummage/internal/store"
)

// targets knows which pairs are somebody's target, and which have been given up.
type targets struct {
	store *store.Store

	mu sync.Mutex
	// own holds this process's leases.
	own map[string]holder
	// foreign holds the leases of other processes.
	foreign map[string]bool
	// misses counts failed attempts to reach a pair, and stateMisses those to
	// reach a state since a worker was last there.
	misses      map[extend.Pair]int
	stateMisses map[extend.StateID]int
	// failures counts how often the driver has failed during each class, and replayed
	// holds the states whose recorded path has been tried.
	failures map[extend.ClassID]int
	replayed map[extend.StateID]bool
	// released holds the own leases that have ended since the store last listed them.
	released map[string]bool
}

// A holder is the worker behind a lease, with the class of its target.
type holder struct {
	worker int
	class  extend.ClassID
}

func newTargets(st *store.Store) *targets {
	return &targets{
		store: st, own: map[string]holder{}, foreign: map[string]bool{}, released: map[string]bool{},
		misses: map[extend.Pair]int{}, stateMisses: map[extend.StateID]int{},
		failures: map[extend.ClassID]int{}, replayed: map[extend.StateID]bool{},
	}
}

// setHeld takes in the store's list of all leases.
func (t *targets) setHeld(held []string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	clear(t.foreign)
	for _, lease := range held {
		if _, own := t.own[lease]; !own && !t.released[lease] {
			t.foreign[lease] = true
		}
	}
	clear(t.released)
}

func (t *targets) taken(p extend.Pair, lease string, worker int) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	h, own := t.own[lease]
	return own && h.worker != worker || t.foreign[lease] || t.parkedLocked(p)
}

// sought returns the classes of the targets of this process's other workers.
func (t *targets) sought(worker int) (classes []extend.ClassID) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, h := range t.own {
		if h.worker != worker {
			classes = append(classes, h.class)
		}
	}
	return classes
}

// maxStateMisses gives up a state sooner than its pairs would be, one by one.
const maxStateMisses = 2 * extend.MaxMisses

func (t *targets) parkedLocked(p extend.Pair) bool {
	return t.misses[p] >= extend.MaxMisses || t.stateMisses[p.State] >= maxStateMisses || t.failures[p.Class] >= maxClassFailures
}

func (t *targets) parked(p extend.Pair) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.parkedLocked(p)
}

// claim reports whether the worker now holds the lease.
func (t *targets) claim(ctx context.Context, lease string, h holder) (bool, error) {
	t.mu.Lock()
	_, own := t.own[lease]
	if !own {
		t.own[lease] = h
	}
	t.mu.Unlock()
	if own {
		return false, nil
	}
	won, err := t.store.Claim(ctx, lease, h.worker)
	if !won {
		t.mu.Lock()
		defer t.mu.Unlock()
		delete(t.own, lease)
		t.foreign[lease] = true
	}
	return won, err
}

// forget notes that the store has been told of a lease's end.
func (t *targets) forget(lease string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	delete(t.own, lease)
	t.released[lease] = true
}

// maxClassFailures tells an action that takes the app or the browser down from one that met an outage.
const maxClassFailures = 2

func (t *targets) fail(class extend.ClassID) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.failures[class]++
}

func (t *targets) failing(class extend.ClassID) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.failures[class] >= maxClassFailures
}

// miss counts a failed attempt at a pair. Arrived says that its state was reached.
// It reports, once for each state, that routes there have been given up.
func (t *targets) miss(p extend.Pair, arrived bool) (givenUp bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.misses[p]++; arrived {
		return false
	}
	t.stateMisses[p.State]++
	if givenUp = t.parkedLocked(p) && !t.replayed[p.State]; givenUp {
		t.replayed[p.State] = true
	}
	return givenUp
}

// arrive notes that a worker is in a state, and has these classes on offer.
func (t *targets) arrive(state extend.StateID, offered []extend.Offer) {
	t.mu.Lock()
	defer t.mu.Unlock()
	delete(t.stateMisses, state)
	if len(t.misses) == 0 {
		return
	}
	for _, o := range offered {
		delete(t.misses, extend.Pair{State: state, Class: o.Class})
	}
}
