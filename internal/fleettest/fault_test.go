package fleettest

import (
	"net/http"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rummage-test/rummage/internal/store/storetest"
)

// hangsAt returns a site that never answers the nth visit of the visitors a and b.
// It is slow to answer others, which then wait for a lease at little cost.
func hangsAt(nth int) *site {
	return &site{before: func(_ http.ResponseWriter, r *http.Request, v visit) bool {
		if (v.visitor == "a" || v.visitor == "b") && v.nth == nth {
			<-r.Context().Done()
		} else if v.visitor == "survivor" {
			time.Sleep(250 * time.Millisecond)
		}
		return false
	}}
}

func TestASurvivorTakesUpTheTargetOfAKilledProcess(t *testing.T) {
	t.Parallel()
	location, house := filepath.Join(t.TempDir(), "shared.db"), hangsAt(4)
	url := house.serve(t)
	victim := explore(t, "a", location, url)
	house.awaitMore(t, "a", 4)
	survivor := explore(t, "survivor", location, url, "--stop-at-complete")
	time.Sleep(time.Second) // only what is younger than this may be lost
	victim.kill()
	s := survivor.exits(0).summary()
	if s.StopReason != "complete" || s.Transitions != siteTransitions || s.Unvisited != 0 {
		t.Errorf("the survivor ended with %+v", s)
	}
	if counts := steps(t, location); counts[0] < 3 {
		t.Errorf("%d of the victim's 3 steps are in the log", counts[0])
	}
}

func TestResumeAfterAllWereKilled(t *testing.T) {
	t.Parallel()
	location, house := must(postgres.NewStore()), hangsAt(4)
	house.extra = func() string { return `<script>throw new Error("the door sticks")</script>` }
	url := house.serve(t)
	// With --actions, replays wait for the end, so every visit is a step.
	a, b := explore(t, "a", location, url, "--actions", "99"), explore(t, "b", location, url, "--actions", "99")
	eventually(t, "both are in mid-step", func() bool { return len(house.by("a", "b")) >= 8 })
	time.Sleep(time.Second) // only what is younger than this may be lost
	a.kill()
	b.kill()
	before := wholeRun(t, location, 1).summary()
	if counts := steps(t, location); counts[0] < 3 || counts[1] < 3 || len(before.Findings) != 1 {
		t.Fatalf("the log has the steps %v and the findings %+v", counts, before.Findings)
	}
	after := explore(t, "c", location, url, "--resume", "--actions", "6").exits(1).summary()
	if after.Actions != 6 || after.TotalActions != before.Actions+6 || after.Transitions <= before.Transitions || len(steps(t, location)) != 3 {
		t.Errorf("before: %+v\nafter: %+v", before, after)
	}
	if len(after.Findings) != 1 || after.Findings[0].Status != "reproduced" || after.Findings[0].Count <= before.Findings[0].Count {
		t.Errorf("before: %+v\nafter: %+v", before.Findings, after.Findings)
	}
}

func TestDroppedConnectionsAndARestartLoseAndRepeatNothing(t *testing.T) {
	t.Parallel()
	server := storetest.Postgres(t)
	proxy, direct := storetest.NewProxy(t, server), must(server.NewStore())
	// The worker may take only as many steps as the test has let it.
	const stage = 6
	allowed := make(chan struct{}, stage)
	house := &site{before: func(_ http.ResponseWriter, r *http.Request, v visit) bool {
		if v.visitor != "" {
			select {
			case <-allowed:
			case <-r.Context().Done():
			}
		}
		return false
	}}
	allow := func() {
		for range stage {
			allowed <- struct{}{}
		}
	}
	p := explore(t, "a", strings.Replace(direct, server.Address, proxy.Address, 1), house.serve(t), "--actions", "20")
	house.awaitMore(t, "a", 1)
	for _, fault := range []func(){proxy.Drop, func() { proxy.LoseCommits(2) }} {
		fault()
		allow()
		eventually(t, "the steps are taken", func() bool { return len(allowed) == 0 })
	}
	eventually(t, "commits go unheard", func() bool { return proxy.LostCommits() > 0 })
	server.Stop()
	allow()
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	close(allowed)
	own := p.exits(0).hides(server.Password).summary()
	if all := wholeRun(t, direct, 0).summary(); own.Actions != 20 || all.Actions != 20 || all.Transitions != own.Transitions || len(steps(t, direct)) != 1 {
		t.Errorf("the process has %+v\nand the store %+v", own, all)
	}
}

func TestAStoreThatStaysDownEndsInAClearError(t *testing.T) {
	t.Parallel()
	proxy, direct := storetest.NewProxy(t, postgres), must(postgres.NewStore())
	house := hangsAt(0)
	p := explore(t, "survivor", strings.Replace(direct, postgres.Address, proxy.Address, 1), house.serve(t))
	house.awaitMore(t, "survivor", 2)
	proxy.SetSilent(true)
	time.Sleep(500 * time.Millisecond) // for a write to be under way
	// As its time limit would, this spares the test the store's half minute of patience.
	p.interrupt()
	p.exits(2, "postgres://"+proxy.Address, "Check that PostgreSQL is running").hides(postgres.Password)
}
