package main

import (
	"testing"

	"github.com/rummage-test/rummage/ui"
)

func TestOnlyClocksAndToastsAreSetAside(t *testing.T) {
	button := func(label, class string) ui.Widget {
		return ui.Widget{Locator: ui.Locator{Role: "button", Label: label, Class: class}}
	}
	saved, item := button("Saved at 9:59:59", ""), button("Item 1", "")
	for name, c := range map[string]struct {
		second []ui.Widget
		differ bool
	}{
		"clock":  {[]ui.Widget{button("Saved at 10:00:01", ""), item}, false},
		"toast":  {[]ui.Widget{saved, item, button("Undo", "toast-action")}, false},
		"number": {[]ui.Widget{saved, button("Item 2", "")}, true},
		"twin":   {[]ui.Widget{saved, item, item}, true},
	} {
		l := look{first: &ui.Observation{Widgets: []ui.Widget{saved, item}}, second: &ui.Observation{Widgets: c.second}}
		if got := l.difference(); (got != "") != c.differ {
			t.Errorf("%s: got the difference %q", name, got)
		}
	}
}
