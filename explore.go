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
	"github.com/rummage-test/rummage/internal/report"
	"github.com/rummage-test/rummage/internal/strategy"
	"github.com/rummage-test/rummage/ui"
)

// An exploration is a part that explores.
type exploration struct {
	part
	run   *explore.Run
	audit *audit.Audit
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
	e := &exploration{part: newPart(a, time.Now()), audit: audit.New(options.ReadOnly, options.Require)}
	e.dir = dir
	ctx, cancel := context.WithDeadline(ctx, e.deadline())
	defer cancel()
	if e.from, err = options.readForerunner(ctx); err != nil {
		return nil, a.redact(e.outOfTime(err))
	}
	if err := e.open(ctx, e.start, e.join); err != nil {
		return nil, err
	}
	a.announce(fmt.Sprintf("Exploring %s with %s", a.Target(), report.Count(options.workers(), "worker")))
	reason, err := e.explore(ctx)
	result, err := e.conclude(context.WithoutCancel(ctx), reason, err)
	return result, a.redact(cmp.Or(err, a.Close()))
}

// join enters the run, and folds the steps that it holds so far.
func (e *exploration) join(ctx context.Context) error {
	o := &e.options
	err := e.enter(ctx, e.Target(), finding.Options{Target: e.vault.Redact(o.targets()[0]), Origin: o.origin(), NewOracle: e.oracles.NewOracle})
	if err == nil {
		e.run, err = explore.Open(ctx, e.store, o.Identity)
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
		if config.NewStrategy, err = strategy.New(o.Strategy, o.Constants); err != nil {
			return "", err
		}
	}
	defer e.showProgress(func() Progress {
		p := e.run.Progress()
		return Progress{Actions: p.Actions, States: p.States, Transitions: p.Transitions, Unvisited: p.Unvisited}
	})()
	reason, err := e.exploreAndConfirm(ctx, config)
	if errors.Is(context.Cause(ctx), audit.ErrHopeless) {
		reason = explore.StopComplete
	}
	return reason, err
}

// conclude writes the results of a run that stopped for a reason, or failed.
func (e *exploration) conclude(ctx context.Context, reason string, failure error) (*Result, error) {
	patience := concludeTime
	if failure != nil {
		patience = concludeTimeAfterFailure
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	o := &e.options
	if reason == explore.StopTargetLost {
		e.lost = e.pool.Lost()
	}
	go e.stop() // An app may take seconds to end, and Close waits for it.
	failure = cmp.Or(failure, e.collector.Sync(ctx), e.run.Refresh(ctx))
	result := &Result{Dir: e.dir.Path, Summary: report.Summarize(e.Target(), e.run, e.collector.Findings(), o.Policy, e.dir.Path)}
	s := &result.Summary
	s.Strategy, s.Seed, s.Workers, s.StopReason = o.strategyName(), o.Seed, o.workers(), reason
	s.Actions, s.Blocked = e.run.Progress().Actions, e.audit.Blocked()
	if failure != nil {
		s.StopReason = explore.StopTargetLost
	} else {
		s.Problems = e.problems(s)
	}
	return result, e.write(ctx, s, e.run, failure, func() error {
		s.StoreProblems(e.store)
		return cmp.Or(e.store.Flush(ctx), s.AddCoverage(ctx, e.store, e.dir.Path))
	})
}

// problems says why a run that ended in good order cannot pass.
func (e *exploration) problems(s *Summary) []string {
	// A resumed or joined run may have nothing left for this process to do.
	finished := s.StopReason == explore.StopComplete && s.Actions == 0 && s.TotalActions > 0 && e.options.StopAtComplete
	switch problems := e.audit.Problems(); {
	case s.StopReason == explore.StopTargetLost:
		return []string{e.lost.Error()}
	case s.Actions == 0 && s.StopReason == explore.StopInterrupted:
		return []string{"the run was interrupted before its first action"}
	case len(problems) > 0 && !finished:
		return problems
	case s.Actions == 0 && !finished:
		return []string{"no action was taken\nRaise --time, or see what Rummage finds on the page with `rummage spy URL`."}
	}
	// Earlier and other processes may have been where this one has not.
	if s.TotalActions > s.Actions && len(e.options.Require) > 0 {
		for _, state := range e.run.Model().States() {
			e.audit.Reach(state.Location)
		}
	}
	return e.audit.MissedRoutes()
}
