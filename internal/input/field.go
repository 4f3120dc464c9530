package input

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"slices"
	"strings"

	"github.com/rummage-test/rummage/internal/phrase"
	"github.com/rummage-test/rummage/ui"
)

// A field is one thing to decide in a form: a widget, or a group of radio buttons.
type field struct {
	*ui.Widget
	index int
	// name is stable, holds no value, and is unique in the form.
	name  string
	input ui.Input
	kind  kind
	words phrase.Text
	// radios are the widgets of a radio group.
	radios []int
}

func newField(obs *ui.Observation, i int) field {
	w := &obs.Widgets[i]
	f := field{Widget: w, index: i, name: nameOf(w)}
	if w.Input != nil {
		f.input = *w.Input
	}
	f.words = phrase.Of(w.Label, w.Field, w.ID, w.TestID, f.input.Placeholder)
	f.kind = classify(&f)
	// An editor or a file field seldom has a label of its own that says what it takes.
	if f.kind == file {
		f.words = phrase.Of(string(f.words), checkedLabels(obs, w.Form))
	} else if f.kind == prose && (w.Label == "" || queryWords.In(f.words)) && sqlWord.In(phrase.Of(obs.Location)) {
		f.kind = query
	}
	if f.kind == radio {
		f.radios = []int{i}
	}
	return f
}

var queryWords, sqlWord = phrase.NewSet("*query, statement, editor"), phrase.NewSet("sql")

func checkedLabels(obs *ui.Observation, form int) string {
	var labels []string
	for i := range obs.Widgets {
		if w := &obs.Widgets[i]; w.Form == form && w.Role == "radio" && w.Checked {
			labels = append(labels, w.Label)
		}
	}
	return strings.Join(labels, " ")
}

// nameOf leaves out digits, which are mostly row numbers and generated ids.
func nameOf(w *ui.Widget) string {
	name := cmp.Or(w.Field, w.TestID, w.Label, w.Role)
	if w.Role == "radio" {
		name = cmp.Or(w.Field, w.ParentLabel, w.Role)
	}
	words := slices.DeleteFunc(strings.Fields(string(phrase.Of(name))), func(word string) bool {
		return word[0] >= '0' && word[0] <= '9'
	})
	const maxWords = 4 // enough to tell fields apart in a report
	return cmp.Or(strings.Join(words[:min(len(words), maxWords)], "-"), w.Role)
}

// Takes reports whether the widget is a field: something that holds a value.
func Takes(w *ui.Widget) bool {
	switch w.Role {
	case "checkbox", "switch", "radio", "combobox":
		return true
	}
	return w.Input != nil && !w.Submits
}

// fieldsOf returns the usable fields of a form in reading order.
func fieldsOf(obs *ui.Observation, form int) []field {
	var fields []field
	groups, twins := map[string]int{}, map[string]int{}
	for i := range obs.Widgets {
		w := &obs.Widgets[i]
		if w.Form != form || w.Obstacle != "" || !Takes(w) {
			continue
		}
		f := newField(obs, i)
		if f.kind == radio {
			group := cmp.Or(w.Field, w.ParentLabel, w.ParentID)
			if at, ok := groups[group]; ok {
				fields[at].radios = append(fields[at].radios, i)
				continue
			}
			groups[group] = len(fields)
		}
		if twins[f.name]++; twins[f.name] > 1 {
			f.name = fmt.Sprintf("%s~%d", f.name, twins[f.name])
		}
		fields = append(fields, f)
	}
	return fields
}

// formKey recognises a form by its fields, wherever it shows.
func formKey(fields []field) string {
	h := fnv.New64a()
	for i := range fields {
		if !fields[i].twin() {
			_, _ = h.Write([]byte(fields[i].name + "\n"))
		}
	}
	return fmt.Sprintf("%016x", h.Sum64())
}

// IsSelector reports whether a key that names a field in the config is a CSS
// selector, and not a label or name.
func IsSelector(key string) bool {
	return strings.HasPrefix(key, "#") || strings.HasPrefix(key, ".") || strings.Contains(key, "[") && strings.Contains(key, "=")
}

// Named reports whether key is the widget's label, field name, id, test id or
// placeholder, in any letter case, or a selector that matches it.
func Named(w *ui.Widget, key string) bool {
	if IsSelector(key) {
		return slices.Contains(w.Matches, key)
	}
	names := []string{w.Label, w.Field, w.ID, w.TestID, ""}
	if w.Input != nil {
		names[4] = w.Input.Placeholder
	}
	key = strings.Trim(key, " :*")
	return key != "" && slices.ContainsFunc(names, func(name string) bool {
		return strings.EqualFold(strings.Trim(name, " :*"), key)
	})
}

// twin reports whether an earlier field has the same name, as in the rows of a table.
func (f *field) twin() bool { return strings.Contains(f.name, "~") }
