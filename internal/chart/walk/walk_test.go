package walk_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/rummage-test/rummage"
	"github.com/rummage-test/rummage/internal/chart"
	"github.com/rummage-test/rummage/internal/chart/generate"
	"github.com/rummage-test/rummage/internal/chart/play"
)

type (
	options      = rummage.Options
	chartOptions = rummage.ChartOptions
)

func TestGuardsComeAfterTriggersAndAFailingOneIsBackedOffFrom(t *testing.T) {
	t.Parallel()
	var coins atomic.Int64
	target, log := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/earn" {
			coins.Add(1)
		}
		_, _ = fmt.Fprint(w, coins.Load())
	})
	file := files(t, "initial: A\nfinal: Z\ntransitions:\n- A: earn\n- A: wave\n- A -> Z: leave [rich]", requests("earn", "wave", "leave")+"guards: {rich: reply.json >= 30}")
	r := run(t, options{}, chartOptions{File: file, Target: target, Until: []string{"final"}})
	clean(t, r, "final")
	earn, wave, leave := r.Walk.Transitions[1], r.Walk.Transitions[2], r.Walk.Transitions[3]
	if earn.Taken < 30 || max(earn.Taken-wave.Taken, wave.Taken-earn.Taken) > 1 || leave.Refused < 2 || leave.Refused > 8 || leave.Latency == nil {
		t.Errorf("earn %+v, wave %+v, leave %+v", earn, wave, leave)
	}
	trace, err := rummage.ReadTrace(filepath.Join(r.Dir, "traces", "player-0.json"))
	if err != nil || trace.Len() != r.Actions || strings.Count(log.String(), "leave") != leave.Refused+1 {
		t.Errorf("%v: %d attempts, and the server saw %s", err, r.Actions, log)
	}
}

func TestASeedFixesTheWalk(t *testing.T) {
	t.Parallel()
	file := files(t, "initial: A\ntransitions: [A: x, A: y, A: z]", requests("x", "y", "z"))
	var logs []string
	for _, order := range []string{"random", "random", "weight"} {
		target, log := serve(t, nil)
		r := run(t, options{Actions: 31}, chartOptions{File: file, Target: target, Order: order, Until: []string{"time"}})
		same(t, r.StopReason, "actions")
		logs = append(logs, log.String())
	}
	if logs[0] != logs[1] || logs[0] == logs[2] || strings.Count(logs[2], "x") != 10 {
		t.Error(strings.Join(logs, "\n"))
	}
}

func TestJunctionsChoicesAndActionsRunInOrder(t *testing.T) {
	t.Parallel()
	target, log := serve(t, nil)
	file := files(t, `
initial: A
final: Z
states: {A: {exit: out}, J: junction, C: choice, B: {entry: in}}
transitions:
- A -> J: go / raise
- J -> C: [low]
- C -> Z: [low]
- C -> B: [else]
- B -> Z: stop [low]
- B -> Z: stop [high]
`, requests("go", "stop", "warm")+`
initial: warm
variables: {n: 0}
guards: {low: n === 0, high: n === 1}
actions: {raise: const by = 1; n += by, out: {request: POST /out}, in: {request: "POST /in?n=${n + ' &'}"}}
states: {B: {request: GET /look}}
`)
	run(t, options{}, chartOptions{File: file, Target: target, Until: []string{"final"}})
	same(t, log, "warm go out in?n=1+%26 look stop")
}

func TestEveryStopIsNamed(t *testing.T) {
	t.Parallel()
	target, _ := serve(t, nil)
	file := files(t, "initial: A\ntransitions:\n- A: x\n- A: y [never]", requests("x", "y")+"guards: {never: 'false'}")
	for until, want := range map[string]string{"coverage=60": "coverage", "loop=5": "loop"} {
		same(t, run(t, options{}, chartOptions{File: file, Target: target, Until: []string{until}, Players: 3}).Walk.Stop, want)
	}
	r, _ := rummage.Walk(t.Context(), options{Time: 2e9, Out: t.TempDir(), Rate: 20}, chartOptions{File: file, Target: target, Until: []string{"time"}})
	if r == nil || r.StopReason != "time" || r.Actions > 70 {
		t.Errorf("got %+v", r)
	}
}

func TestFindingsAreTypedMergedAndShrunk(t *testing.T) {
	t.Parallel()
	target, _ := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/drop":
			panic(http.ErrAbortHandler)
		case "/boom":
			w.WriteHeader(http.StatusInternalServerError)
		}
		_, _ = io.WriteString(w, `{"gold": 3}`)
	})
	file := files(t, "initial: A\ntransitions:\n- A: noise\n- A -> B: enter\n- B: drop\n- B: boom\n- B: count\n- B: peek\n- B -> Pit: jump\n- Pit -> A: noise [ladder]",
		requests("noise", "enter", "drop", "boom", "jump")+`
  count: {request: GET /, expect: reply.json.gold === 1 + 1}
  peek: {request: GET /, expect: {that: reply.json.a.b, severity: high}}
guards: {ladder: reply.json.gold > 5}
patience: 20ms`)
	r := run(t, options{}, chartOptions{File: file, Target: target, Players: 4})
	same(t, findings(r), `api high reproduced in 3: trigger "peek": the reply lacks what reply.json.a.b reads (|)
api medium reproduced in 3: trigger "boom": the reply has status 500 (a status below 400|status 500)
connection high reproduced in 3: trigger "drop": the connection was lost (|)
data low reproduced in 3: trigger "count": expected reply.json.gold === 1 + 1 (2|3)
function medium reproduced in 4: no way out of Pit (> 5|3)`)

	mended, _ := serve(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, `{"gold": 2}`) })
	i := slices.IndexFunc(r.Findings, func(f rummage.Finding) bool { return f.Oracle == "data" })
	trace, err := rummage.ReadTrace(filepath.Join(r.Dir, r.Findings[i].Trace))
	if err != nil {
		t.Fatal(err)
	}
	replayer := rummage.NewReplayer(options{})
	defer func() { _ = replayer.Close() }()
	for _, replayer.Target = range []string{"", mended} {
		got, err := replayer.Replay(t.Context(), trace, nil)
		if err != nil || got.Hit != (replayer.Target == "") || got.Diverged != nil {
			t.Errorf("on %q: %v, %+v", replayer.Target, err, got)
		}
	}
}

func TestASuiteTellsInfeasibleFromFailed(t *testing.T) {
	t.Parallel()
	target, log := serve(t, nil)
	file := files(t, "initial: A\nfinal: Z\ntransitions:\n- A -> Z: fly [winged]\n- A -> Z: go\n- A -> Z: fall", requests("fly")+`
  go: {each: way, request: "GET /go/${way.name}"}
  fall: {request: GET /, expect: reply.status < 200}
keywords: {way: [{name: up}, {name: a/b}]}
guards: {winged: 'false'}`)
	stage, err := play.Load(file, "", chart.Part{})
	if err != nil {
		t.Fatal(err)
	}
	suite, _ := generate.Generate(stage.Graph, generate.Options{Cover: generate.Transitions, Items: stage.Bindings.Items})
	text, _ := json.Marshal(suite)
	if err := os.WriteFile(file+".json", text, 0o644); err != nil {
		t.Fatal(err)
	}
	r := run(t, options{}, chartOptions{File: file, Target: target, Suite: file + ".json"})
	same(t, r.Walk.Cases, `[{case 1 infeasible step 2 (A -> Z: fly [winged]): [winged] false is false} {case 2 passed } {case 3 passed } {case 4 failed step 2: trigger "fall": expected reply.status < 200}]`)
	if len(r.Findings) != 1 || r.Workers != 4 || !strings.Contains(log.String(), "go/a%2Fb") {
		t.Errorf("%d players found %+v; the server saw %s", r.Workers, r.Findings, log)
	}
}

func TestSecretsReachNoFile(t *testing.T) {
	t.Parallel()
	target, _ := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); r.URL.Path == "/in" && string(body) == "pin=open+sesame" {
			_, _ = io.WriteString(w, "k3y-of-the-realm")
		} else {
			http.Error(w, "denied "+string(body)+r.Header.Get("X-Key"), http.StatusForbidden)
		}
	})
	file := files(t, "initial: A\ntransitions: [A: act]", `
secrets: pin
initial: {request: POST /in, form: {pin: "${secrets.pin}"}, set: {session: reply.text}}
triggers: {act: {request: POST /act, headers: {X-Key: "${session}"}, send: "${secrets.pin}"}}`)
	r := run(t, options{Secrets: map[string]string{"pin": "open sesame"}}, chartOptions{File: file, Target: target})
	same(t, r.Findings[0].Details["reply"], "403 denied [redacted][redacted]")
	_ = filepath.WalkDir(r.Dir, func(path string, _ os.DirEntry, _ error) error {
		if text, _ := os.ReadFile(path); strings.Contains(string(text), "sesame") || strings.Contains(string(text), "k3y") {
			t.Errorf("%s holds a secret", path)
		}
		return nil
	})
	trace, _ := rummage.ReadTrace(filepath.Join(r.Dir, r.Findings[0].Trace))
	if _, err := rummage.NewReplayer(options{}).Replay(t.Context(), trace, nil); err == nil || !strings.Contains(err.Error(), "comes from a trace") {
		t.Errorf("got %v", err)
	}
}

func TestRefusals(t *testing.T) {
	t.Parallel()
	elsewhere, strayed := serve(t, nil)
	target, _ := serve(t, func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, elsewhere+"/x", http.StatusFound) })
	const loop = "initial: A\ntransitions: [A: x]"
	used := run(t, options{}, chartOptions{File: files(t, loop, requests("x")), Target: target}).Dir
	for _, c := range []struct {
		options        options
		bindings, want string
	}{
		{options{Out: used}, requests("x"), "run"},
		{options{ReadOnly: true}, requests("x"), "only a browser"},
		{options{}, "", `the trigger "x" has no binding`},
		{options{}, "triggers: {x: {request: GET " + elsewhere + "}}", "not the target's host"},
		{options{}, "triggers: {x: {send: hello}}", "needs `request"},
		{options{}, "triggers:\n  x: {then: 'for (;;);'}\nscript-limit: 50ms", "line 2: `for (;;);`: ran for more than 50ms"},
		{options{}, "triggers:\n  x: {then: '(function f() { f() })()'}", "nested more than"},
		{options{}, "triggers:\n  x: {expect: glod > 1}", "glod is not defined"},
		{options{}, "secrets: not_set\n" + requests("x"), "RUMMAGE_NOT_SET"},
	} {
		if _, err := try(t, c.options, chartOptions{File: files(t, loop, c.bindings), Target: target}); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.bindings, err, c.want)
		}
	}
	if _, err := try(t, options{}, chartOptions{File: files(t, loop, "triggers: {x: []}"), Target: target}); !errors.Is(err, rummage.ErrUntested) {
		t.Errorf("a walk that sent nothing gave %v", err)
	}
	same(t, strayed, "")
}
