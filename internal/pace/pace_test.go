package pace

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/rummage-test/rummage/internal/store"
	"github.com/rummage-test/rummage/ui"
)

// answering is a driver whose every step has the same events.
type answering struct {
	ui.Driver
	events []ui.Event
}

func (d answering) Do(context.Context, ui.Action) (ui.Outcome, error) {
	return ui.Outcome{Events: d.events}, nil
}

func answer(status int, retryAfter time.Duration) []ui.Event {
	return []ui.Event{{Kind: ui.Response, Exchange: &ui.Exchange{Status: status, RetryAfter: retryAfter}}}
}

// twoProcesses returns two connections to one run.
func twoProcesses(t *testing.T) (stores [2]*store.Store) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "run.db")
	for i := range stores {
		st, err := store.Open(t.Context(), path, "")
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = st.Close() })
		stores[i] = st
	}
	return stores
}

func click(ctx context.Context, t *testing.T, driver ui.Driver) {
	if _, err := driver.Do(ctx, ui.Action{Verb: ui.Click}); err != nil {
		t.Error(err)
	}
}

func TestRateHoldsAcrossProcesses(t *testing.T) {
	stores := twoProcesses(t)
	start := time.Now()
	var workers sync.WaitGroup
	for worker := range 4 {
		driver := New(stores[worker%2], 20).Wrap(answering{})
		workers.Go(func() {
			for range 5 {
				click(t.Context(), t, driver)
			}
		})
	}
	workers.Wait()
	if took := time.Since(start); took < 940*time.Millisecond {
		t.Errorf("20 actions at 20 a second took %v", took)
	}
}

func TestRetryAfterHoldsAcrossProcesses(t *testing.T) {
	stores := twoProcesses(t)
	start := time.Now()
	click(t.Context(), t, New(stores[0], 0).Wrap(answering{events: answer(429, time.Second)}))
	var workers sync.WaitGroup
	for i, st := range stores {
		workers.Go(func() {
			click(t.Context(), t, New(st, 0).Wrap(answering{}))
			if took := time.Since(start); took < 990*time.Millisecond {
				t.Errorf("process %d acted after %v", i, took)
			}
		})
	}
	workers.Wait()
}

func TestOnlyItsOwnActionsPassDuringExclusive(t *testing.T) {
	stores := twoProcesses(t)
	err := stores[0].Exclusive(t.Context(), func(ctx context.Context) error {
		click(ctx, t, New(stores[0], 0).Wrap(answering{}))
		for i, st := range stores {
			brief, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
			if _, err := New(st, 0).Wrap(answering{}).Do(brief, ui.Action{}); !errors.Is(err, context.DeadlineExceeded) {
				t.Errorf("an action of process %d: %v", i, err)
			}
			cancel()
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestBackOffDoublesAndRecovers(t *testing.T) {
	p, now := New(nil, 0), time.Unix(0, 0)
	var pauses []time.Duration
	refuse := func(events []ui.Event) {
		now = now.Add(time.Minute)
		pauses = append(pauses, p.backOff(now, events))
	}
	refuse(answer(500, 0))
	refuse([]ui.Event{{Kind: ui.Response, Foreign: true, Exchange: &ui.Exchange{Status: 429}}})
	refuse(answer(429, 0))
	pauses = append(pauses, p.backOff(now, answer(429, 0))) // another worker, at the same time
	refuse(answer(503, 0))
	refuse(answer(503, 0))
	refuse(answer(503, 7*time.Second))
	refuse(answer(503, 24*time.Hour))
	for range 3 * stepsToRecover {
		p.backOff(now, nil)
	}
	refuse(answer(429, 0))
	want := []time.Duration{0, 0, firstPause, 0, 2 * firstPause, 4 * firstPause, 7 * time.Second, longestRetryAfter, firstPause}
	if !slices.Equal(pauses, want) {
		t.Errorf("got %v, want %v", pauses, want)
	}
}
