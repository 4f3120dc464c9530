package diff

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rummage-test/rummage/extend"
	"github.com/rummage-test/rummage/internal/driver/memory"
	"github.com/rummage-test/rummage/internal/explore"
	"github.com/rummage-test/rummage/internal/finding"
	"github.com/rummage-test/rummage/internal/guide"
	"github.com/rummage-test/rummage/internal/identity"
	"github.com/rummage-test/rummage/internal/model"
	"github.com/rummage-test/rummage/internal/oracle"
	"github.com/rummage-test/rummage/internal/repro"
	"github.com/rummage-test/rummage/internal/store"
	"github.com/rummage-test/rummage/internal/strategy"
	"github.com/rummage-test/rummage/ui"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

type watcher struct{ *finding.Watcher }

func (w watcher) Step(ctx context.Context, id model.StepID, step extend.Step) error {
	return w.Watcher.Step(ctx, id.Seq, step)
}

// explored runs one worker on an app, from an earlier run if one is given. A
// finding counts as reproduced, with the model's shortest way as its trace.
func explored(t *testing.T, app *memory.App, config explore.Config, from *Run) Run {
	t.Helper()
	ctx := t.Context()
	st := must(store.Open(ctx, filepath.Join(t.TempDir(), "run.db"), ""))
	t.Cleanup(func() { _ = st.Close() })
	run := must(explore.Open(ctx, st, identity.Settings{}))
	collector := finding.NewCollector(st, finding.Options{NewOracle: must(oracle.New(oracle.Settings{})).NewOracle})
	config.Workers, config.NewStrategy = 1, must(strategy.New("random", strategy.Settings{}))
	config.NewDriver = func(context.Context, int) (ui.Driver, error) { return memory.New(app), nil }
	config.NewWatcher = func(worker int) explore.Watcher { return watcher{collector.Watcher(worker)} }
	if from != nil {
		config.Legacy = must(run.Inherit(ctx, from.Log, from.Findings))
	}
	must(run.Explore(ctx, config))
	must(0, collector.Sync(ctx))
	findings := collector.Findings()
	for i, f := range findings {
		findings[i].Status, findings[i].Trace = finding.Reproduced, f.Trace.With(repro.HistoryOf(run.Model()).Shortest(f.Sightings[0], 1))
	}
	return Run{Name: "run", Store: st, Log: run, Findings: findings}
}

func to(label string, screen int) memory.Button {
	return memory.Button{Label: label, To: []int{screen}}
}

func throwing(label, message string) memory.Button {
	return memory.Button{Label: label, Events: []ui.Event{{Kind: ui.Exception, Message: message}}}
}

const (
	home = iota
	shop
	help
	legal
	extra
)

func site() *memory.App {
	return &memory.App{Screens: []memory.Screen{
		home:  {Location: "/", Buttons: []memory.Button{to("Shop", shop), to("Help", help)}},
		shop:  {Location: "/shop", Buttons: []memory.Button{to("Home", home), to("Terms", legal), throwing("Buy", "no stock")}},
		help:  {Location: "/help", Buttons: []memory.Button{to("Home", home), {Label: "Print"}}},
		legal: {Location: "/legal", Buttons: []memory.Button{to("Home", home)}},
		extra: {Location: "/extra", Buttons: []memory.Button{to("Home", home)}},
	}}
}

func lines(sections []Section) (all []string) {
	for _, s := range sections {
		for _, item := range s.Items {
			text := s.Title + ": " + item.Title
			for _, l := range item.Lines {
				if l.Label != "at" {
					text += "; " + l.Label + " " + l.Text
				}
			}
			all = append(all, text)
		}
	}
	return all
}

func TestEachKindOfChange(t *testing.T) {
	for name, test := range map[string]struct {
		change func(s []memory.Screen)
		want   []string
	}{
		"none": {func([]memory.Screen) {}, nil},
		"screen added": {
			func(s []memory.Screen) { s[help].Buttons = append(s[help].Buttons, to("More", extra)) },
			[]string{"Screens added: /extra", `Screens changed: /help; added button "more"`},
		},
		"screen removed": {
			func(s []memory.Screen) { s[shop].Buttons = slices.Delete(s[shop].Buttons, 1, 2) },
			[]string{"Screens removed: /legal", `Screens changed: /shop; removed button "terms"`},
		},
		"renamed": {
			func(s []memory.Screen) { s[help].Buttons[1].Label = "Save" },
			[]string{`Screens changed: /help; changed button "print" → button "save"`},
		},
		"on every screen": {
			func(s []memory.Screen) {
				for i := range s {
					s[i].Buttons = append(s[i].Buttons, memory.Button{Label: "Chat"})
				}
			},
			[]string{`Screens changed: /; added button "chat"; also on /help; also on /shop; also on /legal`},
		},
		"leads elsewhere": {
			func(s []memory.Screen) { s[help].Buttons[0].To = []int{shop} },
			[]string{`Transitions that now lead elsewhere: Click the "Home" button; on /help; led to /; leads to /shop`},
		},
		"fixed": {func(s []memory.Screen) { s[shop].Buttons[2].Events = nil }, []string{"Fixed findings: no stock"}},
		"new":   {func(s []memory.Screen) { s[help].Buttons[1] = throwing("Print", "no paper") }, []string{"New findings: no paper"}},
	} {
		t.Run(name, func(t *testing.T) {
			changed := site()
			test.change(changed.Screens)
			old := explored(t, site(), explore.Config{Seed: 1, Actions: 300}, nil)
			for _, from := range []*Run{nil, &old} {
				d := must(Compare(t.Context(), old, explored(t, changed, explore.Config{Seed: 2, Actions: 300}, from)))
				inAnyOrder := cmp.Transformer("parts", func(s string) []string { return slices.Sorted(strings.SplitSeq(s, "; ")) })
				if diff := cmp.Diff(test.want, lines(d.Changes), cmp.FilterValues(func(a, _ string) bool { return strings.Contains(a, "; ") }, inAnyOrder)); diff != "" || len(d.Doubts) > 0 {
					t.Errorf("from an old run: %t; doubts %q; changes (-want +got):\n%s", from != nil, lines(d.Doubts), diff)
				}
			}
		})
	}
}

func TestPartialRunsOfOneAppShowNoChange(t *testing.T) {
	app, doubts := memory.Generate(30, 150, 1), 0
	for i := range app.Screens {
		s := &app.Screens[i]
		s.Location = "/" + memory.Word(i%10)
		s.Buttons = append(s.Buttons, throwing("Break "+memory.Word(i), "fault "+memory.Word(i)), memory.Button{Label: "Luck", To: []int{(i + 1) % 30, (i + 7) % 30}})
	}
	for seed := range uint64(12) {
		old := explored(t, app, explore.Config{Seed: seed, Actions: 20 + 10*int(seed)}, nil)
		d := must(Compare(t.Context(), old, explored(t, app, explore.Config{Seed: 100 + seed, Actions: 60}, nil)))
		if doubts += len(d.Doubts); d.Count() > 0 {
			t.Errorf("seed %d: %q", seed, lines(d.Changes))
		}
	}
	if doubts == 0 {
		t.Error("the runs reached the same screens, so the test shows nothing")
	}
}

func TestFromChecksTheOldRunFirst(t *testing.T) {
	app := memory.Generate(12, 40, 1)
	app.Screens[7].Buttons = append(app.Screens[7].Buttons, throwing("Break", "broken"))
	old := explored(t, app, explore.Config{Seed: 1, Actions: 2000}, nil)
	app.Screens[7].Buttons[len(app.Screens[7].Buttons)-1].Events = nil
	steps := old.Findings[0].Trace.Len()
	short := must(Compare(t.Context(), old, explored(t, app, explore.Config{Seed: 2, Actions: steps}, &old)))
	if got := fmt.Sprint(lines(short.Changes)); got != "[Fixed findings: broken]" || !strings.Contains(fmt.Sprint(lines(short.Doubts)), "Screens not reached this time") {
		t.Errorf("after the trace's %d steps: changes %s, doubts %q", steps, got, lines(short.Doubts))
	}
	tours := 0
	for _, tour := range old.Log.Model().Tours() {
		tours += len(tour) - 1
	}
	recent := explored(t, app, explore.Config{Seed: 2, Actions: steps + tours}, &old)
	if got, want := recent.Log.Progress().Transitions, old.Log.Progress().Transitions; got != want {
		t.Errorf("the tours took %d of the old run's %d transitions", got, want)
	}
}

func TestFromKeepsToTheNewRunsFilters(t *testing.T) {
	old := explored(t, site(), explore.Config{Seed: 1, Actions: 300}, nil)
	filters := must(guide.New(guide.Settings{Filters: []guide.Filter{{Text: "Buy"}}}))
	recent := explored(t, site(), explore.Config{Seed: 1, Actions: 100, Guide: filters}, &old)
	d := must(Compare(t.Context(), old, recent))
	if want := "[Old findings not reached this time: no stock]"; len(recent.Findings) > 0 || d.Count() > 0 || fmt.Sprint(lines(d.Doubts)) != want {
		t.Errorf("%d findings, changes %q, doubts %q", len(recent.Findings), lines(d.Changes), lines(d.Doubts))
	}
}

func TestAFormIsComparedOnlyWhereItsValuesCannotExplainTheDifference(t *testing.T) {
	entering := func(texts ...string) *move {
		s, from := &side{screens: map[string]*screen{}, byKind: map[string][]*screen{}, moves: map[moveKey]*move{}}, &identity.Screen{ID: "form"}
		for _, text := range texts {
			action := must(json.Marshal(ui.Action{Verb: ui.Submit, Fields: []ui.Action{{Verb: ui.Type, Text: text}}}))
			s.add(model.Move{From: from, Step: &model.Step{Verb: ui.Submit, Action: action}}, false)
		}
		return s.screen(from).moves[0]
	}
	for _, test := range []struct {
		was, is string
		fair    bool
	}{{"1 1 1", "a a a", false}, {"1 2 3", "a b", false}, {"1 2", "2 a", true}, {"1 2 3", "a b c", true}} {
		if got := fair(entering(strings.Fields(test.was)...), entering(strings.Fields(test.is)...)); got != test.fair {
			t.Errorf("%q against %q: fair is %t", test.was, test.is, got)
		}
	}
}
