package repro

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/rummage-test/rummage/internal/oracle"
	"github.com/rummage-test/rummage/internal/wait"
)

// refresh gives each finding a job, and each job that is at rest its latest finding.
func (c *Confirmer) refresh(ctx context.Context, load func(context.Context) error) error {
	if err := load(ctx); err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, j := range c.jobs {
		j.listed = false
	}
	for _, f := range c.Collector.Suspects() {
		j := c.byID[f.ID]
		if j == nil {
			j = &job{lab: c.Lab, history: c.History}
			c.byID[f.ID], c.jobs = j, append(c.jobs, j)
		}
		if j.listed = true; j.running == nil {
			j.Finding = f
		}
	}
	return nil
}

// queued is stage for the scheduler, which must not read a job that is being worked on.
func (j *job) queued() stage {
	switch {
	case j.running != nil:
		return *j.running
	case !j.listed:
		return done
	}
	return j.stage()
}

// lane does one piece of work after another. Funded ends when the budget is spent.
func (c *Confirmer) lane(ctx, funded context.Context) error {
	for ctx.Err() == nil {
		j, more := c.next()
		if j == nil {
			if !more {
				break
			}
			_ = wait.For(ctx, lookForWork/4)
			continue
		}
		piece := funded
		if j.waits {
			piece = ctx
		}
		if err := c.work(piece, j); err != nil && piece.Err() == nil {
			return err
		}
	}
	return nil
}

// next takes the most urgent job, or reports whether one may still come.
func (c *Confirmer) next() (best *job, more bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.exploring && (c.Afterwards || time.Now().Before(c.opens)) {
		return nil, true
	}
	more = c.exploring
	var hang *job
	for _, j := range c.jobs {
		more = more || j.running != nil
		if j.running != nil || !c.due(j) || !j.held && time.Since(j.asked) < askAgain {
			continue
		}
		if j.Oracle == oracle.Hang {
			hang = cmp.Or(hang, j)
		} else if best == nil || j.before(best) {
			best = j
		}
	}
	// Where replays take turns, waiting out a hang must not keep the others from theirs.
	if hang != nil && (best == nil || c.Lab.Reset == nil) {
		best = hang
	}
	if best == nil || !c.hasRoom(best) {
		return nil, more
	}
	s := best.stage()
	best.hurried = c.pressed()
	best.running, best.started, best.quiet, best.waits = &s, time.Now(), c.needsQuiet(best) || c.Exclusive != nil && c.exploring, best.Oracle == oracle.Hang
	return best, more
}

// pressed reports whether the time that is left may not do to confirm and shrink all findings.
func (c *Confirmer) pressed() bool {
	var needed time.Duration
	for _, j := range c.jobs {
		if j.queued() <= shrinking {
			needed += eachFinding
		}
	}
	return c.used()+needed > c.budget
}

// due reports whether it is time for a job. A hang waits for the run's end, since it may stall the
// workers again. Only one is under way at a time, so that none waits behind another.
func (c *Confirmer) due(j *job) bool {
	if j.stage() == repeating && slices.ContainsFunc(c.jobs, (*job).promising) {
		return false
	}
	if j.Oracle != oracle.Hang {
		return c.affords(j.urgency()) && (!c.needsQuiet(j) || !c.exploring || time.Now().After(c.quietAgain))
	}
	return j.queued() == confirming && (!c.exploring || c.Policy.FailFast || time.Until(c.Deadline) < hangReplay) &&
		!slices.ContainsFunc(c.jobs, func(other *job) bool { return other.running != nil && other.waits })
}

// promising reports whether a job is being confirmed or shrunk and may soon be done.
// Further replays of other findings would spend the time that it needs.
func (j *job) promising() bool {
	return j.running != nil && *j.running <= shrinking && !j.waits && j.spent < 2*turn
}

// hasRoom reports whether a job can begin beside those under way. Work that needs
// quiet would only hold up the others, or wait for them.
func (c *Confirmer) hasRoom(j *job) bool {
	alone := c.Lab.Reset != nil || c.needsQuiet(j)
	return (j.Oracle == oracle.Hang || c.working() < c.lanes()) &&
		!slices.ContainsFunc(c.jobs, func(other *job) bool { return other.running != nil && (alone || other.quiet) })
}

// before orders jobs by stage, and within one puts first what is new and cheap.
func (j *job) before(other *job) bool {
	switch {
	case j.Accepted != other.Accepted:
		return other.Accepted
	case j.urgency() != other.urgency():
		return j.urgency() < other.urgency()
	case (j.stage() == repeating) != (other.stage() == repeating):
		return other.stage() == repeating
	case (j.Oracle == oracle.Log) != (other.Oracle == oracle.Log):
		return other.Oracle == oracle.Log
	case j.stage() != other.stage():
		return j.stage() < other.stage()
	case j.stage() == shrinking && (j.Trace.Lacks == nil) != (other.Trace.Lacks == nil):
		return j.Trace.Lacks != nil
	case j.stage() == shrinking && (j.Trace.Len() > fewSteps) != (other.Trace.Len() > fewSteps):
		return j.Trace.Len() > fewSteps
	case j.turns != other.turns && j.stage() == shrinking:
		return j.turns < other.turns // The first turn gains most.
	}
	return j.spent < other.spent
}

// urgency is the stage by which a job gets its time. A log can give many findings,
// which must not use up the time of those that users see, and nor must a long search
// use up that of later ones. A finding's pictures matter more than its third replay.
func (j *job) urgency() stage {
	s := j.queued()
	if j.running == nil && (s == confirming && (j.Oracle == oracle.Log || j.spent > turn && j.Oracle != oracle.Hang) || s == repeating && j.Pictures == nil) {
		return shrinking
	}
	return s
}

// affords reports whether there is time for work of a stage. While exploring goes
// on, all but first confirmations use only what the workers have earned so far,
// which keeps the rest for findings that are still to come.
func (c *Confirmer) affords(s stage) bool {
	switch {
	case s == done || s != confirming && time.Now().After(c.Deadline):
		return false
	case !c.exploring || s == confirming:
		return c.used() < c.budget
	}
	earned := time.Since(c.began) * time.Duration(c.Workers) / 4
	return c.used() < earned*4/5 || s == shrinking && c.used() < earned
}

// pause returns the test by which a piece of work learns that it should stop. It
// gives way to a finding that has had no turn, since most need only one short replay.
func (c *Confirmer) pause() func() bool {
	start := time.Now()
	return func() bool {
		c.mu.Lock()
		defer c.mu.Unlock()
		// What has been gained so far still needs its replay in the stock driver.
		if time.Since(start) > turn || c.used()+firstGuess > c.budget || time.Now().After(c.Deadline) {
			return true
		}
		for _, other := range c.jobs {
			if other.running == nil && other.asked.IsZero() && other.urgency() == confirming && !other.Accepted && other.Oracle != oracle.Hang {
				return true
			}
		}
		return false
	}
}

// work claims a job and does its next piece.
func (c *Confirmer) work(ctx context.Context, j *job) error {
	held := j.held
	defer func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		j.running, j.held, j.asked = nil, held, j.started
		if held {
			took := c.cost(j)
			j.spent, c.spent, c.pieces = j.spent+took, c.spent+took, c.pieces+1
		}
	}()
	var err error
	if !held {
		if held, err = c.Collector.Claim(ctx, j.ID); err != nil || !held {
			return err
		}
	}
	// Another process may have done the work before the claim was won.
	for _, f := range c.Collector.Suspects() {
		if f.ID == j.ID {
			j.Finding = f
		}
	}
	if j.stage() == done {
		return nil
	}
	switch {
	case c.Exclusive != nil:
		err = c.Exclusive(ctx, func(ctx context.Context) error {
			c.Lab.distrust()
			return c.advance(ctx, j)
		})
	case j.quiet:
		if err = c.advanceInQuiet(ctx, j); errors.Is(err, errNoQuiet) {
			return nil
		}
	default:
		err = c.advance(ctx, j)
	}
	if errors.Is(err, oracle.ErrBroken) || ctx.Err() != nil {
		return err
	}
	if err != nil {
		j.failures++
		j.Why = "the replay could not run: " + err.Error()
	}
	pictures := finish(j.pictures)
	j.rest()
	return c.Collector.Update(ctx, &j.Finding, pictures)
}

var errNoQuiet = errors.New("a worker's step has not ended")

// advanceInQuiet gives up if the workers do not all come to rest soon. Those that
// have would otherwise wait for one whose request hangs.
func (c *Confirmer) advanceInQuiet(ctx context.Context, j *job) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	timer := time.AfterFunc(quietPatience, cancel)
	defer timer.Stop()
	began := false
	err := c.Quiet(ctx, func(ctx context.Context) error {
		if began = timer.Stop(); !began {
			return errNoQuiet
		}
		return c.advance(ctx, j)
	})
	if began || ctx.Err() == nil && !errors.Is(err, errNoQuiet) {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.quietAgain = time.Now().Add(hangReplay * 2 / 3)
	return errNoQuiet
}

func (c *Confirmer) needsQuiet(j *job) bool { return c.Quiet != nil && j.Oracle == oracle.Log }

func (c *Confirmer) advance(ctx context.Context, j *job) error {
	switch j.stage() {
	case shrinking:
		return j.shrink(ctx, c.pause())
	case repeating:
		return j.repeat(ctx)
	}
	return j.find(ctx, c.Collector.Trail(j.ID), c.pause)
}

func (c *Confirmer) release() {
	for _, j := range c.jobs {
		if j.held {
			c.Collector.Release(j.ID)
		}
	}
	_ = c.Lab.Close() // The findings are in the store, and no longer need the drivers.
}
