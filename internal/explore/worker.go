package explore

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strconv"
	"time"

	"github.com/rummage-test/rummage/extend"
	"github.com/rummage-test/rummage/internal/guide"
	"github.com/rummage-test/rummage/internal/identity"
	"github.com/rummage-test/rummage/internal/model"
	"github.com/rummage-test/rummage/internal/offer"
	"github.com/rummage-test/rummage/internal/wait"
	"github.com/rummage-test/rummage/ui"
)

// A worker explores with one driver.
type worker struct {
	*crew
	number   int
	driver   *camera
	strategy extend.Strategy
	watcher  Watcher
	rng      *rand.Rand

	// here is what the driver shows. Its hash is empty when the next action must be a Restart.
	here sight
	// start is the observation that the last Restart led to.
	start string
	// last is the latest step, and amendments counts its corrections.
	last       model.Step
	move       extend.Move
	amendments int
	steps      int
	errand     errand
	habits     habits
	outage     outage
	retracing  retracing
	// measured is set once the driver has reported new code.
	measured bool
}

// A sight is an outcome with what the worker makes of it.
type sight struct {
	ui.Outcome
	noted  identity.Noted
	hash   string
	custom []guide.Action
}

// A move is an action that a worker has settled on.
type move struct {
	action ui.Action
	offer  offer.Offer
	pair   extend.Pair
	// toward is the observation that a jump aims for.
	toward string
	// first is set for the first try of a class.
	first bool
}

func (c *crew) newWorker(ctx context.Context) (*worker, error) {
	number, err := c.store.NewWorker(ctx)
	if err != nil {
		return nil, err
	}
	c.own.Store(strconv.Itoa(number), true)
	w := &worker{crew: c, number: number, strategy: c.NewStrategy(), rng: rand.New(rand.NewPCG(c.Seed, uint64(number)))}
	if c.NewWatcher != nil {
		w.watcher = c.NewWatcher(number)
	}
	driver, err := c.NewDriver(ctx, number)
	w.driver = newCamera(driver)
	return w, err
}

func (w *worker) close() {
	w.abandon()
	_ = w.driver.Close() // Nothing is lost if a driver that is going away complains.
}

func (w *worker) run(ctx context.Context) error {
	for ctx.Err() == nil {
		next, err := w.next(ctx)
		if err != nil {
			return err
		}
		if err := w.perform(ctx, next); err != nil {
			return err
		}
	}
	return w.outage.verdict()
}

// perform does a move, within the budget, and records what came of it.
func (w *worker) perform(ctx context.Context, m move) error {
	counts := m.action.Verb != ui.Restart
	if counts && w.Actions > 0 && w.budget.Add(1) > int64(w.Actions) {
		w.budget.Add(-1)
		return stop(StopActions)
	}
	// The wait for a screenshot is no part of the action's cost.
	driver := w.driver.ready()
	began := time.Now()
	answered := w.experience.send(w.here.Observation, m.offer)
	outcome, err := driver.Do(ctx, m.action)
	answered(outcome)
	if counts && err != nil {
		w.budget.Add(-1)
	}
	switch {
	case errors.Is(err, ui.ErrChanged):
		w.errand.expect, w.move.Again = nil, true
		return w.correct(ctx, outcome)
	case err != nil && !errors.Is(err, ui.ErrMissed):
		return w.recover(ctx, m, err)
	case counts && err == nil:
		w.actions.Add(1)
	}
	w.outage = outage{}
	return w.record(ctx, m, outcome, err != nil, time.Since(began))
}

// An outage is a stretch in which every action has failed.
type outage struct {
	since time.Time
	// failures counts those that were not the app's being away.
	failures int
}

const (
	// maxOutage outlasts a server's restart or redeployment.
	maxOutage = 30 * time.Second
	// lostAfter is how long the app must have been away at the run's end to count as lost.
	lostAfter   = 3 * time.Second
	retryEvery  = 250 * time.Millisecond
	maxFailures = 4
)

func (o outage) verdict() error {
	if !o.since.IsZero() && time.Since(o.since) > lostAfter {
		return stop(StopTargetLost)
	}
	return nil
}

// recover prepares a Restart after a failed action, or gives up.
func (w *worker) recover(ctx context.Context, m move, cause error) error {
	if ctx.Err() != nil {
		return nil
	}
	if err := w.store.Err(); err != nil {
		return err
	}
	if w.steps == 0 {
		return cause
	}
	if m.pair.Class > extend.Jump {
		w.targets.fail(m.pair.Class)
	}
	w.here = sight{}
	w.abandon()
	if w.outage.since.IsZero() {
		w.outage.since = time.Now()
	}
	if !errors.Is(cause, ui.ErrUnreachable) {
		if w.outage.failures++; w.outage.failures == maxFailures {
			return fmt.Errorf("worker %d cannot go on: %w", w.number, cause)
		}
	} else if time.Since(w.outage.since) > maxOutage {
		return stop(StopTargetLost)
	}
	_ = wait.For(ctx, retryEvery) // The worker's loop sees the context's end.
	return nil
}
