package main

import (
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/rummage-test/rummage/examples/game"
)

func TestChartCheck(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.write("door.yaml", "\ufeffinitial: Shut\r\ntransitions:\r\n- Shut -> Open: push [free]\r\n\r\n- Open -> Shut: pull\r\n")
	u.start("chart", "check", "door.yaml", "--json").expect(0, `{"vertices":3,"transitions":3,"problems":[]}`)
	u.start("chart", "walk", "door.yaml").expect(2, "--skeleton")
	u.start("chart", "check", "door.yaml", "--skeleton").expect(0, "door.bindings.yaml")
	u.start("chart", "check", "door.yaml", "--skeleton").expect(2, "exists already")
	u.start("chart", "check", "door.yaml").expect(1, `door.yaml:3: unbound: the guard "free" has no binding`, "3 problems")
	must(os.Stat(filepath.Join(u.dir, "rummage-out", "door.svg")))
	u.start("chart", "generate", "door.yaml", "--out", "door.yaml").expect(2, "exists already")
	u.write("broken.xmi", "<XMI>\n<a>\n</XMI>")
	u.start("chart", "check", "broken.xmi").expect(2, "broken.xmi: line 3")
}

func TestChartSuiteReplayShrinkAndReport(t *testing.T) {
	t.Parallel()
	u, chart := newUser(t), must(filepath.Abs("../../examples/game/game.yaml"))
	faulty, mended := httptest.NewServer(game.Handler(true)), httptest.NewServer(game.Handler(false))
	defer faulty.Close()
	defer mended.Close()
	u.start("chart", "generate", chart, "--cover", "paths").expect(0, "game.suite.json; 0 missed")
	u.start("chart", "walk", chart, "--suite", "game.suite.json", "--target", faulty.URL, "--out", "run").expect(1, "infeasible", "1 connection", "every case had run", "trace.json --target "+faulty.URL)
	u.start("report", "run").expect(1, "Walked", "Slowest transitions")
	trace := filepath.Join("run", u.summary("run").Findings[0].Trace)
	u.start("shrink", trace).expect(0)
	u.start("replay", trace).expect(1, "severity")
	u.start("replay", trace, "--target", mended.URL).expect(0)
	u.start("chart", "walk", chart, "--target", mended.URL, "--out", "sound", "--actions", "50").expect(0)
	u.start("replay", "sound/traces/player-0.json").expect(0, "Gone: sound/traces/player-0.json")
	u.start("chart", "walk", chart, "--target", faulty.URL, "--out", "fast", "--until", "time", "--fail-fast").expect(1)
	if reason := u.summary("fast").StopReason; reason != "finding" {
		t.Errorf("--fail-fast stopped by %q", reason)
	}
}

func TestChartDrivesABrowser(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	s := newSite(t, map[string]string{"/": sound["/"], "/find": sound["/find"], "/about": `<a href="/">Home</a> <button onclick="null.x">Boom</button>`})
	u.write("c.yaml", "initial: Home\nfinal: End\ntransitions:\n- Home -> Found: search\n- Found -> About: about\n- About -> End: boom")
	u.write("c.bindings.yaml", `
protocol: browser
triggers:
  search:
    - browser: {click: Find}
    - browser: {fill: {Name: a b}, click: Go}
      expect: reply.json.location === '/find?q=a+b'
  about: {browser: {open: /about}}
  boom: {browser: {click: Boom}}
states:
  About: reply.json.headings[0] === 'Page /about'`)
	u.start("chart", "walk", "c.yaml", "--target", s.URL, "--until", "final", "--offline", "--out", "run").expect(1, "4 of 4 transitions", "1 finding", "TypeError", "reproduced")
	u.expectNothingLeft()
}

func TestAnExportedModelIsWalkedUnchanged(t *testing.T) {
	t.Parallel()
	u, s := newUser(t), newSite(t, sound)
	u.explore(s.URL, "run", "--stop-at-complete", "--actions", "40").expect(0)
	u.start("export", "run", "--as", "graphwalker").expect(0, "chart walk run/graphwalker/chart.json")
	u.start("chart", "check", "run/graphwalker/chart.json", "--json").expect(0)
	u.start("chart", "walk", "run/graphwalker/chart.json", "--offline", "--out", "walk").expect(0, "stop conditions were met")
	if walked := u.summary("walk"); walked.Unvisited > 0 || walked.States != u.summary("run").States {
		t.Errorf("got %+v", walked)
	}
}
