package chart_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/rummage-test/rummage/internal/chart"
	"github.com/rummage-test/rummage/internal/chart/read"
)

func load(t *testing.T, text string) *chart.Chart {
	t.Helper()
	c, err := read.Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// run sends events, with every guard but "no" holding. It returns the behaviours
// that ran after the start, and where the machine is.
func run(t *testing.T, g *chart.Graph, events string) string {
	t.Helper()
	at, ran := g.Start, []string{}
	send := func(event string) bool {
		moves := at.Moves(nil)
		i := slices.IndexFunc(moves, func(m *chart.Move) bool { return strings.Join(m.Triggers, "") == event })
		if i < 0 {
			return false
		}
		made := g.Dispatch(at, moves[i], func(m *chart.Move) bool { return !slices.Contains(m.Guards, "no") })
		for _, m := range made {
			var log []chart.Happening
			at, log = at.Fire(m, nil)
			for _, h := range log {
				switch {
				case h.Left != nil:
					ran = append(ran, h.Left.Exit)
				case h.Entered != nil:
					ran = append(ran, h.Entered.Entry)
				default:
					ran = append(ran, h.Crossed.Effect)
				}
			}
		}
		return len(made) > 0
	}
	for i, event := range append([]string{""}, strings.Fields(events)...) {
		if !send(event) {
			return "refused " + event
		}
		for more := true; more; {
			more = send("")
		}
		if i == 0 {
			ran = nil
		}
	}
	return strings.Join(strings.Fields(strings.Join(ran, " ")+" @ "+at.String()), " ")
}

const nested = `
initial: P
final: End
states:
  Out:
  P:
    entry: +P
    exit: -P
    initial: A
    final: Done
    states:
      A: {entry: +A, exit: -A}
      H: shallowHistory
      HH: deepHistory
      Q: {initial: B, states: {B: , C: {exit: -C}}}
transitions:
  - A -> Q: in
  - B -> C: next
  - P -> Out: leave / effect
  - C -> B: leave [no]
  - B -> A: leave
  - Out -> H: shallow
  - Out -> HH: deep
  - P -> P: self
  - P ~> A: local
  - P: tick / count
  - A -> Done: finish
  - P -> End
`

const orthogonal = `
initial: Idle
states:
  Idle:
  Both:
  F: fork
  J: join
  P:
    regions:
      - {initial: A1, states: [A1, A2], final: AZ}
      - {initial: B1, states: [B1, B2], final: BZ}
transitions:
  - Idle -> P: enter
  - Idle -> A2: side
  - Idle -> F: split
  - F -> A2
  - F -> B2
  - A1 -> A2: go
  - B1 -> B2: go
  - A2 -> J: meet
  - B2 -> J: meet
  - J -> Both
  - A2 -> AZ: a
  - B2 -> BZ: b
  - P -> Idle: / completed
`

const branching = `
initial: A
states: {A: , B: , C: , X: choice, Y: junction, S1: {submachine: sub, entry: +S, exit: -S}, S2: {submachine: sub}, T: terminate}
transitions:
  - A -> X: pick
  - X -> B: [else]
  - X -> C: [yes]
  - A -> Y: fall
  - Y -> B: [else]
  - Y -> C: [no]
  - A -> S1.door: door
  - S1.out -> S2: / outside
  - S2.out -> T
machines:
  sub:
    initial: In
    states: {In: , Deep: {entry: +D, exit: -D}, door: entryPoint, out: exitPoint}
    transitions:
      - door -> Deep: / through
      - Deep -> out: quit / inside
      - In -> out: quit
`

func TestUML(t *testing.T) {
	for _, c := range [][3]string{
		{nested, "leave", "-A -P effect @ Out"},
		{nested, "self", "-A -P +P +A @ A"},
		{nested, "local", "-A +A @ A"},
		{nested, "tick", "count @ A"},
		{nested, "in leave", "-A +A @ A"},
		{nested, "in next leave", "-A -C -P effect @ Out"},
		{nested, "in next leave shallow", "-A -C -P effect +P @ B"},
		{nested, "in next leave deep", "-A -C -P effect +P @ C"},
		{nested, "finish", "-A -P @ End"},
		{orthogonal, "enter", "@ A1 & B1"},
		{orthogonal, "side", "@ A2 & B1"},
		{orthogonal, "split", "@ A2 & B2"},
		{orthogonal, "enter go", "@ A2 & B2"},
		{orthogonal, "side meet", "refused meet"},
		{orthogonal, "enter go meet", "@ Both"},
		{orthogonal, "split a", "@ AZ & B2"},
		{orthogonal, "split a b", "completed @ Idle"},
		{branching, "pick", "@ C"},
		{branching, "fall", "@ B"},
		{branching, "door", "+S through +D @ S1.Deep"},
		{branching, "door quit", "+S through +D -D inside -S outside @ S2.In"},
		{branching, "door quit quit", "+S through +D -D inside -S outside @ T"},
	} {
		g, err := load(t, c[0]).Compile(chart.Part{})
		if err != nil {
			t.Fatal(err)
		}
		if got := run(t, g, c[1]); got != c[2] {
			t.Errorf("%s: got %q, want %q", c[1], got, c[2])
		}
	}
}

func TestCheck(t *testing.T) {
	for text, want := range map[string]string{
		nested: "",
		"initial: A\ntransitions: [A -> B: x, B -> C: y, C -> B: z]":                                                               "",
		"transitions: [A -> B: x]":                                                                                                 "missing-initial dead-end:B",
		"initial: A\nfinal: Z\ntransitions: [A -> Z: x, B -> A: y]":                                                                "unreachable:B",
		"initial: A\nfinal: Z\ntransitions: [A -> Z: x, A -> B: y, B -> C: z, C -> B: z]":                                          "trap-cycle:B:C",
		"initial: A\ntransitions: [A -> A: x, A -> B: y, B -> B: z]":                                                               "trap-cycle:B",
		"initial: A\nfinal: Z\ntransitions: [A -> Z, A -> A: late]":                                                                "never-fires",
		"initial: P\nstates: {P: {states: [A]}}\ntransitions: [P: x]":                                                              "missing-initial:P unreachable:A",
		"initial: A\nstates: {A: , X: choice}\ntransitions: [A -> X: x]":                                                           "dead-end:X",
		"initial: A\nfinal: Z\ntransitions: [A -> Z: x, Z -> A: y]":                                                                "malformed",
		"initial: S\nstates: {S: {submachine: m}}\ntransitions: [S: x]\nmachines: {m: {initial: T, states: {T: {submachine: m}}}}": "unsupported",
	} {
		problems, _, err := load(t, text).Check(chart.Part{})
		var got []string
		for _, p := range problems {
			got = append(got, string(p.Kind))
			for _, v := range p.Vertices {
				got[len(got)-1] += ":" + v.Name
			}
		}
		if strings.Join(got, " ") != want || err != nil {
			t.Errorf("%s\ngot %v %v, want %q", text, problems, err, want)
		}
	}
}

func TestANamedStateCanBeTheStart(t *testing.T) {
	g, err := load(t, nested).Compile(chart.Part{Start: "C"})
	if err != nil {
		t.Fatal(err)
	}
	if got := run(t, g, ""); got != "@ C" {
		t.Errorf("got %q", got)
	}
}

func TestSubmachinesThatMultiplyAreRefused(t *testing.T) {
	text := "initial: A\nstates: {A: {submachine: m0}}\nmachines:\n  m40: {initial: A}\n"
	for i := range 40 {
		text += fmt.Sprintf("  m%d: {initial: A, states: {A: {submachine: m%d}, B: {submachine: m%[2]d}}}\n", i, i+1)
	}
	if _, err := load(t, text).Compile(chart.Part{}); err == nil || !strings.Contains(err.Error(), "once its submachines are expanded") {
		t.Errorf("got %v", err)
	}
}
