// Package draw makes pictures of charts.
package draw

import (
	"cmp"
	"context"
	"fmt"
	"html"
	"os"
	"path/filepath"
	"strings"

	"github.com/rummage-test/rummage/internal/chart"
	"github.com/rummage-test/rummage/internal/graphviz"
)

// Laying out more states or transitions than this takes many seconds, and gives a
// picture that nobody can read.
const maxElements = 150

// The colours of marks. Each also has a line style or a note, for readers who
// cannot tell them apart.
const (
	Covered = "#1a7f37"
	Missed  = "#8c959f"
	Wrong   = "#cf222e"
	plain   = "#24292f"
)

// A Mark highlights an element.
type Mark struct{ Colour, Note string }

// Marks says what to highlight.
type Marks struct {
	Caption     string
	Vertices    map[*chart.Vertex]Mark
	Transitions map[*chart.Transition]Mark
}

type drawing struct {
	strings.Builder
	Marks
	parent map[*chart.Vertex]*chart.Vertex
	// internal holds each state's internal transitions, which are listed inside it.
	internal map[*chart.Vertex][]*chart.Transition
	regions  int
}

func (d *drawing) linef(format string, args ...any) { fmt.Fprintf(d, format+"\n", args...) }

// DOT returns the chart in Graphviz's language.
func DOT(c *chart.Chart, marks Marks) string {
	d := &drawing{Marks: marks, parent: map[*chart.Vertex]*chart.Vertex{}, internal: map[*chart.Vertex][]*chart.Transition{}}
	for _, t := range c.Transitions {
		if t.Internal {
			d.internal[t.Source] = append(d.internal[t.Source], t)
		}
	}
	d.linef("digraph chart {\ncompound=true; labelloc=t; pad=0.2; nodesep=0.4; fontname=Helvetica; label=%s", graphviz.Quote(marks.Caption))
	d.linef(`node [fontname=Helvetica fontsize=12 shape=box style="rounded,filled" fillcolor="#f6f8fa" color=%q]`, plain)
	d.linef("edge [fontname=Helvetica fontsize=10 arrowsize=0.8]")
	for i, m := range c.Machines {
		if len(c.Machines) > 1 {
			d.linef("subgraph cluster_m%d {\nlabel=%s; color=%q", i, graphviz.Quote(m.Name), Missed)
		}
		d.inside(nil, m.Regions, m.Points)
		if len(c.Machines) > 1 {
			d.linef("}")
		}
	}
	for _, t := range c.Transitions {
		if !t.Internal {
			d.transition(t)
		}
	}
	d.linef("}")
	return d.String()
}

func (d *drawing) inside(owner *chart.Vertex, regions []*chart.Region, points []*chart.Vertex) {
	for _, r := range regions {
		if d.regions++; len(regions) > 1 {
			d.linef("subgraph cluster_r%d {\nlabel=%s; style=dashed; color=%q", d.regions, graphviz.Quote(r.Name), Missed)
		}
		for _, v := range r.Vertices {
			d.vertex(owner, v)
		}
		if len(regions) > 1 {
			d.linef("}")
		}
	}
	for _, v := range points {
		d.vertex(owner, v)
	}
}

const (
	dot = `shape=circle style=filled fillcolor="#24292f" label=" " fixedsize=true width=0.18`
	bar = `style=filled fillcolor="#24292f" label=" " fixedsize=true height=0.06 width=0.9`
	rim = `shape=circle fixedsize=true width=0.3 fontsize=10 label=`
)

var shapes = map[chart.Kind]string{
	chart.Initial: dot, chart.Junction: dot + " width=0.12", chart.Final: dot + " shape=doublecircle", chart.Fork: bar, chart.Join: bar,
	chart.Choice:         `shape=diamond style=filled label=" " fixedsize=true width=0.35 height=0.35`,
	chart.ShallowHistory: rim + `"H"`, chart.DeepHistory: rim + `"H*"`, chart.EntryPoint: rim + `" "`, chart.ExitPoint: rim + `"x"`,
	chart.Terminate: `shape=plain style="" label="X"`,
}

func (d *drawing) vertex(owner, v *chart.Vertex) {
	d.parent[v] = owner
	mark := d.Vertices[v]
	colour, lines := cmp.Or(mark.Colour, plain), []string{v.Name}
	if v.Submachine != nil {
		lines[0] += " : " + v.Submachine.Name
	}
	for _, part := range [][2]string{{"entry / ", v.Entry}, {"do / ", v.Do}, {"exit / ", v.Exit}, {"shared: ", v.Shared}, {"", mark.Note}} {
		if part[1] != "" {
			lines = append(lines, part[0]+part[1])
		}
	}
	switch {
	case composite(v):
		// An arrow to a composite state ends at a point inside it, cut off at the border.
		d.linef("subgraph cluster_%d {\nlabel=%s; style=rounded; color=%q; fontcolor=%[3]q\nv%[1]d [shape=point style=invis]", v.Index, d.stateLabel(v, lines), colour)
		d.inside(v, v.Regions, v.Points)
		d.linef("}")
	case v.Kind == chart.State:
		d.linef("v%d [label=%s color=%q fontcolor=%[3]q]", v.Index, d.stateLabel(v, lines), colour)
	default:
		d.linef("v%d [%s xlabel=%s fontsize=10 color=%q fontcolor=%[4]q]", v.Index, shapes[v.Kind], graphviz.Quote(lines...), colour)
	}
}

func composite(v *chart.Vertex) bool { return len(v.Regions)+len(v.Points) > 0 }

func (d *drawing) within(v, outer *chart.Vertex) bool {
	for v != nil && v != outer {
		v = d.parent[v]
	}
	return v != nil
}

func (d *drawing) transition(t *chart.Transition) {
	from, to := cmp.Or(t.SourceState, t.Source), cmp.Or(t.TargetState, t.Target)
	mark, extra, source := d.Transitions[t], "", fmt.Sprintf("start%d", t.Index)
	if from == nil {
		d.linef("%s [%s]", source, dot)
	} else if source = fmt.Sprintf("v%d", from.Index); composite(from) && !d.within(to, from) {
		extra += fmt.Sprintf(" ltail=cluster_%d", from.Index)
	}
	if composite(to) && !d.within(from, to) {
		extra += fmt.Sprintf(" lhead=cluster_%d", to.Index)
	}
	if mark.Colour == Missed || t.Blocked {
		extra += " style=dashed"
	}
	d.linef("%s -> v%d [label=%s color=%q fontcolor=%[4]q%s]", source, to.Index, graphviz.Quote(t.Label(), mark.Note), cmp.Or(mark.Colour, plain), extra)
}

// stateLabel returns a state's name, and under it its other lines and internal transitions.
func (d *drawing) stateLabel(v *chart.Vertex, lines []string) string {
	text := func(line string) string { return strings.ReplaceAll(html.EscapeString(graphviz.Fit(line)), `\`, `\\`) }
	label := "<" + text(lines[0])
	for _, line := range lines[1:] {
		label += `<br/><font point-size="10">` + text(line) + "</font>"
	}
	for _, t := range d.internal[v] {
		mark := d.Transitions[t]
		label += fmt.Sprintf(`<br/><font point-size="10" color=%q>%s%s</font>`, cmp.Or(mark.Colour, plain), text(t.Label()), text(mark.Note))
	}
	return label + ">"
}

// Save draws a chart in a file, and returns the file's name. That is DOT where
// the name ends in .dot or the chart is too large to lay out, and otherwise SVG.
func Save(ctx context.Context, path string, c *chart.Chart, marks Marks) (_ string, err error) {
	dot := DOT(c, marks)
	data := []byte(dot)
	if len(c.Transitions) > maxElements || len(c.Vertices) > maxElements {
		path = strings.TrimSuffix(path, filepath.Ext(path)) + ".dot"
	}
	if filepath.Ext(path) != ".dot" {
		if data, err = graphviz.Render(ctx, dot, "svg"); err != nil {
			return "", fmt.Errorf("cannot draw the chart: %w", err)
		}
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return "", err
	}
	return path, os.WriteFile(path, data, 0o644)
}
