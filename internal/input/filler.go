// Package input chooses what to put in fields: values that the app should accept,
// and values that it should refuse. It learns from the app's complaints. All its
// randomness comes from the caller.
package input

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"github.com/rummage-test/rummage/internal/phrase"
	"github.com/rummage-test/rummage/ui"
)

// Values is what the user has said about fields.
type Values struct {
	// Given is tried in order, and the first that names a field fills it.
	Given []Given
	// Avoid holds the names of the accounts that the run uses. They are never
	// typed, so that no form can lock or change those accounts.
	Avoid []string
	// Filter, if set, gives a reason for each widget that must be left as it is.
	Filter func(obs *ui.Observation, widget int) string
}

// Given holds the valid values of the fields that Key names, as in Named.
type Given struct {
	Key   string
	OneOf []Value
}

// A Value is text, or the name of a secret.
type Value struct{ Text, Secret string }

// A Filler fills fields and forms. It is safe for concurrent use.
type Filler struct {
	values Values

	mu    sync.Mutex
	forms map[string]*memory
	seen  pools
	// queries counts the searches that were given operators.
	queries int
}

// NewFiller returns a Filler that has learnt nothing yet.
func NewFiller(given Values) *Filler {
	return &Filler{values: given, forms: map[string]*memory{}, seen: pools{}}
}

// A plan is one filling of one form.
type plan struct {
	*Filler
	obs    *ui.Observation
	rng    *rand.Rand
	fields []field
	memory *memory
	// alone is set for a field that is used outside any form.
	alone bool
	// logsIn is set for a form shaped like a login. It gets no name but those that
	// were made up here, so that no real account is locked.
	logsIn bool
	// choice counts options from 1; 0 is any.
	choice int
	// wrong is set if the field named flawed gets the flaw how; any flaw if that is empty.
	wrong  bool
	flawed string
	how    flaw
	// last is what the latest field of each kind got, for fields that repeat it.
	last  map[kind]string
	dates int
}

func (f *Filler) plan(obs *ui.Observation, fields []field, rng *rand.Rand) *plan {
	p := &plan{Filler: f, obs: obs, rng: rng, fields: fields, memory: f.forms[formKey(fields)], last: map[kind]string{}}
	p.logsIn = shapedLikeLogin(fields)
	if p.memory == nil {
		p.memory = &memory{}
	}
	return p
}

// Fill returns the actions that fill a form in one of its Variants, and whether
// the app is expected to refuse the result.
func (f *Filler) Fill(obs *ui.Observation, form int, variant string, rng *rand.Rand) (fields []ui.Action, wrong bool) {
	all := fieldsOf(obs, form)
	allowed := f.unfiltered(obs, all)
	if variant == Empty {
		return emptied(obs, allowed), true
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	p := f.plan(obs, all, rng)
	if rest, ok := strings.CutPrefix(variant, "wrong:"); ok {
		name, how, _ := strings.Cut(rest, ":")
		p.wrong, p.flawed, p.how = true, name, flaw(how)
	} else {
		p.choice, _ = strconv.Atoi(strings.TrimPrefix(variant, Valid+":"))
	}
	for i := range allowed {
		fields = append(fields, p.fill(&allowed[i])...)
	}
	return fields, p.wrong
}

func (f *Filler) unfiltered(obs *ui.Observation, fields []field) []field {
	if f.values.Filter == nil {
		return fields
	}
	filtered := func(widget int) bool { return f.values.Filter(obs, widget) != "" }
	var allowed []field
	for _, one := range fields {
		one.radios = slices.DeleteFunc(slices.Clone(one.radios), filtered)
		if len(one.radios) > 0 || one.kind != radio && !filtered(one.index) {
			allowed = append(allowed, one)
		}
	}
	return allowed
}

// Field returns an action that gives one widget a new value.
func (f *Filler) Field(obs *ui.Observation, widget int, wrong bool, rng *rand.Rand) ui.Action {
	f.mu.Lock()
	defer f.mu.Unlock()
	fields := []field{newField(obs, widget)}
	p := f.plan(obs, fields, rng)
	p.alone, p.wrong, p.flawed = true, wrong && len(flawsOf(&fields[0])) > 0, fields[0].name
	action := ui.Action{Verb: ui.Click, Target: obs.Target(widget)}
	if actions := p.fill(&fields[0]); len(actions) > 0 {
		action = actions[0]
	}
	action.Wrong = p.wrong
	return action
}

// Text returns an answer for a prompt.
func (f *Filler) Text(rng *rand.Rand) string { return word(rng) }

func emptied(obs *ui.Observation, fields []field) []ui.Action {
	var actions []ui.Action
	for i := range fields {
		// A password's content is never observed.
		if f := &fields[i]; f.kind.typed() && f.input.Type != "color" && (f.Value != "" || f.kind == password) {
			actions = append(actions, ui.Action{Verb: ui.Type, Target: obs.Target(f.index)})
		}
	}
	return actions
}

func (p *plan) fill(f *field) []ui.Action {
	if how, ok := p.flawOf(f); ok {
		if f.kind == file {
			return []ui.Action{{Verb: ui.Upload, Target: p.obs.Target(f.index), File: brokenFile(pick(p.rng, formatsFor(f)), p.rng)}}
		}
		return p.typing(f, wrongValue(f, how, p.rng))
	}
	for _, given := range p.values.Given {
		if f.kind != file && len(given.OneOf) > 0 && Named(f.Widget, given.Key) {
			return []ui.Action{Set(p.obs, f.index, pick(p.rng, given.OneOf))}
		}
	}
	if !f.kind.typed() {
		return p.choose(f)
	}
	if p.takesSuggestion(f) {
		if f.Value != "" && p.leaves(f) {
			return nil
		}
		return p.pickWithKeys(f, ui.Action{Verb: ui.Type}, ui.Action{Verb: ui.Press, Text: "ArrowDown"})
	}
	if previous, ok := p.last[f.kind]; ok && (f.kind == password || repeats.In(f.words)) {
		return p.typing(f, previous)
	}
	if p.keeps(f) {
		p.last[f.kind] = f.Value
		return nil
	}
	if p.adds(f) {
		return []ui.Action{{Verb: ui.Type, Target: p.obs.Target(f.index), Text: "\n\n" + paragraphs(p.rng), Append: true}}
	}
	return p.typing(f, p.valid(f))
}

// adds reports whether to add to a text rather than replace it, as people mostly
// do. A document that is wiped takes with it the links that only it had.
func (p *plan) adds(f *field) bool {
	return f.kind == prose && f.Value != "" && !flawed(f.Value) && f.input.MaxLength == 0 && !f.input.Rejected &&
		!p.memory.suspects(f.name) && (p.untried() || p.rng.IntN(4) > 0)
}

var repeats = phrase.NewSet("confirm, confirmation, repeat, again, retype, re enter, verify, wiederholen, bestätigen, confirmer, confirmar")

func (p *plan) typing(f *field, value string) []ui.Action {
	p.last[f.kind] = value
	return []ui.Action{{Verb: ui.Type, Target: p.obs.Target(f.index), Text: value}}
}

func (p *plan) flawOf(f *field) (flaw, bool) {
	if !p.wrong {
		return "", false
	}
	flaws := flawsOf(f)
	switch {
	case p.flawed == everyField:
		return p.how, slices.Contains(flaws, p.how)
	case p.flawed != f.name || len(flaws) == 0:
		return "", false
	case p.how == "":
		return pick(p.rng, flaws), true
	}
	return p.how, true
}

// keeps reports whether to leave a field as it is, filled or empty.
func (p *plan) keeps(f *field) bool {
	switch {
	case p.alone, f.input.Rejected, f.kind == password, p.avoids(f.Value), p.logsIn, p.memory.suspects(f.name):
		return false
	case f.Value == "":
		// Optional fields are left out only once the form is known to go through.
		return p.memory.accepted && !p.wrong && !f.input.Required && !p.memory.hints[f.name].Needed && len(p.fields) > 2 && p.rng.IntN(6) == 0
	case !strings.ContainsFunc(f.Value, func(r rune) bool { return r == ' ' || unicode.IsLetter(r) || unicode.IsDigit(r) }):
		return true // a separator or the like, which no word would replace
	case looksWrong(f):
		return false
	case len(p.memory.hints[f.name].Complaints) > 0:
		return false // the field has rules that its content may break
	case f.kind.free():
		// Names and texts mostly change, or an edit would save nothing.
		return len(p.fields) > 1 && f.kind != prose && f.kind != search && p.rng.IntN(3) == 0
	}
	return p.rng.IntN(3) > 0
}

// looksWrong recognises what a wrong fill left behind, and addresses that could be somebody's.
func looksWrong(f *field) bool {
	const longest = 60 // a longer value may have been cut when it was observed
	switch {
	case f.kind.numeric():
		return !plainNumber.MatchString(f.Value) || parse(f.Value, 0) <= 0
	case f.kind == email:
		return !reservedMail.MatchString(f.Value)
	case !f.kind.free():
		return f.kind != date && f.kind != birthday && f.kind != colour
	}
	return len(f.Value) > longest || strings.TrimSpace(f.Value) == "" || strings.ContainsAny(f.Value, `<"🌿`)
}

func (f *Filler) avoids(value string) bool {
	return value != "" && slices.ContainsFunc(f.values.Avoid, func(name string) bool { return strings.EqualFold(name, value) })
}

func (p *plan) valid(f *field) string {
	hint := p.memory.hints[f.name]
	complaints := hint.Complaints
	if f.input.Complaint != "" {
		complaints = append(slices.Clip(complaints), f.input.Complaint)
	}
	d := draw{rules: rulesOf(f, complaints), field: f, rng: p.rng, attempt: hint.Attempt, dates: p.dates}
	if p.logsIn {
		d.example = ""
	}
	if d.kind == date {
		p.dates++
	}
	// A value that worked is used again only where no other is sure to.
	if hint.Value != "" && !d.unique && !f.input.Rejected && !p.avoids(hint.Value) && (p.wrong || p.rng.IntN(4) > 0) {
		return hint.Value
	}
	value := p.reuse(&d)
	if value == "" {
		value = d.value()
	}
	if d.kind == search && d.pattern == "" && p.memory.accepted && p.rng.IntN(2) == 0 {
		value = d.fit(withOperators(value, p.queries, p.rng))
		p.queries++
	}
	return value
}
