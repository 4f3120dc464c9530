package store_test

import (
	"bytes"
	"errors"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rummage-test/rummage/internal/store"
)

func TestFirstWriteWins(t *testing.T) {
	onBoth(t, func(t *testing.T, location string) {
		a, b := open(t, location), open(t, location)
		want := []store.Record{
			{Kind: "step", Key: "1", Body: []byte("first")},
			{Kind: "rule", Key: "1", Body: []byte("another kind")},
			{Kind: "ste", Key: "p1", Body: []byte("the same letters")},
			{Kind: "step", Key: "'\"\\\x00\xff; --", Body: []byte{0, 255}},
			{Kind: "step", Key: `é"\u0000{list}`, Body: []byte("printable")},
			{Kind: "step", Key: strings.Repeat("long", 5000), Body: []byte{}},
		}
		a.Append(want...)
		a.Append(store.Record{Kind: "step", Key: "1", Body: []byte("same batch")})
		check(t, a.Flush(t.Context()))
		for _, r := range want {
			b.Append(store.Record{Kind: r.Kind, Key: r.Key, Body: []byte("late")})
		}
		check(t, b.Flush(t.Context()))
		if diff := cmp.Diff(want, drain(t, b.Follow())); diff != "" {
			t.Error(diff)
		}
		if diff := cmp.Diff(want[1:2], drain(t, a.Follow("rule", "finding"))); diff != "" {
			t.Error(diff)
		}
	})
}

func TestAppendCommitsUnasked(t *testing.T) {
	onBoth(t, func(t *testing.T, location string) {
		a, b := open(t, location), open(t, location)
		a.Append(step(0, 0))
		eventually(t, "the record shows", func() bool { return len(drain(t, b.Follow())) == 1 })
	})
}

func TestCloseCommitsAndRunsStayApart(t *testing.T) {
	onBoth(t, func(t *testing.T, location string) {
		st := open(t, location)
		st.Append(step(0, 0))
		check(t, st.Close())
		if err := st.Flush(t.Context()); !errors.Is(err, store.ErrClosed) {
			t.Errorf("Flush after Close: %v", err)
		}
		other := must(store.Open(t.Context(), location, "other"))
		other.Append(step(0, 0), step(0, 1))
		check(t, other.Flush(t.Context()))
		wantSteps(t, drain(t, other.Follow()), 1, 2)
		check(t, other.Close())
		wantSteps(t, drain(t, open(t, location).Follow()), 1, 1)
	})
}

func TestFollowLosesNothingAmongRacingCommits(t *testing.T) {
	onBoth(t, func(t *testing.T, location string) {
		const workers, each = 4, 80
		reader := open(t, location).Follow("step")
		var writers sync.WaitGroup
		for worker := range workers {
			st := open(t, location)
			writers.Go(func() {
				for seq := range each {
					st.Append(step(worker, seq), store.Record{Kind: "shared", Key: strconv.Itoa(seq)})
					if err := st.Flush(t.Context()); err != nil {
						t.Error(err)
					}
				}
			})
		}
		finished := make(chan struct{})
		go func() { writers.Wait(); close(finished) }()
		var tailed []store.Record
		for last := false; !last; tailed = append(tailed, drain(t, reader)...) {
			select {
			case <-finished:
				last = true
			default:
			}
		}
		wantSteps(t, tailed, workers, each)
		later := open(t, location)
		if diff := cmp.Diff(tailed, drain(t, later.Follow("step"))); diff != "" {
			t.Errorf("a later reader sees another order:\n%s", diff)
		}
		if shared := drain(t, later.Follow("shared")); len(shared) != each {
			t.Errorf("got %d shared records, want %d", len(shared), each)
		}
	})
}

func TestMoreThanTheQueueHoldsComesBackInBatches(t *testing.T) {
	onBoth(t, func(t *testing.T, location string) {
		st := open(t, location)
		body := bytes.Repeat([]byte("x"), 1<<20)
		const count = 80
		for i := range count {
			st.Append(store.Record{Kind: "big", Key: strconv.Itoa(i), Body: body})
		}
		st.Append(step(0, 0))
		check(t, st.Flush(t.Context()))
		reader := st.Follow("big")
		first := len(must(reader.Next(t.Context())))
		if rest := len(drain(t, reader)); first == 0 || rest == 0 || first+rest != count {
			t.Errorf("got %d records and then %d, want %d in several batches", first, rest, count)
		}
		wantSteps(t, must(st.Follow("step").Next(t.Context())), 1, 1)
	})
}

func TestDecideHasOneWinner(t *testing.T) {
	onBoth(t, func(t *testing.T, location string) {
		winners := make([]string, 4)
		var racers sync.WaitGroup
		for i := range winners {
			st := open(t, location)
			racers.Go(func() {
				for key := range 10 {
					winners[i] += string(must(st.Decide(t.Context(), store.Record{Kind: "rule", Key: strconv.Itoa(key), Body: []byte{'a' + byte(i)}})).Body)
				}
			})
		}
		racers.Wait()
		logged := ""
		for _, r := range drain(t, open(t, location).Follow("rule")) {
			logged += string(r.Body)
		}
		for _, got := range winners {
			if got != logged || len(got) != 10 {
				t.Errorf("a process was told the winners %q, and the log has %q", got, logged)
			}
		}
	})
}

func TestBlobs(t *testing.T) {
	onBoth(t, func(t *testing.T, location string) {
		a, b := open(t, location), open(t, location)
		want := map[string][]byte{"empty": {}}
		keys := []string{"missing", "empty"}
		a.PutBlob("empty", nil)
		for i := range 600 {
			key := strconv.Itoa(i)
			keys, want[key] = append(keys, key), bytes.Repeat([]byte(key), 1000)
			a.PutBlob(key, want[key])
		}
		a.PutBlob("7", []byte("late"))
		if got := must(a.Blob(t.Context(), "599")); !bytes.Equal(got, want["599"]) {
			t.Error("a queued blob reads back changed")
		}
		if !cmp.Equal(want, must(b.Blobs(t.Context(), keys)), cmp.Comparer(bytes.Equal)) {
			t.Error("another process reads other blobs than were put")
		}
		if _, err := b.Blob(t.Context(), "missing"); !errors.Is(err, store.ErrNotFound) {
			t.Errorf("a missing blob: %v", err)
		}
		if records := drain(t, b.Follow()); len(records) > 0 {
			t.Errorf("%d blobs show in the log", len(records))
		}
	})
}
