package rummage

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"slices"
	"time"

	"github.com/rummage-test/rummage/internal/store"
)

// resetKind is the kind of the log's records of resets.
const resetKind = "reset"

// Reset restores the app's data, while no driver of the run acts in any process.
// It does nothing if the options have no Reset.
func (a *App) Reset(ctx context.Context) error { return a.resetOnce(ctx, rand.Text()) }

// resetOnce resets the app, unless the run's log has a reset under this key.
func (a *App) resetOnce(ctx context.Context, key string) error {
	if a.options.Reset == "" {
		return nil
	}
	return a.store.Exclusive(ctx, func(ctx context.Context) error {
		body, err := json.Marshal(map[string]any{"at": time.Now().UnixMilli(), "id": rand.Text()})
		if err != nil {
			return err
		}
		first, err := a.store.Decide(ctx, store.Record{Kind: resetKind, Key: key, Body: body})
		if err != nil || !slices.Equal(first.Body, body) {
			return err
		}
		return a.pool.Reset(ctx)
	})
}

// resetsApart reports whether the replays' data can be reset while workers go on.
func (a *App) resetsApart() bool { return a.replaysApart() && a.pool.ResetsApart() }

// resetReplay restores the data of the instance for replays.
func (a *App) resetReplay(ctx context.Context) error {
	if !a.resetsApart() {
		return a.Reset(ctx)
	}
	instance, err := a.replayInstance(ctx)
	if err != nil {
		return err
	}
	return instance.Reset(ctx)
}
