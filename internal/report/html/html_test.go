package html_test

import (
	"bufio"
	"context"
	"fmt"
	"html"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/rummage-test/rummage"
	"github.com/rummage-test/rummage/internal/cli"
	"github.com/rummage-test/rummage/internal/driver/chromium"
	"github.com/rummage-test/rummage/internal/report"
	"github.com/rummage-test/rummage/internal/store/storetest"
)

// hostile is in the site's titles, labels and messages. testdata/check.js has it too.
const hostile = "</script><img src=x onerror=alert(1)><!-- ``` @all"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// site serves three pages. Its second release mends the exception and adds a button.
func site(t *testing.T, release int) string {
	text := html.EscapeString(hostile)
	pages := map[string]string{
		"/":      `<a href="/tools">Tools</a> <a href="/down">Down</a> <a href="http://localhost:1/">Partner</a> <a href="https://stranger.example/">Stranger</a> <button>Wipe</button>`,
		"/tools": `<script src="/tools.js"></script><a href="/">Home</a> <button onclick="throw new Error(this.textContent)">` + text + `</button>`,
	}
	if release == 2 {
		pages["/tools"] = `<a href="/">Home</a> <button>` + text + `</button> <button>New ` + text + `</button>`
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/down":
			w.WriteHeader(http.StatusInternalServerError)
		case "/tools.js":
			w.Header().Set("Content-Type", "text/javascript")
			_, _ = io.WriteString(w, "let used = true;\nfunction unused() {\n  used = false;\n}\n")
			return
		}
		_, _ = fmt.Fprintf(w, "<!doctype html><title>%s</title><h1>%s %[1]s</h1>%[3]s", text, r.URL.Path, pages[r.URL.Path])
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func options(target, out string) rummage.Options {
	return rummage.Options{
		Target: target, Out: out, Offline: true, Workers: 1, Seed: 1, Actions: 30, StopAtComplete: true,
		Guide: rummage.GuideSettings{Filters: []rummage.Filter{{Text: "Wipe"}}},
	}
}

func noEnvironment(string) (string, bool) { return "", false }

// command runs the command line, and checks its exit code and parts of its output.
func command(t *testing.T, code int, args string, parts ...string) {
	t.Helper()
	var out strings.Builder
	got := cli.Main(&cli.Env{Args: strings.Fields(args), LookupEnv: noEnvironment, Stdout: &out, Stderr: &out})
	for _, part := range parts {
		if got != code || !strings.Contains(out.String(), part) {
			t.Errorf("rummage %s: want exit code %d and %q, got %d and:\n%s", args, code, part, got, &out)
		}
	}
}

// browse runs one of the checks of a script in Chromium.
func browse(t *testing.T, script string, args ...string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "node", append([]string{script, must(chromium.Find("", false))}, args...)...)
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}

var script = must(filepath.Abs("testdata/check.js"))

func TestReportAndDiffOfAHostileSite(t *testing.T) {
	t.Chdir(t.TempDir())
	first := options(site(t, 1), "old")
	first.Coverage.Client = true
	must(rummage.Explore(t.Context(), first))
	next := options(site(t, 2), "new")
	next.From = "old"
	must(rummage.Explore(t.Context(), next))

	command(t, 0, "diff old old", "No change")
	command(t, 1, "diff old new", "2 changes", "Fixed findings (1)", "Screens changed (1)", "added ")
	command(t, 1, "diff old new --as markdown", "## Rummage: 2 changes", "- ```` Error: "+hostile+" ````\n")
	command(t, 1, "diff old new --as html", "Wrote new/diff.html")
	command(t, 0, "export old --as json --out -", `"route": "/tools"`, `"findings": [`, `"deterministic": true`)
	command(t, 0, "export old --as mermaid", "Wrote old/model.mmd")
	command(t, 0, "export old --as dot --out -", "digraph model")
	command(t, 1, "report --store old/run.db --out copy", "The report is copy/report.html")
	must(0, os.Mkdir("broken", 0o755))
	command(t, 2, "diff old broken", "broken holds no run")
	command(t, 2, "explore http://localhost:1 --offline --from broken", "broken holds no run")
	must(0, os.WriteFile("broken/run.db", must(os.ReadFile("old/run.db"))[:5000], 0o644))
	command(t, 2, "report broken", "broken/run.db")
	must(0, os.Remove("old/report.html"))
	command(t, 1, "report old", "The report is old/report.html")

	// The page must work with nothing beside it.
	alone := filepath.Join(t.TempDir(), report.PageFile)
	must(0, os.Rename("old/report.html", alone))
	browse(t, script, "files", alone, must(filepath.Abs("new/diff.html")))

	server := httptest.NewServer(http.FileServer(http.Dir(filepath.Dir(alone))))
	defer server.Close()
	own := must(rummage.Explore(t.Context(), rummage.Options{Target: server.URL + "/" + report.PageFile, Out: "own", Offline: true, Workers: 1, Seed: 1, Actions: 60}))
	if len(own.Findings) > 0 || own.States < 5 {
		t.Errorf("exploring the report reached %d states, and found %+v", own.States, own.Findings)
	}
}

func TestReportOfAWalk(t *testing.T) {
	t.Chdir(t.TempDir())
	must(0, os.WriteFile("up.yaml", []byte("version: 1\ninitial: Up\ntransitions:\n  - Up -> Up: ping\n"), 0o644))
	must(0, os.WriteFile("up.bindings.yaml", []byte("version: 1\ntarget: "+site(t, 1)+"\ntriggers:\n  ping:\n    request: GET /\n"), 0o644))
	command(t, 0, "chart walk up.yaml --until time --actions 20 --out walk", "2 of 2 transitions")
	command(t, 0, "report walk", "The report is walk/report.html")
	browse(t, script, "walk", must(filepath.Abs("walk/report.html")))
}

// watchStore serves a store's run as the command line does, and returns the address.
func watchStore(t *testing.T, location string) (address string, stop func()) {
	signals, ended := make(chan os.Signal, 1), make(chan struct{})
	output, stdout := io.Pipe()
	go func() {
		defer close(ended)
		cli.Main(&cli.Env{Args: []string{"report", "--store", location, "--watch"}, LookupEnv: noEnvironment, Stdout: stdout, Stderr: t.Output(), Signals: signals})
		_ = stdout.Close()
	}()
	line, _ := bufio.NewReader(output).ReadString('\n')
	return regexp.MustCompile(`http://\S+`).FindString(line), func() {
		signals <- os.Interrupt
		<-ended
	}
}

func TestWatchAndInterrupt(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	o := options(site(t, 1), filepath.Join(t.TempDir(), "run"))
	o.Watch, o.Actions, o.StopAtComplete, o.Rate, o.Time = true, 0, false, 10, 5*time.Minute
	o.Store = must(storetest.Postgres(t).NewStore())
	addresses := make(chan string, 1)
	o.Notice = func(line string) {
		if address, found := strings.CutPrefix(line, "Watch the run at "); found {
			addresses <- address
		}
	}
	go func() {
		defer interrupt()
		address := <-addresses
		fleet, stop := watchStore(t, o.Store)
		defer stop()
		browse(t, script, "live", address, fleet)
		request := must(http.NewRequest(http.MethodGet, address, nil))
		request.Host = "rebound.example:80"
		answer := must(http.DefaultClient.Do(request))
		if body := must(io.ReadAll(answer.Body)); answer.Body.Close() != nil || answer.StatusCode != http.StatusForbidden {
			t.Errorf("a request under another name got %s: %.50s", answer.Status, body)
		}
	}()
	result := must(rummage.Explore(ctx, o))
	if page := must(os.ReadFile(filepath.Join(result.Dir, report.PageFile))); !strings.Contains(string(page), `"stopped":"it was interrupted"`) {
		t.Error("the report does not say that the run was interrupted")
	}
}
