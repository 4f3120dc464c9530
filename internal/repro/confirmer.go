package repro

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/rummage-test/rummage/internal/finding"
	"github.com/rummage-test/rummage/internal/oracle"
	"github.com/rummage-test/rummage/internal/wait"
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
	// Afterwards holds all replays back until exploring has ended, unless Policy.FailFast must know their verdicts.
	Afterwards bool
	// Exclusive, if set, runs each piece of work while no worker anywhere acts. It implies Afterwards.
	Exclusive func(context.Context, func(context.Context) error) error
	// Quiet does the same for findings in a log that the workers write to as well.
	Quiet func(context.Context, func(context.Context) error) error

	mu        sync.Mutex
	jobs      []*job
	byID      map[string]*job
	exploring bool
	// budget is the time for replays, of which spent went into finished pieces of work.
	budget, spent time.Duration
	// resting counts the workers that are in GiveWay.
	resting int
	pieces  int
	reserve time.Duration
	began   time.Time
	// opens is when replays may begin beside exploring, and quietAgain when the workers may next be asked to wait.
	opens, quietAgain time.Time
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
	// Confirming and shrinking a finding of a quick app takes about this long.
	eachFinding = 2 * time.Second
	// Until one has been timed, a piece of work is taken to last this long.
	firstGuess = time.Second
	// Exploring finds most in its first seconds, and a fuller model has shorter
	// ways, so replays wait for half of the run or this long.
	longestHeadStart = 30 * time.Second
	// The replay of a request that hangs takes 13 s, and a few ways that miss may come first.
	hangReplay = 18 * time.Second
	// A replay is cut off when the budget is spent, but a very short run may have this much.
	leastBudget = 10 * time.Second
	// Nearly every step ends within this time.
	quietPatience = 1500 * time.Millisecond
	// Their product must fit in a time.Duration.
	unlimited, maxWorkers = 1000 * time.Hour, 1000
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

	funded, stopReplays := context.WithCancel(workCtx)
	defer stopReplays()
	go c.keepBudget(funded, stopReplays)

	var work sync.WaitGroup
	failures := make([]error, c.lanes()+1)
	for i := range failures {
		work.Go(func() {
			if failures[i] = c.lane(workCtx, funded); failures[i] != nil {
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

// GiveWay holds a worker back while a replay needs its place, so that the two do
// not slow each other down. Workers that keep all cores busy call it between steps.
func (c *Confirmer) GiveWay(ctx context.Context) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for c.resting < c.working() && ctx.Err() == nil {
		c.resting++
		c.mu.Unlock()
		_ = wait.For(ctx, lookForWork/4)
		c.mu.Lock()
		c.resting--
	}
}

// working counts the pieces of work that keep a core busy.
func (c *Confirmer) working() (n int) {
	for _, j := range c.jobs {
		if j.running != nil && !j.waits {
			n++
		}
	}
	return n
}

// used returns the workers' time that replays have had, with those under way.
func (c *Confirmer) used() time.Duration {
	used := c.spent
	for _, j := range c.jobs {
		if j.running != nil {
			used += c.cost(j)
		}
	}
	return used
}

// cost returns the workers' time that a job's current piece has taken.
func (c *Confirmer) cost(j *job) time.Duration {
	took := time.Since(j.started)
	switch {
	case j.quiet:
		return took * time.Duration(c.Workers)
	case j.waits:
		return 0 // No worker gives way to it.
	}
	return took
}

// keepBudget stops the replays that are under way when their time is spent.
func (c *Confirmer) keepBudget(ctx context.Context, stop func()) {
	for over := false; !over && wait.For(ctx, lookForWork) == nil; {
		c.mu.Lock()
		over = c.used() >= max(c.budget, leastBudget)
		c.mu.Unlock()
	}
	stop()
}

func (c *Confirmer) plan(ctx context.Context) {
	if deadline, ok := ctx.Deadline(); c.Deadline.IsZero() && ok {
		c.Deadline = deadline
	} else if c.Deadline.IsZero() {
		c.Deadline = time.Now().Add(unlimited)
	}
	c.byID, c.exploring, c.began = map[string]*job{}, true, time.Now()
	c.Workers = min(max(c.Workers, 1), maxWorkers)
	c.Afterwards = (c.Afterwards || c.Exclusive != nil) && !c.Policy.FailFast
	c.reserve = time.Until(c.Deadline) / 4
	c.budget = c.reserve * time.Duration(c.Workers)
	if c.opens = c.began; !c.Policy.FailFast {
		c.opens = c.began.Add(min(2*c.reserve, longestHeadStart))
	}
}

// lanes is how many replays may keep a core busy. One more may wait for a hang.
func (c *Confirmer) lanes() int {
	if c.Lab.Reset != nil || c.Exclusive != nil || c.Workers < lanes {
		return 1
	}
	return lanes
}

// watch keeps the jobs up to date while exploring goes on, and returns when it should stop.
func (c *Confirmer) watch(ctx context.Context) Cut {
	for wait.For(ctx, lookForWork) == nil && c.refresh(ctx, c.Collector.Load) == nil {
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

// failing reports whether a finding fails the run for good. Its first replay may show
// that it is none, and its last that it is flaky.
func (c *Confirmer) failing() bool {
	return slices.ContainsFunc(c.Collector.Findings(), func(f finding.Finding) bool {
		flaky := f
		flaky.Status = finding.Flaky
		return f.Tries > 0 && c.Policy.Fails(f) && (f.Settled || c.Policy.Fails(flaky))
	})
}

// needed estimates the time that the work still to do will take, up to what it may have.
func (c *Confirmer) needed() time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	pieces, waiting := 0, time.Duration(0)
	for _, j := range c.jobs {
		if s := j.queued(); s == confirming && (j.running != nil && j.waits || j.running == nil && j.Oracle == oracle.Hang) {
			if c.Afterwards {
				waiting = hangReplay
			}
		} else if s <= shrinking && (c.Afterwards || j.held || j.asked.IsZero()) {
			pieces += int(repeating - s)
			if c.Afterwards {
				pieces++
			}
		}
	}
	each := (c.spent + firstGuess) / time.Duration(c.pieces+1)
	// All workers stand still for this time.
	return min(waiting+time.Duration(pieces)*each/time.Duration(c.lanes()), c.reserve, (c.budget-c.used())/time.Duration(c.Workers))
}
