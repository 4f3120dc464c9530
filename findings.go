package rummage

import (
	"context"
	"errors"
	"runtime"

	"github.com/rummage-test/rummage/extend"
	"github.com/rummage-test/rummage/internal/explore"
	"github.com/rummage-test/rummage/internal/finding"
	"github.com/rummage-test/rummage/internal/model"
	"github.com/rummage-test/rummage/internal/repro"
	"github.com/rummage-test/rummage/ui"
)

// stopFinding is the stop reason of a run that --fail-fast ended.
const stopFinding = "finding"

// exploreAndConfirm runs the workers, and confirms and shrinks what they find.
func (e *exploration) exploreAndConfirm(ctx context.Context, config explore.Config) (reason string, err error) {
	o := &e.options
	confirmer := &repro.Confirmer{
		Lab: e.lab(), Collector: e.collector, History: repro.HistoryOf(e.run.Model()), Policy: o.Policy, Workers: config.Workers,
	}
	shared := o.Start != "" && !e.replaysApart()
	// Replays change the app's data, which would make a seeded run differ.
	confirmer.Afterwards = shared || config.Workers == 1 && o.Actions+o.Sequences > 0
	if o.Reset != "" && !e.resetsApart() || shared && o.FailFast {
		confirmer.Exclusive = e.store.Exclusive
	}
	if shared || !e.replaysApart() && len(o.Logs) > 0 {
		confirmer.Quiet = e.store.Exclusive
	}
	config.NewWatcher = func(worker int) explore.Watcher {
		return watcher{e.collector.Watcher(worker), confirmer, config.Workers >= runtime.GOMAXPROCS(0)}
	}
	// The confirmer keeps the deadline itself, and may finish a replay just after it.
	confirmer.Deadline, _ = ctx.Deadline()
	open, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() {
		if !errors.Is(ctx.Err(), context.DeadlineExceeded) {
			cancel()
		}
	})()
	cut, err := confirmer.During(open, func(ctx context.Context) (err error) {
		if reason, err = e.run.Explore(ctx, config); reason == explore.StopTargetLost {
			cancel()
		}
		return err
	})
	switch {
	case errors.Is(ctx.Err(), context.Canceled):
		reason = explore.StopInterrupted
	case reason == explore.StopInterrupted && cut == repro.CutForTime:
		reason = explore.StopTime
	case reason == explore.StopInterrupted && cut == repro.CutByFinding:
		reason = stopFinding
	}
	return reason, err
}

// lab returns where the app's traces are replayed.
func (a *App) lab() *repro.Lab {
	lab := &repro.Lab{
		Stock:     a.NewStockDriver,
		Tuned:     func(ctx context.Context) (ui.Driver, error) { return a.replayDriver(ctx, false) },
		NewOracle: a.oracles.NewOracle,
	}
	if a.options.Reset != "" {
		lab.Reset = a.resetReplay
	} else if a.options.isDesktop() {
		lab.AlwaysFresh = a.options.Desktop.selfContained()
	} else if a.pool.RestartsQuickly() {
		lab.Reset, lab.KeepsData = a.restartReplay, true
	}
	return lab
}

// restartReplay clears what the instance for replays holds in memory.
func (a *App) restartReplay(ctx context.Context) error {
	instance, err := a.replayInstance(ctx)
	if err != nil {
		return err
	}
	return instance.Restart(ctx)
}

type watcher struct {
	*finding.Watcher
	confirmer *repro.Confirmer
	// crowded is set if the workers leave no core free for replays.
	crowded bool
}

func (w watcher) Step(ctx context.Context, id model.StepID, step extend.Step) error {
	err := w.Watcher.Step(ctx, id.Seq, step)
	if err == nil && w.crowded {
		w.confirmer.GiveWay(ctx)
	}
	return err
}
