package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sort"
	"strings"
	"time"

	"github.com/rummage-test/rummage/bench/subject"
	"github.com/rummage-test/rummage/bench/tool"
)

var peers = map[string]tool.Tool{"bombadil": tool.Bombadil{}, "gremlins": tool.Gremlins{}}

func (b *bench) tool(name string) tool.Tool {
	if name == "rummage" {
		return b.rummage
	}
	return peers[name]
}

// A trial is one run of one tool on a fresh copy of one app.
type trial struct {
	tool.Result
	app, tool string
	seed      int
	// dir holds the tool's output, the server's log and the coverage.
	dir string
	// took runs from the tool's launch to its end.
	took time.Duration
	// lines holds when each line first ran, counted from the launch, in order.
	// Those of the start page are negative.
	lines  []time.Duration
	peakMB float64
}

func (t trial) linesAt(at time.Duration) float64 {
	return float64(sort.Search(len(t.lines), func(i int) bool { return t.lines[i] > at }))
}

func (t trial) actionRate() float64 { return float64(t.Actions) / t.took.Seconds() }

// folder makes the folder for a trial's details.
func (b *bench) folder(app, tool string, seed int) (string, error) {
	dir := filepath.Join(b.out, fmt.Sprintf("%s-%s-%d", app, tool, seed))
	return dir, os.Mkdir(dir, 0o755)
}

// trial runs a tool for b.time. Its name must tell it from the suite's other tools.
func (b *bench) trial(ctx context.Context, app subject.Subject, name string, with tool.Tool, seed int) (trial, error) {
	dir, err := b.folder(app.Name, name, seed)
	t := trial{app: app.Name, tool: name, seed: seed, dir: dir}
	if err != nil {
		return t, err
	}
	fresh, err := app.Start(ctx)
	if err != nil {
		return t, err
	}
	defer fresh.Close()
	job := tool.Job{App: fresh, Time: b.time, Seed: seed, Dir: t.dir}
	if err := tool.Visit(ctx, job); err != nil {
		return t, err
	}
	var memory memoryMeter
	job.Started = memory.watch
	launch := time.Now()
	t.Result, err = with.Run(ctx, job)
	t.took, t.peakMB = time.Since(launch), memory.stop()
	coverage, keepErr := keep(fresh, t.dir)
	for _, ran := range coverage.Times() {
		t.lines = append(t.lines, ran.Sub(launch))
	}
	return t, errors.Join(err, keepErr, t.writeGrowth())
}

// keep saves a copy's log and its uncovered lines in dir.
func keep(c *subject.Copy, dir string) (subject.Coverage, error) {
	coverage, err := c.Coverage()
	if err != nil {
		return coverage, err
	}
	if log, err := os.ReadFile(c.Log); err == nil {
		if err := os.WriteFile(filepath.Join(dir, "server.log"), log, 0o644); err != nil {
			return coverage, err
		}
	}
	file, err := os.Create(filepath.Join(dir, "uncovered.txt"))
	if err != nil {
		return coverage, err
	}
	return coverage, errors.Join(coverage.WriteUncovered(file), file.Close())
}

func (t trial) writeGrowth() error {
	var csv strings.Builder
	csv.WriteString("seconds,lines\n")
	for at := time.Duration(0); at < t.took+time.Second; at += time.Second {
		fmt.Fprintf(&csv, "%.0f,%.0f\n", at.Seconds(), t.linesAt(at))
	}
	return os.WriteFile(filepath.Join(t.dir, "lines.csv"), []byte(csv.String()), 0o644)
}

// trials is a set of finished trials.
type trials []trial

// trials runs every tool on every app with every seed. The tools take turns, so
// that a change in the machine's load hits all alike. A failure goes to b.failures.
func (b *bench) trials(ctx context.Context) (done trials) {
	for _, seed := range b.seeds {
		for _, app := range b.apps {
			for _, name := range b.tools {
				t, err := b.trial(ctx, app, name, b.tool(name), seed)
				if err != nil {
					b.failures = append(b.failures, fmt.Errorf("%s on %s, seed %d: %w", name, app.Name, seed, err))
					fmt.Fprintf(os.Stderr, "%s on %s, seed %d: failed\n", name, app.Name, seed)
				} else {
					fmt.Fprintf(os.Stderr, "%s on %s, seed %d: %d lines in %.0f s\n", name, app.Name, seed, len(t.lines), t.took.Seconds())
					done = append(done, t)
				}
				if ctx.Err() != nil {
					return done
				}
			}
		}
	}
	return done
}

func (all trials) of(app, tool string) (some trials) {
	for _, t := range all {
		if t.app == app && t.tool == tool {
			some = append(some, t)
		}
	}
	return some
}

// median is NaN for no trials.
func (all trials) median(measure func(trial) float64) float64 { return medianOf(all, measure) }

func medianOf[T any](all []T, measure func(T) float64) float64 {
	var values []float64
	for _, one := range all {
		values = append(values, measure(one))
	}
	return median(values)
}

func (all trials) linesAt(at time.Duration) float64 {
	return all.median(func(t trial) float64 { return t.linesAt(at) })
}
