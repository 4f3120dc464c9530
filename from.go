package rummage

import (
	"context"
	"fmt"

	"github.com/rummage-test/rummage/internal/explore"
	"github.com/rummage-test/rummage/internal/finding"
	"github.com/rummage-test/rummage/internal/outdir"
	"github.com/rummage-test/rummage/internal/stored"
)

// A forerunner is the earlier run that a run starts from.
type forerunner struct {
	run      *explore.Run
	findings []finding.Finding
}

// readForerunner reads the run in Options.From under this run's identity, or returns nil if none is named.
func (o *Options) readForerunner(ctx context.Context) (_ *forerunner, err error) {
	if o.From == "" {
		return nil, nil
	}
	dir, err := outdir.Find(o.From)
	if err != nil {
		return nil, err
	}
	old, err := stored.Open(ctx, dir.Store(), "")
	if err != nil {
		return nil, err
	}
	defer func() { _ = old.Store.Close() }() // Nothing was written to it.
	f, collector := &forerunner{}, finding.NewCollector(old.Store, finding.Options{})
	if f.run, err = explore.Open(ctx, old.Store, o.Identity); err != nil {
		return nil, err
	}
	if f.run.Progress().States == 0 {
		return nil, fmt.Errorf("the run in %s has no model to start from", o.From)
	}
	err = collector.Load(ctx)
	f.findings = collector.Findings()
	return f, err
}
