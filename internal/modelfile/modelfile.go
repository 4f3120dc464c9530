// Package modelfile writes a run's model for other tools: as JSON, in Graphviz's
// language, and in Mermaid's.
package modelfile

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/rummage-test/rummage/internal/finding"
	"github.com/rummage-test/rummage/internal/graphviz"
	"github.com/rummage-test/rummage/internal/model"
	"github.com/rummage-test/rummage/internal/report"
	"github.com/rummage-test/rummage/ui"
)

// Format is the version of the JSON form.
const Format = 1

// A Graph is a model as it is exported.
type Graph struct {
	Format      int          `json:"format"`
	Target      string       `json:"target"`
	States      []State      `json:"states"`
	Transitions []Transition `json:"transitions"`
}

// A State is a node. States are sorted by route.
type State struct {
	ID       string   `json:"id"`
	Route    string   `json:"route"`
	Location string   `json:"location"`
	Start    bool     `json:"start"`
	Visits   int      `json:"visits"`
	Facts    []string `json:"facts"`
	// Unvisited names the actions that are still to be tried, and Findings has the ids of those seen here.
	Unvisited []string `json:"unvisited,omitempty"`
	Findings  []string `json:"findings,omitempty"`
}

// A Transition is one outcome of one action.
type Transition struct {
	From   string `json:"from"`
	To     string `json:"to"`
	Action string `json:"action"`
	Count  int    `json:"count"`
	// Deterministic is false if the action has had other outcomes in this state.
	Deterministic bool `json:"deterministic"`
}

// Of returns a model's graph.
func Of(target string, m *model.Model, findings []finding.Finding) Graph {
	g, faults := Graph{Format: Format, Target: target, Transitions: []Transition{}}, map[string][]string{}
	for _, f := range findings {
		for _, id := range f.Sightings {
			past, _ := m.Past(model.StepID(id))
			if at := cmp.Or(past.To, past.From); !slices.Contains(faults[at], f.ID) {
				faults[at] = append(faults[at], f.ID)
			}
		}
	}
	for _, s := range m.States() {
		state := State{ID: s.ID, Route: s.Route, Location: s.Location, Start: s.Starts > 0, Visits: s.Visits, Facts: s.Facts, Findings: faults[s.ID]}
		for _, a := range s.Actions {
			if a.Unvisited {
				state.Unvisited = append(state.Unvisited, a.Name)
			}
			for _, e := range a.Edges {
				if a.Verb != ui.Reload {
					g.Transitions = append(g.Transitions, Transition{s.ID, e.To, a.Name, e.Count, len(a.Edges) == 1})
				}
			}
		}
		g.States = append(g.States, state)
	}
	return g
}

// JSON returns all of the graph.
func JSON(g Graph) []byte {
	data, _ := json.MarshalIndent(g, "", "  ") // Plain data, which cannot fail.
	return append(data, '\n')
}

// DOT returns the graph with a cluster for each route, and an edge for each transition.
func DOT(g Graph) []byte {
	out := fmt.Appendf(nil, "digraph model {\n  rankdir=LR\n  node [shape=box style=rounded]\n")
	for i, states := range g.byRoute() {
		out = fmt.Appendf(out, "  subgraph cluster_%d {\n    label=%s\n", i, graphviz.Quote(states[0].Route))
		for _, s := range states {
			marks := ""
			if s.Start {
				marks += " peripheries=2"
			}
			if len(s.Findings) > 0 {
				marks += " color=red"
			}
			out = fmt.Appendf(out, "    s%s [label=%s%s]\n", s.ID, graphviz.Quote(s.Location, s.ID), marks)
		}
		out = append(out, "  }\n"...)
	}
	for _, t := range g.Transitions {
		style := ""
		if !t.Deterministic {
			style = " style=dashed"
		}
		out = fmt.Appendf(out, "  s%s -> s%s [label=%s%s]\n", t.From, t.To, graphviz.Quote(t.Action), style)
	}
	return append(out, "}\n"...)
}

// Mermaid returns the graph as a flowchart. Mermaid draws 500 edges at most, so
// the transitions between two states share one, and those that stay in a state have none.
func Mermaid(g Graph) []byte {
	out := []byte("flowchart LR\n  classDef finding stroke:#c0212f,stroke-width:3px\n")
	for i, states := range g.byRoute() {
		out = fmt.Appendf(out, "  subgraph r%d [%s]\n", i, mermaidText(states[0].Route))
		for _, s := range states {
			node := "[" + mermaidText(s.Location+" "+s.ID) + "]"
			if s.Start {
				node = "(" + node + ")"
			}
			if len(s.Findings) > 0 {
				node += ":::finding"
			}
			out = fmt.Appendf(out, "    s%s%s\n", s.ID, node)
		}
		out = append(out, "  end\n"...)
	}
	between := map[[2]string][]Transition{}
	for _, t := range g.Transitions {
		between[[2]string{t.From, t.To}] = append(between[[2]string{t.From, t.To}], t)
	}
	for _, t := range g.Transitions {
		all := between[[2]string{t.From, t.To}]
		if t != all[0] || t.From == t.To {
			continue
		}
		arrow, label := "-->", report.Line(t.Action, maxLabel)
		if !slices.ContainsFunc(all, func(t Transition) bool { return t.Deterministic }) {
			arrow = "-.->"
		}
		if len(all) > 1 {
			label += fmt.Sprintf(" and %d more", len(all)-1)
		}
		out = fmt.Appendf(out, "  s%s %s|%s| s%s\n", t.From, arrow, mermaidText(label), t.To)
	}
	return out
}

// A longer label would stretch the whole picture.
const maxLabel = 60

// mermaidText quotes text, with all that could be syntax, Markdown or HTML as an entity code.
func mermaidText(text string) string {
	var b strings.Builder
	for _, r := range cmp.Or(report.Line(text, 2*maxLabel), " ") {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(" /.,?=-", r) {
			b.WriteRune(r)
		} else {
			fmt.Fprintf(&b, "#%d;", r)
		}
	}
	return `"` + b.String() + `"`
}

func (g Graph) byRoute() (routes [][]State) {
	for i, s := range g.States {
		if i == 0 || s.Route != g.States[i-1].Route {
			routes = append(routes, nil)
		}
		routes[len(routes)-1] = append(routes[len(routes)-1], s)
	}
	return routes
}
