// Package inferred turns the model that exploring inferred into a chart in
// GraphWalker's JSON, with bindings that drive a browser.
package inferred

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/rummage-test/rummage/internal/identity"
	"github.com/rummage-test/rummage/internal/model"
	"github.com/rummage-test/rummage/ui"
)

type element struct {
	ID     string `json:"id"`
	Name   string `json:"name"`
	Source string `json:"sourceVertexId,omitempty"`
	Target string `json:"targetVertexId,omitempty"`
}

type exporter struct {
	model           *model.Model
	vertices, edges []element
	// names holds the name of each state and each action, and taken counts the uses of a name.
	names    map[string]string
	taken    map[string]int
	triggers strings.Builder
	// drifts is set if the app's data or chance has a say in where actions lead.
	drifts bool
}

// Export returns the chart and its bindings. The chart has the actions that
// always had the same outcome, and an edge from every state to start again.
func Export(m *model.Model, target string) (chart, bindings []byte, err error) {
	states := m.States()
	if len(states) == 0 {
		return nil, nil, errors.New("the run has no states")
	}
	byID := map[string]model.State{}
	for _, s := range states {
		byID[s.ID] = s
	}
	start := slices.MaxFunc(states, func(a, b model.State) int { return a.Starts - b.Starts })
	x := &exporter{model: m, names: map[string]string{}, taken: map[string]int{"e_Start": 1, "e_Restart": 1}}
	x.edges = []element{{ID: "e0", Name: "e_Start", Target: start.ID}}
	x.addVertex(start)
	for i := 0; i < len(x.vertices); i++ {
		from := byID[x.vertices[i].ID]
		x.drifts = x.drifts || i > 0 && from.Starts > 0
		for _, action := range from.Actions {
			if to, ok := x.addAction(from, action); ok {
				x.addVertex(byID[to])
			}
		}
		x.addEdge("e_Restart", from.ID, start.ID)
	}
	chart, err = json.MarshalIndent(map[string]any{"models": []any{map[string]any{
		"id": "explored", "name": "Explored", "generator": "quick_random(edge_coverage(100))", "startElementId": "e0", "vertices": x.vertices, "edges": x.edges,
	}}}, "", "  ")
	return append(chart, '\n'), x.bindings(target, byID), err
}

var notInName = regexp.MustCompile(`[^A-Za-z0-9]+`)

// name returns the name for a key, in GraphWalker's style, and whether it is new.
func (x *exporter) name(key, prefix, words string) (string, bool) {
	if known := x.names[key]; known != "" {
		return known, false
	}
	words = strings.Trim(notInName.ReplaceAllString(words, "_"), "_")
	name := prefix + cmp.Or(words[:min(len(words), 50)], "home")
	if x.taken[name]++; x.taken[name] > 1 {
		name = fmt.Sprintf("%s__%d", name, x.taken[name])
	}
	x.names[key] = name
	return name, true
}

func (x *exporter) addVertex(s model.State) {
	if name, fresh := x.name(s.ID, "v_", s.Route); fresh {
		x.vertices = append(x.vertices, element{ID: s.ID, Name: name})
	}
}

func (x *exporter) addEdge(name, from, to string) {
	x.edges = append(x.edges, element{fmt.Sprint("e", len(x.edges)), name, from, to})
}

func (x *exporter) addAction(from model.State, action model.Action) (to string, ok bool) {
	// Where these lead depends on how the state was reached.
	if len(action.Edges) == 0 || slices.Contains([]ui.Verb{ui.Back, ui.Reload, ui.Observe, ui.Restart}, action.Verb) {
		return "", false
	}
	past, known := x.model.Past(action.Edges[0].Sample)
	x.drifts = x.drifts || past.Wrote || len(action.Edges) > 1
	if to = action.Edges[0].To; !known || len(action.Edges) > 1 || to == "" {
		return "", false
	}
	encoded := literal(past.Action)
	name, fresh := x.name(encoded, "e_", action.Name)
	if fresh {
		fmt.Fprintf(&x.triggers, "  %s:\n    browser: {action: %s}\n", name, strings.ReplaceAll(encoded, "${", "$${"))
	}
	x.addEdge(name, from.ID, to)
	return to, true
}

// literal returns JSON, which is also YAML and JavaScript.
func literal(value any) string {
	encoded, _ := json.Marshal(value) // plain data
	return string(encoded)
}

func (x *exporter) bindings(target string, states map[string]model.State) []byte {
	var b strings.Builder
	triggers, check := x.triggers.String(), "expect"
	if x.drifts {
		b.WriteString("# The app's data decides where some actions lead, so a missing control is passed over,\n" +
			"# and on an unexpected page the player starts again. To make these findings, remove\n# `optional` and change `assume` to `expect`.\n")
		triggers, check = strings.ReplaceAll(triggers, "\n    browser:", "\n    optional: true\n    browser:"), "assume"
	}
	fmt.Fprintf(&b, "version: 1\ntarget: %s\nprotocol: browser\ntimeout: 30s\n\ntriggers:\n", literal(target))
	b.WriteString("  e_Start:\n    browser: {}\n  e_Restart:\n    reconnect: true\n    browser: {}\n" + triggers + "\nstates:\n")
	for _, v := range x.vertices {
		fmt.Fprintf(&b, "  %s:\n    %s: |-\n      reply.json.route === %s\n", v.Name, check, literal(identity.Route(states[v.ID].Location)))
	}
	return []byte(b.String())
}
