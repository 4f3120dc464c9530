package strategy

import "github.com/rummage-test/rummage/extend"

// newFirst prefers the actions that the previous state did not offer, so that a
// menu that has just opened gets used. It needs no state identity.
type newFirst struct {
	countExecutions   bool
	previous, current map[extend.ClassID]bool
}

func (n *newFirst) Next(t *extend.Turn) extend.Choice {
	if t.Last.Class == extend.Restart {
		n.previous = nil
	} else if !t.Last.Again {
		n.previous = n.current
	}
	choice := best(t, func(class extend.ClassID) (score float64) {
		if !n.previous[class] {
			score = 2
		}
		if n.countExecutions {
			score += 1 / float64(1+t.Graph.Class(class).Tries)
		}
		return score
	})
	n.current = make(map[extend.ClassID]bool, len(t.Offered))
	for _, o := range t.Offered {
		n.current[o.Class] = true
	}
	return choice
}
