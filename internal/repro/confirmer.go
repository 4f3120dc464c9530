package repro

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/rummage-test/rummage/internal/finding"
	"github.com/rummage-test/rummage/internal/oracle"
)

// A Confirmer confirms and shrinks the findings of a run, within a quarter of the
// time that the run's workers have.
type Confirmer struct {
	Lab       *Lab
	Collector *finding.Collector
	// History may be nil. Only the trails that the collector kept are then used.
	History History
	Policy  finding.Policy
	Workers int
	// Deadline is the end of the run's time. If it is zero, the context's is used.
	Deadline time.Time
	// Afterwards holds all replays back until exploring has ended.
	Afterwards bool
	// Exclusive, if set, runs each piece of work while no worker anywhere acts. It implies Afterwards.
	Exclusive func(context.Context, func(context.Context) error) error

	mu        sync.Mutex
	jobs      []*job
	byID      map[string]*job
	exploring bool
	// budget is the time for replays, of which spent went into finished pieces of work.
	budget, spent time.Duration
	pieces        int
	reserve       time.Duration
}

// A Cut says why a Confirmer ended exploring early.
type Cut int

// The reasons.
const (
	NotCut Cut = iota
	// CutForTime left the last of the run's time to replays.
	CutForTime
	// CutByFinding is Policy.FailFast.
	CutByFinding
)

const (
	lookForWork = 100 * time.Millisecond
	// A fault met in the run's last moment may still be confirmed this long after it.
	grace = 2 * time.Second
	// After this long with one finding, the others get their turn.
	turn = 3 * time.Second
	// Asking another process's claim again sooner only loads the store.
	askAgain = time.Second
	// Two, so that waiting on a frozen page does not hold up all other findings.
	lanes = 2
	// Until one has been timed, a piece of work is taken to last this long.
	firstGuess = time.Second
	unlimited  = 1000 * time.Hour
)

// During runs explore, and works on its findings meanwhile and afterwards. It
// cancels explore's context when it needs the remaining time.
func (c *Confirmer) During(ctx context.Context, explore func(context.Context) error) (Cut, error) {
	c.plan(ctx)
	defer c.release()
	workCtx, stopWork := context.WithDeadline(ctx, c.Deadline.Add(grace))
	defer stopWork()
	exploreCtx, stopExploring := context.WithDeadline(workCtx, c.Deadline)
	defer stopExploring()

	var work sync.WaitGroup
	failures := make([]error, c.lanes())
	for i := range failures {
		work.Go(func() {
			if failures[i] = c.lane(workCtx); failures[i] != nil {
				stopWork()
			}
		})
	}
	cut := make(chan Cut, 1)
	go func() {
		cut <- c.watch(exploreCtx)
		stopExploring()
	}()
	err := explore(exploreCtx)
	stopExploring()
	reason := <-cut
	if reason != NotCut && errors.Is(err, context.Canceled) {
		err = nil
	}
	if err != nil && !errors.Is(err, context.DeadlineExceeded) || c.refresh(workCtx, c.Collector.Sync) != nil {
		stopWork()
	}
	c.mu.Lock()
	c.exploring = false
	c.mu.Unlock()
	work.Wait()
	for _, failure := range failures {
		if failure != nil {
			return reason, failure
		}
	}
	return reason, err
}

func (c *Confirmer) plan(ctx context.Context) {
	if deadline, ok := ctx.Deadline(); c.Deadline.IsZero() && ok {
		c.Deadline = deadline
	} else if c.Deadline.IsZero() {
		c.Deadline = time.Now().Add(unlimited)
	}
	c.byID, c.exploring = map[string]*job{}, true
	c.Afterwards = c.Afterwards || c.Exclusive != nil
	c.reserve = time.Until(c.Deadline) / 4
	c.budget = c.reserve * time.Duration(min(max(c.Workers, 1), 1000))
}

func (c *Confirmer) lanes() int {
	if c.Lab.Reset != nil || c.Workers < lanes {
		return 1
	}
	return lanes
}

// watch keeps the jobs up to date while exploring goes on, and returns when it should stop.
func (c *Confirmer) watch(ctx context.Context) Cut {
	for sleep(ctx, lookForWork) && c.refresh(ctx, c.Collector.Load) == nil {
		if c.Policy.FailFast && c.failing() {
			return CutByFinding
		}
		if time.Until(c.Deadline) < c.needed() {
			return CutForTime
		}
	}
	// A store that is lost ends exploring with its own error.
	<-ctx.Done()
	return NotCut
}

func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}

// failing reports whether a finding fails the run. Where it can, it waits for the
// first replay, which may show that the finding is none.
func (c *Confirmer) failing() bool {
	for _, f := range c.Collector.Findings() {
		if c.Policy.Fails(f) && (f.Tries > 0 || c.Afterwards && !oracle.Circumstantial(f.Oracle)) {
			return true
		}
	}
	return false
}

// needed estimates the time that the work still to do will take, up to what it may have.
func (c *Confirmer) needed() time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	pieces := 0
	for _, j := range c.jobs {
		if s := j.queued(); s <= shrinking && (c.Afterwards || j.held || j.asked.IsZero()) {
			pieces += int(repeating - s)
			if c.Afterwards {
				pieces++
			}
		}
	}
	each := (c.spent + firstGuess) / time.Duration(c.pieces+1)
	return min(time.Duration(pieces)*each/time.Duration(c.lanes()), c.reserve, c.budget-c.spent)
}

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

func (c *Confirmer) lane(ctx context.Context) error {
	for ctx.Err() == nil {
		j, more := c.next()
		if j == nil {
			if !more {
				break
			}
			sleep(ctx, lookForWork/4)
			continue
		}
		if err := c.work(ctx, j); err != nil && ctx.Err() == nil {
			return err
		}
	}
	return nil
}

// next takes the most urgent job, or reports whether one may still come.
func (c *Confirmer) next() (best *job, more bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.exploring && c.Afterwards {
		return nil, true
	}
	more = c.exploring
	for _, j := range c.jobs {
		more = more || j.running != nil
		if j.running != nil || !c.affords(j.queued()) || !j.held && time.Since(j.asked) < askAgain {
			continue
		}
		if best == nil || j.before(best) {
			best = j
		}
	}
	if best != nil {
		s := best.stage()
		best.running = &s
	}
	return best, more
}

// before orders jobs by stage, and within one puts first what is new and cheap.
func (j *job) before(other *job) bool {
	switch {
	case j.Accepted != other.Accepted:
		return other.Accepted
	case j.stage() != other.stage():
		return j.stage() < other.stage()
	case (j.Oracle == oracle.Log) != (other.Oracle == oracle.Log):
		return other.Oracle == oracle.Log
	}
	return j.spent < other.spent
}

// affords reports whether there is time for work of a stage. While exploring goes
// on, part of the budget is kept for the findings that are still to come.
func (c *Confirmer) affords(s stage) bool {
	switch {
	case s == done || s != confirming && time.Now().After(c.Deadline):
		return false
	case !c.exploring || s == confirming:
		return c.spent < c.budget
	case s == shrinking:
		return c.spent < c.budget*4/5
	}
	return c.spent < c.budget/2
}

// pause returns the test by which a piece of work learns that it should stop.
func (c *Confirmer) pause(j *job) func() bool {
	start := time.Now()
	return func() bool {
		c.mu.Lock()
		defer c.mu.Unlock()
		if took := time.Since(start); took > turn || c.spent+took > c.budget || time.Now().After(c.Deadline) {
			return true
		}
		for _, other := range c.jobs {
			if *j.running == shrinking && other.running == nil && other.asked.IsZero() && other.queued() == confirming && !other.Accepted {
				return true
			}
		}
		return false
	}
}

// work claims a job and does its next piece.
func (c *Confirmer) work(ctx context.Context, j *job) error {
	start, held := time.Now(), j.held
	defer func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		j.running, j.held, j.asked = nil, held, start
		if held {
			took := time.Since(start)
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
	if c.Exclusive == nil {
		err = c.advance(ctx, j)
	} else {
		err = c.Exclusive(ctx, func(ctx context.Context) error {
			c.Lab.distrust()
			return c.advance(ctx, j)
		})
	}
	if errors.Is(err, oracle.ErrBroken) || ctx.Err() != nil {
		return err
	}
	if err != nil {
		j.failures++
		j.Why = "the replay could not run: " + err.Error()
	}
	pictures := j.pictures
	j.pictures = nil
	return c.Collector.Update(ctx, &j.Finding, pictures)
}

func (c *Confirmer) advance(ctx context.Context, j *job) error {
	switch j.stage() {
	case shrinking:
		return j.shrink(ctx, c.pause(j))
	case repeating:
		return j.repeat(ctx)
	}
	return j.find(ctx, c.Collector.Trail(j.ID), c.pause(j))
}

func (c *Confirmer) release() {
	for _, j := range c.jobs {
		if j.held {
			c.Collector.Release(j.ID)
		}
	}
	_ = c.Lab.Close() // The findings are in the store, and no longer need the drivers.
}
