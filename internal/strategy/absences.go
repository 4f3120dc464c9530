package strategy

import "github.com/rummage-test/rummage/extend"

// absences are the classes that routes have counted on in vain. A state lists all
// that it has ever offered, so once a menu is disabled everywhere, each state would
// send a worker to the next for it.
type absences struct {
	// next is the step that the previous turn has planned for this one.
	next   *extend.Pair
	counts map[extend.ClassID]int
}

// maxAbsences tells a control that has gone from one that a single page lacks.
const maxAbsences = 2

// relyOn notes the second step of a plan.
func (a *absences) relyOn(p plan) {
	if len(p.way) > 1 {
		a.next = &p.way[1].Pair
	}
}

// check counts a planned step that is not on offer, and forgives all that are.
func (a *absences) check(t *extend.Turn) {
	if a.next != nil && a.next.State == t.Here {
		a.counts[a.next.Class]++
	}
	a.next = nil
	for _, o := range t.Offered {
		delete(a.counts, o.Class)
	}
}

// absent reports whether routes must do without a pair until its class shows again.
func (a *absences) absent(p extend.Pair) bool { return a.counts[p.Class] >= maxAbsences }
