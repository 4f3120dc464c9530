package app

import (
	"context"
	"time"
)

// A finding takes about ten restarts, which a slower app has no time for.
const quickStart = 2 * time.Second

// RestartsQuickly reports whether Rummage runs the app's instances one by one, and
// can afford to restart one between replays.
func (p *Pool) RestartsQuickly() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.settings.Start != "" && len(p.settings.Targets) == 1 && len(p.running) > 0 && p.running[0].startup < quickStart
}

// Restart stops an instance that Rummage started, and starts it at the same address.
func (in *Instance) Restart(ctx context.Context) error {
	in.life.Lock()
	defer in.life.Unlock()
	return in.relaunch(ctx)
}

// relaunch needs the lock on the instance's life.
func (in *Instance) relaunch(ctx context.Context) error {
	// What the app logs meanwhile is no step's doing.
	defer in.journal.skip()
	in.process.Stop()
	err := in.launch(ctx)
	in.crashed = err != nil
	return err
}
