package model

import "github.com/rummage-test/rummage/extend"

// targets counts, for each state, the states from which a class has led there.
// Most classes have one target, which then needs no map.
type targets struct {
	one    extend.Edge
	others map[extend.StateID]int
}

func (t *targets) add(to extend.StateID, n int) {
	switch {
	case t.one.Count > 0 && t.one.To == to, t.one.Count == 0 && t.others[to] == 0:
		t.one = extend.Edge{To: to, Count: t.one.Count + int32(n)}
	case t.others == nil:
		t.others = map[extend.StateID]int{to: n}
	default:
		if t.others[to] += n; t.others[to] == 0 {
			delete(t.others, to)
		}
	}
}

func (t *targets) all(yield func(extend.StateID) bool) {
	if t.one.Count > 0 && !yield(t.one.To) {
		return
	}
	for to := range t.others {
		if !yield(to) {
			return
		}
	}
}

// only returns the one target, or NoState if there are none or several.
func (t *targets) only() extend.StateID {
	only := extend.NoState
	for to := range t.all {
		if only != extend.NoState {
			return extend.NoState
		}
		only = to
	}
	return only
}

// maxGuessed is the most targets among which one is still worth guessing.
const maxGuessed = 4

// halfOf returns a target that has at least half of the total count, or NoState.
func (t *targets) halfOf(total int) extend.StateID {
	best, n := extend.NoState, 0
	for to := range t.all {
		if n++; n > maxGuessed {
			return extend.NoState
		}
		if 2*t.others[to] >= total || to == t.one.To && 2*int(t.one.Count) >= total {
			best = max(best, to)
		}
	}
	return best
}
