package model

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strconv"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/rummage-test/rummage/extend"
	"github.com/rummage-test/rummage/internal/identity"
	"github.com/rummage-test/rummage/internal/offer"
	"github.com/rummage-test/rummage/ui"
)

func page(location string, labels ...string) *ui.Observation {
	obs := &ui.Observation{Location: location}
	for _, label := range labels {
		obs.Widgets = append(obs.Widgets, ui.Widget{Locator: ui.Locator{Role: "button", Label: label, Path: label}, Verbs: []ui.Verb{ui.Click}})
	}
	return obs
}

func ticked(obs *ui.Observation) *ui.Observation {
	obs.Widgets[0].Checked = true
	return obs
}

// items links to three records, in a text or as the rows of a list.
func items(location string, rows bool) *ui.Observation {
	obs := &ui.Observation{Location: location}
	for i := range 3 {
		w := ui.Widget{Locator: ui.Locator{Role: "link", Link: "/item/" + strconv.Itoa(i)}, Verbs: []ui.Verb{ui.Click}}
		if rows {
			w.List, w.Row, obs.Lists = 1, i, []ui.List{{Kind: "list", Rows: 3}}
		}
		obs.Widgets = append(obs.Widgets, w)
	}
	return obs
}

// A walk feeds a model the steps of one worker. An observation's hash is its name.
type walk struct {
	*Model
	here string
	seq  int
}

func newWalk(pages map[string]*ui.Observation, start string) *walk {
	w := &walk{Model: New(identity.Settings{})}
	for name, obs := range pages {
		w.Observe(name, identity.Noted{Observation: obs})
	}
	w.restart(start)
	return w
}

func (w *walk) add(s Step) StepID {
	s.Seq, s.At, s.Action = w.seq, int64(w.seq), fmt.Appendf(nil, `{"verb":%q,"text":"%d"}`, s.Verb, w.seq)
	w.seq, w.here = w.seq+1, s.To
	w.Add(s)
	w.AddRules(w.Learn(s.StepID, nil)...)
	return s.StepID
}

func (w *walk) restart(to string) { w.add(Step{To: to, Widget: -1, Verb: ui.Restart}) }

func (w *walk) click(widget int, to string) StepID {
	return w.add(Step{From: w.here, To: to, Widget: widget, Verb: ui.Click})
}

func (w *walk) state(name string) State {
	states := w.States()
	return states[slices.IndexFunc(states, func(s State) bool { return slices.Contains(s.Observations, name) })]
}

func TestOrderOfRecordsDoesNotMatter(t *testing.T) {
	pages := []*ui.Observation{
		page("/", "a", "b"), ticked(page("/", "a", "b")), page("/", "a", "b", "toast"), page("/w/x", "a", "c"), page("/w/y", "a", "c"), page("/z", "d", "e"),
		items("/text", false), items("/table", true),
	}
	home := identity.NewRules().Screen(identity.Read(identity.Noted{Observation: pages[0]}, identity.Settings{}))
	rules := []identity.Rule{
		{Kind: identity.Free, Subject: "/w/*"}, {Kind: identity.Volatile, Subject: `button "toast"`},
		{Kind: identity.Split, Subject: home.ID, Fact: `checked button "a"`}, {Kind: identity.Data, Route: "/z", Subject: " button d."},
	}
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	hash := rapid.Map(rapid.IntRange(0, len(pages)-1), strconv.Itoa)
	rapid.Check(t, func(t *rapid.T) {
		var records []func(*Model)
		for seq := range rapid.IntRange(1, 30).Draw(t, "steps") {
			s := Step{
				StepID: StepID{seq % 3, seq / 3}, From: hash.Draw(t, "from"), To: hash.Draw(t, "to"), Widget: rapid.IntRange(0, 1).Draw(t, "widget"),
				Verb: ui.Click, Variant: rapid.SampledFrom([]string{"", "", offer.Dismissed}).Draw(t, "variant"),
				Asked: rapid.Bool().Draw(t, "asked"), Wrote: rapid.Bool().Draw(t, "wrote"), Missed: rapid.IntRange(0, 5).Draw(t, "missed") == 0,
			}
			for range rapid.IntRange(1, 2).Draw(t, "copies") {
				records = append(records, func(m *Model) { m.Add(s) })
			}
			for generation := range rapid.IntRange(0, 2).Draw(t, "amendments") {
				a := Amendment{s.StepID, generation + 1, hash.Draw(t, "amended")}
				records = append(records, func(m *Model) { m.Amend(a) })
			}
		}
		for _, rule := range rapid.SliceOf(rapid.SampledFrom(rules)).Draw(t, "rules") {
			records = append(records, func(m *Model) { m.AddRules(rule) })
		}
		fold := func(records []func(*Model)) []any {
			m := New(identity.Settings{})
			for _, i := range rapid.Permutation([]int{0, 1, 2, 3, 4, 5, 6, 7}).Draw(t, "observed") {
				m.Observe(strconv.Itoa(i), identity.Noted{Observation: pages[i]})
			}
			for _, record := range records {
				record(m)
			}
			return []any{m.Size(), m.States()}
		}
		// Which step stands for an edge, and how a process numbers its states, is no part of the graph.
		if diff := cmp.Diff(fold(records), fold(rapid.Permutation(records).Draw(t, "order")), cmpopts.IgnoreTypes(StepID{}, extend.Pair{})); diff != "" {
			t.Fatal(diff)
		}
	})
}

func TestAmendmentLeavesNoTrace(t *testing.T) {
	w := newWalk(map[string]*ui.Observation{"home": page("/", "go"), "loading": page("/next", "cancel"), "loaded": page("/next", "back")}, "home")
	w.Amend(Amendment{w.click(0, "loading"), 1, "loaded"})
	if got, want := w.Size(), (Size{Actions: 1, States: 2, Transitions: 1, Unvisited: 1}); got != want {
		t.Errorf("size = %+v, want %+v", got, want)
	}
}

func TestSpareFactSplitsAScreen(t *testing.T) {
	w := newWalk(map[string]*ui.Observation{
		"off": page("/", "agree", "go"), "on": ticked(page("/", "agree", "go")), "yes": page("/yes", "x"), "no": page("/no", "x"),
	}, "off")
	for round := range 2 {
		if got := w.state("off").Actions[1].Edges; round == 1 && len(got) != 2 {
			t.Fatalf("after one sighting of each outcome, edges = %v, want both kept", got)
		}
		w.click(1, "no")
		w.restart("off")
		w.click(0, "on")
		w.click(1, "yes")
		w.restart("off")
	}
	off, on := w.state("off"), w.state("on")
	onlyOff, onlyOn, err := w.Difference(off.ID, on.ID)
	if diff := cmp.Diff([]string{`split checked button "agree"`}, onlyOn); diff != "" || len(onlyOff) > 0 || err != nil {
		t.Errorf("difference: %s, %v, %v", diff, onlyOff, err)
	}
	if len(off.Actions[1].Edges) != 1 || len(on.Actions[1].Edges) != 1 {
		t.Errorf("the action still has two outcomes: %+v, %+v", off.Actions[1], on.Actions[1])
	}
}

func TestWhatVanishesTwiceIsVolatile(t *testing.T) {
	w := newWalk(map[string]*ui.Observation{"plain": page("/", "save"), "toast": page("/", "save", "undo")}, "plain")
	w.click(0, "toast")
	old := w.state("toast").ID
	for range 3 {
		if rules := w.LearnChange("plain", "toast"); rules != nil {
			t.Fatalf("what only appears gives %v", rules)
		}
	}
	w.AddRules(append(w.LearnChange("toast", "plain"), w.LearnChange("toast", "plain")...)...)
	if states := w.Size().States; states != 1 {
		t.Errorf("%d states, want 1", states)
	}
	if _, _, err := w.Difference(old, w.state("plain").ID); err != nil {
		t.Errorf("the merged state's old id: %v", err)
	}
}

func TestContainerSeenToRepeatIsACollection(t *testing.T) {
	cards := func(n int) *ui.Observation {
		obs := page("/", slices.Repeat([]string{"remove"}, n)...)
		if n > 1 {
			obs.Lists = []ui.List{{Kind: "siblings", Rows: n}}
			for i := range obs.Widgets {
				obs.Widgets[i].List, obs.Widgets[i].Row = 1, i
			}
		}
		return obs
	}
	w := newWalk(map[string]*ui.Observation{"none": cards(0), "one": cards(1), "two": cards(2)}, "two")
	w.click(0, "one")
	w.click(0, "none")
	if w.state("one").ID != w.state("two").ID || w.state("one").ID == w.state("none").ID {
		t.Errorf("states: %+v", w.States())
	}
}

func TestRecordsAreMergedOnceAListLeadsToThem(t *testing.T) {
	list := &ui.Observation{Location: "/people", Lists: []ui.List{{Kind: "list", Rows: 2}}}
	for row, link := range []string{"/people/ann", "/people/bob"} {
		list.Widgets = append(list.Widgets, ui.Widget{Locator: ui.Locator{Role: "link", Link: link}, Verbs: []ui.Verb{ui.Click}, List: 1, Row: row})
	}
	w := newWalk(map[string]*ui.Observation{
		"home": page("/", "boss", "clerk", "all"), "list": list, "ann": page("/people/ann", "edit", "mail"), "bob": page("/people/bob", "edit", "mail"),
	}, "home")
	for widget, person := range []string{"ann", "bob"} {
		w.click(widget, person)
		w.restart("home")
	}
	if w.state("ann").ID == w.state("bob").ID {
		t.Fatal("two buttons are no reason to merge their pages")
	}
	for widget, person := range []string{"ann", "bob"} {
		w.click(2, "list")
		w.click(widget, person)
		w.restart("home")
	}
	if w.state("ann").ID != w.state("bob").ID {
		t.Errorf("the rows' pages stay apart under %v", w.Rules())
	}
}

func TestAJumpGoesToTheAppsOwnDataWhileThatIsThere(t *testing.T) {
	w := newWalk(map[string]*ui.Observation{
		"home": page("/", "a", "b"), "own": page("/edit?id=books", "save"), "made": page("/edit?id=heron688", "save"), "gone": page("/edit?id=books", "sorry"),
	}, "home")
	for widget, to := range []string{"own", "made"} {
		w.click(widget, to)
		w.restart("home")
	}
	entrance := func() (hash string) {
		w.At("own", func(p Place) {
			hash, _ = p.Entrance(extend.Pair{State: p.State, Class: p.Graph.State(p.State).Actions[0].Class})
		})
		return hash
	}
	first := entrance()
	w.add(Step{From: "home", To: "gone", Toward: first, Widget: -1, Verb: ui.Open})
	if second := entrance(); first != "own" || second != "made" {
		t.Errorf("jumps to %q, and after a miss to %q", first, second)
	}
}

// A wiki's trail of recent pages makes a new view at nearly every step.
func TestAViewOfKnownControlsTakesLittleMemory(t *testing.T) {
	const views, controls, limit = 1000, 80, 4 << 10
	m, before := New(identity.Settings{}), liveBytes()
	rng := rand.New(rand.NewPCG(1, 1))
	for i := range views {
		var labels []string
		for _, n := range rng.Perm(controls) {
			labels = append(labels, string([]rune{'a' + rune(n/26), 'a' + rune(n%26)}))
		}
		m.Observe(strconv.Itoa(i), identity.Noted{Observation: page("/", labels...)})
	}
	if each := (liveBytes() - before) / len(m.views.all); len(m.views.all) != views || each > limit {
		t.Errorf("%d views of %d bytes each, want %d of at most %d", len(m.views.all), each, views, limit)
	}
}

func liveBytes() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

func TestPrediction(t *testing.T) {
	pages := map[string]*ui.Observation{}
	for _, name := range []string{"a", "b", "c", "d", "e", "home"} {
		pages[name] = page("/"+name, "home")
	}
	w := newWalk(pages, "e")
	for _, name := range []string{"a", "b", "c"} {
		if got := w.state("e").Actions[0].Predicted; got != "" {
			t.Fatalf("predicted %s too early", got)
		}
		w.restart(name)
		w.click(0, "home")
	}
	if got := w.state("e").Actions[0].Predicted; got != w.state("home").ID || w.Size().Transitions != 3 {
		t.Errorf("predicted %q with %d transitions", got, w.Size().Transitions)
	}
	w.restart("d")
	w.click(0, "a")
	if got := w.state("e").Actions[0].Predicted; got != "" {
		t.Errorf("still predicted %s after a miss", got)
	}
}

func TestHistory(t *testing.T) {
	w := newWalk(map[string]*ui.Observation{"a": page("/a", "x", "y"), "b": page("/b", "x"), "c": page("/c", "x")}, "a")
	w.click(1, "c")
	w.restart("a")
	write := w.add(Step{From: "a", To: "b", Verb: ui.Click, Wrote: true})
	w.click(0, "c")
	last := w.click(0, "a")
	locations := func(way []Past) (all []string) {
		for _, p := range way {
			all = append(all, p.Location)
		}
		return all
	}
	got := []any{locations(w.Trail(last)), locations(w.Shortest(last)), w.Writes(last)}
	want := []any{[]string{"/a", "/b", "/c", "/a"}, []string{"/a", "/c", "/a"}, []StepID{write}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	taken := map[StepID]bool{}
	for _, tour := range w.Tours() {
		for i, p := range tour[1:] {
			if taken[p.ID] = true; p.From != tour[i].To || tour[0].Action.Verb != ui.Restart {
				t.Errorf("the tour %v is broken at step %d", locations(tour), i+1)
			}
		}
	}
	if len(taken) != w.Size().Transitions {
		t.Errorf("the tours take %d of %d transitions", len(taken), w.Size().Transitions)
	}
}

func TestLoadTimeCountsArrivalsFromElsewhere(t *testing.T) {
	w := newWalk(map[string]*ui.Observation{"home": page("/", "Go"), "huge": page("/huge", "Sort")}, "home")
	w.add(Step{From: "home", To: "huge", Verb: ui.Click, Micros: 2e6})
	w.add(Step{From: "huge", To: "huge", Verb: ui.Click, Micros: 1e3})
	w.At("huge", func(p Place) {
		if got := p.Graph.State(p.State).LoadTime; got.Seconds() != 2 {
			t.Errorf("load time = %v, want 2 s", got)
		}
	})
}
