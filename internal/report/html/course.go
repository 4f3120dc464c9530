package html

import (
	"context"
	"slices"
	"sort"

	"github.com/rummage-test/rummage/internal/coverage"
	"github.com/rummage-test/rummage/internal/report"
)

// A course is how the run went over time.
type course struct {
	// Seconds has the time of each moment, and the other series a figure for each.
	Seconds     []float64 `json:"seconds"`
	Actions     []int     `json:"actions"`
	States      []int     `json:"states"`
	Transitions []int     `json:"transitions"`
	Unvisited   []int     `json:"unvisited"`
	// Faults is for a walk, which has no workers and no code.
	Faults  []int  `json:"faults"`
	Workers []work `json:"workers"`
	Code    *code  `json:"code"`
}

type work struct {
	Worker      int     `json:"worker"`
	Actions     int     `json:"actions"`
	Restarts    int     `json:"restarts"`
	Misses      int     `json:"misses"`
	States      int     `json:"states"`
	Transitions int     `json:"transitions"`
	Seconds     float64 `json:"seconds"`
	Activity    []int   `json:"activity"`
}

// code is the coverage of the app's code.
type code struct {
	Unit    string `json:"unit"`
	Total   int    `json:"total"`
	Covered []int  `json:"covered"`
	// Files are those with the most code that never ran.
	Files []file `json:"files"`
}

type file struct {
	Name    string `json:"name"`
	Covered int    `json:"covered"`
	Total   int    `json:"total"`
}

// A point every few pixels of a chart.
const moments = 120

// trace adds the run's course.
func (c *content) trace(ctx context.Context, src Source) error {
	timeline, o := src.Run.Model().Timeline(moments), &c.Course
	for _, m := range timeline.Moments {
		o.Seconds, o.Actions, o.States = append(o.Seconds, m.Elapsed.Seconds()), append(o.Actions, m.Actions), append(o.States, m.States)
		o.Transitions, o.Unvisited = append(o.Transitions, m.Transitions), append(o.Unvisited, m.Unvisited)
	}
	for _, w := range timeline.Workers {
		o.Workers = append(o.Workers, work{w.Worker, w.Actions, w.Restarts, w.Misses, w.States, w.Transitions, w.Took.Seconds(), w.Activity})
	}
	measured, err := coverage.Read(ctx, src.Store)
	if err == nil {
		o.Code = codeOf(measured, o.Actions)
	}
	return err
}

// courseOf returns a walk's course.
func courseOf(walk *report.Walk) (o course) {
	for _, m := range walk.Moments {
		o.Seconds, o.Actions, o.States = append(o.Seconds, m.Seconds), append(o.Actions, m.Actions), append(o.States, m.States)
		o.Transitions, o.Faults = append(o.Transitions, m.Transitions), append(o.Faults, m.Faults)
	}
	return o
}

// More files than this are better read in the LCOV.
const maxFiles = 30

// codeOf returns the coverage after each number of actions. Several sources of
// lines are added up, and Java's instructions are shown only where there is none.
func codeOf(measured *coverage.Result, actions []int) *code {
	figures := measured.Figures()
	if len(figures) == 0 || len(actions) == 0 {
		return nil
	}
	c := &code{Unit: figures[0].Unit, Covered: make([]int, len(actions)), Files: []file{}}
	if slices.ContainsFunc(figures, func(f coverage.Figure) bool { return f.Unit == "lines" && f.Total > 0 }) {
		c.Unit = "lines"
	}
	for i, figure := range figures {
		if figure.Unit == c.Unit {
			c.Total += figure.Total
			for moment, n := range actions {
				after := sort.Search(len(measured.Samples), func(j int) bool { return measured.Samples[j].Actions > n })
				c.Covered[moment] += measured.Samples[max(0, after-1)].Counts[i].Covered
			}
		}
		if i > 0 && figures[i-1].Source == figure.Source {
			continue
		}
		for _, f := range measured.Files(figure.Source) {
			if covered := f.Covered(); covered < len(f.Lines) {
				c.Files = append(c.Files, file{f.Name, covered, len(f.Lines)})
			}
		}
	}
	if c.Total == 0 {
		return nil
	}
	slices.SortStableFunc(c.Files, func(a, b file) int { return (b.Total - b.Covered) - (a.Total - a.Covered) })
	c.Files = c.Files[:min(len(c.Files), maxFiles)]
	return c
}
