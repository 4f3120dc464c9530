package model

import (
	"cmp"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/rummage-test/rummage/extend"
	"github.com/rummage-test/rummage/internal/route"
	"github.com/rummage-test/rummage/ui"
)

// A Past is a step as a trace needs it.
type Past struct {
	ID     StepID
	Action ui.Action
	// From and To are state ids, and empty where there is no state.
	From, To string
	// Location is where the step led.
	Location string
	Wrote    bool
}

// action decodes the step's action. A damaged one keeps its verb, and so fails to replay.
func (s *step) action() ui.Action {
	var action ui.Action
	if json.Unmarshal(s.Action, &action) != nil {
		return ui.Action{Verb: s.Verb}
	}
	return action
}

func (s *step) past() Past {
	p := Past{ID: s.StepID, Action: s.action(), Wrote: s.Wrote}
	if s.from != nil {
		p.From = s.from.view.state.id
	}
	if s.to != nil {
		p.To, p.Location = s.to.view.state.id, s.to.location
	}
	return p
}

// Trail returns a worker's steps from its last Restart up to and including id.
// Steps that missed their widget did nothing, and are left out.
func (m *Model) Trail(id StepID) []Past {
	m.mu.RLock()
	defer m.mu.RUnlock()
	var trail []Past
	for s := m.step(id); s != nil; s = m.step(StepID{s.Worker, s.Seq - 1}) {
		if !s.Missed || s.StepID == id {
			trail = append(trail, s.past())
		}
		if s.Verb == ui.Restart {
			break
		}
	}
	slices.Reverse(trail)
	return trail
}

// Shortest returns the model's shortest route from the start that ends with step
// id. It begins with a Restart, and is nil if the model knows no route.
func (m *Model) Shortest(id StepID) []Past {
	m.mu.RLock()
	defer m.mu.RUnlock()
	s := m.step(id)
	switch {
	case s == nil:
		return nil
	case s.from == nil:
		return []Past{s.past()}
	}
	if way := m.ways()(s.from.view.state); way != nil {
		return append(way, s.past())
	}
	return nil
}

// ways searches the whole graph from the start, and returns a function that gives
// the way to a state, or nil. An edge costs more the less reliable it is.
func (m *Model) ways() func(*state) []Past {
	g, start := &m.graph, m.step(StepID{})
	var search route.Search
	search.Reset(g)
	for _, s := range g.states {
		// A start that data has changed is a second best: a fresh copy of the app lacks it.
		if s.starts > 0 {
			cost := float32(1)
			if start != nil && start.to != nil && start.to.view.state != s {
				cost = laterStartCost
			}
			search.Seed(route.Hop{Pair: extend.Pair{Class: extend.Restart}, To: s.number}, cost)
		}
	}
	for from, cost := range search.Cheapest() {
		for i := range g.states[from].Actions {
			a := &g.states[from].Actions[i]
			for to, chance := range route.Outcomes(a) {
				search.Reach(route.Hop{Pair: extend.Pair{State: from, Class: a.Class}, To: to}, cost+2-chance)
			}
		}
	}
	return func(s *state) []Past {
		if !search.Reached(s.number) {
			return nil
		}
		hops := search.Way(s.number)
		first := g.states[hops[0].To]
		way := []Past{{Action: ui.Action{Verb: ui.Restart}, To: first.id}}
		if first.entrance != nil {
			way[0].Location = first.entrance.location
		}
		for _, hop := range hops[1:] {
			way = append(way, g.sample(hop))
		}
		return way
	}
}

// laterStartCost lets a route spend a few steps on making the data that it needs.
const laterStartCost = 6

func (g *graph) sample(hop route.Hop) Past {
	s := g.states[hop.State]
	at := s.index[hop.Class]
	edge := slices.IndexFunc(s.Actions[at].Edges, func(e extend.Edge) bool { return e.To == hop.To })
	p := s.pairs[at].samples[edge].past()
	p.To = g.states[hop.To].id
	return p
}

// Writes returns the steps of any worker that changed data before step id, oldest first.
func (m *Model) Writes(id StepID) []StepID {
	m.mu.RLock()
	defer m.mu.RUnlock()
	last := m.step(id)
	var writes []*step
	for s := range m.allSteps {
		if last != nil && s.Wrote && (s.Worker == id.Worker && s.Seq < id.Seq || s.Worker != id.Worker && s.At <= last.At) {
			writes = append(writes, s)
		}
	}
	slices.SortStableFunc(writes, func(a, b *step) int { return cmp.Compare(a.At, b.At) })
	ids := make([]StepID, len(writes))
	for i, s := range writes {
		ids[i] = s.StepID
	}
	return ids
}

// maxTour keeps a tour short enough for a person to read when it fails.
const maxTour = 20

// Tours returns routes from the start that together take every transition that
// can be relied on: the only outcome of its action.
func (m *Model) Tours() [][]Past {
	m.mu.RLock()
	defer m.mu.RUnlock()
	g, wayTo, taken := &m.graph, m.ways(), map[extend.Pair]bool{}
	next := func(s *state) (route.Hop, bool) {
		for _, a := range s.Actions {
			if at := (extend.Pair{State: s.number, Class: a.Class}); len(a.Edges) == 1 && !taken[at] && g.classes[a.Class].Verb != ui.Reload {
				taken[at] = true
				return route.Hop{Pair: at, To: a.To}, true
			}
		}
		return route.Hop{}, false
	}
	var tours [][]Past
	for _, s := range g.states {
		way := wayTo(s)
		for hop, more := next(s); more && way != nil; hop, more = next(s) {
			tour := append(slices.Clone(way), g.sample(hop))
			for len(tour) < maxTour {
				if hop, more = next(g.states[hop.To]); !more {
					break
				}
				tour = append(tour, g.sample(hop))
			}
			tours = append(tours, tour)
		}
	}
	return tours
}
