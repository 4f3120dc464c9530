package html

import (
	"context"
)

// A course is how the run went over time.
type course struct {
	// Seconds has the time of each moment, and the other series a figure for each.
	Seconds     []float64 `json:"seconds"`
	Actions     []int     `json:"actions"`
	States      []int     `json:"states"`
	Transitions []int     `json:"transitions"`
	Unvisited   []int     `json:"unvisited"`
	Workers     []work    `json:"workers"`
	Code        *code     `json:"code"`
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
	return ctx.Err()
}
