package read

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rummage-test/rummage/internal/chart"
)

// xmi1 reads XMI 1.x, in which a property is an attribute, or a child named
// Class.property that holds elements or references to them.
type xmi1 struct {
	builder
	byID     map[string]*element
	machines map[*element]*chart.Machine
	// bars are the synchronisation bars that the file calls neither fork nor join.
	bars []*chart.Vertex
}

func readXMI1(root *element) (*chart.Chart, error) {
	r := &xmi1{builder: newBuilder("XMI 1"), byID: map[string]*element{}, machines: map[*element]*chart.Machine{}}
	var machines []*element
	root.visit(func(e *element) {
		if id := e.attr("xmi.id"); id != "" {
			r.byID[id] = e
			// Enterprise Architect writes state machines as activity models.
			if lastName(e) == "StateMachine" || lastName(e) == "ActivityModel" {
				machines = append(machines, e)
			}
		}
	})
	for _, e := range machines {
		r.machines[e] = r.addMachine(r.text(e, "name"))
	}
	for _, e := range machines {
		m := r.machines[e]
		m.Regions = r.regions(m, first(r.owned(e, "top")))
	}
	for _, e := range machines {
		r.transitions(r.machines[e], e, nil, false)
	}
	r.settleBars()
	return r.finish()
}

// lastName drops the packages and the class that XMI 1.0 puts before a name.
func lastName(e *element) string { return e.name[strings.LastIndex(e.name, ".")+1:] }

func (r *xmi1) holder(e *element, name string) *element {
	if e == nil {
		return nil
	}
	i := slices.IndexFunc(e.children, func(child *element) bool { return lastName(child) == name })
	if i < 0 {
		return nil
	}
	return e.children[i]
}

func (r *xmi1) text(e *element, name string) string {
	holder := r.holder(e, name)
	return cmp.Or(e.attr(name), holder.attr("xmi.value"), holder.content())
}

// owned returns the elements that a property defines in place.
func (r *xmi1) owned(e *element, name string) []*element {
	holder := r.holder(e, name)
	if holder == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(holder.children), func(child *element) bool { return child.attr("xmi.idref") != "" })
}

// values returns the elements that a property defines or refers to.
func (r *xmi1) values(e *element, name string) []*element {
	var values []*element
	for id := range strings.FieldsSeq(e.attr(name)) {
		values = append(values, r.byID[id])
	}
	if holder := r.holder(e, name); holder != nil {
		for _, child := range holder.children {
			values = append(values, cmp.Or(r.byID[child.attr("xmi.idref")], child))
		}
	}
	return slices.DeleteFunc(values, func(e *element) bool { return e == nil })
}

func (r *xmi1) id(e *element, name string) string {
	v := first(r.values(e, name))
	return cmp.Or(v.attr("xmi.id"), v.attr("xmi.idref"), e.attr(name))
}

// regions returns the inside of a composite state. UML 1 has no regions: each
// child of a concurrent state is a composite state that stands for one.
func (r *xmi1) regions(m *chart.Machine, e *element) []*chart.Region {
	var vertices []*chart.Vertex
	for _, child := range slices.Concat(r.owned(e, "subvertex"), r.owned(e, "substate")) {
		vertices = append(vertices, r.vertex(m, child))
	}
	if len(vertices) == 0 {
		return nil
	}
	if r.text(e, "isConcurrent") != "true" || slices.ContainsFunc(vertices, func(v *chart.Vertex) bool { return v.Kind != chart.State }) {
		return []*chart.Region{{Vertices: vertices}}
	}
	var regions []*chart.Region
	for _, v := range vertices {
		regions = append(regions, &chart.Region{Name: v.Name, Vertices: []*chart.Vertex{v}, Whole: true})
	}
	return regions
}

func (r *xmi1) vertex(m *chart.Machine, e *element) *chart.Vertex {
	v := r.addVertex(m, e.attr("xmi.id"), &chart.Vertex{Name: r.text(e, "name"), Kind: chart.State, Line: e.line})
	switch kind := lastName(e); kind {
	case "FinalState":
		v.Kind = chart.Final
	case "Pseudostate", "PseudoState":
		if word := r.text(e, "kind"); word != "" {
			v.Kind = r.pseudostate(e.line, word)
		} else {
			r.bars = append(r.bars, v)
		}
	case "SubmachineState":
		v.Submachine = r.machines[first(r.values(e, "submachine"))]
		if v.Submachine == nil && r.id(e, "submachine") != "" {
			r.refuse(e.line, "a submachine that is not in this file (on %s)", v.Title())
		}
	case "SimpleState", "CompositeState", "State":
	default:
		r.refuse(e.line, "%s (%s)", kind, v.Title())
	}
	if len(r.values(e, "deferrableEvent")) > 0 {
		r.refuse(e.line, "deferrableEvent (on %s)", v.Title())
	}
	v.Entry, v.Exit, v.Do = r.action(e, "entry"), r.action(e, "exit"), r.action(e, "doActivity")
	v.Regions = r.regions(m, e)
	return v
}

func (r *xmi1) settleBars() {
	out, in := map[*chart.Vertex]int{}, map[*chart.Vertex]int{}
	for _, t := range r.Transitions {
		out[t.Source]++
		in[t.Target]++
	}
	for _, v := range r.bars {
		switch {
		case in[v] == 0:
			v.Kind = chart.Initial
		case in[v] > 1 && out[v] > 1:
			v.Kind = chart.Junction
			r.refuse(v.Line, "a bar that both joins and forks (%s)", v.Title())
		case in[v] > 1:
			v.Kind = chart.Join
		default:
			v.Kind = chart.Fork
		}
	}
}

// transitions reads those anywhere under an element, other machines apart.
func (r *xmi1) transitions(m *chart.Machine, e, state *element, internal bool) {
	if r.vertices[e.attr("xmi.id")] != nil {
		state = e
	}
	for _, child := range e.children {
		switch {
		case lastName(child) == "Transition" && child.attr("xmi.id") != "":
			r.transition(m, child, state, internal)
		case r.machines[child] == nil:
			r.transitions(m, child, state, lastName(child) == "internalTransition")
		}
	}
}

func (r *xmi1) transition(m *chart.Machine, e, state *element, internal bool) {
	t := r.AddTransition(m, &chart.Transition{Line: e.line, Internal: internal})
	source, target := r.id(e, "source"), r.id(e, "target")
	if internal {
		source, target = state.attr("xmi.id"), state.attr("xmi.id")
	}
	t.Source, t.Target = r.end(e.line, "source", source), r.end(e.line, "target", target)
	r.names[t] = r.text(e, "name")
	for _, event := range r.values(e, "trigger") {
		addTrigger(t, r.event(event))
	}
	guard := first(r.values(e, "guard"))
	t.Guard = guardText(cmp.Or(r.body(guard, "expression"), r.text(guard, "name")))
	t.Effect = r.action(e, "effect")
}

func (r *xmi1) body(e *element, name string) string {
	return r.text(first(r.owned(e, name)), "body")
}

func (r *xmi1) event(e *element) string {
	label := cmp.Or(r.text(e, "name"), r.text(first(r.values(e, "signal")), "name"), r.text(first(r.values(e, "operation")), "name"))
	if when := r.body(e, "when"); when != "" {
		label = cmp.Or(label, "after("+when+")")
	}
	if change := r.body(e, "changeExpression"); change != "" {
		label = cmp.Or(label, "when("+change+")")
	}
	return label
}

func (r *xmi1) action(e *element, name string) string {
	return behaviours(r.owned(e, name), func(a *element) string {
		return cmp.Or(r.action(a, "action"), r.body(a, "script"), r.text(a, "name"))
	})
}
