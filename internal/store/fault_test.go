package store_test

import (
	"context"
	"crypto/rand"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rummage-test/rummage/internal/store"
	"github.com/rummage-test/rummage/internal/store/storetest"
)

func throughProxy(t *testing.T) (proxy *storetest.Proxy, proxied, direct string) {
	proxy, direct = storetest.NewProxy(t, postgres), must(postgres.NewStore())
	return proxy, strings.Replace(direct, postgres.Address, proxy.Address, 1), direct
}

func TestCommitsThatGoUnheardCountOnce(t *testing.T) {
	t.Parallel()
	proxy, location, _ := throughProxy(t)
	st := open(t, location)
	for i := range 3 {
		proxy.LoseCommits(2)
		if got := must(st.NewWorker(t.Context())); got != i {
			t.Errorf("got worker %d, want %d", got, i)
		}
		proxy.LoseCommits(2)
		st.Append(step(0, i))
		check(t, st.Flush(t.Context()))
		proxy.Drop()
	}
	wantSteps(t, drain(t, st.Follow()), 1, 3)
	if proxy.LostCommits() != 12 {
		t.Errorf("the proxy lost %d commits, want 12", proxy.LostCommits())
	}
}

func TestRestartLosesNothingAndStayingDownIsExplained(t *testing.T) {
	t.Parallel()
	server := storetest.Postgres(t)
	location := must(server.NewStore())
	st := open(t, location)
	reader := st.Follow()
	st.Append(step(0, 0))
	check(t, st.Flush(t.Context()))
	records := drain(t, reader)
	server.Stop()
	st.Append(step(0, 1))
	time.Sleep(200 * time.Millisecond)
	check(t, server.Start())
	check(t, st.Flush(t.Context()))
	wantSteps(t, append(records, drain(t, reader)...), 1, 2)

	hasty := open(t, location, store.WithPatience(time.Second))
	server.Stop()
	hasty.Append(step(0, 2))
	_, opening := store.Open(t.Context(), location, "run")
	<-hasty.Done()
	for _, err := range []error{opening, hasty.Err(), hasty.Flush(t.Context()), hasty.Close()} {
		wantError(t, err, "the store postgres://"+server.Address, "Check that PostgreSQL is running")
		if strings.Contains(err.Error(), server.Password) {
			t.Errorf("the password shows in: %v", err)
		}
	}
}

func TestSilentNetworkStopsStepsAndDoesNotHoldUpClose(t *testing.T) {
	t.Parallel()
	proxy, proxied, direct := throughProxy(t)
	cutOff, other := open(t, proxied, store.WithLeaseTime(time.Second)), open(t, direct)
	must(cutOff.Step(t.Context()))()
	proxy.SetSilent(true)
	check(t, other.Exclusive(t.Context(), func(context.Context) error {
		brief, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
		defer cancel()
		if _, err := cutOff.Step(brief); err == nil {
			t.Error("a process that is cut off took a step during Exclusive")
		}
		return nil
	}))
	cutOff.Append(step(0, 0))
	start := time.Now()
	wantError(t, cutOff.Close(), "lost the store")
	if took := time.Since(start); took > 8*time.Second {
		t.Errorf("Close took %v", took)
	}
}

func TestFullDiskEndsTheStoreAndKeepsWhatWasCommitted(t *testing.T) {
	onBoth(t, func(t *testing.T, location string) {
		st := open(t, location)
		st.Append(step(0, 0))
		check(t, st.Flush(t.Context()))
		// Each database then reports just what it reports for a full disk.
		fill := `CREATE FUNCTION no_room() RETURNS trigger LANGUAGE plpgsql AS
			'BEGIN RAISE disk_full; END';
			CREATE TRIGGER no_room BEFORE INSERT ON rummage_packs EXECUTE FUNCTION no_room()`
		if filepath.IsAbs(location) {
			fill = `PRAGMA max_page_count = 1`
		}
		check(t, st.Exec(fill))
		noise := make([]byte, 1<<16)
		must(rand.Read(noise))
		st.Append(store.Record{Kind: "step", Key: "0/1", Body: noise})
		wantError(t, st.Flush(t.Context()), "disk is full", "--resume")
		wantError(t, st.Close(), "disk is full")
		wantSteps(t, drain(t, open(t, location).Follow()), 1, 1)
	})
}
