package walk

import (
	"fmt"
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rummage-test/rummage/internal/chart"
	"github.com/rummage-test/rummage/internal/chart/draw"
	"github.com/rummage-test/rummage/internal/chart/play"
	"github.com/rummage-test/rummage/internal/report"
)

// A tally is what all players have done.
type tally struct {
	graph       *chart.Graph
	transitions []*chart.Transition
	// offsets holds where each move's variants begin in a list of all, and their number last.
	offsets []int
	// goals counts the transitions and the further values of their keywords, of
	// which covered have been taken, or have shown the fault that keeps them from it.
	goals          int
	covered, begun atomic.Int64
	tested         atomic.Bool

	mu       sync.Mutex
	attempts int
	// faulty counts the attempts that showed a fault.
	faulty   int
	course   course
	counts   []counts // by the index of a transition
	variants []bool
	// states holds the states that were visited, and whether one showed a fault.
	states map[*chart.Vertex]bool
}

type counts struct {
	taken, refused, faults int
	settled                bool
	latency                histogram
}

func newTally(stage *play.Stage) *tally {
	g := stage.Graph
	t := &tally{graph: g, transitions: g.Transitions(), offsets: []int{0}, counts: make([]counts, len(g.Chart.Transitions)), states: map[*chart.Vertex]bool{}}
	t.goals = len(t.transitions)
	for i, m := range g.Moves {
		items := stage.Bindings.Items(m)
		if t.offsets = append(t.offsets, t.offsets[i]+items); (chart.Config{Active: m.Sources}).Passing() == nil {
			t.goals += items - 1
		}
	}
	t.variants = make([]bool, t.offsets[len(g.Moves)])
	return t
}

// count notes an attempt, and reports whether it covered something new.
func (t *tally) count(m *chart.Move, item int, result play.Result, at chart.Config) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.course.catchUp(time.Now(), t.moment)
	t.attempts, t.faulty = t.attempts+1, t.faulty+min(1, len(result.Faults))
	faulty, news := len(result.Faults) > 0, 0
	if faulty || result.Took > 0 && len(result.Made) > 0 && len(m.Edges) > 0 {
		t.tested.Store(true)
	}
	for i, made := range result.Made {
		for _, e := range made.Edges {
			c := &t.counts[e.Index]
			if c.taken++; i == 0 && result.Took > 0 {
				c.latency.add(result.Took)
			}
		}
		if slices.Contains(result.Via, made.ID) || made.Triggers == nil {
			news += t.settle(made, 0)
		} else {
			news += t.settle(made, item)
		}
	}
	if faulty && len(result.Made) == 0 {
		news += t.settle(m, item)
	}
	if len(result.Made) > 0 {
		for _, n := range at.Active {
			if n.Kind.Stable() {
				t.states[n.Vertex] = t.states[n.Vertex] || faulty
			}
		}
	}
	t.blame(m, result)
	t.covered.Add(int64(news))
	return news > 0
}

// settle returns how many goals a variant of a move is the first to meet.
func (t *tally) settle(m *chart.Move, item int) (news int) {
	variants := t.variants[t.offsets[m.Number]:t.offsets[m.Number+1]]
	if variants[item] {
		return 0
	}
	if slices.Contains(variants, true) {
		news++
	}
	variants[item] = true
	for _, e := range m.Edges {
		if c := &t.counts[e.Index]; !c.settled {
			c.settled, news = true, news+1
		}
	}
	return news
}

// blame counts a refusal against the move that was tried, and a fault against
// the one that was made.
func (t *tally) blame(m *chart.Move, result play.Result) {
	if !slices.Contains(result.Made, m) && (len(result.Made) > 0 || len(result.Faults) == 0) {
		for _, e := range m.Edges {
			t.counts[e.Index].refused++
		}
	}
	if len(result.Made) > 0 {
		m = result.Made[0]
	}
	for _, e := range m.Edges {
		t.counts[e.Index].faults += min(1, len(result.Faults))
	}
}

// moment returns where the walk stands. The caller holds the lock, or the walk has ended.
func (t *tally) moment() report.Moment {
	m := report.Moment{Actions: t.attempts, States: len(t.states), Faults: t.faulty}
	for _, tr := range t.transitions {
		m.Transitions += min(1, t.counts[tr.Index].taken)
	}
	return m
}

func (t *tally) progress() report.Progress {
	t.mu.Lock()
	defer t.mu.Unlock()
	m := t.moment()
	return report.Progress{Actions: m.Actions, States: m.States, Transitions: m.Transitions, Unvisited: len(t.transitions) - m.Transitions}
}

func (t *tally) report() *report.Walk {
	r := &report.Walk{Covered: t.progress().Transitions, Requirements: map[string]string{}}
	if t.attempts > 0 {
		r.Moments = t.course.with(t.moment())
	}
	require := func(names []string, visited, faulty bool) {
		for _, name := range names {
			switch status := r.Requirements[name]; {
			case faulty:
				r.Requirements[name] = report.Failed
			case visited && status != report.Failed:
				r.Requirements[name] = report.Passed
			case status == "":
				r.Requirements[name] = "uncovered"
			}
		}
	}
	for _, tr := range t.transitions {
		c := &t.counts[tr.Index]
		r.Transitions = append(r.Transitions, report.Traversals{Name: tr.String(), Taken: c.taken, Refused: c.refused, Faults: c.faults, Latency: c.latency.percentiles()})
		require(tr.Requirements, c.taken > 0, c.faults > 0)
	}
	for _, n := range t.graph.Nodes {
		faulty, visited := t.states[n.Vertex]
		require(n.Requirements, visited, faulty)
		require(n.Machine.Requirements, visited, false)
	}
	return r
}

// Marks returns the coverage of a walk that has ended, for drawing on its chart.
func (w *Walk) Marks() draw.Marks {
	t := w.tally
	marks := draw.Marks{
		Caption:  fmt.Sprintf("%d of %d transitions covered", t.progress().Transitions, len(t.transitions)),
		Vertices: map[*chart.Vertex]draw.Mark{}, Transitions: map[*chart.Transition]draw.Mark{},
	}
	for _, tr := range t.transitions {
		c := &t.counts[tr.Index]
		mark := draw.Mark{Colour: draw.Missed, Note: "not taken"}
		if c.taken > 0 {
			mark = draw.Mark{Colour: draw.Covered, Note: fmt.Sprintf("%d×", c.taken)}
		}
		if latency := c.latency.percentiles(); latency != nil {
			mark.Note += fmt.Sprintf(", p90 %.1f ms", latency.P90)
		}
		if c.faults > 0 {
			mark = draw.Mark{Colour: draw.Wrong, Note: mark.Note + ", " + report.Count(c.faults, "fault")}
		}
		marks.Transitions[tr] = mark
	}
	for _, n := range t.graph.Nodes {
		if _, visited := t.states[n.Vertex]; !visited && n.Kind == chart.State {
			marks.Vertices[n.Vertex] = draw.Mark{Colour: draw.Missed}
		}
	}
	return marks
}

// Sixteen buckets for each doubling put a percentile within 2.2% of the truth.
const bucketsPerDoubling = 16

// A histogram counts durations in buckets that grow with them.
type histogram struct {
	buckets []uint32
	total   int
	longest time.Duration
}

func (h *histogram) add(d time.Duration) {
	i := int(math.Log2(max(1, float64(d)/float64(time.Microsecond))) * bucketsPerDoubling)
	if i >= len(h.buckets) {
		h.buckets = append(h.buckets, make([]uint32, i+1-len(h.buckets))...)
	}
	h.buckets[i]++
	h.total, h.longest = h.total+1, max(h.longest, d)
}

func (h *histogram) percentiles() *report.Latency {
	if h.total == 0 {
		return nil
	}
	longest := float64(h.longest.Microseconds())
	at := func(share float64) float64 {
		i, seen := 0, float64(h.buckets[0])
		for ; seen < share*float64(h.total); seen += float64(h.buckets[i]) {
			i++
		}
		return math.Round(min(longest, math.Exp2((float64(i)+0.5)/bucketsPerDoubling))) / 1000
	}
	return &report.Latency{P50: at(0.5), P90: at(0.9), P99: at(0.99), Max: longest / 1000}
}
