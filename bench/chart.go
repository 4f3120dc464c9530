package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/coder/websocket"

	"github.com/rummage-test/rummage"
	"github.com/rummage-test/rummage/examples/game"
	"github.com/rummage-test/rummage/extend"
	"github.com/rummage-test/rummage/internal/chart/bind"
	"github.com/rummage-test/rummage/internal/report"
)

func init() {
	register(suite{name: "chart", about: "1,000 players, the cost of a step, generating, and offline against online", seconds: 60, run: chartSuite})
}

const (
	gameChart = "examples/game/game.yaml"
	// The paper's three iterations, each long enough for this small game.
	iterations, iterationTime = 3, "12s"
)

func chartSuite(ctx context.Context, b *bench) error {
	echo := filepath.Join(b.out, "echo.yaml")
	if err := errors.Join(
		os.WriteFile(echo, []byte("initial: A\ntransitions:\n- A -> B: say [heard]\n- B -> A: say [heard]\n- A: say [heard]\n- B: say [heard]"), 0o644),
		os.WriteFile(bind.Beside(echo), []byte("variables: {n: 0}\ntriggers: {say: {send: 'say ${++n}', await: ^say, expect: reply.text === 'say ' + n}}\nguards: {heard: reply.text.length > 0}"), 0o644),
	); err != nil {
		return err
	}
	t := newTable("Targets", "what", "measured", "target", "")
	err := errors.Join(b.generating(ctx, t), b.stepCost(ctx, t, echo),
		b.hold(ctx, t, "http", gameChart, game.Handler(false)), b.hold(ctx, t, "ws", echo, http.HandlerFunc(echoFrames)))
	if t.print(); err != nil {
		return err
	}
	return b.experiment(ctx)
}

func (b *bench) walk(ctx context.Context, name, scheme string, server http.Handler, args ...string) (s report.Summary, peakMB float64, err error) {
	served, out := httptest.NewServer(server), filepath.Join(b.out, name)
	defer served.Close()
	l, err := b.launch(ctx, "", append([]string{"chart", "walk", "--target", strings.Replace(served.URL, "http", scheme, 1), "--out", out}, args...)...)
	if err != nil {
		return s, 0, err
	}
	s, err = report.Read(out)
	return s, l.peakMB, errors.Join(err, os.RemoveAll(filepath.Join(out, "traces")))
}

func echoFrames(w http.ResponseWriter, r *http.Request) {
	conn, err := websocket.Accept(w, r, nil)
	for err == nil {
		kind, data, failed := conn.Read(r.Context())
		if err = failed; err == nil {
			err = conn.Write(r.Context(), kind, data)
		}
	}
}

func (b *bench) hold(ctx context.Context, t table, scheme, chart string, server http.Handler) error {
	s, peak, err := b.walk(ctx, "hold-"+scheme, scheme, server, chart, "--players", "1000", "--until", "time", "--time", b.time.String())
	if err == nil {
		t.row(fmt.Sprintf("1,000 players for %.0f s, %s", s.Seconds, scheme), fmt.Sprintf("%.0f MB", peak), "under 300 MB",
			fmt.Sprintf("%d held, %d steps, %d findings", s.Walk.Stops["time"], s.Actions, len(s.Findings)))
	}
	return err
}

// A mirror is a player that answers from memory.
type mirror struct{}

func (mirror) Send(_ context.Context, m extend.Message) (*extend.Message, error) { return &m, nil }
func (mirror) Close() error                                                      { return nil }
func (mirror) Receive(context.Context) (extend.Message, error) {
	return extend.Message{}, errors.ErrUnsupported
}

func processorTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // cannot fail for the process itself
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func (b *bench) stepCost(ctx context.Context, t table, chart string) error {
	before := processorTime()
	r, err := rummage.Walk(ctx, rummage.Options{Actions: 200_000, Out: filepath.Join(b.out, "step")}, rummage.ChartOptions{
		File: chart, Target: "mirror://localhost", Until: []string{"time"},
		Protocols: map[string]extend.Dial{"mirror": func(context.Context, string, map[string]string) (extend.Player, error) { return mirror{}, nil }},
	})
	if err != nil {
		return err
	}
	cost := float64((processorTime() - before).Microseconds()) / float64(r.Actions)
	t.row("the walker's cost of a step", decimal(cost)+" µs", "under 50 µs", fmt.Sprintf("%d steps, %d findings", r.Actions, len(r.Findings)))
	return os.RemoveAll(r.Dir)
}

// A chartSyntax has the format strings of a file's parts. Their arguments are a
// state's number, or a transition's number, source and target.
type chartSyntax struct{ name, head, state, middle, transition, tail string }

var chartSyntaxes = []chartSyntax{
	{"yaml", "initial: S0\n", "", "transitions:\n", "- S%[2]d -> S%[3]d: e%[1]d\n", ""},
	{
		"json", `{"models": [{"startElementId": "S0", "vertices": [{"id": "start"}`, `, {"id": "S%d", "name": "S%[1]d"}`,
		`], "edges": [{"sourceVertexId": "S0", "targetVertexId": "S0"}`, `, {"id": "e%d", "name": "e%[1]d", "sourceVertexId": "S%d", "targetVertexId": "S%d"}`, "]}]}",
	},
	{
		"xmi", `<xmi:XMI xmlns:xmi="x"><e xmi:type="uml:StateMachine" xmi:id="m"><region><subvertex xmi:type="uml:Pseudostate" xmi:id="i"/>`,
		`<subvertex xmi:type="uml:State" xmi:id="S%d" name="S%[1]d"/>`, `<transition source="i" target="S0"/>`,
		`<transition xmi:id="e%d" source="S%d" target="S%d"><trigger name="e%[1]d"/></transition>`, "</region></e></xmi:XMI>",
	},
}

func (s chartSyntax) write(states, transitions int) []byte {
	text, rng := []byte(s.head), rand.New(rand.NewPCG(1, 1))
	for i := 0; i < states && s.state != ""; i++ {
		text = fmt.Appendf(text, s.state, i)
	}
	text = append(text, s.middle...)
	for i := range transitions {
		to := (i + 1) % states // a ring first, so that every state is reached
		if i >= states {
			to = rng.IntN(states)
		}
		text = fmt.Appendf(text, s.transition, i, i%states, to)
	}
	return append(text, s.tail...)
}

func (b *bench) generating(ctx context.Context, t table) error {
	for _, syntax := range chartSyntaxes {
		file := filepath.Join(b.out, "large."+syntax.name)
		if err := os.WriteFile(file, syntax.write(2000, 10_000), 0o644); err != nil {
			return err
		}
		l, err := b.launch(ctx, "", "chart", "generate", file, "--out", file+".suite")
		if err != nil {
			return err
		}
		t.row("a suite for 10,000 transitions, "+syntax.name, format("%.2f s", l.took.Seconds()), "under 1 s",
			strings.TrimSpace(strings.Replace(l.output, " to "+file+".suite", "", 1)))
	}
	return nil
}

func (b *bench) experiment(ctx context.Context) error {
	cases := filepath.Join(b.out, "game.suite.json")
	if _, err := b.launch(ctx, "", "chart", "generate", gameChart, "--cover", "paths", "--out", cases); err != nil {
		return err
	}
	offline, _, err := b.walk(ctx, "offline", "http", game.Handler(true), gameChart, "--suite", cases, "--time", iterationTime)
	if err != nil {
		return err
	}
	infeasible := slices.DeleteFunc(slices.Clone(offline.Walk.Cases), func(c report.Case) bool { return c.Result != report.Infeasible })
	t := newTable("Defects found in the example game", "method", "connection", "api", "data", "function", "high", "medium", "low", "all", "other findings", "covered", "steps")
	t.row(slices.Concat([]any{"planted"}, countDefects(game.Defects), []any{"", "", ""})...)
	defectRow(t, fmt.Sprintf("offline, %d of %d cases infeasible", len(infeasible), len(offline.Walk.Cases)), offline)
	for seed := 1; seed <= iterations; seed++ {
		online, _, err := b.walk(ctx, fmt.Sprint("online-", seed), "http", game.Handler(true),
			gameChart, "--players", "100", "--until", "time", "--time", iterationTime, "--seed", fmt.Sprint(seed))
		if err != nil {
			return err
		}
		defectRow(t, fmt.Sprint("online, seed ", seed), online)
	}
	t.print()
	return nil
}

func defectRow(t table, method string, s report.Summary) {
	found := slices.DeleteFunc(slices.Clone(game.Defects), func(d game.Defect) bool {
		return !slices.ContainsFunc(s.Findings, func(f report.Finding) bool { return d.Explains(f.Message) })
	})
	t.row(slices.Concat([]any{method}, countDefects(found), []any{len(s.Findings) - len(found), fmt.Sprintf("%d of %d", s.Walk.Covered, len(s.Walk.Transitions)), s.Actions})...)
}

func countDefects(defects []game.Defect) (cells []any) {
	counts := map[string]int{}
	for _, d := range defects {
		counts[d.Type]++
		counts[d.Severity]++
	}
	for _, class := range slices.Concat(bind.Types, bind.Severities) {
		cells = append(cells, counts[class])
	}
	return append(cells, len(defects))
}
