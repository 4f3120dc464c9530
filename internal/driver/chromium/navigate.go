package chromium

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/rummage-test/rummage/internal/driver/chromium/devtools"
	"github.com/rummage-test/rummage/internal/hint"
	"github.com/rummage-test/rummage/ui"
)

// A page's process grows with use. A new context costs a cold cache, which is
// little when it is spread over this many steps.
const stepsPerContext = 2000

// V8 keeps the counters of every page that was left, and reads them all for each
// sample. After this many steps, that takes twice as long as at first.
const stepsPerMeasuredContext = 250

// ErrLeadsAway means that the target redirects to a page outside the app, such as a login host.
var ErrLeadsAway = errors.New("the target leads away")

func (d *Driver) restart(ctx context.Context) error {
	err := d.reset(ctx)
	if err != nil && ctx.Err() == nil {
		// The page may have frozen, or the browser died, since the last step.
		d.usable = false
		err = d.reset(ctx)
	}
	if err != nil {
		return err
	}
	b := d.browsing
	b.locked(func() { b.step = stepLog{began: time.Now()} })
	arrived, err := d.navigate(ctx, d.site.start)
	if err != nil || arrived.Failure == "" {
		return err
	}
	return d.startFailure(arrived.Failure)
}

// reset leaves an empty tab that holds the session and nothing else.
func (d *Driver) reset(ctx context.Context) error {
	life := stepsPerContext
	if d.Measuring() {
		life = stepsPerMeasuredContext
	}
	reusable := d.usable && !d.site.options.Stock && d.steps-d.born < life
	if b := d.browsing; reusable {
		// A service worker would answer in place of the blank page.
		b.locked(func() { reusable = !b.hasServiceWorker && b.ended == "" })
	}
	var used []string
	if reusable {
		b := d.browsing
		b.closePopUps()
		b.locked(func() { used = slices.Sorted(maps.Keys(b.origins)) })
	} else {
		_ = d.Close()
		b, err := openBrowsing(ctx, d.site)
		if err != nil {
			return err
		}
		d.browsing, d.born = b, d.steps
	}
	return d.restoreSession(ctx, used)
}

// startFailure explains why the app's first page did not come.
func (d *Driver) startFailure(failure string) error {
	b := d.browsing
	var blocked *logEntry
	b.locked(func() {
		if i := slices.IndexFunc(b.step.entries, func(e *logEntry) bool { return e.Kind == ui.Blocked }); i >= 0 {
			blocked = b.step.entries[i]
		}
		if b.step.gaveUp {
			failure = ui.TimedOut
		}
	})
	switch {
	case strings.Contains(failure, "ERR_HTTP_RESPONSE_CODE_FAILURE") || strings.Contains(failure, "ERR_INVALID_AUTH_CREDENTIALS"):
		return nil // an answer with no body, which the observation's status tells
	case blocked != nil:
		return fmt.Errorf("%w: %s goes to %s, which is %s", ErrLeadsAway, b.origin, b.location(blocked.Exchange.URL), blocked.Message)
	case strings.Contains(failure, "ERR_CERT_"):
		return hint.Add(fmt.Errorf("the certificate of %s is not trusted: %s", b.origin, failure), "If it is your own self-signed certificate, pass --insecure.")
	case strings.Contains(failure, "ERR_SSL_PROTOCOL_ERROR"):
		return hint.Add(fmt.Errorf("%s does not speak TLS", b.origin), "Try http:// in place of https://.")
	case strings.Contains(failure, "ERR_UNSAFE_PORT"):
		return hint.Add(fmt.Errorf("browsers refuse the port of %s", b.origin), "Serve the app on another port.")
	case strings.Contains(failure, "ERR_ABORTED"):
		return hint.Add(fmt.Errorf("%s answers with a download or with no content", b.options.Vault.Redact(b.start)), "Give the URL of a page.")
	}
	return d.unreachable(failure)
}

// An arrival is the browser's answer to a navigation.
type arrival struct {
	// Failure says why it got no document.
	Failure string `json:"errorText"`
	// Loader is empty if the document has stayed, and only the fragment of its address has changed.
	Loader string `json:"loaderId"`
}

// navigate sends the window in use to a URL.
func (d *Driver) navigate(ctx context.Context, address string) (a arrival, err error) {
	b := d.browsing
	w := b.window()
	if w == nil {
		return a, errEnded
	}
	err = b.await(ctx, w.Send("Page.navigate", args{"url": address}), &a)
	return a, err
}

// open goes to a location in the tab. A pop-up that was sent there would keep the
// windows behind it open for good, and its opener would no longer be the page that it expects.
func (d *Driver) open(ctx context.Context, location string) error {
	location = cmp.Or(d.unredacted[location], location)
	address := location
	if !strings.Contains(strings.SplitN(location, "?", 2)[0], "://") || strings.HasPrefix(location, "/") {
		address = d.site.origin + "/" + strings.TrimPrefix(location, "/")
	}
	if strings.HasPrefix(address, "about:") || !d.site.explores(address) {
		return fmt.Errorf("%w: %s is outside the app", ui.ErrMissed, d.site.location(address))
	}
	d.browsing.closePopUps()
	arrived, err := d.navigate(ctx, address)
	if _, refused := errors.AsType[*devtools.Error](err); refused {
		return fmt.Errorf("%w: %s is not an address", ui.ErrMissed, d.site.location(address))
	}
	// A change of the hash route would leave a menu or a dialog open over the new screen.
	if w := d.browsing.window(); err == nil && arrived == (arrival{}) && d.layered && w != nil {
		if err := d.pause(ctx, w.view()); err != nil {
			return err
		}
		return d.traverse(ctx, w, "Page.reload", nil)
	}
	return err
}

type navigationHistory struct {
	Current int `json:"currentIndex"`
	Entries []struct {
		ID int `json:"id"`
	} `json:"entries"`
}

// back goes to the page before, or closes a pop-up that has none.
func (d *Driver) back(ctx context.Context) error {
	b, w := d.browsing, d.views[0].target
	var past navigationHistory
	if err := b.await(ctx, w.Send("Page.getNavigationHistory", nil), &past); err != nil {
		return d.missIfOvertaken(err)
	}
	if past.Current > 0 {
		return d.traverse(ctx, w, "Page.navigateToHistoryEntry", args{"entryId": past.Entries[past.Current-1].ID})
	}
	var err error
	b.locked(func() {
		if slices.Index(b.windows, w) > 0 {
			w.close()
		} else {
			err = fmt.Errorf("%w: there is no page to go back to", ui.ErrMissed)
		}
	})
	return err
}

// traverse sends a command that returns before its navigation has begun.
func (d *Driver) traverse(ctx context.Context, w *target, method string, parameters args) error {
	d.browsing.locked(func() { w.main.requested = time.Now() })
	return d.missIfOvertaken(d.browsing.await(ctx, w.Send(method, parameters), nil))
}

// missIfOvertaken turns the failure of a command whose document has gone into a miss.
func (d *Driver) missIfOvertaken(err error) error {
	if err != nil && (d.browsing.overtaken(err) || errors.Is(err, errPageScript)) {
		return cmp.Or(d.browsing.failure(), fmt.Errorf("%w: its page has gone", ui.ErrMissed))
	}
	return err
}
