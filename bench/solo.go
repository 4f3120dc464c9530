package main

import "context"

func init() {
	register(suite{
		name: "solo", about: "one tool on one app, for tuning; keeps the uncovered lines",
		seconds: 20, apps: "dokuwiki", tools: "rummage", run: solo,
	})
}

func solo(ctx context.Context, b *bench) error {
	all := b.trials(ctx)
	b.printGrowth(all)
	t := newTable("Trials", "app", "tool", "seed", "actions/s", "states", "transitions", "unvisited", "peak MB", "stopped by")
	for _, one := range all {
		s := one.Summary
		t.row(one.app, one.tool, one.seed, decimal(one.actionRate()), s.States, s.Transitions, s.Unvisited, one.peakMB, s.StopReason)
	}
	t.print()
	b.printFaults(all)
	return nil
}
