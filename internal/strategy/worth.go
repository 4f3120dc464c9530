package strategy

import (
	"strings"

	"github.com/rummage-test/rummage/extend"
	"github.com/rummage-test/rummage/internal/input"
	"github.com/rummage-test/rummage/internal/offer"
	"github.com/rummage-test/rummage/ui"
)

// worth is frontier's estimate of the novelty that an action will bring, where 1
// is a screen with controls that nobody has seen.
type worth struct {
	// flowing is set right after a form was accepted: the next form finishes the flow.
	flowing bool
	// changers holds the classes that this worker has seen change something on an early try, and
	// clicked gives their number when it last clicked a class. A click may do something new after a change.
	changers map[extend.ClassID]bool
	clicked  map[extend.ClassID]int
}

const (
	// maxValue bounds all values but those of forms that are on offer now.
	maxValue = 1.5
	// unvisitedValue is the least that an unvisited action is worth, and more than any plain repeat.
	unvisitedValue = 0.004
	// unlockedLink is the value of a link after a change: above pairs whose outcome is
	// predicted, below classes that were never tried. A screen's buttons share unlockedButtons.
	unlockedLink, unlockedButtons = 0.03, 0.3
	// destructiveFactor puts off deleting until what might be deleted has been explored.
	destructiveFactor = 0.15
	// flowFactor puts a flow's next form, or one that was never posted, ahead of any link on the same screen.
	flowFactor = 4
	// repeatedWrites is how often a write is worth doing with new data.
	repeatedWrites = 6
	// unseenWork is added for a first request of its sort: a server does more than its answer shows.
	unseenWork = 0.15
	// faultChance is added for unusual input, which finds faults more often than it shows anything new.
	// An empty form is the one such input that every user can send by mistake.
	faultChance, emptyChance = 0.06, 0.3
	// mixFactor is what is left of a link whose parts have all been followed in other links.
	mixFactor = 0.1
	// recordsOfAKind is how many pages of one link halve the worth of the next.
	recordsOfAKind = 8
	// triesToHalve is how many first tries of one kind on a route halve the worth of the next.
	triesToHalve = 40
)

// note takes in the previous step.
func (w *worth) note(t *extend.Turn) {
	c := t.Graph.Class(t.Last.Class)
	w.flowing = !t.Last.Missed && !t.Last.Rejected && t.Here != t.Last.State && (c.Verb == ui.Submit || t.Last.Wrote)
	// The first try may have had no number to compare with.
	if (t.Last.Wrote || t.Last.Counted) && c.Tries <= 2 {
		w.changers[t.Last.Class] = true
	}
	if c.Verb == ui.Click {
		w.clicked[t.Last.Class] = len(w.changers)
	}
}

// here values an action that is on offer in this turn.
func (w *worth) here(t *extend.Turn, a *extend.Action, c *extend.Class, fresh bool) float32 {
	value := w.of(a, c, fresh)
	// A large app never runs out of links to new routes, each cheaper than a form that waits here.
	unsent := c.Posts && c.Tries == 0
	if (w.flowing || unsent) && a.Tries == 0 && c.Verb == ui.Submit && c.Variant == input.Valid && c.Tries < repeatedWrites {
		if c.Tries == 0 {
			value = max(value, caution(c))
		}
		value *= flowFactor
	}
	if c.Verb == ui.Click && w.clicked[a.Class] < len(w.changers) {
		unlocked := unlockedButtons / float32(len(t.Offered))
		if c.Link {
			unlocked = unlockedLink / float32(1+a.Tries*a.Tries)
		}
		value = max(value, unlocked*caution(c))
	}
	return value
}

// of values an action. Fresh says that it would go to a widget that was never tried.
func (w *worth) of(a *extend.Action, c *extend.Class, fresh bool) float32 {
	if !a.Usable() || c.Harmful {
		return 0
	}
	value := caution(c) * novelty(a, c, fresh) / float32(1+c.Misses*c.Misses/(1+c.Tries))
	if a.Unvisited() {
		return min(maxValue, value+unvisitedValue)
	}
	return min(maxValue, value)
}

// novelty is the chance of something new, judged by what the class and its relatives brought before.
func novelty(a *extend.Action, c *extend.Class, fresh bool) float32 {
	if c.Tries == 0 {
		return firstNovelty(a, c, fresh)
	}
	tries := float32(c.Tries)
	switch {
	case c.Verb == ui.Submit && !strings.HasPrefix(c.Variant, input.Valid):
		return (c.Gain/2 + 0.002) / tries / float32(1+a.Tries)
	case c.Link && (fresh || a.Variety > 1 && a.Unvisited()):
		// Pages of text always have new words, so even those that gain wear out.
		return (c.Gain + 0.5) / (tries + 0.5) / (1 + tries/recordsOfAKind)
	case fresh && c.Tries < int(a.Least):
		return expected(c)
	case fresh || a.Variety > 1 && a.Unvisited():
		return (c.Gain + expected(c)/2) / (tries + 0.5)
	case c.Writes > 0 && c.Tries < repeatedWrites && !c.Link && (c.Verb != ui.Submit || c.Variant == input.Valid):
		return (c.Gain + expected(c)/4) / tries
	case a.Tries > 0:
		return (c.Gain/tries*c.Gain/tries*0.1 + 0.001) / float32(a.Tries)
	case c.Predicted != extend.NoState:
		return 0
	case c.Link:
		return (c.Gain/2 + 0.02) / tries
	}
	return (c.Gain/2 + expected(c)/8) / tries
}

func firstNovelty(a *extend.Action, c *extend.Class, fresh bool) float32 {
	switch {
	case opensRoute(c), c.Verb == offer.Custom:
		return maxValue
	case c.Link && (fresh || a.Variety > 1 || c.Destination.Untried()):
		return expected(c) + unseenWork
	case c.Link:
		return expected(c) * mixFactor
	case c.Verb == ui.Submit && c.Variant == input.Valid:
		return expected(c) + unseenWork
	case c.Verb == ui.Submit && c.Variant == input.Empty:
		return expected(c) + emptyChance
	case c.Verb == ui.Submit, c.Variant == offer.Wrong:
		return expected(c) + faultChance
	}
	return expected(c)
}

// opensRoute reports whether a class is a link to a route that nobody has been to.
func opensRoute(c *extend.Class) bool {
	return c.Link && c.Destination.Route.States == 0 && c.Destination.Route.Tries == 0
}

// expected is the gain of a class's first try, as its relatives let one expect.
// Each circle of them starts from what the next wider one has brought.
func expected(c *extend.Class) float32 {
	mean := func(t *extend.Tally, prior, weight float32) float32 {
		return (t.Gain + prior*weight) / (float32(t.Tried) + weight)
	}
	// A route's best controls are found first, so its mean overstates what is left.
	left := 1 / (1 + float32(c.Neighbours.Tried)/triesToHalve)
	return mean(c.Siblings, mean(c.Neighbours, mean(c.Kind, promise(c), 4), 3)*left, 2)
}

// caution puts off an action that seems to delete something.
func caution(c *extend.Class) float32 {
	if c.Destructive {
		return destructiveFactor
	}
	return 1
}

// promise is how much a kind of action tends to find, before anything is known of it.
func promise(c *extend.Class) float32 {
	var p float32
	switch c.Verb {
	case offer.Custom:
		p = maxValue
	case ui.Submit:
		p = formPromise(c.Variant)
	case ui.Click:
		if p = 1; c.Anchor {
			p = 0.2
		}
	case ui.DoubleClick, ui.Drag, ui.Upload:
		p = 0.7
	case ui.Type, ui.Select, ui.Check, ui.Slide:
		// Sending the form sets its fields anyway.
		if p = 0.6; c.InForm {
			p = 0.12
		}
	case ui.Back, ui.Reload:
		p = 0.1
	default:
		p = 0.4
	}
	return p
}

func formPromise(variant string) float32 {
	switch {
	case variant == input.Valid:
		return 1
	case variant == input.Empty:
		return 0.5
	case strings.HasPrefix(variant, input.Valid):
		return 0.4
	}
	return 0.15
}

// minCost is what a step costs Rummage itself, and usualCost what a kind of action
// that was never timed is taken to cost, in seconds.
const minCost, usualCost = 0.01, 0.03

// cost is the expected seconds of one try of a class. One slow try says little,
// as it may have met a busy machine, so the usual time of its kind counts as another.
func cost(c *extend.Class) float32 {
	usual := (float32(c.Kind.Took)/1e9 + usualCost) / float32(c.Kind.Tried+1)
	return minCost + (float32(c.Took)/1e9+usual)/float32(c.Tries+1)
}
