package explore

import (
	"context"
	"errors"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/rummage-test/rummage/extend"
	"github.com/rummage-test/rummage/internal/driver/memory"
	"github.com/rummage-test/rummage/internal/guide"
	"github.com/rummage-test/rummage/internal/identity"
	"github.com/rummage-test/rummage/internal/offer"
	"github.com/rummage-test/rummage/internal/store"
	"github.com/rummage-test/rummage/internal/strategy"
	"github.com/rummage-test/rummage/ui"
)

func open(t *testing.T, path string, settings identity.Settings) *Run {
	t.Helper()
	st, err := store.Open(t.Context(), path, "")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = st.Close() })
	run, err := Open(t.Context(), st, settings)
	if err != nil {
		t.Fatal(err)
	}
	return run
}

func newRun(t *testing.T) *Run {
	return open(t, filepath.Join(t.TempDir(), "run.db"), identity.Settings{})
}

// A hook stands between a worker and its driver.
type hook func(ctx context.Context, action ui.Action, driver ui.Driver) (ui.Outcome, error)

type hooked struct {
	ui.Driver
	hook hook
}

func (h hooked) Do(ctx context.Context, action ui.Action) (ui.Outcome, error) {
	if h.hook == nil {
		return h.Driver.Do(ctx, action)
	}
	return h.hook(ctx, action, h.Driver)
}

func (hooked) Screenshot(context.Context, *ui.Target) (ui.Picture, error) {
	return func() ([]byte, error) { return []byte("picture"), nil }, nil
}

func configure(app *memory.App, h hook, config Config) Config {
	config.Workers = max(1, config.Workers)
	config.NewStrategy, _ = strategy.New("unvisited", strategy.Settings{})
	config.NewDriver = func(context.Context, int) (ui.Driver, error) { return hooked{memory.New(app), h}, nil }
	return config
}

func explore(t *testing.T, run *Run, config Config, wantReason string) {
	t.Helper()
	if reason, err := run.Explore(t.Context(), config); reason != wantReason || err != nil {
		t.Fatalf("stopped by %q with %v and %+v, want %q", reason, err, run.Progress(), wantReason)
	}
}

func screen(location string, buttons ...memory.Button) memory.Screen {
	return memory.Screen{Location: location, Buttons: buttons}
}

func to(label string, screens ...int) memory.Button { return memory.Button{Label: label, To: screens} }

func pressing(action ui.Action, label string) bool {
	return action.Target != nil && action.Target.Label == label
}

func TestWorkersShareOneModel(t *testing.T) {
	app, run := memory.Generate(11, 170, 1), newRun(t)
	app.Latency = time.Millisecond
	var mu sync.Mutex
	underWay, pressed, twice := map[string]bool{}, map[string]bool{}, 0
	explore(t, run, configure(app, func(ctx context.Context, action ui.Action, d ui.Driver) (ui.Outcome, error) {
		if action.Target == nil {
			return d.Do(ctx, action)
		}
		label := action.Target.Label
		mu.Lock()
		if underWay[label] && !pressed[label] && len(pressed) < 100 {
			twice++
		}
		underWay[label] = true
		mu.Unlock()
		defer func() { mu.Lock(); pressed[label] = true; mu.Unlock() }()
		return d.Do(ctx, action)
	}, Config{Workers: 4, StopAtComplete: true}), StopComplete)
	if p := run.Progress(); p.States != 11 || p.Transitions != 170 || twice > 0 {
		t.Errorf("%+v, and %d first visits were made twice at once", p, twice)
	}
}

func TestBudgetHoldsAcrossWorkers(t *testing.T) {
	run := newRun(t)
	explore(t, run, configure(memory.Generate(5, 40, 1), nil, Config{Workers: 3, Actions: 50}), StopActions)
	if actions := run.Progress().Actions; actions != 50 {
		t.Errorf("%d actions", actions)
	}
}

func TestResumeAndRefold(t *testing.T) {
	app, path := memory.Generate(11, 170, 1), filepath.Join(t.TempDir(), "run.db")
	first := open(t, path, identity.Settings{})
	explore(t, first, configure(app, nil, Config{Actions: 100}), StopActions)
	second := open(t, path, identity.Settings{})
	if diff := cmp.Diff(first.Model().States(), second.Model().States(), cmpopts.IgnoreTypes(extend.Pair{})); diff != "" {
		t.Fatal(diff)
	}
	explore(t, second, configure(app, nil, Config{Actions: 130, StopAtComplete: true}), StopComplete)
	for _, state := range second.Model().States() {
		if picture, err := second.store.Blob(t.Context(), second.PictureKey(state.Observations)); string(picture) != "picture" {
			t.Errorf("the screenshot of %s: %q, %v", state.ID, picture, err)
		}
	}
	if size := open(t, path, identity.Settings{Properties: []string{"role"}}).Model().Size(); size.States != 1 || size.Transitions != 1 {
		t.Errorf("by role alone: %+v", size)
	}
}

func TestAnObservationThatIsNotWhatItsHashSaysIsDamage(t *testing.T) {
	for _, data := range []string{"", "{}", `{"location":"/other"}`} {
		run, hash := newRun(t), hashOf([]byte(`{"location":"/"}`))
		if data != "" {
			run.store.PutBlob(observationKey(hash), []byte(data))
		}
		run.store.Append(store.Record{Kind: kindStep, Key: "0/0", Body: []byte(`{"verb":"restart","to":"` + hash + `"}`)})
		if err := run.finish(t.Context()); err == nil || !strings.Contains(err.Error(), "is damaged") {
			t.Errorf("%q: %v", data, err)
		}
	}
}

func TestAWorkerRestartsEvenWhereThereIsAlwaysNews(t *testing.T) {
	restarts := 0
	config := configure(memory.Generate(3, 9, 1), func(ctx context.Context, action ui.Action, d ui.Driver) (ui.Outcome, error) {
		if action.Verb == ui.Restart {
			restarts++
		}
		outcome, err := d.Do(ctx, action)
		outcome.NewCode = 1
		return outcome, err
	}, Config{Actions: maxTrail + 10})
	config.NewStrategy, _ = strategy.New("random", strategy.Settings{})
	if explore(t, newRun(t), config, StopActions); restarts != 2 {
		t.Errorf("%d restarts, want the first and one more", restarts)
	}
}

func TestLateChangeIsCorrected(t *testing.T) {
	app := &memory.App{Screens: []memory.Screen{screen("/", to("load", 1)), screen("/loading", to("cancel")), screen("/loaded", to("home", 0))}}
	run := newRun(t)
	explore(t, run, configure(app, func(ctx context.Context, action ui.Action, d ui.Driver) (ui.Outcome, error) {
		if !pressing(action, "cancel") {
			return d.Do(ctx, action)
		}
		outcome, _ := d.Do(ctx, ui.Action{Verb: ui.Open, Text: "/loaded"})
		return outcome, ui.ErrChanged
	}, Config{Actions: 10}), StopActions)
	if got, want := run.Progress(), (Progress{Actions: 10, States: 2, Transitions: 2}); got != want {
		t.Errorf("%+v, want %+v", got, want)
	}
}

func TestSequences(t *testing.T) {
	var verbs []string
	config := configure(memory.Generate(3, 9, 1), func(ctx context.Context, action ui.Action, d ui.Driver) (ui.Outcome, error) {
		verbs = append(verbs, string(action.Verb))
		return d.Do(ctx, action)
	}, Config{Sequences: 2, SequenceActions: 2, Reset: func(context.Context) error {
		verbs = append(verbs, "reset")
		return nil
	}})
	explore(t, newRun(t), config, StopActions)
	if got := strings.Join(verbs, " "); got != "restart click click reset restart click click" {
		t.Error(got)
	}
}

func TestLeftoversSayWhy(t *testing.T) {
	crash := memory.Button{Label: "crash", Events: []ui.Event{{Kind: ui.Crash}}}
	app := &memory.App{Screens: []memory.Screen{screen("/", to("Log out"), to("ghost"), crash, to("next", 1)), screen("/next", crash, to("home", 0))}}
	run, crashes := newRun(t), 0
	explore(t, run, configure(app, func(ctx context.Context, action ui.Action, d ui.Driver) (ui.Outcome, error) {
		outcome, err := d.Do(ctx, action)
		if pressing(action, "crash") {
			crashes++
		}
		if pressing(action, "ghost") {
			err = ui.ErrMissed
		}
		return outcome, err
	}, Config{Actions: 100, StopAtComplete: true}), StopComplete)
	var got []string
	for _, left := range run.Unvisited() {
		got = append(got, left.Action+": "+left.Reason)
	}
	slices.Sort(got)
	want := []string{`click button "crash": unreachable`, `click button "ghost": unreachable`, `click button "log out": filtered`}
	if diff := cmp.Diff(want, got); diff != "" || crashes != 1 {
		t.Errorf("%d crashes; %s", crashes, diff)
	}
}

func TestQuestionsGetBothAnswers(t *testing.T) {
	app := &memory.App{Screens: []memory.Screen{screen("/", memory.Button{Label: "ask", Events: []ui.Event{{Kind: ui.Question}}})}}
	var answers []bool
	explore(t, newRun(t), configure(app, func(ctx context.Context, action ui.Action, d ui.Driver) (ui.Outcome, error) {
		if action.Target != nil {
			answers = append(answers, action.Dismiss)
		}
		return d.Do(ctx, action)
	}, Config{Actions: 10, StopAtComplete: true}), StopComplete)
	if !slices.Equal(answers, []bool{false, true}) {
		t.Errorf("dismissed: %v", answers)
	}
}

func TestForcedActionComesFirst(t *testing.T) {
	app := &memory.App{Screens: []memory.Screen{screen("/", to("other"), to("Continue", 1)), screen("/in", to("out", 0), to("stay"))}}
	g, err := guide.New(guide.Settings{Actions: []guide.Custom{{Step: guide.Step{Text: "Continue"}, Forced: true}}})
	if err != nil {
		t.Fatal(err)
	}
	run := newRun(t)
	explore(t, run, configure(app, func(ctx context.Context, action ui.Action, d ui.Driver) (ui.Outcome, error) {
		if pressing(action, "other") {
			t.Error("another action came before the forced one")
		}
		return d.Do(ctx, action)
	}, Config{Actions: 40, Guide: g}), StopActions)
	if p := run.Progress(); p.Transitions != 3 || p.Unvisited != 0 {
		t.Errorf("%+v", p)
	}
}

func TestForcedActionThatCannotBeDoneIsDropped(t *testing.T) {
	app := &memory.App{Screens: []memory.Screen{screen("/", to("other"), to("Continue"))}}
	g, err := guide.New(guide.Settings{Actions: []guide.Custom{{Step: guide.Step{Text: "Continue"}, Forced: true}}})
	if err != nil {
		t.Fatal(err)
	}
	explore(t, newRun(t), configure(app, func(ctx context.Context, action ui.Action, d ui.Driver) (ui.Outcome, error) {
		if pressing(action, "Continue") {
			return ui.Outcome{Observation: &ui.Observation{}, Events: []ui.Event{{Kind: ui.Crash}}}, nil
		}
		return d.Do(ctx, action)
	}, Config{Actions: 20, Guide: g}), StopActions)
}

func TestActionThatTakesTheAppDownIsGivenUp(t *testing.T) {
	app, tries := &memory.App{Screens: []memory.Screen{screen("/", to("kill"), to("stay"))}}, 0
	explore(t, newRun(t), configure(app, func(ctx context.Context, action ui.Action, d ui.Driver) (ui.Outcome, error) {
		if pressing(action, "kill") {
			tries++
			return ui.Outcome{}, ui.ErrUnreachable
		}
		return d.Do(ctx, action)
	}, Config{Actions: 20}), StopActions)
	if tries != maxClassFailures {
		t.Errorf("tried %d times", tries)
	}
}

// The door opens only for a visitor who has just pressed the key, which no state shows.
func TestRecordedPathIsReplayedWhenRoutesFail(t *testing.T) {
	app := &memory.App{Screens: []memory.Screen{
		screen("/", to("key", 1), to("door", 0)), screen("/", to("key", 1), to("door", 2)), screen("/", to("a", 0), to("b", 0), to("c", 0)),
	}}
	path := filepath.Join(t.TempDir(), "run.db")
	first := configure(app, nil, Config{Actions: 2})
	first.Legacy = &Legacy{scripts: []script{{cues: []cue{{action: restart.action}, {action: click("key")}, {action: click("door")}}}}}
	explore(t, open(t, path, identity.Settings{}), first, StopActions)
	run, doors := open(t, path, identity.Settings{}), 0
	explore(t, run, configure(app, func(ctx context.Context, action ui.Action, d ui.Driver) (ui.Outcome, error) {
		if pressing(action, "door") {
			doors++
		}
		return d.Do(ctx, action)
	}, Config{Actions: maxStateMisses + 3}), StopActions)
	if left := run.Progress().Unvisited; left > 2 {
		t.Errorf("%d actions are unvisited after %d tries of the door, want one behind it done", left, doors)
	}
}

func TestInputThatStallsTheServerIsNotSentAgain(t *testing.T) {
	form := func(location string) *ui.Observation {
		return &ui.Observation{Location: location, Widgets: []ui.Widget{{Locator: ui.Locator{Role: "button", Field: "run", Label: "Go"}}}}
	}
	empty, valid := offer.Offer{Verb: ui.Submit, Variant: "empty"}, offer.Offer{Verb: ui.Submit, Variant: "valid"}
	known := newExperience()
	first, second := known.send(form("/a"), empty), known.send(form("/a"), empty)
	if !known.awaited(form("/b"), empty) || known.stalled(form("/b"), empty) {
		t.Error("input that is on its way is not awaited")
	}
	known.send(form("/a"), valid)(ui.Outcome{Busy: true})
	first(ui.Outcome{Events: []ui.Event{{Kind: ui.Freeze, Exchange: &ui.Exchange{Method: "POST", Failure: ui.TimedOut}}}})
	if second(ui.Outcome{}); known.awaited(form("/b"), empty) {
		t.Error("input is awaited after its answers")
	}
	if !known.stalled(form("/b"), empty) || known.stalled(form("/b"), valid) {
		t.Errorf("stalls: %v", known.stalls)
	}
}

func click(label string) ui.Action {
	return ui.Action{Verb: ui.Click, Target: &ui.Target{Locator: ui.Locator{Role: "button", Label: label}}}
}

func TestWhichLinkOfAListIsFollowed(t *testing.T) {
	obs := &ui.Observation{Location: "/"}
	var offers []offer.Offer
	for i, link := range []string{"/pages?id=home&do=edit", "/pages?id=heron688", "/pages?id=help"} {
		obs.Widgets = append(obs.Widgets, ui.Widget{Locator: ui.Locator{Role: "link", Link: link}})
		offers = append(offers, offer.Offer{Widget: i, Verb: ui.Click})
	}
	known, rng := newExperience(), rand.New(rand.NewPCG(1, 1))
	known.visit("/pages?id=home")
	known.visit("/pages?id=news&do=edit#top")
	if known.fresh(obs, offers[:1]) || !known.fresh(obs, offers) {
		t.Error("only a link with a part that nobody has been to is fresh")
	}
	if read, deleted := known.leastTried(obs, offers, false, rng), known.leastTried(obs, offers, true, rng); read.Widget != 2 || deleted.Widget != 1 {
		t.Errorf("reads link %d and deletes link %d, want the app's own page and then the run's", read.Widget, deleted.Widget)
	}
}

func TestClocksAndTimingsAreNoCounts(t *testing.T) {
	if got := numbers("Items: 3, for 0.99. Saved fern554 at 10:42:07 in 0.0031 s (page: 12ms, db: 3 ms). Total 1.250."); !slices.Equal(got, []string{"3", "0.99", "1.250"}) {
		t.Errorf("got %q", got)
	}
}

func TestLinksBelowACopyOfAPageAreLeftAlone(t *testing.T) {
	var known copies
	filtered := func(location, text string) map[int]string {
		page := identity.Noted{Observation: &ui.Observation{Location: location}}
		for _, link := range []string{folderOf(location) + "usage/", "/shop", location + "#top"} {
			page.Widgets = append(page.Widgets, ui.Widget{Locator: ui.Locator{Role: "link", Link: link}})
		}
		known.filter(&page, text)
		return page.Filtered
	}
	got := []map[int]string{
		filtered("/doc/", "Manual"), filtered("/doc/?from=a/b", "Manual"), filtered("/doc/setup/", "Setting up"),
		filtered("/help/old/", "Manual"), filtered("/doc/usage/", "Manual"),
	}
	if diff := cmp.Diff([]map[int]string{nil, nil, nil, nil, {0: copied}}, got); diff != "" {
		t.Error(diff)
	}
}

func TestOutages(t *testing.T) {
	failing := func(from, until int64, cause error) hook {
		var calls atomic.Int64
		return func(ctx context.Context, action ui.Action, d ui.Driver) (ui.Outcome, error) {
			if n := calls.Add(1); n >= from && n < until {
				return ui.Outcome{}, cause
			}
			return d.Do(ctx, action)
		}
	}
	app, broken := memory.Generate(3, 9, 1), errors.New("broken")
	explore(t, newRun(t), configure(app, failing(3, 6, ui.ErrUnreachable), Config{Actions: 20}), StopActions)
	for _, from := range []int64{1, 5} {
		if _, err := newRun(t).Explore(t.Context(), configure(app, failing(from, 1000, broken), Config{})); !errors.Is(err, broken) {
			t.Errorf("a driver that fails from call %d on gives %v", from, err)
		}
	}
	if err := (outage{since: time.Now().Add(-lostAfter - time.Second)}).verdict(); !errors.Is(err, stop(StopTargetLost)) {
		t.Errorf("a run that ends in an outage gives %v", err)
	}
}
