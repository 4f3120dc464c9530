package store_test

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rummage-test/rummage/internal/store"
	"github.com/rummage-test/rummage/internal/store/storetest"
)

// postgres serves every test that does not stop its server.
var postgres *storetest.Server

func TestMain(m *testing.M) {
	var err error
	if postgres, err = storetest.StartPostgres(); err != nil {
		log.Fatal(err)
	}
	code := m.Run()
	if err := postgres.Close(); err != nil {
		log.Fatal(err)
	}
	os.Exit(code)
}

// onBoth runs a test of the contract against an empty store of each kind.
func onBoth(t *testing.T, test func(t *testing.T, location string)) {
	t.Parallel()
	t.Run("sqlite", func(t *testing.T) {
		t.Parallel()
		test(t, filepath.Join(t.TempDir(), "odd name?#%41", "run.db"))
	})
	t.Run("postgres", func(t *testing.T) {
		t.Parallel()
		test(t, must(postgres.NewStore()))
	})
}

func open(t testing.TB, location string, options ...store.Option) *store.Store {
	t.Helper()
	st, err := store.Open(t.Context(), location, "run", options...)
	check(t, err)
	t.Cleanup(func() { _ = st.Close() })
	return st
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Fatalf("got the error %v, want one with %q", err, part)
		}
	}
}

func eventually(t *testing.T, what string, ready func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !ready(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited in vain until %s", what)
		}
	}
}

func step(worker, seq int) store.Record {
	return store.Record{Kind: "step", Key: fmt.Sprintf("%d/%d", worker, seq), Body: fmt.Appendf(nil, "step %d of %d", seq, worker)}
}

func drain(t testing.TB, reader *store.Reader) (all []store.Record) {
	t.Helper()
	for {
		records, err := reader.Next(t.Context())
		check(t, err)
		if len(records) == 0 {
			return all
		}
		all = append(all, records...)
	}
}

// wantSteps checks that records are each worker's steps, once and in order.
func wantSteps(t *testing.T, records []store.Record, workers, each int) {
	t.Helper()
	next := make([]int, workers)
	for _, r := range records {
		var worker, seq int
		must(fmt.Sscanf(r.Key, "%d/%d", &worker, &seq))
		if seq != next[worker] || string(r.Body) != string(step(worker, seq).Body) {
			t.Fatalf("got %s (%s), want step %d of that worker", r.Key, r.Body, next[worker])
		}
		next[worker]++
	}
	if len(records) != workers*each {
		t.Fatalf("the workers have %v steps, want %d each", next, each)
	}
}
