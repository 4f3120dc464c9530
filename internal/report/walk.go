package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// A Walk is what a run against a chart adds to its summary.
type Walk struct {
	Chart string `json:"chart"`
	// Stop is why the walk ended: coverage, final, loop, stuck, finding,
	// generator, suite, time, actions, interrupted or target-lost.
	Stop string `json:"stop"`
	// Stops counts the players by why each ended.
	Stops   map[string]int `json:"stops"`
	Covered int            `json:"covered"`
	// Transitions has every transition of the machine, covered or not.
	Transitions []Traversals `json:"transitions"`
	// Requirements says of each GraphWalker requirement whether it passed, failed or is uncovered.
	Requirements map[string]string `json:"requirements,omitempty"`
	Cases        []Case            `json:"cases,omitempty"`
	// Drawing is the chart with its coverage, relative to the run's folder.
	Drawing string `json:"drawing,omitempty"`
	// DOT is that drawing in Graphviz's language. Only the store keeps it.
	DOT string `json:"-"`
	// Moments divide the walk into equal parts. Only the store keeps them.
	Moments []Moment `json:"-"`
}

// A Moment is where a walk stood at one time.
type Moment struct {
	Seconds     float64 `json:"seconds"`
	Actions     int     `json:"actions"`
	States      int     `json:"states"`
	Transitions int     `json:"transitions"`
	// Faults counts the actions that showed one.
	Faults int `json:"faults"`
}

// Traversals is how one transition fared.
type Traversals struct {
	Name string `json:"name"`
	// Taken counts traversals, Refused the attempts at which it did not hold, and
	// Faults those that showed a fault.
	Taken   int      `json:"taken"`
	Refused int      `json:"refused"`
	Faults  int      `json:"faults"`
	Latency *Latency `json:"latency_ms,omitempty"`
}

// Latency holds percentiles of the time spent waiting for the system, in milliseconds.
type Latency struct {
	P50 float64 `json:"p50"`
	P90 float64 `json:"p90"`
	P99 float64 `json:"p99"`
	Max float64 `json:"max"`
}

// The results of a Case.
const (
	Passed     = "passed"
	Failed     = "failed"
	Infeasible = "infeasible"
	NotRun     = "not run"
)

// A Case is the result of one test case of a suite.
type Case struct {
	Name   string `json:"name"`
	Result string `json:"result"`
	// Why names the step that failed or could not be taken.
	Why string `json:"why,omitempty"`
}

var walkStops = map[string]string{
	"coverage":  "the coverage goal was met",
	"final":     "a final state was reached",
	"loop":      "the walk went round in a loop, covering nothing new",
	"stuck":     "no transition held",
	"finding":   "a finding kept the walk from going on",
	"generator": "the model's stop conditions were met",
	"suite":     "every case had run",
}

// Enough to act on. summary.json has the rest.
const maxRows = 10

func writeWalk(b *strings.Builder, s *Summary) {
	w := s.Walk
	writeLatencies(b, w.Transitions)
	var uncovered, infeasible, unmet []string
	for _, t := range w.Transitions {
		if t.Taken == 0 {
			uncovered = append(uncovered, Line(t.Name, 70)+faint(fmt.Sprintf("  (%d refused, %d faulty)", t.Refused, t.Faults)))
		}
	}
	results := map[string]int{}
	for _, c := range w.Cases {
		if results[c.Result]++; c.Result == Infeasible {
			infeasible = append(infeasible, Line(c.Name+": "+c.Why, 2*lineWidth))
		}
	}
	for name, status := range w.Requirements {
		if status != Passed {
			unmet = append(unmet, Line(name, 70)+": "+status)
		}
	}
	slices.Sort(unmet)
	writeRows(b, "Not covered", uncovered)
	writeRows(b, "Infeasible cases, which are not findings", infeasible)
	writeRows(b, "Requirements not passed", unmet)
	fmt.Fprintf(b, "\n%s on %s for %.1f s with %s (%s, seed %d)\n", bold("Walked "+Line(w.Chart, 60)), Line(s.Target, 60), s.Seconds, Count(s.Workers, "player"), Line(s.Strategy, 60), s.Seed)
	fmt.Fprintf(b, "  %s, %s, %d of %s covered\n", actions(s), Count(s.States, "state"), w.Covered, Count(len(w.Transitions), "transition"))
	if len(w.Cases) > 0 {
		fmt.Fprintf(b, "  Cases: %s\n", tally(results))
	}
	if len(s.Findings) > 0 {
		types, severities := map[string]int{}, map[string]int{}
		for _, f := range s.Findings {
			types[f.Details["type"]]++
			severities[f.Details["severity"]]++
		}
		fmt.Fprintf(b, "  Findings by type: %s; by severity: %s\n", tally(types), tally(severities))
	}
	if len(w.Stops) > 1 {
		fmt.Fprintf(b, "  Players' stops: %s\n", tally(w.Stops))
	}
	reason := s.Stopped()
	if w.Stop == "coverage" && slices.ContainsFunc(w.Transitions, func(t Traversals) bool { return t.Taken == 0 && t.Faults > 0 }) {
		reason += ", counting the transitions that only showed faults"
	}
	fmt.Fprintf(b, "  Stopped because %s.\n", reason)
}

func writeRows(b *strings.Builder, title string, rows []string) {
	if len(rows) == 0 {
		return
	}
	fmt.Fprintf(b, "\n%s\n  %s\n", warn(title), strings.Join(rows[:min(len(rows), maxRows)], "\n  "))
	if len(rows) > maxRows {
		fmt.Fprintf(b, "  and %d more in %s\n", len(rows)-maxRows, SummaryFile)
	}
}

func writeLatencies(b *strings.Builder, transitions []Traversals) {
	timed := slices.DeleteFunc(slices.Clone(transitions), func(t Traversals) bool { return t.Latency == nil })
	if len(timed) == 0 {
		return
	}
	slices.SortStableFunc(timed, func(x, y Traversals) int { return cmp.Compare(y.Latency.P90, x.Latency.P90) })
	fmt.Fprintf(b, "\n%s\n%s\n", bold("Slowest transitions, in ms"), faint(fmt.Sprintf("  %7s %8s %8s %8s", "taken", "p50", "p90", "p99")))
	for _, t := range timed[:min(len(timed), maxRows/2)] {
		fmt.Fprintf(b, "  %7d %8.2f %8.2f %8.2f  %s\n", t.Taken, t.Latency.P50, t.Latency.P90, t.Latency.P99, Line(t.Name, 70))
	}
}

func tally(counts map[string]int) string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, fmt.Sprintf("%d %s", counts[name], Line(name, 30)))
	}
	return strings.Join(parts, ", ")
}
