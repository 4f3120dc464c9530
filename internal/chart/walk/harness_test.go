package walk_test

import (
	"bufio"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rummage-test/rummage"
)

// files writes a chart with its bindings beside it.
func files(t *testing.T, chart, bindings string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range map[string]string{"c.yaml": chart, "c.bindings.yaml": bindings} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return filepath.Join(dir, "c.yaml")
}

func try(t *testing.T, o rummage.Options, c rummage.ChartOptions) (*rummage.Result, error) {
	o.Seed, o.Time = 1, time.Minute
	if o.Out == "" {
		o.Out = filepath.Join(t.TempDir(), "run")
	}
	return rummage.Walk(t.Context(), o, c)
}

func run(t *testing.T, o rummage.Options, c rummage.ChartOptions) *rummage.Result {
	t.Helper()
	result, err := try(t, o, c)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func same(t *testing.T, got any, want string) {
	t.Helper()
	if text := fmt.Sprint(got); text != want {
		t.Errorf("got  %s\nwant %s", text, want)
	}
}

func clean(t *testing.T, r *rummage.Result, stop string) {
	t.Helper()
	if len(r.Findings) > 0 || r.Walk.Stop != stop || r.Unvisited > 0 {
		t.Errorf("stopped by %s with findings %+v and coverage %+v", r.Walk.Stop, r.Findings, r.Walk.Transitions)
	}
}

func findings(r *rummage.Result) string {
	var lines []string
	for _, f := range r.Findings {
		d := f.Details
		lines = append(lines, fmt.Sprintf("%s %s %s in %d: %s (%s|%s)", d["type"], d["severity"], f.Status, f.Steps, f.Message, d["expected"], d["actual"]))
	}
	slices.Sort(lines)
	return strings.Join(lines, "\n")
}

// A journal is a web server that notes the paths that it is asked for.
type journal struct {
	mu    sync.Mutex
	paths []string
}

func (j *journal) String() string {
	j.mu.Lock()
	defer j.mu.Unlock()
	return strings.Join(j.paths, " ")
}

func serve(t *testing.T, handle http.HandlerFunc) (string, *journal) {
	j := &journal{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		j.mu.Lock()
		j.paths = append(j.paths, r.URL.RequestURI()[1:])
		j.mu.Unlock()
		if handle != nil {
			handle(w, r)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL, j
}

// serveLines runs talk for each connection.
func serveLines(t *testing.T, talk func(conn net.Conn, lines *bufio.Scanner)) (string, net.Listener) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go func() {
				talk(conn, bufio.NewScanner(conn))
				_ = conn.Close()
			}()
		}
	}()
	return "tcp://" + listener.Addr().String(), listener
}

// requests binds each trigger to a request for its own name.
func requests(triggers ...string) string {
	text := "triggers:\n"
	for _, name := range triggers {
		text += fmt.Sprintf("  %s: {request: POST /%[1]s}\n", name)
	}
	return text
}
