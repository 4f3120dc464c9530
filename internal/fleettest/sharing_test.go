package fleettest

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

func TestProcessesShareOneModelAndOneConfirmsTheFinding(t *testing.T) {
	t.Parallel()
	location := must(postgres.NewStore())
	house := &site{extra: func() string { return `<button onclick="fetch('/fuse')">Lights</button>` }}
	house.before = func(w http.ResponseWriter, r *http.Request, v visit) bool {
		if house.meet(r, v); v.path == "/fuse" {
			http.Error(w, "blown", http.StatusInternalServerError)
		}
		return v.path == "/fuse"
	}
	url := house.serve(t)
	a := explore(t, "a", location, url, "--stop-at-complete")
	house.awaitMore(t, "a", 1) // so a is worker 0
	b := explore(t, "b", location, url, "--stop-at-complete")
	first, second := a.exits(1).hides(postgres.Password).summary(), b.exits(1).hides(postgres.Password).summary()
	whole := wholeRun(t, location, 1).hides(postgres.Password)
	all := whole.summary()
	for _, p := range []*process{a, b, whole} {
		if s := p.summary(); s.States != siteStates || s.Transitions != siteTransitions+1 || len(s.Findings) != 1 {
			t.Fatalf("a summary has %d states, %d transitions and %d findings", s.States, s.Transitions, len(s.Findings))
		}
	}
	if first.Actions == 0 || second.Actions == 0 || first.Actions+second.Actions != all.Actions {
		t.Errorf("%d and %d actions, but %d in the run", first.Actions, second.Actions, all.Actions)
	}
	found := all.Findings[0]
	if _, err := os.Stat(filepath.Join(whole.out, found.Trace)); err != nil || found.Status != "reproduced" || found.Steps != 1 {
		t.Errorf("the report has %+v (%v)", found, err)
	}
	if pictures, _ := filepath.Glob(filepath.Join(whole.out, filepath.Dir(found.Trace), "*.jpg")); len(pictures) == 0 {
		t.Error("the report has no screenshot of the finding")
	}
	replays := []int{house.count("a", "/fuse"), house.count("b", "/fuse")}
	for _, sighting := range records(t, location, "sighting") {
		replays[sighting.Key[0]-'0']--
	}
	if min(replays[0], replays[1]) != 0 || max(replays[0], replays[1]) == 0 {
		t.Errorf("the processes replayed the finding %v times, want only one to", replays)
	}

	config := configFile(t, "identity: {overrides: [{selector: nav, ignore: true}]}")
	otherTarget, otherIdentity := explore(t, "c", location, url+"/attic"), explore(t, "c", location, url, "--config", config)
	otherTarget.exits(2, "does not match", "target is", "/attic").hides(postgres.Password)
	otherIdentity.exits(2, "does not match", "identity", "nav")
	if len(steps(t, location)) != 2 {
		t.Error("a process that was refused took steps")
	}
}

func TestRateAndResetHoldAcrossProcesses(t *testing.T) {
	t.Parallel()
	const rate = 12
	var resetting, serving, overlaps atomic.Int32
	house := &site{}
	house.before = func(_ http.ResponseWriter, _ *http.Request, v visit) bool {
		mine, other, takes := &serving, &resetting, 30*time.Millisecond
		if v.path == "/reset" {
			mine, other, takes = &resetting, &serving, 150*time.Millisecond
		} else if v.visitor == "" {
			return false
		}
		mine.Add(1)
		time.Sleep(takes)
		overlaps.Add(other.Load())
		mine.Add(-1)
		return false
	}
	location, url := filepath.Join(t.TempDir(), "shared.db"), house.serve(t)
	flags := []string{url, "--rate", fmt.Sprint(rate), "--config", configFile(t, "reset: "+url+"/reset"), "--sequences", "2", "--sequence-actions", "8"}
	a, b := explore(t, "a", location, flags...), explore(t, "b", location, flags...)
	a.exits(0)
	b.exits(0)
	// One reset starts the run, and each process has one between its sequences.
	if resets := house.count("", "/reset"); resets != 3 || len(records(t, location, "reset")) != 3 || overlaps.Load() > 0 {
		t.Errorf("%d resets, which overlapped with %d steps", resets, overlaps.Load())
	}
	visits := house.by("a", "b")
	// Each process's first page may have come late for its turn.
	if took := visits[len(visits)-1].at.Sub(visits[0].at); len(visits) < 32 || float64(len(visits)-3) > rate*took.Seconds() {
		t.Errorf("%d pages in %v", len(visits), took)
	}
}

// lockedHouse has a vault with many drawers, to which it links only once the key has been turned.
func lockedHouse() *site {
	var unlocked atomic.Bool
	house := &site{extra: func() string {
		if unlocked.Load() {
			return `<a href="/vault">Vault</a>`
		}
		return `<form method="post" action="/key"><button>Turn the key</button></form>`
	}}
	house.before = func(w http.ResponseWriter, r *http.Request, v visit) bool {
		switch {
		case v.path == "/key":
			unlocked.Store(true)
			http.Redirect(w, r, "/", http.StatusSeeOther)
		case v.path == "/vault" && unlocked.Load():
			fmt.Fprint(w, "<!doctype html><title>Vault</title><nav>")
			for _, drawer := range strings.Fields("gold silver pearls letters maps") {
				fmt.Fprintf(w, `<button onclick="fetch('/drawer?d=%s')">Open %[1]s</button>`, drawer)
			}
		case v.path == "/vault":
			http.Redirect(w, r, "/", http.StatusSeeOther)
		default:
			return false
		}
		return true
	}
	return house
}

func TestAStateOfOneInstanceIsReachedInAnotherByItsPath(t *testing.T) {
	t.Parallel()
	location := must(postgres.NewStore())
	houses := []*site{lockedHouse(), lockedHouse()}
	// The second instance's worker starts once the first has found the vault, and the
	// first goes on once the second is there too.
	for i, house := range houses {
		serve, other := house.before, houses[1-i]
		house.before = func(w http.ResponseWriter, r *http.Request, v visit) bool {
			for v.visitor != "" && (i == 1 || v.path == "/drawer") && other.count("a", "/drawer") == 0 && r.Context().Err() == nil {
				time.Sleep(10 * time.Millisecond)
			}
			return serve(w, r, v)
		}
	}
	s := explore(t, "a", location, houses[0].serve(t), houses[1].serve(t), "--workers", "2", "--strategy", "frontier", "--stop-at-complete").exits(0).summary()
	if houses[1].count("a", "/key") == 0 || houses[1].count("a", "/drawer") == 0 {
		t.Error("the second instance's vault was not reached")
	}
	// The start page counts twice, locked and unlocked, and the vault once.
	if s.States != siteStates+2 {
		t.Errorf("two instances gave %d states", s.States)
	}
}

func TestInstancesThatAreStartedOnAnyPortGiveOneModel(t *testing.T) {
	t.Parallel()
	location := must(postgres.NewStore())
	flags := []string{"http://127.0.0.1:{port}", "--start", fmt.Sprintf("%s=site '%s' {port}", roleVariable, must(os.Executable())), "--workers", "2"}
	early := explore(t, "a", location, append(flags, "--actions", "5")...).exits(0).summary()
	late := explore(t, "b", location, append(flags, "--stop-at-complete")...).exits(0).summary()
	if late.States != siteStates || late.Transitions != siteTransitions || late.TotalActions != early.Actions+late.Actions {
		t.Errorf("four instances gave %+v", late)
	}
}
