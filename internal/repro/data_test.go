package repro

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/rummage-test/rummage/extend"
	"github.com/rummage-test/rummage/internal/finding"
	"github.com/rummage-test/rummage/internal/oracle"
	"github.com/rummage-test/rummage/ui"
)

// A catalogue is an app with addresses, whose start page shows its first table.
// A table is made in two steps, and is true if it has no column.
type catalogue struct {
	ui.Driver
	tables map[string]bool
	seen   *ui.Observation
}

func (c *catalogue) Close() error { return nil }

func (c *catalogue) Do(_ context.Context, a ui.Action) (out ui.Outcome, _ error) {
	at := cmp.Or(a.Text, "/")
	if a.Target != nil {
		at = c.seen.Widgets[a.Target.Index].Link
	}
	for _, field := range a.Fields {
		at += field.Text
	}
	u, _ := url.Parse(at)
	name := cmp.Or(u.Query().Get("table"), slices.Min(slices.Collect(maps.Keys(c.tables))))
	broken, exists := c.tables[name]
	link := func(role, label, to string) ui.Widget {
		return ui.Widget{Locator: ui.Locator{Role: role, Label: label, Link: to}}
	}
	c.seen = &ui.Observation{Location: at, Widgets: []ui.Widget{link("textbox", "Name", ""), link("button", "New", "/new?table=")}}
	switch {
	case u.Path == "/new" && !exists:
		c.seen.Widgets = append(c.seen.Widgets, link("button", "Create", "/made?table="+name))
	case u.Path == "/made":
		c.tables[name] = true
	case u.Path == "/" && exists:
		c.seen.Widgets = append(c.seen.Widgets, link("link", "Rows", "/rows?table="+name))
	case u.Path == "/rows" && exists:
		c.seen.Widgets = append(c.seen.Widgets, link("button", "Insert", "/insert?table="+name), link("button", "Import", "/import?table="+name))
	case u.Path == "/insert" && broken || u.Path == "/import":
		out.Events = []ui.Event{{Kind: ui.Exception, Message: "cannot " + u.Path[1:]}}
	}
	out.Observation = c.seen
	return out, nil
}

func catalogueLab() (*Lab, *catalogue) {
	set, _ := oracle.New(oracle.Settings{})
	app := &catalogue{tables: map[string]bool{"books": false}}
	return &Lab{NewOracle: set.NewOracle, Stock: func(context.Context) (ui.Driver, error) { return &catalogue{tables: app.tables}, nil }}, app
}

// walk takes the controls with these labels from the start. "New=name" fills the form.
func (c *catalogue) walk(t *testing.T, labels ...string) (taken []finding.Step) {
	_, _ = c.Do(t.Context(), ui.Action{Verb: ui.Restart})
	for _, label := range labels {
		label, name, fills := strings.Cut(label, "=")
		action := ui.Action{Verb: ui.Click, Target: c.seen.Target(slices.IndexFunc(c.seen.Widgets, func(w ui.Widget) bool { return w.Label == label }))}
		if fills {
			action.Fields = []ui.Action{{Verb: ui.Type, Target: c.seen.Target(0), Text: name}}
		}
		if action.Target.Role == "button" {
			action.Verb = ui.Submit
		}
		out, _ := c.Do(t.Context(), action)
		taken = append(taken, finding.StepOf(extend.Step{Action: action, After: out}))
	}
	return taken
}

// onlyCreates is a history in which, as on the web, asking for a name saves nothing.
type onlyCreates struct{ scripts }

func (h onlyCreates) Writes(id finding.StepID) []Write {
	return slices.DeleteFunc(h.scripts.Writes(id), func(w Write) bool { return w.Target.Label != "Create" })
}

func TestTracesFromAUsedAppReplayOnAFreshOne(t *testing.T) {
	for button, want := range map[string]string{"Insert": "New=amber123 Create open Insert", "Import": "open Import"} {
		lab, app := catalogueLab()
		run := scripts{app.walk(t, "Rows", "New=amber123", "Create"), app.walk(t, "Rows", button)}
		run[1] = slices.Concat(run[0][:1], []finding.Step{opening("/")}, run[1])
		j := job{lab: lab, history: onlyCreates{run}}
		j.Trace, j.Sightings = traceTo("cannot "+strings.ToLower(button), run[1][2:]), []finding.StepID{{Worker: 1, Seq: 4}}
		never := func() bool { return false }
		must(t, j.find(t.Context(), nil, func() func() bool { return never }))
		must(t, j.shrink(t.Context(), never))
		if got := labels(j.Trace); got != want || j.Hits != 1 {
			t.Errorf("got %q, want %q: %+v", got, want, j.Verdict)
		}
		fresh, _ := catalogueLab()
		for name, lab := range map[string]*Lab{"fresh": fresh, "used": lab} {
			result, err := lab.Replay(t.Context(), j.Trace, nil)
			if must(t, err); !result.Hit {
				t.Errorf("%s on the %s app: %v", button, name, result.Diverged)
			}
		}
	}
}

func TestAPageWithAnothersData(t *testing.T) {
	if got := withDataOf("/x?action=import&db=9&table=raven815", "/x?action=rows&db=library&table=books&n=3"); got != "/x?action=import&db=library&table=books" {
		t.Error(got)
	}
}

func TestATypedNumberInAnAddressIsTheRunsData(t *testing.T) {
	d := madeBefore(&finding.Finding{Trace: traceTo("", steps("Add=-250", "Add=30"))}, nil)
	if got := d.lacking([]finding.Step{opening("/rows?key=%5B-250%5D&size=30")}, true); !slices.Equal(got, []string{"-250"}) {
		t.Error(got)
	}
}

func TestASearchIsTriedWithAWordThatNamesNothing(t *testing.T) {
	d := madeBefore(&finding.Finding{Trace: traceTo("", steps("Add=otter892"))}, nil)
	search := steps("Add=(Otter892 OR a)")
	search[0].Target.Label, search[0].Location = "Search", "/?q=(Otter892+OR+a)"
	if got := labels(traceTo("", d.withOtherWords(search))); got != "Search=(Otter111 OR a)=text" {
		t.Error(got)
	}
	if way := d.withOtherWords(steps("otter892")); way != nil {
		t.Errorf("a record's link needs the record: %+v", way)
	}
}

func TestOnlyAnAnswerRefutesAHang(t *testing.T) {
	for table, tries := range map[string]int{"books": 1, "gone": 0} {
		lab, app := catalogueLab()
		j := job{lab: lab}
		j.Oracle, j.Trace = oracle.Hang, traceTo("hang", []finding.Step{opening("/rows?table=" + table), app.walk(t, "Rows", "Insert")[1]})
		if must(t, j.find(t.Context(), nil, nil)); j.Tries != tries || j.Hits != 0 || j.stage() != done {
			t.Errorf("%s: %+v", table, j.Verdict)
		}
	}
}

func (*catalogue) Screenshot(context.Context, *ui.Target) (ui.Picture, error) {
	return nil, errors.ErrUnsupported
}
