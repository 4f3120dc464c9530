package store_test

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rummage-test/rummage/internal/store"
)

func TestOneWorkerWinsEachClaim(t *testing.T) {
	onBoth(t, func(t *testing.T, location string) {
		stores := []*store.Store{open(t, location), open(t, location), open(t, location)}
		var winners [40]atomic.Int32
		var racers sync.WaitGroup
		for worker := range 6 {
			racers.Go(func() {
				for key := range winners {
					if must(stores[worker%3].Claim(t.Context(), "\x00"+strconv.Itoa(key), worker)) {
						winners[key].Add(1)
					}
				}
			})
		}
		racers.Wait()
		for key := range winners {
			if n := winners[key].Load(); n != 1 {
				t.Errorf("%d workers hold key %d", n, key)
			}
		}
		if held := must(stores[0].Held(t.Context())); len(held) != len(winners) || held[0] != "\x000" {
			t.Errorf("held: %q", held)
		}
	})
}

func TestLeasesEnd(t *testing.T) {
	onBoth(t, func(t *testing.T, location string) {
		ctx := t.Context()
		a, b := open(t, location), open(t, location)
		for _, key := range []string{"again", "again", "released", "stepped", "closed"} {
			if !must(a.Claim(ctx, key, 0)) {
				t.Fatalf("cannot claim %s", key)
			}
		}
		a.Release("again")
		if !must(a.Claim(ctx, "again", 1)) {
			t.Error("a released key is not free at once in its own process")
		}
		a.Release("released")
		a.Append(store.Record{Kind: "step", Key: "0", Lease: "stepped"})
		if held := must(a.Held(ctx)); !slices.Equal(held, []string{"again", "closed"}) {
			t.Errorf("held: %q", held)
		}
		check(t, a.Flush(ctx))
		if must(b.Claim(ctx, "again", 2)) {
			t.Error("the release of an earlier claim ended a later one")
		}
		if !must(b.Claim(ctx, "released", 2)) {
			t.Error("a released key is not free")
		}
		eventually(t, "the step's key is free", func() bool { return must(b.Claim(ctx, "stepped", 2)) })
		check(t, a.Close())
		if !must(b.Claim(ctx, "closed", 2)) {
			t.Error("Close kept a lease")
		}
	})
}

func TestLeasesLastAsLongAsTheirProcess(t *testing.T) {
	onBoth(t, func(t *testing.T, location string) {
		const leaseTime = 1500 * time.Millisecond
		a, b := open(t, location, store.WithLeaseTime(leaseTime)), open(t, location)
		must(a.Claim(t.Context(), "key", 0))
		must(a.Step(t.Context()))
		time.Sleep(leaseTime + leaseTime/4)
		eventually(t, "the lease shows as renewed", func() bool { return len(must(b.Held(t.Context()))) == 1 })
		a.Die()
		eventually(t, "the lease expires", func() bool { return must(b.Claim(t.Context(), "key", 1)) })
		check(t, b.Exclusive(t.Context(), func(context.Context) error { return nil }))
	})
}

func TestExclusiveNeverOverlaps(t *testing.T) {
	onBoth(t, func(t *testing.T, location string) {
		ctx, stop := context.WithCancel(t.Context())
		stores := []*store.Store{open(t, location), open(t, location)}
		var busy, steps atomic.Int32
		var workers, resetters sync.WaitGroup
		for worker := range 4 {
			workers.Go(func() {
				for ctx.Err() == nil {
					if done, err := stores[worker%2].Step(ctx); err == nil {
						busy.Add(1)
						time.Sleep(time.Duration(worker*50+1) * time.Millisecond)
						busy.Add(-1)
						steps.Add(1)
						done()
					}
				}
			})
		}
		reset := func(context.Context) error {
			before, others := steps.Load(), busy.Add(1)-1
			time.Sleep(120 * time.Millisecond)
			if others += busy.Add(-1); others != 0 || steps.Load() != before {
				t.Error("something else ran during Exclusive")
			}
			return nil
		}
		for round := range 2 {
			before := steps.Load()
			eventually(t, "steps go on", func() bool { return steps.Load() > before+20 })
			for i := range 3 {
				resetters.Go(func() { check(t, stores[(round+i)%2].Exclusive(ctx, reset)) })
			}
			resetters.Wait()
		}
		stop()
		workers.Wait()
	})
}

func TestExclusiveLetsItsOwnStepsPassAndCanBeGivenUp(t *testing.T) {
	onBoth(t, func(t *testing.T, location string) {
		a, b := open(t, location), open(t, location)
		failure := errors.New("the reset failed")
		err := a.Exclusive(t.Context(), func(ctx context.Context) error {
			must(a.Step(ctx))()
			return a.Exclusive(ctx, func(context.Context) error { return failure })
		})
		if !errors.Is(err, failure) {
			t.Errorf("got %v, want the body's error", err)
		}
		done := must(b.Step(t.Context()))
		brief, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
		defer cancel()
		if err := a.Exclusive(brief, func(context.Context) error { return failure }); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("during another process's step: %v", err)
		}
		done()
		must(a.Step(t.Context()))()
		must(b.Step(t.Context()))()
	})
}
