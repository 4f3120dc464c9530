package modelfile

import (
	"encoding/xml"
	"regexp"
	"strings"
	"testing"

	"github.com/rummage-test/rummage/internal/graphviz"
)

const hostile = "\"]; x -> y [\\N <b>&lt; `a` %%{init}%%\nclick"

var graph = Graph{
	States: []State{{ID: "a1", Route: hostile, Location: hostile, Start: true}, {ID: "b2", Route: "/b", Location: "/b", Findings: []string{"f"}}},
	Transitions: []Transition{
		{From: "a1", To: "b2", Action: hostile, Deterministic: true}, {From: "a1", To: "b2", Action: "other"},
		{From: "b2", To: "a1", Action: "luck"}, {From: "b2", To: "b2", Action: "luck"},
	},
}

func TestGraphvizReadsHostileTextAsText(t *testing.T) {
	svg, err := graphviz.Render(t.Context(), string(DOT(graph)), "svg")
	if err != nil {
		t.Fatal(err)
	}
	var drawing struct {
		Texts []string `xml:"g>g>text"`
	}
	if err := xml.Unmarshal(svg, &drawing); err != nil {
		t.Fatal(err)
	}
	shown := strings.Count(strings.Join(drawing.Texts, "\n"), strings.ReplaceAll(hostile, "\n", " "))
	if nodes, edges := strings.Count(string(svg), `class="node"`), strings.Count(string(svg), `class="edge"`); nodes != 2 || edges != 4 || shown != 3 {
		t.Errorf("%d nodes, %d edges, and the text %d times in %q", nodes, edges, shown, drawing.Texts)
	}
}

func TestMermaidHasNoSyntaxInItsLabels(t *testing.T) {
	got := regexp.MustCompile(`"(?:[\w /.,?=-]|#\d+;)+"`).ReplaceAllString(string(Mermaid(graph)), "T")
	want := `flowchart LR
  classDef finding stroke:#c0212f,stroke-width:3px
  subgraph r0 [T]
    sa1([T])
  end
  subgraph r1 [T]
    sb2[T]:::finding
  end
  sa1 -->|T| sb2
  sb2 -.->|T| sa1
`
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}
