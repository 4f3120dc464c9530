package main

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/rummage-test/rummage/bench/tool"
	"github.com/rummage-test/rummage/internal/explore"
	"github.com/rummage-test/rummage/internal/model"
	"github.com/rummage-test/rummage/internal/outdir"
	"github.com/rummage-test/rummage/internal/store"
	resources "github.com/rummage-test/rummage/internal/usage"
	"github.com/rummage-test/rummage/internal/wait"
)

func init() {
	register(suite{
		name: "soak", about: "whether a long run with four workers keeps its pace, its memory and a small folder",
		seconds: 600, apps: "dokuwiki", run: soak,
	})
}

// The goals, for a run of 30 minutes.
const soakMemoryMB, soakFolderMB = 1200, 200

const soakParts = 10

func soak(ctx context.Context, b *bench) error {
	for _, seed := range b.seeds {
		for _, app := range b.apps {
			metered := &meteredRummage{Rummage: b.rummage.With("--workers", "4")}
			t, err := b.trial(ctx, app, "rummage", metered, seed)
			if err != nil {
				return err
			}
			err = withRun(ctx, filepath.Join(t.dir, "run", outdir.StoreFile), func(_ *store.Store, run *explore.Run) error {
				metered.readings.print(t, run.Model().Timeline(soakParts).Moments)
				return metered.readings.save(filepath.Join(t.dir, "memory.csv"))
			})
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// A reading is what a run takes up at one time, in MB.
type reading struct {
	at                       time.Time
	rummage, browser, folder float64
}

type readings []reading

// A meteredRummage takes readings while it runs, and one of the folder that it leaves.
type meteredRummage struct {
	tool.Rummage
	readings readings
}

func (m *meteredRummage) Run(ctx context.Context, job tool.Job) (tool.Result, error) {
	folder := filepath.Join(job.Dir, "run")
	running, stop := context.WithCancel(ctx)
	var meter sync.WaitGroup
	job.Started = func(pid int) {
		meter.Go(func() {
			for wait.For(running, resources.Interval) == nil {
				m.readings = append(m.readings, reading{time.Now(), resources.Alone(pid).MB, resources.Trees(resources.Children(pid)...).MB, folderMB(folder)})
			}
		})
	}
	result, err := m.Rummage.Run(ctx, job)
	stop()
	meter.Wait()
	m.readings = append(m.readings, reading{at: time.Now(), folder: folderMB(folder)})
	return result, err
}

func folderMB(dir string) (size float64) {
	// A file that has gone meanwhile takes no room.
	_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil {
			if info, err := entry.Info(); err == nil && info.Mode().IsRegular() {
				size += float64(info.Size()) / (1 << 20)
			}
		}
		return nil
	})
	return size
}

// between returns the readings after one time and up to another, both in milliseconds since 1970.
func (all readings) between(from, to int64) (some readings) {
	for _, r := range all {
		if at := r.at.UnixMilli(); from < at && at <= to {
			some = append(some, r)
		}
	}
	return some
}

func (all readings) median(of func(reading) float64) float64 { return medianOf(all, of) }

// peaks returns the most memory, Rummage's and the browser's together, and the largest folder.
func (all readings) peaks() (memory, folder float64) {
	for _, r := range all {
		memory, folder = max(memory, r.rummage+r.browser), max(folder, r.folder)
	}
	return memory, folder
}

func (all readings) print(t trial, moments []model.Moment) {
	parts := newTable(fmt.Sprintf("%s, seed %d, by tenths of the run. Memory is PSS; Rummage's and the browser's are medians", t.app, t.seed),
		"until s", "actions/s", "states", "Rummage MB", "browser MB", "peak of both", "folder MB")
	var before model.Moment
	for _, m := range moments {
		some := all.between(before.At, m.At)
		memory, folder := some.peaks()
		parts.row(m.Elapsed.Seconds(), decimal(float64(m.Actions-before.Actions)/(m.Elapsed-before.Elapsed).Seconds()), m.States,
			some.median(func(r reading) float64 { return r.rummage }), some.median(func(r reading) float64 { return r.browser }), memory, decimal(folder))
		before = m
	}
	parts.print()
	memory, _ := all.peaks()
	whole := newTable(fmt.Sprintf("The whole run: %d actions and %d findings in %.0f s", t.Actions, len(t.Summary.Findings), t.took.Seconds()), "measure", "MB", "goal")
	whole.row("Peak memory with the browser", memory, soakMemoryMB)
	whole.row("The folder at the end", decimal(all[len(all)-1].folder), soakFolderMB)
	whole.print()
}

func (all readings) save(path string) error {
	var csv strings.Builder
	csv.WriteString("seconds,rummage_mb,browser_mb,folder_mb\n")
	for _, r := range all {
		fmt.Fprintf(&csv, "%.0f,%.0f,%.0f,%.1f\n", (r.at.Sub(all[0].at) + resources.Interval).Seconds(), r.rummage, r.browser, r.folder)
	}
	return os.WriteFile(path, []byte(csv.String()), 0o644)
}
