package finding

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rummage-test/rummage/extend"
	"github.com/rummage-test/rummage/internal/oracle"
	"github.com/rummage-test/rummage/internal/store"
	"github.com/rummage-test/rummage/ui"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// process returns a collector with a connection of its own to the store in file.
func process(t *testing.T, file string, baseline *Baseline) *Collector {
	t.Helper()
	st, err := store.Open(context.Background(), file, "")
	must(t, err)
	t.Cleanup(func() { _ = st.Close() })
	set, err := oracle.New(oracle.Settings{})
	must(t, err)
	return NewCollector(st, Options{Target: "http://localhost:3000", NewOracle: set.NewOracle, Baseline: baseline})
}

func target(role, label string) *ui.Target {
	return &ui.Target{Locator: ui.Locator{Role: role, Label: label}}
}

func click(label string, events ...ui.Event) extend.Step {
	return extend.Step{
		Action: ui.Action{Verb: ui.Click, Target: target("button", label)},
		After:  ui.Outcome{Observation: &ui.Observation{Location: "/shop"}, Events: events},
	}
}

var (
	thrown = ui.Event{Kind: ui.Exception, Message: "Error: <b>]]>&\x1b[2J {0} [x](y)", Stack: []ui.Frame{{Function: "pay", File: "src/my cart.ts", Line: 7, Column: 3}}}
	failed = ui.Event{Kind: ui.Response, Exchange: &ui.Exchange{Method: "POST", URL: "/pay", Resource: "api", Status: 500, Request: "n=1", Response: "<html><head><title>x</title></head><p>Sorry</p>"}}
	logged = ui.Event{Kind: ui.Log, Message: "ERROR card is nil"}
	shared = ui.Event{Kind: ui.Log, Message: logged.Message, Shared: true}
)

func take(t *testing.T, c *Collector, worker int, steps ...extend.Step) {
	t.Helper()
	w := c.Watcher(worker)
	for seq, step := range steps {
		must(t, w.Step(t.Context(), seq, step))
	}
	must(t, c.Sync(t.Context()))
}

func TestAnyProcessLoadsTheWholeRun(t *testing.T) {
	file := filepath.Join(t.TempDir(), "run.db")
	a, b := process(t, file, nil), process(t, file, nil)
	restart := click("")
	restart.Action = ui.Action{Verb: ui.Restart}
	take(t, a, 0, click("Old"), restart, click("Cart"), click("Pay", thrown), click("Pay", thrown))
	take(t, b, 1, click("Pay", thrown))

	f := b.Findings()[0]
	if won, err := b.Claim(t.Context(), f.ID); !won || err != nil {
		t.Fatal(won, err)
	}
	if won, _ := a.Claim(t.Context(), f.ID); won {
		t.Error("two processes hold one finding")
	}
	f.Hits, f.Tries = 2, 3
	must(t, b.Update(t.Context(), &f, [][]byte{[]byte("one"), nil, []byte("end")}))

	reader, dir := process(t, file, nil), t.TempDir()
	must(t, reader.Load(t.Context()))
	must(t, reader.Write(t.Context(), dir, Policy{}, nil))
	all := reader.Findings()
	if len(all) != 1 || all[0].Count != 3 || all[0].Status != Flaky {
		t.Fatalf("got %+v", all)
	}
	trace, err := ReadTrace(filepath.Join(dir, all[0].TracePath()))
	must(t, err)
	if diff := cmp.Diff([]string{`Click the "Cart" button`, `Click the "Pay" button`}, trace.Words()); diff != "" {
		t.Error(diff)
	}
	if picture, _ := os.ReadFile(filepath.Join(dir, f.Folder(), "fault.jpg")); string(picture) != "end" {
		t.Errorf("the last picture is %q", picture)
	}
}

func TestSymptomThatReachedAnotherWorkerIsNoFinding(t *testing.T) {
	c := process(t, filepath.Join(t.TempDir(), "run.db"), nil)
	take(t, c, 0, click("Help", shared))
	take(t, c, 1, click("Pay", failed, shared))
	all := c.Findings()
	if len(all) != 1 {
		t.Fatalf("got %+v", all)
	}
	want := `1. Click the "Pay" button
Request:  POST /pay n=1
Response: 500 Sorry
Also:     ERROR card is nil (log)
$ rummage replay 'my run/findings/` + all[0].ID + `/trace.json'`
	if diff := cmp.Diff(want, all[0].Describe("my run")); diff != "" {
		t.Error(diff)
	}
}

func TestASharedEntryIsBlamedOnTheLikeliestStep(t *testing.T) {
	get := func(page string, events ...ui.Event) extend.Step {
		return click(page, append(events, ui.Event{Kind: ui.Response, Exchange: &ui.Exchange{Method: "GET", URL: "/" + page, Resource: "document", Status: 200}})...)
	}
	for name, c := range map[string]struct {
		bystander, culprit []extend.Step
	}{
		"its first time":     {[]extend.Step{get("home"), get("home"), get("home", shared)}, []extend.Step{get("order", shared)}},
		"named in the entry": {[]extend.Step{get("home", shared)}, []extend.Step{get("card", shared)}},
		"with it each time":  {[]extend.Step{get("home", shared), get("help", shared)}, []extend.Step{get("order", shared), get("order", shared)}},
		"alone once":         {[]extend.Step{get("card", shared)}, []extend.Step{get("order"), get("order"), get("order", logged)}},
	} {
		collector := process(t, filepath.Join(t.TempDir(), "run.db"), nil)
		take(t, collector, 0, c.bystander...)
		take(t, collector, 1, c.culprit...)
		f := collector.Findings()[0]
		if last := f.Trace.Steps[f.Trace.Len()-1].Target.Label; last != c.culprit[0].Action.Target.Label || f.Sightings[0].Worker != 1 {
			t.Errorf("%s: blamed %q, and has the sightings %v", name, last, f.Sightings)
		}
	}
}

func TestReportsForCIAreValid(t *testing.T) {
	dir := t.TempDir()
	baseline := new(Baseline)
	baseline.Accept(Acceptance{ID: oracle.ID("http | POST /pay")})
	c := process(t, filepath.Join(dir, "run.db"), baseline)
	take(t, c, 0, click("A", thrown), click("B", failed), click("C", logged))
	for _, trouble := range []error{nil, errors.New("the app was lost")} {
		must(t, c.Write(t.Context(), dir, Policy{}, trouble))
		for _, check := range []*exec.Cmd{
			exec.Command("xmllint", "--noout", "--schema", "../../node_modules/mocha-junit-reporter/test/resources/jenkins-junit.xsd", filepath.Join(dir, JUnitFile)),
			exec.Command("node", "testdata/validate-sarif.js", filepath.Join(dir, SARIFFile)),
		} {
			if out, err := check.CombinedOutput(); err != nil {
				t.Errorf("%s: %v\n%s", check, err, out)
			}
		}
	}
	for file, wants := range map[string][]string{
		JUnitFile: {`tests="4" failures="2" errors="1" skipped="1"`},
		SARIFFile: {`"uri": "src/my%20cart.ts"`, `"startLine": 7`, `"suppressions"`, `{{0}}`, `"executionSuccessful": false`},
	} {
		text, _ := os.ReadFile(filepath.Join(dir, file))
		for _, want := range wants {
			if !strings.Contains(string(text), want) {
				t.Errorf("%s lacks %s:\n%s", file, want, text)
			}
		}
	}
}

func TestOnlyTheFirstHangNeedsNoReplay(t *testing.T) {
	c := &Collector{entries: map[string]*entry{}}
	for i, hits := range []int{0, 0, 1} {
		c.order = append(c.order, &entry{Finding: Finding{ID: strings.Repeat("x", i), Oracle: "hang", Trace: new(Trace), Verdict: Verdict{Hits: hits, Tries: hits}}})
	}
	if f := c.Findings(); len(f) != 2 || f[0].ID != "" || f[1].ID != "xx" {
		t.Errorf("got %+v", f)
	}
}

func TestPolicy(t *testing.T) {
	strict := Policy{FailOn: "Reproduced"}
	for _, c := range []struct {
		policy Policy
		f      Finding
		fails  bool
	}{
		{Policy{}, Finding{Status: Unconfirmed}, true},
		{Policy{}, Finding{Status: Reproduced, Accepted: true}, false},
		{Policy{}, Finding{Status: Unconfirmed, Verdict: Verdict{FastClock: true}}, false},
		{strict, Finding{Status: Flaky}, false},
		{strict, Finding{Status: Reproduced}, true},
	} {
		if c.policy.Fails(c.f) != c.fails {
			t.Errorf("%+v with %+v: want fails=%t", c.f, c.policy, c.fails)
		}
	}
	if _, err := (Policy{FailOn: "some"}).Load(); err == nil {
		t.Error("an unknown value was accepted")
	}
}

func TestDamagedTraces(t *testing.T) {
	const fault = `{"format":1,"fault":{"oracle":"http","signature":"s"},` + "\n"
	for text, want := range map[string]string{
		``:                                      "line 1",
		`[]`:                                    "cannot be a JSON array",
		`{"name":"x"}`:                          `no "format"`,
		`{"format":2,"new":1}`:                  "Upgrade",
		`{"format":1,"steps":[]}`:               `"fault" lacks`,
		fault + `"steps":[{"verb"`:              "line 2",
		fault + `"steps":3}`:                    `line 2: "steps"`,
		fault + `"stpes":[]}`:                   `"stpes"`,
		fault + `"steps":null}`:                 `no "steps"`,
		fault + `"steps":[{"verb":"click"}]}`:   `step 1 is a click with no "target"`,
		fault + `"steps":[{"verb":"explode"}]}`: `unknown verb "explode"`,
		fault + `"steps":[{"verb":"back"},{"verb":"submit","target":{"role":"button"},"fields":[{"verb":"upload","target":{"role":"file"}}]}]}`: "step 2 field 1",
		strings.Repeat("[", 1e6): "depth",
	} {
		file := filepath.Join(t.TempDir(), "trace.json")
		must(t, os.WriteFile(file, []byte(text), 0o600))
		if _, err := ReadTrace(file); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), file) {
			t.Errorf("%.80s: got %v, want %q", text, err, want)
		}
	}
}

func TestBaselineAsAnEditorSavesIt(t *testing.T) {
	file := filepath.Join(t.TempDir(), "baseline.json")
	must(t, os.WriteFile(file, []byte("\ufeff{\"format\": 1,\r\n\r\n\"findings\": [{\"id\": \"FF\"}, {\"id\": \"aa \"}]}\r\n"), 0o600))
	b, err := ReadBaseline(file)
	must(t, err)
	if !b.Accepts("ff") || !b.Accepts("aa") || b.Accepts("bb") || b.Accept(Acceptance{ID: "aa"}) {
		t.Errorf("got %+v", b)
	}
}

func TestSay(t *testing.T) {
	name, row := target("textbox", "Name"), target("button", "Delete")
	row.Context, row.Nth = "Blue mug", 1
	for want, action := range map[string]ui.Action{
		`Type "Ann" into the "Name" field, type the secret password into the "Name" field, then click the "Save" button`: {
			Verb: ui.Submit, Target: target("button", "Save"),
			Fields: []ui.Action{{Verb: ui.Type, Target: name, Text: "Ann"}, {Verb: ui.Type, Target: name, Secret: "password"}},
		},
		`Clear the "Name" field, then press Enter`:                                 {Verb: ui.Submit, Target: name, Fields: []ui.Action{{Verb: ui.Type, Target: name}}},
		`Click the "Delete" button in the row "Blue mug", and cancel the question`: {Verb: ui.Click, Target: row, Dismiss: true},
		`Type "xxxxxxxxxxxxxxxxxxxx…" (500 characters) into the "Name" field`:      {Verb: ui.Type, Target: name, Text: strings.Repeat("x", 500)},
		`Press Escape`: {Verb: ui.Press, Text: "Escape"},
		`Join a room`:  {Verb: "fire", Text: "join a room", Payload: []byte("1")},
	} {
		if got := Say(action); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestSARIFPaths(t *testing.T) {
	for file, want := range map[string]string{"/.next/a%20b.js?v=1": ".next/a%20b.js", "../../src/a b.ts": "src/a%20b.ts"} {
		f := Finding{Evidence: Evidence{Event: &ui.Event{Stack: []ui.Frame{{File: file}}}}}
		if got := f.sarifLocation("run")["artifactLocation"].(object)["uri"]; got != want {
			t.Errorf("%s became %s", file, got)
		}
	}
}
