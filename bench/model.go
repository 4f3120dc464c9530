package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/rummage-test/rummage/bench/dynamic"
	"github.com/rummage-test/rummage/bench/subject"
	"github.com/rummage-test/rummage/bench/tool"
	"github.com/rummage-test/rummage/extend"
	"github.com/rummage-test/rummage/internal/driver/memory"
	"github.com/rummage-test/rummage/internal/explore"
	"github.com/rummage-test/rummage/internal/identity"
	"github.com/rummage-test/rummage/internal/store"
	"github.com/rummage-test/rummage/internal/strategy"
	"github.com/rummage-test/rummage/ui"
)

func init() {
	register(suite{
		name: "growth", about: "whether the model stops growing: two apps full of dynamism, and real ones",
		seconds: 300, apps: "dokuwiki,node-red", run: growthSuite,
	})
	register(suite{name: "model", about: "the length of a covering tour, and the cost of choosing and folding", seeds: 5, run: modelSuite})
}

// growthSuite counts states and takes no times, so the two small fixtures run beside the first real app.
func growthSuite(ctx context.Context, b *bench) error {
	var rounds [][]subject.Subject
	for _, app := range b.apps {
		rounds = append(rounds, []subject.Subject{app})
	}
	truths := map[string]int{}
	for _, app := range dynamic.Apps {
		rounds[0], truths[app.Name] = append(rounds[0], subject.FromHandler(app.Name, app.New)), app.Screens
	}
	var rows [][]any
	var errs []error
	for _, apps := range rounds {
		found, err := b.growAll(ctx, apps, truths)
		rows, errs = append(rows, found...), append(errs, err)
	}
	t := newTable("States after each fifth of the run, with four workers", "app", "1/5", "2/5", "3/5", "4/5", "5/5", "actions", "true screens", "found", "ratio", "merged")
	for _, row := range rows {
		t.row(row...)
	}
	t.print()
	return errors.Join(errs...)
}

// growAll explores apps at once, and returns a row for each.
func (b *bench) growAll(ctx context.Context, apps []subject.Subject, truths map[string]int) ([][]any, error) {
	copies := make([]*subject.Copy, len(apps))
	for i, app := range apps {
		var err error
		if copies[i], err = app.Start(ctx); err != nil {
			return nil, err
		}
		defer copies[i].Close()
	}
	rows, errs := make([][]any, len(apps)), make([]error, len(apps))
	var group sync.WaitGroup
	for i, app := range apps {
		group.Go(func() { rows[i], errs[i] = b.grow(ctx, app.Name, copies[i], truths[app.Name]) })
	}
	group.Wait()
	return rows, errors.Join(errs...)
}

// grow explores one copy of an app in five parts, each resuming the one before.
func (b *bench) grow(ctx context.Context, name string, fresh *subject.Copy, screens int) ([]any, error) {
	const parts = 5
	row := []any{name}
	job := tool.Job{App: fresh, Time: b.time / parts, Seed: b.seeds[0], Dir: filepath.Join(b.out, name)}
	if err := os.Mkdir(job.Dir, 0o755); err != nil {
		return row, err
	}
	rummage, actions, states := b.rummage.With("--workers", "4"), 0, 0
	for part := range parts {
		result, err := rummage.Run(ctx, job)
		if err != nil {
			return row, fmt.Errorf("%s: %w", name, err)
		}
		actions, states = actions+result.Actions, result.Summary.States
		if row = append(row, states); part == 0 {
			rummage = rummage.With("--resume")
		}
	}
	if row = append(row, actions); screens == 0 {
		return row, nil
	}
	verdict, err := dynamic.Judge(ctx, filepath.Join(job.Dir, "run"))
	return append(row, screens, len(verdict.States), ratio(float64(states), float64(screens)), len(verdict.Merged)), err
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
func (b *bench) simulate(ctx context.Context, run, strategyName string, app *memory.App, config explore.Config) (_ *simulation, err error) {
	newStrategy, err := strategy.New(strategyName, strategy.Settings{})
	if err != nil {
		return nil, err
	}
	began := time.Now()
	st, err := store.Open(ctx, filepath.Join(b.out, run+".db"), "")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, st.Close()) }()
	folded, err := explore.Open(ctx, st, identity.Settings{})
	if err != nil {
		return nil, err
	}
	s := &simulation{Strategy: newStrategy(), fold: time.Since(began)}
	config.Workers, config.NewStrategy = 1, func() extend.Strategy { return s }
	config.NewDriver = func(context.Context, int) (ui.Driver, error) { return memory.New(app), nil }
	_, err = folded.Explore(ctx, config)
	s.Progress = folded.Progress()
	return s, err
}
