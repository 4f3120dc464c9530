package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"github.com/rummage-test/rummage/bench/dynamic"
	"github.com/rummage-test/rummage/bench/subject"
	"github.com/rummage-test/rummage/bench/tool"
)

func init() {
	register(suite{
		name: "growth", about: "whether the model stops growing: two apps full of dynamism, and real ones",
		seconds: 300, apps: "dokuwiki,node-red", run: growthSuite,
	})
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
