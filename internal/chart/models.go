package chart

import "slices"

// expandModels puts all of a GraphWalker file's models in one area. The walk
// starts in the chosen model, or failing that in the first that has a start.
func (g *Graph) expandModels(chosen *Machine) {
	in := &instance{nodes: map[*Vertex]*Node{}}
	source := &Vertex{Index: -1, Name: "(start)", Kind: Initial, Machine: chosen}
	vertices := slices.DeleteFunc(slices.Clone(g.Chart.Vertices), func(v *Vertex) bool { return v.Blocked })
	g.addArea(g.root, append(vertices, source), in)
	a, start := g.root.areas[0], in.nodes[source]
	a.initial = nil
	machines := append([]*Machine{chosen}, g.Chart.Machines...)
	var first *Transition
	if i := slices.IndexFunc(machines, func(m *Machine) bool { return m.StartEdge != nil || m.StartVertex != nil }); i >= 0 {
		source.Machine, first = machines[i], machines[i].StartEdge
		g.startVertex = in.nodes[machines[i].StartVertex]
	}
	for _, t := range g.Chart.Transitions {
		from, to := in.nodes[t.Source], in.nodes[t.Target]
		if t.Blocked || to == nil {
			continue
		}
		// The start edge is taken from nowhere, and again later if it has a real source.
		if t == first {
			g.connect(t, start, to)
		}
		if from != nil && from.Kind != Initial {
			g.connect(t, from, to)
		}
	}
	if len(start.out) > 0 || g.startVertex != nil {
		a.initial = start
	}
}

// addJumps lets the walk pass between vertices that share a name, and onto a
// start vertex.
func (g *Graph) addJumps(taken map[string]int) {
	if g.startVertex != nil {
		g.addMove(nil, []*Node{g.startVertex.area.initial}, []*Node{g.startVertex}, taken)
	}
	shared := map[string][]*Node{}
	for _, n := range g.Nodes {
		if n.Shared != "" {
			shared[n.Shared] = append(shared[n.Shared], n)
		}
	}
	for _, n := range g.Nodes {
		for _, twin := range shared[n.Shared] {
			if len(g.Moves) > maxElements {
				g.report(Unsupported, n.Line, "so many vertices share the name %s that the jumps between them pass the limit of %d", n.Shared, maxElements)
				return
			}
			if twin != n {
				g.addMove(nil, []*Node{n}, []*Node{twin}, taken)
			}
		}
	}
}
