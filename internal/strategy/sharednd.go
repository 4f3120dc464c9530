package strategy

import (
	"sync"

	"github.com/rummage-test/rummage/extend"
)

// sharedND is Algorithm 2 of the distributed paper. An action that does not lead
// where the model said is marked and kept out of routes. When no unvisited action
// is left, the marked ones become targets, which restores them.
type sharedND struct {
	shared
	*marks
	// step and expected are the previous step of a route, and where it had to lead.
	step     extend.Pair
	expected *extend.StateID
}

// marks holds the non-deterministic actions, for all workers of a process.
type marks struct {
	mu     sync.Mutex
	marked map[extend.Pair]bool
}

func (m *marks) newStrategy() extend.Strategy {
	s := &sharedND{marks: m}
	s.avoid = func(p extend.Pair) bool { return m.marked[p] }
	return s
}

func (s *sharedND) Next(t *extend.Turn) extend.Choice {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.verify(t)
	p, found := s.pursue(t)
	if !found {
		p, found = s.closestUnvisited(t)
	}
	if !found && len(s.marked) > 0 {
		p, found = s.closest(t, func(extend.StateID) bool { return true }, func(p extend.Pair, _ *extend.Action) bool { return s.marked[p] })
	}
	choice := s.follow(t, p, found)
	if found && len(p.way) == 0 {
		delete(s.marked, p.target)
	}
	s.step, s.expected = extend.Pair{State: t.Here, Class: choice.Class}, choice.Expect
	return choice
}

// verify is the paper's Method M1.
func (s *sharedND) verify(t *extend.Turn) {
	if s.expected != nil && t.Last.Pair == s.step && s.step.Class != extend.Restart && t.Here != *s.expected {
		s.marked[s.step] = true
		s.target = nil
	}
	s.expected = nil
}
