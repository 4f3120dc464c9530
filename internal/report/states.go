package report

import (
	"fmt"
	"strings"

	"github.com/rummage-test/rummage/internal/model"
)

// States lists a model's states, one to a line.
func States(states []model.State) string {
	rows := [][]string{{faint("state"), faint("visits"), faint("actions"), faint("unvisited"), faint("route")}}
	for i := range states {
		s, unvisited := &states[i], 0
		for _, a := range s.Actions {
			if a.Unvisited {
				unvisited++
			}
		}
		rows = append(rows, []string{s.ID, fmt.Sprint(s.Visits), fmt.Sprint(len(s.Actions)), fmt.Sprint(unvisited), Line(s.Route, lineWidth)})
	}
	var b strings.Builder
	writeTable(&b, rows)
	return b.String()
}

// State shows a state's facts, and where each of its actions leads or why it was
// not tried. reasons holds the latter by the action's name.
func State(s *model.State, reasons map[string]string) string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s, seen %s, such as at %s\n", bold("State "+s.ID), Count(s.Visits, "time"), Line(s.Location, lineWidth))
	writeFacts(&b, "Facts", s.Facts)
	fmt.Fprintf(&b, "\n%s\n", bold("Actions"))
	for _, a := range s.Actions {
		var outcomes []string
		for _, edge := range a.Edges {
			outcomes = append(outcomes, fmt.Sprintf("%s (%d)", edge.To, edge.Count))
		}
		outcome := "→ " + strings.Join(outcomes, ", ")
		if reason := reasons[a.Name]; len(outcomes) == 0 && reason != "" {
			outcome = "not tried: " + Line(reason, lineWidth)
		} else if len(outcomes) == 0 {
			outcome = "tried " + Count(a.Tries, "time")
		}
		fmt.Fprintf(&b, "  %s  %s\n", Line(a.Name, lineWidth), faint(outcome))
	}
	return b.String()
}

// Difference shows the facts that separate the states a and b.
func Difference(a, b string, onlyA, onlyB []string) string {
	if len(onlyA)+len(onlyB) == 0 {
		return "They are the same state.\n"
	}
	var out strings.Builder
	writeFacts(&out, "Only in "+Line(a, lineWidth), onlyA)
	writeFacts(&out, "Only in "+Line(b, lineWidth), onlyB)
	return strings.TrimPrefix(out.String(), "\n")
}

func writeFacts(b *strings.Builder, title string, facts []string) {
	if len(facts) > 0 {
		fmt.Fprintf(b, "\n%s\n", bold(title))
	}
	for _, fact := range facts {
		fmt.Fprintf(b, "  %s\n", Line(fact, 2*lineWidth))
	}
}
