package walk

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/rummage-test/rummage/internal/chart"
)

// progress is how far one player has come with the programs of a GraphWalker chart.
type progress struct {
	graph     *chart.Graph
	rng       *rand.Rand
	standings map[*chart.Machine]*standing
	crossed   map[*chart.Transition]bool
	visited   map[*chart.Node]bool
	// length counts the edges and vertices so far, and seenAt says when a name was last among them.
	length int
	seenAt map[sight]int
	jumped bool

	// goal holds the moves that the player is heading for, and distance the number
	// of moves to one of them from each node, by its number.
	goal     []*chart.Move
	distance []int32
	// into lists the nodes from which a move leads to each node.
	into [][]int32
	// left holds the moves that may be unvisited yet.
	left []*chart.Move
	// slack counts down the moves that the way should have taken.
	slack int
}

// A standing is a player's place in one model's program.
type standing struct {
	*program
	phase                   int
	since                   int
	began                   time.Time
	edgesSeen, verticesSeen int
	passed                  map[string]bool
	// plan holds the edges that a fixed path has left.
	plan    []*chart.Transition
	planned bool
}

func newProgress(w *Walk, rng *rand.Rand) *progress {
	p := &progress{
		graph: w.Stage.Graph, into: w.into, rng: rng, standings: map[*chart.Machine]*standing{},
		crossed: map[*chart.Transition]bool{}, visited: map[*chart.Node]bool{}, seenAt: map[sight]int{},
	}
	for _, program := range w.programs {
		p.standings[program.machine] = &standing{program: program, began: time.Now(), passed: map[string]bool{}}
	}
	return p
}

// finished reports whether every model's conditions are met.
func (p *progress) finished() bool {
	all := p.length > 0
	for _, st := range p.standings {
		for p.length > 0 && st.phase < len(st.phases) && st.phases[st.phase].met(p, st) {
			st.phase, st.since, st.began, st.plan, st.planned, p.goal = st.phase+1, p.length, time.Now(), nil, false, nil
		}
		all = all && st.phase == len(st.phases)
	}
	return all
}

// restart reports whether starting again breaks a fixed path.
func (p *progress) restart() (broken bool) {
	p.goal = nil
	for _, st := range p.standings {
		broken = broken || len(st.plan) > 0
	}
	return broken
}

func (p *progress) visit(m *chart.Move) {
	to := m.Targets[0]
	st := p.standings[to.Machine]
	if st == nil {
		st = &standing{passed: map[string]bool{}}
	}
	p.length, p.jumped = p.length+1+len(m.Edges), len(m.Edges) == 0
	names := slices.Concat(to.Requirements, to.Machine.Requirements)
	for _, e := range m.Edges {
		if names = append(names, e.Requirements...); !p.crossed[e.Transition] {
			p.crossed[e.Transition], st.edgesSeen = true, st.edgesSeen+1
		}
		if len(st.plan) > 0 && st.plan[0] == e.Transition {
			st.plan = st.plan[1:]
		}
	}
	if !p.visited[to] && counted(to) {
		p.visited[to], st.verticesSeen = true, st.verticesSeen+1
	}
	for _, name := range names {
		st.passed[name] = true
	}
	for _, s := range sights(m) {
		p.seenAt[s] = p.length
	}
	if p.reaches(m) {
		p.goal = nil
	}
}

// choose picks among the moves whose guards hold, by the generator of the model
// that the player is in. A model that is finished is crossed at random.
func (p *progress) choose(moves []*chart.Move) (*chart.Move, error) {
	here := moves[0].Sources[0]
	if edges := slices.DeleteFunc(slices.Clone(moves), func(m *chart.Move) bool { return len(m.Edges) == 0 }); p.jumped && len(edges) > 0 {
		moves = edges
	}
	st := p.standings[here.Machine]
	if st == nil || st.phase == len(st.phases) {
		return p.random(moves), nil
	}
	switch phase := st.phases[st.phase]; phase.generator {
	case "weighted":
		return p.weighted(moves), nil
	case "quick":
		if p.goal == nil || p.slack < 0 {
			p.head([]*chart.Move{p.unvisited()}, here)
		}
		return p.toward(moves), nil
	case "astar":
		if p.goal == nil {
			goals := slices.DeleteFunc(slices.Clone(phase.goals), func(s sight) bool { return p.seenAt[s] >= max(1, st.since) })
			p.head(slices.DeleteFunc(slices.Clone(p.graph.Moves), func(m *chart.Move) bool {
				return !slices.ContainsFunc(goals, func(s sight) bool { return s.by(m) })
			}), here)
		}
		return p.toward(moves), nil
	case "euler", "predefined":
		return p.follow(st, phase.generator, moves)
	}
	return p.random(moves), nil
}

func (p *progress) random(moves []*chart.Move) *chart.Move { return moves[p.rng.IntN(len(moves))] }

// weighted takes a weight as a probability. Edges without one share the rest.
func (p *progress) weighted(moves []*chart.Move) *chart.Move {
	var unweighted []*chart.Move
	total := 0.0
	for _, m := range moves {
		if len(m.Edges) == 0 || m.Edges[0].Weight == 0 {
			unweighted = append(unweighted, m)
		} else {
			total += m.Edges[0].Weight
		}
	}
	draw := p.rng.Float64()
	if len(unweighted) == 0 {
		draw *= total
	} else if draw >= total {
		return p.random(unweighted)
	}
	for _, m := range moves {
		if len(m.Edges) > 0 {
			if draw -= m.Edges[0].Weight; draw < 0 {
				return m
			}
		}
	}
	return moves[len(moves)-1]
}

func (p *progress) follow(st *standing, generator string, moves []*chart.Move) (*chart.Move, error) {
	here := moves[0].Sources[0]
	if !st.planned && generator == "predefined" {
		st.plan, st.planned = st.machine.Path, true
	}
	if here.Kind == chart.Initial {
		return moves[0], nil
	}
	if !st.planned {
		if st.plan, st.planned = eulerPath(here, st.edges), true; st.plan == nil {
			return nil, fmt.Errorf("shortest_all_paths: no path from %s takes every edge of %s exactly once: use quick_random", here.ID, st.machine.Name)
		}
	}
	if len(st.plan) == 0 {
		return p.random(moves), nil
	}
	i := slices.IndexFunc(moves, func(m *chart.Move) bool { return len(m.Edges) > 0 && m.Edges[0].Transition == st.plan[0] })
	if i < 0 {
		return nil, fmt.Errorf("the path of %s cannot go on from %s by %s", st.machine.Name, here.ID, st.plan[0])
	}
	return moves[i], nil
}

// eulerPath returns a path that takes each edge once, by Hierholzer's method, or
// nil. A start edge that no walk can come back to is left out.
func eulerPath(from *chart.Node, edges []*chart.Transition) []*chart.Transition {
	entered, out := map[*chart.Vertex]bool{from.Vertex: true}, map[*chart.Vertex][]*chart.Transition{}
	for _, t := range edges {
		entered[t.Target] = true
	}
	count := 0
	for _, t := range edges {
		if entered[t.Source] || t != t.Machine.StartEdge {
			out[t.Source], count = append(out[t.Source], t), count+1
		}
	}
	var stack, path []*chart.Transition
	for at := from.Vertex; len(out[at]) > 0 || len(stack) > 0; {
		if next := out[at]; len(next) > 0 {
			stack, out[at] = append(stack, next[0]), next[1:]
			at = next[0].Target
			continue
		}
		last := stack[len(stack)-1]
		if len(path) > 0 && path[len(path)-1].Source != last.Target {
			return nil
		}
		stack, path, at = stack[:len(stack)-1], append(path, last), last.Source
	}
	if slices.Reverse(path); len(path) < count {
		return nil
	}
	return path
}
