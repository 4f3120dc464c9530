package strategy

import (
	"sync"

	"github.com/rummage-test/rummage/extend"
)

// The constants of the coverage paper.
const (
	paperMaxReward = 9999999
	paperDiscount  = 0.95
)

// qlearning takes the action with the highest Q value. An action is rewarded the
// less, the more often it has been executed.
type qlearning struct{ *qTable }

// A qTable is shared by the workers of a process.
type qTable struct {
	maxReward, discount float64

	mu      sync.Mutex
	entries map[extend.Pair]qEntry
}

type qEntry struct {
	executions int
	q          float64
}

func newQTable(s Settings) *qTable {
	table := &qTable{maxReward: paperMaxReward, discount: paperDiscount, entries: map[extend.Pair]qEntry{}}
	if s.MaxReward != nil {
		table.maxReward = *s.MaxReward
	}
	if s.Discount != nil {
		table.discount = *s.Discount
	}
	return table
}

func (l qlearning) Next(t *extend.Turn) extend.Choice {
	l.mu.Lock()
	defer l.mu.Unlock()
	here := func(class extend.ClassID) float64 {
		if e, seen := l.entries[extend.Pair{State: t.Here, Class: class}]; seen {
			return e.q
		}
		return l.maxReward
	}
	if t.Last.Class != extend.Restart && !t.Last.Again {
		var next float64
		for _, o := range t.Offered {
			next = max(next, here(o.Class))
		}
		n := l.entries[t.Last.Pair].executions + 1
		l.entries[t.Last.Pair] = qEntry{n, 1/float64(n+1) + l.discount*next}
	}
	return best(t, here)
}
