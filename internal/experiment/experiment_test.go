package experiment

import (
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rummage-test/rummage"
	"github.com/rummage-test/rummage/internal/config"
	"github.com/rummage-test/rummage/internal/textfile"
)

const threeStrategies = `target: http://localhost:1
actions: 100
compare:
  factors: {strategy: [frontier, random, newfirst]}
  repetitions: 6
  checkpoints: [10]
`

func planOf(t *testing.T, text string, change Budget) (*Plan, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "e.yaml")
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	var file File
	loaded, err := config.Load(path, func(string) (string, bool) { return "", false }, &file)
	if err != nil {
		return nil, err
	}
	p, err := NewPlan(file, change)
	return p, loaded.Locate(err)
}

// simulate gives all strategies one line an action, but frontier two after the tenth.
func simulate(_ context.Context, o rummage.Options) (*rummage.Result, error) {
	text := "seconds,actions,states,app_lines,app_lines_total,app_mb\n"
	for n := range o.Actions + 1 {
		covered := n + int(o.Seed)
		if o.Strategy == "frontier" {
			covered += max(0, n-10)
		}
		text += fmt.Sprintf("%d,%d,1,%d,500,64\n", n, n, covered)
	}
	return new(rummage.Result), textfile.Write(filepath.Join(o.Out, "coverage.csv"), []byte(text))
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from\n%s", part, text)
		}
	}
}

func TestFailAndInterruptAndResume(t *testing.T) {
	p, err := planOf(t, threeStrategies, Budget{})
	if err != nil {
		t.Fatal(err)
	}
	ctx, interrupt := context.WithCancel(t.Context())
	var ran []string
	r := &Runner{Dir: t.TempDir(), Seed: 1, Notice: func(string) {}, Explore: func(ctx context.Context, o rummage.Options) (*rummage.Result, error) {
		switch ran = append(ran, o.Strategy); len(ran) {
		case 2:
			return nil, errors.New("the app fell over")
		case 7:
			interrupt()
		}
		return simulate(ctx, o)
	}}
	read := func(name string) string {
		data, _ := os.ReadFile(filepath.Join(r.Dir, name))
		return string(data)
	}
	conclusion, err := r.Run(ctx, p)
	contains(t, fmt.Sprint(conclusion, err, read("trials.csv")), "5 of 18 trials", "is left out: the app fell over", "too few", "--resume", ",1,1,failed,", ",not run,")
	if _, err := r.Run(t.Context(), p); err == nil {
		t.Error("an experiment was written over")
	}
	r.Resume, r.Seed = true, 99
	if conclusion, err = r.Run(t.Context(), p); err != nil || len(ran) != 20 {
		t.Fatalf("%d trials ran, and then %v", len(ran), err)
	}
	for _, repetition := range [][]string{ran[:3], ran[3:6]} {
		if got := slices.Sorted(slices.Values(repetition)); len(slices.Compact(got)) != 3 {
			t.Errorf("the trials are not interleaved: %v", ran)
		}
	}
	// Six against six with no overlap has p = 2/924, and six pairs of one sign 2/64. Holm triples both.
	contains(t, conclusion, "18 of 18", "was run again", "After 10 actions (Kruskal-Wallis over all groups: p = 1), no difference",
		"frontier: significantly more than random and newfirst (each p ≤ 0.0065; large effects, Cliff's delta ≥ 1.00)", "not significant in 1 other pair")
	contains(t, read("tests.csv"), "app_lines,100,frontier,random,193.5,103.5,1,large,36,0.002165,0.006494,21,0.03125,0.09375,")
	contains(t, read("trials.csv"), "random-06,random,6,6,done,10,10,10,1,16,500,64\n")
	for _, name := range []string{"growth-app_lines.svg", "growth-app_mb.svg", "box-app_lines-10.svg", "box-app_lines-100.svg"} {
		if err := xml.Unmarshal([]byte(read(name)), new(struct{})); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
	r.Source = "changed"
	_, err = r.Run(t.Context(), p)
	contains(t, fmt.Sprint(err), "another file or budget")
}

func TestMistakesNameTheirLine(t *testing.T) {
	for _, c := range [][3]string{
		{"newfirst", "best", "e.yaml:4: compare.factors.strategy"},
		{"newfirst", "Random", "random is listed twice"},
		{", random, newfirst", "", "nothing to compare"},
		{"[10]", "[10s]", "e.yaml:6: compare.checkpoints"},
		{"[10]", "[101]", "within the budget of 100 actions"},
		{"repetitions: 6", "repetitions: -1", "e.yaml:5"},
	} {
		_, err := planOf(t, strings.Replace(threeStrategies, c[0], c[1], 1), Budget{})
		contains(t, fmt.Sprint(err), c[2])
	}
}

func TestExamplesCanBeShortened(t *testing.T) {
	for name, want := range map[string]string{"distributed.yaml": "180 trials, 2 seconds", "strategies.yaml": "120 trials, 1 seconds"} {
		text, _ := os.ReadFile("../../examples/experiments/" + name)
		p, err := planOf(t, string(text), Budget{Time: 10 * time.Second})
		if err != nil {
			t.Fatal(err)
		}
		contains(t, fmt.Sprintf("%d trials, %s", len(p.trials(1)), p.budget.say(p.checkpoints[0])), want)
	}
}
