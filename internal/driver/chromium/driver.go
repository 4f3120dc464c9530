package chromium

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/rummage-test/rummage/internal/driver/chromium/devtools"
	"github.com/rummage-test/rummage/internal/hint"
	"github.com/rummage-test/rummage/ui"
)

// A Driver is a ui.Driver with a browser context of its own.
type Driver struct {
	site    *site
	session *Session
	// browsing is nil until the first action, and usable is false when only Restart can follow.
	browsing *browsing
	usable   bool
	// steps counts all steps, and born is the count at which browsing was opened.
	steps, born int
	// places are the widgets of the latest observation, and views its documents.
	places []place
	views  []*view
	// layered is set if it has a menu or a dialog open.
	layered bool
	// unredacted maps the locations that held a secret to their addresses, so that Open can go there.
	unredacted map[string]string
	// trusting is set after ErrChanged, so that the next action goes ahead.
	trusting bool
}

var _ ui.Driver = (*Driver)(nil)

// NewDriver returns a driver whose first action must be Restart.
func (b *Browser) NewDriver(_ context.Context, tab Tab) (*Driver, error) {
	s, err := newSite(b, tab)
	if err != nil {
		return nil, err
	}
	d := &Driver{site: s, unredacted: map[string]string{}}
	d.SetSession(tab.Session)
	return d, nil
}

// SetLoggingIn turns on or off what a login needs: the real clock, the login
// hosts, and writes in a read-only run.
func (d *Driver) SetLoggingIn(on bool) { d.site.loggingIn.Store(on) }

// Close discards the driver's browser context.
func (d *Driver) Close() error {
	if d.browsing != nil {
		d.browsing.dispose()
	}
	d.browsing, d.usable = nil, false
	return nil
}

var errNeedsRestart = errors.New("the page is not open: the next action must be a restart")

// Do implements ui.Driver.
func (d *Driver) Do(ctx context.Context, action ui.Action) (ui.Outcome, error) {
	if err := ctx.Err(); err != nil {
		return ui.Outcome{}, err
	}
	if !d.usable && action.Verb != ui.Restart {
		return ui.Outcome{}, errNeedsRestart
	}
	if d.steps++; d.browsing != nil {
		d.browsing.garbage.stopWaiting()
	}
	outcome, err := d.step(ctx, action)
	d.trusting = errors.Is(err, ui.ErrChanged)
	d.usable = d.browsing != nil && (err == nil || d.trusting || errors.Is(err, ui.ErrMissed))
	switch {
	case errors.Is(err, errEnded):
		return d.ending(ctx), nil
	case errors.Is(err, devtools.ErrGone):
		return ui.Outcome{}, fmt.Errorf("%w: %w%s", ui.ErrUnreachable, err, d.site.clean(d.site.browser.lastWords()))
	}
	return outcome, err
}

func (d *Driver) step(ctx context.Context, action ui.Action) (ui.Outcome, error) {
	var refusal error
	if action.Verb == ui.Restart {
		refusal = d.restart(ctx)
	} else {
		b := d.browsing
		b.locked(func() {
			b.step.began, b.step.acted, b.step.dismiss, b.step.reply = time.Now(), action.Target != nil, action.Dismiss, action.Reply
			b.noteStanding()
		})
		refusal = d.perform(ctx, action, !d.trusting)
	}
	if refusal != nil && !errors.Is(refusal, ui.ErrChanged) && !errors.Is(refusal, ui.ErrMissed) {
		return ui.Outcome{}, refusal
	}
	outcome, err := d.observe(ctx, action.Verb)
	if err != nil {
		return ui.Outcome{}, err
	}
	var step stepLog
	outcome.Events, step = d.browsing.takeEvents(ctx)
	d.browsing.sweep(d.views[0].target, step.navigated)
	outcome.Busy = outcome.Busy || step.gaveUp
	if step.down != "" {
		return ui.Outcome{}, d.unreachable(step.down)
	}
	// The server may hold this session's lock for as long as it works on the request,
	// and would answer nothing else from this page.
	if event, hung := hang(outcome.Events); hung && step.gaveUp && action.Verb != ui.Restart {
		_ = d.Close()
		return ui.Outcome{Observation: &ui.Observation{}, Events: append(outcome.Events, event), Busy: true}, nil
	}
	return outcome, refusal
}

// ending returns the outcome of a step in which the page crashed, froze or closed.
func (d *Driver) ending(ctx context.Context) ui.Outcome {
	b := d.browsing
	b.locked(func() {
		b.log(ui.Event{Kind: b.ended, Message: map[ui.EventKind]string{
			ui.Crash:  "the page crashed",
			ui.Freeze: fmt.Sprintf("the page did not respond for %s", b.options.Patience),
			ui.Quit:   "the page closed its window",
		}[b.ended]})
	})
	events, _ := b.takeEvents(ctx)
	_ = d.Close() // a frozen page must not spin until the next restart
	return ui.Outcome{Observation: &ui.Observation{}, Events: events}
}

func (d *Driver) unreachable(failure string) error {
	return fmt.Errorf("%w at %s: %s", ui.ErrUnreachable, d.site.origin, failure)
}

// Evaluate implements ui.Driver. It awaits a promise, and redacts the value.
func (d *Driver) Evaluate(ctx context.Context, expression string) (json.RawMessage, error) {
	if !d.usable || len(d.views) == 0 {
		return nil, errNeedsRestart
	}
	b := d.browsing
	ctx, cancel := context.WithTimeoutCause(ctx, b.options.Patience, hint.Add(errors.New("the expression did not finish"), "Check it for a loop or a promise that never ends."))
	defer cancel()
	var reply evaluation
	call := d.views[0].target.Send("Runtime.evaluate", args{"expression": expression, "returnByValue": true, "awaitPromise": true, "timeout": b.options.Patience.Milliseconds()})
	if err := d.views[0].target.drawUntil(call, frameInterval, frameInterval).Wait(ctx, &reply); err != nil {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		return nil, err
	}
	if err := reply.thrown(); err != nil {
		return nil, errors.New(b.clean(err.Error()))
	}
	var value any
	if len(reply.Result.Value) > 0 {
		if err := devtools.Decode(reply.Result.Value, &value); err != nil {
			return nil, err
		}
	}
	return json.Marshal(d.redactValue(value))
}

func (d *Driver) redactValue(value any) any {
	switch v := value.(type) {
	case string:
		return d.site.options.Vault.Redact(v)
	case []any:
		for i := range v {
			v[i] = d.redactValue(v[i])
		}
	case map[string]any:
		clean := make(map[string]any, len(v))
		for key, member := range v {
			clean[d.site.options.Vault.Redact(key)] = d.redactValue(member)
		}
		return clean
	}
	return value
}
