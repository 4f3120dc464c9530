package main

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"github.com/rummage-test/rummage/bench/subject"
	"github.com/rummage-test/rummage/bench/tool"
	"github.com/rummage-test/rummage/internal/demo"
)

func init() {
	register(suite{
		name: "speed", about: "actions a second and memory of one worker that chooses at random, against Bombadil",
		seconds: 60, apps: "todomvc,dokuwiki,phpliteadmin,node-red", tools: "rummage,bombadil", run: speed,
	})
}

// A launch takes about a second, so a few are cheap, and their median is steady.
const launches = 5

func speed(ctx context.Context, b *bench) error {
	asInstalled := b.rummage
	b.rummage = b.rummage.With("--workers", "1", "--strategy", "random")
	all := b.trials(ctx)
	b.printGrowth(all)
	peak := func(t trial) float64 { return t.peakMB }
	t := newTable("Speed, and peak memory (PSS) with the browser", "app", "tool", "actions/s", "of Bombadil's", "MB", "of Bombadil's")
	for _, app := range b.apps {
		peer := all.of(app.Name, "bombadil")
		for _, name := range b.tools {
			own := all.of(app.Name, name)
			rate, mb := own.median(trial.actionRate), own.median(peak)
			t.row(app.Name, name, decimal(rate), ratio(rate, peer.median(trial.actionRate)), mb, ratio(mb, peer.median(peak)))
		}
	}
	t.print()
	if !slices.Contains(b.tools, "rummage") {
		return nil
	}
	var waits []float64
	for seed := range launches {
		wait, err := b.timeToFirstAction(ctx, asInstalled, seed+1)
		if err != nil {
			return err
		}
		waits = append(waits, float64(wait.Milliseconds()))
	}
	t = newTable("From launch to the first action on the demo, with default settings", "launches", "median ms", "slowest ms")
	t.row(launches, median(waits), slices.Max(waits))
	t.print()
	return nil
}

// inputBeacon reports real input. An action that opens a page needs no report.
const inputBeacon = `<script>for (const kind of ["pointerdown", "keydown", "input"])
addEventListener(kind, () => fetch("/acted", {keepalive: true}), {capture: true, once: true})</script>`

// timeToFirstAction is taken on the app's side.
func (b *bench) timeToFirstAction(ctx context.Context, rummage tool.Rummage, seed int) (time.Duration, error) {
	var launched time.Time
	var acted atomic.Pointer[time.Time]
	watched := subject.FromHandler("launch", func() http.Handler {
		shop := demo.Handler(demo.Options{Faults: true})
		home := subject.WithScript(shop, func() string { return inputBeacon })
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			switch {
			case r.URL.Path == "/":
				home.ServeHTTP(w, r)
			case r.URL.Path == "/acted" || r.Header.Get("Sec-Fetch-Dest") == "document":
				acted.CompareAndSwap(nil, new(time.Now()))
				fallthrough
			default:
				shop.ServeHTTP(w, r)
			}
		})
	})
	fresh, err := watched.Start(ctx)
	if err != nil {
		return 0, err
	}
	defer fresh.Close()
	dir, err := b.folder("launch", "rummage", seed)
	if err != nil {
		return 0, err
	}
	job := tool.Job{App: fresh, Time: 20 * time.Second, Seed: seed, Dir: dir, Started: func(int) { launched = time.Now() }}
	if _, err := rummage.With("--actions", "8").Run(ctx, job); err != nil {
		return 0, err
	}
	if acted.Load() == nil {
		return 0, errors.New("the demo saw no action")
	}
	return acted.Load().Sub(launched), nil
}
