package main

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"image"
	"image/jpeg"
	"math/rand/v2"
	"time"

	"github.com/rummage-test/rummage/extend"
	"github.com/rummage-test/rummage/internal/driver/memory"
	"github.com/rummage-test/rummage/internal/explore"
	"github.com/rummage-test/rummage/internal/finding"
	"github.com/rummage-test/rummage/internal/identity"
	"github.com/rummage-test/rummage/internal/model"
	"github.com/rummage-test/rummage/internal/oracle"
	"github.com/rummage-test/rummage/internal/outdir"
	"github.com/rummage-test/rummage/internal/store"
	"github.com/rummage-test/rummage/internal/stored"
	"github.com/rummage-test/rummage/internal/strategy"
	"github.com/rummage-test/rummage/ui"
)

// withRun opens the run in a store for as long as use takes.
func withRun(ctx context.Context, location string, use func(*store.Store, *explore.Run) error) error {
	st, err := store.Open(ctx, location, "")
	if err != nil {
		return err
	}
	run, err := explore.Open(ctx, st, identity.Settings{})
	if err == nil {
		err = use(st, run)
	}
	return errors.Join(err, st.Close())
}

// record explores into a new run's folder, and collects findings if judge is set.
func record(ctx context.Context, dir, strategyName string, config explore.Config, limit time.Duration, judge bool) (progress explore.Progress, err error) {
	const target = "http://localhost"
	folder, err1 := outdir.Create(dir)
	oracles, err2 := oracle.New(oracle.Settings{})
	config.NewStrategy, err = strategy.New(strategyName, strategy.Settings{})
	if err := errors.Join(err, err1, err2); err != nil {
		return progress, err
	}
	err = withRun(ctx, folder.Store(), func(st *store.Store, run *explore.Run) error {
		if err := stored.Join(ctx, st, target, identity.Settings{}); err != nil {
			return err
		}
		if judge {
			collector := finding.NewCollector(st, finding.Options{Target: target, NewOracle: oracles.NewOracle})
			config.NewWatcher = func(worker int) explore.Watcher { return watcher{collector.Watcher(worker)} }
		}
		ctx, cancel := context.WithTimeout(ctx, limit)
		defer cancel()
		_, err := run.Explore(ctx, config)
		progress = run.Progress()
		return err
	})
	return progress, err
}

type watcher struct{ *finding.Watcher }

func (w watcher) Step(ctx context.Context, id model.StepID, step extend.Step) error {
	return w.Watcher.Step(ctx, id.Seq, step)
}

// generatedApp returns an app in memory. As in a real one, a screen has a few
// dozen controls and a route a few dozen screens.
func generatedApp(screens int) *memory.App {
	const controlsPerScreen, screensPerRoute = 30, 20
	app := memory.Generate(screens, screens*controlsPerScreen, 1)
	for i := range app.Screens {
		app.Screens[i].Location = "/" + memory.Word(i%max(1, screens/screensPerRoute))
	}
	return app
}

// recordGenerated takes random steps in an app in memory, with a picture of each state.
func recordGenerated(ctx context.Context, dir string, app *memory.App, steps int, judge bool) (explore.Progress, error) {
	picture := noise()
	return record(ctx, dir, "random", explore.Config{Workers: 2, Actions: steps, NewDriver: func(context.Context, int) (ui.Driver, error) {
		return pictured{memory.New(app), picture}, nil
	}}, time.Hour, judge)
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
