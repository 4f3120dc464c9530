// Package chart holds state machines that a person drew, and what they mean.
// A Chart is the drawing as its file has it. A Graph is one machine of it made
// ready to run. The package knows no file format, network or clock.
package chart

import (
	"cmp"
	"strings"
)

// A Chart is the content of one file.
type Chart struct {
	// Format names the kind of file, such as "XMI 2".
	Format   string
	Machines []*Machine
	// Vertices and Transitions hold every element of every machine, by Index.
	Vertices    []*Vertex
	Transitions []*Transition
	// GraphWalker gives the chart that tool's meaning: its machines run together,
	// and guards are JavaScript preconditions.
	GraphWalker bool
	// Seed is the seed that a GraphWalker file asks for, or 0.
	Seed uint64
	// Unsupported lists what the file uses and Rummage cannot run.
	Unsupported []Problem
}

// A Machine is a UML state machine or a GraphWalker model.
type Machine struct {
	Name    string
	Regions []*Region
	// Points are the machine's own entry and exit points.
	Points      []*Vertex
	Transitions []*Transition

	// The remaining fields are GraphWalker's.
	Generator    string
	Actions      []string
	Requirements []string
	StartVertex  *Vertex
	StartEdge    *Transition
	Path         []*Transition
}

// A Region holds vertices of which one at a time is active.
type Region struct {
	Name     string
	Vertices []*Vertex
	// Whole marks a region of UML 1: its one state is always active, and finishes
	// when the inside of that state does.
	Whole bool
}

// A Kind says what a vertex is. The values are UML's names.
type Kind string

// The kinds of vertex.
const (
	State          Kind = "state"
	Final          Kind = "final"
	Initial        Kind = "initial"
	Choice         Kind = "choice"
	Junction       Kind = "junction"
	Fork           Kind = "fork"
	Join           Kind = "join"
	ShallowHistory Kind = "shallowHistory"
	DeepHistory    Kind = "deepHistory"
	EntryPoint     Kind = "entryPoint"
	ExitPoint      Kind = "exitPoint"
	Terminate      Kind = "terminate"
)

// Kinds lists every kind of vertex.
var Kinds = []Kind{State, Final, Initial, Choice, Junction, Fork, Join, ShallowHistory, DeepHistory, EntryPoint, ExitPoint, Terminate}

// Stable reports whether a player can rest in a vertex of this kind, as in no pseudostate.
func (k Kind) Stable() bool { return k == State || k == Final }

func (k Kind) history() bool { return k == ShallowHistory || k == DeepHistory }

// A Vertex is a state, a final state or a pseudostate.
type Vertex struct {
	Index   int
	Name    string
	Kind    Kind
	Line    int
	Machine *Machine
	Regions []*Region
	// Points are the entry and exit points on a composite state's border.
	Points     []*Vertex
	Submachine *Machine
	// Entry, Exit and Do are the labels of the state's behaviours.
	Entry, Exit, Do string

	// The remaining fields are GraphWalker's.
	Shared       string
	Actions      []string
	Requirements []string
	Blocked      bool
}

// Title returns the vertex's name, or its kind if it has none.
func (v *Vertex) Title() string { return cmp.Or(v.Name, "("+string(v.Kind)+")") }

// A Transition is one drawn arrow.
type Transition struct {
	Index   int
	Line    int
	Machine *Machine
	// Source is nil for a GraphWalker edge that starts the walk.
	Source, Target *Vertex
	// SourceState and TargetState name the submachine state through which an end
	// that is a point of another machine is reached.
	SourceState, TargetState *Vertex
	// Internal leaves no state. Local does not leave the composite state that
	// holds its other end.
	Internal, Local bool
	// Triggers are all fired, in order.
	Triggers      []string
	Guard, Effect string

	// The remaining fields are GraphWalker's.
	Actions      []string
	Requirements []string
	Weight       float64
	Dependency   int
	Blocked      bool
}

// Label returns the transition's text in UML's notation.
func (t *Transition) Label() string {
	label := strings.Join(t.Triggers, ", ")
	if t.Guard != "" {
		label += " [" + t.Guard + "]"
	}
	if t.Effect != "" {
		label += " / " + t.Effect
	}
	return strings.TrimSpace(label)
}

// String names the transition by its ends and its label.
func (t *Transition) String() string {
	source := "(start)"
	if t.Source != nil {
		source = t.Source.Title()
	}
	return arrow(source, t.Target.Title(), t.Label())
}

func arrow(source, target, label string) string {
	if label != "" {
		label = ": " + label
	}
	return source + " -> " + target + label
}

// AddVertex numbers a vertex and adds it to the chart. The caller places it in
// a region or among points.
func (c *Chart) AddVertex(m *Machine, v *Vertex) *Vertex {
	v.Index, v.Machine = len(c.Vertices), m
	c.Vertices = append(c.Vertices, v)
	return v
}

// AddTransition numbers a transition and adds it to the chart and the machine.
func (c *Chart) AddTransition(m *Machine, t *Transition) *Transition {
	t.Index, t.Machine = len(c.Transitions), m
	c.Transitions = append(c.Transitions, t)
	m.Transitions = append(m.Transitions, t)
	return t
}

// Roots returns the machines with vertices that no state of another machine
// uses as its submachine.
func (c *Chart) Roots() []*Machine {
	used, filled := map[*Machine]bool{}, map[*Machine]bool{}
	for _, v := range c.Vertices {
		filled[v.Machine] = true
		if v.Submachine != v.Machine {
			used[v.Submachine] = true
		}
	}
	var roots []*Machine
	for _, m := range c.Machines {
		if filled[m] && !used[m] {
			roots = append(roots, m)
		}
	}
	if len(roots) == 0 && len(c.Vertices) > 0 {
		return []*Machine{c.Vertices[0].Machine}
	}
	return roots
}
