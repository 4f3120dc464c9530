package chart

import (
	"encoding/binary"
	"slices"
)

// A Config is where a player is in a graph. It is immutable.
type Config struct {
	// Active holds the active nodes in the order of Graph.Nodes. Between the
	// moves of one compound transition it includes pseudostates.
	Active []*Node
	// memory holds the state that was last left in each area with a history.
	memory []*Node
}

// Passing returns the pseudostate that must be left before anything else
// happens, or nil. The outermost initial state is not one: as in the paper, the
// transitions that leave it may have triggers and guards.
func (c Config) Passing() *Node {
	for _, n := range c.Active {
		if !n.Kind.Stable() && !n.ends() && (n.Kind != Initial || !n.top()) {
			return n
		}
	}
	return nil
}

func (n *Node) ends() bool {
	return n.Kind == Terminate || n.Kind == ExitPoint && n.owner == nil && len(n.out) == 0 && n.top()
}

// Ended reports whether the machine has finished.
func (c Config) Ended() bool {
	return slices.ContainsFunc(c.Active, (*Node).ends) || !slices.ContainsFunc(c.Active, func(n *Node) bool { return n.top() && n.Kind != Final })
}

// String names the innermost active nodes.
func (c Config) String() string { return ids(c.leaves()) }

func (c Config) leaves() []*Node {
	var leaves []*Node
	for i, n := range c.Active {
		if i+1 == len(c.Active) || !n.holds(c.Active[i+1]) {
			leaves = append(leaves, n)
		}
	}
	return leaves
}

func (c Config) key(buf []byte) []byte {
	for _, n := range c.Active {
		if n.Index < 0 {
			buf = append(buf, 1)
		}
		buf = binary.AppendUvarint(buf, uint64(n.Number)+2)
	}
	buf = append(buf, 0)
	for _, n := range c.memory {
		buf = binary.AppendUvarint(buf, uint64(n.Number)+2)
	}
	return append(buf, 0)
}

func in(nodes []*Node, a *area) *Node {
	for _, n := range nodes {
		if n.area == a {
			return n
		}
	}
	return nil
}

// allows reports whether the sources of a move are active, and finished if it needs that.
func (c Config) allows(m *Move) bool {
	for _, n := range m.Sources {
		if !slices.Contains(c.Active, n) {
			return false
		}
	}
	for _, n := range m.completes {
		if !c.finished(n) {
			return false
		}
	}
	return true
}

func (c Config) finished(n *Node) bool {
	for _, a := range n.areas {
		if inner := in(c.Active, a); inner != nil && inner.Kind != Final && (!a.whole || !c.finished(inner)) {
			return false
		}
	}
	return true
}

// Moves appends the moves that may be tried now, their guards permitting.
func (c Config) Moves(moves []*Move) []*Move {
	if c.Ended() {
		return moves
	}
	if n := c.Passing(); n != nil {
		return append(moves, n.Moves...)
	}
	from, hurried := len(moves), false
	for _, n := range c.Active {
		for _, m := range n.Moves {
			if c.allows(m) && !c.shadowed(m) {
				moves = append(moves, m)
				hurried = hurried || m.Urgent() && (m.Else || !m.conditional())
			}
		}
	}
	if hurried {
		return moves[:from+len(slices.DeleteFunc(moves[from:], func(m *Move) bool { return !m.Urgent() }))]
	}
	return moves
}

// shadowed reports whether a state further in is sure to consume the move's event.
func (c Config) shadowed(m *Move) bool {
	for _, n := range c.Active {
		if m.event == "" || !m.Sources[0].holds(n) {
			continue
		}
		for _, inner := range n.byEvent[m.event] {
			if c.allows(inner) && (inner.Else || !inner.conditional()) {
				return true
			}
		}
	}
	return false
}

// Dispatch returns the moves that are made once the triggers of the chosen one
// have been fired. As in UML, an event goes to every orthogonal region, an inner
// state has it before an outer one, and a sibling whose guard holds takes it if
// the chosen move's does not.
func (g *Graph) Dispatch(c Config, chosen *Move, holds func(*Move) bool) []*Move {
	var made []*Move
	offer := func(m *Move) {
		if c.allows(m) && !slices.ContainsFunc(made, m.conflicts) && holds(m) {
			made = append(made, m)
		}
	}
	if g.Chart.GraphWalker {
		offer(chosen)
		return made
	}
	local := chosen.event == "" || chosen.Sources[0].Kind != State
	for _, n := range slices.Backward(c.Active) {
		if n != chosen.Sources[0] && local {
			continue
		}
		if n == chosen.Sources[0] && !chosen.Else {
			if offer(chosen); slices.Contains(made, chosen) {
				continue
			}
		}
		for _, otherwise := range []bool{false, true} {
			for _, m := range n.byEvent[chosen.event] {
				if m.Else == otherwise && (m != chosen || otherwise) {
					offer(m)
				}
			}
		}
	}
	return made
}

// conflicts reports whether one of two moves would leave the source of the other.
func (m *Move) conflicts(other *Move) bool { return m.disturbs(other) || other.disturbs(m) }

func (m *Move) disturbs(other *Move) bool {
	return slices.ContainsFunc(other.Sources, func(n *Node) bool {
		return n == m.Sources[0] || m.Sources[0].holds(n) || m.domain != nil && m.domain.holds(n)
	})
}
