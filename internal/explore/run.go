// Package explore runs the workers: each chooses an action, performs it, and
// writes the step to the log that they all share.
package explore

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/rummage-test/rummage/extend"
	"github.com/rummage-test/rummage/internal/guide"
	"github.com/rummage-test/rummage/internal/identity"
	"github.com/rummage-test/rummage/internal/input"
	"github.com/rummage-test/rummage/internal/model"
	"github.com/rummage-test/rummage/internal/store"
	"github.com/rummage-test/rummage/ui"
)

// The reasons why exploring stops.
const (
	StopTime        = "time"
	StopActions     = "actions"
	StopComplete    = "complete"
	StopInterrupted = "interrupted"
	StopTargetLost  = "target-lost"
)

// Config says how to explore.
type Config struct {
	Workers int
	Seed    uint64
	// Actions bounds the actions of this process, unless it is 0.
	Actions int
	// SequenceActions, unless it is 0, is how many actions lie between two
	// restarts. Sequences then bounds the sequences of this process.
	Sequences, SequenceActions int
	// StopAtComplete ends the run when every action within reach has been tried.
	StopAtComplete bool
	NoScreenshots  bool
	NewStrategy    func() extend.Strategy
	NewDriver      func(ctx context.Context, worker int) (ui.Driver, error)
	// NewWatcher, Guide and Reset may be nil. Reset runs between sequences.
	NewWatcher func(worker int) Watcher
	Guide      *guide.Guide
	Reset      func(ctx context.Context) error
	// Legacy, unless it is nil, is checked before the strategy is asked.
	Legacy *Legacy
}

// repeatable reports whether the seed must give the same run again, so that no
// choice may depend on time.
func (c *Config) repeatable() bool {
	return c.Workers == 1 && (c.Actions > 0 || c.Sequences > 0)
}

// A Watcher sees each step of one worker, once the model has it. A step whose
// outcome changed later is shown again, with the verb Observe. An error ends the run.
type Watcher interface {
	Step(ctx context.Context, id model.StepID, step extend.Step) error
}

// A Run is a store's log, folded, and the means to add to it.
type Run struct {
	*journal
	targets *targets
	// actions counts those of this process.
	actions atomic.Int64
}

// Open folds what a store holds under the given identity.
func Open(ctx context.Context, st *store.Store, settings identity.Settings) (*Run, error) {
	j, err := openJournal(ctx, st, settings)
	if err != nil {
		return nil, err
	}
	return &Run{journal: j, targets: newTargets(st)}, nil
}

// Model returns the run's model.
func (r *Run) Model() *model.Model { return r.model }

// Progress is a run in figures. Actions are this process's, and the rest is shared.
type Progress struct{ Actions, States, Transitions, Unvisited int }

// Progress returns the run's figures.
func (r *Run) Progress() Progress {
	size := r.model.Size()
	return Progress{int(r.actions.Load()), size.States, size.Transitions, size.Unvisited}
}

// A crew is the workers of one call of Explore, and what they share.
type crew struct {
	*Run
	Config
	filler     *input.Filler
	experience *experience
	copies     copies
	// budget counts the actions that have been started, and sequences the sequences.
	budget, sequences atomic.Int64

	// halves holds the states of split screens that have had their screenshot.
	halves sync.Map

	once   sync.Once
	reason string
}

// stop is a worker's reason to end, where that is no error.
type stop string

func (s stop) Error() string { return string(s) }

// Explore runs workers until one of the config's bounds or the context's end,
// and returns the reason. The log is flushed by then.
func (r *Run) Explore(ctx context.Context, config Config) (string, error) {
	c := &crew{Run: r, Config: config, experience: newExperience(), filler: input.NewFiller(config.Guide.Values())}
	c.Legacy = cmp.Or(c.Legacy, &Legacy{})
	r.adoptRecipes(c.filler)
	group, working := errgroup.WithContext(ctx)
	following, stopFollowing := context.WithCancel(ctx)
	followed := make(chan struct{})
	go func() {
		defer close(followed)
		r.follow(following, r.targets)
	}()
	for range config.Workers {
		group.Go(func() error { return c.work(working) })
	}
	err := group.Wait()
	stopFollowing()
	<-followed
	if err == nil {
		err = r.finish(ctx)
	}
	switch {
	case errors.Is(ctx.Err(), context.Canceled) && c.reason != StopTargetLost:
		return StopInterrupted, err
	case c.reason != "":
		return c.reason, err
	}
	return StopTime, err
}

// work runs one worker. It returns only the errors that must end the others too.
func (c *crew) work(ctx context.Context) error {
	w, err := c.newWorker(ctx)
	if err == nil {
		defer w.close()
		err = w.run(ctx)
	}
	var reason stop
	if errors.As(err, &reason) {
		c.once.Do(func() { c.reason = string(reason) })
		return nil
	}
	if ctx.Err() != nil {
		return nil
	}
	return err
}
