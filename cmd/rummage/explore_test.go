//go:build linux

package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestAFaultExitsWithOne(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	app := newSite(t, map[string]string{
		"/":     `<a href="/cart">Cart</a>`,
		"/cart": `<a href="/">Home</a> <button onclick="null.total">Pay</button>`,
	})
	c := u.explore(app.URL, "out", "--stop-at-complete")
	c.expect(1, "changes and deletes", "1 finding", "Pay", "rummage replay out/findings/")
	if strings.Contains(c.stdout.String(), "Exploring") || strings.Contains(c.stdout.String()+c.stderr.String(), "\x1b") {
		t.Errorf("stdout holds progress, or a pipe got styles:\n%s", &c.stdout)
	}
	var fields map[string]any
	must(0, json.Unmarshal(must(os.ReadFile(filepath.Join(u.dir, "out", "summary.json"))), &fields))
	for _, key := range strings.Fields("format target strategy seed workers seconds actions states transitions unvisited stop_reason findings") {
		if fields[key] == nil {
			t.Errorf("summary.json has no %s", key)
		}
	}
	s := u.summary("out")
	if f := s.Findings[0]; s.StopReason != "complete" || s.States != 2 || f.Oracle != "exception" || f.URL != app.URL+"/cart" || f.Steps != 2 || f.Status != "reproduced" {
		t.Errorf("got %+v", s)
	}
	u.expectNothingLeft()

	app.Close()
	u.start("report", "out").expect(1, "Pay", s.Findings[0].ID)
	u.start("report", "--store", "out/run.db", "--out", "again").expect(1)
	must(os.Stat(filepath.Join(u.dir, "again", s.Findings[0].Trace)))
	states := strings.Split(u.start("report", "out", "--states").expect(0, "/cart"), "\n")
	home, cart := strings.Fields(states[1])[0], strings.Fields(states[2])[0]
	u.start("report", "out", "--state", cart[:6]).expect(0, `button "pay"`, "→ "+home)
	u.start("report", "out", "--state", home, "--state", cart).expect(0, "Only in "+cart, `button "pay"`)
	u.write("by-scope.yaml", "identity: {properties: [scope]}")
	u.start("report", "out", "--config", "by-scope.yaml").expect(1, " 1 state,")
}

func TestARunThatTestedNothingExitsWithTwo(t *testing.T) {
	t.Parallel()
	t.Run("no controls", func(t *testing.T) {
		u := newUser(t)
		u.explore(newSite(t, map[string]string{"/": "<p>Nothing here</p>"}).URL, "out", "--actions", "2").expect(2, "never showed a control")
	})
	t.Run("a required route", func(t *testing.T) {
		u := newUser(t)
		u.write("rummage.yaml", "require: [/team, /admin/*]")
		output := u.explore(newSite(t, sound).URL, "out", "--stop-at-complete").expect(2, "route /admin/* was not reached")
		if strings.Contains(output, "route /team") || len(u.summary("out").Problems) != 1 {
			t.Errorf("got:\n%s", output)
		}
	})
	t.Run("the app goes away", func(t *testing.T) {
		u, app := newUser(t), newSite(t, sound)
		c := u.explore(app.URL, "out", "--time", "20s")
		u.eventually("the run is under way", func() bool { return len(app.requests()) > 2 })
		app.Close()
		c.expect(2, "stopped answering")
		if s := u.summary("out"); s.StopReason != "target-lost" || len(s.Findings) > 0 {
			t.Errorf("got %+v", s)
		}
	})
}

func TestCtrlCKeepsTheResultsAndResumeGoesOn(t *testing.T) {
	t.Parallel()
	u, app := newUser(t), newSite(t, sound)
	c := u.explore(app.URL, "out")
	u.eventually("the run is under way", func() bool { return len(app.requests()) > 5 })
	must(0, c.Process.Signal(os.Interrupt))
	c.expect(0, "interrupted", "No findings")
	first := u.summary("out")
	if first.StopReason != "interrupted" || first.Actions == 0 {
		t.Errorf("got %+v", first)
	}
	u.expectNothingLeft()

	u.explore(newSite(t, sound).URL, "out", "--resume").expect(2, "target", app.URL)
	u.write("other.yaml", "identity: {properties: [role]}")
	u.explore(app.URL, "out", "--resume", "--config", "other.yaml").expect(2, "identity")
	u.start("explore", "--resume", "--out", "out", "--offline", "--workers", "1", "--actions", "5").expect(0)
	if s := u.summary("out"); s.Actions != 5 || s.TotalActions != first.Actions+5 || s.States < first.States {
		t.Errorf("after %+v, resuming gave %+v", first, s)
	}
}

func TestKillLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.write("rummage.yaml", "target: http://127.0.0.1:{port}\nstart: '"+must(os.Executable())+" demo --serve --no-faults --port {port}'")
	c := u.start("explore", "--offline", "--workers", "2", "--out", "out")
	u.eventually("steps are stored", func() bool {
		report := u.start("report", "out", "--states")
		return report.Wait() == nil && strings.Count(report.stdout.String(), "\n") > 2
	})
	u.eventually("each worker has its own instance", func() bool {
		running := strings.Join(u.processes(), "\n")
		ports := regexp.MustCompile(`--port \d+`).FindAllString(running, -1)
		return len(slices.Compact(slices.Sorted(slices.Values(ports)))) >= 2 && strings.Contains(running, "--type=renderer")
	})
	must(0, c.Process.Signal(syscall.SIGKILL))
	c.expect(-1)
	u.expectNothingLeft()
	u.start("report", "out").expect(0, "interrupted")
	if u.summary("out").Actions == 0 {
		t.Error("the killed run kept no action")
	}
}

func TestASeedRepeatsARun(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	var runs [3][]string
	for i, seed := range []string{"7", "7", "8"} {
		app := newSite(t, sound)
		u.start("explore", app.URL, "--offline", "--workers", "1", "--actions", "15", "--seed", seed).expect(0, "15 actions")
		runs[i] = app.requests()
	}
	if diff := cmp.Diff(runs[0], runs[1]); diff != "" || slices.Equal(runs[0], runs[2]) {
		t.Errorf("one seed differs, or two agree: %s", diff)
	}
}

func TestSequencesResetTheApp(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.write("app/rummage.yaml", "reset: echo reset >> resets")
	u.explore(newSite(t, sound).URL, "out", "--config", "app/rummage.yaml", "--sequences", "3", "--sequence-actions", "2").expect(0, "6 actions")
	if got := string(must(os.ReadFile(filepath.Join(u.dir, "app", "resets")))); got != strings.Repeat("reset\n", 3) {
		t.Errorf("three sequences had %q", got)
	}
}

func TestEachWorkerGetsItsOwnTarget(t *testing.T) {
	t.Parallel()
	u, a, b := newUser(t), newSite(t, sound), newSite(t, sound)
	c := u.start("explore", a.URL, b.URL, "--offline", "--out", "out")
	u.eventually("both are explored", func() bool { return min(len(a.requests()), len(b.requests())) > 3 })
	must(0, c.Process.Signal(syscall.SIGTERM))
	c.expect(0, "with 2 workers")
	if s := u.summary("out"); s.States > len(sound) {
		t.Errorf("two copies of %d pages gave %d states", len(sound), s.States)
	}
}
