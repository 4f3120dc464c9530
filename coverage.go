package rummage

import (
	"context"
	"errors"
	"os"

	"github.com/rummage-test/rummage/internal/coverage"
	"github.com/rummage-test/rummage/internal/hint"
	"github.com/rummage-test/rummage/internal/usage"
	"github.com/rummage-test/rummage/ui"
)

type (
	// CoverageSettings say which code to measure.
	CoverageSettings = coverage.Settings
	// CoverageServer is code whose coverage is polled.
	CoverageServer = coverage.Server
)

// A measurable client can tell which of the app's code runs in it.
type measurable interface {
	newMeasured(ctx context.Context, target string, worker int) (ui.Driver, coverage.Probe, error)
}

// record starts measuring the run.
func (e *exploration) record(ctx context.Context) (*coverage.Recorder, error) {
	o := &e.options
	config := coverage.Config{
		Settings: o.Coverage, Store: e.store, Began: e.began, Desktop: o.isDesktop(), SequenceActions: o.SequenceActions,
		Trees: e.processes, Dir: o.Dir, Insecure: o.Insecure, Redact: e.vault.Redact, Notice: e.notice,
		Size: func() coverage.Size {
			p := e.run.Progress()
			return coverage.Size{States: p.States, Transitions: p.Transitions, Unvisited: p.Unvisited}
		},
	}
	if c, ok := e.client.(*desktopClient); ok && config.Client && len(config.Classes) == 0 {
		if config.Classes = c.app.ClassPaths(); len(config.Classes) == 0 {
			return nil, invalid("coverage", hint.Add(errors.New("the command names no jar or class path"),
				"Of desktop apps, only those in Java are measured. List the jars under `classes:`."))
		}
	}
	recorder, err := coverage.Open(ctx, config)
	return recorder, e.outOfTime(err)
}

// processes returns those that Rummage has started for the browser and for the app.
func (a *App) processes() map[string][]int {
	if w, ok := a.client.(*web); ok {
		return map[string][]int{coverage.Browser: w.pids(), "app": a.pool.Pids()}
	}
	return map[string][]int{"app": usage.Children(os.Getpid())}
}

// newExplorer is NewDriver with a sample after every action.
func (e *exploration) newExplorer(ctx context.Context, recorder *coverage.Recorder, worker int) (ui.Driver, error) {
	instance, err := e.pool.For(ctx, worker)
	if err != nil {
		return nil, err
	}
	var driver ui.Driver
	var probe coverage.Probe
	if client, ok := e.client.(measurable); ok && e.options.Coverage.Client {
		driver, probe, err = client.newMeasured(ctx, instance.Target, worker)
	} else {
		driver, err = e.client.newDriver(ctx, instance.Target, worker, false)
	}
	if err != nil {
		return nil, err
	}
	return e.pace.Wrap(recorder.Wrap(instance.Wrap(driver), worker, instance.Target, probe)), nil
}
