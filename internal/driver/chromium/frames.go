package chromium

import (
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"

	"github.com/rummage-test/rummage/internal/driver/chromium/confine"
	"github.com/rummage-test/rummage/internal/driver/chromium/devtools"
	"github.com/rummage-test/rummage/ui"
)

// A navigation or pop-up that a page asks for starts within milliseconds, or never.
const startGrace = 300 * time.Millisecond

// A frame is the place of a document: a window, or an iframe in it.
type frame struct {
	id     string
	target *target
	top    bool
	// scriptContext is where the document's own scripts run.
	scriptContext int64
	// requested and started are set while another document is on its way.
	requested, started time.Time
	// incoming is the latest request for a document, and document the one that is shown.
	incoming, document *request
	url                string
	// failed marks the browser's own error page.
	failed bool
	// starved marks a document whose script was blocked.
	starved bool
	// children maps the page script's numbers for iframes to their ids.
	children map[int]string
}

func (t *target) frame(id string) *frame {
	f := t.browsing.frames[id]
	if f == nil {
		f = &frame{id: id, target: t}
		t.browsing.frames[id] = f
	}
	return f
}

func (f *frame) endNavigation() { f.requested, f.started = time.Time{}, time.Time{} }

func (t *target) onNavigationRequested(e *page.EventFrameRequestedNavigation) {
	if e.Disposition == page.ClientNavigationDispositionCurrentTab && strings.HasPrefix(e.URL, "http") {
		t.frame(string(e.FrameID)).requested = time.Now()
	}
}

func (t *target) onNavigationStarted(e *page.EventFrameStartedNavigating) {
	t.frame(string(e.FrameID)).started = time.Now()
}

func (t *target) onNavigated(e *page.EventFrameNavigated) {
	b, f := t.browsing, t.frame(string(e.Frame.ID))
	f.endNavigation()
	f.url, f.failed, f.starved, f.children = e.Frame.URL+e.Frame.URLFragment, e.Frame.UnreachableURL != "", false, nil
	if f.failed {
		f.url = e.Frame.UnreachableURL
	}
	f.document = nil
	if e.Type == page.NavigationTypeBackForwardCacheRestore { // which keeps only pages that loaded well
		f.document = &request{method: http.MethodGet, status: http.StatusOK}
	}
	if f.incoming != nil && (f.incoming.id == string(e.Frame.LoaderID) || f.failed) {
		f.document = f.incoming
	}
	if u, err := parseAddress(f.url); err == nil && !f.failed && b.policy.Explores(u, true) {
		b.origins[confine.Origin(u)] = true
	}
	// The requests of the document before never report their end.
	for id, r := range b.requests {
		if r.frame == f.id && r.loader != string(e.Frame.LoaderID) {
			delete(b.requests, id)
		}
	}
	if f.top {
		b.step.navigated = true
	}
}

func (t *target) onNavigatedWithin(e *page.EventNavigatedWithinDocument) {
	f := t.frame(string(e.FrameID))
	f.url = e.URL
	if f.incoming == nil || f.incoming == f.document || f.incoming.over {
		f.endNavigation()
	}
}

func (t *target) onStoppedLoading(e *page.EventFrameStoppedLoading) {
	if f := t.browsing.frames[string(e.FrameID)]; f != nil {
		f.started = time.Time{}
	}
}

func (t *target) onFrameDetached(e *page.EventFrameDetached) {
	if e.Reason != page.FrameDetachedReasonSwap {
		delete(t.browsing.frames, string(e.FrameID))
	}
}

func (t *target) onScriptContext(e *runtime.EventExecutionContextCreated) {
	var about struct {
		Frame   string `json:"frameId"`
		Default bool   `json:"isDefault"`
	}
	if devtools.Decode(e.Context.AuxData, &about) == nil && about.Default {
		f := t.frame(about.Frame)
		f.target, f.scriptContext = t, int64(e.Context.ID)
	}
}

// awaitsServer reports whether a window waits for its next document. It stops one
// that has waited too long.
func (b *browsing) awaitsServer() bool {
	waits := false
	for _, w := range b.windows {
		f := w.main
		switch {
		case f.started.IsZero():
		case time.Since(f.started) < 2*b.options.Patience:
			// An answer that is never shown means that the page is stuck, not the server.
			waits = waits || f.incoming == nil || f.incoming == f.document || f.incoming.status == 0
		default:
			f.endNavigation()
			b.step.gaveUp = true
			if f.incoming != nil && f.incoming.status == 0 {
				b.fail(f.incoming, ui.TimedOut)
			}
			w.Send("Page.stopLoading", nil)
		}
	}
	return waits
}

// inMotion reports whether a window, a document or code that this step asked for is
// still on its way.
func (b *browsing) inMotion() bool {
	if b.awaitsServer() || b.windowsDue > 0 && time.Since(b.windowAsked) < startGrace {
		return true
	}
	for _, f := range b.frames {
		limit := b.options.Patience / 2
		if f.top {
			limit = 2 * b.options.Patience
		}
		if time.Since(f.requested) < startGrace || f.started.After(b.step.began) && time.Since(f.started) < limit {
			return true
		}
	}
	for _, r := range b.requests {
		code := r.resource == "script" || r.resource == "stylesheet"
		if code && !r.over && r.loader != "" && r.began.After(b.step.began) && time.Since(r.began) < b.options.Patience/2 {
			return true
		}
	}
	// A replay gives a write as long as a document, so that a slow one is no hang.
	return b.options.Stock && slices.ContainsFunc(b.awaitedWrites(), func(r *request) bool { return time.Since(r.began) < 2*b.options.Patience })
}
