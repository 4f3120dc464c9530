package chart

import "slices"

// A Happening is one part of making a move. Exactly one field is set.
type Happening struct {
	Left    *Node
	Crossed *Edge
	Entered *Node
}

// A firing is a configuration while it changes.
type firing struct {
	Config
	log []Happening
}

// Fire makes a move. It returns the new configuration, and appends to log what
// happened, in UML's order: exits from the inside out, effects, then entries.
func (c Config) Fire(m *Move, log []Happening) (Config, []Happening) {
	f := firing{Config{slices.Clone(c.Active), slices.Clone(c.memory)}, log}
	if m.domain != nil {
		f.leave(in(f.Active, m.domain))
	}
	// An arrow between a point and the inside of its state runs within that state.
	at := len(f.log)
	if to := m.Targets[0]; to.Kind == ExitPoint && at > len(log) && to.owner != nil && f.log[at-1].Left == to.owner {
		at--
	}
	entered := len(f.log)
	if m.domain != nil {
		f.enterArea(m.domain, m.Targets)
	}
	if from := m.Sources[0]; from.Kind == EntryPoint && from.owner != nil && entered < len(f.log) && f.log[entered].Entered == from.owner {
		at++
	}
	for i, e := range m.Edges {
		f.log = slices.Insert(f.log, at+i, Happening{Crossed: e})
	}
	slices.SortFunc(f.Active, byNumber)
	slices.SortFunc(f.memory, byNumber)
	return f.Config, f.log
}

func (f *firing) leave(n *Node) {
	if n == nil {
		return
	}
	for _, a := range slices.Backward(n.areas) {
		f.leave(in(f.Active, a))
	}
	f.Active = slices.DeleteFunc(f.Active, func(m *Node) bool { return m == n })
	if n.Kind != State {
		return
	}
	f.log = append(f.log, Happening{Left: n})
	if n.area.remembers {
		f.memory = append(f.memory, n)
	}
}

// enterArea enters the node of an area that is or holds one of the targets, or
// else the area's initial node.
func (f *firing) enterArea(a *area, targets []*Node) {
	n := a.initial
	if i := slices.IndexFunc(targets, a.holds); i >= 0 {
		for n = targets[i]; n.area != a; {
			n = n.area.parent
		}
	}
	if n != nil && n.Kind.history() {
		if last := in(f.memory, a); last != nil {
			f.restore(last, n.Kind == DeepHistory)
			return
		}
		if len(n.Moves) == 0 && n != a.initial {
			f.enterArea(a, nil)
			return
		}
	}
	if n == nil {
		return
	}
	f.activate(n)
	for _, inner := range n.areas {
		f.enterArea(inner, targets)
	}
}

func (f *firing) restore(n *Node, deep bool) {
	f.activate(n)
	for _, a := range n.areas {
		if last := in(f.memory, a); deep && last != nil {
			f.restore(last, true)
		} else {
			f.enterArea(a, nil)
		}
	}
}

func (f *firing) activate(n *Node) {
	f.Active = append(f.Active, n)
	if n.Kind.Stable() {
		f.memory = slices.DeleteFunc(f.memory, func(m *Node) bool { return m.area == n.area })
		f.log = append(f.log, Happening{Entered: n})
	}
}
