package model

import (
	"cmp"
	"slices"
	"time"

	"github.com/rummage-test/rummage/ui"
)

// A Timeline is how a run went.
type Timeline struct {
	// Moments divide the run into equal parts, and the last is its end.
	Moments []Moment
	Workers []Work
}

// A Moment is the model's size at one time.
type Moment struct {
	Size
	// At is in milliseconds since 1970. Elapsed leaves out the pauses of a resumed run.
	At      int64
	Elapsed time.Duration
}

// Work is what one worker did.
type Work struct {
	Worker                    int
	Actions, Restarts, Misses int
	// States and Transitions count those that it was the first to find.
	States, Transitions int
	// Took is the time by the clock from its first step's start to its last one's end, without pauses.
	Took time.Duration
	// Activity counts its actions up to each moment, from the one before.
	Activity []int

	// last is the time of its latest step.
	last int64
}

// No step takes this long, in milliseconds, so a longer silence is a pause.
const pause = 60_000

// Timeline folds the steps again in the order of their times, and notes the
// model's size at up to the given number of moments. It locks the model
// meanwhile, so a live report calls it on a model of its own, which no worker uses.
func (m *Model) Timeline(moments int) Timeline {
	m.mu.Lock()
	defer m.mu.Unlock()
	steps := slices.Collect(m.allSteps)
	if len(steps) == 0 {
		return Timeline{}
	}
	slices.SortFunc(steps, func(a, b *step) int {
		return cmp.Or(cmp.Compare(a.At, b.At), cmp.Compare(a.Worker, b.Worker), cmp.Compare(a.Seq, b.Seq))
	})
	elapsed := elapsedAt(steps)
	moments = min(moments, len(steps))
	m.unfoldAll()
	var t Timeline
	work, next, actions := map[int]*Work{}, 0, 0
	for i := range moments {
		until := elapsed[len(steps)-1] * int64(i+1) / int64(moments)
		for ; next < len(steps) && elapsed[next] <= until; next++ {
			s := steps[next]
			if work[s.Worker] == nil {
				work[s.Worker] = &Work{Worker: s.Worker, Activity: make([]int, moments)}
			}
			if m.graph.credit(work[s.Worker], s); s.Performed() {
				work[s.Worker].Activity[i]++
				actions++
			}
		}
		size := Size{actions, m.graph.live, m.graph.transitions, m.graph.unvisited}
		t.Moments = append(t.Moments, Moment{size, steps[next-1].At + until - elapsed[next-1], time.Duration(until) * time.Millisecond})
	}
	for _, w := range work {
		t.Workers = append(t.Workers, *w)
	}
	slices.SortFunc(t.Workers, func(a, b Work) int { return cmp.Compare(a.Worker, b.Worker) })
	return t
}

// elapsedAt returns the milliseconds from the first step to each.
func elapsedAt(steps []*step) []int64 {
	elapsed := make([]int64, len(steps))
	for i := 1; i < len(steps); i++ {
		if elapsed[i] = elapsed[i-1]; steps[i].At-steps[i-1].At < pause {
			elapsed[i] += steps[i].At - steps[i-1].At
		}
	}
	return elapsed
}

// credit folds a step, and counts it towards its worker.
func (g *graph) credit(w *Work, s *step) {
	states, transitions := g.live, g.transitions
	g.fold(s)
	w.States, w.Transitions = w.States+g.live-states, w.Transitions+g.transitions-transitions
	// A step's own cost is a constant in a run that must repeat.
	took := s.took()
	if s.At-w.last < pause {
		took = time.Duration(s.At-w.last) * time.Millisecond
	}
	w.Took, w.last = w.Took+took, s.At
	switch {
	case s.Missed:
		w.Misses++
	case s.Verb == ui.Restart:
		w.Restarts++
	default:
		w.Actions++
	}
}
