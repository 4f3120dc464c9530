package walk

import (
	"slices"

	"github.com/rummage-test/rummage/internal/chart"
)

// unvisited returns a move whose edge was never crossed, or else any.
func (p *progress) unvisited() *chart.Move {
	if p.left == nil {
		p.left = slices.Clone(p.graph.Moves)
	}
	for last := len(p.left) - 1; last >= 0; last-- {
		i := p.rng.IntN(last + 1)
		if m := p.left[i]; len(m.Edges) > 0 && !p.crossed[m.Edges[0].Transition] {
			return m
		}
		p.left[i], p.left = p.left[last], p.left[:last]
	}
	return p.random(p.graph.Moves)
}

// sourcesOf lists, for each node by its number, those from which a move leads to it.
func sourcesOf(g *chart.Graph) [][]int32 {
	into := make([][]int32, len(g.Nodes))
	for _, m := range g.Moves {
		// A start that was named shares its number with a node, and no way leads back to it.
		if from, to := m.Sources[0], m.Targets[0]; g.Nodes[from.Number] == from {
			into[to.Number] = append(into[to.Number], int32(from.Number))
		}
	}
	return into
}

// head finds the shortest ways to a goal, taking every guard to hold.
func (p *progress) head(goal []*chart.Move, here *chart.Node) {
	distance, queue := make([]int32, len(p.into)), make([]int32, 0, len(p.into))
	for _, m := range goal {
		if from := m.Sources[0]; distance[from.Number] == 0 && p.graph.Nodes[from.Number] == from {
			distance[from.Number], queue = 1, append(queue, int32(from.Number))
		}
	}
	for i := 0; i < len(queue); i++ {
		for _, from := range p.into[queue[i]] {
			if distance[from] == 0 {
				distance[from], queue = distance[queue[i]]+1, append(queue, from)
			}
		}
	}
	p.goal, p.distance, p.slack = goal, distance, int(distance[here.Number])
}

func (p *progress) reaches(m *chart.Move) bool { return slices.Contains(p.goal, m) }

// toward takes the shortest way. Once guards have made that longer than it
// should be, it wanders half of the time, which is what changes them.
func (p *progress) toward(moves []*chart.Move) *chart.Move {
	if i := slices.IndexFunc(moves, p.reaches); i >= 0 {
		return moves[i]
	}
	best := p.random(moves)
	if p.slack--; p.slack <= 0 && p.rng.IntN(2) == 0 {
		return best
	}
	for _, m := range moves {
		if d, shortest := p.distance[m.Targets[0].Number], p.distance[best.Targets[0].Number]; d > 0 && (shortest == 0 || d < shortest) {
			best = m
		}
	}
	return best
}
