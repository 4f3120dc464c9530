package rummage

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"time"

	"github.com/rummage-test/rummage/extend"
	"github.com/rummage-test/rummage/internal/chart/browse"
	"github.com/rummage-test/rummage/internal/chart/draw"
	"github.com/rummage-test/rummage/internal/chart/generate"
	"github.com/rummage-test/rummage/internal/chart/play"
	"github.com/rummage-test/rummage/internal/chart/walk"
	"github.com/rummage-test/rummage/internal/explore"
	"github.com/rummage-test/rummage/internal/finding"
	"github.com/rummage-test/rummage/internal/hint"
	"github.com/rummage-test/rummage/internal/outdir"
	"github.com/rummage-test/rummage/internal/report"
	"github.com/rummage-test/rummage/internal/repro"
	"github.com/rummage-test/rummage/internal/stored"
	"github.com/rummage-test/rummage/ui"
)

// ChartOptions says which chart to walk, and how. Only File is needed.
type ChartOptions struct {
	// File holds the chart. Bindings is by default the file beside it whose name
	// ends in .bindings.yaml.
	File, Bindings string
	// Machine names one of several state machines, and From a state to start in.
	Machine, From string
	// Target replaces the bindings' target.
	Target string
	// Players is how many walk at once.
	Players int
	// Order is "weight" or "random". By default a GraphWalker chart follows its
	// generators, or Generator, and any other goes by weight.
	Order, Generator string
	// Until lists what ends the walk before its time: final, coverage[=PERCENT],
	// loop[=LAPS], or time for none of them. The default is coverage and loop.
	Until []string
	// Suite is a file of generated cases, to run in place of walking online.
	Suite string
	// PickedSeed says that nobody chose Options.Seed, so a seed in the chart goes first.
	PickedSeed bool
	// Protocols adds players, by the target's scheme or the bindings' protocol.
	Protocols map[string]extend.Dial
}

const (
	// Each player holds a connection, and a machine has some 28,000 ports to one address.
	maxPlayers = 20_000
	// tracesFolder holds each player's attempts, in a run's folder.
	tracesFolder = "traces"
)

// A walking is one process's walk of a chart.
type walking struct {
	*stage
	chart     ChartOptions
	config    walk.Config
	dir       *outdir.Dir
	began     time.Time
	limit     time.Duration
	process   int
	walk      *walk.Walk
	collector *finding.Collector
}

// Walk tests an app against a state machine, and writes the results to a folder.
// Of the options, those that steer exploring have no effect, and those for the
// browser and logging in apply where the bindings drive a browser.
//
// Results and errors are as for [Explore]. The result's Walk has the coverage.
func Walk(ctx context.Context, options Options, chart ChartOptions) (*Result, error) {
	w := &walking{chart: chart, began: time.Now(), limit: cmp.Or(options.Time, DefaultTime)}
	if err := w.prepare(options); err != nil {
		return nil, err
	}
	if err := w.open(ctx); err != nil {
		return nil, w.redact(err)
	}
	w.announce(fmt.Sprintf("Walking %s on %s with %s", chart.File, w.vault.Redact(w.play.Target), report.Count(w.walk.Players, "player")))
	result, err := w.conclude(context.WithoutCancel(ctx), w.run(ctx))
	return result, w.redact(cmp.Or(err, w.Close()))
}

func (w *walking) prepare(options Options) error {
	c := w.chart
	p, err := c.load()
	if err != nil {
		return err
	}
	w.config = walk.Config{Stage: p, Players: c.Players, Seed: options.Seed, Order: c.Order, Generator: c.Generator, Until: c.Until, Actions: options.Actions}
	if options.Seed == 0 || c.PickedSeed {
		w.config.Seed = cmp.Or(p.Graph.Chart.Seed, options.Seed)
	}
	if c.Suite != "" {
		if w.config.Suite, err = generate.Load(c.Suite, p.Graph); err != nil {
			return err
		}
	}
	if p.Bindings.Protocol == browse.Protocol && c.Suite != "" {
		w.config.Players = cmp.Or(c.Players, options.workers())
	}
	if c.Players > maxPlayers {
		return hint.Add(fmt.Errorf("one process runs at most %d players", maxPlayers), "Start more processes with the same --store.")
	}
	if w.walk, err = walk.New(w.config); err != nil {
		return err
	}
	w.stage, err = prepareStage(options, c, p)
	return err
}

// open brings up all that a walk needs. After an error, nothing is left of it.
func (w *walking) open(ctx context.Context) (err error) {
	ctx, cancel := context.WithDeadline(ctx, w.began.Add(w.limit))
	defer cancel()
	if w.dir, err = outdir.Create(w.options.Out); err != nil {
		return err
	}
	if err = w.begin(ctx, cmp.Or(w.options.Store, w.dir.Store())); err == nil {
		if err = w.join(ctx); err != nil {
			_ = w.Close() // The first error says more.
		}
	}
	if err != nil {
		w.dir.Abandon()
	}
	return err
}

func (w *walking) join(ctx context.Context) (err error) {
	target, origin := w.vault.Redact(w.play.Target), w.origin(w.chart)
	if err := stored.Join(ctx, w.store, target, w.options.Identity); err != nil {
		return err
	}
	if !w.custom {
		if err := w.resetOnce(ctx, "start"); err != nil {
			return err
		}
	}
	baseline, err := w.options.Load()
	if err != nil {
		return err
	}
	if w.process, err = w.store.NewWorker(ctx); err != nil {
		return err
	}
	w.collector = finding.NewCollector(w.store, finding.Options{Target: target, Origin: origin, NewOracle: play.NewOracle, Baseline: baseline})
	c := &w.config
	c.First, c.Collector, c.TraceDir = w.process*maxPlayers, w.collector, filepath.Join(w.dir.Path, tracesFolder)
	c.Trace = finding.Trace{Format: finding.TraceFormat, Target: target, Origin: origin, Fault: finding.Expected{Oracle: finding.AnyFault, Signature: finding.AnyFault}}
	if w.options.Rate > 0 && w.pace != nil && w.protocol != browse.Protocol {
		c.Pace = func(ctx context.Context) error {
			_, err := w.pace.Wrap(idle{}).Do(ctx, ui.Action{Verb: play.Try})
			return err
		}
	}
	if w.walk, err = walk.New(*c); err != nil {
		return err
	}
	return os.MkdirAll(c.TraceDir, 0o755)
}

// idle is a driver that does nothing, through which players wait for the run's pace.
type idle struct{ ui.Driver }

func (idle) Do(context.Context, ui.Action) (ui.Outcome, error) { return ui.Outcome{}, nil }

// run walks, then confirms and shrinks what was found. Replays come afterwards
// and one at a time, since each takes the place of the player that it repeats.
func (w *walking) run(ctx context.Context) error {
	defer w.showProgress(w.began, w.limit, w.collector, w.walk.Progress)()
	confirmer := repro.Confirmer{Lab: w.lab(), Collector: w.collector, Policy: w.options.Policy, Workers: 1, Afterwards: true, Deadline: w.began.Add(w.limit)}
	cut, err := confirmer.During(ctx, w.walk.Run)
	switch cut {
	case repro.CutByFinding:
		w.walk.Explain(stopFinding)
	case repro.CutForTime:
		w.walk.Explain(explore.StopTime)
	}
	return err
}

func (w *walking) conclude(ctx context.Context, failure error) (*Result, error) {
	ctx, cancel := context.WithTimeout(ctx, concludeTime)
	defer cancel()
	walked, progress, target := w.walk.Report(), w.walk.Progress(), w.vault.Redact(w.play.Target)
	walked.Chart = w.chart.File
	failure = cmp.Or(failure, w.collector.Sync(ctx))
	result := &Result{Dir: w.dir.Path, Summary: Summary{
		Format: report.Format, Target: target, Strategy: w.walk.Strategy(), Seed: w.config.Seed, Workers: w.walk.Players, Walk: walked,
		Actions: progress.Actions, TotalActions: progress.Actions, States: progress.States, Transitions: progress.Transitions, Unvisited: progress.Unvisited,
		StopReason: explore.StopComplete, Findings: report.Findings(target, w.collector.Findings(), w.options.Policy, w.dir.Path),
	}}
	s := &result.Summary
	switch walked.Stop {
	case explore.StopTime, explore.StopActions, explore.StopInterrupted, explore.StopTargetLost:
		s.StopReason = walked.Stop
	}
	switch {
	case failure != nil:
		s.Problems = []string{w.vault.Redact(failure.Error())}
	case walked.Stop == explore.StopTargetLost:
		s.Problems = []string{"the server stopped taking connections during the walk"}
	case !w.walk.Tested():
		s.Problems = []string{"no transition that talks to the app was taken\nSee which were refused in " + report.SummaryFile + ", and check their bindings."}
	}
	failure = cmp.Or(failure, s.Err())
	written := w.collector.Write(ctx, w.dir.Path, w.options.Policy, w.redact(failure))
	s.Seconds = math.Round(time.Since(w.began).Seconds()*10) / 10
	drawn := w.draw(context.WithoutCancel(ctx), walked)
	s.StoreWalk(w.store, w.process)
	return result, cmp.Or(s.Write(w.dir.Path), failure, written, drawn, w.writeReport(ctx, result, nil, w.collector))
}

// draw draws the coverage on the chart.
func (w *walking) draw(ctx context.Context, walked *report.Walk) error {
	c, marks := w.play.Graph.Chart, w.walk.Marks()
	drawing, err := draw.Save(ctx, filepath.Join(w.dir.Path, "chart.svg"), c, marks)
	walked.Drawing, walked.DOT = filepath.Base(drawing), draw.DOT(c, marks)
	return err
}
