package draw

import (
	"encoding/xml"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rummage-test/rummage/internal/chart"
	"github.com/rummage-test/rummage/internal/chart/read"
)

func TestLabelsStayText(t *testing.T) {
	c, err := read.Parse([]byte("initial: A\ntransitions: [A -> A: x, A: y]"))
	if err != nil {
		t.Fatal(err)
	}
	const odd = `<script>"&lt;\N`
	c.Vertices[1].Name, c.Transitions[1].Triggers, c.Transitions[2].Triggers = odd, []string{odd}, []string{odd}
	marks := Marks{Transitions: map[*chart.Transition]Mark{c.Transitions[1]: {Colour: Wrong, Note: "2 faults"}}}
	path, err := Save(t.Context(), filepath.Join(t.TempDir(), "chart.svg"), c, marks)
	if err != nil {
		t.Fatal(err)
	}
	svg, _ := os.ReadFile(path)
	var picture struct {
		Texts []string `xml:"g>g>text"`
	}
	if err := xml.Unmarshal(svg, &picture); err != nil {
		t.Fatal(err)
	}
	if texts := strings.Join(picture.Texts, "|"); strings.Count(texts, odd) != 3 || !strings.Contains(texts, "2 faults") || !strings.Contains(string(svg), Wrong) {
		t.Errorf("the picture shows %s", texts)
	}
}
