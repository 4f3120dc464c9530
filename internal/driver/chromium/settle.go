package chromium

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/rummage-test/rummage/ui"
)

// A report is the page script's answer to settle.
type report struct {
	State       string         `json:"state"`
	Observation ui.Observation `json:"observation"`
	Text        string         `json:"text"`
	Busy        bool           `json:"busy"`
	Probes      []string       `json:"probes"`
	Frames      []struct {
		Number  int    `json:"number"`
		Name    string `json:"name"`
		Before  int    `json:"before"`
		Covered bool   `json:"covered"`
	} `json:"frames"`
	// Stalled and Prompt are the kinds of request that outlasted the wait, and that ended in good time.
	Stalled []string `json:"stalled"`
	Prompt  []string `json:"prompt"`
}

// endlessRequests are the kinds of request that no step waits for, such as long polls.
type endlessRequests struct {
	mu sync.Mutex
	// promptRuns counts, for each kind, the steps in a row in which it ended in good time.
	promptRuns map[string]int
}

const (
	// A long poll may answer at once when there is news, but not five times running.
	promptRunsToForget = 5
	// The list travels with every step.
	maxEndless = 50
)

func (e *endlessRequests) list() []string {
	e.mu.Lock()
	defer e.mu.Unlock()
	kinds := make([]string, 0, len(e.promptRuns))
	for kind := range e.promptRuns {
		kinds = append(kinds, kind)
	}
	return kinds
}

func (e *endlessRequests) learn(r *report) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, kind := range r.Prompt {
		if runs, ok := e.promptRuns[kind]; ok && runs+1 < promptRunsToForget {
			e.promptRuns[kind]++
		} else {
			delete(e.promptRuns, kind)
		}
	}
	for _, kind := range r.Stalled {
		if e.promptRuns == nil || len(e.promptRuns) >= maxEndless {
			e.promptRuns = map[string]int{}
		}
		e.promptRuns[kind] = 0
	}
}

// The page script fails once if a document is torn down under it, and always on a page that breaks it.
const scriptTries = 3

// settle waits until a document has come to rest and, with look, observes it. With
// no view it takes the window in use, whichever that turns out to be.
func (d *Driver) settle(ctx context.Context, fixed *view, look bool) (*view, *report, error) {
	b := d.browsing
	deadline := time.Now().Add(2 * b.options.Patience)
	for failures := 0; ; {
		if err := b.waitUntil(ctx, time.Until(deadline), func() bool { return !b.inMotion() }); err != nil {
			return nil, nil, err
		}
		v, w := fixed, b.window()
		if w == nil {
			return nil, nil, errEnded
		}
		if v == nil {
			v = w.view()
		}
		hurry := time.Now().After(deadline)
		r, moving, err := d.askToSettle(ctx, v, look, hurry)
		switch {
		case err == nil && r.State == "settled" && (hurry || !moving && (fixed != nil || w == b.window())):
			return v, r, nil
		case err == nil:
		case errors.Is(err, errPageScript):
			if failures++; failures == scriptTries {
				return v, &report{}, err
			}
		case !b.overtaken(err) || fixed != nil || time.Since(deadline) > b.options.Patience:
			return nil, nil, err
		}
	}
}

// askToSettle also reports whether the browser had more on its way at the moment of the answer.
func (d *Driver) askToSettle(ctx context.Context, v *view, look, hurry bool) (r *report, moving bool, err error) {
	b := d.browsing
	realClock, interval := b.options.Stock || b.loggingIn.Load(), idleFrameInterval
	if realClock {
		interval = frameInterval
	}
	orders := args{
		"step": d.steps, "real": realClock, "look": look, "hurry": hurry, "draws": b.options.drawsOnDemand(),
		"endless": b.browser.endless.list(), "selectors": append([]string{}, b.options.Selectors...),
	}
	inMotion := new(bool)
	call := v.send(func() { b.locked(func() { *inMotion = b.inMotion() }) }, "settle", orders)
	r = &report{}
	if err := v.receive(ctx, v.window().drawUntil(call, interval, interval), r); err != nil {
		return nil, false, err
	}
	if r.State == "frame" {
		v.window().drawNow(ctx)
	}
	b.browser.endless.learn(r)
	return r, *inMotion, nil
}
