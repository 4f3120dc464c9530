//go:build linux

package main

import (
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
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
	u.repeatFirstStep(trace)
	u.start(append([]string{"shrink", trace}, faulty...)...).expect(0, "2 steps, from 3")
	u.start("replay", trace).expect(2, "a command that comes from a trace is not run")
	u.start("explore", "--resume", "--out", "run").expect(2, "a command that comes from a stored run is not run")
	u.expectNothingLeft()
}

func (u *user) repeatFirstStep(path string) {
	var trace map[string]any
	must(0, json.Unmarshal(must(os.ReadFile(filepath.Join(u.dir, path))), &trace))
	steps := trace["steps"].([]any)
	trace["steps"] = slices.Insert(steps, 0, steps[0])
	u.write(path, string(must(json.Marshal(trace))))
}

// unprivileged returns a user who is not root, even if the tests are.
func unprivileged(t *testing.T) *user {
	const nobody = 65534
	u := newUser(t)
	if os.Getuid() != 0 {
		return u
	}
	u.dir = must(os.MkdirTemp("", "home"))
	t.Cleanup(func() { _ = os.RemoveAll(u.dir) })
	program := filepath.Join(u.dir, "rummage")
	// A file that this process held open while another test forked could not be run.
	must(0, exec.Command("cp", u.program, program).Run())
	must(0, errors.Join(os.Chmod(program, 0o755), os.Chown(u.dir, nobody, nobody), os.Chown(u.tmp, nobody, nobody)))
	u.program, u.account, u.env = program, &syscall.Credential{Uid: nobody, Gid: nobody}, []string{"HOME=" + u.dir}
	return u
}

func TestDesktopWorkersNeedNoRoot(t *testing.T) {
	t.Parallel()
	u := unprivileged(t)
	u.write("rummage.yaml", "oracles: {off: all}")
	must(0, os.Chmod(filepath.Join(u.dir, "rummage.yaml"), 0o644))
	u.start("explore", "--workers", "2", "--actions", "10", "--out", "run", "--", "gtk3-demo-application").expect(0, "with 2 workers")
	if summary := u.summary("run"); summary.Actions != 10 || summary.States < 2 {
		t.Errorf("%d actions led to %d states", summary.Actions, summary.States)
	}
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
