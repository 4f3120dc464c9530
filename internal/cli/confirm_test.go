package cli

import (
	"bufio"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rummage-test/rummage/internal/porttest"
	"github.com/rummage-test/rummage/internal/report"
)

// exploreAll explores a small app with a config, and returns the run's folder and summary.
func exploreAll(t *testing.T, code exitCode, config string, more ...string) (run string, summary report.Summary) {
	t.Helper()
	run = filepath.Join(t.TempDir(), "run")
	if err := os.WriteFile(run+".yaml", []byte(config+"\noffline: true\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	expectRun(t, code, "", append([]string{"explore", "--config", run + ".yaml", "--out", run, "--workers", "1", "--stop-at-complete", "--time", "10m"}, more...)...)
	if text, _ := os.ReadFile(filepath.Join(run, report.SummaryFile)); json.Unmarshal(text, &summary) != nil {
		t.Fatalf("the summary is %s", text)
	}
	return run, summary
}

func servePage(t *testing.T, page http.HandlerFunc) (config string) {
	server := httptest.NewServer(page)
	t.Cleanup(server.Close)
	return "target: " + server.URL
}

func TestConfirmingOnAnAppThatRummageRuns(t *testing.T) {
	t.Parallel()
	script, _ := filepath.Abs("testdata/notes.mjs")
	port := strconv.Itoa(porttest.Free(t))
	app := "target: http://127.0.0.1:%s/\nstart: node " + script + " %[1]s"
	for name, config := range map[string]string{
		"private instance": fmt.Sprintf(app+"\nreset: POST /reset", "{port}"),
		"final phase":      fmt.Sprintf(app+"\nreset: http://127.0.0.1:%[1]s/reset", port),
		"restarts":         fmt.Sprintf(app+" mortal", "{port}"),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			run, summary := exploreAll(t, exitFindings, config)
			var got []string
			for _, f := range summary.Findings {
				got = append(got, fmt.Sprint(f.Oracle, " ", f.Status, " ", f.Steps))
			}
			want := []string{"http reproduced 2", "log reproduced 1"}
			if name == "restarts" {
				want = slices.Insert(want, 0, "crash reproduced 1")
			}
			if slices.Sort(got); !slices.Equal(got, want) {
				t.Errorf("got %q, want %q", got, want)
			}
			switch name {
			case "final phase":
				if _, summary = exploreAll(t, exitFindings, config, "--fail-fast", "--fail-on", "reproduced", "--stop-at-complete=false"); summary.StopReason != "finding" {
					t.Errorf("--fail-fast stopped by %s", summary.StopReason)
				}
			case "private instance":
				expectRun(t, exitFindings, "Still there", "replay", run, "--config", run+".yaml")
			}
		})
	}
}

func TestWhichFindingsFailARun(t *testing.T) {
	t.Parallel()
	var visits atomic.Int32
	once := servePage(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/once" && visits.Add(1) == 1 {
			w.WriteHeader(http.StatusInternalServerError)
		}
		_, _ = fmt.Fprint(w, `<!doctype html><a href=/once>Once</a>`)
	})
	out, summary := exploreAll(t, exitClean, once, "--fail-on", "reproduced")
	if len(summary.Findings) != 1 || summary.Findings[0].Status != "unconfirmed" {
		t.Errorf("got %+v", summary.Findings)
	}
	expectRun(t, exitClean, "only reproduced findings fail", "report", out)
	_, summary = exploreAll(t, exitFindings, servePage(t, new(counterApp).ServeHTTP), "--fail-fast", "--stop-at-complete=false")
	if summary.StopReason != "finding" || summary.Findings[0].Status != "reproduced" || summary.Seconds > 120 {
		t.Errorf("got %+v", summary)
	}
}

func TestAFlakyTraceIsTriedAgain(t *testing.T) {
	t.Parallel()
	var visits atomic.Int32
	config := servePage(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/coin" && visits.Add(1)%2 == 1 {
			w.WriteHeader(http.StatusInternalServerError)
		}
		_, _ = fmt.Fprint(w, `<!doctype html><a href=/coin>Toss</a>`)
	})
	run, _ := exploreAll(t, exitFindings, config)
	visits.Store(1)
	expectRun(t, exitFindings, "Still there", "replay", run, "--offline", "--tries", "2")
}

func TestARuleThatThrowsIsAConfigError(t *testing.T) {
	t.Parallel()
	_, summary := exploreAll(t, exitFailed, "oracles: {always: [{name: typo, check: documnet.title}]}\n"+servePage(t, new(counterApp).ServeHTTP))
	if len(summary.Findings) > 0 || !strings.Contains(fmt.Sprint(summary.Problems), `"typo" threw`) {
		t.Errorf("got %+v", summary)
	}
}

func TestACrashBehindALoginReplaysInAWindow(t *testing.T) {
	run, summary := exploreAll(t, exitFindings, "login: {user: ann, password: opensesame42}\n"+servePage(t, func(w http.ResponseWriter, r *http.Request) {
		if _, err := r.Cookie("session"); r.PostFormValue("password") == "opensesame42" {
			http.SetCookie(w, &http.Cookie{Name: "session", Value: "f3a9c1d07be24458"})
			http.Redirect(w, r, "/", http.StatusSeeOther)
		} else if err != nil {
			_, _ = fmt.Fprint(w, `<!doctype html><form method=post><input name=user><input name=password type=password><button>Log in</button></form>`)
		} else {
			// V8 cannot make an array of this length, and ends its process.
			_, _ = fmt.Fprint(w, `<!doctype html><a href=/logout>Log out</a> <button onclick="'x'.repeat(2 ** 28).split('')">Split</button>`)
		}
	}))
	if f := summary.Findings; len(f) != 1 || f[0].Oracle != "crash" || f[0].Status != "reproduced" {
		t.Fatalf("got %+v", f)
	}
	t.Setenv("DISPLAY", newDisplay(t))
	expectRun(t, exitFindings, "Still there", "replay", run, "--config", run+".yaml", "--headed")
}

func newDisplay(t *testing.T) string {
	xvfb := exec.Command("Xvfb", "-displayfd", "1", "-nolisten", "tcp")
	out, err := xvfb.StdoutPipe()
	if err == nil {
		err = xvfb.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = xvfb.Process.Signal(syscall.SIGTERM)
		_ = xvfb.Wait()
	})
	number, err := bufio.NewReader(out).ReadString('\n')
	if err != nil {
		t.Fatal(err)
	}
	return ":" + strings.TrimSpace(number)
}

func TestIDsOutlastARebuild(t *testing.T) {
	t.Parallel()
	const source = `function greet(user) { return "Hello " + user.profile.name; }
		function count(cart) { return cart.profile.name.length; }
		document.getElementById("a").onclick = () => document.title = greet({});
		document.getElementById("b").onclick = () => document.title = count({});`
	var ids [][]string
	for file, before := range map[string]string{"/index-B4x9Qa_z.js": "", "/index-Zk01-pLm.js": "let s = 1, t = () => s++, u = () => t() + t();\nwindow.more = u;\n"} {
		entry := filepath.Join(t.TempDir(), "entry.js")
		if err := os.WriteFile(entry, []byte(before+source), 0o600); err != nil {
			t.Fatal(err)
		}
		built, err := exec.Command("../../node_modules/.bin/rolldown", "--minify", "--format", "iife", entry).Output()
		if err != nil {
			t.Fatal(err)
		}
		_, summary := exploreAll(t, exitFindings, servePage(t, func(w http.ResponseWriter, r *http.Request) {
			if strings.HasSuffix(r.URL.Path, ".js") {
				_, _ = w.Write(built)
				return
			}
			_, _ = fmt.Fprintf(w, `<!doctype html><button id=a>Greet</button><button id=b>Count</button><script src=%s></script>`, file)
		}))
		var found []string
		for _, f := range summary.Findings {
			found = append(found, f.ID)
		}
		ids = append(ids, slices.Sorted(slices.Values(found)))
	}
	if diff := cmp.Diff(ids[0], ids[1]); diff != "" || len(ids[0]) != 2 {
		t.Errorf("%v: %s", ids[0], diff)
	}
}
