package strategy_test

import (
	"context"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rummage-test/rummage/extend"
	"github.com/rummage-test/rummage/internal/driver/memory"
	"github.com/rummage-test/rummage/internal/explore"
	"github.com/rummage-test/rummage/internal/identity"
	"github.com/rummage-test/rummage/internal/model"
	"github.com/rummage-test/rummage/internal/store"
	"github.com/rummage-test/rummage/internal/strategy"
	"github.com/rummage-test/rummage/ui"
)

// A walk is a finished run, and the labels of the buttons that it pressed.
type walk struct {
	*explore.Run
	reason  string
	pressed []string
}

func (w *walk) Step(_ context.Context, _ model.StepID, s extend.Step) error {
	if s.Action.Target != nil {
		w.pressed = append(w.pressed, s.Action.Target.Label)
	}
	return nil
}

func (w *walk) count(label string) (n int) {
	for _, pressed := range w.pressed {
		if pressed == label {
			n++
		}
	}
	return n
}

func run(t *testing.T, name string, settings strategy.Settings, app *memory.App, config explore.Config) *walk {
	t.Helper()
	st, err := store.Open(t.Context(), filepath.Join(t.TempDir(), "run.db"), "")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = st.Close() })
	w := &walk{}
	if w.Run, err = explore.Open(t.Context(), st, identity.Settings{}); err != nil {
		t.Fatal(err)
	}
	if config.NewStrategy, err = strategy.New(name, settings); err != nil {
		t.Fatal(err)
	}
	config.Workers = 1
	if config.NewDriver == nil {
		config.NewDriver = func(context.Context, int) (ui.Driver, error) { return memory.New(app), nil }
	}
	config.NewWatcher = func(int) explore.Watcher { return w }
	if w.reason, err = w.Explore(t.Context(), config); err != nil {
		t.Fatal(err)
	}
	return w
}

func to(label string, screens ...int) memory.Button { return memory.Button{Label: label, To: screens} }

func app(screens ...[]memory.Button) *memory.App {
	a := &memory.App{}
	for _, buttons := range screens {
		a.Screens = append(a.Screens, memory.Screen{Location: "/", Buttons: buttons})
	}
	return a
}

func buttons(all ...memory.Button) []memory.Button { return all }

func TestEveryStrategyRepeatsWithItsSeed(t *testing.T) {
	for _, name := range strategy.Names() {
		walk := func(seed uint64) []string {
			return run(t, name, strategy.Settings{}, memory.Generate(11, 170, 1), explore.Config{Seed: seed, Actions: 400}).pressed
		}
		first := walk(7)
		if diff := cmp.Diff(first, walk(7)); diff != "" || len(first) != 400 {
			t.Errorf("%s took %d steps: %s", name, len(first), diff)
		}
		if slices.Equal(first, walk(8)) {
			t.Errorf("%s ignores its seed", name)
		}
	}
}

func TestPlannersComeCloseToTheOptimalTour(t *testing.T) {
	for _, name := range []string{"frontier", "unvisited", "shared", "shared-nd"} {
		for seed := range uint64(3) {
			w := run(t, name, strategy.Settings{}, memory.Generate(11, 170, seed), explore.Config{Seed: seed, Actions: 1000, StopAtComplete: true})
			if p := w.Progress(); w.reason != explore.StopComplete || p.States != 11 || p.Transitions != 170 || p.Actions > 170*14/10 {
				t.Errorf("%s, seed %d: %s with %+v", name, seed, w.reason, p)
			}
		}
	}
}

// In a combination lock, each wrong button leads back to the start or to a dead end.
func TestPlannersOpenALock(t *testing.T) {
	const depth = 12
	lock := app()
	for i := range depth {
		word := memory.Word(i)
		lock.Screens = append(lock.Screens, memory.Screen{Location: "/", Buttons: buttons(to("wrong "+word, 0), to("right "+word, i+1), to("trap "+word, depth))})
	}
	lock.Screens = append(lock.Screens, memory.Screen{Location: "/", Buttons: buttons(to("stuck"))})
	for _, name := range []string{"frontier", "unvisited", "shared", "shared-nd"} {
		w := run(t, name, strategy.Settings{}, lock, explore.Config{Actions: 400, StopAtComplete: true})
		if p := w.Progress(); w.reason != explore.StopComplete || p.Transitions != 3*depth+1 {
			t.Errorf("%s: %s with %+v", name, w.reason, p)
		}
	}
}

func TestRandomIsUniform(t *testing.T) {
	w := run(t, "random", strategy.Settings{}, app(buttons(to("a"), to("b"), to("c"))), explore.Config{Actions: 900})
	for _, label := range []string{"a", "b", "c"} {
		if n := w.count(label); math.Abs(float64(n-300)) > 50 {
			t.Errorf("%s was pressed %d times in 900", label, n)
		}
	}
}

func TestQLearning(t *testing.T) {
	// With no discount, Q is 1/(n+1), so the least executed action comes next.
	none := 0.0
	w := run(t, "qlearning", strategy.Settings{Discount: &none}, app(buttons(to("a"), to("b"), to("c"))), explore.Config{Actions: 30})
	for round := range slices.Chunk(w.pressed, 3) {
		if slices.Sort(round); strings.Join(round, "") != "abc" {
			t.Fatalf("pressed %v", w.pressed)
		}
	}
	// With the paper's, an action that leads to unseen ones is worth nearly as much as they are.
	rich := buttons()
	for i := range 10 {
		rich = append(rich, to(memory.Word(i), 0))
	}
	w = run(t, "qlearning", strategy.Settings{}, app(buttons(to("rich", 1), to("poor", 2)), rich, buttons(to("back", 0))), explore.Config{Actions: 30})
	if p := w.Progress(); p.Unvisited != 0 || w.count("rich") < 10 {
		t.Errorf("%+v after %v", p, w.pressed)
	}
}

func TestNewFirst(t *testing.T) {
	bar := buttons(to("menu", 1), to("a", 0), to("b", 0))
	menu := app(bar, append(slices.Clone(bar), to("cut", 0), to("copy", 0)))
	w := run(t, "newfirst", strategy.Settings{}, menu, explore.Config{Actions: 200})
	for i, label := range w.pressed[:len(w.pressed)-1] {
		if next := w.pressed[i+1]; label == "menu" && next != "cut" && next != "copy" {
			t.Fatalf("%s after the menu opened", next)
		}
	}
	w = run(t, "newfirst", strategy.Settings{CountExecutions: true}, menu, explore.Config{Actions: 200})
	if cut, copied := w.count("cut"), w.count("copy"); cut < 20 || cut-copied > 1 || copied-cut > 1 {
		t.Errorf("with the counter: cut %d times, copy %d", cut, copied)
	}
}

// The short way to the far screen works only one time in four.
func TestSharedNDRoutesAroundAnUnreliableAction(t *testing.T) {
	far := buttons()
	for i := range 20 {
		far = append(far, to(memory.Word(i), 0))
	}
	unreliable := app(buttons(to("short", 2, 3, 3, 3), to("long", 1)), buttons(to("on", 2)), far, buttons(to("home", 0)))
	tries := map[string]int{}
	for _, name := range []string{"shared", "shared-nd"} {
		tries[name] = run(t, name, strategy.Settings{}, unreliable, explore.Config{Actions: 500, StopAtComplete: true}).count("short")
	}
	if tries["shared-nd"] > 4 || tries["shared"] < 10 {
		t.Errorf("tries of the unreliable action: %v", tries)
	}
	// Once all is visited, the marked action becomes a target again.
	w := run(t, "shared-nd", strategy.Settings{}, unreliable, explore.Config{Actions: 500, StopAtComplete: true})
	longer := run(t, "shared-nd", strategy.Settings{}, unreliable, explore.Config{Actions: len(w.pressed) + 3})
	if w.Progress().Unvisited != 0 || longer.count("short") == w.count("short") {
		t.Errorf("%+v, then %v", w.Progress(), longer.pressed[len(w.pressed):])
	}
}

func TestFrontierTriesClassesFirstAndDeletesLast(t *testing.T) {
	const screens = 8
	site := app()
	for i := range screens {
		own := buttons(to("edit "+memory.Word(i)), to("delete "+memory.Word(i)))
		for j := range screens {
			own = append(own, to("go "+memory.Word(j), j))
		}
		site.Screens = append(site.Screens, memory.Screen{Location: "/" + memory.Word(i), Buttons: own})
	}
	w := run(t, "frontier", strategy.Settings{}, site, explore.Config{Actions: 500, StopAtComplete: true})
	last := func(prefix string) (at int) {
		for i := range screens {
			at = max(at, slices.Index(w.pressed, prefix+memory.Word(i)))
		}
		return at
	}
	// There are 24 classes and 80 pairs.
	if edits, deletes := last("edit "), last("delete "); edits > 28 || deletes < edits || deletes > 45 || w.Progress().Transitions != 80 {
		t.Errorf("last edit at step %d, last delete at %d, %+v: %v", edits, deletes, w.Progress(), w.pressed)
	}
}

// A list that can be sorted, filtered and laid out in four ways each has 64 links to itself.
func TestFrontierLeavesMixesOfKnownLinksForLater(t *testing.T) {
	const articles = 4
	site := &memory.App{Screens: []memory.Screen{{Location: "/"}, {Location: "/list"}}}
	home := memory.Button{Label: "home", Link: "/", To: []int{0}}
	site.Screens[0].Buttons = buttons(memory.Button{Label: "list", Link: "/list", To: []int{1}})
	site.Screens[1].Buttons = buttons(home)
	for i := range 64 {
		link := "/list?sort=" + memory.Word(i%4) + "&show=" + memory.Word(i/4%4) + "&look=" + memory.Word(i/16)
		site.Screens[1].Buttons = append(site.Screens[1].Buttons, memory.Button{Label: "mix", Link: link})
	}
	for i := range articles {
		link := "/read?id=" + memory.Word(i)
		site.Screens[0].Buttons = append(site.Screens[0].Buttons, memory.Button{Label: "read " + memory.Word(i), Link: link, To: []int{2 + i}})
		site.Screens = append(site.Screens, memory.Screen{Location: link, Buttons: buttons(home)})
	}
	for seed := range uint64(5) {
		w := run(t, "frontier", strategy.Settings{}, site, explore.Config{Seed: seed, Actions: 24})
		for i := range articles {
			if w.count("read "+memory.Word(i)) == 0 {
				t.Fatalf("seed %d never read article %d: %v", seed, i, w.pressed)
			}
		}
	}
}

func TestFrontierTriesButtonsAgainAfterAChange(t *testing.T) {
	save := to("save")
	save.Events = []ui.Event{{Kind: ui.Response, Exchange: &ui.Exchange{Method: "POST", URL: "/save", Resource: "api", Status: 200}}}
	quit := to("delete all")
	quit.Events = []ui.Event{{Kind: ui.Quit}}
	for seed := range uint64(8) {
		w := run(t, "frontier", strategy.Settings{}, app(buttons(to("weigh"), to("dust"), save, quit)), explore.Config{Seed: seed, Actions: 16})
		after := w.pressed[slices.Index(w.pressed, "save"):]
		if !slices.Contains(after, "weigh") || !slices.Contains(after, "dust") {
			t.Errorf("seed %d pressed %v", seed, w.pressed)
		}
	}
}

func TestSettings(t *testing.T) {
	if _, err := strategy.New("greedy", strategy.Settings{}); err == nil || !strings.Contains(err.Error(), "choose from frontier") {
		t.Errorf("an unknown name gives %v", err)
	}
	discount := 1.5
	if err := (strategy.Settings{Discount: &discount}).Validate(); err == nil {
		t.Error("a discount above 1 was accepted")
	}
}

// Every page has the same tabs.
func TestFrontierReturnsByATabThatItHasUsedOnce(t *testing.T) {
	const pages, controls = 6, 12
	tabbed := app()
	for i := range pages {
		own := buttons()
		for j := range pages {
			own = append(own, to("tab "+memory.Word(j), j))
		}
		for j := range controls {
			own = append(own, to(memory.Word(i)+" "+memory.Word(j)))
		}
		tabbed.Screens = append(tabbed.Screens, memory.Screen{Location: "/", Buttons: own})
	}
	for seed := range uint64(5) {
		w := run(t, "frontier", strategy.Settings{}, tabbed, explore.Config{Seed: seed, Actions: pages * (controls + 3)})
		if tried := len(slices.Compact(slices.Sorted(slices.Values(w.pressed)))); tried != pages*(controls+1) {
			t.Errorf("seed %d: %d controls were tried in %v", seed, tried, w.pressed)
		}
	}
}

// Two pages share a menu full of news, until a lock disables it on both.
func TestFrontierStopsRoutingThroughADisabledMenu(t *testing.T) {
	menu, off := to("menu", 4), memory.Button{Label: "menu", Disabled: true}
	items := buttons()
	for i := range 60 {
		items = append(items, memory.Button{Label: memory.Word(i), To: []int{i % 2}, Says: memory.Word(100+i) + " " + memory.Word(200+i)})
	}
	locking := app(
		buttons(menu, to("right", 1), to("delete it")), buttons(menu, to("left", 0), to("lock", 3)),
		buttons(off, to("right", 3), to("delete it")), buttons(off, to("left", 2), to("lock")), items)
	for seed := range uint64(8) {
		if w := run(t, "frontier", strategy.Settings{}, locking, explore.Config{Seed: seed, Actions: 60}); w.count("delete it") == 0 && w.count("menu") < 15 {
			t.Errorf("seed %d went in circles: %v", seed, w.pressed)
		}
	}
}

// posting makes a form of each screen's field and first button.
type posting struct{ ui.Driver }

func (p posting) Do(ctx context.Context, action ui.Action) (ui.Outcome, error) {
	out, err := p.Driver.Do(ctx, action)
	out.Observation.Forms = []ui.Form{{Method: "post"}}
	field, button := &out.Observation.Widgets[0], &out.Observation.Widgets[1]
	field.Form, button.Form, button.Submits = 1, 1, true
	return out, err
}

func TestFrontierSendsAFormBeforeItLeavesForNewRoutes(t *testing.T) {
	const pages = 30
	site := app()
	for i := range pages {
		own := buttons(to("save " + memory.Word(i)))
		for j := i + 1; j < min(pages, i+3); j++ {
			own = append(own, memory.Button{Label: "go " + memory.Word(j), Link: "/" + memory.Word(j), To: []int{j}})
		}
		site.Screens = append(site.Screens, memory.Screen{Location: "/" + memory.Word(i), Fields: []memory.Field{{Label: "Title"}}, Buttons: own})
	}
	config := explore.Config{Actions: 16, NewDriver: func(context.Context, int) (ui.Driver, error) { return posting{memory.New(site)}, nil }}
	w := run(t, "frontier", strategy.Settings{}, site, config)
	if saves := slices.DeleteFunc(slices.Clone(w.pressed), func(label string) bool { return !strings.HasPrefix(label, "save") }); len(saves) < 6 {
		t.Errorf("pressed %v", w.pressed)
	}
}
