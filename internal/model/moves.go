package model

import (
	"github.com/rummage-test/rummage/internal/identity"
	"github.com/rummage-test/rummage/ui"
)

// A Move is a step in the terms that two runs share.
type Move struct {
	Step *Step
	// From and To are nil where there is no screen.
	From, To *identity.Screen
	// Class is the action class in words, and Control the part of it that names the widget.
	Class, Control string
	// Instance tells the widget from others of its class.
	Instance string
}

// Moves yields the steps of one worker after another, in order. The caller must
// not use the model meanwhile, nor change what it is given.
func (m *Model) Moves(yield func(Move) bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	type widget struct {
		in    *observation
		index int
	}
	instances, names := map[widget]string{}, map[*class]string{}
	for s := range m.allSteps {
		c := m.graph.classes[m.graph.stepClass(s)]
		if names[c] == "" {
			names[c] = c.name()
		}
		move := Move{Step: &s.Step, Class: names[c], Control: c.Control}
		if s.to != nil {
			move.To = s.to.view.state.screen
		}
		if s.from != nil && s.Verb != ui.Restart {
			at, known := widget{s.from, s.Widget}, false
			if move.Instance, known = instances[at]; !known && c.Control != "" {
				if target := s.action().Target; target != nil {
					move.Instance = Instance(&target.Locator)
				}
				instances[at] = move.Instance
			}
			move.From = s.from.view.state.screen
		}
		if !yield(move) {
			return
		}
	}
}

// Variant returns the variant of the offer that a step took.
func (m *Model) Variant(id StepID) string {
	m.mu.RLock()
	defer m.mu.RUnlock()
	if s := m.step(id); s != nil {
		return s.Variant
	}
	return ""
}
