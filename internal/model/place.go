package model

import (
	"cmp"
	"slices"

	"github.com/rummage-test/rummage/extend"
	"github.com/rummage-test/rummage/internal/offer"
)

// A Place is where one observation stands in the graph. It is valid only inside At.
type Place struct {
	Graph extend.Graph
	State extend.StateID
	model *Model
	obs   *observation
}

// At calls a function while the graph does not change. The observation must be known.
func (m *Model) At(hash string, read func(Place)) {
	m.mu.RLock()
	defer m.mu.RUnlock()
	o := m.views.observations[hash]
	read(Place{&m.graph, o.view.state.number, m, o})
}

// StateOf returns the state of another known observation.
func (p Place) StateOf(hash string) extend.StateID {
	if o := p.model.views.observations[hash]; o != nil {
		return o.view.state.number
	}
	return extend.NoState
}

// Screen returns the id of the observation's screen.
func (p Place) Screen() string { return p.obs.view.state.screen.ID }

// Divided reports whether a rule has split the observation's screen.
func (p Place) Divided() bool { return p.model.rules.Splits(p.Screen()) > 0 }

// FirstArrival returns the step that first led to a state, or nil.
func (p Place) FirstArrival(id extend.StateID) *StepID {
	if first := p.model.graph.states[id].first; first != nil {
		return &first.StepID
	}
	return nil
}

// Class returns the class of one of the observation's offers, and whether it is
// worth choosing: it has neither proved harmful nor been missed time and again.
func (p Place) Class(o offer.Offer) (extend.ClassID, bool) {
	g, s, key := &p.model.graph, p.obs.view.state, classKey{name: noName}
	if o.Widget != offer.NoWidget {
		key.name = p.obs.view.names[p.obs.controls[o.Widget]]
	}
	var known bool
	key.kind, known = g.kindIDs[kind{o.Verb, o.Variant}]
	id := g.find(key)
	at, listed := s.index[id]
	if !known || !listed {
		return 0, false
	}
	return id, s.Actions[at].Usable() && !g.classes[id].Harmful
}

// Asks reports whether a class has raised a question in this state.
func (p Place) Asks(id extend.ClassID) bool {
	s := p.obs.view.state
	return s.pairs[s.index[id]].asked > 0
}

// Novelty says whether the observation would add a state to the graph, and on how
// many controls it would offer the first action.
func (p Place) Novelty() (newState bool, newControls int) {
	v := p.obs.view
	if v.refs > 0 {
		return false, 0
	}
	counted := int32(offer.NoWidget)
	for i, o := range v.offers {
		if o.control > counted && o.filtered == "" && !v.controls[o.control].Hidden && p.model.graph.classes[v.classes[i]].unheardOf() {
			counted = o.control
			newControls++
		}
	}
	return len(v.state.views) == 0, newControls
}

// earlyTries is how many tries of a class go to the app's own data if they can, as that is richer than what a run makes.
const earlyTries = 3

// Entrance returns an observation whose location opens a pair's state, if possible
// one that offers the pair. Both results are empty if there is none.
func (p Place) Entrance(target extend.Pair) (hash, location string) {
	s := p.model.graph.states[target.State]
	o := s.entrance
	if at, has := s.index[target.Class]; has && s.pairs[at].view != nil {
		o = cmp.Or(s.pairs[at].view.entrance, o)
	}
	if c := p.Graph.Class(target.Class); c.Tries < earlyTries && !c.Destructive && s.original != nil && slices.Contains(s.original.view.classes, target.Class) {
		o = s.original
	}
	if o == nil {
		return "", ""
	}
	return o.hash, o.location
}

// Precedent returns the Instance of a widget by which a class has led from here to a state.
func (p Place) Precedent(id extend.ClassID, to extend.StateID) (string, bool) {
	s := p.obs.view.state
	at := s.index[id]
	for i, e := range s.Actions[at].Edges {
		if e.To != to {
			continue
		}
		if target := s.pairs[at].samples[i].action().Target; target != nil {
			return Instance(&target.Locator), true
		}
	}
	return "", false
}

// Lease returns a pair's name in the store, which is the same in every process.
func (p Place) Lease(target extend.Pair) string {
	return p.model.graph.states[target.State].id + " " + p.model.graph.classes[target.Class].name()
}
