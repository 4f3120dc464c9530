package read

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rummage-test/rummage/internal/chart"
	"github.com/rummage-test/rummage/internal/yamltree"
)

// short reads Rummage's own YAML form.
type short struct {
	builder
	yamltree.Decoder
	machines map[string]*chart.Machine
	named    map[*chart.Machine]map[string]*chart.Vertex
	// declared marks the machines that list their states. In the others a state
	// exists by being mentioned.
	declared map[*chart.Machine]bool
	// links need every machine to be known, and later needs the links.
	links, later []func()
}

func readYAML(text []byte) (*chart.Chart, error) {
	if len(text) > maxYAMLBytes {
		return nil, fmt.Errorf("larger than the limit of %d MB for a YAML chart", maxYAMLBytes>>20)
	}
	root, err := yamltree.Parse(text)
	if err != nil {
		return nil, err
	}
	if root.Kind != yamltree.Map {
		return nil, errors.New("line 1: not a chart: expected XMI, GraphML, StarUML or GraphWalker JSON, or YAML with `transitions:`")
	}
	r := &short{builder: newBuilder("YAML"), machines: map[string]*chart.Machine{}, named: map[*chart.Machine]map[string]*chart.Vertex{}, declared: map[*chart.Machine]bool{}}
	main := r.addMachine("chart")
	r.machine(main, root, yamltree.Fields{"version": r.Version, "name": r.Into(&main.Name), "machines": func(n *yamltree.Node) {
		for _, entry := range r.Entries(n) {
			r.machines[entry.Key] = r.addMachine(entry.Key)
			r.machine(r.machines[entry.Key], entry, yamltree.Fields{})
		}
	}})
	for _, f := range slices.Concat(r.links, r.later) {
		f()
	}
	if r.Err != nil {
		return nil, r.Err
	}
	return r.finish()
}

func (r *short) machine(m *chart.Machine, n *yamltree.Node, fields yamltree.Fields) {
	r.named[m] = map[string]*chart.Vertex{}
	fields["transitions"] = func(list *yamltree.Node) {
		r.later = append(r.later, func() {
			for _, item := range list.Each() {
				r.transitions(m, item)
			}
		})
	}
	r.inside(m, &m.Regions, n, fields, 0)
}

// inside reads a machine or a state: its own fields, and the regions in it.
func (r *short) inside(m *chart.Machine, regions *[]*chart.Region, n *yamltree.Node, fields yamltree.Fields, depth int) {
	var own *chart.Region
	region := func() *chart.Region {
		if own == nil {
			own = &chart.Region{}
			*regions = append(*regions, own)
		}
		return own
	}
	if depth > chart.MaxNesting {
		r.Failf(n, "states are nested more than %d deep", chart.MaxNesting)
		return
	}
	fields["initial"] = func(target *yamltree.Node) {
		v := r.place(m, region(), &chart.Vertex{Kind: chart.Initial, Line: target.Line})
		r.later = append(r.later, func() {
			r.connect(m, v, target, r.Text(target))
		})
	}
	fields["states"] = func(states *yamltree.Node) { r.states(m, region(), states, depth) }
	fields["final"] = func(names *yamltree.Node) {
		for _, name := range r.Texts(names) {
			r.place(m, region(), &chart.Vertex{Name: name, Kind: chart.Final, Line: names.Line})
		}
	}
	fields["regions"] = func(list *yamltree.Node) {
		for _, item := range list.Items {
			r.inside(m, regions, item, yamltree.Fields{}, depth+1)
		}
	}
	r.Read(n, fields)
}

func (r *short) place(m *chart.Machine, region *chart.Region, v *chart.Vertex) *chart.Vertex {
	region.Vertices = append(region.Vertices, r.addVertex(m, "", v))
	if v.Name != "" && r.named[m][v.Name] != nil {
		r.failf(v.Line, "two states are named %q", v.Name)
	} else if v.Name != "" {
		r.named[m][v.Name] = v
	}
	return v
}

func (r *short) states(m *chart.Machine, region *chart.Region, n *yamltree.Node, depth int) {
	r.declared[m] = true
	if n.Kind == yamltree.List {
		for _, item := range n.Items {
			r.place(m, region, &chart.Vertex{Name: r.Text(item), Kind: chart.State, Line: item.Line})
		}
		return
	}
	for _, entry := range r.Entries(n) {
		v := r.place(m, region, &chart.Vertex{Name: entry.Key, Kind: chart.State, Line: entry.Line})
		if entry.Kind == yamltree.Scalar {
			i := slices.IndexFunc(chart.Kinds, func(k chart.Kind) bool { return strings.EqualFold(string(k), entry.Text) })
			if v.Kind = chart.Kinds[max(i, 0)]; i < 0 {
				r.Failf(entry, "%q is no kind of state: expected one of %v", entry.Text, chart.Kinds)
			}
			continue
		}
		r.inside(m, &v.Regions, entry, yamltree.Fields{
			"entry": r.Into(&v.Entry), "exit": r.Into(&v.Exit), "do": r.Into(&v.Do),
			"submachine": func(name *yamltree.Node) {
				r.links = append(r.links, func() {
					if v.Submachine = r.machines[r.Text(name)]; v.Submachine == nil {
						r.Failf(name, "there is no %q under machines", name.Text)
					}
				})
			},
		}, depth+1)
	}
}

// transitions reads "A -> B" or "A -> B: label".
func (r *short) transitions(m *chart.Machine, item *yamltree.Node) {
	if item.Kind == yamltree.Scalar {
		ends, label, _ := strings.Cut(item.Text, ": ")
		r.transition(m, item, ends, label)
		return
	}
	for _, entry := range r.Entries(item) {
		label := entry.Text
		if entry.Kind == yamltree.List && len(entry.Items) == 1 { // YAML takes a lone [guard] for a list
			label = "[" + r.Text(entry.Items[0]) + "]"
		} else {
			r.Text(entry)
		}
		r.transition(m, entry, entry.Key, label)
	}
}

func (r *short) transition(m *chart.Machine, n *yamltree.Node, ends, label string) {
	from, to, external := strings.Cut(ends, "->")
	local := false
	if !external {
		from, to, local = strings.Cut(ends, "~>")
	}
	if !external && !local {
		to = from
		if label == "" {
			r.Failf(n, "expected a transition such as `A -> B: trigger [guard] / effect`")
		}
	}
	source, state := r.find(m, n, from)
	t := r.connect(m, source, n, to)
	t.SourceState, t.Local, t.Internal = state, local, !external && !local
	if !setLabel(t, label) {
		r.Failf(n, "cannot read the label %q: expected `trigger [guard] / effect`", label)
	}
}

func (r *short) connect(m *chart.Machine, source *chart.Vertex, n *yamltree.Node, target string) *chart.Transition {
	t := r.AddTransition(m, &chart.Transition{Line: n.Line, Source: source})
	t.Target, t.TargetState = r.find(m, n, target)
	return t
}

// find returns a state by name, or by State.point a point of a submachine.
func (r *short) find(m *chart.Machine, n *yamltree.Node, name string) (v, state *chart.Vertex) {
	name = tidy(name)
	if v := r.named[m][name]; v != nil {
		return v, nil
	}
	outer, point, _ := strings.Cut(name, ".")
	if state := r.named[m][outer]; state != nil && r.named[state.Submachine][point] != nil {
		return r.named[state.Submachine][point], state
	}
	if r.declared[m] || name == "" {
		r.Failf(n, "%s is not among the states", cmp.Or(name, "a state with no name"))
		return nil, nil
	}
	if len(m.Regions) == 0 {
		m.Regions = []*chart.Region{{}}
	}
	return r.place(m, m.Regions[0], &chart.Vertex{Name: name, Kind: chart.State, Line: n.Line}), nil
}
