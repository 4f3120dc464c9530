package strategy

import "github.com/rummage-test/rummage/extend"

// unvisited takes an unvisited action here, else the shortest way to one, else
// any. It keeps to its plan while the app does.
type unvisited struct {
	seeker
	plan plan
}

func (u *unvisited) Next(t *extend.Turn) extend.Choice {
	if target, found := pick(t, t.Here, true, isUnvisited); found {
		u.plan = plan{target: target}
	} else if !u.advance(t) {
		if u.plan, found = u.closestUnvisited(t); !found {
			return random{}.Next(t)
		}
	}
	return u.plan.choice()
}

// advance moves on along the plan, and reports whether it still holds.
func (u *unvisited) advance(t *extend.Turn) bool {
	if len(u.plan.way) < 2 || u.plan.way[0].To != t.Here {
		return false
	}
	u.plan.way = u.plan.way[1:]
	a := t.Graph.State(u.plan.target.State).Action(u.plan.target.Class)
	return a != nil && a.Unvisited() && t.Offers(u.plan.way[0].Class) && !t.Taken(u.plan.target)
}
