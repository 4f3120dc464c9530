package input

import (
	"slices"
	"strconv"
	"strings"

	"github.com/rummage-test/rummage/internal/phrase"
	"github.com/rummage-test/rummage/ui"
)

var (
	agreement = phrase.NewSet("agree, accept, terms, consent, confirm, understand, acknowledge, privacy, tos, agb, akzeptiere, accepte, acepto, akkoord")
	prompting = phrase.NewSet("select, choose, pick, please, bitte, choisir, choisissez, seleccione, kies")
)

// realOptions leaves out a select's "Choose one".
func realOptions(f *field) []ui.Option {
	options := f.input.Options
	if len(options) > 1 && (options[0].Value == "" || prompting.In(phrase.Of(options[0].Label))) {
		return options[1:]
	}
	return options
}

// nth picks one of n options: the variant's, or else any.
func (p *plan) nth(n int) int {
	if p.choice == 0 || n > maxChoices && p.choice == maxChoices {
		return p.rng.IntN(n)
	}
	return (p.choice - 1) % n
}

// leaves reports whether to let a choice stand that is already made. Defaults
// are what the app accepts most surely, so they all stay in a fill with a flaw
// and until the form has been tried. After that about one a form changes.
func (p *plan) leaves(f *field) bool {
	return p.choice == 0 && !p.alone && !f.input.Rejected && (p.wrong || p.untried() || p.rng.IntN(max(4, len(p.fields))) > 0)
}

func (p *plan) untried() bool { return !p.alone && !p.memory.accepted && p.memory.attempt == 0 }

// choose returns the actions that set a field that is not typed in.
func (p *plan) choose(f *field) []ui.Action {
	action := ui.Action{Target: p.obs.Target(f.index)}
	switch f.kind {
	case checkbox:
		needed := !p.alone && (f.input.Required || f.input.Rejected || agreement.In(f.words))
		want := needed || !f.Checked
		if p.choice > 0 && !needed {
			want = p.choice == 1 || p.choice > 2 && p.rng.IntN(2) == 0
		}
		if want == f.Checked || !needed && p.leaves(f) {
			return nil
		}
		action.Verb, action.Text = ui.Check, strconv.FormatBool(want)
	case radio:
		if slices.ContainsFunc(f.radios, func(i int) bool { return p.obs.Widgets[i].Checked }) && p.leaves(f) {
			return nil
		}
		action = ui.Action{Verb: ui.Check, Target: p.obs.Target(f.radios[p.nth(len(f.radios))]), Text: "true"}
	case slider:
		if p.leaves(f) {
			return nil
		}
		action.Verb, action.Text = ui.Slide, []string{"max", "min"}[p.nth(2)]
	case picker:
		return p.pickWithKeys(f, ui.Action{Verb: ui.Click})
	case choice:
		options := realOptions(f)
		chosen := slices.ContainsFunc(options, func(o ui.Option) bool { return o.Value == f.Value || o.Label == f.Value })
		if len(options) == 0 || (chosen || p.optional(f)) && p.leaves(f) {
			return nil
		}
		action.Verb, action.Text = ui.Select, options[p.nth(len(options))].Value
	case file:
		fitting := formatsFor(f)
		format := fitting[p.nth(len(fitting))]
		if p.untried() && p.choice == 0 {
			format = fitting[0]
		}
		action.Verb, action.File = ui.Upload, generateFile(format, p.rng)
	}
	return []ui.Action{action}
}

// optional reports whether a select may stay empty. Few apps say what they
// require, but they ask with "Choose one" and offer with a blank.
func (p *plan) optional(f *field) bool {
	return !f.input.Required && !p.memory.hints[f.name].Needed && p.memory.attempt%2 == 0 && len(p.fields) > 2 &&
		phrase.Of(f.input.Options[0].Label) == ""
}

// takesSuggestion reports whether to choose among a text field's suggestions. Many
// such fields accept nothing else. Every second retry types, in case there are none.
func (p *plan) takesSuggestion(f *field) bool {
	return f.input.Suggests && !p.alone && len(p.fields) > 1 && f.kind != search && p.memory.attempt%2 == 0
}

// pickWithKeys works a scripted select, whose options do not exist until the given actions open it.
func (p *plan) pickWithKeys(f *field, actions ...ui.Action) []ui.Action {
	for i := range actions {
		actions[i].Target = p.obs.Target(f.index)
	}
	downs := p.choice
	if downs == 0 {
		downs = 1 + p.rng.IntN(pickerChoices)
	}
	for range downs {
		actions = append(actions, ui.Action{Verb: ui.Press, Text: "ArrowDown"})
	}
	// A list that takes several choices stays open until the focus leaves it.
	return append(actions, ui.Action{Verb: ui.Press, Text: "Enter"}, ui.Action{Verb: ui.Press, Text: "Tab"})
}

// Set returns the action that gives the observation's i-th widget a value from
// the config: text, an option's label or value, or true or false.
func Set(obs *ui.Observation, i int, v Value) ui.Action {
	f := newField(obs, i)
	action := ui.Action{Verb: ui.Type, Target: obs.Target(i), Text: v.Text, Secret: v.Secret}
	switch f.kind {
	case choice, picker:
		action.Verb = ui.Select
		for _, option := range f.input.Options {
			if strings.EqualFold(option.Label, v.Text) {
				action.Text = option.Value
			}
		}
	case checkbox:
		action.Verb, action.Text = ui.Check, strconv.FormatBool(!denials.Is(phrase.Of(v.Text)))
	case radio:
		action.Verb, action.Text = ui.Check, "true"
		for j := range obs.Widgets {
			w := &obs.Widgets[j]
			if w.Role == "radio" && w.Form == f.Form && w.Field == f.Field && (strings.EqualFold(w.Label, v.Text) || w.Value == v.Text) {
				action.Target = obs.Target(j)
			}
		}
	case slider:
		if v.Text == "min" || v.Text == "max" {
			action.Verb = ui.Slide
		}
	}
	return action
}

var denials = phrase.NewSet("false, no, off, 0")
