// Package spy shows a person what Rummage sees in an app, and what it would do there.
package spy

import (
	"cmp"
	"fmt"
	"image"
	"slices"
	"strings"

	"github.com/rummage-test/rummage/internal/identity"
	"github.com/rummage-test/rummage/internal/offer"
	"github.com/rummage-test/rummage/ui"
)

// A View is one observation, explained.
type View struct {
	Location, Title string
	Controls        []Control
	// Actions are those that need no control.
	Actions []string
	// Picture is a PNG in which the controls carry their numbers, from 1.
	Picture []byte
}

// A Control is a widget with what Rummage makes of it.
type Control struct {
	Role, Label, Selector string
	Actions               []string
	// Filtered is why a rule leaves the control alone, and Obstacle why it cannot be used.
	Filtered, Obstacle string

	box image.Rectangle
}

var obstacles = map[ui.Obstacle]string{
	ui.Disabled: "it is disabled",
	ui.Covered:  "something covers it",
	ui.Outside:  offer.Outside,
}

// Explain returns the view of an observation, of which screenshot and spots are the inspection.
func Explain(obs identity.Noted, screenshot []byte, spots []ui.Spot) (view *View, err error) {
	view = &View{Location: obs.Location, Title: obs.Title, Controls: make([]Control, len(obs.Widgets))}
	for i := range obs.Widgets {
		w := &obs.Widgets[i]
		view.Controls[i] = Control{Role: w.Role, Label: cmp.Or(w.Label, w.Field, w.TestID, w.ID), Filtered: obs.Filtered[i], Obstacle: obstacles[w.Obstacle]}
		if i < len(spots) {
			view.Controls[i].Selector, view.Controls[i].box = spots[i].Selector, spots[i].Box
		}
	}
	senders := map[int]int{}
	for _, o := range offer.List(obs) {
		name := string(o.Verb)
		if variant := strings.TrimSpace(o.Variant); variant != "" {
			name += " " + variant
		}
		switch {
		case o.Filtered != "":
		case o.Widget == offer.NoWidget:
			view.Actions = append(view.Actions, name)
		case !slices.Contains(view.Controls[o.Widget].Actions, name):
			view.Controls[o.Widget].Actions = append(view.Controls[o.Widget].Actions, name)
			if form := obs.Widgets[o.Widget].Form; o.Verb == ui.Submit && senders[form] == 0 {
				senders[form] = o.Widget + 1
			}
		}
	}
	for i := range view.Controls {
		c, w := &view.Controls[i], &obs.Widgets[i]
		if sender := senders[w.Form]; w.Input != nil && sender > 0 && sender != i+1 && c.Filtered+c.Obstacle == "" {
			c.Actions = append(c.Actions, fmt.Sprintf("filled in for %d", sender))
		}
	}
	view.Picture, err = annotate(screenshot, view.Controls)
	return view, err
}
