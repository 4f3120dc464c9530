//go:build linux

package desktop_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/rummage-test/rummage/internal/driver/desktop"
	"github.com/rummage-test/rummage/ui"
)

// A user works an app by the labels of its controls.
type user struct {
	*testing.T
	driver *desktop.Driver
	ui.Outcome
}

func start(t *testing.T, options desktop.Options) *user {
	t.Helper()
	app, err := desktop.Prepare(options)
	if err != nil {
		t.Fatal(err)
	}
	driver, err := app.NewDriver(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = driver.Close() })
	u := &user{T: t, driver: driver}
	u.perform(ui.Action{Verb: ui.Restart})
	return u
}

func (u *user) perform(action ui.Action) *user {
	u.Helper()
	var err error
	if u.Outcome, err = u.driver.Do(u.Context(), action); err != nil {
		u.Fatalf("%s %+v: %v", action.Verb, action.Target, err)
	}
	return u
}

// find prefers a widget that can be used. A cell is found by its value.
func (u *user) find(label string) int {
	u.Helper()
	named := func(w ui.Widget) bool { return w.Label == label || w.Value == label }
	at := slices.IndexFunc(u.Observation.Widgets, func(w ui.Widget) bool { return named(w) && w.Obstacle == "" })
	if at < 0 {
		at = slices.IndexFunc(u.Observation.Widgets, named)
	}
	if at < 0 {
		var labels []string
		for _, w := range u.Observation.Widgets {
			labels = append(labels, w.Label)
		}
		u.Fatalf("no %q at %s among %q", label, u.Observation.Location, labels)
	}
	return at
}

// findFor prefers, of the widgets with a label, one that takes the verb. A row may bear the label of its field.
func (u *user) findFor(verb ui.Verb, label string) int {
	u.Helper()
	if at := slices.IndexFunc(u.Observation.Widgets, func(w ui.Widget) bool {
		return w.Label == label && w.Obstacle == "" && slices.Contains(w.Verbs, verb)
	}); at >= 0 {
		return at
	}
	return u.find(label)
}

func (u *user) widget(label string) ui.Widget {
	u.Helper()
	return u.Observation.Widgets[u.find(label)]
}

func (u *user) action(verb ui.Verb, label string, text ...string) ui.Action {
	u.Helper()
	return ui.Action{Verb: verb, Target: u.Observation.Target(u.findFor(verb, label)), Text: strings.Join(text, "")}
}

func (u *user) do(verb ui.Verb, label string, text ...string) *user {
	u.Helper()
	return u.perform(u.action(verb, label, text...))
}

func (u *user) click(labels ...string) *user {
	u.Helper()
	for _, label := range labels {
		u.do(ui.Click, label)
	}
	return u
}

func (u *user) escape() *user {
	u.Helper()
	return u.perform(ui.Action{Verb: ui.Press, Text: "Escape"})
}

func (u *user) sees(line string) *user {
	u.Helper()
	if !slices.Contains(strings.Split(u.Text, "\n"), line) {
		u.Errorf("no line %q in %q", line, u.Text)
	}
	return u
}

func (u *user) isAt(location, layer string) *user {
	u.Helper()
	if o := u.Observation; o.Location != location || o.Layer != layer {
		u.Fatalf("at %q with layer %q, want %q with %q", o.Location, o.Layer, location, layer)
	}
	return u
}

func (u *user) heard(kind ui.EventKind, part string) *user {
	u.Helper()
	if !slices.ContainsFunc(u.Events, func(e ui.Event) bool { return e.Kind == kind && strings.Contains(e.Message, part) }) {
		u.Errorf("no %s event with %q in %+v", kind, part, u.Events)
	}
	return u
}

// part runs one part of a test on the same app, since a start takes seconds.
func (u *user) part(name string, test func()) {
	outer := u.T
	outer.Run(name, func(t *testing.T) {
		u.T = t
		test()
	})
	u.T = outer
}
