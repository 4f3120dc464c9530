package chromium

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"github.com/chromedp/cdproto/cdp/jsonv2"

	"github.com/rummage-test/rummage/internal/coverage/v8"
	"github.com/rummage-test/rummage/internal/driver/chromium/devtools"
	"github.com/rummage-test/rummage/ui"
)

// errEnded means that the page has crashed, frozen or closed: browsing.ended says which.
var errEnded = errors.New("the page has ended")

// A browsing is one browser context, with all that its events have told. A driver
// replaces it whenever a cheap reset would not be enough.
type browsing struct {
	*site
	instance *instance
	id       string
	// changed is signalled after every update.
	changed chan struct{}
	// counting has the requests for coverage that have not been read, and inline the
	// scripts inside documents, by id and address. Only the driver's goroutine uses these three.
	counting []*devtools.Call
	inline   map[string]*v8.Script
	garbage  garbage

	mu sync.Mutex
	// windows are the tab and then its pop-ups. The last is in use.
	windows     []*target
	windowsDue  int
	windowAsked time.Time
	frames      map[string]*frame
	requests    map[string]*request
	// scriptURLs are the app's script files, as opposed to scripts inside documents.
	scriptURLs map[string]bool
	// standing are the endpoints whose calls may stay open.
	standing map[string]bool
	// origins are those that may have stored something.
	origins          map[string]bool
	hasServiceWorker bool
	ended            ui.EventKind
	dragged          jsonv2.Value
	step             stepLog
}

func openBrowsing(ctx context.Context, s *site) (*browsing, error) {
	in, err := s.browser.running(ctx)
	if err != nil {
		return nil, err
	}
	proxy := s.browser.wall.ForSockets()
	if s.options.Offline {
		proxy = s.browser.wall.ForAll()
	}
	var created struct {
		ID string `json:"browserContextId"`
	}
	if err := in.Send("Target.createBrowserContext", args{"proxyServer": proxy, "proxyBypassList": s.policy.Direct()}).Wait(ctx, &created); err != nil {
		return nil, err
	}
	b := &browsing{
		site: s, instance: in, id: created.ID, changed: make(chan struct{}, 1), inline: map[string]*v8.Script{},
		frames: map[string]*frame{}, requests: map[string]*request{}, scriptURLs: map[string]bool{}, origins: map[string]bool{},
		standing: map[string]bool{},
	}
	in.mu.Lock()
	in.contexts[b.id] = b
	in.mu.Unlock()
	in.Send("Browser.setDownloadBehavior", args{"behavior": "deny", "eventsEnabled": true, "browserContextId": b.id})
	err = in.Send("Target.createTarget", args{"url": "about:blank", "enableBeginFrameControl": s.options.drawsOnDemand(), "browserContextId": b.id}).Wait(ctx, nil)
	if err == nil {
		err = b.waitUntil(ctx, startPatience, func() bool { return len(b.windows) > 0 })
	}
	if tab := b.window(); err == nil && tab != nil {
		return b, tab.ready.Wait(ctx, nil)
	}
	b.dispose()
	return nil, cmp.Or(err, errors.New("the browser opened no tab"))
}

// dispose closes the context's windows and drops what it has stored.
func (b *browsing) dispose() {
	b.garbage.stopWaiting()
	b.instance.mu.Lock()
	delete(b.instance.contexts, b.id)
	b.instance.mu.Unlock()
	b.instance.Send("Target.disposeBrowserContext", args{"browserContextId": b.id})
}

// update changes the state, and wakes whoever waits for it.
func (b *browsing) update(change func()) {
	b.locked(change)
	select {
	case b.changed <- struct{}{}:
	default:
	}
}

func (b *browsing) locked(use func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	use()
}

// window returns the window in use, or nil if the tab has closed.
func (b *browsing) window() (w *target) {
	b.locked(func() {
		if len(b.windows) > 0 {
			w = b.windows[len(b.windows)-1]
		}
	})
	return w
}

// closePopUps leaves the tab as the window in use.
func (b *browsing) closePopUps() {
	b.locked(func() {
		for len(b.windows) > 1 {
			b.windows[1].close()
		}
	})
}

// failure returns why the context cannot be used any more, if it cannot.
func (b *browsing) failure() (err error) {
	if !b.instance.alive() {
		return devtools.ErrGone
	}
	b.locked(func() {
		if b.ended != "" {
			err = errEnded
		}
	})
	return err
}

// Conditions that time alone makes true are checked this often.
const recheck = 20 * time.Millisecond

// waitUntil waits until a condition on the state holds, or for at most limit.
func (b *browsing) waitUntil(ctx context.Context, limit time.Duration, holds func() bool) error {
	for deadline := time.Now().Add(limit); ; {
		var done bool
		b.locked(func() { done = holds() })
		if err := b.failure(); err != nil || done || time.Now().After(deadline) {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-b.changed:
		case <-time.After(recheck):
		}
	}
}

// overtaken reports whether a command failed only because its document or window went away.
func (b *browsing) overtaken(err error) bool {
	_, refused := errors.AsType[*devtools.Error](err)
	return refused || errors.Is(err, devtools.ErrGone) && b.instance.alive()
}
