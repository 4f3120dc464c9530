package read

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rummage-test/rummage/internal/chart"
)

// The collection of other tools' files is not ours to ship, so it sits beside the repository.
var collection = filepath.Join("..", "..", "..", "..", "shared", "models")

func TestCollectionLoadsWithItsCounts(t *testing.T) {
	index, err := os.ReadFile(filepath.Join(collection, "INDEX.tsv"))
	if os.IsNotExist(err) {
		t.Skip("no collection of exported models beside the repository")
	}
	for _, row := range strings.Split(strings.TrimSpace(string(index)), "\n")[1:] {
		fields := strings.Split(row, "\t")
		c, err := File(filepath.Join(collection, fields[0]))
		if err != nil {
			t.Error(err)
			continue
		}
		counts := map[string]int{}
		for _, tr := range c.Transitions {
			for feature, has := range map[string]bool{"guarded": tr.Guard != "", "triggered": len(tr.Triggers) > 0, "with effect": tr.Effect != "", "internal": tr.Internal} {
				if has {
					counts[feature]++
				}
			}
		}
		if got, want := fmt.Sprint(len(c.Vertices), len(c.Transitions)), fields[5]+" "+fields[6]; got != want {
			t.Errorf("%s: counted %s, want %s", fields[0], got, want)
		}
		for feature, n := range counts {
			if !c.GraphWalker && !strings.Contains(fields[7], fmt.Sprintf("%s=%d", feature, n)) {
				t.Errorf("%s: %s=%d, want %s", fields[0], feature, n, fields[7])
			}
		}
		problems, _, _ := c.Check(chart.Part{})
		for _, p := range problems {
			if t.Log(fields[0], p); p.Kind == chart.Unsupported || p.Kind == chart.Malformed {
				t.Errorf("%s: %s", fields[0], p)
			}
		}
	}
}

func arrows(c *chart.Chart) []string {
	var all []string
	for _, t := range c.Transitions {
		all = append(all, t.String())
	}
	return all
}

func TestEachToolsDoorIsTheSame(t *testing.T) {
	want := []string{"(initial) -> Shut", "Shut -> Geöffnet: push [unlocked] / creak", "Geöffnet -> (final): leave"}
	files, _ := filepath.Glob("testdata/door-*")
	if len(files) < 6 {
		t.Fatalf("found only %v", files)
	}
	for _, file := range files {
		c, err := File(file)
		if err != nil {
			t.Error(err)
			continue
		}
		if diff := cmp.Diff(want, arrows(c)); diff != "" || c.Vertices[1].Entry != "latch" || c.Transitions[1].Local {
			t.Errorf("%s: entry %q\n%s", file, c.Vertices[1].Entry, diff)
		}
	}
}

func TestYEdLabels(t *testing.T) {
	c, err := File("testdata/shop.graphml")
	if err != nil {
		t.Fatal(err)
	}
	e, v := c.Transitions[1], c.Vertices[1]
	got := fmt.Sprintf("%q %q %q %v %v %q %v | %s %s %q %q", e.Triggers, e.Guard, e.Actions, e.Weight, e.Dependency, e.Requirements, e.Blocked,
		v.Name, v.Shared, v.Requirements, c.Machines[0].Actions)
	want := `["e_Add"] "cart[0] < 4/2" ["weight = 1; cart[0]++;"] 0.3 80 ["R3"] true | v_Shop SHOP ["R 1" "R2"] ["cart = [0];"]`
	if got != want || c.Machines[0].StartEdge != c.Transitions[0] {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestBadFilesAreRefusedWithThePlace(t *testing.T) {
	laughs := "a0: &a0 [x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 12; i++ {
		laughs += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 8))
	}
	for _, c := range [][2]string{
		{" \n", "empty"},
		{"<?xml version='1.0'?>\n<!DOCTYPE a [<!ENTITY b 'c'>]><XMI>&b;</XMI>", "line 2: entity declarations"},
		{strings.Repeat("<a>", 1e6), "nested more than"},
		{strings.Repeat(`{"a":`, 1e6), "nested more than"},
		{"a: " + strings.Repeat("[", 1e4), "nested more than"},
		{strings.Repeat("- ", 1e4), "nested more than"},
		{strings.Repeat("a:\n", 3e4), "keys in one place"},
		{laughs, "aliases add more than"},
		{strings.Repeat("# padding\n", 5e5), "limit of 4 MB"},
		{`{"transitions": []}` + strings.Repeat(" ", 5e6), "limit of 4 MB"},
		{"<XMI>\n<a>\n</XMI>", "line 3: not well-formed"},
		{"<html/>", "neither XMI nor GraphML"},
		{"<XPD:PROJECT/>", "StarUML 1"},
		{"<XMI/>", "holds no state machine"},
		{"{\n\"models\": [\n{]}", "line 3: not valid JSON"},
		{"{\"models\": [{\"edges\": [\n{\"targetVertexId\": \"x\"}]}]}", `line 2: the transition's target "x"`},
		{"// exported\n{}", "line 1: not valid JSON"},
		{"states: [A]\ntransitions:\n- A -> B: go", "line 3: B is not among"},
		{"initial: A\ntransitons: []", `line 2: unknown key "transitons"`},
	} {
		if _, err := Parse([]byte(c[0])); err == nil || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("%.40q: got %v, want %q", c[0], err, c[1])
		}
	}
}

func TestUnsupportedIsRefusedByName(t *testing.T) {
	for file, edit := range map[string][3]string{
		"door-modelio.xmi": {`<entry `, `<deferrableTrigger xmi:id="d"/><entry `, "deferrableTrigger (on Shut)"},
		"door-xmi10.xml":   {"State_Machines.FinalState", "State_Machines.SynchState", "SynchState"},
	} {
		text, _ := os.ReadFile("testdata/" + file)
		c, err := Parse([]byte(strings.ReplaceAll(string(text), edit[0], edit[1])))
		if err != nil {
			t.Fatal(err)
		}
		if _, err := c.Compile(chart.Part{}); err == nil || !strings.Contains(err.Error(), edit[2]) {
			t.Errorf("%s: got %v, want a refusal of %s", file, err, edit[2])
		}
	}
}

func fuzz(f *testing.F, patterns ...string) {
	for _, pattern := range patterns {
		files, _ := filepath.Glob("testdata/" + pattern)
		for _, file := range files {
			text, _ := os.ReadFile(file)
			f.Add(text)
		}
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		c, err := Parse(text)
		if err != nil {
			return
		}
		for _, tr := range c.Transitions {
			if tr.Target == nil || tr.Source == nil && !c.GraphWalker {
				t.Fatal("a transition lacks an end")
			}
		}
		if _, _, err := c.Check(chart.Part{}); err != nil {
			t.Fatal(err)
		}
	})
}

func FuzzXML(f *testing.F)  { fuzz(f, "*.xm?", "*.graphml") }
func FuzzJSON(f *testing.F) { fuzz(f, "*.mdj", "*.json") }
func FuzzYAML(f *testing.F) { fuzz(f, "*.yaml") }
