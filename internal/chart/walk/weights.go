package walk

import (
	"math/rand/v2"
	"slices"
	"sync/atomic"

	"github.com/rummage-test/rummage/internal/chart"
	"github.com/rummage-test/rummage/internal/chart/play"
)

// A transition that keeps failing is still tried on every 64th visit or so.
const maxBackOff = 6

// A stat is what a player knows of one move with one keyword value.
type stat struct {
	// weight counts traversals, and round is the last one in which it was tried.
	weight, round uint32
	// failures counts those in a row. For skip more visits the move is tried last.
	failures, skip uint8
}

// A risk is what all players know of how often one variant has ended a life.
type risk struct{ tries, deaths atomic.Uint32 }

// shunned draws whether to pass a variant over. A known fault would otherwise
// keep every life short, and hide the faults that need a long one.
func (r *risk) shunned(rng *rand.Rand) bool {
	deaths := float64(r.deaths.Load())
	return deaths > 0 && rng.Float64()*(1+deaths*deaths*deaths/float64(r.tries.Load())) > 1
}

// weights orders a state's transitions as the paper does, by lowest weight or
// at random. Only success adds weight, so without backing off a transition
// that never holds would be tried first at every visit.
type weights struct {
	stats []stat
	// offsets holds where each move's stats begin, and their number last.
	offsets []int
	// risks is laid out like stats. fork is that of the latest real choice.
	risks  []risk
	fork   *risk
	rng    *rand.Rand
	random bool
	round  uint32
	// visiting is set until the round's first choice.
	visiting bool
}

func (w *weights) nextRound() { w.round, w.visiting = w.round+1, true }

func (w *weights) of(m *chart.Move) []stat { return w.stats[w.offsets[m.Number]:w.offsets[m.Number+1]] }

// untried returns the moves that this round has yet to try with some value.
func (w *weights) untried(moves []*chart.Move) []*chart.Move {
	return slices.DeleteFunc(slices.Clone(moves), func(m *chart.Move) bool {
		return !slices.ContainsFunc(w.of(m), func(s stat) bool { return s.round != w.round })
	})
}

// choose returns the best of the moves that this round has not tried, or nil.
func (w *weights) choose(moves []*chart.Move) (best *chart.Move, item int) {
	var lowest uint64
	ties, choices := 0, 0
	for _, m := range moves {
		stats, urgent := w.of(m), m.Urgent()
		for i := range stats {
			s := &stats[i]
			if choices++; s.round == w.round {
				continue
			}
			rank := w.rank(s, &w.risks[w.offsets[m.Number]+i], urgent)
			if w.visiting && s.skip > 0 {
				s.skip--
			}
			if best == nil || rank < lowest {
				lowest, ties = rank, 0
			}
			if rank == lowest {
				if ties++; w.rng.IntN(ties) == 0 {
					best, item = m, i
				}
			}
		}
	}
	if w.visiting = false; best != nil {
		w.of(best)[item].round = w.round
		if choices > 1 {
			w.fork = &w.risks[w.offsets[best.Number]+item]
			w.fork.tries.Add(1)
		}
	}
	return best, item
}

// blame holds the end of a life against the latest choice, after which the player
// may have had only one way to go.
func (w *weights) blame() {
	if w.fork != nil {
		w.fork.deaths.Add(1)
		w.fork = nil
	}
}

func (w *weights) rank(s *stat, r *risk, urgent bool) (rank uint64) {
	if !w.random {
		rank = uint64(s.weight)
	}
	if !urgent {
		rank |= 1 << 33
	}
	if s.skip > 0 || r.shunned(w.rng) {
		rank |= 1 << 32
	}
	return rank
}

// note learns from an attempt, and reports whether it took something for the first time.
func (w *weights) note(m *chart.Move, item int, result play.Result) (fresh bool) {
	for _, made := range result.Made {
		stats := w.of(made)
		s := &stats[min(item, len(stats)-1)]
		s.weight++
		fresh = fresh || s.weight == 1
	}
	s := &w.of(m)[item]
	if slices.Contains(result.Made, m) && !result.Over {
		s.failures, s.skip = 0, 0
	} else {
		s.failures = min(s.failures+1, maxBackOff)
		s.skip = 1<<s.failures - 1
	}
	return fresh
}
