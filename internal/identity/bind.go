package identity

import (
	"fmt"

	"github.com/rummage-test/rummage/ui"
)

// Bind finds a stored action's targets in an observation, and returns the action
// with their indexes set. A form's field that has gone is left out.
func Bind(obs *ui.Observation, action ui.Action) (ui.Action, error) {
	b := binder{obs: obs, controls: make([]Control, len(obs.Widgets))}
	for i := range obs.Widgets {
		b.controls[i] = newControl(&obs.Widgets[i], obs)
	}
	return b.bind(action, 0)
}

type binder struct {
	obs      *ui.Observation
	controls []Control
}

func (b binder) bind(action ui.Action, form int) (ui.Action, error) {
	var err error
	if action.Target, err = b.find(action.Target, form); err != nil {
		return action, err
	}
	if action.To, err = b.find(action.To, 0); err != nil {
		return action, err
	}
	if action.Target != nil {
		form = b.obs.Widgets[action.Target.Index].Form
	}
	fields := action.Fields
	action.Fields = nil
	for _, field := range fields {
		if bound, err := b.bind(field, form); err == nil {
			action.Fields = append(action.Fields, bound)
		}
	}
	return action, nil
}

// find returns the widget that is most like the target, among those of its identity.
func (b binder) find(target *ui.Target, form int) (*ui.Target, error) {
	if target == nil {
		return nil, nil
	}
	wanted := newControl(&ui.Widget{Locator: target.Locator}, b.obs)
	best, bestScore, nth := -1, 0, 0
	for i := range b.obs.Widgets {
		w := &b.obs.Widgets[i]
		if w.Role != target.Role || form > 0 && w.Form != form {
			continue
		}
		score := likeness(w, &b.controls[i], target, &wanted)
		if w.Label == target.Label {
			if nth == target.Nth && score > 0 {
				score++
			}
			nth++
		}
		if score > bestScore {
			best, bestScore = i, score
		}
	}
	if best < 0 {
		return nil, fmt.Errorf("there is no %s %q at %s", target.Role, target.Label, b.obs.Location)
	}
	bound := *target
	bound.Index = best
	return &bound, nil
}

// likeness is 0 for a widget of another identity, and grows with each further
// property that is the same. A reachable widget beats any that is not.
func likeness(w *ui.Widget, c *Control, target *ui.Target, wanted *Control) int {
	label := Mask(w.Label) == Mask(target.Label)
	var same bool
	switch {
	case target.TestID != "":
		same = maskName(w.TestID) == maskName(target.TestID)
	case target.Field != "" && stableField(target.Field):
		same = maskName(w.Field) == maskName(target.Field) && (label || w.Role != "button")
	default:
		// A target that a person wrote may have nothing but a role and a label.
		written := target.Path == "" && target.Link == ""
		same = c.Name == wanted.Name || label && w.Label != "" && (written || c.Slot == wanted.Slot)
	}
	// A row's text is data, so another row's control in that slot will do.
	if !same && (w.List == 0 || target.Context == "" || c.Slot != wanted.Slot || w.Context == w.Label) {
		return 0
	}
	score := 1
	// Each property outweighs all that follow it.
	for _, equal := range []bool{
		same, w.Obstacle != ui.Covered, c.Scope == wanted.Scope, w.Link == target.Link, w.Label == target.Label,
		w.Context == target.Context, w.Field == target.Field && w.TestID == target.TestID, c.Slot == wanted.Slot, w.ID == target.ID,
	} {
		score *= 2
		if equal {
			score++
		}
	}
	return score * 2
}
