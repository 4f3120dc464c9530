package guide

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/rummage-test/rummage/internal/input"
	"github.com/rummage-test/rummage/ui"
)

// An Action is one that the guide adds to those of a screen.
type Action struct {
	// Name is stable, and unique among the actions of one observation.
	Name string
	// Forced asks for the action to be done before any other.
	Forced bool
	Action ui.Action
}

type custom struct {
	name   string
	move   Move
	when   condition
	forced bool
}

type form struct {
	Form
	when   condition
	keys   []string
	values map[string]input.Value
}

// maxMatches covers a menu bar; a selector that matches more has hit rows of data.
const maxMatches = 20

func (g *Guide) addCustom(i int, c Custom) error {
	move, moveErr := c.Compile()
	when, whenErr := c.When.compile()
	if err := errors.Join(moveErr, whenErr); err != nil {
		return err
	}
	if c.Forced && !move.aimed() && c.When == (Condition{}) {
		return errors.New("a forced action with no control needs `when`, or nothing else would ever be done")
	}
	name := fmt.Sprintf("custom-actions[%d]", i)
	if move.verb == ui.Type {
		move.Secret = g.value(name, c.Text+" "+c.Selector, c.Value).Secret
	}
	g.customs = append(g.customs, custom{name: cmp.Or(c.Name, name+" "+move.String()), move: move, when: when, forced: c.Forced})
	g.selectors = append(g.selectors, c.Selector, c.When.Present, c.When.Absent)
	return nil
}

func (g *Guide) addForm(i int, f Form) error {
	if len(f.Fields) == 0 {
		return errors.New("a form needs `fields`, each a label or name with its value")
	}
	when, err := f.When.compile()
	if err != nil {
		return err
	}
	place := fmt.Sprintf("forms[%d]", i)
	f.Name = cmp.Or(f.Name, place)
	compiled := form{Form: f, when: when, keys: slices.Sorted(maps.Keys(f.Fields)), values: map[string]input.Value{}}
	for key, text := range f.Fields {
		compiled.values[key] = g.value(place+"."+key, key, text)
		g.watch(key)
	}
	g.watch(f.Submit)
	g.forms = append(g.forms, compiled)
	g.selectors = append(g.selectors, f.When.Present, f.When.Absent)
	return nil
}

// Actions returns the forced, custom and given-form actions that apply to an
// observation, in the config's order. No filter applies to them.
func (g *Guide) Actions(obs *ui.Observation) []Action {
	g = cmp.Or(g, defaults)
	var actions []Action
	for i := range g.customs {
		actions = append(actions, g.customs[i].actions(obs)...)
	}
	for i := range g.forms {
		if action, ok := g.forms[i].action(obs); ok {
			actions = append(actions, Action{Name: g.forms[i].Name, Forced: g.forms[i].Forced, Action: action})
		}
	}
	if i := Consent(obs); i >= 0 && g.Filter(obs, i) == "" {
		actions = append(actions, Action{Name: "dismiss the consent banner", Forced: true, Action: ui.Action{Verb: ui.Click, Target: obs.Target(i)}})
	}
	return actions
}

func (c *custom) actions(obs *ui.Observation) []Action {
	if !c.when.holds(obs) {
		return nil
	}
	var actions []Action
	for i, action := range c.move.Actions(obs) {
		name := c.name
		if i == maxMatches {
			break
		} else if i > 0 {
			name = fmt.Sprintf("%s (%d)", name, i+1)
		}
		actions = append(actions, Action{Name: name, Forced: c.forced, Action: action})
	}
	return actions
}

// action finds the first form that has all the fields.
func (f *form) action(obs *ui.Observation) (ui.Action, bool) {
	if !f.when.holds(obs) {
		return ui.Action{}, false
	}
	for number := range len(obs.Forms) + 1 {
		fields := f.fill(obs, number)
		if len(fields) < len(f.keys) {
			continue
		}
		if button := f.button(obs, number, fields[len(fields)-1].Target.Index); button >= 0 {
			return ui.Action{Verb: ui.Submit, Target: obs.Target(button), Fields: fields, Wrong: f.Wrong}, true
		}
	}
	return ui.Action{}, false
}

func (f *form) fill(obs *ui.Observation, number int) []ui.Action {
	var fields []ui.Action
	for _, key := range f.keys {
		i := slices.IndexFunc(obs.Widgets, func(w ui.Widget) bool {
			return w.Form == number && w.Obstacle != ui.Covered && input.Takes(&w) && input.Named(&w, key)
		})
		if i < 0 {
			return nil
		}
		fields = append(fields, input.Set(obs, i, f.values[key]))
	}
	slices.SortFunc(fields, func(a, b ui.Action) int { return a.Target.Index - b.Target.Index })
	return fields
}

// button returns the widget that sends the form, or -1.
func (f *form) button(obs *ui.Observation, number, lastField int) int {
	if f.Submit == "" {
		if i := slices.IndexFunc(obs.Widgets, func(w ui.Widget) bool { return w.Form == number && w.Submits }); i >= 0 {
			return i
		}
		return lastField
	}
	named := func(w ui.Widget) bool {
		return w.Obstacle != ui.Covered && !input.Takes(&w) && input.Named(&w, f.Submit)
	}
	if i := slices.IndexFunc(obs.Widgets, func(w ui.Widget) bool { return w.Form == number && named(w) }); i >= 0 {
		return i
	}
	return slices.IndexFunc(obs.Widgets, named)
}
