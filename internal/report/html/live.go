package html

import (
	"context"
	"time"

	"github.com/rummage-test/rummage/internal/explore"
	"github.com/rummage-test/rummage/internal/finding"
	"github.com/rummage-test/rummage/internal/identity"
	"github.com/rummage-test/rummage/internal/report"
	"github.com/rummage-test/rummage/internal/store"
)

// A live map is laid out again and again, on cores that workers need.
const liveLayoutTime = 500 * time.Millisecond

// Live names a run that may still be going on, in this process or in others.
type Live struct {
	Store    *store.Store
	Target   string
	Identity identity.Settings
	Policy   finding.Policy
	// Dir is the folder that has, or will have, the run's traces.
	Dir string
	// Complete adds to a summary what the store does not hold. It may be nil.
	Complete func(*report.Summary)
}

// A follower has a model of its own, so that no worker ever waits for a report.
type follower struct {
	Live
	run       *explore.Run
	collector *finding.Collector
}

// current returns the run as it stands.
func (f *follower) current(ctx context.Context) (Source, error) {
	if f.run == nil {
		baseline, err := f.Policy.Load()
		if err != nil {
			return Source{}, err
		}
		run, err := explore.Open(ctx, f.Store, f.Identity)
		if err != nil {
			return Source{}, err
		}
		f.run, f.collector = run, finding.NewCollector(f.Store, finding.Options{Baseline: baseline})
	}
	if err := f.collector.Load(ctx); err != nil {
		return Source{}, err
	}
	if err := f.run.Refresh(ctx); err != nil {
		return Source{}, err
	}
	findings := f.collector.Findings()
	summary := report.Summarize(f.Target, f.run, findings, f.Policy, f.Dir)
	if f.Complete != nil {
		f.Complete(&summary)
	}
	err := summary.AddWalks(ctx, f.Store)
	return Source{Store: f.Store, Run: f.run, Summary: &summary, Findings: findings, Dir: f.Dir, LayoutTime: liveLayoutTime}, err
}
