package walk

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rummage-test/rummage/internal/chart"
)

const (
	defaultGenerator = "random(edge_coverage(100))"
	// A random walk takes far longer than one by weight to find the last edges.
	modelLaps = 10 * defaultLaps
	// Conditions are read by recursion, which this bounds.
	maxGeneratorText = 4096
)

// A program is a GraphWalker model's generators, which run one after another.
type program struct {
	machine *chart.Machine
	source  string
	phases  []phase
	// edges, vertices and requirements are what coverage counts in the model.
	edges        []*chart.Transition
	vertices     int
	requirements map[string]bool
	// timed is set if a condition counts steps or time, so that loops are meant.
	timed bool
}

type programs []*program

func (ps programs) counted() bool {
	return slices.ContainsFunc(ps, func(p *program) bool { return p.timed })
}

type phase struct {
	generator string
	met       condition
	// goals are what the phase's reached_ conditions name.
	goals []sight
}

type condition func(*progress, *standing) bool

// A sight is a name that a walk can reach, with its kind.
type sight struct{ kind, name string }

// sights returns what making a move reaches.
func sights(m *chart.Move) [3]sight {
	all := [3]sight{{"vertex", m.Targets[0].Name}, {"sharedstate", m.Targets[0].Shared}}
	if len(m.Triggers) > 0 {
		all[2] = sight{"edge", m.Triggers[0]}
	}
	return all
}

func compilePrograms(g *chart.Graph, override string) (programs, error) {
	if !slices.ContainsFunc(g.Chart.Machines, func(m *chart.Machine) bool { return m.Generator != "" }) {
		override = cmp.Or(override, defaultGenerator)
	}
	var all programs
	for _, m := range g.Chart.Machines {
		p := &program{machine: m, source: strings.TrimSpace(cmp.Or(override, m.Generator))}
		if p.source == "" {
			continue
		}
		p.measure(g)
		if err := p.parse(g); err != nil {
			return nil, fmt.Errorf("the generator %.200q of %s: %w", p.source, m.Name, err)
		}
		all = append(all, p)
	}
	if all == nil {
		return compilePrograms(g, defaultGenerator)
	}
	return all, nil
}

func (p *program) measure(g *chart.Graph) {
	p.edges = slices.DeleteFunc(g.Transitions(), func(t *chart.Transition) bool { return t.Machine != p.machine })
	names := slices.Clone(p.machine.Requirements)
	for _, t := range p.edges {
		names = append(names, t.Requirements...)
	}
	for _, n := range g.Nodes {
		if n.Machine == p.machine && counted(n) {
			p.vertices, names = p.vertices+1, append(names, n.Requirements...)
		}
	}
	p.requirements = map[string]bool{}
	for _, name := range names {
		p.requirements[name] = true
	}
}

// counted leaves out the vertices that only give the start edge a source.
func counted(n *chart.Node) bool {
	start := n.Machine.StartEdge
	return n.Kind == chart.State && (n.Name != "" || start == nil || start.Source != n.Vertex)
}

var generatorToken = regexp.MustCompile(`[\pL\d_.-]+|&&|\|\||\S`)

var generators = map[string]string{
	"random": "random", "weightedrandom": "weighted", "quickrandom": "quick", "astar": "astar", "shortestall": "euler", "predefined": "predefined",
}

// A specParser reads GraphWalker's generator syntax.
type specParser struct {
	*program
	graph  *chart.Graph
	tokens []string
	goals  []sight
	err    error
}

func (p *program) parse(g *chart.Graph) error {
	if len(p.source) > maxGeneratorText {
		return fmt.Errorf("it is longer than the limit of %d bytes", maxGeneratorText)
	}
	s := &specParser{program: p, graph: g, tokens: generatorToken.FindAllString(p.source, -1)}
	for len(s.tokens) > 0 && s.err == nil {
		name := s.next()
		generator := generators[strings.TrimSuffix(strings.TrimSuffix(plain(name), "paths"), "path")]
		if generator == "" {
			s.failf("there is no generator %q: choose random, weighted_random, quick_random, a_star, shortest_all_paths or predefined_path", name)
		}
		s.goals = nil
		s.expect("(")
		met := s.expression()
		s.expect(")")
		p.phases = append(p.phases, phase{generator, met, s.goals})
		s.check(generator)
	}
	return s.err
}

func (s *specParser) check(generator string) {
	switch {
	case generator == "astar" && len(s.goals) == 0:
		s.failf("a_star needs reached_vertex, reached_edge or reached_shared_state")
	case generator == "predefined" && len(s.machine.Path) == 0:
		s.failf("the model has no predefinedPathEdgeIds")
	case generator == "weighted":
		sums := map[*chart.Vertex]float64{}
		for _, t := range s.edges {
			if sums[t.Source] += t.Weight; sums[t.Source] > 1+1e-9 {
				s.failf("the weights of %s and the edges beside it add up to more than 1", t)
			}
		}
	}
}

// plain makes RandomPath and random_path the same name.
func plain(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }

func (s *specParser) failf(format string, args ...any) {
	if s.err == nil {
		s.err = fmt.Errorf(format, args...)
	}
}

func (s *specParser) peek() string {
	if len(s.tokens) == 0 || s.err != nil {
		return ""
	}
	return s.tokens[0]
}

func (s *specParser) next() string {
	token := s.peek()
	if token != "" {
		s.tokens = s.tokens[1:]
	}
	return token
}

func (s *specParser) expect(token string) {
	if found := s.next(); found != token {
		s.failf("expected %q, not %q", token, found)
	}
}

var operators = map[string]string{"&&": "and", "and": "and", "||": "or", "or": "or"}

func (s *specParser) expression() condition {
	parts := []condition{s.primary()}
	operator := operators[strings.ToLower(s.peek())]
	for next := operator; next != ""; next = operators[strings.ToLower(s.peek())] {
		if s.next(); next != operator {
			s.failf("mixing and with or needs parentheses")
		}
		parts = append(parts, s.primary())
	}
	return func(p *progress, st *standing) bool {
		if operator == "or" {
			return slices.ContainsFunc(parts, func(c condition) bool { return c(p, st) })
		}
		return !slices.ContainsFunc(parts, func(c condition) bool { return !c(p, st) })
	}
}

func (s *specParser) primary() condition {
	name, argument := s.next(), ""
	if name == "(" {
		defer s.expect(")")
		return s.expression()
	}
	if s.peek() == "(" {
		s.next()
		argument = s.next()
		s.expect(")")
	}
	if kind, ok := strings.CutPrefix(plain(name), "reached"); ok {
		goal := sight{kind, argument}
		if s.goals = append(s.goals, goal); argument == "" || !slices.ContainsFunc(s.graph.Moves, goal.by) {
			s.failf("%s(%s) names nothing that the walk can reach", name, argument)
		}
		return func(p *progress, st *standing) bool { return p.seenAt[goal] >= max(1, st.since) }
	}
	switch plain(name) {
	case "never":
		s.timed = true
		return func(*progress, *standing) bool { return false }
	case "predefinedpath":
		return func(_ *progress, st *standing) bool { return st.planned && len(st.plan) == 0 }
	}
	return s.measured(name, argument)
}

func (goal sight) by(m *chart.Move) bool {
	all := sights(m)
	return slices.Contains(all[:], goal)
}

// measured returns a condition that takes a number.
func (s *specParser) measured(name, argument string) condition {
	n, err := strconv.Atoi(argument)
	var met condition
	switch plain(name) {
	case "edgecoverage":
		met = func(_ *progress, st *standing) bool { return st.edgesSeen*100 >= n*len(st.edges) }
	case "vertexcoverage":
		met = func(_ *progress, st *standing) bool { return st.verticesSeen*100 >= n*st.vertices }
	case "requirementcoverage":
		met = func(_ *progress, st *standing) bool { return len(st.passed)*100 >= n*len(st.requirements) }
	case "dependencyedgecoverage":
		met = func(p *progress, st *standing) bool {
			return !slices.ContainsFunc(st.edges, func(t *chart.Transition) bool { return t.Dependency >= n && !p.crossed[t] })
		}
	case "timeduration", "time":
		s.timed, met = true, func(_ *progress, st *standing) bool { return time.Since(st.began).Seconds() >= float64(n) }
	case "length":
		s.timed, met = true, func(p *progress, _ *standing) bool { return p.length >= n }
	default:
		s.failf("there is no stop condition %q", name)
	}
	if err != nil || n < 0 || n > 100 && strings.HasSuffix(plain(name), "coverage") {
		s.failf("%s needs a whole number, and a coverage at most 100", name)
	}
	return met
}
