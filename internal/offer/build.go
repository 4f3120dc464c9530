package offer

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/rummage-test/rummage/internal/identity"
	"github.com/rummage-test/rummage/internal/input"
	"github.com/rummage-test/rummage/ui"
)

// Build gives an offer its values.
func Build(obs *ui.Observation, o Offer, filler *input.Filler, rng *rand.Rand) ui.Action {
	variant, dismiss := strings.CutSuffix(o.Variant, Dismissed)
	if o.Widget == NoWidget {
		return ui.Action{Verb: o.Verb, Text: variant, Dismiss: dismiss}
	}
	w := &obs.Widgets[o.Widget]
	action := ui.Action{Verb: o.Verb, Target: obs.Target(o.Widget)}
	switch o.Verb {
	case ui.Submit:
		action.Fields, action.Wrong = filler.Fill(obs, w.Form, variant, rng)
		action.Fields = withClicks(obs, action.Fields)
	case ui.Type, ui.Upload:
		action = filler.Field(obs, o.Widget, variant == Wrong, rng)
	case ui.Select:
		action.Text = optionNamed(w, variant, rng)
	case ui.Check:
		action.Text = strconv.FormatBool(!w.Checked || w.Role == "radio")
	case ui.Press, ui.Slide:
		action.Text = variant
	case ui.Drag:
		action.To = dropTarget(obs, o.Widget, rng)
	}
	if action.Dismiss = dismiss; !dismiss && w.Link == "" {
		action.Reply = filler.Text(rng)
	}
	return action
}

// withClicks clicks a field before typing in it, as a person would, where the app listens for that.
func withClicks(obs *ui.Observation, fields []ui.Action) []ui.Action {
	var all []ui.Action
	for _, field := range fields {
		if field.Verb == ui.Type && field.Target != nil && slices.Contains(obs.Widgets[field.Target.Index].Verbs, ui.Click) {
			all = append(all, ui.Action{Verb: ui.Click, Target: field.Target})
		}
		all = append(all, field)
	}
	return all
}

// optionNamed picks among the options whose labels mask to the variant.
func optionNamed(w *ui.Widget, variant string, rng *rand.Rand) string {
	if w.Input == nil {
		return ""
	}
	value, matches := "", 0
	for _, o := range w.Input.Options {
		if identity.Mask(o.Label) == variant {
			if matches++; rng.IntN(matches) == 0 {
				value = o.Value
			}
		}
	}
	return value
}

func dropTarget(obs *ui.Observation, dragged int, rng *rand.Rand) *ui.Target {
	var drops []int
	for i := range obs.Widgets {
		if w := &obs.Widgets[i]; w.Drop && w.Obstacle == "" && i != dragged {
			drops = append(drops, i)
		}
	}
	if len(drops) == 0 {
		return nil
	}
	return obs.Target(drops[rng.IntN(len(drops))])
}
