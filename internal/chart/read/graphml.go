package read

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/rummage-test/rummage/internal/chart"
)

// readGraphML reads a yEd drawing whose labels follow GraphWalker's syntax.
func readGraphML(root *element) (*chart.Chart, error) {
	b := newBuilder("yEd GraphML")
	b.GraphWalker = true
	m, region := b.addMachine("model"), &chart.Region{}
	m.Regions = []*chart.Region{region}
	var edges []*element
	groups := map[*chart.Vertex]bool{}
	root.visit(func(e *element) {
		switch e.name {
		case "edge":
			edges = append(edges, e)
		case "node":
			v := b.addVertex(m, e.attr("id"), yedVertex(m, e))
			region.Vertices, groups[v] = append(region.Vertices, v), e.child("graph") != nil
			// Groups and notes are only there to be looked at.
			v.Blocked = v.Blocked || groups[v] || len(drawn(e, "UMLNoteNode")) > 0
		}
	})
	for _, e := range edges {
		t := b.AddTransition(m, b.yedEdge(e))
		if groups[t.Source] || groups[t.Target] {
			b.refuse(e.line, "an edge to or from a group")
		}
		if t.Source != nil && t.Source.Kind == chart.Initial {
			if m.StartEdge != nil {
				b.refuse(e.line, "a second edge from Start")
			}
			m.StartEdge = t
		}
	}
	return b.finish()
}

// drawn returns the graphics elements with a name in a node's or an edge's data.
func drawn(e *element, name string) []*element {
	var found []*element
	for _, data := range e.all("data") {
		data.visit(func(inner *element) {
			if inner.name == name {
				found = append(found, inner)
			}
		})
	}
	return found
}

var yedKeyword = regexp.MustCompile(`(?:^|[\s;\]])(BLOCKED\b|(?:SHARED|INIT|REQTAG)\s*[:=]|(?i:weight|dependency)\s*=)`)

// yedFields splits a label into what its keywords introduce. The name is under
// "", the guard under "[" and the actions under "/".
func yedFields(e *element, labelName string) map[string]string {
	var rest string
	for _, label := range drawn(e, labelName) {
		rest += label.content() + "\n"
	}
	fields, key := map[string]string{}, ""
	for rest != "" {
		end, next, after := len(rest), "", ""
		// A script runs to its last semicolon, whatever words it holds.
		from := 0
		if key == "/" || key == "INIT" {
			from = max(0, strings.LastIndex(rest, ";"))
		}
		if at := yedKeyword.FindStringSubmatchIndex(rest[from:]); at != nil {
			end, after = from+at[2], rest[from+at[3]:]
			next = strings.ToUpper(strings.TrimRight(rest[end:from+at[3]], ":= \t\r\n"))
		}
		if i := strings.IndexAny(rest[from:end], "[/"); i >= 0 && labelName == "EdgeLabel" && key != "REQTAG" && (key != "/" || from > 0) {
			end = from + i
			next, after = rest[end:end+1], rest[end+1:]
		}
		fields[key] += strings.TrimSpace(rest[:end])
		if _, repeated := fields[next]; repeated && next != "" {
			break
		}
		if key, rest = next, after; key == "[" {
			end := closingBracket(rest)
			fields[key], key, rest = strings.TrimSpace(rest[:end]), "", rest[min(end+1, len(rest)):]
		}
	}
	return fields
}

func closingBracket(text string) int {
	depth := 0
	for i, r := range text {
		switch r {
		case '[':
			depth++
		case ']':
			if depth--; depth < 0 {
				return i
			}
		}
	}
	return len(text)
}

func yedVertex(m *chart.Machine, e *element) *chart.Vertex {
	fields := yedFields(e, "NodeLabel")
	v := &chart.Vertex{Name: fields[""], Kind: chart.State, Line: e.line, Shared: fields["SHARED"], Requirements: tags(fields["REQTAG"])}
	_, v.Blocked = fields["BLOCKED"]
	if strings.EqualFold(v.Name, "start") {
		v.Kind = chart.Initial
	}
	if script := fields["INIT"]; script != "" {
		m.Actions = append(m.Actions, script)
	}
	return v
}

func (b *builder) yedEdge(e *element) *chart.Transition {
	fields := yedFields(e, "EdgeLabel")
	t := &chart.Transition{
		Line: e.line, Guard: fields["["], Requirements: tags(fields["REQTAG"]),
		Source: b.end(e.line, "source", e.attr("source")), Target: b.end(e.line, "target", e.attr("target")),
		Weight: b.number(e.line, "weight", fields["WEIGHT"]), Dependency: int(b.number(e.line, "dependency", fields["DEPENDENCY"])),
	}
	addTrigger(t, fields[""])
	_, t.Blocked = fields["BLOCKED"]
	if script := cmp.Or(fields["/"], fields["INIT"]); script != "" {
		t.Actions = []string{script}
	}
	return t
}
