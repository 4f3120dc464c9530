package extend

import (
	"slices"
	"time"

	"github.com/rummage-test/rummage/ui"
)

// A StateID numbers a state within one process, from 0.
type StateID int32

// StateIDs that name no state.
const (
	NoState StateID = -1
	// Stay is the prediction that an action leaves the state as it is.
	Stay StateID = -2
)

// A ClassID numbers an action class within one process.
type ClassID int32

// The classes that every state has, and none lists.
const (
	// Restart opens the app afresh.
	Restart ClassID = iota
	// Jump opens the location at which the choice's target was last seen.
	Jump
)

// A Pair is an action class in one state.
type Pair struct {
	State StateID
	Class ClassID
}

// A Graph is the model as a strategy sees it. What it returns is read-only, and
// valid until Next returns. Ids stay valid, but a learned rule may empty a state.
type Graph interface {
	// States is one more than the highest StateID.
	States() int
	State(StateID) *State
	Class(ClassID) *Class
	// Unvisited counts the actions of all states that are Unvisited.
	Unvisited() int
}

// A State is a node of the model.
type State struct {
	Actions []Action
	// Unvisited counts the Actions that are Unvisited.
	Unvisited int
	// JumpChance is how likely Jump is to arrive here. It is 0 for a state that
	// has no location of its own.
	JumpChance float32
	// LoadTime is the mean time of the clicks and jumps that have led here from another location.
	LoadTime time.Duration
}

// Action returns the state's action of a class, or nil.
func (s *State) Action(class ClassID) *Action {
	for i := range s.Actions {
		if s.Actions[i].Class == class {
			return &s.Actions[i]
		}
	}
	return nil
}

// An Action is what the model knows of a class in one state.
type Action struct {
	Class ClassID
	// To is the most frequent outcome, or NoState.
	To StateID
	// Variety is about how many different widgets offer the action at once, such
	// as the rows of a table. It is 0 for an action that is not on offer.
	Variety int32
	// Least is how many of those widgets are tried whatever they lead to.
	Least int32
	// Opener is the class that first brought the action into view, or else Restart.
	// It helps where the state offers the action at times only, as in a panel.
	Opener ClassID
	// Tries counts executions, and Misses the attempts that did not hit the widget.
	Tries, Misses int32
	// Edges are the outcomes that were seen. Back has none, since it depends on
	// history and not on the state.
	Edges []Edge
}

// MaxMisses is how often a target is missed before it counts as unreachable.
const MaxMisses = 3

// Usable reports whether the action has not been missed time and again.
func (a *Action) Usable() bool { return a.Misses < MaxMisses+a.Tries }

// Unvisited reports whether the action is still to be tried. Where many widgets
// offer it, it stays so while they keep leading to different states.
func (a *Action) Unvisited() bool {
	return a.Tries < a.Variety && a.Misses < MaxMisses && (a.Tries < a.Least || int(a.Tries) < 2*len(a.Edges))
}

// An Edge is one outcome of an action.
type Edge struct {
	To    StateID
	Count int32
}

// A Class is what the model knows of an action class in all states together.
type Class struct {
	Verb ui.Verb
	// Control is the scope, role and stable name of the widget.
	Control string
	// Variant is the kind of input, the option, the key or the dialog's answer.
	Variant string
	// Link is set if the widget leads to another location, and Anchor if it leads
	// to a part of the same one. InForm is set if a form holds it.
	Link, Anchor, InForm bool
	// Posts is set if that form is sent to the server as a write.
	Posts bool
	// Destructive is set if the widget's words suggest that it deletes something.
	Destructive bool
	// Harmful is set if the class mostly ends the app or the session. It is then no longer offered.
	Harmful bool
	// Writes counts the Tries that changed the app's data.
	Tries, Misses, Writes int
	// Took is the time of all Tries together.
	Took time.Duration
	// Gain sums the novelty, from 0 to 1, that each try after the first has brought.
	Gain float32
	// Kind, Neighbours and Siblings sum up ever closer relatives of the class: those
	// with its verb, role and sort of variant; of these, the ones first seen on its
	// route; and the ones in the same place of the layout.
	Kind, Neighbours, Siblings *Tally
	// Destination is where a link leads. It is nil for other classes.
	Destination *Destination
	// Predicted is where the class has led from every one of several states: a
	// state, Stay, or else NoState.
	Predicted StateID
	// Likely is where a click has mostly led, be it only once, or else NoState. It
	// is a guess that is good enough for a route: a tab leads to its page from anywhere.
	Likely StateID
}

// A Destination is the target of a link, with its data masked.
type Destination struct {
	Route *Route
	// Parts are the route and each parameter. Links that have one in common share it.
	Parts []*Part
}

// A Route is a page's address without the parameters that do not choose the page.
type Route struct {
	Part
	// States counts those that have the route.
	States int
}

// A Part is a route, or one of its parameters.
type Part struct {
	// Offers counts the actions of all states whose link has the part, and Tries their executions.
	Offers, Tries int
}

// Untried reports whether a destination has a part that no link has led to.
// Otherwise it is at most a new mix of old parts.
func (d *Destination) Untried() bool {
	return slices.ContainsFunc(d.Parts, func(p *Part) bool { return p.Tries == 0 })
}

// A Tally sums up the first tries of some classes.
type Tally struct {
	Tried int
	Gain  float32
	Took  time.Duration
}
