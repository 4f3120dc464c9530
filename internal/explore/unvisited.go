package explore

import (
	"github.com/rummage-test/rummage/extend"
	"github.com/rummage-test/rummage/internal/model"
	"github.com/rummage-test/rummage/internal/offer"
	"github.com/rummage-test/rummage/internal/route"
)

// Why an action has stayed unvisited.
const (
	// Filtered actions are left alone by a filter of the config or a safe default.
	Filtered = "filtered"
	// Blocked actions lead outside the app.
	Blocked = "blocked"
	// Unreachable actions were missed too often, or harmed the app in another state.
	Unreachable = "unreachable"
	OutOfTime   = "out of time"
)

// A Leftover is an action that was never tried.
type Leftover struct {
	// State is the state's id, and Location one at which it was seen.
	State, Location string
	Action          string
	// Reason is Filtered, Blocked, Unreachable or OutOfTime. Detail says which filter.
	Reason, Detail string
}

// Unvisited lists the actions that were never tried, and why.
func (r *Run) Unvisited() []Leftover { return r.UnvisitedIn(r.model.States()...) }

// UnvisitedIn is Unvisited for some of the model's states.
func (r *Run) UnvisitedIn(states ...model.State) []Leftover {
	var left []Leftover
	for _, s := range states {
		for _, a := range s.Actions {
			l := Leftover{State: s.ID, Location: s.Location, Action: a.Name, Detail: a.Filtered}
			switch {
			case a.Filtered == offer.Outside:
				l.Reason = Blocked
			case a.Filtered != "":
				l.Reason = Filtered
			case !a.Unvisited && a.Tries > 0:
				continue
			case !a.Unvisited || a.Harmful || r.targets.parked(a.Pair):
				l.Reason = Unreachable
			default:
				l.Reason = OutOfTime
			}
			left = append(left, l)
		}
	}
	return left
}

// searchEvery spaces out the searches that tell unreachable actions from the rest.
const searchEvery = 16

// complete reports whether no unvisited action is left within reach.
func (w *worker) complete() (done bool) {
	w.model.At(w.start, func(p model.Place) {
		if done = p.Graph.Unvisited() == 0; done || w.steps%searchEvery != 0 {
			return
		}
		var search route.Search
		search.Reset(p.Graph)
		search.Seed(route.Hop{To: p.State}, 1)
		if here := p.StateOf(w.here.hash); here != extend.NoState {
			search.Seed(route.Hop{To: here}, 1)
		}
		for id := range search.Fewest(p.Graph, nil) {
			for _, a := range p.Graph.State(id).Actions {
				if a.Unvisited() && !p.Graph.Class(a.Class).Harmful && !w.targets.parked(extend.Pair{State: id, Class: a.Class}) {
					return
				}
			}
		}
		done = true
	})
	return done
}
