package model

import (
	"maps"
	"math/bits"
	"slices"
	"strings"

	"github.com/rummage-test/rummage/extend"
	"github.com/rummage-test/rummage/internal/identity"
	"github.com/rummage-test/rummage/ui"
)

// evidence is what this process has seen that may justify a rule. It is no part
// of the folded graph: a rule counts only once the log has it.
type evidence struct {
	// rows and loose hold the slots seen inside and outside collections.
	rows  map[slot]string
	loose map[slot]bool
	// vanished counts how often each fact went away by itself.
	vanished map[string]int
	// recent holds the latest steps of each pair.
	recent  map[extend.Pair][]*step
	checked map[*view]bool
	// crowd is how many states each route had when it was last found to have no panels.
	crowd map[string]int
}

type slot struct{ route, slot string }

func newEvidence() evidence {
	return evidence{
		rows: map[slot]string{}, loose: map[slot]bool{}, vanished: map[string]int{},
		recent: map[extend.Pair][]*step{}, checked: map[*view]bool{}, crowd: map[string]int{},
	}
}

// Learn returns the new rules that a step gives reason for. Typed is the text
// that the step entered.
func (m *Model) Learn(id StepID, typed []string) []identity.Rule {
	m.mu.Lock()
	defer m.mu.Unlock()
	s := m.step(id)
	if m.settings.Manual() || s == nil || s.to == nil || s.Missed || s.Astray {
		return nil
	}
	rules := m.evidence.collections(s.to.view)
	switch visits := s.to.view.state.visits; {
	case visits == 1:
		rules = slices.Concat(rules, m.generalise(s), m.panels(s.to.view.state.screen.Route))
		if s.from != nil && len(typed) > 0 {
			rules = append(rules, identity.Echoes(m.sample(s.from.view), m.sample(s.to.view), typed)...)
		}
	case bits.OnesCount(uint(visits)) == 1:
		// A record's page may first have been reached by a way that did not show it to be one.
		rules = append(rules, slices.DeleteFunc(m.generalise(s), func(r identity.Rule) bool { return r.Kind != identity.Free })...)
	}
	if rules = slices.DeleteFunc(rules, m.rules.Has); len(rules) > 0 {
		return rules
	}
	return m.split(s)
}

// collections finds the slots that hold rows in one view and single controls in another.
func (e *evidence) collections(v *view) (rules []identity.Rule) {
	if e.checked[v] {
		return nil
	}
	e.checked[v] = true
	var touched []slot
	for _, c := range v.reading.Collections {
		at := slot{v.state.screen.Route, c.Slot}
		e.rows[at], touched = c.Fact, append(touched, at)
	}
	for _, c := range v.controls {
		// Where a slot holds rows and other controls at once, those others are no rows.
		if at := (slot{v.state.screen.Route, c.Slot}); !c.Row && !c.Hidden && !slices.Contains(touched[:len(v.reading.Collections)], at) {
			e.loose[at], touched = true, append(touched, at)
		}
	}
	for _, at := range touched {
		rule := identity.Rule{Kind: identity.Rows, Route: at.route, Subject: at.slot, Fact: e.rows[at]}
		if rule.Fact != "" && e.loose[at] && !slices.Contains(rules, rule) {
			rules = append(rules, rule)
		}
	}
	return rules
}

// listed reports whether a widget is one of a list: by its markup, or because a
// rule has found its name to be data and named it by its slot.
func (g *graph) listed(o *observation, widget int) bool {
	at := o.controls[widget]
	c := o.view.controls[at]
	return c.Listed || !c.Fixed && strings.Contains(g.nameTexts[o.view.names[at]], c.Slot)
}

// sample returns a view in the form that identity learns from.
func (m *Model) sample(v *view) identity.Sample {
	screen := *v.state.screen
	screen.Names = make([]string, len(v.names))
	for i, id := range v.names {
		screen.Names[i] = m.graph.nameTexts[id]
	}
	return identity.Sample{Reading: v.wholeReading(), Screen: &screen}
}

// maxPeers bounds how many earlier outcomes a new one is compared with.
const maxPeers = 12

// generalise compares a new state with the other outcomes of the action that led
// to it. A link's outcome should not depend on where it was clicked, so its
// outcomes from all states count. So do those of all links in one list.
func (m *Model) generalise(s *step) []identity.Rule {
	id, peers, record := m.graph.stepClass(s), map[extend.StateID]bool{}, s.Verb == ui.Submit
	c := m.graph.classes[id]
	switch {
	case id == extend.Restart:
		for _, other := range m.graph.states {
			peers[other.number] = other.starts > 0
		}
	case id == extend.Jump || s.Verb == ui.Back:
		return nil
	case c.Link || s.Verb == ui.Submit:
		for to := range c.outcomes.all {
			peers[to] = true
		}
	default:
		for _, e := range s.from.view.state.Action(id).Edges {
			peers[e.To] = true
		}
	}
	if s.from != nil && s.Widget >= 0 && m.graph.listed(s.from, s.Widget) {
		record = true
		for _, a := range s.from.view.state.Actions {
			if c.Link && a.To != extend.NoState && m.graph.classes[a.Class].Siblings == c.Siblings {
				peers[a.To] = true
			}
		}
	}
	var earlier []identity.Sample
	for _, number := range slices.Backward(slices.Sorted(maps.Keys(peers))) {
		if other := m.graph.states[number]; peers[number] && other != s.to.view.state && len(other.views) > 0 && len(earlier) < maxPeers {
			earlier = append(earlier, m.sample(other.views[0]))
		}
	}
	return m.rules.Generalise(m.sample(s.to.view), earlier, record)
}

// panels looks for independent panels each time that a crowded route has grown by a quarter.
func (m *Model) panels(route string) []identity.Rule {
	states := m.graph.kin.route(route).States
	if states < max(identity.CrowdedRoute, m.evidence.crowd[route]*5/4) {
		return nil
	}
	var screens []*identity.Screen
	for _, s := range m.graph.states {
		if len(s.views) > 0 && s.screen.Route == route {
			screens = append(screens, s.screen)
		}
	}
	rules := m.rules.Panels(screens)
	if m.evidence.crowd[route] = states; rules != nil {
		m.evidence.crowd[route] = 0
	}
	return rules
}

// maxRecent is how many of a pair's steps are searched for what explains its outcomes.
const maxRecent = 8

// split looks for a spare fact that explains why one action has two outcomes. An
// action whose values or widget differ from one try to the next needs no such excuse.
func (m *Model) split(s *step) []identity.Rule {
	id := m.graph.stepClass(s)
	if s.from == nil || s.Widget < 0 || s.Verb == ui.Submit || s.Verb == ui.Type || s.Verb == ui.Drag {
		return nil
	}
	from := s.from.view
	at := extend.Pair{State: from.state.number, Class: id}
	recent := m.evidence.recent[at]
	// A step that was amended is learned from again, and is still one sighting.
	if !slices.Contains(recent, s) {
		recent = append(recent, s)
	}
	recent = recent[max(0, len(recent)-maxRecent):]
	m.evidence.recent[at] = recent
	generation := m.rules.Splits(from.state.screen.ID)
	if a := from.state.Action(id); len(a.Edges) < 2 || a.Variety > 1 || generation == identity.MaxSplits {
		return nil
	}
	var same, other []*identity.Reading
	for _, r := range recent {
		switch {
		case r.from.view.state != from.state || r.to == nil:
		case r.to.view.state.screen.ID == s.to.view.state.screen.ID:
			same = append(same, &r.from.view.reading)
		default:
			other = append(other, &r.from.view.reading)
		}
	}
	if fact := identity.Separator(same, other); fact != "" {
		return []identity.Rule{{Kind: identity.Split, Subject: from.state.screen.ID, Generation: generation, Fact: fact}}
	}
	return nil
}

// maxVanished tells a toast from a page that went on to another by itself.
const maxVanished = 3

// LearnChange returns the rules for an observation that became another with no
// action. What goes away by itself twice is volatile. What only appears is not:
// it was still loading.
func (m *Model) LearnChange(from, to string) (rules []identity.Rule) {
	m.mu.Lock()
	defer m.mu.Unlock()
	before, after := m.views.observations[from].view, m.views.observations[to].view
	if m.settings.Manual() || before.state.screen.Route != after.state.screen.Route {
		return nil
	}
	gone, _ := identity.Difference(before.state.screen.Facts, after.state.screen.Facts)
	if len(gone) > maxVanished || slices.ContainsFunc(gone, func(fact string) bool { return strings.HasPrefix(fact, "layer ") }) {
		return nil
	}
	for _, fact := range gone {
		if m.evidence.vanished[fact]++; m.evidence.vanished[fact] == 2 && identity.MayPass(fact) {
			rules = append(rules, identity.Rule{Kind: identity.Volatile, Subject: fact})
		}
	}
	// A slot whose names take turns, like a ticker's, holds data.
	for _, slot := range identity.Renamed(m.sample(before), m.sample(after)) {
		if m.evidence.vanished[slot]++; m.evidence.vanished[slot] >= 2 {
			rules = append(rules, identity.Rule{Kind: identity.Data, Route: after.state.screen.Route, Subject: slot})
		}
	}
	return slices.DeleteFunc(rules, m.rules.Has)
}
