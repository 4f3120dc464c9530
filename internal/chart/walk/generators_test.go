package walk_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rummage-test/rummage/internal/chart"
	"github.com/rummage-test/rummage/internal/chart/play"
	"github.com/rummage-test/rummage/internal/chart/walk"
)

const ring = `{"models": [{"name": "Ring", "startElementId": "a", "actions": ["n = 0"], "predefinedPathEdgeIds": ["1", "4", "2", "3"],
	"vertices": [{"id": "a", "name": "A"}, {"id": "b", "name": "B", "requirements": ["R1"]}, {"id": "c", "name": "C", "sharedState": "S"}],
	"edges": [
		{"id": "1", "name": "ab", "sourceVertexId": "a", "targetVertexId": "b"},
		{"id": "2", "name": "bc", "sourceVertexId": "b", "targetVertexId": "c", "guard": "n > 0", "dependency": 80},
		{"id": "3", "name": "ca", "sourceVertexId": "c", "targetVertexId": "a", "requirements": ["R2"]},
		{"id": "4", "name": "bb", "sourceVertexId": "b", "targetVertexId": "b", "actions": ["n++"], "weight": 0.9}]}]}`

// path returns the edges that a generator takes, or its error.
func path(t *testing.T, file, generator string) string {
	stage, err := play.Load(file, "", chart.Part{})
	if err != nil {
		t.Fatal(err)
	}
	suite, err := walk.Offline(t.Context(), stage, generator, 1)
	if err != nil {
		return err.Error()
	}
	var names []string
	for _, step := range suite.Cases[0].Steps {
		names = append(names, stage.Graph.Move(step.Transition).Triggers...)
	}
	return strings.Join(names, " ")
}

func TestGeneratorsAndStopConditions(t *testing.T) {
	file := files(t, ring, "")
	for generator, want := range map[string]string{
		"predefined_path(predefined_path)":                        "ab bb bc ca",
		"shortest_all_paths(edge_coverage(100))":                  "ab bb bc ca",
		"a_star(reached_edge(ca))":                                "ab bb bc ca",
		"a_star(reached_vertex(B)) a_star(reached_edge(bb))":      "ab bb",
		"a_star(reached_shared_state(S))":                         "ab bb bc",
		"random(length(5))":                                       "ab bb",
		"RandomPath(VertexCoverage(60))":                          "ab",
		"random(requirement_coverage(50))":                        "ab",
		"random(never or (length(2) && reached_edge(bb)))":        "ab bb",
		"predefined_path(dependency_edge_coverage(80))":           "ab bb bc",
		"predefined_path(reached_vertex(B) and reached_edge(bc))": "ab bb bc",
		"random(time_duration(0))":                                "",
	} {
		same(t, generator+": "+path(t, file, generator), generator+": "+want)
	}
	for generator, want := range map[string]string{
		"quick_random(edge_coverage(100))": "bc ca",
		"random(edge_covrage(100))":        "no stop condition",
		"dice(never)":                      "no generator",
		"random(never and never or never)": "needs parentheses",
		"random(reached_vertex(X))":        "names nothing",
		"a_star(length(3))":                "a_star needs",
		"random(edge_coverage(100)":        `expected ")"`,
		"random(never)":                    "is not met after",
	} {
		if got := path(t, file, generator); !strings.Contains(got, want) {
			t.Errorf("%s: got %.200s, want %s", generator, got, want)
		}
	}
	weighted := path(t, file, "weighted_random(length(8000))")
	if share := float64(strings.Count(weighted, "bb")) / float64(strings.Count(weighted, "bb")+strings.Count(weighted, "bc")); share < 0.87 || share > 0.93 {
		t.Errorf("an edge of weight 0.9 was taken %.2f of the time", share)
	}
}

func TestModelsShareStatesAndGlobalsButNotVariables(t *testing.T) {
	t.Parallel()
	model := func(name, start, guard, action string) string {
		return fmt.Sprintf(`{"name": %q, "generator": "random(edge_coverage(100))", "startElementId": %q, "actions": ["own = '%[1]s'", "global.n = 0"],
			"vertices": [{"id": "v", "name": "V%[1]s", "sharedState": "S", "requirements": ["R%[1]s"]}],
			"edges": [{"name": %[1]q, "sourceVertexId": "v", "targetVertexId": "v", "guard": %[3]q, "actions": [%[4]q]}]}`, name, start, guard, action)
	}
	target, log := serve(t, nil)
	file := files(t, `{"models": [`+model("x", "v", "own == 'x'", "global.n++")+","+model("y", "", "global.n >= 3", "own += '!'")+"]}",
		`triggers: {x: {request: GET /x}, y: {request: "GET /${model.own}${model.n >= 3}"}}`)
	r := run(t, options{}, chartOptions{File: file, Target: target})
	clean(t, r, "generator")
	same(t, r.Walk.Requirements, "map[Rx:passed Ry:passed]")
	if seen := log.String(); !strings.HasPrefix(seen, "x x x ") || !strings.HasSuffix(seen, " ytrue") {
		t.Errorf("the server saw %s", seen)
	}
}

func TestGraphWalkersOwnModelsMeetTheirConditions(t *testing.T) {
	models := filepath.Join("..", "..", "..", "..", "shared", "models")
	if _, err := os.Stat(models); err != nil {
		t.Skip("no collection of exported models beside the repository")
	}
	for _, name := range []string{
		"json/Login.json", "json/UC01.json", "json/PetClinic.json", "json/DependencyModel.json", "json/ModelWithPredefinedPath.json",
		"graphml/Login.graphml", "graphml/ShoppingCart.graphml", "graphml/PetClinicSharedState.graphml",
	} {
		if got := path(t, filepath.Join(models, "graphwalker-"+name), ""); !strings.HasPrefix(got, "e") {
			t.Errorf("%s: %s", name, got)
		}
	}
}
