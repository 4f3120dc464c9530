package read

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rummage-test/rummage/internal/chart"
)

// xmi2 reads XMI 2.x and Eclipse UML2 files.
type xmi2 struct {
	builder
	byID     map[string]*element
	machines map[*element]*chart.Machine
	points   map[string]reference
	// later holds what needs every vertex to be known.
	later []func()
	// Enterprise Architect calls every transition local.
	ignoreLocal bool
}

// A reference is a submachine's entry or exit point as seen from a state that uses it.
type reference struct {
	state *chart.Vertex
	point string
}

// resolve returns the end of a transition, and the state through which it is reached.
func (b *builder) resolve(points map[string]reference, line int, role, id string) (end, state *chart.Vertex) {
	ref, ok := points[id]
	if !ok {
		return b.end(line, role, id), nil
	}
	if point := b.vertices[ref.point]; point != nil {
		return point, ref.state
	}
	b.refuse(line, "a connection point reference on %s that names no entry or exit point", ref.state.Title())
	return ref.state, nil
}

func readXMI2(root *element) (*chart.Chart, error) {
	r := &xmi2{builder: newBuilder("XMI 2"), byID: map[string]*element{}, machines: map[*element]*chart.Machine{}, points: map[string]reference{}}
	r.ignoreLocal = root.child("Documentation").attr("exporter") == "Enterprise Architect"
	var machines []*element
	root.visit(func(e *element) {
		id := e.xmi("id")
		if id != "" && r.byID[id] == nil {
			r.byID[id] = e
		}
		if strings.HasSuffix(umlType(e), "StateMachine") && !isReference(e) && (id == "" || r.byID[id] == e) {
			machines = append(machines, e)
			r.machines[e] = r.addMachine(e.attr("name"))
		}
	})
	for _, e := range machines {
		m := r.machines[e]
		r.refuseFeatures(e, "extendedStateMachine")
		m.Regions, m.Points = r.contents(m, e)
	}
	for _, f := range r.later {
		f()
	}
	return r.finish()
}

func umlType(e *element) string {
	if e == nil {
		return ""
	}
	name := cmp.Or(e.xmi("type"), e.name)
	return name[strings.LastIndex(name, ":")+1:]
}

func isReference(e *element) bool { return e.xmi("idref") != "" || e.attr("href") != "" }

func owned(e *element, name string) []*element { return slices.DeleteFunc(e.all(name), isReference) }

// ref returns the id in a property that is written as an attribute or as a child.
func ref(e *element, name string) string {
	child := e.child(name)
	id, _, _ := strings.Cut(cmp.Or(e.attr(name), child.xmi("idref"), strings.TrimPrefix(child.attr("href"), "#")), " ")
	return id
}

// property returns the element that a property owns or refers to.
func (r *xmi2) property(e *element, name string) *element {
	return cmp.Or(r.byID[ref(e, name)], first(owned(e, name)))
}

func (r *xmi2) refuseFeatures(e *element, features ...string) {
	for _, feature := range features {
		if e.attr(feature) != "" || e.child(feature) != nil {
			r.refuse(e.line, "%s (on %s)", feature, cmp.Or(e.attr("name"), "a "+e.name))
		}
	}
}

func (r *xmi2) contents(m *chart.Machine, e *element) (regions []*chart.Region, points []*chart.Vertex) {
	for _, child := range owned(e, "region") {
		r.refuseFeatures(child, "extendedRegion")
		region := &chart.Region{Name: child.attr("name")}
		for _, v := range owned(child, "subvertex") {
			region.Vertices = append(region.Vertices, r.vertex(m, v))
		}
		for _, t := range owned(child, "transition") {
			r.later = append(r.later, func() { r.transition(m, t, "") })
		}
		regions = append(regions, region)
	}
	for _, v := range owned(e, "connectionPoint") {
		points = append(points, r.vertex(m, v))
	}
	// StarUML keeps internal transitions in their state.
	for _, t := range slices.Concat(owned(e, "transition"), owned(e, "internalTransition")) {
		r.later = append(r.later, func() { r.transition(m, t, e.xmi("id")) })
	}
	return regions, points
}

func (r *xmi2) vertex(m *chart.Machine, e *element) *chart.Vertex {
	v := r.addVertex(m, e.xmi("id"), &chart.Vertex{Name: e.attr("name"), Kind: chart.State, Line: e.line})
	switch kind := umlType(e); kind {
	case "FinalState":
		v.Kind = chart.Final
	case "Pseudostate", "connectionPoint":
		if v.Kind = r.pseudostate(e.line, e.attr("kind")); e.name == "connectionPoint" && v.Kind == chart.Initial {
			v.Kind = chart.EntryPoint
		}
	case "State", "subvertex", "StateMachine":
	default:
		r.refuse(e.line, "the vertex type %s", kind)
	}
	r.refuseFeatures(e, "deferrableTrigger", "stateInvariant", "redefinedState")
	v.Entry, v.Exit, v.Do = r.behaviour(e, "entry"), r.behaviour(e, "exit"), r.behaviour(e, "doActivity")
	if v.Submachine = r.machines[e]; v.Submachine != nil {
		return v
	}
	if id := ref(e, "submachine"); id != "" {
		if v.Submachine = r.machines[r.byID[id]]; v.Submachine == nil {
			r.refuse(e.line, "a submachine that is not in this file (on %s)", v.Title())
		}
	}
	for _, c := range owned(e, "connection") {
		r.points[c.xmi("id")] = reference{v, cmp.Or(ref(c, "entry"), ref(c, "exit"))}
	}
	v.Regions, v.Points = r.contents(m, e)
	return v
}

func (r *xmi2) transition(m *chart.Machine, e *element, state string) {
	for _, id := range []string{ref(e, "source"), ref(e, "target")} {
		if _, point := r.points[id]; r.byID[id] != nil && r.vertices[id] == nil && !point {
			r.refuse(e.line, "a transition to or from %s %q, which is in no state machine,", umlType(r.byID[id]), r.byID[id].attr("name"))
			return
		}
	}
	t := r.AddTransition(m, &chart.Transition{Line: e.line, Effect: r.behaviour(e, "effect")})
	t.Source, t.SourceState = r.resolve(r.points, e.line, "source", cmp.Or(ref(e, "source"), state))
	t.Target, t.TargetState = r.resolve(r.points, e.line, "target", cmp.Or(ref(e, "target"), state))
	t.Internal = t.Source == t.Target && (e.attr("kind") == "internal" || state != "")
	t.Local = e.attr("kind") == "local" && !r.ignoreLocal
	r.names[t] = e.attr("name")
	r.refuseFeatures(e, "redefinedTransition", "postCondition")
	guard := cmp.Or(r.property(e, "guard"), r.property(e, "preCondition"))
	t.Guard = guardText(cmp.Or(guard.attr("specification"), value(guard.child("specification")), guard.attr("name"), guard.child("specification").attr("name")))
	triggers := e.all("trigger")
	for id := range strings.FieldsSeq(e.attr("trigger")) {
		triggers = append(triggers, r.byID[id])
	}
	for _, trigger := range triggers {
		// StarUML writes each trigger twice.
		if label := tidy(r.trigger(cmp.Or(r.byID[trigger.xmi("idref")], trigger))); !slices.Contains(t.Triggers, label) {
			addTrigger(t, label)
		}
	}
}

// value returns the text of an expression or an opaque behaviour.
func value(e *element) string {
	if e == nil {
		return ""
	}
	return cmp.Or(e.attr("body"), e.child("body").content(), e.attr("value"), e.attr("symbol"), value(e.child("expr")))
}

func (r *xmi2) trigger(e *element) string {
	event := cmp.Or(r.property(e, "event"), e)
	named := cmp.Or(r.property(event, "signal"), r.property(event, "operation")).attr("name")
	switch umlType(event) {
	case "TimeEvent":
		if when := value(event.child("when")); when != "" && event.attr("isRelative") == "true" {
			named = "after(" + when + ")"
		} else if when != "" {
			named = "at(" + when + ")"
		}
	case "ChangeEvent":
		if change := value(event.child("changeExpression")); change != "" {
			named = "when(" + change + ")"
		}
	case "AnyReceiveEvent":
		named = cmp.Or(event.attr("name"), e.attr("name"), "all")
	}
	if r.ignoreLocal {
		named = cmp.Or(e.attr("name"), named)
	}
	label := cmp.Or(named, event.attr("name"), e.attr("name"))
	if href := cmp.Or(event.child("signal"), e.child("event")).attr("href"); label == "" && href != "" {
		r.refuse(e.line, "an event that is defined in another file (%s)", href)
	}
	return label
}

func (r *xmi2) behaviour(e *element, name string) string {
	return behaviours(owned(e, name), func(b *element) string {
		return cmp.Or(value(b), b.child("ownedOperation").attr("name"), b.attr("name"))
	})
}
