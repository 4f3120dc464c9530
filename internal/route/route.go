// Package route finds ways through a model.
package route

import (
	"container/heap"
	"iter"
	"slices"

	"github.com/rummage-test/rummage/extend"
)

// A Hop is one step of a way.
type Hop struct {
	extend.Pair
	To extend.StateID
}

// A Search holds the ways found from one set of first hops. It is reused from
// one search to the next, so that a search costs only what it visits.
type Search struct {
	round uint32
	nodes []node
	queue []extend.StateID
	heap  frontier
}

type node struct {
	round uint32
	first bool
	cost  float32
	via   extend.Pair
}

// Reset begins a new search.
func (s *Search) Reset(g extend.Graph) {
	s.round++
	s.nodes = append(s.nodes, make([]node, max(0, g.States()-len(s.nodes)))...)
	s.queue, s.heap = s.queue[:0], s.heap[:0]
}

// Origin marks a state that needs no hop and is not searched from: its hops are seeded.
func (s *Search) Origin(state extend.StateID) {
	s.nodes[state] = node{round: s.round, first: true}
}

// Seed adds a first hop.
func (s *Search) Seed(hop Hop, cost float32) {
	if s.improve(hop, cost) {
		s.nodes[hop.To].first = true
	}
}

func (s *Search) improve(hop Hop, cost float32) bool {
	n := &s.nodes[hop.To]
	if n.round == s.round && n.cost <= cost {
		return false
	}
	*n = node{round: s.round, cost: cost, via: hop.Pair}
	s.queue = append(s.queue, hop.To)
	return true
}

// Reached reports whether the search has found a way to a state.
func (s *Search) Reached(state extend.StateID) bool { return s.nodes[state].round == s.round }

// Way returns the hops to a state that the search has yielded.
func (s *Search) Way(to extend.StateID) []Hop {
	var way []Hop
	for {
		n := s.nodes[to]
		way = append(way, Hop{n.via, to})
		if n.first {
			slices.Reverse(way)
			return way
		}
		to = n.via.State
	}
}

// Outcomes yields where an action has led, and the chance of each outcome.
func Outcomes(a *extend.Action) iter.Seq2[extend.StateID, float32] {
	return func(yield func(extend.StateID, float32) bool) {
		// Most actions have one outcome, and reading it here saves a cache miss.
		if len(a.Edges) == 1 {
			yield(a.To, 1)
			return
		}
		for _, e := range a.Edges {
			chance := float32(e.Count) / float32(a.Tries)
			// Where rows differ, a worker goes back to the row that led there.
			if a.Variety > 1 {
				chance = max(chance, 0.5)
			}
			if !yield(e.To, chance) {
				return
			}
		}
	}
}

// minChance keeps a freak outcome out of routes.
const minChance = 0.1

// Usable reports whether an outcome of an action can be part of a route.
func Usable(g extend.Graph, a *extend.Action, chance float32) bool {
	return chance >= minChance && a.Usable() && !g.Class(a.Class).Harmful
}

// Fewest yields the states that the seeds lead to, by rising number of hops. It
// takes no pair that avoid, if it is not nil, rejects. Seeds must cost 1. Once it has
// ended, the search may go on from new seeds.
func (s *Search) Fewest(g extend.Graph, avoid func(extend.Pair) bool) iter.Seq[extend.StateID] {
	return func(yield func(extend.StateID) bool) {
		for _, state := range s.queue {
			if !yield(state) {
				return
			}
		}
		for next := 0; next < len(s.queue); next++ {
			from := s.queue[next]
			actions, cost := g.State(from).Actions, s.nodes[from].cost+1
			for i := range actions {
				for to, chance := range Outcomes(&actions[i]) {
					via := extend.Pair{State: from, Class: actions[i].Class}
					if s.Reached(to) || !Usable(g, &actions[i], chance) || avoid != nil && avoid(via) {
						continue
					}
					s.improve(Hop{via, to}, cost)
					if !yield(to) {
						return
					}
				}
			}
		}
		s.queue = s.queue[:0]
	}
}

// Cheapest yields the states that the seeds lead to, by rising cost. The caller
// goes on from each by calling Reach.
func (s *Search) Cheapest() iter.Seq2[extend.StateID, float32] {
	return func(yield func(extend.StateID, float32) bool) {
		for {
			for _, state := range s.queue {
				heap.Push(&s.heap, entry{state, s.nodes[state].cost})
			}
			if s.queue = s.queue[:0]; len(s.heap) == 0 {
				return
			}
			e, _ := heap.Pop(&s.heap).(entry)
			if e.cost == s.nodes[e.state].cost && !yield(e.state, e.cost) {
				return
			}
		}
	}
}

// Reach adds a hop from a state that Cheapest has yielded. Cost is the whole way's.
func (s *Search) Reach(hop Hop, cost float32) { s.improve(hop, cost) }

type entry struct {
	state extend.StateID
	cost  float32
}

type frontier []entry

func (f frontier) Len() int           { return len(f) }
func (f frontier) Less(i, j int) bool { return f[i].cost < f[j].cost }
func (f frontier) Swap(i, j int)      { f[i], f[j] = f[j], f[i] }

func (f *frontier) Push(x any) {
	e, _ := x.(entry)
	*f = append(*f, e)
}

func (f *frontier) Pop() any {
	last := (*f)[len(*f)-1]
	*f = (*f)[:len(*f)-1]
	return last
}
