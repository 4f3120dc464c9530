package drivertest

import (
	"slices"
	"strings"
	"testing"

	"github.com/rummage-test/rummage/ui"
)

// Hands work a driver in a test. They find widgets by label, and end the test at an error.
type Hands struct {
	T      *testing.T
	Driver ui.Driver
	// Now is the latest outcome.
	Now ui.Outcome
}

// Start restarts the driver.
func Start(t *testing.T, driver ui.Driver) *Hands {
	t.Helper()
	h := &Hands{T: t, Driver: driver}
	h.Do(ui.Action{Verb: ui.Restart})
	return h
}

// Try performs an action that may fail.
func (h *Hands) Try(action ui.Action) error {
	outcome, err := h.Driver.Do(h.T.Context(), action)
	if outcome.Observation != nil {
		h.Now = outcome
	}
	return err
}

// Do performs an action that must succeed.
func (h *Hands) Do(action ui.Action) ui.Outcome {
	h.T.Helper()
	if err := h.Try(action); err != nil {
		h.T.Fatalf("%s: %v", action.Verb, err)
	}
	return h.Now
}

// On performs an action on the first widget with a label.
func (h *Hands) On(label string, action ui.Action) ui.Outcome {
	h.T.Helper()
	action.Target = h.Target(label)
	return h.Do(action)
}

// Click clicks the first widget with a label.
func (h *Hands) Click(label string) ui.Outcome {
	h.T.Helper()
	return h.On(label, ui.Action{Verb: ui.Click})
}

func (h *Hands) index(label string) int {
	return slices.IndexFunc(h.Now.Observation.Widgets, func(w ui.Widget) bool { return w.Label == label })
}

// Has reports whether a widget has the label.
func (h *Hands) Has(label string) bool { return h.index(label) >= 0 }

// Target returns the target for the first widget with a label.
func (h *Hands) Target(label string) *ui.Target {
	h.T.Helper()
	if !h.Has(label) {
		var labels []string
		for _, w := range h.Now.Observation.Widgets {
			labels = append(labels, w.Label)
		}
		h.T.Fatalf("no widget %q among %q at %s", label, labels, h.Now.Observation.Location)
	}
	return h.Now.Observation.Target(h.index(label))
}

// Widget returns the first widget with a label.
func (h *Hands) Widget(label string) *ui.Widget {
	h.T.Helper()
	return &h.Now.Observation.Widgets[h.Target(label).Index]
}

// Shows fails the test unless the visible text holds a part.
func (h *Hands) Shows(part string) {
	h.T.Helper()
	if !strings.Contains(h.Now.Text, part) {
		h.T.Errorf("the text lacks %q: %q (events %+v)", part, h.Now.Text, h.Now.Events)
	}
}
