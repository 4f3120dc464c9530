package model

import "github.com/rummage-test/rummage/extend"

// outcomes counts, for each state, the states from which a class has led there.
// Most classes have one outcome, which then needs no map.
type outcomes struct {
	one    extend.Edge
	others map[extend.StateID]int
}

func (o *outcomes) add(to extend.StateID, n int) {
	switch {
	case o.one.Count > 0 && o.one.To == to, o.one.Count == 0 && o.others[to] == 0:
		o.one = extend.Edge{To: to, Count: o.one.Count + int32(n)}
	case o.others == nil:
		o.others = map[extend.StateID]int{to: n}
	default:
		if o.others[to] += n; o.others[to] == 0 {
			delete(o.others, to)
		}
	}
}

func (o *outcomes) all(yield func(extend.StateID) bool) {
	if o.one.Count > 0 && !yield(o.one.To) {
		return
	}
	for to := range o.others {
		if !yield(to) {
			return
		}
	}
}

// only returns the one outcome, or NoState if there are none or several.
func (o *outcomes) only() extend.StateID {
	only := extend.NoState
	for to := range o.all {
		if only != extend.NoState {
			return extend.NoState
		}
		only = to
	}
	return only
}

// maxGuessed is the most outcomes among which one is still worth guessing.
const maxGuessed = 4

// halfOf returns an outcome that has at least half of the total count, or NoState.
func (o *outcomes) halfOf(total int) extend.StateID {
	best, n := extend.NoState, 0
	for to := range o.all {
		if n++; n > maxGuessed {
			return extend.NoState
		}
		if 2*o.others[to] >= total || to == o.one.To && 2*int(o.one.Count) >= total {
			best = max(best, to)
		}
	}
	return best
}
