// Package walk runs players through a chart: online, choosing each transition as
// they go, or along the cases of a suite.
package walk

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/rummage-test/rummage/internal/chart/generate"
	"github.com/rummage-test/rummage/internal/chart/play"
	"github.com/rummage-test/rummage/internal/finding"
	"github.com/rummage-test/rummage/internal/report"
)

// The orders in which a player tries the transitions of a state.
const (
	ByWeight = "weight"
	AtRandom = "random"
)

// A stop is why a player or the whole walk ended.
type stop string

func (s stop) Error() string { return string(s) }

const (
	stopCoverage    stop = "coverage"
	stopFinal       stop = "final"
	stopLoop        stop = "loop"
	stopStuck       stop = "stuck"
	stopFinding     stop = "finding"
	stopGenerator   stop = "generator"
	stopSuite       stop = "suite"
	stopActions     stop = "actions"
	stopLost        stop = "target-lost"
	stopTime        stop = "time"
	stopInterrupted stop = "interrupted"
)

// Config says how to walk. Only Stage is needed.
type Config struct {
	Stage *play.Stage
	// Players is how many walk at once. They are numbered from First.
	Players, First int
	Seed           uint64
	// Order is ByWeight or AtRandom. If it is empty, a GraphWalker chart follows
	// Generator or its own generators, and any other goes by weight.
	Order, Generator string
	// Until lists what ends the walk before its time: final, coverage[=PERCENT],
	// loop[=LAPS], or time for none of them.
	Until []string
	// Actions ends the walk after this many attempts, if it is not 0.
	Actions int
	// Suite, if set, is run in place of walking online.
	Suite *generate.Suite

	// Collector gets the faults. It may be nil.
	Collector *finding.Collector
	// TraceDir, if set, gets each player's attempts, in traces that begin like Trace.
	TraceDir string
	Trace    finding.Trace
	// Pace, if set, returns when the next attempt may begin.
	Pace func(context.Context) error
	// OnStep, if set, is told of each attempt.
	OnStep func(play.Step)
}

// A Walk is one run of players through a chart.
type Walk struct {
	Config
	until    until
	programs programs
	// into serves the programs of all players.
	into     [][]int32
	tally    *tally
	steps    steps
	risks    []risk
	players  []*player
	cases    []report.Case
	nextCase atomic.Int64
	end      context.CancelCauseFunc
	stopped  stop
}

type until struct {
	final    bool
	coverage float64
	laps     int
}

// A guard may need its counter raised a hundred times before it holds.
const defaultLaps = 200

func parseUntil(list []string) (u until, err error) {
	for _, item := range list {
		name, text, given := strings.Cut(strings.ToLower(strings.TrimSpace(item)), "=")
		value, _ := strconv.ParseFloat(strings.TrimSuffix(text, "%"), 64)
		switch {
		case name == "final" && !given:
			u.final = true
		case name == "time" && !given:
		case name == "coverage" && (!given || value > 0 && value <= 100):
			u.coverage = cmp.Or(value, 100)
		case name == "loop" && (!given || value >= 1 && value <= 1e9):
			u.laps = cmp.Or(int(value), defaultLaps)
		default:
			return u, fmt.Errorf("cannot walk until %q: choose from final, coverage[=PERCENT], loop[=LAPS] and time", item)
		}
	}
	return u, nil
}

// New checks a configuration, and prepares the walk. First, and all from Collector on, may be set until Run.
func New(config Config) (w *Walk, err error) {
	w = &Walk{Config: config, tally: newTally(config.Stage), steps: steps{byKey: map[stepKey]*step{}}}
	if w.until, err = parseUntil(w.Until); err != nil {
		return nil, err
	}
	modelled := w.Stage.Models != nil && w.Order == "" && w.Suite == nil
	switch {
	case !slices.Contains([]string{"", ByWeight, AtRandom}, w.Order):
		return nil, fmt.Errorf("there is no order %q: choose %s or %s", w.Order, ByWeight, AtRandom)
	case w.Players < 0 || w.Actions < 0:
		return nil, errors.New("the numbers of players and actions cannot be negative")
	case w.Generator != "" && !modelled:
		return nil, errors.New("a generator is for a GraphWalker chart, and goes with neither an order nor a suite")
	case w.Suite != nil && (w.Order != "" || len(w.Until) > 0):
		return nil, errors.New("a suite fixes its own steps, so it takes neither --order nor --until")
	case modelled:
		if w.programs, err = compilePrograms(w.Stage.Graph, w.Generator); err != nil {
			return nil, err
		}
		if w.into = sourcesOf(w.Stage.Graph); len(w.Until) == 0 && !w.programs.counted() {
			w.until.laps = modelLaps
		}
	case len(w.Until) == 0 && w.Suite == nil:
		w.until = until{coverage: 100, laps: defaultLaps}
	}
	if w.Suite != nil {
		w.Players = min(cmp.Or(w.Players, suitePlayers), len(w.Suite.Cases))
		for _, c := range w.Suite.Cases {
			w.cases = append(w.cases, report.Case{Name: c.Name, Result: report.NotRun})
		}
	}
	w.risks = make([]risk, len(w.tally.variants))
	w.Players = cmp.Or(w.Players, w.Stage.Bindings.Party)
	return w, nil
}

// Strategy names the way in which transitions are chosen.
func (w *Walk) Strategy() string {
	switch {
	case w.Suite != nil:
		return "suite"
	case w.programs != nil:
		return w.programs[0].source
	}
	return cmp.Or(w.Order, ByWeight)
}

// Run walks until something ends the walk. A deadline of ctx is the time limit.
// An error means that the chart or the bindings are wrong.
func (w *Walk) Run(ctx context.Context) error {
	ctx, w.end = context.WithCancelCause(ctx)
	defer w.end(nil)
	for i := range w.Players {
		w.players = append(w.players, w.newPlayer(w.First+i))
	}
	var playing sync.WaitGroup
	for _, p := range w.players {
		playing.Go(func() {
			err := p.play(ctx)
			if reason, ok := errors.AsType[stop](err); ok {
				p.stopped = reason
			} else if ctx.Err() == nil {
				w.end(err)
			}
			p.Close()
			p.done.Store(true)
			w.consider()
			p.trace.finish()
		})
	}
	playing.Wait()
	cause := context.Cause(ctx)
	switch reason, ok := errors.AsType[stop](cause); {
	case ok:
		w.stopped = reason
	case errors.Is(cause, context.DeadlineExceeded):
		w.stopped = stopTime
	case errors.Is(cause, context.Canceled):
		w.stopped = stopInterrupted
	case cause != nil:
		w.stopped = stopInterrupted
		return cause
	}
	for _, p := range w.players {
		if p.trace.err != nil {
			return fmt.Errorf("cannot write a trace: %w", p.trace.err)
		}
	}
	return nil
}

// consider ends the walk for all players at once, so that none is left waiting
// for a partner, when the goal is met or all are going round in loops.
func (w *Walk) consider() {
	covered := w.tally.covered.Load()
	playing, seasoned, looping := false, true, true
	for _, p := range w.players {
		if !p.done.Load() {
			playing, seasoned, looping = true, seasoned && p.seasoned.Load(), looping && p.loopingAt.Load() == covered
			if !seasoned && !looping {
				return
			}
		}
	}
	switch {
	case !playing:
	case seasoned && w.until.coverage > 0 && float64(covered)*100 >= w.until.coverage*float64(w.tally.goals):
		w.end(stopCoverage)
	case looping:
		w.end(stopLoop)
	}
}

// Progress returns where the walk stands. It may be called while the walk runs.
func (w *Walk) Progress() report.Progress { return w.tally.progress() }

// Explain says why the walk's context was cancelled, if that is what ended it.
func (w *Walk) Explain(reason string) {
	if w.stopped == stopInterrupted {
		w.stopped = stop(reason)
	}
}

// Report returns what the walk did, once it has ended.
func (w *Walk) Report() *report.Walk {
	r := w.tally.report()
	r.Cases, r.Stops = w.cases, map[string]int{}
	for _, p := range w.players {
		r.Stops[string(cmp.Or(p.stopped, w.stopped))]++
	}
	commonest := slices.MaxFunc(slices.Sorted(maps.Keys(r.Stops)), func(a, b string) int { return r.Stops[a] - r.Stops[b] })
	r.Stop = cmp.Or(string(w.stopped), commonest)
	return r
}

// Tested reports whether any attempt reached the system and led somewhere or to a fault.
func (w *Walk) Tested() bool { return w.tally.tested.Load() }
