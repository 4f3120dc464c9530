//go:build linux

package main

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rummage-test/rummage/internal/driver/desktop/desktoptest"
)

func TestDesktopFaultsAreFoundShrunkAndReplayed(t *testing.T) {
	t.Parallel()
	u, pantry := newUser(t), desktoptest.Pantry(t)
	faulty := slices.Concat([]string{"--"}, pantry, []string{"faults"})
	u.start(append([]string{"explore", "--workers", "1", "--seed", "1", "--actions", "40", "--time", "5m", "--out", "run"}, faulty...)...).
		expect(1, "The app is contained", "trace.json "+strings.Join(faulty, " "))
	summary := u.summary("run")
	if want := "desktop: " + strings.Join(faulty[1:], " "); summary.Target != want {
		t.Errorf("the target is %q, want %q", summary.Target, want)
	}
	steps, trace := map[string]int{"log": 2, "crash": 2, "error-dialog": 1}, ""
	for _, f := range summary.Findings {
		if f.Status != "reproduced" || f.Steps != steps[f.Oracle] || f.NeedsData {
			t.Errorf("%s %q is %s in %d steps", f.Oracle, f.Message, f.Status, f.Steps)
		}
		if delete(steps, f.Oracle); f.Oracle == "log" {
			trace = filepath.Join("run", f.Trace)
		}
	}
	if len(steps) > 0 {
		t.Fatalf("not found: %v", steps)
	}
	u.start(append([]string{"replay", trace}, faulty...)...).expect(1, "Still there", "ArrayIndexOutOfBoundsException")
	u.start("replay", trace).expect(2, "a command that comes from a trace is not run")
	u.start("explore", "--resume", "--out", "run").expect(2, "a command that comes from a stored run is not run")
	u.expectNothingLeft()
}

func TestDesktopLoginDialogIsFilled(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	spy := slices.Concat([]string{"spy", "--user", "ann", "--"}, desktoptest.Pantry(t), []string{"login"})
	u.env = []string{"RUMMAGE_PASSWORD=open-sesame-42"}
	if output := u.start(spy...).expect(0, `button[name="Save"]`); strings.Contains(output, "sesame") {
		t.Errorf("the password shows in:\n%s", output)
	}
	u.env = []string{"RUMMAGE_PASSWORD=something-else"}
	u.start(spy...).expect(2, `did not accept the login of "ann"`, "Wrong password")
}

func TestDesktopOptionsAreChecked(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.start("explore", "--").expect(2, "a command is missing")
	u.start("explore", "http://localhost:1", "--", "true").expect(2, "not both")
	u.start("explore", "--read-only", "--", "true").expect(2, "--read-only", "does not apply")
	u.start("explore", "--server", "db.example:5432", "--", "true").expect(2, "db.example:5432 is not on this machine", "--disposable")
}
