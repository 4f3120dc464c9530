// Package audit decides whether a run tested the app at all. It watches the
// steps for blocked requests, and tells the app's own API from third parties.
package audit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/rummage-test/rummage/internal/oracle"
	"github.com/rummage-test/rummage/internal/report"
	"github.com/rummage-test/rummage/ui"
)

// Bounds each list for a page that makes up host names.
const maxHosts = 200

// An Audit is shared by a process's workers.
type Audit struct {
	readOnly bool

	mu      sync.Mutex
	blocked map[[2]string]*report.Blocked
	// reads and writes hold the hosts to which the app's API calls were blocked.
	reads, writes map[string]bool
	// ownReads and ownWrites are set once the app has used a back end of its own.
	ownReads, ownWrites bool
	// leftFor is the host to which the app sent the browser when it was opened.
	leftFor string
	// offered is set once the app has shown a control.
	offered bool
	// firstSeen is when the app first showed anything, or last froze.
	firstSeen time.Time
	// missed holds the required routes that have not been reached.
	missed []route
}

// New returns an audit. In a read-only run, blocked writes are what was asked for.
func New(readOnly bool, required []string) *Audit {
	a := &Audit{readOnly: readOnly, blocked: map[[2]string]*report.Blocked{}, reads: map[string]bool{}, writes: map[string]bool{}}
	for _, text := range required {
		a.missed = append(a.missed, route{text, routePattern(text)})
	}
	return a
}

type watched struct {
	ui.Driver
	audit  *Audit
	giveUp func(error)
}

// ErrHopeless means that the app has shown no control for so long that going on is of no use.
var ErrHopeless = errors.New("the app shows no control")

// Wrap returns a driver whose steps the audit sees. It calls giveUp with ErrHopeless.
func (a *Audit) Wrap(driver ui.Driver, giveUp func(error)) ui.Driver {
	return watched{driver, a, giveUp}
}

// Do implements ui.Driver.
func (w watched) Do(ctx context.Context, action ui.Action) (ui.Outcome, error) {
	outcome, err := w.Driver.Do(ctx, action)
	if w.audit.See(action, outcome); err == nil && w.audit.hopeless() {
		w.giveUp(ErrHopeless)
	}
	return outcome, err
}

// See takes note of a step.
func (a *Audit) See(action ui.Action, outcome ui.Outcome) {
	if obs := outcome.Observation; obs != nil && obs.Status < http.StatusBadRequest {
		a.Reach(obs.Location)
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	// A page that froze, as one may on a busy machine, has not had its chance.
	if a.firstSeen.IsZero() || outcome.Has(ui.Freeze) {
		a.firstSeen = time.Now()
	}
	a.offered = a.offered || outcome.Observation != nil && len(outcome.Observation.Widgets) > 0
	for i := range outcome.Events {
		switch e := &outcome.Events[i]; {
		case e.Exchange == nil:
		case e.Kind == ui.Blocked:
			a.block(action, e)
		case e.Kind == ui.Response && !e.Foreign && e.Exchange.Status > 0 && e.Exchange.Status < http.StatusBadRequest:
			a.ownWrites = a.ownWrites || e.Exchange.Writes()
			a.ownReads = a.ownReads || e.Exchange.Writes() || e.Exchange.Resource == "api"
		}
	}
}

func (a *Audit) block(action ui.Action, e *ui.Event) {
	request := e.Exchange
	u, err := url.Parse(request.URL)
	if err != nil {
		return
	}
	key := [2]string{u.Host, e.Message}
	if a.blocked[key] == nil && len(a.blocked) < maxHosts {
		a.blocked[key] = &report.Blocked{Host: u.Host, Rule: e.Message, Example: request.Method + " " + cmp.Or(u.Path, "/")}
	}
	if listed := a.blocked[key]; listed != nil {
		listed.Count++
	}
	switch {
	case u.Host == "" || oracle.IsTracker(request.URL):
	case request.Resource == "document" && action.Verb == ui.Restart:
		a.leftFor = u.Host
	case request.Resource != "api":
	case !request.Writes():
		note(a.reads, u.Host)
	case !a.readOnly:
		note(a.writes, u.Host)
	}
}

func note(hosts map[string]bool, host string) {
	if len(hosts) < maxHosts {
		hosts[host] = true
	}
}

func (a *Audit) hopeless() bool {
	// Longer than an app takes to show its first control, even from a cold dev server.
	const patience = 20 * time.Second
	a.mu.Lock()
	defer a.mu.Unlock()
	return !a.offered && (a.leftFor != "" || time.Since(a.firstSeen) > patience)
}

// Blocked lists the blocked requests, the most frequent first.
func (a *Audit) Blocked() []report.Blocked {
	a.mu.Lock()
	defer a.mu.Unlock()
	var list []report.Blocked
	for _, entry := range a.blocked {
		list = append(list, *entry)
	}
	slices.SortFunc(list, func(x, y report.Blocked) int {
		return cmp.Or(y.Count-x.Count, strings.Compare(x.Host, y.Host), strings.Compare(x.Rule, y.Rule))
	})
	return list
}

// Problems says why the steps so far did not test the app, if they did not. An
// API counts as the app's own when the app has no other of that kind.
func (a *Audit) Problems() []string {
	a.mu.Lock()
	defer a.mu.Unlock()
	api := map[string]bool{}
	if !a.ownReads {
		maps.Copy(api, a.reads)
	}
	if !a.ownWrites {
		maps.Copy(api, a.writes)
	}
	hosts := slices.Sorted(maps.Keys(api))
	switch {
	case !a.offered && a.leftFor != "":
		return []string{fmt.Sprintf("the app sent the browser on to %s, which is not the target\n"+
			"Explore that address, pass --allow %[1]s, or set up `login:` if it is where you sign in.", a.leftFor)}
	case len(hosts) > 0:
		return []string{fmt.Sprintf("the app's calls to its API at %s were blocked\n"+
			"If the data there is disposable too, pass --allow %s.", strings.Join(hosts, " and "), strings.Join(hosts, " --allow "))}
	case !a.offered:
		return []string{"the app never showed a control to act on\nCheck the address or the command; `rummage spy` shows what Rummage sees there."}
	}
	return nil
}
