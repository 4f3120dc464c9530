package chromium

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rummage-test/rummage/internal/driver/chromium/devtools"
	"github.com/rummage-test/rummage/ui"
)

// await waits for a command to a page. The browser holds commands back while the
// page's next document loads; any other long silence is a freeze.
func (b *browsing) await(ctx context.Context, call *devtools.Call, result any) error {
	const checks = 20
	tick := time.NewTicker(b.options.Patience / checks)
	defer tick.Stop()
	for quiet := (silence{}); ; {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-call.Done():
			if err := call.Wait(ctx, result); err != nil {
				return cmp.Or(b.failure(), err)
			}
			return nil
		case <-tick.C:
		}
		b.locked(func() {
			// Ticks are counted, as the clock also runs while the machine sleeps.
			if quiet.lasted += b.options.Patience / checks; b.awaitsServer() {
				quiet = silence{}
			}
		})
		frozen := quiet.frozen(b.options.Patience, func() usage { return b.instance.usage(ctx) })
		// The answer may have come while the browser was being asked.
		if frozen && !call.Finished() {
			b.locked(func() { b.ended = cmp.Or(b.ended, ui.Freeze) })
		}
		if err := b.failure(); err != nil {
			return err
		}
	}
}

// A usage holds the processor time of each of the browser's page processes, by its id.
type usage map[int]time.Duration

// usage returns nil if the browser does not say.
func (in *instance) usage(ctx context.Context) usage {
	ctx, cancel := context.WithTimeout(ctx, startPatience)
	defer cancel()
	var reply struct {
		Processes []struct {
			Type    string  `json:"type"`
			ID      int     `json:"id"`
			Seconds float64 `json:"cpuTime"`
		} `json:"processInfo"`
	}
	if in.Send("SystemInfo.getProcessInfo", nil).Wait(ctx, &reply) != nil {
		return nil
	}
	used := usage{}
	for _, p := range reply.Processes {
		if p.Type == "renderer" {
			used[p.ID] = time.Duration(p.Seconds * float64(time.Second))
		}
	}
	return used
}

// A silence is a stretch in which a page has not answered. On a busy machine that
// alone says nothing, so it is measured in the processor time that the page has had.
type silence struct {
	lasted time.Duration
	// first is the usage soon after the beginning.
	first usage
}

const (
	// Shorter silences, as a share of the patience, are common and are not looked into.
	usualSilence = 6
	// A page that is silent for this many times the patience is of no use, whatever the reason.
	longestSilence = 10
	// A page that has had less than this share of the patience waits for something.
	// One that wanted to compute would get more even among a hundred others.
	idleShare = 200
)

// frozen reports whether the page has had its time. The browser does not say which
// process is a page's, but none that wants to compute gets much less than the busiest.
func (s *silence) frozen(patience time.Duration, measure func() usage) bool {
	if s.first == nil && s.lasted >= patience/usualSilence {
		s.first = measure()
	}
	if s.lasted < patience {
		return false
	}
	var most time.Duration
	for id, used := range measure() {
		most = max(most, used-s.first[id])
	}
	return most >= patience*2/3 || most < patience/idleShare && s.lasted >= 2*patience || s.lasted >= patience*longestSilence
}

// noteStanding remembers the calls that are open as a step begins. They are long
// polls, which the app renews at any time, or have been reported already.
func (b *browsing) noteStanding() {
	for _, r := range b.requests {
		if r.resource == "api" && len(b.standing) < maxEndless {
			b.standing[r.endpoint()] = true
		}
	}
}

func (r *request) endpoint() string {
	address, _, _ := strings.Cut(r.url, "?")
	return r.method + " " + address
}

// awaitedWrites returns the open calls by which this step's action meant to change
// data. A read, or a call that a page makes as it loads, may be a long poll.
func (b *browsing) awaitedWrites() (writes []*request) {
	for _, r := range b.requests {
		if r.resource == "api" && r.status == 0 && !r.over && !r.blocked && b.step.acted && !b.step.navigated &&
			r.began.After(b.step.began) && (&ui.Exchange{Method: r.method}).Writes() && !b.standing[r.endpoint()] && !b.foreign(r.url) {
			writes = append(writes, r)
		}
	}
	return writes
}

// giveUpRequests reports the writes that the step has waited out, and a document
// that the server began and never finished.
func (b *browsing) giveUpRequests() {
	// The page script waits a little longer than this for a write.
	overdue := func(r *request) bool { return time.Since(r.began) > b.options.Patience*3/2 }
	for _, r := range b.awaitedWrites() {
		if overdue(r) {
			b.standing[r.endpoint()] = true
			b.fail(r, ui.TimedOut)
		}
	}
	for _, w := range b.windows {
		if r := w.main.document; r != nil && !r.over && r.began.After(b.step.began) && overdue(r) {
			b.step.gaveUp = true
			unfinished := *r
			unfinished.status = 0
			b.fail(&unfinished, ui.TimedOut)
		}
	}
}

// hang returns the event that ends a page whose next document never came in full.
func hang(events []ui.Event) (ui.Event, bool) {
	i := slices.IndexFunc(events, func(e ui.Event) bool {
		return e.Kind == ui.Response && !e.Foreign && e.Exchange.Failure == ui.TimedOut && e.Exchange.Resource == "document"
	})
	if i < 0 {
		return ui.Event{}, false
	}
	e := events[i]
	e.Kind, e.Message = ui.Freeze, fmt.Sprintf("the server did not answer for %s", e.Exchange.Took.Round(time.Second))
	return e, true
}
