// Package offer lists what can be done in an observation, and turns one such
// offer into an action with values.
package offer

import (
	"slices"

	"github.com/rummage-test/rummage/internal/identity"
	"github.com/rummage-test/rummage/internal/input"
	"github.com/rummage-test/rummage/ui"
)

// An Offer is an action without its values.
type Offer struct {
	// Widget is an index into the observation, or NoWidget.
	Widget  int
	Verb    ui.Verb
	Variant string
	// Filtered is the reason why the action is left alone, if it is.
	Filtered string
}

// NoWidget marks an action on the app as a whole.
const NoWidget = -1

// Custom is the verb of an action from the config. The variant is its name.
const Custom ui.Verb = "custom"

// Outside is why a link that leaves the app is filtered.
const Outside = "it leads outside the app"

// Wrong is the variant that types a wrong value in a lone field.
const Wrong = "wrong"

// Dismissed ends the variant that answers no to a question.
const Dismissed = " (answer no)"

// MaxOptions is how many options of a select get an action each. A list of
// countries runs the same code 200 times, and forms choose among all of them anyway.
const MaxOptions = 8

// List returns the offers of an observation, in reading order.
func List(obs identity.Noted) []Offer {
	offers := make([]Offer, 0, len(obs.Widgets)+len(obs.Verbs))
	for _, name := range obs.Custom {
		offers = append(offers, Offer{Widget: NoWidget, Verb: Custom, Variant: name})
	}
	if obs.Forced {
		return offers
	}
	senders := formSenders(obs)
	for i := range obs.Widgets {
		w := &obs.Widgets[i]
		add := func(verb ui.Verb, variants ...string) {
			o := Offer{Widget: i, Verb: verb, Filtered: obs.Filtered[i]}
			if w.Obstacle == ui.Outside {
				o.Filtered = Outside
			}
			for _, o.Variant = range variants {
				offers = append(offers, o)
			}
		}
		sender, sent := senders[w.Form]
		switch {
		case w.Obstacle == ui.Covered:
			continue
		case w.Obstacle == ui.Outside:
			add(ui.Click, "")
			continue
		case sent && sender == i:
			add(ui.Submit, input.Variants(obs.Observation, w.Form)...)
		case sent && w.Submits:
			add(ui.Submit, input.Valid)
		}
		for _, verb := range w.Verbs {
			if sends := sent && w.Submits && verb == ui.Click; w.Obstacle == "" && verb != ui.Submit && !sends {
				add(verb, variants(w, verb)...)
			}
		}
	}
	for _, verb := range obs.Verbs {
		offers = append(offers, Offer{Widget: NoWidget, Verb: verb})
	}
	for _, key := range obs.Keys {
		offers = append(offers, Offer{Widget: NoWidget, Verb: ui.Press, Variant: key})
	}
	return offers
}

// formSenders gives, for each form with something to fill, the widget that sends
// it: its first button that may be used, or else its last line of text.
func formSenders(obs identity.Noted) map[int]int {
	fillable, buttons, lines := map[int]bool{}, map[int]int{}, map[int]int{}
	for i := range obs.Widgets {
		w := &obs.Widgets[i]
		if w.Form == 0 || w.Obstacle == ui.Covered {
			continue
		}
		if first, has := buttons[w.Form]; w.Submits && (!has || obs.Filtered[first] != "") {
			buttons[w.Form] = i
		}
		if w.Obstacle == "" && input.Takes(w) {
			fillable[w.Form] = true
			if w.Role == "textbox" && w.Input != nil && w.Input.Type != "textarea" && w.Input.Type != "richtext" {
				lines[w.Form] = i
			}
		}
	}
	for form, i := range buttons {
		if fillable[form] {
			lines[form] = i
		}
	}
	return lines
}

func variants(w *ui.Widget, verb ui.Verb) []string {
	switch {
	case verb == ui.Press:
		return w.Keys
	case verb == ui.Slide:
		return []string{"min", "max"}
	case verb == ui.Type && w.Form == 0:
		return []string{input.Valid, Wrong}
	case verb == ui.Select && w.Input != nil && len(w.Input.Options) > 0:
		var labels []string
		for _, o := range w.Input.Options {
			if label := identity.Mask(o.Label); !slices.Contains(labels, label) {
				if labels = append(labels, label); len(labels) == MaxOptions {
					break
				}
			}
		}
		return labels
	}
	return []string{""}
}
