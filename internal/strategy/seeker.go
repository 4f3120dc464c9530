package strategy

import (
	"iter"

	"github.com/rummage-test/rummage/extend"
	"github.com/rummage-test/rummage/internal/route"
)

// A seeker finds the targets that are the fewest steps away.
type seeker struct {
	search route.Search
	// avoid, if set, keeps pairs out of routes.
	avoid func(extend.Pair) bool
}

// A plan is a target and the way to it, which is empty if it is offered here.
type plan struct {
	target extend.Pair
	way    []route.Hop
}

// choice takes the plan's first step.
func (p plan) choice() extend.Choice {
	if len(p.way) == 0 {
		return extend.Choice{Class: p.target.Class, Target: &p.target}
	}
	return extend.Choice{Class: p.way[0].Class, Target: &p.target, Expect: &p.way[0].To}
}

// A goal accepts the actions that are worth going to.
type goal func(extend.Pair, *extend.Action) bool

func isUnvisited(_ extend.Pair, a *extend.Action) bool { return a.Unvisited() }

// closestUnvisited plans for the nearest unvisited action that nobody has taken.
func (s *seeker) closestUnvisited(t *extend.Turn) (plan, bool) {
	if t.Graph.Unvisited() == 0 {
		return plan{}, false
	}
	return s.closest(t, func(id extend.StateID) bool { return t.Graph.State(id).Unvisited > 0 }, isUnvisited)
}

// closest plans for the nearest action that is wanted, in a state that is worth a look.
func (s *seeker) closest(t *extend.Turn, worth func(extend.StateID) bool, wanted goal) (plan, bool) {
	if target, found := pick(t, t.Here, true, wanted); found {
		return plan{target: target}, true
	}
	for id := range s.states(t) {
		if !worth(id) {
			continue
		}
		if target, found := pick(t, id, false, wanted); found {
			return plan{target, s.search.Way(id)}, true
		}
	}
	return plan{}, false
}

// toward plans the shortest way to a target.
func (s *seeker) toward(t *extend.Turn, target extend.Pair) (plan, bool) {
	if t.Here == target.State {
		return plan{target: target}, t.Offers(target.Class)
	}
	for id := range s.states(t) {
		if id == target.State {
			return plan{target, s.search.Way(id)}, true
		}
	}
	return plan{}, false
}

// pick returns one of a state's wanted actions, at random.
func pick(t *extend.Turn, id extend.StateID, offered bool, wanted goal) (extend.Pair, bool) {
	actions := t.Graph.State(id).Actions
	first := t.Rand.IntN(max(1, len(actions)))
	for i := range actions {
		a := &actions[(first+i)%len(actions)]
		if p := (extend.Pair{State: id, Class: a.Class}); wanted(p, a) && !t.Graph.Class(a.Class).Harmful && (!offered || t.Offers(a.Class)) && !t.Taken(p) {
			return p, true
		}
	}
	return extend.Pair{}, false
}

// states yields states by rising distance: first those that can be reached from
// here, then those that need a Restart. Of several shortest ways, each first
// step is as likely as the others.
func (s *seeker) states(t *extend.Turn) iter.Seq[extend.StateID] {
	return func(yield func(extend.StateID) bool) {
		s.search.Reset(t.Graph)
		s.search.Origin(t.Here)
		actions := t.Graph.State(t.Here).Actions
		for _, i := range t.Rand.Perm(len(actions)) {
			for to, chance := range route.Outcomes(&actions[i]) {
				via := extend.Pair{State: t.Here, Class: actions[i].Class}
				if route.Usable(t.Graph, &actions[i], chance) && (s.avoid == nil || !s.avoid(via)) && t.Offers(via.Class) {
					s.search.Seed(route.Hop{Pair: via, To: to}, 1)
				}
			}
		}
		for id := range s.search.Fewest(t.Graph, s.avoid) {
			if !yield(id) {
				return
			}
		}
		if !s.search.Reached(t.Start) {
			s.search.Seed(route.Hop{Pair: extend.Pair{State: t.Here, Class: extend.Restart}, To: t.Start}, 1)
		}
		s.search.Fewest(t.Graph, s.avoid)(yield)
	}
}
