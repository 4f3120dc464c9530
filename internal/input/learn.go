package input

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/rummage-test/rummage/internal/phrase"
	"github.com/rummage-test/rummage/ui"
)

// A Recipe is how a form was got through after it had been rejected.
type Recipe struct {
	// Key names the form.
	Key string `json:"key"`
	// Hints are by field.
	Hints map[string]Hint `json:"hints"`
}

// A Hint is what was learnt about one field.
type Hint struct {
	Complaints []string `json:"complaints,omitempty"`
	// Attempt selects among the formats of the field's kind.
	Attempt int `json:"attempt,omitempty"`
	// Needed is set if the form was rejected for leaving the field out.
	Needed bool `json:"needed,omitempty"`
	// Value was accepted.
	Value string `json:"value,omitempty"`
}

// A memory is what was learnt about one form.
type memory struct {
	hints map[string]Hint
	// attempt counts the rejections since the form last went through.
	attempt int
	// blamed are the fields that the latest rejection was about.
	blamed   []string
	accepted bool
	shared   bool
}

func (m *memory) suspects(name string) bool { return slices.Contains(m.blamed, name) }

const (
	// maxRetries goes through every format of most kinds. A form that still
	// refuses wants something that cannot be guessed, such as a password.
	maxRetries = 5
	// blindRetries are for a rejection that blames no field.
	blindRetries = 2
	// maxComplaints holds the rules of a password, which come one at a time.
	maxComplaints = 4
	// maxForms bounds the memory spent on an app that makes up field names.
	maxForms = 10000
)

// Learn takes in a step. It reports whether a valid fill was rejected and is
// worth another try, and returns a recipe when such a try has worked.
func (f *Filler) Learn(before *ui.Observation, action ui.Action, after ui.Outcome) (retry bool, recipe *Recipe) {
	if after.Observation == nil {
		return false, nil
	}
	found := sightings(after)
	var fields []field
	if before != nil && action.Verb == ui.Submit && !action.Wrong && action.Target != nil && action.Target.Index < len(before.Widgets) {
		if form := before.Widgets[action.Target.Index].Form; form > 0 {
			fields = fieldsOf(before, form)
		}
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, s := range found {
		f.seen.add(s.kind, s.value)
	}
	if len(fields) == 0 || after.Has(ui.Relogin) {
		return false, nil
	}
	key := formKey(fields)
	m := f.memoryOf(key)
	if complaints := rejection(fields, after); complaints != nil {
		limit := blindRetries
		if slices.ContainsFunc(fields, func(f field) bool { return f.kind.typed() && complaints[f.name] != "" }) {
			limit = maxRetries
		}
		m.reject(complaints, leftOut(fields, action.Fields))
		return m.attempt <= limit && formOf(after.Observation, fields) != nil, nil
	}
	if f.accept(m, fields, action.Fields) && !m.shared {
		m.shared = true
		return false, &Recipe{Key: key, Hints: maps.Clone(m.hints)}
	}
	return false, nil
}

// Adopt takes in a recipe that another process found.
func (f *Filler) Adopt(recipe Recipe) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if m := f.memoryOf(recipe.Key); !m.shared {
		maps.Copy(m.hints, recipe.Hints)
		m.shared, m.accepted, m.attempt, m.blamed = true, true, 0, nil
	}
}

func (f *Filler) memoryOf(key string) *memory {
	m := f.forms[key]
	if m == nil {
		m = &memory{hints: map[string]Hint{}}
		if len(f.forms) < maxForms {
			f.forms[key] = m
		}
	}
	return m
}

// leftOut names the fields that were sent empty.
func leftOut(fields []field, actions []ui.Action) []string {
	var names []string
	for i := range fields {
		f := &fields[i]
		if f.Value == "" && !slices.ContainsFunc(actions, func(a ui.Action) bool { return a.Target != nil && a.Target.Index == f.index }) {
			names = append(names, f.name)
		}
	}
	return names
}

func (m *memory) reject(complaints map[string]string, leftOut []string) {
	m.attempt++
	m.blamed = slices.Collect(maps.Keys(complaints))
	for name, complaint := range complaints {
		hint := m.hints[name]
		switch {
		case slices.Contains(leftOut, name):
			hint.Needed = true
		case taken.In(phrase.Of(complaint)):
			hint.Value = "" // the format was right
		default:
			hint.Value, hint.Attempt = "", hint.Attempt+1
		}
		if complaint != "" && !slices.Contains(hint.Complaints, complaint) {
			kept := hint.Complaints[max(0, len(hint.Complaints)+1-maxComplaints):]
			hint.Complaints = append(slices.Clone(kept), complaint)
		}
		m.hints[name] = hint
	}
}

// accept notes the values that went through, and reports whether they took retries.
func (f *Filler) accept(m *memory, fields []field, actions []ui.Action) (retried bool) {
	for _, action := range actions {
		at := slices.IndexFunc(fields, func(f field) bool { return action.Target != nil && f.index == action.Target.Index })
		if at < 0 || action.Verb != ui.Type || action.Text == "" {
			continue
		}
		field := &fields[at]
		if hint, ok := m.hints[field.name]; ok && field.kind != prose {
			hint.Value = action.Text
			m.hints[field.name] = hint
		}
		switch field.kind {
		case email, username:
			f.seen.add(field.kind, action.Text)
		case text, identifier, fullName, firstName, lastName, company, city:
			f.seen.add(text, action.Text)
		}
	}
	retried = m.attempt > 0
	m.accepted, m.attempt, m.blamed = true, 0, nil
	return retried
}

// formOf finds the form that shows most of the fields again. A rejection may
// add or hide a few.
func formOf(obs *ui.Observation, fields []field) []field {
	for form := range obs.Forms {
		again, shared := fieldsOf(obs, form+1), 0
		for i := range again {
			if slices.ContainsFunc(fields, func(f field) bool { return f.name == again[i].name }) {
				shared++
			}
		}
		if 2*shared > max(len(fields), len(again)) {
			return again
		}
	}
	return nil
}

// rejection returns the app's complaint for each field that it blames, or nil if
// it took the form.
func rejection(fields []field, after ui.Outcome) map[string]string {
	complaints := map[string]string{}
	general, rejected := refusal(after)
	if again := formOf(after.Observation, fields); again != nil {
		form := after.Observation.Forms[again[0].Form-1]
		general, rejected = cmp.Or(form.Complaint, general), rejected || form.Rejected
		for i := range again {
			if f := &again[i]; f.input.Rejected {
				complaints[f.name] = f.input.Complaint
			}
		}
	}
	if len(complaints) == 1 {
		for name, complaint := range complaints {
			complaints[name] = cmp.Or(complaint, general)
		}
	}
	switch {
	case len(complaints) > 0:
		return complaints
	case rejected:
		return blame(fields, general)
	}
	return nil
}

var scolding = phrase.NewSet("must, invalid, required, please enter, not valid, should be, at least")

// refusal finds a rejection that the page does not mark: an answer of the
// server's, a message box, or a line that calls itself an error.
func refusal(after ui.Outcome) (complaint string, refused bool) {
	const longest = 300 // more is a page, not a message
	for i := range after.Events {
		e := &after.Events[i]
		if x := e.Exchange; x != nil && !e.Foreign && x.Writes() && (x.Status == 400 || x.Status == 409 || x.Status == 422) {
			if len(x.Response) > longest {
				return "", true
			}
			return strings.ReplaceAll(x.Response, `"`, " "), true
		}
		if e.Kind == ui.Alert && scolding.In(phrase.Of(e.Message)) {
			return e.Message, true
		}
	}
	for line := range strings.Lines(after.Text[:min(len(after.Text), scanned)]) {
		if label, message, ok := strings.Cut(line, ":"); ok && strings.EqualFold(label, "error") {
			return strings.TrimSpace(message), true
		}
	}
	return "", false
}

// blame gives a complaint about the whole form to the fields that it names, or
// else suspects them all.
func blame(fields []field, complaint string) map[string]string {
	words := phrase.Of(complaint)
	named, all := map[string]string{}, map[string]string{}
	for i := range fields {
		f := &fields[i]
		if !f.kind.typed() {
			continue
		}
		all[f.name] = ""
		if words.Has(phrase.Of(f.Label)) || words.Has(phrase.Of(f.Field)) || f.kind != text && kindOfWords(words) == f.kind {
			named[f.name] = complaint
		}
	}
	if len(named) > 0 {
		return named
	}
	if len(all) == 1 || taken.In(words) {
		for name := range all {
			all[name] = complaint
		}
	}
	return all
}
