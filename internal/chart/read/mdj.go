package read

import (
	"cmp"

	"github.com/rummage-test/rummage/internal/chart"
)

// mdj reads StarUML's project files.
type mdj struct {
	builder
	byID     map[string]*object
	machines map[string]*chart.Machine
	points   map[string]reference
	// later holds what needs every vertex to be known.
	later []func()
}

func readMDJ(root *object) (*chart.Chart, error) {
	r := &mdj{builder: newBuilder("StarUML"), byID: map[string]*object{}, machines: map[string]*chart.Machine{}, points: map[string]reference{}}
	var machines []*object
	root.visit(func(o *object) {
		if id := o.text("_id"); id != "" {
			r.byID[id] = o
		}
		if o.text("_type") == "UMLStateMachine" {
			machines = append(machines, o)
			r.machines[o.text("_id")] = r.addMachine(o.text("name"))
		}
	})
	for i, o := range machines {
		r.Machines[i].Regions = r.regions(r.Machines[i], o)
	}
	for _, f := range r.later {
		f()
	}
	return r.finish()
}

func (o *object) ref(key string) string {
	if targets := o.all(key); len(targets) > 0 {
		return targets[0].text("$ref")
	}
	return ""
}

func (r *mdj) regions(m *chart.Machine, owner *object) []*chart.Region {
	var regions []*chart.Region
	for _, o := range owner.all("regions") {
		region := &chart.Region{Name: o.text("name")}
		for _, v := range o.all("vertices") {
			region.Vertices = append(region.Vertices, r.vertex(m, v))
		}
		for _, t := range o.all("transitions") {
			r.later = append(r.later, func() { r.transition(m, t, "") })
		}
		regions = append(regions, region)
	}
	return regions
}

func (r *mdj) vertex(m *chart.Machine, o *object) *chart.Vertex {
	v := r.addVertex(m, o.text("_id"), &chart.Vertex{Name: o.text("name"), Kind: chart.State, Line: o.line})
	switch kind := o.text("_type"); kind {
	case "UMLFinalState":
		v.Kind = chart.Final
	case "UMLPseudostate":
		v.Kind = r.pseudostate(o.line, o.text("kind"))
	case "UMLState":
	default:
		r.refuse(o.line, "the vertex type %q", kind)
	}
	v.Entry, v.Exit, v.Do = activities(o, "entryActivities"), activities(o, "exitActivities"), activities(o, "doActivities")
	if id := o.ref("submachine"); id != "" {
		if v.Submachine = r.machines[id]; v.Submachine == nil {
			r.refuse(o.line, "a submachine that is not in this file (on %s)", v.Title())
		}
	}
	for _, c := range o.all("connections") {
		r.points[c.text("_id")] = reference{v, cmp.Or(c.ref("entry"), c.ref("exit"))}
	}
	for _, t := range o.all("internalTransitions") {
		r.later = append(r.later, func() { r.transition(m, t, o.text("_id")) })
	}
	v.Regions = r.regions(m, o)
	return v
}

func activities(o *object, key string) string {
	return behaviours(o.all(key), func(a *object) string { return cmp.Or(a.text("name"), a.text("body")) })
}

func (r *mdj) transition(m *chart.Machine, o *object, state string) {
	t := r.AddTransition(m, &chart.Transition{Line: o.line, Guard: guardText(o.text("guard")), Effect: activities(o, "effects")})
	t.Source, t.SourceState = r.resolve(r.points, o.line, "source", cmp.Or(o.ref("source"), state))
	t.Target, t.TargetState = r.resolve(r.points, o.line, "target", cmp.Or(o.ref("target"), state))
	t.Internal = t.Source == t.Target && (o.text("kind") == "internal" || state != "")
	t.Local = o.text("kind") == "local"
	r.names[t] = o.text("name")
	for _, event := range o.all("triggers") {
		named := r.byID[cmp.Or(event.ref("targetSignal"), event.ref("targetOperation"))]
		addTrigger(t, cmp.Or(event.text("name"), named.text("name"), event.text("value"), event.text("expression")))
	}
}
