package read

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/rummage-test/rummage/internal/chart"
)

// readGraphWalker reads GraphWalker's JSON. Ids are local to a model.
func readGraphWalker(root *object) (*chart.Chart, error) {
	b := newBuilder("GraphWalker JSON")
	b.GraphWalker = true
	seed, _ := strconv.ParseInt(root.text("seed"), 10, 64) // an odd seed is as good as none
	b.Seed = uint64(seed)
	models := root.all("models")
	if root.get("models") == nil {
		models = []*object{root}
	}
	for _, o := range models {
		m := b.addMachine(o.text("name"))
		m.Generator, m.Actions, m.Requirements = o.text("generator"), scripts(o), requirements(o)
		region := &chart.Region{}
		m.Regions = []*chart.Region{region}
		clear(b.vertices)
		for _, v := range o.all("vertices") {
			region.Vertices = append(region.Vertices, b.addVertex(m, v.text("id"), &chart.Vertex{
				Name: v.text("name"), Kind: chart.State, Line: v.line, Shared: v.text("sharedState"),
				Actions: scripts(v), Requirements: requirements(v), Blocked: blocked(v),
			}))
		}
		b.modelEdges(m, o)
	}
	return b.finish()
}

func (b *builder) modelEdges(m *chart.Machine, model *object) {
	edges := map[string]*chart.Transition{}
	for _, e := range model.all("edges") {
		t := b.AddTransition(m, &chart.Transition{
			Line: e.line, Guard: strings.TrimSpace(e.text("guard")), Actions: scripts(e), Requirements: requirements(e), Blocked: blocked(e),
			Weight: b.number(e.line, "weight", e.text("weight")), Dependency: int(b.number(e.line, "dependency", e.text("dependency"))),
		})
		addTrigger(t, e.text("name"))
		if t.Target = b.end(e.line, "target", e.text("targetVertexId")); e.text("sourceVertexId") != "" {
			t.Source = b.end(e.line, "source", e.text("sourceVertexId"))
		}
		edges[e.text("id")] = t
	}
	if start := model.text("startElementId"); start != "" {
		if m.StartEdge = edges[start]; m.StartEdge == nil {
			m.StartVertex = b.vertices[start]
		}
	} else if i := slices.IndexFunc(m.Transitions, func(t *chart.Transition) bool { return t.Source == nil }); i >= 0 {
		m.StartEdge = m.Transitions[i]
	}
	for _, id := range each[string](model, "predefinedPathEdgeIds") {
		if edges[id] == nil {
			b.failf(model.line, "predefinedPathEdgeIds names %q, which is not an edge of %s", id, m.Name)
		}
		m.Path = append(m.Path, edges[id])
	}
}

func (b *builder) number(line int, name, text string) float64 {
	n, err := strconv.ParseFloat(cmp.Or(strings.TrimSpace(text), "0"), 64)
	if err != nil || !(n >= 0 && n <= 1e9) {
		b.failf(line, "%s must be a number from 0 up, not %q", name, text)
	}
	return n
}

func scripts(o *object) []string {
	return slices.DeleteFunc(each[string](o, "actions"), func(s string) bool { return strings.TrimSpace(s) == "" })
}

func requirements(o *object) []string {
	return tags(strings.Join(each[string](o, "requirements"), ","))
}

func tags(list string) []string {
	var found []string
	for tag := range strings.SplitSeq(list, ",") {
		if tag = tidy(tag); tag != "" {
			found = append(found, tag)
		}
	}
	return found
}

func blocked(o *object) bool {
	return slices.ContainsFunc(o.all("properties"), func(p *object) bool { return p.text("blocked") == "true" })
}
