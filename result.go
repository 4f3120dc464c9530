package rummage

import (
	"cmp"
	"context"
	"math"
	"time"

	"github.com/rummage-test/rummage/internal/explore"
	"github.com/rummage-test/rummage/internal/playwright"
	"github.com/rummage-test/rummage/internal/report"
	"github.com/rummage-test/rummage/internal/report/html"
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

// Replays may take 2 of the 5 s by which a run can outlast its time, and Graphviz gets one.
const layoutTime = time.Second

// write fills the run's folder, and returns the run's error. Failure is what cut
// the run short, if anything did. Own keeps what only this kind of run has, once
// the summary is complete. Run is nil for a walk.
func (p *part) write(ctx context.Context, s *Summary, run *explore.Run, failure error, own func() error) error {
	if failure != nil {
		s.Problems = []string{p.vault.Redact(failure.Error())}
	}
	dir, untested := p.dir.Path, s.Err()
	written := cmp.Or(p.collector.Write(ctx, dir, p.options.Policy, p.redact(cmp.Or(failure, untested))), playwright.Save(dir, p.collector.Findings()))
	s.Seconds = math.Round(time.Since(p.began).Seconds()*10) / 10
	s.FailOn, s.ReplayFlags, s.Origin = p.options.FailOn, p.options.replayFlags(s.Target), p.options.origin()
	written = cmp.Or(written, own())
	return cmp.Or(failure, s.Write(dir), written, p.writeReport(ctx, s, run), untested)
}

func (p *part) writeReport(ctx context.Context, s *Summary, run *explore.Run) error {
	// The store has answered in time, so a very large report is better late than lost.
	if ctx.Err() == nil {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(context.WithoutCancel(ctx), time.Minute)
		defer cancel()
	}
	return html.Write(ctx, html.Source{Store: p.store, Run: run, Summary: s, Findings: p.collector.Findings(), Dir: p.dir.Path, LayoutTime: layoutTime})
}

func (o *Options) replayFlags(target string) string {
	if o.ReplayFlags == nil {
		return ""
	}
	return o.ReplayFlags(target)
}
