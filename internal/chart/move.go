package chart

import (
	"slices"
	"strings"
)

// A Move is the smallest change of configuration: one transition, or all those
// that leave a fork or meet in a join. It has no edge where the chart implies
// it, as in a jump between shared states.
type Move struct {
	// ID names the move in traces and suites. It is made of names and labels, so
	// it survives exporting the chart again.
	ID string
	// Number is the move's place in Graph.Moves.
	Number           int
	Edges            []*Edge
	Sources, Targets []*Node
	Triggers, Guards []string
	// Else marks the move that is taken when no other from its source holds.
	Else bool

	event  string
	domain *area // the area whose active node the move replaces; nil if internal
	// completes lists the sources that must have finished.
	completes []*Node
}

// Junction returns the target whose guards must be decided before the move is
// made, or nil. Those of a choice are decided after.
func (m *Move) Junction() *Node {
	if n := m.Targets[0]; len(m.Targets) == 1 && len(n.Moves) > 0 && (n.Kind == Junction || n.Kind == EntryPoint || n.Kind == ExitPoint) {
		return n
	}
	return nil
}

// conditional reports whether the move may be refused.
func (m *Move) conditional() bool {
	if len(m.Guards) > 0 || m.Else {
		return true
	}
	j := m.Junction()
	return j != nil && !slices.ContainsFunc(j.Moves, func(next *Move) bool { return len(next.Guards) == 0 && next.Junction() == nil })
}

// Urgent reports whether the move goes before those that need a trigger, as
// UML's completion transitions do once nothing is left running in their source.
func (m *Move) Urgent() bool {
	return m.event == "" && len(m.completes) > 0 && !slices.ContainsFunc(m.completes, func(n *Node) bool { return n.Do != "" })
}

func (g *Graph) makeMoves() {
	taken := map[string]int{}
	for _, n := range g.Nodes {
		switch {
		case g.Chart.GraphWalker:
			g.addSingles(n, taken)
		case (n.Kind == Final || n.Kind == Terminate) && len(n.out) > 0:
			g.report(Malformed, n.out[0].Line, "%s leaves a final state", n.out[0].Transition)
		case joins(n):
			g.addJoin(n, taken)
		case n.Kind == Fork && len(n.out) > 0 || n.Kind == EntryPoint && apart(n.out, func(e *Edge) *Node { return e.To }):
			g.addFork(n, taken)
		case n.Kind == EntryPoint && len(n.out) == 0 && n.owner != nil:
			g.addMove(nil, []*Node{n}, []*Node{n.owner}, taken)
		default:
			g.addSingles(n, taken)
		}
	}
	g.addJumps(taken)
}

func (g *Graph) addSingles(n *Node, taken map[string]int) {
	for _, e := range n.out {
		if !joins(e.To) {
			g.addMove([]*Edge{e}, []*Node{n}, []*Node{e.To}, taken)
		}
	}
}

func joins(n *Node) bool {
	if n.Kind == Join {
		return len(n.in) > 1
	}
	return n.Kind == ExitPoint && apart(n.in, func(e *Edge) *Node { return e.From })
}

// apart reports whether there are several ends, all in different orthogonal regions.
func apart(edges []*Edge, end func(*Edge) *Node) bool {
	nodes := make([]*Node, len(edges))
	for i, e := range edges {
		nodes[i] = end(e)
	}
	slices.SortFunc(nodes, byNumber)
	for i := 1; i < len(nodes); i++ {
		a, b := nodes[i-1], nodes[i]
		for !a.area.parent.holds(b) {
			a = a.area.parent
		}
		if a.area.holds(b) {
			return false
		}
	}
	return len(nodes) > 1
}

func (g *Graph) addFork(n *Node, taken map[string]int) {
	var targets []*Node
	for _, e := range n.out {
		targets = append(targets, e.To)
		if joins(e.To) || e.Guard != "" && len(n.out) > 1 {
			g.report(Unsupported, e.Line, "%s leaves a fork with a guard or straight into a join", e.Transition)
		}
	}
	if len(targets) > 1 && !apart(n.out, func(e *Edge) *Node { return e.To }) {
		g.report(Malformed, n.Line, "the fork %s must lead into different orthogonal regions", n.ID)
		return
	}
	g.addMove(n.out, []*Node{n}, targets, taken)
}

func (g *Graph) addJoin(n *Node, taken map[string]int) {
	var sources []*Node
	for _, e := range n.in {
		sources = append(sources, e.From)
		if e.From.Kind != State {
			g.report(Unsupported, e.Line, "%s enters a join from a pseudostate", e.Transition)
			return
		}
	}
	if !apart(n.in, func(e *Edge) *Node { return e.From }) {
		g.report(Malformed, n.Line, "the join %s must be entered from different orthogonal regions", n.ID)
		return
	}
	for _, e := range n.out {
		g.addMove(append(slices.Clone(n.in), e), sources, []*Node{e.To}, taken)
	}
}

func (g *Graph) addMove(edges []*Edge, sources, targets []*Node, taken map[string]int) {
	m := &Move{Number: len(g.Moves), Edges: edges, Sources: sources, Targets: targets}
	var labels []string
	for _, e := range edges {
		g.addLabels(m, e)
		if label := e.Label(); label != "" {
			labels = append(labels, label)
		}
	}
	m.event = strings.Join(m.Triggers, "\x00")
	m.ID = unique(taken, arrow(ids(sources), ids(targets), strings.Join(labels, "; ")))
	if len(edges) != 1 || !edges[0].Internal {
		if m.domain = domain(m); m.domain == nil {
			g.report(Unsupported, sources[0].Line, "%s crosses between the outermost regions of the machine", m.ID)
			return
		}
	}
	g.Moves, g.byID[m.ID] = append(g.Moves, m), m
	n := sources[0]
	if n.byEvent == nil {
		n.byEvent = map[string][]*Move{}
	}
	n.Moves, n.byEvent[m.event] = append(n.Moves, m), append(n.byEvent[m.event], m)
}

func (g *Graph) addLabels(m *Move, e *Edge) {
	// The arrows into a join may all name the one event that they wait for.
	if !slices.Equal(m.Triggers, e.Triggers) {
		m.Triggers = append(m.Triggers, e.Triggers...)
	}
	uml := !g.Chart.GraphWalker
	if uml && strings.EqualFold(e.Guard, "else") {
		m.Else = true
	} else if e.Guard != "" {
		m.Guards = append(m.Guards, e.Guard)
	}
	if uml && len(e.Triggers) == 0 && e.From.Kind == State && !e.Internal || uml && e.From.Kind == Initial && len(e.Triggers) == 0 {
		m.completes = append(m.completes, e.From)
	}
}

func ids(nodes []*Node) string {
	names := make([]string, len(nodes))
	for i, n := range nodes {
		names[i] = n.ID
	}
	return strings.Join(names, " & ")
}

// domain returns the innermost area that holds all ends of a move.
func domain(m *Move) *area {
	ends := slices.Concat(m.Sources, m.Targets)
	if len(m.Edges) == 1 && m.Edges[0].Local {
		outer, inner := slices.MinFunc(ends, byNumber), slices.MaxFunc(ends, byNumber)
		for _, a := range outer.areas {
			if a.holds(inner) {
				return a
			}
		}
	}
	a := ends[0].area
	for _, n := range ends {
		for a != nil && !a.holds(n) {
			a = a.parent.area
		}
	}
	return a
}
