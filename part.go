package rummage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/rummage-test/rummage/internal/finding"
	"github.com/rummage-test/rummage/internal/hint"
	"github.com/rummage-test/rummage/internal/outdir"
	"github.com/rummage-test/rummage/internal/stored"
)

// Smooth enough for the eye, and too seldom to cost anything.
const progressEvery = 200 * time.Millisecond

// A part is one process's share in a run, whether that explores an app or walks a chart.
type part struct {
	*App
	dir       *outdir.Dir
	began     time.Time
	limit     time.Duration
	collector *finding.Collector
}

func newPart(a *App, began time.Time) part {
	return part{App: a, began: began, limit: cmp.Or(a.options.Time, DefaultTime)}
}

func (p *part) deadline() time.Time { return p.began.Add(p.limit) }

// open takes a folder, starts the app and the store, and joins the run. After an error, nothing is left of them.
func (p *part) open(ctx context.Context, start func(ctx context.Context, storeAt string) error, join func(context.Context) error) (err error) {
	ctx, cancel := context.WithDeadline(ctx, p.deadline())
	defer cancel()
	if p.dir == nil {
		if p.dir, err = outdir.Create(p.options.Out); err != nil {
			return p.redact(err)
		}
	}
	if err = start(ctx, cmp.Or(p.options.Store, p.dir.Store())); err == nil {
		if err = join(ctx); err != nil {
			_ = p.Close() // The first error says more.
		}
	}
	if err != nil {
		p.dir.Abandon()
	}
	return p.redact(p.outOfTime(err))
}

func (p *part) outOfTime(err error) error {
	if errors.Is(err, context.DeadlineExceeded) {
		return hint.Add(fmt.Errorf("the time of %s was up before the run began", p.limit), "Raise --time.")
	}
	return err
}

// enter enters the run on a target in the store, and reads the findings that it holds so far.
func (p *part) enter(ctx context.Context, target string, options finding.Options) (err error) {
	if err := stored.Join(ctx, p.store, target, p.options.Identity); err != nil {
		return err
	}
	if err := p.dir.Mark(p.store); err != nil {
		return err
	}
	// Replays start from the reset data, so the run must too.
	if err := p.resetOnce(ctx, "start"); err != nil {
		return err
	}
	if options.Baseline, err = p.options.Load(); err != nil {
		return err
	}
	p.collector = finding.NewCollector(p.store, options)
	return p.collector.Load(ctx)
}

// showProgress reports progress until the function that it returns is called.
func (p *part) showProgress(counts func() Progress) (stop func()) {
	if p.options.Progress == nil {
		return func() {}
	}
	done := make(chan struct{})
	go func() {
		for ticks := time.Tick(progressEvery); ; {
			select {
			case <-done:
				return
			case <-ticks:
			}
			progress := counts()
			progress.Elapsed, progress.Limit = time.Since(p.began), p.limit
			for _, f := range p.collector.Findings() {
				progress.Findings = append(progress.Findings, Finding{ID: f.ID, Oracle: f.Oracle, Message: f.Message})
			}
			p.options.Progress(progress)
		}
	}()
	return func() { done <- struct{}{} }
}
