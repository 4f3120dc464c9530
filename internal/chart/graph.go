package chart

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Submachines that use each other twice double the graph at each level, so its
// size needs a limit of its own. This one is some tens of megabytes.
const maxElements = 500_000

// MaxNesting is how deep states may be nested. Drawn charts stay under ten.
const MaxNesting = 64

// A Graph is a machine with its submachines expanded, ready to run. It is
// immutable and safe for concurrent use.
type Graph struct {
	Chart *Chart
	// Nodes are in document order, a state before what it holds.
	Nodes []*Node
	Moves []*Move
	// Start is where every walk begins.
	Start Config

	root     *Node
	edges    []*Edge
	byID     map[string]*Move
	problems []Problem
	// startVertex is set where a GraphWalker walk starts on a vertex, not an edge.
	startVertex *Node
}

// A Node is a vertex in one place: a submachine's vertices have a node for
// each state that uses it.
type Node struct {
	*Vertex
	// ID is a name that no other node of the graph has.
	ID string
	// Number is the node's place in Graph.Nodes.
	Number int
	// Moves leave the node.
	Moves []*Move

	area    *area
	areas   []*area
	owner   *Node // the state on whose border a point sits
	last    int   // the highest Number inside the node
	in, out []*Edge
	byEvent map[string][]*Move
}

// An area is a region in one place.
type area struct {
	parent      *Node
	initial     *Node
	first, last int
	remembers   bool
	whole       bool
}

// An Edge is a transition between two nodes.
type Edge struct {
	*Transition
	From, To *Node
}

func (a *area) holds(n *Node) bool { return a.first <= n.Number && n.Number <= a.last }
func (n *Node) holds(m *Node) bool { return n.Number < m.Number && m.Number <= n.last }
func (n *Node) top() bool          { return n.area.parent.area == nil }

// A Part says which machine of a chart to run, and from where.
type Part struct {
	// Machine may be empty if the chart has one machine apart from submachines.
	Machine string `json:"machine,omitempty"`
	// Start names a state to begin in, in place of the initial one.
	Start string `json:"start,omitempty"`
}

// Compile makes a part of the chart ready to run. It refuses a chart that uses
// something unsupported, or that has nowhere to start.
func (c *Chart) Compile(part Part) (*Graph, error) {
	g, err := c.Outline(part)
	if err != nil {
		return nil, err
	}
	for _, p := range slices.Concat(c.Unsupported, g.problems) {
		if p.Kind == Unsupported || p.Kind == Malformed || len(g.Start.Active) == 0 {
			return nil, errors.New(p.String())
		}
	}
	return g, nil
}

// Outline is Compile without its refusals. The graph is for listing labels only.
func (c *Chart) Outline(part Part) (*Graph, error) {
	m, err := c.machine(part.Machine)
	if err != nil {
		return nil, err
	}
	return c.compile(m, part.Start), nil
}

func (c *Chart) machine(name string) (*Machine, error) {
	roots := c.Roots()
	if len(roots) == 0 {
		return nil, errors.New("the chart has no states")
	}
	if name == "" && (len(roots) == 1 || c.GraphWalker) {
		return roots[0], nil
	}
	var names []string
	for _, m := range c.Machines {
		if m.Name == name && name != "" {
			return m, nil
		}
		names = append(names, fmt.Sprintf("%q", m.Name))
	}
	return nil, fmt.Errorf("name one of the chart's machines with --machine: %s", strings.Join(names, ", "))
}

func (c *Chart) compile(m *Machine, start string) *Graph {
	g := &Graph{Chart: c, root: &Node{Vertex: &Vertex{Name: m.Name, Kind: State, Machine: m}, Number: -1}, byID: map[string]*Move{}}
	if c.GraphWalker {
		g.expandModels(m)
	} else {
		g.expand(g.root, m, nil)
	}
	g.root.last = len(g.Nodes)
	if len(g.Nodes)+len(g.edges) > maxElements {
		g.Nodes, g.edges = nil, nil
		g.problems = []Problem{{Kind: Unsupported, Message: fmt.Sprintf("%s has more than %d elements once its submachines are expanded", m.Name, maxElements)}}
		return g
	}
	g.name()
	g.markHistory()
	g.makeMoves()
	g.begin(start)
	return g
}

func (g *Graph) report(kind ProblemKind, line int, format string, args ...any) {
	g.problems = append(g.problems, Problem{Kind: kind, Line: line, Message: fmt.Sprintf(format, args...)})
}

// An instance is one use of a machine.
type instance struct {
	machine *Machine
	outer   *instance
	nodes   map[*Vertex]*Node
	inner   map[*Vertex]*instance
}

func (in *instance) node(v, state *Vertex) *Node {
	if sub := in.inner[state]; sub != nil {
		return sub.nodes[v]
	}
	return in.nodes[v]
}

// expand puts a copy of a machine inside a node.
func (g *Graph) expand(host *Node, m *Machine, outer *instance) *instance {
	in := &instance{m, outer, map[*Vertex]*Node{}, map[*Vertex]*instance{}}
	points := slices.Clone(m.Points)
	for _, r := range m.Regions {
		var inside []*Vertex
		for _, v := range r.Vertices {
			if outer != nil && (v.Kind == EntryPoint || v.Kind == ExitPoint) {
				points = append(points, v)
			} else {
				inside = append(inside, v)
			}
		}
		if outer == nil {
			inside, points = append(inside, points...), nil
		}
		g.addArea(host, inside, in)
	}
	g.addPoints(host, points, in)
	for _, t := range m.Transitions {
		g.connect(t, in.node(t.Source, t.SourceState), in.node(t.Target, t.TargetState))
	}
	return in
}

func (g *Graph) connect(t *Transition, from, to *Node) {
	if len(g.Nodes)+len(g.edges) > maxElements {
		return
	}
	if from == nil || to == nil {
		g.report(Unsupported, t.Line, "%s crosses from one state machine into another without an entry or exit point", t)
		return
	}
	e := &Edge{t, from, to}
	g.edges, from.out, to.in = append(g.edges, e), append(from.out, e), append(to.in, e)
}

func (g *Graph) addArea(parent *Node, vertices []*Vertex, in *instance) {
	if len(vertices) == 0 {
		return
	}
	a := &area{parent: parent, first: len(g.Nodes)}
	parent.areas = append(parent.areas, a)
	var history *Node
	for _, v := range vertices {
		n := g.addNode(a, v, in)
		switch {
		case v.Kind == Initial && a.initial != nil && !g.Chart.GraphWalker:
			g.report(Malformed, v.Line, "a region of %s has two initial states", parent.Title())
		case v.Kind == Initial:
			a.initial = n
		case v.Kind.history():
			history = n
		}
	}
	a.initial = cmp.Or(a.initial, history)
	a.last = len(g.Nodes) - 1
	parent.last = a.last
}

func (g *Graph) addNode(a *area, v *Vertex, in *instance) *Node {
	n := &Node{Vertex: v, Number: len(g.Nodes), last: len(g.Nodes), area: a}
	g.Nodes, in.nodes[v] = append(g.Nodes, n), n
	if len(g.Nodes)+len(g.edges) > maxElements {
		return n
	}
	for _, r := range v.Regions {
		g.addArea(n, r.Vertices, in)
		if r.Whole {
			a := n.areas[len(n.areas)-1]
			a.initial, a.whole = g.Nodes[a.first], true
		}
	}
	if v.Submachine != nil && g.mayExpand(v, in) {
		in.inner[v] = g.expand(n, v.Submachine, in)
	}
	g.addPoints(n, v.Points, in)
	return n
}

func (g *Graph) mayExpand(v *Vertex, in *instance) bool {
	for depth := 0; in != nil; in, depth = in.outer, depth+1 {
		if in.machine == v.Submachine || depth == MaxNesting {
			g.report(Unsupported, v.Line, "the submachine of %s is recursive, or nested more than %d deep", v.Title(), MaxNesting)
			return false
		}
	}
	return true
}

// addPoints puts a state's entry and exit points beside it, so that passing one
// crosses the state's border like any other transition.
func (g *Graph) addPoints(state *Node, points []*Vertex, in *instance) {
	if state.area == nil {
		return
	}
	for _, v := range points {
		g.addNode(state.area, v, in).owner = state
	}
}

// name gives each node its title, qualified where titles repeat.
func (g *Graph) name() {
	titles, taken := map[string]int{}, map[string]int{}
	for _, n := range g.Nodes {
		titles[n.Title()]++
	}
	for _, n := range g.Nodes {
		n.ID = n.Title()
		if parent := cmp.Or(n.owner, n.area.parent); titles[n.ID] > 1 && parent != g.root {
			n.ID = parent.ID + "." + n.ID
		} else if titles[n.ID] > 1 && g.Chart.GraphWalker && len(g.Chart.Machines) > 1 {
			n.ID = n.Machine.Name + "." + n.ID
		}
		n.ID = unique(taken, n.ID)
	}
}

func unique(taken map[string]int, name string) string {
	if taken[name]++; taken[name] > 1 {
		return unique(taken, fmt.Sprintf("%s #%d", name, taken[name]))
	}
	return name
}

// markHistory notes which areas must remember their last state. The others
// forget it, which keeps the number of configurations small.
func (g *Graph) markHistory() {
	deep := map[*area]bool{}
	for _, n := range g.Nodes {
		n.area.remembers = n.area.remembers || n.Kind.history()
		deep[n.area] = deep[n.area] || n.Kind == DeepHistory
	}
	for _, n := range g.Nodes {
		for _, a := range n.areas {
			if deep[n.area] {
				deep[a], a.remembers = true, true
			}
		}
	}
}

// begin sets the start. A named state gets an initial node of its own, so that
// a walk always begins with a move.
func (g *Graph) begin(start string) {
	if start != "" {
		i := slices.IndexFunc(g.Nodes, func(n *Node) bool { return n.ID == start })
		if i < 0 {
			g.problems = slices.Insert(g.problems, 0, Problem{Kind: Malformed, Message: fmt.Sprintf("the chart has no state named %q to start in", start)})
			return
		}
		g.startAt(g.Nodes[i])
	}
	for _, a := range g.root.areas {
		if a.initial != nil {
			g.Start.Active = append(g.Start.Active, a.initial)
		} else {
			g.report(NoInitial, 0, "%s has no initial state: draw one, or name a state with --from", cmp.Or(g.root.Name, "the chart"))
		}
	}
	slices.SortFunc(g.Start.Active, byNumber)
}

func (g *Graph) startAt(target *Node) {
	a := target.area
	for a.parent != g.root {
		a = a.parent.area
	}
	// The node shares a number with the area's first, which is never active with it.
	a.initial = &Node{Vertex: &Vertex{Index: -1, Kind: Initial, Machine: target.Machine}, ID: "(start)", Number: a.first, last: a.first, area: a}
	g.addMove(nil, []*Node{a.initial}, []*Node{target}, map[string]int{})
}

func byNumber(a, b *Node) int { return a.Number - b.Number }

// Move returns the move with an ID, or nil.
func (g *Graph) Move(id string) *Move { return g.byID[id] }

// Transitions returns the drawn transitions that the graph has, each once.
func (g *Graph) Transitions() []*Transition {
	all := make([]*Transition, len(g.Chart.Transitions))
	for _, e := range g.edges {
		all[e.Index] = e.Transition
	}
	return slices.DeleteFunc(all, func(t *Transition) bool { return t == nil })
}
