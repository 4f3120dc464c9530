package generate

import (
	"encoding/json"
	"fmt"

	"github.com/rummage-test/rummage/internal/chart"
	"github.com/rummage-test/rummage/internal/textfile"
)

// Format is the version of a saved suite.
const Format = 1

// A suite of maxSteps steps with long names fits in this.
const maxSuiteBytes = 512 << 20

// A Suite is a set of test cases, each of which begins at the chart's start.
type Suite struct {
	Format int    `json:"format"`
	Cover  string `json:"cover"`
	Cases  []Case `json:"cases"`
	// Missed names the transitions or states that no case reaches.
	Missed []string `json:"missed,omitempty"`
}

// A Case is one path through a chart.
type Case struct {
	Name  string `json:"name"`
	Steps []Step `json:"steps"`
}

// A Step is one attempt at a transition.
type Step struct {
	// Transition is the ID of a move.
	Transition string `json:"transition"`
	// Item is the place of a value in the list of the trigger's keyword.
	Item int `json:"item,omitempty"`
	// Via holds the moves that follow out of choices and other pseudostates.
	Via []string `json:"via,omitempty"`
}

// Load reads a saved suite, and checks that it belongs to the graph.
func Load(path string, g *chart.Graph) (*Suite, error) {
	text, err := textfile.Read(path, maxSuiteBytes)
	if err != nil {
		return nil, err
	}
	var s Suite
	if err := json.Unmarshal(text, &s); err != nil {
		return nil, fmt.Errorf("%s is not a suite: %w", path, err)
	}
	if s.Format != Format || len(s.Cases) == 0 {
		return nil, fmt.Errorf("%s is not a suite of format %d with cases in it: write one with `rummage chart generate`", path, Format)
	}
	for _, c := range s.Cases {
		for i, step := range c.Steps {
			for _, id := range append([]string{step.Transition}, step.Via...) {
				if g.Move(id) == nil {
					return nil, fmt.Errorf("%s: %s, step %d: the chart has no transition %q: generate the suite again", path, c.Name, i+1, id)
				}
			}
		}
	}
	return &s, nil
}
