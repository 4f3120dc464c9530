package chart

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/graph/simple"
	"gonum.org/v1/gonum/graph/topo"
)

// A ProblemKind classifies a Problem.
type ProblemKind string

// The kinds of problem.
const (
	NoInitial   ProblemKind = "missing-initial"
	Unreachable ProblemKind = "unreachable"
	DeadEnd     ProblemKind = "dead-end"
	Trap        ProblemKind = "trap-cycle"
	NeverFires  ProblemKind = "never-fires"
	Unbound     ProblemKind = "unbound"
	Malformed   ProblemKind = "malformed"
	Unsupported ProblemKind = "unsupported"
)

// A Problem is something wrong with a chart that loads.
type Problem struct {
	Kind    ProblemKind `json:"kind"`
	Message string      `json:"message"`
	// Line is the line of the chart's file, or 0.
	Line int `json:"line,omitempty"`
	// Vertices are the ones concerned, for marking them in a drawing.
	Vertices []*Vertex `json:"-"`
}

func (p Problem) String() string {
	if p.Line > 0 {
		return fmt.Sprintf("line %d: %s: %s", p.Line, p.Kind, p.Message)
	}
	return fmt.Sprintf("%s: %s", p.Kind, p.Message)
}

// Check returns the problems of a part of the chart, or of all its machines if
// the part names none. It takes any guard to be able to hold. The result is not
// thorough if there were too many configurations to visit.
func (c *Chart) Check(part Part) (problems []Problem, thorough bool, err error) {
	machines := c.Roots()
	if len(machines) == 0 {
		return []Problem{{Kind: NoInitial, Message: "the chart has no states"}}, true, nil
	}
	if part != (Part{}) || c.GraphWalker {
		m, err := c.machine(part.Machine)
		if err != nil {
			return nil, false, err
		}
		machines = []*Machine{m}
	}
	problems, thorough = slices.Clone(c.Unsupported), true
	for _, m := range machines {
		g := c.compile(m, part.Start)
		thorough = g.check() && thorough
		if problems = append(problems, g.problems...); g.Nodes == nil {
			break // too large, as other machines with the same submachines would be
		}
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(problems, func(p Problem) bool {
		repeated := seen[p.String()]
		seen[p.String()] = true
		return repeated
	}), thorough, nil
}

func (g *Graph) check() (thorough bool) {
	if len(g.Start.Active) == 0 {
		g.checkWithoutStart()
		return true
	}
	space, _ := g.Explore(nil) // only data can fail
	g.checkPlaces(space)
	if space.Complete {
		g.checkReach(space)
		g.checkTraps(space)
	}
	return space.Complete
}

func (g *Graph) blame(kind ProblemKind, nodes []*Node, format string) {
	g.report(kind, nodes[0].Line, format, ids(nodes[:min(len(nodes), 8)]))
	for _, n := range nodes {
		p := &g.problems[len(g.problems)-1]
		p.Vertices = append(p.Vertices, n.Vertex)
	}
}

const deadEnd = "%s is not final and has no way out"

// checkWithoutStart finds the dead ends that are so from any start.
func (g *Graph) checkWithoutStart() {
	for _, n := range g.Nodes {
		stuck := n.Kind == State && len(n.areas) == 0 && n.Shared == ""
		for outer := n; stuck && outer != g.root; outer = outer.area.parent {
			stuck = len(outer.out) == 0 && len(outer.area.parent.areas) == 1
		}
		if stuck {
			g.blame(DeadEnd, []*Node{n}, deadEnd)
		}
	}
}

func (g *Graph) checkPlaces(space *Space) {
	blamed := map[*Node]bool{}
	for _, p := range space.Places {
		if p.expanded && len(p.Arcs) == 0 && !p.Ended() {
			stuck := p.leaves()
			if n := p.Passing(); n != nil {
				stuck = []*Node{n}
			}
			if n := stuck[0]; n.Kind == Final && !n.top() && len(stuck) == 1 {
				stuck[0] = n.area.parent
			}
			g.blame(DeadEnd, stuck, deadEnd)
		}
		for _, n := range p.Active {
			if !blamed[n] && slices.ContainsFunc(n.areas, func(a *area) bool { return in(p.Active, a) == nil }) {
				blamed[n] = true
				g.blame(NoInitial, []*Node{n}, "%s is entered as a whole, but a region of it has no initial state")
			}
		}
	}
}

func (g *Graph) checkReach(space *Space) {
	reached, crossed := map[*Vertex]bool{g.root.Vertex: true}, map[*Transition]bool{}
	for _, p := range space.Places {
		for _, n := range p.Active {
			reached[n.Vertex] = true
		}
		for _, arc := range p.Arcs {
			for _, m := range arc.Made {
				for _, e := range m.Edges {
					crossed[e.Transition], reached[e.To.Vertex] = true, true
				}
			}
		}
	}
	for _, n := range g.Nodes {
		// A nameless GraphWalker vertex only gives the start edge a source.
		optional := n.Kind == Initial || n.Kind.history() || n.Kind == EntryPoint || n.Kind == ExitPoint || g.Chart.GraphWalker && n.Name == "" && len(n.in) == 0
		if !reached[n.Vertex] && reached[n.area.parent.Vertex] && !optional {
			g.blame(Unreachable, []*Node{n}, "no path from the start leads to %s")
		}
	}
	for _, e := range g.edges {
		if !crossed[e.Transition] && reached[e.From.Vertex] && e.From.Kind == State {
			g.report(NeverFires, e.Line, "%s never fires: another transition always goes first, or it waits for states that never finish", e.Transition)
		}
	}
}

// checkTraps reports cycles with no way out. Where a chart never ends, its main
// cycle is no trap unless it cuts the walk off from another cycle.
func (g *Graph) checkTraps(space *Space) {
	cycles, closed := space.cycles()
	ends := slices.ContainsFunc(g.Nodes, func(n *Node) bool { return n.ends() || n.Kind == Final && n.top() })
	cyclic := map[*Node]bool{}
	for _, nodes := range cycles {
		for _, n := range nodes {
			cyclic[n] = true
		}
	}
	for i, nodes := range cycles {
		if closed[i] && (ends || len(nodes) < len(cyclic)) {
			g.blame(Trap, nodes, "a walk that reaches the cycle of %s can never leave it")
		}
	}
}

// cycles returns the innermost nodes of each strongly connected set of places,
// in the graph's order, and whether no arc leaves the set.
func (s *Space) cycles() (cycles [][]*Node, closed []bool) {
	directed := simple.NewDirectedGraph()
	for i := range s.Places {
		directed.AddNode(simple.Node(i))
	}
	for i, p := range s.Places {
		for _, arc := range p.Arcs {
			if arc.To != i {
				directed.SetEdge(simple.Edge{F: simple.Node(i), T: simple.Node(arc.To)})
			}
		}
	}
	var sets [][]int
	for _, component := range topo.TarjanSCC(directed) {
		var set []int
		for _, member := range component {
			set = append(set, int(member.ID()))
		}
		slices.Sort(set)
		sets = append(sets, set)
	}
	slices.SortFunc(sets, slices.Compare)
	for _, set := range sets {
		var nodes []*Node
		inner, outer := false, false
		for _, i := range set {
			nodes = append(nodes, slices.DeleteFunc(s.Places[i].leaves(), func(n *Node) bool { return n.Kind == Initial })...)
			for _, arc := range s.Places[i].Arcs {
				_, within := slices.BinarySearch(set, arc.To)
				inner, outer = inner || within, outer || !within
			}
		}
		if slices.SortFunc(nodes, byNumber); inner && len(nodes) > 0 {
			cycles, closed = append(cycles, slices.Compact(nodes)), append(closed, !outer)
		}
	}
	return cycles, closed
}
