package main

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/rummage-test/rummage/internal/driver/chromium"
	"github.com/rummage-test/rummage/internal/explore"
	"github.com/rummage-test/rummage/internal/report"
	"github.com/rummage-test/rummage/internal/strategy"
	"github.com/rummage-test/rummage/ui"
)

func init() {
	register(suite{
		name: "report", about: "the time to build and to open a very large report, and what screenshots cost",
		seconds: 60, apps: "dokuwiki", run: reportSuite,
	})
}

func reportSuite(ctx context.Context, b *bench) error {
	browser, err := chromium.Launch(ctx, chromium.Options{Offline: true})
	if err != nil {
		return err
	}
	defer func() { _ = browser.Close() }()
	if err := b.largeReport(ctx); err != nil {
		return err
	}
	t := newTable("Screenshots, background work included, as a share of the workers' time; the goal is under 10%",
		"app", "seconds", "workers", "actions", "screenshots", "ms to capture", "ms to finish", "share")
	for _, app := range b.apps {
		fresh, err := app.Start(ctx)
		if err != nil {
			return err
		}
		var cost shotCost
		config := explore.Config{Workers: min(max(runtime.NumCPU(), 2), 8), Seed: uint64(b.seeds[0]), NewDriver: func(ctx context.Context, _ int) (ui.Driver, error) {
			driver, err := browser.NewDriver(ctx, chromium.Tab{Target: fresh.URL})
			return timedShots{driver, &cost}, err
		}}
		progress, err := record(ctx, filepath.Join(b.out, app.Name), strategy.Default, config, b.time, false)
		if fresh.Close(); err != nil {
			return err
		}
		shots, capturing, finishing := cost.shots.Load(), time.Duration(cost.capturing.Load()).Seconds(), time.Duration(cost.finishing.Load()).Seconds()
		t.row(app.Name, b.time.Seconds(), config.Workers, progress.Actions, shots,
			decimal(1000*capturing/float64(shots)), decimal(1000*finishing/float64(shots)), percent(capturing+finishing, b.time.Seconds()*float64(config.Workers)))
	}
	t.print()
	return nil
}

type shotCost struct{ shots, capturing, finishing atomic.Int64 }

// timedShots is a driver that counts what its screenshots cost.
type timedShots struct {
	ui.Driver
	cost *shotCost
}

func (d timedShots) Screenshot(ctx context.Context, outline *ui.Target) (ui.Picture, error) {
	defer addTime(&d.cost.capturing, time.Now())
	d.cost.shots.Add(1)
	picture, err := d.Driver.Screenshot(ctx, outline)
	return func() ([]byte, error) {
		defer addTime(&d.cost.finishing, time.Now())
		return picture()
	}, err
}

func addTime(sum *atomic.Int64, began time.Time) { sum.Add(int64(time.Since(began))) }

// largeReport times `rummage report` on a log of a million steps, and then the page in a stock browser.
func (b *bench) largeReport(ctx context.Context) error {
	dir := filepath.Join(b.out, "large")
	progress, err := recordGenerated(ctx, dir, generatedApp(5000), 1_000_000, false)
	if err != nil {
		return err
	}
	build, err := b.launch(ctx, "", "report", dir)
	if err != nil {
		return err
	}
	page, err := os.Stat(filepath.Join(dir, report.PageFile))
	if err != nil {
		return err
	}
	usable, err := timeToMap(ctx, dir)
	t := newTable("A large report; the goals are 15 s to build and 2 s until the map is drawn", "states", "transitions", "steps", "build s", "MB", "usable s")
	t.row(progress.States, progress.Transitions, progress.Actions, decimal(build.took.Seconds()), decimal(float64(page.Size())/1e6), format("%.2f", usable))
	t.print()
	return err
}

// timeToMap returns the seconds from opening a report at its map until that is drawn.
func timeToMap(ctx context.Context, dir string) (float64, error) {
	server := httptest.NewServer(http.FileServer(http.Dir(dir)))
	defer server.Close()
	browser, err := chromium.Launch(ctx, chromium.Options{Offline: true, Stock: true})
	if err != nil {
		return 0, err
	}
	defer func() { _ = browser.Close() }()
	driver, err := browser.NewDriver(ctx, chromium.Tab{Target: server.URL + "/" + report.PageFile + "#map"})
	if err != nil {
		return 0, err
	}
	if _, err := driver.Do(ctx, ui.Action{Verb: ui.Restart}); err != nil {
		return 0, err
	}
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(100 * time.Millisecond) {
		drawn, err := driver.Evaluate(ctx, `Number(document.querySelector("canvas")?.dataset.drawn ?? 0)`)
		if ms, _ := strconv.ParseFloat(string(drawn), 64); err != nil || ms > 0 {
			return ms / 1000, err
		}
	}
	return 0, errors.New("the report did not draw its map within a minute")
}
