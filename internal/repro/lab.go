package repro

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/rummage-test/rummage/extend"
	"github.com/rummage-test/rummage/internal/finding"
	"github.com/rummage-test/rummage/ui"
)

// A Lab is where traces are replayed. With no Reset it is safe for concurrent use.
type Lab struct {
	// Stock returns a new driver that runs in real time, as a user's client would.
	// Only what it shows counts as reproduced.
	Stock func(context.Context) (ui.Driver, error)
	// Tuned returns a faster driver for trying out candidates. It may be nil.
	Tuned func(context.Context) (ui.Driver, error)
	// Reset gives the drivers' app fresh data. It may be nil.
	Reset func(context.Context) error
	// KeepsData is set if Reset may leave data behind, as restarting an app does.
	KeepsData bool
	// AlwaysFresh is set if each Restart gives the app fresh data, as it does a contained desktop app.
	AlwaysFresh bool
	NewOracle   func() extend.Oracle

	mu   sync.Mutex
	idle []ui.Driver
	// start is what the latest replay saw first.
	start atomic.Pointer[ui.Observation]
	// named holds the names that replays have given to data.
	named map[string]bool
	// fresh is set while nothing has written to the app since Reset.
	fresh bool
}

// Replay follows a trace in a fresh stock driver. OnStep, if not nil, is called
// before each step. An error means that the replay could not run.
func (l *Lab) Replay(ctx context.Context, trace *finding.Trace, onStep func(i int)) (*Result, error) {
	return l.stock(ctx, trace, manner{patient: true, loose: true, onStep: onStep})
}

// confirm is the replay that counts towards a finding's status.
func (l *Lab) confirm(ctx context.Context, trace *finding.Trace, pictures bool) (*Result, error) {
	return l.stock(ctx, trace, manner{patient: true, pictures: pictures})
}

func (l *Lab) stock(ctx context.Context, trace *finding.Trace, how manner) (*Result, error) {
	if err := l.refresh(ctx); err != nil {
		return nil, err
	}
	driver, err := l.Stock(ctx)
	if err != nil {
		return nil, err
	}
	defer func() { _ = driver.Close() }()
	return l.play(ctx, driver, trace, how)
}

// trial is the quick replay that tells whether a candidate is worth confirming.
func (l *Lab) trial(ctx context.Context, trace *finding.Trace, realTime bool) (*Result, error) {
	how := manner{skipping: true}
	if realTime || l.Tuned == nil {
		return l.stock(ctx, trace, how)
	}
	if err := l.refresh(ctx); err != nil {
		return nil, err
	}
	driver, err := l.borrow(ctx)
	if err != nil {
		return nil, err
	}
	defer func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.idle = append(l.idle, driver)
	}()
	return l.play(ctx, driver, trace, how)
}

// startPage returns what the app shows first, and replays no steps of a trace if it has to look.
func (l *Lab) startPage(ctx context.Context, trace *finding.Trace) (_ *ui.Observation, err error) {
	if l.start.Load() == nil {
		look := trace.With(nil)
		look.Fault.Late = false
		_, err = l.trial(ctx, look, false)
	}
	return l.start.Load(), err
}

func (l *Lab) borrow(ctx context.Context) (ui.Driver, error) {
	l.mu.Lock()
	if n := len(l.idle); n > 0 {
		defer l.mu.Unlock()
		driver := l.idle[n-1]
		l.idle = l.idle[:n-1]
		return driver, nil
	}
	l.mu.Unlock()
	return l.Tuned(ctx)
}

func (l *Lab) refresh(ctx context.Context) error {
	if l.Reset == nil || l.fresh {
		return nil
	}
	err := l.Reset(ctx)
	l.fresh = err == nil
	return err
}

func (l *Lab) play(ctx context.Context, driver ui.Driver, trace *finding.Trace, how manner) (*Result, error) {
	r := replay{manner: how, driver: driver, oracle: l.NewOracle(), trace: trace}
	if l.dirty() && trace.Makes != nil {
		swap := l.newNames(trace.Makes)
		r.trace = trace.With(swap.steps(trace.Steps))
		defer swap.result(&r.Result)
	}
	err := r.run(ctx)
	if r.start != nil {
		l.start.Store(r.start)
	}
	if l.Reset != nil && (r.wrote || err != nil) {
		l.fresh = false
	}
	return &r.Result, err
}

// dirty reports whether a replay may meet data that it did not make.
func (l *Lab) dirty() bool { return l.Reset == nil && !l.AlwaysFresh || l.KeepsData }

// distrust makes the next replay start with a Reset. A link can change data too,
// so a trace's first confirmation does not rely on having seen no write.
func (l *Lab) distrust() {
	if l.Reset != nil {
		l.fresh = false
	}
}

// Close closes the drivers that the lab has kept.
func (l *Lab) Close() (err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, driver := range l.idle {
		err = errors.Join(err, driver.Close())
	}
	l.idle = nil
	return err
}
