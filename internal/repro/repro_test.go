package repro

import (
	"context"
	"encoding/json"
	"errors"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/rummage-test/rummage/extend"
	"github.com/rummage-test/rummage/internal/finding"
	"github.com/rummage-test/rummage/internal/input"
	"github.com/rummage-test/rummage/internal/oracle"
	"github.com/rummage-test/rummage/internal/store"
	"github.com/rummage-test/rummage/ui"
)

// A server holds the data of an app that is no web app: three windows, with
// notes that all clients share.
type server struct {
	mu             sync.Mutex
	notes          []string
	flips, replays int
	fixed, renamed bool
}

type client struct {
	*server
	tuned bool
	// fuse makes the next action throw, whatever it is.
	fuse   bool
	window string
	count  int
	seen   *ui.Observation
}

func (c *client) buttons() []string {
	switch c.window {
	case "counter":
		if c.renamed {
			return []string{"Home", "Increase", "Less"}
		}
		return []string{"Home", "More", "Less"}
	case "notes":
		return append([]string{"Home", "Add", "Print"}, c.notes...)
	}
	return []string{"Counter", "Notes", "Idle", "Timer", "Coin", "Fuse"}
}

func (c *client) Do(_ context.Context, a ui.Action) (out ui.Outcome, _ error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	throwIf := func(broken bool, message string) {
		if broken && !c.fixed {
			out.Events = append(out.Events, ui.Event{Kind: ui.Exception, Message: message})
		}
	}
	throwIf(c.fuse && a.Verb != ui.Restart, "went off")
	c.fuse = false
	label := ""
	if a.Target != nil {
		label = c.seen.Widgets[a.Target.Index].Label
	} else if a.Verb == ui.Restart {
		c.window, c.count = "home", 0
		c.replays++
	}
	switch label {
	case "", "Idle":
	case "Home", "Counter", "Notes":
		c.window = strings.ToLower(label)
	case "More":
		c.count++
		throwIf(c.count == 3, "overflow")
	case "Less":
		c.count = max(c.count-1, 0)
	case "Timer":
		throwIf(c.tuned, "too fast")
	case "Fuse":
		c.fuse = true
	case "Coin":
		c.flips++
		throwIf(c.flips%2 == 1, "tails")
	case "Add":
		for _, field := range a.Fields {
			if field.Target.Label == "Title" {
				throwIf(strings.Contains(field.Text, "%"), "bad title")
				c.notes = append(c.notes, field.Text)
			}
		}
	case "Print":
		throwIf(len(c.notes) > 0, strings.Join(append([]string{"no printer"}, input.Invented(strings.Join(c.notes[:min(len(c.notes), 1)], ""))...), " for "))
	default:
		throwIf(true, "cannot open")
	}
	c.seen = &ui.Observation{Location: c.window}
	for _, label := range c.buttons() {
		c.seen.Widgets = append(c.seen.Widgets, ui.Widget{Locator: ui.Locator{Role: "button", Label: label}})
	}
	for _, label := range []string{"Title", "Body"} {
		c.seen.Widgets = append(c.seen.Widgets, ui.Widget{Locator: ui.Locator{Role: "textbox", Label: label}})
	}
	out.Observation = c.seen
	return out, nil
}

func (c *client) Screenshot(context.Context, *ui.Target) (ui.Picture, error) {
	window := c.window
	return func() ([]byte, error) { return []byte(window), nil }, nil
}
func (c *client) Close() error { return nil }
func (c *client) Evaluate(context.Context, string) (json.RawMessage, error) {
	return nil, errors.ErrUnsupported
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (s *server) lab(reset bool) *Lab {
	set, _ := oracle.New(oracle.Settings{})
	lab := &Lab{
		NewOracle: set.NewOracle,
		Stock:     func(context.Context) (ui.Driver, error) { return &client{server: s}, nil },
		Tuned:     func(context.Context) (ui.Driver, error) { return &client{server: s, tuned: true}, nil },
	}
	if reset {
		lab.Reset = func(context.Context) error { s.notes = nil; return nil }
	}
	return lab
}

// steps takes the labels of buttons, and "Add=title" for the form.
func steps(labels ...string) (all []finding.Step) {
	target := func(role, label string) *ui.Target { return &ui.Target{Locator: ui.Locator{Role: role, Label: label}} }
	for _, label := range labels {
		action := ui.Action{Verb: ui.Click, Target: target("button", label)}
		if title, ok := strings.CutPrefix(label, "Add="); ok {
			action = ui.Action{Verb: ui.Submit, Target: target("button", "Add"), Fields: []ui.Action{
				{Verb: ui.Type, Target: target("textbox", "Title"), Text: title}, {Verb: ui.Type, Target: target("textbox", "Body"), Text: "text"},
			}}
		}
		all = append(all, finding.Step{Action: action})
	}
	return all
}

func labels(trace *finding.Trace) string {
	var all []string
	for _, step := range trace.Steps {
		label := string(step.Verb)
		if step.Target != nil {
			label = step.Target.Label
		}
		for _, field := range step.Fields {
			label += "=" + field.Text
		}
		all = append(all, label)
	}
	return strings.Join(all, " ")
}

func traceTo(message string, steps []finding.Step) *finding.Trace {
	return &finding.Trace{Fault: finding.Expected{Oracle: oracle.Exception, Signature: "exception | " + message}, Steps: steps}
}

// scripts holds each worker's steps, and is their History.
type scripts [][]finding.Step

func (s scripts) Trail(id finding.StepID) []finding.Step { return s[id.Worker][:id.Seq] }

// Shortest knows that the steps in the first window change nothing.
func (s scripts) Shortest(id finding.StepID, keep int) []finding.Step {
	if trail := s.Trail(id); trail[len(trail)-1].Target.Label == "Idle" {
		return trail[len(trail)-keep:]
	}
	return s.Trail(id)
}

func (s scripts) Writes(id finding.StepID) (writes []Write) {
	for worker := range id.Worker {
		for i, step := range s[worker] {
			if step.Verb == ui.Submit {
				writes = append(writes, Write{finding.StepID{Worker: worker, Seq: i + 1}, step})
			}
		}
	}
	return writes
}

// confirmer returns a process of the run in file, and the exploring that follows the scripts.
func (s scripts) confirmer(t *testing.T, file string, app *server, lab *Lab) (*Confirmer, func(context.Context) error) {
	st, err := store.Open(t.Context(), file, "")
	must(t, err)
	t.Cleanup(func() { _ = st.Close() })
	collector := finding.NewCollector(st, finding.Options{NewOracle: lab.NewOracle})
	return &Confirmer{Lab: lab, Collector: collector, History: s, Workers: 4, Afterwards: true}, func(ctx context.Context) error {
		for worker, script := range s {
			w, c := collector.Watcher(worker), &client{server: app, tuned: true}
			for seq, step := range slices.Concat([]finding.Step{{Action: ui.Action{Verb: ui.Restart}}}, script) {
				action, err := bind(c.seen, step)
				must(t, err)
				out, _ := c.Do(ctx, action)
				must(t, w.Step(ctx, seq, extend.Step{Action: action, After: out}))
			}
		}
		return nil
	}
}

func (s scripts) run(t *testing.T, reset bool) map[string]finding.Finding {
	app := new(server)
	c, explore := s.confirmer(t, filepath.Join(t.TempDir(), "run.db"), app, app.lab(reset))
	_, err := c.During(t.Context(), explore)
	must(t, err)
	found := map[string]finding.Finding{}
	for _, f := range c.Collector.Findings() {
		found[f.Message] = f
	}
	return found
}

func TestRandomWalksShrinkToTheMinimum(t *testing.T) {
	for seed := range uint64(40) {
		app, rng := new(server), rand.New(rand.NewPCG(seed, 0))
		c := &client{server: app}
		out, _ := c.Do(t.Context(), ui.Action{Verb: ui.Restart})
		var walk []finding.Step
		for len(out.Events) == 0 {
			i := rng.IntN(3)
			walk = append(walk, finding.Step{Action: ui.Action{Verb: ui.Click, Target: c.seen.Target(i)}})
			out, _ = c.Do(t.Context(), walk[len(walk)-1].Action)
		}
		trace, finished, err := app.lab(false).Shrink(t.Context(), t.Context(), traceTo("overflow", walk))
		must(t, err)
		if got := labels(trace); got != "Counter More More More" || !finished || app.replays > 60 {
			t.Errorf("seed %d: %d steps became %q in %d replays", seed, len(walk), got, app.replays)
		}
	}
}

func TestALongTraceIsShrunkFromItsEnd(t *testing.T) {
	lost := slices.Concat(steps("Idle", "No such button"), slices.Repeat(steps("Notes", "Home"), 200), steps("Counter", "More", "More", "More"))
	app := new(server)
	trace, _, err := app.lab(false).Shrink(t.Context(), t.Context(), traceTo("overflow", lost))
	if must(t, err); labels(trace) != "Counter More More More" || app.replays > 10 {
		t.Errorf("got %q in %d replays", labels(trace), app.replays)
	}
}

// uncounting is a history whose model, like any, does not tell one count from another.
type uncounting struct{ scripts }

func (uncounting) Shortest(finding.StepID, int) []finding.Step { return steps("Counter", "More") }

func TestAFaultOfACountIsTriedByRepeatingItsStep(t *testing.T) {
	app, run := new(server), scripts{steps("Counter", "More", "Home", "Notes", "Home", "Counter", "More", "Home", "Idle", "Counter", "More")}
	j := job{lab: app.lab(false), history: uncounting{run}}
	j.Trace, j.Sightings = traceTo("overflow", run[0]), []finding.StepID{{Seq: len(run[0])}}
	ways := madeBefore(&j.Finding, j.history).ways(&j.Finding, nil, nil)
	result, err := j.lab.trial(t.Context(), j.Trace.With(ways[slices.IndexFunc(ways, func(w []finding.Step) bool { return len(w) > 2 })]), false)
	if must(t, err); labels(j.Trace.With(result.Steps)) != "Counter More More More" {
		t.Errorf("got %q", labels(j.Trace.With(result.Steps)))
	}
}

func TestFindingsAreConfirmedAndSimplified(t *testing.T) {
	t.Parallel()
	found := scripts{steps("Idle", "Counter", "Home", "Notes", "Add=a long title that holds 100% of the trouble")}.run(t, true)
	f := found["bad title"]
	if got := labels(f.Trace); got != "Notes Add=%" || f.Hits != 3 || f.Status != finding.Reproduced || !f.Shrunk || f.Trace.NeedsData || len(f.Pictures) != 3 {
		t.Errorf("got %q, %+v", got, f)
	}
}

func TestTraceMakesTheDataOfOtherWorkers(t *testing.T) {
	t.Parallel()
	run := scripts{steps("Idle", "Notes", "Add=groceries"), steps("Notes", "Print", "groceries")}
	for _, reset := range []bool{true, false} {
		found := run.run(t, reset)
		want := map[string]string{"cannot open": "Notes Add=groceries groceries", "no printer": "Notes Add=groceries Print"}
		if !reset {
			want["no printer"] = "Notes Print" // Nothing shows that it needs the note.
		}
		for message, f := range found {
			if got := labels(f.Trace); got != want[message] || f.Trace.NeedsData == reset || len(found) != 2 {
				t.Errorf("reset %t, %s: got %q, %+v", reset, message, got, f)
			}
		}
	}
}

func TestTraceMakesTheDataThatItsFaultShows(t *testing.T) {
	t.Parallel()
	f := scripts{steps("Idle", "Notes", "Add=heron688"), steps("Notes", "Print")}.run(t, false)["no printer for heron688"]
	if got := labels(f.Trace); got != "Notes Add=heron688 Print" || f.Status != finding.Reproduced {
		t.Errorf("got %q, %+v", got, f)
	}
}

func TestTraceThatLacksItsDataIsNotReproduced(t *testing.T) {
	t.Parallel()
	app := &server{notes: []string{"heron688"}}
	c, explore := scripts{steps("Notes", "heron688")}.confirmer(t, filepath.Join(t.TempDir(), "run.db"), app, app.lab(false))
	_, err := c.During(t.Context(), explore)
	must(t, err)
	if f := c.Collector.Findings()[0]; f.Status != finding.Unconfirmed || f.Hits == 0 || !strings.Contains(f.Reliability(), "do not make (heron688)") {
		t.Errorf("got %s, %+v", f.Reliability(), f)
	}
}

func TestLongSearchGivesWayToAFindingWithNoTurn(t *testing.T) {
	app := new(server)
	c := Confirmer{Lab: app.lab(false), Workers: 2, Deadline: time.Now().Add(time.Hour)}
	c.plan(t.Context())
	long, running := &job{lab: c.Lab, listed: true, started: time.Now()}, confirming
	long.Trace, long.running = traceTo("overflow", steps("Idle", "Counter", "More", "More", "More")), &running
	c.jobs = []*job{long, {listed: true}}
	if must(t, long.find(t.Context(), nil, c.pause)); app.replays > 1 || long.missed == nil {
		t.Errorf("the search took %d replays first", app.replays)
	}
	c.jobs[1].asked = time.Now()
	if must(t, long.find(t.Context(), nil, c.pause)); labels(long.Trace) != "Counter More More More" || long.Hits != 1 {
		t.Errorf("got %q, %+v", labels(long.Trace), long.Verdict)
	}
}

func TestFaultOfTheFastClockDoesNotFail(t *testing.T) {
	t.Parallel()
	if f := (scripts{steps("Timer")}).run(t, false)["too fast"]; !f.FastClock || f.Status != finding.Unconfirmed || (finding.Policy{}).Fails(f) {
		t.Errorf("got %+v", f)
	}
}

func TestFaultThatComesSometimesIsFlaky(t *testing.T) {
	t.Parallel()
	if f := (scripts{steps("Coin")}).run(t, false)["tails"]; f.Status != finding.Flaky || f.Tries != 3 || f.FastClock {
		t.Errorf("got %+v", f)
	}
}

func TestLateFaultIsNotBlamedOnTheNextStep(t *testing.T) {
	t.Parallel()
	if f := (scripts{steps("Fuse", "Idle")}).run(t, false)["went off"]; labels(f.Trace) != "Fuse" || !f.Trace.Fault.Late || f.Status != finding.Reproduced {
		t.Errorf("got %q, %+v", labels(f.Trace), f)
	}
}

func TestOneProcessConfirmsAFinding(t *testing.T) {
	t.Parallel()
	file, apps := filepath.Join(t.TempDir(), "run.db"), []*server{{}, {}}
	var all sync.WaitGroup
	for _, app := range apps {
		c, explore := scripts{steps("Counter", "More", "More", "More")}.confirmer(t, file, new(server), app.lab(false))
		all.Go(func() {
			if _, err := c.During(t.Context(), explore); err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
	if (apps[0].replays == 0) == (apps[1].replays == 0) {
		t.Errorf("the processes replayed %d and %d times", apps[0].replays, apps[1].replays)
	}
}

func TestExploringIsCutShort(t *testing.T) {
	t.Parallel()
	for _, want := range []Cut{CutByFinding, CutForTime} {
		app := new(server)
		c, explore := scripts{steps("Counter", "More", "More", "More")}.confirmer(t, filepath.Join(t.TempDir(), "run.db"), app, app.lab(false))
		if c.Deadline = time.Now().Add(4 * time.Second); want == CutByFinding {
			c.Deadline, c.Policy.FailFast, c.Afterwards = time.Time{}, true, false
		}
		cut, err := c.During(t.Context(), func(ctx context.Context) error {
			must(t, explore(ctx))
			<-ctx.Done()
			return ctx.Err()
		})
		if f := c.Collector.Findings()[0]; cut != want || err != nil || f.Status != finding.Reproduced {
			t.Errorf("got cut %d, %v, %+v", cut, err, f)
		}
	}
}

func TestReplaysKeepToTheirBudget(t *testing.T) {
	c := Confirmer{Workers: 2, Deadline: time.Now().Add(time.Hour)}
	c.plan(t.Context())
	c.began = c.began.Add(-50 * time.Minute)
	var got []string
	for _, c.spent = range []time.Duration{0, 22 * time.Minute, 28 * time.Minute, 30 * time.Minute} {
		names := ""
		for s, name := range []string{"confirm ", "shrink ", "repeat "} {
			if c.affords(stage(s)) {
				names += name
			}
		}
		got = append(got, names)
	}
	if diff := cmp.Diff([]string{"confirm shrink repeat ", "confirm shrink ", "confirm ", ""}, got); diff != "" {
		t.Error(diff)
	}
}

func TestWhenReplaysBegin(t *testing.T) {
	c := Confirmer{Lab: new(Lab), Workers: 2, Deadline: time.Now().Add(time.Minute)}
	c.plan(t.Context())
	for _, name := range []string{oracle.Hang, oracle.Hang, oracle.HTTP, oracle.HTTP, oracle.HTTP} {
		c.jobs = append(c.jobs, &job{Finding: finding.Finding{Oracle: name}, listed: true})
	}
	begun := func() (names []string) {
		for j, _ := c.next(); j != nil; j, _ = c.next() {
			names = append(names, j.Oracle)
		}
		return names
	}
	early := begun()
	c.opens = c.began
	later := begun()
	c.Deadline = time.Now().Add(hangReplay - time.Second)
	if diff := cmp.Diff([][]string{nil, {oracle.HTTP, oracle.HTTP}, {oracle.Hang}}, [][]string{early, later, begun()}); diff != "" {
		t.Error(diff)
	}
	// The replays under way count, and end when the quarter is spent.
	c.jobs[2].started = time.Now().Add(-c.budget)
	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	if c.keepBudget(ctx, stop); !errors.Is(ctx.Err(), context.Canceled) {
		t.Error("the replays went on")
	}
}

func TestReplay(t *testing.T) {
	t.Parallel()
	trace := traceTo("overflow", steps("Counter", "More", "More", "More"))
	for app, want := range map[*server]string{
		{}:              "hit",
		{fixed: true}:   "gone",
		{renamed: true}: `cannot follow step 2 (Click the "More" button): there is no button "More" at counter (it has "Home", "Increase", "Less")`,
	} {
		result, err := app.lab(false).Replay(t.Context(), trace, nil)
		must(t, err)
		got := "gone"
		if result.Hit {
			got = "hit"
		} else if result.Diverged != nil {
			got = result.Diverged.String()
		}
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestAFormThatLacksAFieldIsNoFix(t *testing.T) {
	t.Parallel()
	trace := traceTo("bad title", steps("Notes", "Add=100%"))
	trace.Steps[1].Fields[0].Target.Label = "Subject"
	result, err := new(server).lab(false).Replay(t.Context(), trace, nil)
	if must(t, err); result.Diverged == nil || !strings.Contains(result.Diverged.Reason, `lacks the "Subject" field`) {
		t.Errorf("diverged %v", result.Diverged)
	}
}

func TestFailFastWaitsForTheVerdict(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		button, failOn string
		want           Cut
	}{{"Timer", "", NotCut}, {"Coin", "reproduced", NotCut}, {"Coin", "", CutByFinding}} {
		app := new(server)
		confirmer, explore := scripts{steps(c.button)}.confirmer(t, filepath.Join(t.TempDir(), "run.db"), app, app.lab(false))
		confirmer.Policy = finding.Policy{FailFast: true, FailOn: c.failOn}
		cut, err := confirmer.During(t.Context(), func(ctx context.Context) error {
			must(t, explore(ctx))
			for ctx.Err() == nil && (c.want != NotCut || !slices.ContainsFunc(confirmer.Collector.Findings(), func(f finding.Finding) bool { return f.Settled })) {
				time.Sleep(lookForWork)
			}
			return nil
		})
		if cut != c.want || err != nil {
			t.Errorf("%+v: got cut %d, %v", c, cut, err)
		}
	}
}

// A walled client has a write to another host blocked at each click.
type walled struct {
	*client
	address string
}

func (w walled) Do(ctx context.Context, a ui.Action) (ui.Outcome, error) {
	out, err := w.client.Do(ctx, a)
	if a.Verb == ui.Click {
		out.Events = append(out.Events, ui.Event{Kind: ui.Blocked, Foreign: true, Message: "--allow api.test permits it", Exchange: &ui.Exchange{Method: "POST", URL: w.address, Resource: "api"}})
	}
	return out, err
}

func TestABlockedWriteIsNoFix(t *testing.T) {
	for address, lost := range map[string]bool{"https://api.test/orders": true, "https://api.test/collect": false} {
		s := new(server)
		lab := s.lab(false)
		lab.Stock = func(context.Context) (ui.Driver, error) { return walled{&client{server: s}, address}, nil }
		result, err := lab.Replay(t.Context(), traceTo("refused", steps("Idle")), nil)
		must(t, err)
		if d := result.Diverged; lost != (d != nil) || lost && !strings.Contains(d.Reason, "--allow api.test") {
			t.Errorf("%s: diverged %v", address, d)
		}
	}
}
