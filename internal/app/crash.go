package app

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/rummage-test/rummage/ui"
)

// A client sees its connection drop a moment before the server's port closes. On a
// busy machine the process is gone only a good while after that.
const closingTime, dyingTime = 100 * time.Millisecond, time.Second

// supervised is a driver on an instance that Rummage started. The step that ends
// the instance's process gets a Crash event, and the next Restart starts it again.
type supervised struct {
	ui.Driver
	instance *Instance
}

// Do implements ui.Driver.
func (d supervised) Do(ctx context.Context, action ui.Action) (ui.Outcome, error) {
	if action.Verb == ui.Restart {
		if err := d.instance.revive(ctx); err != nil {
			return ui.Outcome{}, fmt.Errorf("%w: %w", ui.ErrUnreachable, err)
		}
	}
	outcome, err := d.Driver.Do(ctx, action)
	unanswered := errors.Is(err, ui.ErrUnreachable) || slices.ContainsFunc(outcome.Events, func(e ui.Event) bool {
		return e.Kind == ui.Response && !e.Foreign && e.Exchange.Status == 0 && e.Exchange.Failure != "aborted"
	})
	if !unanswered {
		return outcome, err
	}
	message := d.instance.noticeCrash(ctx)
	if message == "" {
		return outcome, err
	}
	return ui.Outcome{Observation: new(ui.Observation), Events: []ui.Event{{Kind: ui.Crash, Message: message}}}, nil
}

// noticeCrash says how the instance's process ended, if it has and took the app with it.
func (in *Instance) noticeCrash(ctx context.Context) string {
	in.life.Lock()
	defer in.life.Unlock()
	endsWithin := func(patience time.Duration) bool {
		select {
		case <-in.process.Done():
			return true
		case <-time.After(patience):
			return false
		}
	}
	endsWithin(closingTime)
	if in.stopped || reach(ctx, in.Target, true) == nil || ctx.Err() != nil || !endsWithin(dyingTime) {
		return ""
	}
	in.crashed = true
	if err := in.process.Err(); err != nil {
		return "its process ended with " + err.Error()
	}
	return "its process ended"
}

// revive starts an instance again whose crash has been reported.
func (in *Instance) revive(ctx context.Context) error {
	in.life.Lock()
	defer in.life.Unlock()
	if !in.crashed || in.stopped {
		return nil
	}
	return in.relaunch(ctx)
}
