package rummage

import (
	"cmp"
	"context"
	"errors"
	"math"
	"strings"
	"time"

	"github.com/rummage-test/rummage/internal/explore"
	"github.com/rummage-test/rummage/internal/playwright"
	"github.com/rummage-test/rummage/internal/report"
	"github.com/rummage-test/rummage/internal/strategy"
)

// ErrUntested marks a run that cannot pass, whatever it found: it took no action,
// lost the app, had the app's own API blocked, or missed a required route.
var ErrUntested = report.ErrUntested

// Writing the results takes a moment. This ends the wait for a store that is away.
// After a failure, which may well be the store's, the wait is shorter.
const concludeTime, concludeTimeAfterFailure = 10 * time.Second, 2 * time.Second

// A Result is what a run did and found.
type Result struct {
	Summary
	// Dir is the folder with the summary, the traces and the reports.
	Dir string
}

type (
	// Summary is the content of summary.json.
	Summary = report.Summary
	// Finding is one fault, however often it was seen.
	Finding = report.Finding
)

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
	s.ReplayFlags = o.replayFlags(s.Target)
	if failure != nil {
		s.StopReason, s.Problems = explore.StopTargetLost, []string{e.vault.Redact(failure.Error())}
	} else {
		s.Problems = e.problems(s)
		failure = s.Err()
	}
	s.StoreProblems(e.store)
	written := e.collector.Write(ctx, e.dir.Path, o.Policy, e.redact(failure))
	written = cmp.Or(written, playwright.Save(e.dir.Path, e.collector.Findings()))
	written = cmp.Or(written, e.store.Flush(ctx), s.AddCoverage(ctx, e.store, e.dir.Path))
	s.Seconds = math.Round(time.Since(e.began).Seconds()*10) / 10
	written = cmp.Or(s.Write(e.dir.Path), written, e.writeReport(ctx, result, e.run, e.collector))
	if errors.Is(failure, ErrUntested) {
		return result, cmp.Or(written, failure)
	}
	return result, cmp.Or(failure, written)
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

func (o *Options) strategyName() string {
	if o.NewStrategy != nil {
		return cmp.Or(o.Strategy, "custom")
	}
	return strings.ToLower(cmp.Or(o.Strategy, strategy.Default))
}
