// Package generate makes test cases from a chart, with no system to ask.
package generate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rummage-test/rummage/internal/chart"
)

// The things that a suite can cover.
const (
	Transitions = "transitions"
	States      = "states"
	Pairs       = "pairs"
	Paths       = "paths"
)

const (
	// A case grows by about a screenful of steps beyond the way to its first goal.
	// A far goal may double its case instead, or a long chart would need a
	// number of steps that is the square of its length.
	shortCase = 12
	// More than anyone would run, and some hundreds of megabytes.
	maxSteps = 3_000_000
)

// Options says what to generate.
type Options struct {
	Cover string
	// Data decides guards, where that is possible offline.
	Data chart.Data
	// Items returns how many values a move's keyword has. It may be nil.
	Items func(*chart.Move) int
}

// A hop is an arc with one of its keyword's values.
type hop struct {
	*chart.Arc
	item int
}

type generator struct {
	Options
	places []chart.Place
	suite  *Suite
	steps  int
	// items counts the keyword values that cases have used for each move, in order.
	items   []int
	pairs   map[[2]*chart.Move]bool
	visited map[*chart.Vertex]bool
	crossed map[*chart.Transition]bool
	// cursor skips the arcs of each place that are known to be covered.
	cursor []int
}

// Generate returns short cases that together cover the graph.
func Generate(graph *chart.Graph, options Options) (*Suite, error) {
	covers := map[string]func(*generator){Transitions: (*generator).transitions, States: (*generator).states, Pairs: (*generator).allPairs, Paths: (*generator).paths}
	cover := covers[options.Cover]
	if cover == nil {
		return nil, fmt.Errorf("cannot cover %q: choose %s", options.Cover, strings.Join([]string{Transitions, States, Pairs, Paths}, ", "))
	}
	space, err := graph.Explore(options.Data)
	if err != nil {
		return nil, err
	}
	g := &generator{
		Options: options, places: space.Places, suite: &Suite{Format: Format, Cover: options.Cover},
		items: make([]int, len(graph.Moves)), cursor: make([]int, len(space.Places)),
		pairs: map[[2]*chart.Move]bool{}, visited: map[*chart.Vertex]bool{}, crossed: map[*chart.Transition]bool{},
	}
	if cover(g); g.steps > maxSteps {
		return nil, fmt.Errorf("covering the %s takes more than %d steps: cover less, or walk the chart online", options.Cover, maxSteps)
	}
	g.noteMissed(graph)
	return g.suite, nil
}

func (g *generator) noteMissed(graph *chart.Graph) {
	if g.Cover == States {
		for _, n := range graph.Nodes {
			if n.Kind.Stable() && n.Name != "" && !g.visited[n.Vertex] {
				g.suite.Missed = append(g.suite.Missed, n.ID)
			}
		}
		return
	}
	for _, t := range graph.Transitions() {
		if !g.crossed[t] {
			g.suite.Missed = append(g.suite.Missed, t.String())
		}
	}
}

// route returns the shortest way from the start to a place, marked as covered.
func (g *generator) route(to int) []hop {
	var arcs []*chart.Arc
	for ; to != 0; to = g.places[to].Parent {
		arcs = append(arcs, &g.places[g.places[to].Parent].Arcs[g.places[to].Via])
	}
	var path []hop
	for _, arc := range slices.Backward(arcs) {
		path = g.take(path, arc)
	}
	return path
}

func (g *generator) fresh(m *chart.Move) bool {
	return g.items[m.Number] == 0 || g.Items != nil && g.items[m.Number] < g.Items(m)
}

// take adds an arc to a path, and notes all that it covers.
func (g *generator) take(path []hop, arc *chart.Arc) []hop {
	next := hop{Arc: arc}
	if g.fresh(arc.Move) {
		next.item = g.items[arc.Move.Number]
		g.items[arc.Move.Number]++
	}
	for _, m := range arc.Made {
		g.items[m.Number] = max(1, g.items[m.Number])
		for _, e := range m.Edges {
			g.crossed[e.Transition] = true
		}
	}
	if g.Cover == States {
		for _, n := range g.places[arc.To].Active {
			g.visited[n.Vertex] = true
		}
	}
	if g.Cover == Pairs && len(path) > 0 {
		g.pairs[[2]*chart.Move{path[len(path)-1].Move, arc.Move}] = true
	}
	g.steps++
	return append(path, next)
}

// add lengthens a path while next finds something new, and saves it as a case.
func (g *generator) add(path []hop, next func(last hop) *chart.Arc) {
	limit := len(path) + max(shortCase, len(path))
	for {
		last := path[len(path)-1]
		at := &g.places[last.To]
		var arc *chart.Arc
		if next != nil && (len(path) < limit || at.Passing() != nil && len(path) < 2*limit) {
			if arc = next(last); arc == nil && len(path) > shortCase {
				arc = g.bridge(last, next)
			}
		}
		if arc == nil && at.Passing() != nil && len(at.Arcs) > 0 && len(path) < 2*limit {
			arc = &at.Arcs[0]
		}
		if arc == nil {
			break
		}
		path = g.take(path, arc)
	}
	c, at := Case{Name: fmt.Sprintf("case %d", len(g.suite.Cases)+1)}, 0
	for _, h := range path {
		if g.places[at].Passing() == nil {
			c.Steps = append(c.Steps, Step{Transition: h.Move.ID, Item: h.item})
		} else {
			step := &c.Steps[len(c.Steps)-1]
			step.Via = append(step.Via, h.Move.ID)
		}
		at = h.To
	}
	g.suite.Cases = append(g.suite.Cases, c)
}

// A search for something new nearby looks at this many arcs.
const bridgeArcs = 64

// bridge returns the first arc of a short way to where next finds something, or
// nil. Far from the start, that is cheaper than coming again in another case.
func (g *generator) bridge(last hop, next func(last hop) *chart.Arc) *chart.Arc {
	type way struct{ first, last *chart.Arc }
	ways := []way{{nil, last.Arc}}
	for i := 0; i < len(ways); i++ {
		arcs := g.places[ways[i].last.To].Arcs
		for j := 0; j < len(arcs) && len(ways) < bridgeArcs; j++ {
			further := way{cmp.Or(ways[i].first, &arcs[j]), &arcs[j]}
			if next(hop{Arc: further.last}) != nil {
				return further.first
			}
			ways = append(ways, further)
		}
	}
	return nil
}

// eachArc visits the arcs nearest first, until the suite is too large.
func (g *generator) eachArc(visit func(from int, arc *chart.Arc)) {
	for from := range g.places {
		for i := range g.places[from].Arcs {
			if g.steps > maxSteps {
				return
			}
			visit(from, &g.places[from].Arcs[i])
		}
	}
}

func (g *generator) transitions() {
	g.eachArc(func(from int, arc *chart.Arc) {
		for g.fresh(arc.Move) {
			g.add(g.take(g.route(from), arc), g.freshArc)
		}
	})
}

// freshArc returns an uncovered arc from the end of a path. It prefers one that
// stays, since coming back for it would take a case of its own.
func (g *generator) freshArc(last hop) *chart.Arc {
	arcs, cursor := g.places[last.To].Arcs, &g.cursor[last.To]
	for *cursor < len(arcs) && !g.fresh(arcs[*cursor].Move) {
		*cursor++
	}
	if *cursor == len(arcs) {
		return nil
	}
	for i := *cursor; i < min(len(arcs), *cursor+shortCase); i++ {
		if arcs[i].To == last.To && g.fresh(arcs[i].Move) {
			return &arcs[i]
		}
	}
	return &arcs[*cursor]
}

// states goes to the farthest first, since the way there covers nearer ones.
func (g *generator) states() {
	for to := len(g.places) - 1; to > 0 && g.steps <= maxSteps; to-- {
		if slices.ContainsFunc(g.places[to].Active, func(n *chart.Node) bool {
			return n.Kind.Stable() && !g.visited[n.Vertex]
		}) {
			g.add(g.route(to), nil)
		}
	}
}

func (g *generator) allPairs() {
	second := func(last hop) *chart.Arc {
		arcs := g.places[last.To].Arcs
		for i := range arcs {
			if !g.pairs[[2]*chart.Move{last.Move, arcs[i].Move}] {
				return &arcs[i]
			}
		}
		return nil
	}
	g.eachArc(func(from int, arc *chart.Arc) {
		arcs := g.places[arc.To].Arcs
		for i := 0; i < len(arcs) && g.steps <= maxSteps; i++ {
			if !g.pairs[[2]*chart.Move{arc.Move, arcs[i].Move}] {
				g.add(g.take(g.take(g.route(from), arc), &arcs[i]), second)
			}
		}
	})
	g.transitions()
}

// paths makes linearly independent paths. The first is the shortest way to the
// end. Each other goes to one arc that is on no shortest way to the end, takes
// it, and ends by the shortest way, so it has an arc that no earlier path has.
// Where no end can be reached, a path stops after its arc.
func (g *generator) paths() {
	home := g.waysToEnd()
	finish := func(path []hop, at int) {
		for ; home[at] != nil; at = home[at].To {
			path = g.take(path, home[at])
		}
		g.add(path, nil)
	}
	if home[0] != nil {
		finish(nil, 0)
	}
	done := map[*chart.Move]bool{}
	g.eachArc(func(from int, arc *chart.Arc) {
		to := &g.places[arc.To]
		// Where nothing ends, a first way to a place is the beginning of later paths.
		prefix := home[arc.To] == nil && len(to.Arcs) > 0 && arc.To != 0 && arc == &g.places[to.Parent].Arcs[to.Via]
		if arc != home[from] && !done[arc.Move] && !prefix {
			done[arc.Move] = true
			finish(g.take(g.route(from), arc), arc.To)
		}
	})
	g.transitions()
}

// waysToEnd returns for each place the first arc of its shortest way to an end.
func (g *generator) waysToEnd() []*chart.Arc {
	type entry struct {
		from int
		arc  *chart.Arc
	}
	home, into := make([]*chart.Arc, len(g.places)), make([][]entry, len(g.places))
	g.eachArc(func(from int, arc *chart.Arc) { into[arc.To] = append(into[arc.To], entry{from, arc}) })
	var queue []int
	for i := range g.places {
		if g.places[i].Ended() {
			queue = append(queue, i)
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		for _, e := range into[queue[0]] {
			if home[e.from] == nil {
				home[e.from], queue = e.arc, append(queue, e.from)
			}
		}
	}
	return home
}
