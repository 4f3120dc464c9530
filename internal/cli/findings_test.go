package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/rummage-test/rummage/internal/finding"
	"github.com/rummage-test/rummage/internal/report"
)

// A counterApp throws when its second page's button is pressed.
type counterApp struct {
	fixed, renamed atomic.Bool
	// cookies counts the requests that came with one.
	cookies atomic.Int32
}

func (a *counterApp) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	a.cookies.Add(int32(len(r.Cookies())))
	label := map[bool]string{false: "Count", true: "Tally"}[a.renamed.Load()]
	if r.URL.Path == "/" {
		_, _ = fmt.Fprint(w, `<!doctype html><h1>Start</h1><a href=/counter>Counter</a>`)
		return
	}
	_, _ = fmt.Fprintf(w, `<!doctype html><h1>Counter</h1><a href="/">Home</a> <button onclick="if (!%t) null.count">%s</button>`, a.fixed.Load(), label)
}

// runCommand returns a command's exit code, and its results followed by its progress and errors.
func runCommand(args ...string) (exitCode, string) {
	var stdout, stderr bytes.Buffer
	code := Main(&Env{Args: args, LookupEnv: func(string) (string, bool) { return "", false }, Stdout: &stdout, Stderr: &stderr})
	return exitCode(code), stdout.String() + stderr.String()
}

// expectRun runs a command, and checks its exit code and a part of its output.
func expectRun(t *testing.T, code exitCode, want string, args ...string) {
	t.Helper()
	if got, out := runCommand(args...); got != code || !strings.Contains(out, want) {
		t.Fatalf("rummage %s: exit code %d, want %d and %q in:\n%s", strings.Join(args, " "), got, code, want, out)
	}
}

func TestFromFindingToFix(t *testing.T) {
	app, dir := new(counterApp), t.TempDir()
	server := httptest.NewServer(app)
	defer server.Close()
	run, baseline := filepath.Join(dir, "run"), filepath.Join(dir, "baseline.json")
	expectRun(t, exitFindings, `2. Click the "Count" button`, "explore", server.URL, "--offline", "--out", run, "--workers", "1", "--stop-at-complete")
	var summary report.Summary
	if text, _ := os.ReadFile(filepath.Join(run, report.SummaryFile)); json.Unmarshal(text, &summary) != nil || len(summary.Findings) != 1 {
		t.Fatalf("the summary is %s", text)
	}
	file := filepath.Join(run, summary.Findings[0].Trace)
	for _, name := range []string{"finding.txt", "finding.spec.js", "step-02.jpg", "fault.jpg"} {
		if _, err := os.Stat(filepath.Join(filepath.Dir(file), name)); err != nil {
			t.Error(err)
		}
	}

	expectRun(t, exitClean, "accepts 1 finding", "baseline", run, "--baseline", baseline)
	expectRun(t, exitClean, "accepted in the baseline", "explore", server.URL, "--offline", "--out", filepath.Join(dir, "again"), "--stop-at-complete", "--baseline", baseline)
	expectRun(t, exitClean, "accepted in the baseline", "report", filepath.Join(dir, "again"))
	junit := filepath.Join(dir, "replay.xml")
	expectRun(t, exitFindings, "Still there", "replay", run, "--offline", "--junit", junit)
	if text, _ := os.ReadFile(junit); !bytes.Contains(text, []byte("<failure")) || !bytes.Contains(text, []byte(summary.Findings[0].ID)) {
		t.Errorf("--junit wrote %s", text)
	}
	if err := os.WriteFile(baseline, []byte(`{"format": 1, "findings": [{"id": "0123456789"}]}`), 0o600); err != nil {
		t.Fatal(err)
	}
	expectRun(t, exitClean, "accepts 2 findings", "baseline", run, "--baseline", baseline)
	expectRun(t, exitClean, "accepts 1 finding", "baseline", run, "--baseline", baseline, "--replace")

	trace, err := finding.ReadTrace(file)
	if err != nil {
		t.Fatal(err)
	}
	long := filepath.Join(dir, "long.json")
	back := finding.Step{}
	back.Verb = "back"
	if err := trace.With(append([]finding.Step{trace.Steps[0], back}, trace.Steps...)).Save(long); err != nil {
		t.Fatal(err)
	}
	expectRun(t, exitClean, "2 steps, from 4", "shrink", long, "--offline")

	expectRun(t, exitClean, "Wrote 1 finding test", "export", run, "--as", "playwright")
	runRegressionSuite(t, filepath.Join(run, "playwright"))

	app.renamed.Store(true)
	expectRun(t, exitFailed, `cannot follow step 2 (Click the "Count" button): there is no button "Count" at /counter (it has "Tally")`, "replay", file, "--offline")
	other := new(counterApp)
	other.fixed.Store(true)
	elsewhere := httptest.NewServer(other)
	defer elsewhere.Close()
	expectRun(t, exitClean, "Gone", "replay", file, "--offline", "--target", elsewhere.URL, "--cookie", "id=1234567")
	expectRun(t, exitFailed, "credentials are not sent", "replay", file, "--cookie", "id=1234567")
	if app.cookies.Load() > 0 || other.cookies.Load() == 0 {
		t.Errorf("the trace's app got %d cookies, and the named one %d", app.cookies.Load(), other.cookies.Load())
	}
}

func runRegressionSuite(t *testing.T, dir string) {
	modules, _ := filepath.Abs("../../node_modules")
	browser, _ := exec.LookPath("chromium-headless-shell")
	cmd := exec.Command(filepath.Join(modules, ".bin/playwright"), "test", "regression")
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "NODE_PATH="+modules, "RUMMAGE_BROWSER="+browser)
	if out, err := cmd.CombinedOutput(); err != nil || !bytes.Contains(out, []byte("passed")) {
		t.Errorf("the regression suite: %v\n%s", err, out)
	}
}

func TestTracesThatCannotRun(t *testing.T) {
	dir := t.TempDir()
	expectRun(t, exitFailed, "holds no trace", "replay", dir)
	// None of these gets as far as a request.
	for want, trace := range map[string]finding.Trace{
		"pass --disposable":  {Target: "http://app.invalid/"},
		"whole address":      {},
		"not a usable trace": {Steps: []finding.Step{{}}},
	} {
		trace.Format, trace.Fault = finding.TraceFormat, finding.Expected{Oracle: "http", Signature: "s"}
		file := filepath.Join(dir, "trace.json")
		if err := trace.With(trace.Steps).Save(file); err != nil {
			t.Fatal(err)
		}
		expectRun(t, exitFailed, want, "replay", file)
		expectRun(t, exitFailed, want, "shrink", file)
	}
	expectRun(t, exitFailed, "--as needs one of", "export", dir, "--as", "cypress")
	expectRun(t, exitFailed, "holds no run", "baseline", dir)
}

func TestRunsInASharedStore(t *testing.T) {
	app, dir := new(counterApp), t.TempDir()
	app.fixed.Store(true)
	server := httptest.NewServer(app)
	defer server.Close()
	db, a := filepath.Join(dir, "shared.db"), filepath.Join(dir, "a")
	config := filepath.Join(dir, "require.yaml")
	if err := os.WriteFile(config, []byte("require: [/nowhere]\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	explore := func(more ...string) []string {
		return append([]string{"explore", server.URL, "--offline", "--workers", "1", "--actions", "2", "--store", db}, more...)
	}
	expectRun(t, exitFailed, "/nowhere", explore("--run", "a", "--out", a, "--config", config)...)
	expectRun(t, exitFailed, "/nowhere", "report", "--store", db, "--run", "a", "--out", filepath.Join(dir, "untested"))
	expectRun(t, exitClean, "", explore("--run", "b", "--out", filepath.Join(dir, "b"))...)
	expectRun(t, exitFailed, `not the folder of the run "b"`, explore("--resume", "--run", "b", "--out", a)...)
	expectRun(t, exitClean, "", explore("--resume", "--run", "a", "--out", a)...)
	expectRun(t, exitClean, "", "report", "--store", db, "--run", "a", "--out", filepath.Join(dir, "tested"))
}

func TestAReplayWithoutTheLoginIsNoFix(t *testing.T) {
	server := httptest.NewServer(new(counterApp))
	defer server.Close()
	trace := finding.Trace{Format: finding.TraceFormat, Target: server.URL, Origin: map[string]string{"login": "needed"}, Fault: finding.Expected{Oracle: "http", Signature: "s"}}
	file := filepath.Join(t.TempDir(), "trace.json")
	if err := trace.With(nil).Save(file); err != nil {
		t.Fatal(err)
	}
	expectRun(t, exitFailed, "recorded while logged in", "replay", file, "--offline")
}
