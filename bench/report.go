package main

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"image/jpeg"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/rummage-test/rummage/internal/driver/chromium"
	"github.com/rummage-test/rummage/internal/driver/memory"
	"github.com/rummage-test/rummage/internal/explore"
	"github.com/rummage-test/rummage/internal/identity"
	"github.com/rummage-test/rummage/internal/outdir"
	"github.com/rummage-test/rummage/internal/report"
	"github.com/rummage-test/rummage/internal/store"
	"github.com/rummage-test/rummage/internal/stored"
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
		progress, err := record(ctx, filepath.Join(b.out, app.Name), strategy.Default, config, b.time)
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

// record explores into a new run's folder.
func record(ctx context.Context, dir, strategyName string, config explore.Config, limit time.Duration) (_ explore.Progress, err error) {
	folder, err := outdir.Create(dir)
	if err != nil {
		return explore.Progress{}, err
	}
	st, err := store.Open(ctx, folder.Store(), "")
	if err != nil {
		return explore.Progress{}, err
	}
	defer func() { err = errors.Join(err, st.Close()) }()
	run, err := explore.Open(ctx, st, identity.Settings{})
	if err = errors.Join(err, stored.Join(ctx, st, filepath.Base(dir), identity.Settings{})); err != nil {
		return explore.Progress{}, err
	}
	if config.NewStrategy, err = strategy.New(strategyName, strategy.Settings{}); err != nil {
		return explore.Progress{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	_, err = run.Explore(ctx, config)
	return run.Progress(), err
}

// largeReport times `rummage report` on a log of a million steps, and then the page in a stock browser.
func (b *bench) largeReport(ctx context.Context) error {
	// As in a real app, a screen has a few dozen controls and a route a few dozen screens.
	const screens, transitions, routes, steps = 5000, 150_000, 250, 1_000_000
	app, picture, dir := memory.Generate(screens, transitions, 1), noise(), filepath.Join(b.out, "large")
	for i := range app.Screens {
		app.Screens[i].Location = "/" + memory.Word(i%routes)
	}
	progress, err := record(ctx, dir, "random", explore.Config{Workers: 2, Actions: steps, NewDriver: func(context.Context, int) (ui.Driver, error) {
		return pictured{memory.New(app), picture}, nil
	}}, time.Hour)
	if err != nil {
		return err
	}
	began := time.Now()
	if output, err := exec.CommandContext(ctx, b.rummage.Binary, "report", dir).CombinedOutput(); err != nil {
		return fmt.Errorf("rummage report: %w: %s", err, output)
	}
	build := time.Since(began)
	page, err := os.Stat(filepath.Join(dir, report.PageFile))
	if err != nil {
		return err
	}
	usable, err := timeToMap(ctx, dir)
	t := newTable("A large report; the goals are 15 s to build and 2 s until the map is drawn", "states", "transitions", "steps", "build s", "MB", "usable s")
	t.row(progress.States, progress.Transitions, progress.Actions, decimal(build.Seconds()), decimal(float64(page.Size())/1e6), format("%.2f", usable))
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

// pictured gives an app in memory screenshots.
type pictured struct {
	ui.Driver
	picture []byte
}

// Screenshot returns the picture with an ending of its own, which a decoder ignores.
func (d pictured) Screenshot(context.Context, *ui.Target) (ui.Picture, error) {
	return func() ([]byte, error) {
		return binary.LittleEndian.AppendUint64(bytes.Clone(d.picture), rand.Uint64()), nil
	}, nil
}

// noise returns a JPEG of about 45 kB, as a page's screenshot is.
func noise() []byte {
	picture, rng := image.NewGray(image.Rect(0, 0, 1280, 720)), rand.New(rand.NewPCG(1, 1))
	for i := range picture.Pix {
		if picture.Pix[i] = 0xf0; i < len(picture.Pix)/12 {
			picture.Pix[i] = uint8(rng.Uint32())
		}
	}
	var out bytes.Buffer
	_ = jpeg.Encode(&out, picture, nil) // A buffer takes all.
	return out.Bytes()
}
