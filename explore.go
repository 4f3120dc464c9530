package rummage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/rummage-test/rummage/internal/audit"
	"github.com/rummage-test/rummage/internal/explore"
	"github.com/rummage-test/rummage/internal/finding"
	"github.com/rummage-test/rummage/internal/hint"
	"github.com/rummage-test/rummage/internal/outdir"
	"github.com/rummage-test/rummage/internal/report"
	"github.com/rummage-test/rummage/internal/stored"
	"github.com/rummage-test/rummage/internal/strategy"
	"github.com/rummage-test/rummage/ui"
)

// Smooth enough for the eye, and too seldom to cost anything.
const progressEvery = 200 * time.Millisecond

// An exploration is one process's part in a run.
type exploration struct {
	*App
	dir       *outdir.Dir
	began     time.Time
	limit     time.Duration
	run       *explore.Run
	collector *finding.Collector
	audit     *audit.Audit
	// from is the run to start from, if any.
	from *forerunner
	// lost explains the stop reason target-lost.
	lost error
}

// Explore explores an app until the options' time or budget is spent or the
// context ends, and writes the results to a folder.
//
// Findings are no error. Once the run has begun there is a result, even along with
// an error. That wraps [ErrUntested] if the run did not test what it should have.
func Explore(ctx context.Context, options Options) (*Result, error) {
	dir, err := findResumed(ctx, &options)
	if err != nil {
		return nil, err
	}
	a, err := prepare(options)
	if err != nil {
		return nil, err
	}
	a.exploring = true
	e := &exploration{App: a, dir: dir, began: time.Now(), limit: cmp.Or(options.Time, DefaultTime), audit: audit.New(options.ReadOnly, options.Require)}
	ctx, cancel := context.WithDeadline(ctx, e.began.Add(e.limit))
	defer cancel()
	if err := e.open(ctx); err != nil {
		return nil, a.redact(e.outOfTime(err))
	}
	a.announce(fmt.Sprintf("Exploring %s with %s", a.Target(), report.Count(options.workers(), "worker")))
	reason, err := e.explore(ctx)
	result, err := e.conclude(context.WithoutCancel(ctx), reason, err)
	return result, a.redact(cmp.Or(err, a.Close()))
}

// open brings up all that a run needs. After an error, nothing is left of it.
func (e *exploration) open(ctx context.Context) (err error) {
	o := &e.options
	if e.from, err = o.readForerunner(ctx); err != nil {
		return err
	}
	if e.dir == nil {
		if e.dir, err = outdir.Create(o.Out); err != nil {
			return err
		}
	}
	if err = e.start(ctx, cmp.Or(o.Store, e.dir.Store())); err == nil {
		if err = e.join(ctx); err != nil {
			_ = e.Close() // The first error says more.
		}
	}
	if err != nil {
		e.dir.Abandon()
	}
	return err
}

// join enters the run in the store, and reads what it holds so far.
func (e *exploration) join(ctx context.Context) (err error) {
	o := &e.options
	if err := stored.Join(ctx, e.store, e.Target(), o.Identity); err != nil {
		return err
	}
	if err := e.dir.Mark(e.store); err != nil {
		return err
	}
	// Replays start from the reset data, so the run must too.
	if err := e.resetOnce(ctx, "start"); err != nil {
		return err
	}
	baseline, err := o.Load()
	if err != nil {
		return err
	}
	target := e.vault.Redact(o.targets()[0])
	e.collector = finding.NewCollector(e.store, finding.Options{Target: target, Origin: o.origin(), NewOracle: e.oracles.NewOracle, Baseline: baseline})
	if err := e.collector.Load(ctx); err != nil {
		return err
	}
	e.run, err = explore.Open(ctx, e.store, o.Identity)
	return err
}

func (e *exploration) outOfTime(err error) error {
	if errors.Is(err, context.DeadlineExceeded) {
		return hint.Add(fmt.Errorf("the time of %s was up before the run began", e.limit), "Raise --time.")
	}
	return err
}

// explore runs the workers, and returns why they stopped.
func (e *exploration) explore(ctx context.Context) (string, error) {
	o := &e.options
	ctx, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	stopWatching, err := e.watch()
	if err != nil {
		return "", err
	}
	defer stopWatching()
	recorder, err := e.record(ctx)
	if err != nil {
		return "", err
	}
	defer recorder.Close()
	config := explore.Config{
		Workers: o.workers(), Seed: o.Seed, Actions: o.Actions, StopAtComplete: o.StopAtComplete,
		Sequences: o.Sequences, SequenceActions: o.SequenceActions, NewStrategy: o.NewStrategy, Guide: e.guide,
		NewDriver: func(ctx context.Context, worker int) (ui.Driver, error) {
			driver, err := e.newExplorer(ctx, recorder, worker)
			if err != nil {
				return nil, err
			}
			return e.audit.Wrap(driver, giveUp), nil
		},
	}
	if e.from != nil {
		if config.Legacy, err = e.run.Inherit(ctx, e.from.run, e.from.findings); err != nil {
			return "", err
		}
		e.from = nil // Its model may be large.
	}
	if o.Reset != "" {
		config.Reset = e.Reset
	}
	if config.NewStrategy == nil {
		var err error
		if config.NewStrategy, err = strategy.New(o.Strategy, o.Constants); err != nil {
			return "", err
		}
	}
	defer e.showProgress(e.began, e.limit, e.collector, func() Progress {
		p := e.run.Progress()
		return Progress{Actions: p.Actions, States: p.States, Transitions: p.Transitions, Unvisited: p.Unvisited}
	})()
	reason, err := e.exploreAndConfirm(ctx, config)
	if errors.Is(context.Cause(ctx), audit.ErrHopeless) {
		reason = explore.StopComplete
	}
	return reason, err
}

// showProgress reports progress until the function that it returns is called.
func (a *App) showProgress(began time.Time, limit time.Duration, collector *finding.Collector, counts func() Progress) (stop func()) {
	if a.options.Progress == nil {
		return func() {}
	}
	done := make(chan struct{})
	go func() {
		for ticks := time.Tick(progressEvery); ; {
			select {
			case <-done:
				return
			case <-ticks:
			}
			progress := counts()
			progress.Elapsed, progress.Limit = time.Since(began), limit
			for _, f := range collector.Findings() {
				progress.Findings = append(progress.Findings, Finding{ID: f.ID, Oracle: f.Oracle, Message: f.Message})
			}
			a.options.Progress(progress)
		}
	}()
	return func() { done <- struct{}{} }
}
