package rummage

import (
	"context"
	"time"

	"github.com/rummage-test/rummage/internal/explore"
	"github.com/rummage-test/rummage/internal/finding"
	"github.com/rummage-test/rummage/internal/report/html"
)

// Replays may take 2 of the 5 s by which a run can outlast its time, and Graphviz gets one.
const layoutTime = time.Second

// watch serves the report while the run goes on, if the options ask for that.
func (e *exploration) watch() (stop func(), err error) {
	o := &e.options
	if !o.Watch {
		return func() {}, nil
	}
	server, err := html.Serve(html.Live{
		Store: e.store, Target: e.Target(), Identity: o.Identity, Policy: o.Policy, Dir: e.dir.Path,
		Complete: func(s *Summary) {
			s.Strategy, s.Seed, s.Workers, s.Seconds = o.strategyName(), o.Seed, o.workers(), time.Since(e.began).Seconds()
			s.Blocked, s.ReplayFlags = e.audit.Blocked(), o.replayFlags(s.Target)
		},
	})
	if err != nil {
		return nil, err
	}
	if o.Notice != nil {
		o.Notice("Watch the run at " + server.URL)
	}
	return server.Close, nil
}

// writeReport writes report.html. Run is nil for a walk.
func (a *App) writeReport(ctx context.Context, result *Result, run *explore.Run, collector *finding.Collector) error {
	// The store has answered in time, so a very large report is better late than lost.
	if ctx.Err() == nil {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(context.WithoutCancel(ctx), time.Minute)
		defer cancel()
	}
	return html.Write(ctx, html.Source{
		Store: a.store, Run: run, Summary: &result.Summary, Findings: collector.Findings(), Dir: result.Dir, LayoutTime: layoutTime,
	})
}

func (o *Options) replayFlags(target string) string {
	if o.ReplayFlags == nil {
		return ""
	}
	return o.ReplayFlags(target)
}
