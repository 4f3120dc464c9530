//go:build !windows

package app

import (
	"context"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/rummage-test/rummage/ui"
)

// TestMain lets the test binary be an app, which logs the path of each request.
func TestMain(m *testing.M) {
	if len(os.Args) == 3 && os.Args[1] == "serve" {
		fmt.Println("Error: only while starting")
		log.Fatal(http.ListenAndServe("127.0.0.1:"+os.Args[2], http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/exit" {
				os.Exit(3)
			} else if r.URL.Path != "/" {
				fmt.Fprintf(os.Stderr, "\x1b[31mError\x1b[0m: %s with hunter2\n    at handler\n", r.URL.Path)
			}
		})))
	}
	os.Exit(m.Run())
}

func settings(target string) Settings {
	return Settings{Targets: []string{target}, StartTimeout: 30 * time.Second, Redact: strings.NewReplacer("hunter2", "***").Replace}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// scripted is a driver whose steps do what the test says.
type scripted struct {
	ui.Driver
	do func(ui.Action) []ui.Event
}

func (s scripted) Do(_ context.Context, action ui.Action) (ui.Outcome, error) {
	return ui.Outcome{Observation: new(ui.Observation), Events: s.do(action)}, nil
}

func logsOf(t *testing.T, driver ui.Driver, text string) (messages []string) {
	for _, e := range must(driver.Do(t.Context(), ui.Action{Verb: ui.Open, Text: text})).Events {
		if e.Kind == ui.Log {
			messages = append(messages, e.Message)
		}
	}
	return messages
}

func TestAnInstancePerWorker(t *testing.T) {
	s := settings("http://127.0.0.1:{port}")
	s.Start = "true && " + os.Args[0] + " serve {port} & wait"
	pool := must(Open(t.Context(), s))
	defer pool.Close()
	a, b, private := must(pool.For(t.Context(), 7)), must(pool.For(t.Context(), 9)), must(pool.Private(t.Context()))
	if a.Target == b.Target || b.Target == private.Target || must(pool.For(t.Context(), 7)) != a {
		t.Errorf("instances are at %s, %s and %s", a.Target, b.Target, private.Target)
	}
	driver := a.Wrap(scripted{do: func(action ui.Action) []ui.Event {
		must(a.request(t.Context(), "GET", a.Target+action.Text))
		return nil
	}})
	logsOf(t, driver, "/")
	got := logsOf(t, driver, "/boom")
	for deadline := time.Now().Add(10 * time.Second); got == nil && time.Now().Before(deadline); {
		got = logsOf(t, driver, "/")
	}
	if diff := cmp.Diff([]string{"Error: /boom with ***\n    at handler"}, got); diff != "" {
		t.Error(diff)
	}
	private.Stop()
	pool.Close()
	for _, in := range []*Instance{a, b, private} {
		for deadline := time.Now().Add(10 * time.Second); reach(t.Context(), in.Target, false) == nil; time.Sleep(startPoll) {
			if time.Now().After(deadline) {
				t.Fatalf("%s still answers", in.Target)
			}
		}
	}
}

func TestACrashIsReportedAndTheAppComesBack(t *testing.T) {
	s := settings("http://127.0.0.1:{port}")
	s.Start = os.Args[0] + " serve {port}; code=$?; sleep 0.2; exit $code" // As npm does, the command outlives its server.
	pool := must(Open(t.Context(), s))
	defer pool.Close()
	in := must(pool.First(t.Context()))
	driver := in.Wrap(scripted{do: func(action ui.Action) []ui.Event {
		status, _ := in.request(t.Context(), "GET", in.Target+action.Text)
		return []ui.Event{{Kind: ui.Response, Exchange: &ui.Exchange{Status: status}}}
	}})
	for range 2 {
		if e := must(driver.Do(t.Context(), ui.Action{Verb: ui.Open, Text: "/exit"})).Events[0]; e.Kind != ui.Crash || !strings.Contains(e.Message, "status 3") {
			t.Errorf("the last request gave %+v", e)
		}
		if e := must(driver.Do(t.Context(), ui.Action{Verb: ui.Restart})).Events[0]; e.Kind != ui.Response || e.Exchange.Status != http.StatusOK {
			t.Errorf("the restart gave %+v", e)
		}
	}
}

func TestOpenSaysWhatIsWrong(t *testing.T) {
	running := httptest.NewServer(http.NotFoundHandler())
	defer running.Close()
	selfSigned := httptest.NewUnstartedServer(http.NotFoundHandler())
	selfSigned.Config.ErrorLog = log.New(io.Discard, "", 0)
	selfSigned.StartTLS()
	defer selfSigned.Close()
	closed := fmt.Sprint("http://127.0.0.1:", must(FreePort()))
	for _, c := range []struct{ target, start, want string }{
		{closed, "", "cannot reach " + closed + ": connection refused\nStart the app"},
		{selfSigned.URL, "", "--insecure"},
		{strings.Replace(running.URL, "http", "https", 1), "", "Try http://"},
		{running.URL, "sleep 30", "already answers"},
		{closed, "echo no module hunter2; exit 3", "Its last output:\n  no module ***"},
		{closed, "sleep 30", "start-timeout"},
	} {
		s := settings(c.target)
		if s.Start = c.start; c.want == "start-timeout" {
			s.StartTimeout = 50 * time.Millisecond
		}
		if _, err := Open(t.Context(), s); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}

func TestReset(t *testing.T) {
	var seen []string
	handler := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if seen = append(seen, r.Method+" "+r.URL.Path); r.URL.Path == "/get" && r.Method != "GET" || r.URL.Path == "/none" {
			w.WriteHeader(http.StatusMethodNotAllowed)
		}
	})
	a, b := httptest.NewServer(handler), httptest.NewServer(handler)
	defer a.Close()
	defer b.Close()
	for _, c := range []struct{ reset, seen, err string }{
		{a.URL + "/get", "POST /get,GET /get", ""},
		{"DELETE /data", "DELETE /data,DELETE /data", ""},
		{a.URL + "/none", "POST /none,GET /none", "answered 405"},
		{"mkdir once", "", ""},
		{"echo locked; exit 1", "", "locked"},
	} {
		seen = nil
		s := settings(a.URL)
		s.Targets, s.Reset, s.Dir = append(s.Targets, b.URL), c.reset, t.TempDir()
		err := must(Open(t.Context(), s)).Reset(t.Context())
		if strings.Join(seen, ",") != c.seen || (err == nil) != (c.err == "") || err != nil && !strings.Contains(err.Error(), c.err) {
			t.Errorf("%q: requests %v, error %v", c.reset, seen, err)
		}
	}
}

func TestLogFiles(t *testing.T) {
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	path := filepath.Join(t.TempDir(), "app.log")
	write := func(text string) {
		file := must(os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600))
		must(must(file.WriteString(text)), file.Close())
	}
	write("old entry\n")
	s := settings(server.URL)
	s.Logs = []string{path}
	in := must(must(Open(t.Context(), s)).First(t.Context()))
	asking := in.Wrap(scripted{do: func(a ui.Action) []ui.Event { write(a.Text); return []ui.Event{{Kind: ui.Response}} }})
	idle := in.Wrap(scripted{do: func(ui.Action) []ui.Event { return nil }})
	got := slices.Concat(logsOf(t, idle, ""), logsOf(t, asking, "first\r\n"), logsOf(t, idle, ""))
	must(0, os.Rename(path, path+".1"))
	got = append(got, logsOf(t, asking, "after a rotation, and longer than before\n")...)
	must(0, os.Truncate(path, 0))
	got = append(got, logsOf(t, asking, "emptied\n")...)
	if diff := cmp.Diff([]string{"first", "after a rotation, and longer than before", "emptied"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestAnEntryGoesToTheStepsUnderWay(t *testing.T) {
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	s := settings(server.URL)
	s.Logs = []string{filepath.Join(t.TempDir(), "app.log")}
	file := must(os.Create(s.Logs[0]))
	defer func() { _ = file.Close() }()
	in := must(must(Open(t.Context(), s)).First(t.Context()))
	entries := func(d ui.Driver, text string) (got []string) {
		for _, e := range must(d.Do(t.Context(), ui.Action{Verb: ui.Open, Text: text})).Events[1:] {
			got = append(got, fmt.Sprint(e.Message, " ", e.Shared))
		}
		return got
	}
	asking := scripted{do: func(a ui.Action) []ui.Event { must(file.WriteString(a.Text)); return []ui.Event{{Kind: ui.Response}} }}
	inner, resting := in.Wrap(asking), in.Wrap(asking)
	var got [][]string
	outer := in.Wrap(scripted{do: func(a ui.Action) []ui.Event {
		events := asking.do(a)
		got = append(got, entries(inner, "during both\n"))
		return events
	}})
	entries(resting, "")
	outers := entries(outer, "before the other began\n")
	got = append(got, outers, entries(resting, ""))
	if diff := cmp.Diff([][]string{{"during both true"}, {"before the other began false", "during both true"}, nil}, got); diff != "" {
		t.Error(diff)
	}
}

func TestEntriesStayWhole(t *testing.T) {
	want := []string{
		"GET / 200",
		"TypeError: x is undefined\n    at f (a.js:1:2) {\n  code: 1\n}",
		"ERROR in app: failed\nTraceback (most recent call last):\n  File \"a.py\", line 3, in f\n    g()\nValueError: bad",
		"GET /a 500",
		"[01-Jan-2027 10:00:00 UTC] PHP Fatal error: Uncaught Error\nStack trace:\n#0 a.php(3): f()\n#1 {main}\n  thrown in a.php",
		"ERROR request failed\njava.lang.IllegalStateException: no\n\tat a.B.c(B.java:1)\nCaused by: java.io.IOException\n\t... 3 more",
		"http: panic serving: boom\ngoroutine 7 [running]:\nmain.f(0x1)\n\t/a/main.go:9 +0x1\ncreated by net/http.Serve\n\t/go/server.go:3",
		"GET /b 200",
	}
	if diff := cmp.Diff(want, splitEntries(strings.Join(want, "\n")+"\n")); diff != "" {
		t.Error(diff)
	}
}

func TestTargets(t *testing.T) {
	for target, want := range map[string]string{
		"localhost:3000": "http://localhost:3000", " 127.0.0.1/a": "http://127.0.0.1/a", "https://a.test": "https://a.test",
		"shop.test": "", "ftp://localhost": "", "http://": "", "http://a:99999": "", "http://a b": "", "file:///a": "",
	} {
		if _, err := ParseTarget(Complete(target)); (err != nil) != (want == "") || err == nil && Complete(target) != want {
			t.Errorf("%q became %q, %v", target, Complete(target), err)
		}
	}
	for host, want := range map[string]bool{
		"LocalHost": true, "a.localhost": true, "127.8.0.1": true, "::1": true,
		"localhost.shop.test": false, "127.0.0.1.shop.test": false, "192.0.2.1": false,
	} {
		if IsLoopback(host) != want {
			t.Errorf("IsLoopback(%q) is not %v", host, want)
		}
	}
}
