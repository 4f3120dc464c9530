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
	if view.Title == view.Location {
		view.Title = ""
	}
	for i := range obs.Widgets {
		w := &obs.Widgets[i]
		view.Controls[i] = Control{Role: w.Role, Label: cmp.Or(w.Label, w.Field, w.TestID, w.ID), Filtered: obs.Filtered[i], Obstacle: obstacles[w.Obstacle]}
		if i < len(spots) {
			view.Controls[i].Selector, view.Controls[i].box = spots[i].Selector, spots[i].Box
		}
	}
	offers, senders := map[int][]offer.Offer{}, map[int]int{}
	for _, o := range offer.List(obs) {
		if o.Filtered != "" {
			continue
		}
		offers[o.Widget] = append(offers[o.Widget], o)
		if o.Verb == ui.Submit && senders[obs.Widgets[o.Widget].Form] == 0 {
			senders[obs.Widgets[o.Widget].Form] = o.Widget + 1
		}
	}
	view.Actions = actions(offers[offer.NoWidget])
	for i := range view.Controls {
		c, w := &view.Controls[i], &obs.Widgets[i]
		c.Actions = actions(offers[i])
		if sender := senders[w.Form]; w.Input != nil && sender > 0 && sender != i+1 && c.Filtered+c.Obstacle == "" {
			c.Actions = append(c.Actions, fmt.Sprintf("filled in for %d", sender))
		}
	}
	view.Picture, err = annotate(screenshot, view.Controls)
	return view, err
}

// actions names each verb once, with its variants. Wrong inputs are only counted.
func actions(offers []offer.Offer) []string {
	var verbs []ui.Verb
	variants, wrong := map[ui.Verb][]string{}, map[ui.Verb]int{}
	for _, o := range offers {
		if !slices.Contains(verbs, o.Verb) {
			verbs = append(verbs, o.Verb)
		}
		if variant := strings.TrimSpace(o.Variant); strings.HasPrefix(variant, offer.Wrong) {
			wrong[o.Verb]++
		} else if variant != "" {
			variants[o.Verb] = append(variants[o.Verb], variant)
		}
	}
	names := make([]string, len(verbs))
	for i, verb := range verbs {
		if wrong[verb] > 0 {
			variants[verb] = append(variants[verb], fmt.Sprintf("%d wrong", wrong[verb]))
		}
		if names[i] = string(verb); len(variants[verb]) > 0 {
			names[i] += " (" + strings.Join(variants[verb], ", ") + ")"
		}
	}
	return names
}
