package main

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/rummage-test/rummage/extend"
	"github.com/rummage-test/rummage/internal/driver/memory"
	"github.com/rummage-test/rummage/internal/explore"
	"github.com/rummage-test/rummage/internal/store"
	"github.com/rummage-test/rummage/internal/strategy"
	"github.com/rummage-test/rummage/ui"
)

func init() {
	register(suite{name: "model", about: "the length of a covering tour, and the cost of choosing and folding", seeds: 5, run: modelSuite})
}

func modelSuite(ctx context.Context, b *bench) error {
	const screens, transitions = 11, 170
	t := newTable("Steps to take all 170 transitions of 11 states; the optimal tour has 170", "strategy", "median", "worst", "worst / optimal")
	for _, name := range strategy.Names() {
		var steps []float64
		for _, seed := range b.seeds {
			config := explore.Config{Seed: uint64(seed), Actions: 100_000, StopAtComplete: true}
			run, err := b.simulate(ctx, fmt.Sprint("tour-", name, seed), name, memory.Generate(screens, transitions, uint64(seed)), config)
			if err != nil {
				return err
			}
			steps = append(steps, float64(run.Actions))
		}
		t.row(name, median(steps), slices.Max(steps), ratio(slices.Max(steps), transitions))
	}
	t.print()
	return b.largeModel(ctx)
}

// largeModel takes a million random steps, and then lets each strategy go on from there.
func (b *bench) largeModel(ctx context.Context) error {
	app := memory.Generate(10_000, 640_000, 1)
	if _, err := b.simulate(ctx, "large", "random", app, explore.Config{Actions: 1_000_000, NoScreenshots: true}); err != nil {
		return err
	}
	t := newTable("Choosing on a large model, which is first folded from its log", "strategy", "states", "edges", "fold s", "mean µs", "p99 µs")
	for _, name := range strategy.Names() {
		run, err := b.simulate(ctx, "large", name, app, explore.Config{Actions: 3000, NoScreenshots: true})
		if err != nil {
			return err
		}
		slices.Sort(run.turns)
		var sum time.Duration
		for _, turn := range run.turns {
			sum += turn
		}
		t.row(name, run.States, run.Transitions, decimal(run.fold.Seconds()), sum.Microseconds()/int64(len(run.turns)), run.turns[len(run.turns)*99/100].Microseconds())
	}
	t.print()
	return nil
}

// A simulation is a run of one worker on an app in memory. It times its strategy.
type simulation struct {
	explore.Progress
	extend.Strategy
	fold  time.Duration
	turns []time.Duration
}

func (s *simulation) Next(t *extend.Turn) extend.Choice {
	defer func(began time.Time) { s.turns = append(s.turns, time.Since(began)) }(time.Now())
	return s.Strategy.Next(t)
}

// simulate starts or resumes the named run.
func (b *bench) simulate(ctx context.Context, run, strategyName string, app *memory.App, config explore.Config) (*simulation, error) {
	newStrategy, err := strategy.New(strategyName, strategy.Settings{})
	if err != nil {
		return nil, err
	}
	s, began := &simulation{Strategy: newStrategy()}, time.Now()
	config.Workers, config.NewStrategy = 1, func() extend.Strategy { return s }
	config.NewDriver = func(context.Context, int) (ui.Driver, error) { return memory.New(app), nil }
	return s, withRun(ctx, filepath.Join(b.out, run+".db"), func(_ *store.Store, folded *explore.Run) error {
		s.fold = time.Since(began)
		_, err := folded.Explore(ctx, config)
		s.Progress = folded.Progress()
		return err
	})
}
