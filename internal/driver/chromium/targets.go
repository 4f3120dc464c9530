package chromium

import (
	"cmp"
	"maps"
	"slices"
	"time"

	targets "github.com/chromedp/cdproto/target"

	"github.com/rummage-test/rummage/internal/driver/chromium/devtools"
	"github.com/rummage-test/rummage/internal/driver/chromium/page"
	"github.com/rummage-test/rummage/ui"
)

type args = devtools.Args

// A person keeps a pop-up or two open. More are a flood, and are closed unseen.
const maxWindows = 4

// A target is a tab, a pop-up, a worker, or a frame with a process of its own.
type target struct {
	devtools.Session
	id       string
	browsing *browsing
	// main is nil for a worker.
	main *frame
	// ready finishes when the target has been set up.
	ready *devtools.Call
}

// autoAttach makes new targets of some types wait until they have been set up.
func autoAttach(types ...string) args {
	var filter []args
	for _, kind := range types {
		filter = append(filter, args{"type": kind})
	}
	return args{"autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true, "filter": filter}
}

// route passes an event to the browsing context that it belongs to.
func (in *instance) route(session, method string, params []byte) {
	switch method {
	case "Target.attachedToTarget":
		var e targets.EventAttachedToTarget
		if devtools.Decode(params, &e) == nil {
			in.attached(session, &e)
		}
	case "Target.detachedFromTarget":
		var e targets.EventDetachedFromTarget
		if devtools.Decode(params, &e) == nil {
			in.detached(string(e.SessionID))
		}
	case "Browser.downloadWillBegin":
		var e download
		if devtools.Decode(params, &e) == nil {
			in.mu.Lock()
			contexts := slices.Collect(maps.Values(in.contexts))
			in.mu.Unlock()
			for _, b := range contexts {
				b.update(func() { b.onDownload(e) })
			}
		}
	default:
		handle := handlers[method]
		if handle == nil {
			return
		}
		in.mu.Lock()
		t := in.targets[session]
		in.mu.Unlock()
		if t != nil {
			t.browsing.update(func() { handle(t, params) })
		}
	}
}

// handlers run with the browsing context locked.
var handlers = map[string]func(*target, []byte){
	"Inspector.targetCrashed":            on((*target).onCrash),
	"Page.windowOpen":                    on((*target).onWindowOpen),
	"Page.javascriptDialogOpening":       on((*target).onDialog),
	"Page.frameRequestedNavigation":      on((*target).onNavigationRequested),
	"Page.frameStartedNavigating":        on((*target).onNavigationStarted),
	"Page.frameNavigated":                on((*target).onNavigated),
	"Page.navigatedWithinDocument":       on((*target).onNavigatedWithin),
	"Page.frameStoppedLoading":           on((*target).onStoppedLoading),
	"Page.frameDetached":                 on((*target).onFrameDetached),
	"Runtime.executionContextCreated":    on((*target).onScriptContext),
	"Runtime.exceptionThrown":            on((*target).onException),
	"Runtime.exceptionRevoked":           on((*target).onExceptionRevoked),
	"Runtime.consoleAPICalled":           on((*target).onConsole),
	"Input.dragIntercepted":              on((*target).onDrag),
	"Fetch.requestPaused":                on((*target).onRequestPaused),
	"Fetch.authRequired":                 on((*target).onAuthRequired),
	"Network.requestWillBeSent":          on((*target).onRequest),
	"Network.requestWillBeSentExtraInfo": on((*target).onRequestHeaders),
	"Network.responseReceived":           on((*target).onResponse),
	"Network.responseReceivedExtraInfo":  on((*target).onResponseHeaders),
	"Network.loadingFinished":            on((*target).onLoadingFinished),
	"Network.loadingFailed":              on((*target).onLoadingFailed),
	"Network.webSocketCreated":           on((*target).onSocket),
}

func on[E any](handle func(*target, *E)) func(*target, []byte) {
	return func(t *target, params []byte) {
		if event := new(E); devtools.Decode(params, event) == nil {
			handle(t, event)
		}
	}
}

func (in *instance) attached(parent string, e *targets.EventAttachedToTarget) {
	t := &target{Session: devtools.Session{Conn: in.Conn, ID: string(e.SessionID)}, id: string(e.TargetInfo.TargetID)}
	in.mu.Lock()
	t.browsing = in.contexts[string(e.TargetInfo.BrowserContextID)]
	if owner := in.targets[parent]; owner != nil {
		t.browsing = owner.browsing
	}
	if t.browsing != nil {
		in.targets[t.ID] = t
	}
	in.mu.Unlock()
	if t.browsing == nil {
		t.Send("Runtime.runIfWaitingForDebugger", nil)
		return
	}
	t.browsing.update(func() { t.setUp(e.TargetInfo.Type) })
}

func (t *target) setUp(kind string) {
	b := t.browsing
	// Bodies are fetched as soon as they are complete, so the browser need keep few.
	t.Send("Network.enable", args{"maxTotalBufferSize": 4 << 20, "maxResourceBufferSize": 1 << 20, "maxPostDataSize": 16 << 10})
	t.Send("Runtime.enable", nil)
	if kind != "worker" { // its requests pass through its page
		t.Send("Fetch.enable", args{"handleAuthRequests": true})
	}
	if kind == "page" || kind == "iframe" {
		t.setUpDocuments()
	}
	b.hasServiceWorker = b.hasServiceWorker || kind == "service_worker"
	if kind == "page" {
		t.setUpWindow()
	}
	t.Send("Target.setAutoAttach", autoAttach("worker", "iframe"))
	t.ready = t.Send("Runtime.runIfWaitingForDebugger", nil)
}

func (t *target) setUpDocuments() {
	t.main = t.frame(t.id)
	t.main.target = t
	t.Send("Page.enable", nil)
	t.Send("Inspector.enable", nil)
	t.Send("Page.addScriptToEvaluateOnNewDocument", args{"source": t.browsing.compileHint() + page.Script(!t.browsing.options.Stock), "runImmediately": true})
	t.startCoverage()
	t.Send("Page.setInterceptFileChooserDialog", args{"enabled": !t.browsing.options.Headed})
}

func (t *target) setUpWindow() {
	b, o := t.browsing, t.browsing.options
	t.main.top = true
	b.windowsDue = max(0, b.windowsDue-1)
	if len(b.windows) >= maxWindows {
		t.close()
		return
	}
	if len(b.windows) > 0 {
		t.main.requested = time.Now()
	}
	b.windows = append(b.windows, t)
	t.Send("Emulation.setFocusEmulationEnabled", args{"enabled": true})
	t.Send("Emulation.setDeviceMetricsOverride", args{"width": o.Viewport.Width, "height": o.Viewport.Height, "deviceScaleFactor": 1, "mobile": false})
	if o.Locale != "" {
		t.Send("Emulation.setLocaleOverride", args{"locale": o.Locale})
		t.Send("Emulation.setUserAgentOverride", args{"userAgent": "", "acceptLanguage": o.Locale})
	}
}

// close closes a window, which is out of use from this moment.
func (t *target) close() {
	b := t.browsing
	b.windows = slices.DeleteFunc(b.windows, func(w *target) bool { return w == t })
	b.instance.Send("Target.closeTarget", args{"targetId": t.id})
}

func (in *instance) detached(session string) {
	in.mu.Lock()
	t := in.targets[session]
	delete(in.targets, session)
	in.mu.Unlock()
	if t == nil {
		return
	}
	b := t.browsing
	b.update(func() {
		if len(b.windows) > 0 && b.windows[0] == t {
			b.ended = cmp.Or(b.ended, ui.Quit)
		}
		b.windows = slices.DeleteFunc(b.windows, func(w *target) bool { return w == t })
		for id, f := range b.frames {
			if f.target == t {
				delete(b.frames, id)
			}
		}
	})
	t.Abandon()
}

func (t *target) onCrash(*struct{}) {
	if t.main != nil {
		t.browsing.ended = cmp.Or(t.browsing.ended, ui.Crash)
	}
	t.Abandon()
}

func (t *target) onWindowOpen(*struct{}) {
	t.browsing.windowsDue++
	t.browsing.windowAsked = time.Now()
}
