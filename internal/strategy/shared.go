package strategy

import "github.com/rummage-test/rummage/extend"

// shared is Algorithm 1 of the distributed paper. A worker keeps only its target,
// and works out the shortest way to it at every step, since others may have found
// a shorter one.
type shared struct {
	seeker
	target *extend.Pair
}

func (s *shared) Next(t *extend.Turn) extend.Choice {
	p, found := s.pursue(t)
	if !found {
		p, found = s.closestUnvisited(t)
	}
	return s.follow(t, p, found)
}

// pursue plans for the marked target, if there is one and it can still be had.
func (s *shared) pursue(t *extend.Turn) (plan, bool) {
	if s.target == nil || t.Taken(*s.target) {
		return plan{}, false
	}
	return s.toward(t, *s.target)
}

// follow marks the plan's target until it is performed. With no plan, any action will do.
func (s *shared) follow(t *extend.Turn, p plan, found bool) extend.Choice {
	s.target = nil
	if !found {
		return random{}.Next(t)
	}
	if len(p.way) > 0 {
		s.target = &p.target
	}
	return p.choice()
}
