package generate_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/rummage-test/rummage/internal/chart"
	"github.com/rummage-test/rummage/internal/chart/generate"
	"github.com/rummage-test/rummage/internal/chart/read"
	"github.com/rummage-test/rummage/internal/chart/script"
)

func suite(t rapid.TB, text, cover string) (*chart.Graph, *generate.Suite) {
	c, err := read.Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	g, err := c.Compile(chart.Part{})
	if err != nil {
		t.Fatal(err)
	}
	data, err := script.Offline(c)
	if err != nil {
		t.Fatal(err)
	}
	s, err := generate.Generate(g, generate.Options{Cover: cover, Data: data})
	if err != nil {
		t.Fatal(err)
	}
	return g, s
}

// follow returns the moves of each case, all of which the chart must allow.
func follow(t rapid.TB, g *chart.Graph, s *generate.Suite) (paths [][]*chart.Move) {
	for _, c := range s.Cases {
		at, path := g.Start, []*chart.Move{}
		for _, step := range c.Steps {
			for _, id := range append([]string{step.Transition}, step.Via...) {
				if !slices.Contains(at.Moves(nil), g.Move(id)) {
					t.Fatalf("%s: %s is not allowed in %s", c.Name, id, at)
				}
				at, _ = at.Fire(g.Move(id), nil)
				path = append(path, g.Move(id))
			}
		}
		paths = append(paths, path)
	}
	return paths
}

// anyChart draws a chart in which every state lies on a way from S0 to the end.
func anyChart(t *rapid.T) (text string, states, transitions int) {
	states = rapid.IntRange(1, 8).Draw(t, "states")
	transitions = states + rapid.IntRange(0, 15).Draw(t, "extra")
	text = fmt.Sprintf("initial: S0\nfinal: S%d\ntransitions:\n", states)
	for i := range transitions {
		from, to := i, i+1
		if i >= states {
			from, to = rapid.IntRange(0, states-1).Draw(t, "from"), rapid.IntRange(0, states).Draw(t, "to")
		}
		text += fmt.Sprintf("- S%d -> S%d: e%d\n", from, to, i)
	}
	return text, states, transitions
}

func TestSuitesCoverWhatTheyClaim(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text, states, _ := anyChart(t)
		for _, cover := range []string{generate.Transitions, generate.States, generate.Pairs, generate.Paths} {
			g, s := suite(t, text, cover)
			made, reached, pairs := map[*chart.Move]bool{}, map[*chart.Node]bool{}, map[[2]*chart.Move]bool{}
			for _, path := range follow(t, g, s) {
				for i, m := range path {
					made[m], reached[m.Targets[0]], pairs[[2]*chart.Move{path[max(0, i-1)], m}] = true, true, true
				}
			}
			if len(reached) != states+1 || cover != generate.States && len(made) != len(g.Moves) || s.Missed != nil {
				t.Fatalf("%s: %d states and %d moves, missed %v", cover, len(reached), len(made), s.Missed)
			}
			for _, first := range g.Moves {
				for _, second := range first.Targets[0].Moves {
					if cover == generate.Pairs && !pairs[[2]*chart.Move{first, second}] {
						t.Fatalf("no case has %s and then %s", first.ID, second.ID)
					}
				}
			}
		}
	})
}

func TestPathsAreABasis(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text, states, transitions := anyChart(t)
		g, s := suite(t, text, generate.Paths)
		counts := mat.NewDense(len(s.Cases), len(g.Moves), nil)
		for i, path := range follow(t, g, s) {
			for _, m := range path {
				counts.Set(i, m.Number, counts.At(i, m.Number)+1)
			}
		}
		var svd mat.SVD
		svd.Factorize(counts, mat.SVDNone)
		if cyclomatic := transitions - (states + 1) + 2; len(s.Cases) != cyclomatic || svd.Rank(1e-9) != cyclomatic {
			t.Fatalf("%d paths of rank %d, want %d", len(s.Cases), svd.Rank(1e-9), cyclomatic)
		}
	})
}

func TestGraphWalkerGuardsAreDecidedOffline(t *testing.T) {
	_, s := suite(t, `{"models": [{"actions": ["var n = 0"], "startElementId": "a", "vertices": [{"id": "a", "name": "A"}], "edges": [
		{"name": "buy", "sourceVertexId": "a", "targetVertexId": "a", "guard": "n == 2"},
		{"name": "earn", "sourceVertexId": "a", "targetVertexId": "a", "guard": "n < 3", "actions": ["n++"]},
		{"name": "never", "sourceVertexId": "a", "targetVertexId": "a", "guard": "n > 3"}]}]}`, generate.Transitions)
	earn := "{A -> A: earn [n < 3] 0 []}"
	if got, want := fmt.Sprint(s.Cases[len(s.Cases)-1].Steps[1:], s.Missed), "["+earn+" "+earn+" {A -> A: buy [n == 2] 0 []}] [A -> A: never [n > 3]]"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestManyRegionsAreCoveredThoughTooManyToSearch(t *testing.T) {
	regions, transitions := "", "- P -> Z\n"
	for r := range 12 {
		regions += fmt.Sprintf("    - {initial: A%d, states: [A%[1]d, B%[1]d, C%[1]d], final: Z%[1]d}\n", r)
		transitions += fmt.Sprintf("- A%d -> B%[1]d: a%[1]d\n- B%[1]d -> C%[1]d: b%[1]d\n- C%[1]d -> Z%[1]d: c%[1]d\n", r)
	}
	g, s := suite(t, "initial: P\nfinal: Z\nstates:\n  P:\n    regions:\n"+regions+"transitions:\n"+transitions, generate.Transitions)
	if follow(t, g, s); s.Missed != nil {
		t.Errorf("missed %v", s.Missed)
	}
}

func TestALongChartGetsASuiteInProportion(t *testing.T) {
	var text strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&text, "- S%d -> S%d: down\n- S%[2]d -> S%[1]d: up\n", i+1, i)
	}
	g, s := suite(t, "initial: S0\ntransitions:\n"+text.String(), generate.Transitions)
	if steps := len(slices.Concat(follow(t, g, s)...)); steps > 10*len(g.Moves) || s.Missed != nil {
		t.Errorf("%d steps for %d transitions, missing %v", steps, len(g.Moves), s.Missed)
	}
}
