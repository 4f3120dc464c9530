// Package pace keeps a fleet from overwhelming the app: it caps the rate of
// actions, backs off when the app asks, and holds steps off during a reset.
package pace

import (
	"context"
	"net/http"
	"sync"
	"time"

	"github.com/rummage-test/rummage/internal/store"
	"github.com/rummage-test/rummage/ui"
)

const (
	// Where the app does not say how long to wait, the pause starts short, since one
	// broken page may answer 503 for ever, and doubles while refusals go on.
	firstPause   = 250 * time.Millisecond
	longestPause = 30 * time.Second
	// Retry-After is honoured up to this, so that a mistaken value does not stall a
	// run that is resumed the next day.
	longestRetryAfter = 15 * time.Minute
	// After this many steps with no refusal the pause is halved. An app that limits
	// its rate refuses again sooner, and a single broken page seldom does.
	stepsToRecover = 5
	// One action a day: slower rates would overflow a duration.
	slowestRate = 1.0 / (24 * 60 * 60)
)

// A Pace is shared by all the drivers of a process.
type Pace struct {
	store    *store.Store
	interval time.Duration

	mu          sync.Mutex
	pause       time.Duration // the latest, while the app has not recovered
	pausedUntil time.Time
	calmSteps   int
}

// New returns a pace of at most rate actions a second across the fleet, or with
// no cap if rate is 0.
func New(st *store.Store, rate float64) *Pace {
	p := &Pace{store: st}
	if rate > 0 {
		p.interval = time.Duration(float64(time.Second) / max(rate, slowestRate))
	}
	return p
}

// Wrap returns a driver that keeps to the pace. Wrap a driver only once, and do
// not call Store.Exclusive from within its Do.
func (p *Pace) Wrap(driver ui.Driver) ui.Driver { return &paced{driver, p} }

type paced struct {
	ui.Driver
	pace *Pace
}

func (d *paced) Do(ctx context.Context, action ui.Action) (ui.Outcome, error) {
	p := d.pace
	done, err := p.store.Step(ctx)
	if err != nil {
		return ui.Outcome{}, err
	}
	defer done()
	if p.interval > 0 && action.Verb != ui.Observe {
		if err := p.store.Turn(ctx, p.interval); err != nil {
			return ui.Outcome{}, err
		}
	}
	outcome, err := d.Driver.Do(ctx, action)
	if pause := p.backOff(time.Now(), outcome.Events); pause > 0 {
		// The outcome must not be lost, and the next Step fails for the same reason.
		_ = p.store.Pause(ctx, pause)
	}
	return outcome, err
}

// backOff returns how long the fleet must pause after a step with these events.
func (p *Pace) backOff(now time.Time, events []ui.Event) time.Duration {
	refused, retryAfter := refusal(events)
	p.mu.Lock()
	defer p.mu.Unlock()
	if !refused {
		if p.calmSteps++; p.calmSteps%stepsToRecover == 0 {
			p.pause /= 2
		}
		return 0
	}
	p.calmSteps = 0
	if retryAfter > 0 {
		return min(retryAfter, longestRetryAfter)
	}
	if now.Before(p.pausedUntil) {
		return 0 // this step began before the pause, and tells nothing new
	}
	p.pause = min(max(2*p.pause, firstPause), longestPause)
	p.pausedUntil = now.Add(p.pause)
	return p.pause
}

// refusal reports whether the app itself asked for less load, and the longest
// wait that it named.
func refusal(events []ui.Event) (refused bool, retryAfter time.Duration) {
	for _, event := range events {
		if event.Kind != ui.Response || event.Foreign || event.Exchange == nil {
			continue
		}
		if status := event.Exchange.Status; status == http.StatusTooManyRequests || status == http.StatusServiceUnavailable {
			refused, retryAfter = true, max(retryAfter, event.Exchange.RetryAfter)
		}
	}
	return refused, retryAfter
}
