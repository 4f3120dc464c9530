package main

import (
	"context"
	"os"
	"path/filepath"
)

func init() {
	register(suite{
		name: "coverage", about: "what measuring the browser's JavaScript costs in actions a second",
		seconds: 15, seeds: 3, apps: "todomvc,dokuwiki,node-red", run: coverageCost,
	})
}

func coverageCost(ctx context.Context, b *bench) error {
	// Choices at random take no notice of new code, so both runs of a seed do the same work.
	config := filepath.Join(b.out, "rummage.yaml")
	if err := os.WriteFile(config, []byte("strategy: random\nworkers: 1\noracles: {off: all}\n"), 0o644); err != nil {
		return err
	}
	var all trials
	for _, seed := range b.seeds {
		for _, app := range b.apps {
			without, err := b.trial(ctx, app, "without", b.rummage.With("--config", config, "--coverage=false"), seed)
			if err != nil {
				return err
			}
			with, err := b.trial(ctx, app, "with", b.rummage.With("--config", config, "--coverage"), seed)
			if err != nil {
				return err
			}
			all = append(all, without, with)
		}
	}
	peak := func(t trial) float64 { return t.peakMB }
	t := newTable("One worker that chooses at random, without and with --coverage (medians)", "app", "actions/s without", "with", "cost", "MB without", "with")
	for _, app := range b.apps {
		without, with := all.of(app.Name, "without"), all.of(app.Name, "with")
		var costs []float64
		for i := range with {
			costs = append(costs, 100*(1-with[i].actionRate()/without[i].actionRate()))
		}
		t.row(app.Name, decimal(without.median(trial.actionRate)), decimal(with.median(trial.actionRate)),
			format("%.0f%%", median(costs)), without.median(peak), with.median(peak))
	}
	t.print()
	return nil
}
