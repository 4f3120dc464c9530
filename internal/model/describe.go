package model

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rummage-test/rummage/extend"
	"github.com/rummage-test/rummage/internal/identity"
	"github.com/rummage-test/rummage/ui"
)

// A State describes a state for reports and exports.
type State struct {
	ID, Route string
	// Location is one at which the state was seen.
	Location string
	// Facts are the screen key and, marked "split", the spare facts that divide it.
	Facts []string
	// Observations are the hashes of the concrete states that map onto this one.
	Observations []string
	// Starts counts the visits by Restart.
	Visits, Starts int
	Actions        []Action
}

// An Action describes an action class in one state.
type Action struct {
	// Name is the class in words, and the same in every run.
	Name          string
	Verb          ui.Verb
	Tries, Misses int
	// Pair is the action in this process's graph.
	Pair               extend.Pair
	Unvisited, Harmful bool
	// Filtered is why the action was left alone, if it was.
	Filtered string
	// Predicted is the state that the action is expected to lead to, while it is untried.
	Predicted string
	Edges     []Edge
}

// An Edge is one outcome of an action. Past gives the action that Sample took.
type Edge struct {
	To     string
	Count  int
	Sample StepID
}

func (c *class) name() string {
	name := strings.TrimSpace(string(c.Verb) + " " + c.Control)
	if c.Variant != "" {
		name += " [" + strings.TrimSpace(c.Variant) + "]"
	}
	return name
}

// States describes all states, sorted by route and id.
func (m *Model) States() []State {
	m.mu.RLock()
	defer m.mu.RUnlock()
	observations, seen := map[*state][]string{}, map[*observation]bool{nil: true}
	for s := range m.allSteps {
		for _, o := range [...]*observation{s.from, s.to} {
			if !seen[o] {
				seen[o] = true
				observations[o.view.state] = append(observations[o.view.state], o.hash)
			}
		}
	}
	var states []State
	for _, s := range m.graph.states {
		if len(s.views) > 0 {
			d := m.graph.describe(s)
			d.Observations = observations[s]
			d.Location = m.views.observations[d.Observations[0]].location
			states = append(states, d)
		}
	}
	slices.SortFunc(states, func(a, b State) int { return cmp.Or(cmp.Compare(a.Route, b.Route), cmp.Compare(a.ID, b.ID)) })
	return states
}

func (s *state) facts() []string {
	facts := slices.Clone(s.screen.Facts)
	for _, fact := range s.screen.Splits {
		facts = append(facts, "split "+fact)
	}
	slices.Sort(facts)
	return facts
}

func (g *graph) describe(s *state) State {
	d := State{ID: s.id, Route: s.screen.Route, Facts: s.facts(), Visits: s.visits, Starts: s.starts}
	listed := map[extend.ClassID]bool{}
	for i := range s.Actions {
		if a := &s.Actions[i]; a.Variety+a.Tries+a.Misses > 0 {
			listed[a.Class] = true
			d.Actions = append(d.Actions, g.describeAction(s, i))
		}
	}
	for _, v := range s.views {
		for i, id := range v.classes {
			if !listed[id] {
				listed[id] = true
				d.Actions = append(d.Actions, Action{Name: g.classes[id].name(), Verb: g.classes[id].Verb, Filtered: v.offers[i].filtered})
			}
		}
	}
	slices.SortFunc(d.Actions, func(a, b Action) int { return cmp.Compare(a.Name, b.Name) })
	return d
}

func (g *graph) describeAction(s *state, i int) Action {
	a := &s.Actions[i]
	c := g.classes[a.Class]
	d := Action{Name: c.name(), Verb: c.Verb, Tries: int(a.Tries), Misses: int(a.Misses), Unvisited: a.Unvisited()}
	d.Pair, d.Harmful = extend.Pair{State: s.number, Class: a.Class}, c.Harmful
	switch {
	case a.Tries > 0 || c.Predicted == extend.NoState:
	case c.Predicted == extend.Stay:
		d.Predicted = s.id
	default:
		d.Predicted = g.states[c.Predicted].id
	}
	for j, e := range a.Edges {
		d.Edges = append(d.Edges, Edge{g.states[e.To].id, int(e.Count), s.pairs[i].samples[j].StepID})
	}
	slices.SortFunc(d.Edges, func(a, b Edge) int { return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.To, b.To)) })
	return d
}

// Past returns one step, and whether the model has it.
func (m *Model) Past(id StepID) (Past, bool) {
	m.mu.RLock()
	defer m.mu.RUnlock()
	if s := m.step(id); s != nil {
		return s.past(), true
	}
	return Past{}, false
}

// Ways returns the shortest route from the start to each state that has one.
func (m *Model) Ways() map[string][]Past {
	m.mu.RLock()
	defer m.mu.RUnlock()
	ways, wayTo := map[string][]Past{}, m.ways()
	for _, s := range m.graph.states {
		if way := wayTo(s); way != nil {
			ways[s.id] = way
		}
	}
	return ways
}

// Difference returns the facts that only state a has, and those that only b has.
// The start of an id will do, and so will the id of a screen from before it was merged.
func (m *Model) Difference(a, b string) (onlyA, onlyB []string, err error) {
	m.mu.RLock()
	defer m.mu.RUnlock()
	first, err := m.find(a)
	if err != nil {
		return nil, nil, err
	}
	second, err := m.find(b)
	if err != nil {
		return nil, nil, err
	}
	onlyA, onlyB = identity.Difference(first.facts(), second.facts())
	return onlyA, onlyB, nil
}

func (m *Model) find(prefix string) (*state, error) {
	var found []*state
	for _, s := range m.graph.states {
		if len(s.views) > 0 && strings.HasPrefix(s.id, prefix) {
			found = append(found, s)
		}
	}
	if len(found) == 0 {
		unlearned := identity.NewRules()
		for _, v := range m.views.all {
			if v.refs > 0 && (v.state.screen.ID == prefix || unlearned.Screen(v.wholeReading()).ID == prefix) {
				return v.state, nil
			}
		}
		return nil, fmt.Errorf("the run has no state %q", prefix)
	}
	if len(found) > 1 {
		return nil, fmt.Errorf("%d states start with %q: give more of the id", len(found), prefix)
	}
	return found[0], nil
}
