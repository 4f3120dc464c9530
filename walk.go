package rummage

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/rummage-test/rummage/extend"
	"github.com/rummage-test/rummage/internal/chart"
	"github.com/rummage-test/rummage/internal/chart/browse"
	"github.com/rummage-test/rummage/internal/chart/draw"
	"github.com/rummage-test/rummage/internal/chart/generate"
	"github.com/rummage-test/rummage/internal/chart/play"
	"github.com/rummage-test/rummage/internal/chart/walk"
	"github.com/rummage-test/rummage/internal/explore"
	"github.com/rummage-test/rummage/internal/finding"
	"github.com/rummage-test/rummage/internal/hint"
	"github.com/rummage-test/rummage/internal/report"
	"github.com/rummage-test/rummage/internal/repro"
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

// A walking is a part that walks a chart.
type walking struct {
	part
	stage *stage
	chart ChartOptions
	walk  *walk.Walk
	// process numbers this one among the run's.
	process int
}

// Walk tests an app against a state machine, and writes the results to a folder.
// Of the options, those that steer exploring have no effect, and those for the
// browser and logging in apply where the bindings drive a browser.
//
// Results and errors are as for [Explore]. The result's Walk has the coverage.
func Walk(ctx context.Context, options Options, chart ChartOptions) (*Result, error) {
	began := time.Now()
	loaded, err := chart.load()
	if err != nil {
		return nil, err
	}
	w := &walking{chart: chart}
	if w.walk, err = chart.plan(loaded, &options); err != nil {
		return nil, err
	}
	if w.stage, err = prepareStage(options, chart, loaded); err != nil {
		return nil, err
	}
	w.part = newPart(w.stage.App, began)
	if err := w.open(ctx, w.stage.begin, w.join); err != nil {
		return nil, err
	}
	w.announce(fmt.Sprintf("Walking %s on %s with %s", chart.File, w.stage.target, report.Count(w.walk.Players, "player")))
	result, err := w.conclude(context.WithoutCancel(ctx), w.run(ctx))
	return result, w.redact(cmp.Or(err, w.Close()))
}

func (c ChartOptions) load() (*play.Stage, error) {
	return play.Load(c.File, c.Bindings, chart.Part{Machine: c.Machine, Start: c.From})
}

// plan checks how the loaded chart is to be walked.
func (c ChartOptions) plan(loaded *play.Stage, o *Options) (_ *walk.Walk, err error) {
	if c.Players > maxPlayers {
		return nil, hint.Add(fmt.Errorf("one process runs at most %d players", maxPlayers), "Start more processes with the same --store.")
	}
	config := walk.Config{Stage: loaded, Players: c.Players, Seed: o.Seed, Order: c.Order, Generator: c.Generator, Until: c.Until, Actions: o.Actions}
	if o.Seed == 0 || c.PickedSeed {
		config.Seed = cmp.Or(loaded.Graph.Chart.Seed, o.Seed)
	}
	if c.Suite != "" {
		if config.Suite, err = generate.Load(c.Suite, loaded.Graph); err != nil {
			return nil, err
		}
		if loaded.Bindings.Protocol == browse.Protocol {
			config.Players = cmp.Or(c.Players, o.workers())
		}
	}
	return walk.New(config)
}

// join enters the run, and tells the walk where its results go.
func (w *walking) join(ctx context.Context) (err error) {
	target, origin := w.stage.target, w.stage.origin(w.chart)
	if err := w.enter(ctx, target, finding.Options{Target: target, Origin: origin, NewOracle: play.NewOracle}); err != nil {
		return err
	}
	if w.process, err = w.store.NewWorker(ctx); err != nil {
		return err
	}
	c := &w.walk.Config
	c.First, c.Collector, c.TraceDir = w.process*maxPlayers, w.collector, filepath.Join(w.dir.Path, tracesFolder)
	c.Trace = finding.Trace{Format: finding.TraceFormat, Target: target, Origin: origin, Fault: finding.Expected{Oracle: finding.AnyFault, Signature: finding.AnyFault}}
	if w.options.Rate > 0 && !w.stage.custom && w.stage.protocol != browse.Protocol {
		c.Pace = func(ctx context.Context) error {
			_, err := w.pace.Wrap(idle{}).Do(ctx, ui.Action{Verb: play.Try})
			return err
		}
	}
	return os.MkdirAll(c.TraceDir, 0o755)
}

// idle is a driver that does nothing, through which players wait for the run's pace.
type idle struct{ ui.Driver }

func (idle) Do(context.Context, ui.Action) (ui.Outcome, error) { return ui.Outcome{}, nil }

// run walks, then confirms and shrinks what was found. Replays come afterwards
// and one at a time, since each takes the place of the player that it repeats.
func (w *walking) run(ctx context.Context) error {
	defer w.showProgress(w.walk.Progress)()
	confirmer := repro.Confirmer{Lab: w.stage.lab(), Collector: w.collector, Policy: w.options.Policy, Workers: 1, Afterwards: true, Deadline: w.deadline()}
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
	walked, progress, target := w.walk.Report(), w.walk.Progress(), w.stage.target
	walked.Chart = w.chart.File
	failure = cmp.Or(failure, w.collector.Sync(ctx))
	result := &Result{Dir: w.dir.Path, Summary: Summary{
		Format: report.Format, Target: target, Strategy: w.walk.Strategy(), Seed: w.walk.Seed, Workers: w.walk.Players, Walk: walked,
		Actions: progress.Actions, TotalActions: progress.Actions, States: progress.States, Transitions: progress.Transitions, Unvisited: progress.Unvisited,
		StopReason: explore.StopComplete, Findings: report.Findings(target, w.collector.Findings(), w.options.Policy, w.dir.Path),
	}}
	s := &result.Summary
	switch walked.Stop {
	case explore.StopTime, explore.StopActions, explore.StopInterrupted, explore.StopTargetLost, stopFinding:
		s.StopReason = walked.Stop
	}
	switch {
	case walked.Stop == explore.StopTargetLost:
		s.Problems = []string{"the server stopped taking connections during the walk"}
	case !w.walk.Tested():
		s.Problems = []string{"no transition that talks to the app was taken\nSee which were refused in " + report.SummaryFile + ", and check their bindings."}
	}
	return result, w.write(ctx, s, nil, failure, func() error {
		err := w.draw(context.WithoutCancel(ctx), walked)
		s.StoreWalk(w.store, w.process)
		return err
	})
}

// draw draws the coverage on the chart.
func (w *walking) draw(ctx context.Context, walked *report.Walk) error {
	c, marks := w.stage.play.Graph.Chart, w.walk.Marks()
	drawing, err := draw.Save(ctx, filepath.Join(w.dir.Path, "chart.svg"), c, marks)
	walked.Drawing, walked.DOT = filepath.Base(drawing), draw.DOT(c, marks)
	return err
}
