package chromium

import (
	"errors"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rummage-test/rummage/internal/driver/drivertest"
	"github.com/rummage-test/rummage/ui"
)

// After each script, the same page still answers a click, with no fault reported.
func TestSurvive(t *testing.T) {
	for name, script := range map[string]string{
		"endless alerts":   `for (;;) alert("again")`,
		"alerts by timer":  `setInterval(() => alert("again"), 100)`,
		"download":         `location = "/file"`,
		"download in tab":  `open("/file")`,
		"no content":       `location = "/empty"`,
		"mail":             `location = "mailto:a@example.com"`,
		"other scheme":     `open("some-app://start")`,
		"print":            `print()`,
		"fullscreen":       `document.body.requestFullscreen()`,
		"file chooser":     `Object.assign(document.createElement("input"), {type: "file"}).click()`,
		"flood of pop-ups": `for (let i = 0; i < 30; i++) open()`,
		"redirect loop":    `location = "/loop"`,
		"stream":           `new EventSource("/stream")`,
		"polling":          `(function poll() { fetch("/empty").then(poll) })()`,
		"busy DOM":         `c = new MessageChannel; c.port1.onmessage = () => { document.title = Math.random(); c.port2.postMessage(0) }; c.port2.postMessage(0)`,
		"service worker":   `navigator.serviceWorker.register("/worker.js")`,
		"built-ins": `for (const name of ["map", "filter", "push", "find", "slice"]) Array.prototype[name] = null; Array.prototype.toJSON = () => 1;
			JSON.stringify = Object.keys = Element.prototype.getBoundingClientRect = document.querySelector = null; Promise = Map = Set = setTimeout = getComputedStyle = null`,
	} {
		t.Run(name, func(t *testing.T) {
			h := visit(t, pages{
				"/":          `<button id=go>Go</button><button onclick="say('alive')">Ping</button><script>go.onclick = () => {` + script + `}</script>`,
				"/file":      answering(200, "data", "Content-Disposition", "attachment; filename=a.bin"),
				"/empty":     answering(204, ""),
				"/loop":      answering(302, "", "Location", "/loop"),
				"/worker.js": `onfetch = e => e.respondWith(fetch(e.request))`,
				"/stream": func(w http.ResponseWriter, r *http.Request) {
					answering(200, "data: 1\n\n", "Content-Type", "text/event-stream")(w, r)
					_ = http.NewResponseController(w).Flush()
					hanging(w, r)
				},
			})
			if h.Click("Go").Has(ui.Exception, ui.Rejection, ui.Freeze, ui.Crash) {
				t.Errorf("events = %+v", h.Now.Events)
			}
			h.Click("Ping")
			h.Shows("alive")
			equal(t, "after a restart", drivertest.Start(t, h.Driver).Has("Ping"), true)
		})
	}
}

func TestStrictContentSecurity(t *testing.T) {
	h := visit(t, pages{
		"/":        answering(200, `<!doctype html><button id=go>Go</button><script src=/app.js></script>`, "Content-Security-Policy", "default-src 'none'; script-src 'self'; require-trusted-types-for 'script'"),
		"/app.js":  `go.addEventListener("click", () => setTimeout(() => location = "/sandbox", 500))`,
		"/sandbox": answering(200, `<!doctype html><a href=/>Home</a>`, "Content-Security-Policy", "sandbox"),
	})
	if h.Click("Go").Has(ui.Blocked, ui.Exception) {
		t.Errorf("events = %+v", h.Now.Events)
	}
	equal(t, "location", h.Click("Home").Observation.Location, "/")
}

func TestDocumentsThatAreNotPages(t *testing.T) {
	h := visit(t, pages{
		"/": `<p>Home`, "/json": answering(200, `{"a":1}`, "Content-Type", "application/json"), "/empty": answering(500, ""),
		"/svg": answering(200, `<svg xmlns="http://www.w3.org/2000/svg"/>`, "Content-Type", "image/svg+xml"),
		"/xml": answering(200, `<feed><a/></feed>`, "Content-Type", "text/xml"), "/auth": answering(401, "Who?", "WWW-Authenticate", `Basic realm="x"`),
	})
	for path, status := range map[string]int{"/json": 200, "/svg": 200, "/xml": 200, "/empty": 500, "/auth": 401} {
		o := h.Do(ui.Action{Verb: ui.Open, Text: path}).Observation
		if o.Location != path || o.Status != status || h.Now.Has(ui.Blocked) {
			t.Errorf("%s gave %+v and %+v", path, o, h.Now.Events)
		}
	}
}

func TestLeavingIsNeverHeldUp(t *testing.T) {
	h := visit(t, pages{"/": `<a href=/next>Next</a><script>onbeforeunload = e => e.preventDefault()</script>`, "/next": `<p>There`})
	h.On("Next", ui.Action{Verb: ui.Click, Dismiss: true})
	h.Shows("There")
}

func TestBackNeverPostsAgain(t *testing.T) {
	posts := make(chan bool, 9)
	h := visit(t, pages{"/": `<form method=post action=/save><button>Save</button></form>`, "/next": `<p>Next`,
		"/save": func(w http.ResponseWriter, r *http.Request) {
			posts <- true
			answering(200, `<!doctype html><a href=/next>Next</a>`, "Cache-Control", "no-store")(w, r)
		}})
	equal(t, "reload offered", slices.Contains(h.Click("Save").Observation.Verbs, ui.Reload), false)
	h.Click("Next")
	equal(t, "location", h.Do(ui.Action{Verb: ui.Back}).Observation.Location, "/")
	equal(t, "posts", len(posts), 1)
	for _, e := range eventsOf(h, ui.Response) {
		equal(t, "failure", e.Exchange.Failure, "")
	}
}

func TestInfiniteScroll(t *testing.T) {
	h := show(t, `<ul id=u></ul><p id=end>end</p><script>more = () => u.innerHTML += "<li style='height:200px'>Row".repeat(10); more();
		new IntersectionObserver(([e]) => e.isIntersecting && more()).observe(end)</script>`)
	equal(t, "offered", slices.Contains(h.Now.Observation.Verbs, ui.Scroll), true)
	equal(t, "rows", h.Do(ui.Action{Verb: ui.Scroll}).Observation.Lists[0].Rows, 20)
}

func TestPageEndings(t *testing.T) {
	t.Parallel()
	b := launch(t, Options{Patience: 2 * time.Second, Solo: true})
	h := visitIn(t, b, pages{"/": `<button onclick="for (;;);">Freeze</button><button onclick="window.close()">Close</button>`})
	ends := func(kind ui.EventKind) {
		t.Helper()
		await(h, kind)
		equal(t, "widgets", len(h.Now.Observation.Widgets), 0)
		h.Do(ui.Action{Verb: ui.Restart})
	}
	h.Click("Freeze")
	ends(ui.Freeze)
	h.Click("Close")
	ends(ui.Quit)
	h.Driver.(*Driver).browsing.window().Send("Page.crash", nil)
	ends(ui.Crash)
}

func TestAServerThatHangs(t *testing.T) {
	t.Parallel()
	h := visitIn(t, launch(t, Options{Patience: 1500 * time.Millisecond}), pages{"/": `<a href=/hang>/hang</a> <a href=/half>/half</a>`, "/hang": hanging,
		"/half": func(w http.ResponseWriter, r *http.Request) {
			answering(200, "<!doctype html>"+strings.Repeat("<p>So far, so good", 100))(w, r)
			_ = http.NewResponseController(w).Flush()
			hanging(w, r)
		}})
	for _, link := range []string{"/hang", "/half"} {
		equal(t, "busy", h.Click(link).Busy, true)
		ending := h.Now.Events[len(h.Now.Events)-1]
		equal(t, "ending", ending.Kind, ui.Freeze)
		equal(t, "culprit", ending.Exchange.URL+" "+ending.Exchange.Failure, link+" "+ui.TimedOut)
		h.Do(ui.Action{Verb: ui.Restart})
	}
}

func TestAWriteThatHangsAndALongPoll(t *testing.T) {
	t.Parallel()
	h := visitIn(t, launch(t, Options{Patience: 1500 * time.Millisecond, Stock: true}), pages{"/hang": hanging, "/poll": hanging,
		"/": `<script>post = (to) => fetch(to, {method: "POST"})</script><button onclick="post('/poll'); post('/hang')">Save</button>`})
	h.Driver.(*Driver).browsing.standing["POST "+h.Driver.(*Driver).site.origin+"/poll"] = true
	h.Click("Save")
	events := eventsOf(h, ui.Response)
	equal(t, "reported", len(events), 1)
	equal(t, "request", events[0].Exchange.URL+" "+events[0].Exchange.Failure, "/hang "+ui.TimedOut)
	equal(t, "still there", h.Has("Save"), true)
}

func TestAStarvedPageIsNotFrozen(t *testing.T) {
	// A page's process gets a share of one core, and is found frozen after so many seconds.
	for share, want := range map[float64]int{1: 6, 0.25: 17, 0.02: 60, 0: 12} {
		var s silence
		for !s.frozen(defaultPatience, func() usage { return usage{1: time.Hour + time.Duration(share*float64(s.lasted)), 2: time.Minute} }) {
			s.lasted += time.Second
		}
		equal(t, "seconds", int(s.lasted.Seconds()), want)
	}
	h := show(t, `<script>for (const end = Date.now() + 50; Date.now() < end;);</script><button>Go</button>`)
	used := h.Driver.(*Driver).browsing.instance.usage(t.Context())
	equal(t, "the browser tells its usage", len(used) > 0 && slices.Max(slices.Collect(maps.Values(used))) > 0, true)
}

func TestAKilledBrowserIsReplaced(t *testing.T) {
	b := launch(t, Options{})
	h := visitIn(t, b, pages{"/": `<button>Go</button>`})
	profile := b.current.profile
	b.current.process.Kill()
	if err := h.Try(ui.Action{Verb: ui.Click, Target: h.Target("Go")}); !errors.Is(err, ui.ErrUnreachable) {
		t.Errorf("error = %v", err)
	}
	drivertest.Start(t, h.Driver).Click("Go")
	if _, err := os.Stat(profile); err == nil {
		t.Error("the first profile is still there")
	}
}

func TestAServerThatGoesAway(t *testing.T) {
	app := pages{"/": `<a href=/next>Next</a>`}
	server := httptest.NewServer(app)
	h := drivertest.Start(t, newDriver(t, shared, Tab{Target: server.URL}))
	server.Close()
	for _, action := range []ui.Action{{Verb: ui.Click, Target: h.Target("Next")}, {Verb: ui.Restart}} {
		if err := h.Try(action); !errors.Is(err, ui.ErrUnreachable) {
			t.Errorf("%s: error = %v", action.Verb, err)
		}
	}
	listener, err := net.Listen("tcp", server.Listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	again := &httptest.Server{Listener: listener, Config: &http.Server{Handler: app}}
	again.Start()
	defer again.Close()
	equal(t, "back", drivertest.Start(t, h.Driver).Has("Next"), true)
}

func TestASelfSignedCertificate(t *testing.T) {
	server := httptest.NewTLSServer(pages{"/": `<p>Safe`})
	defer server.Close()
	_, err := newDriver(t, shared, Tab{Target: server.URL}).Do(t.Context(), ui.Action{Verb: ui.Restart})
	if err == nil || !strings.Contains(err.Error(), "--insecure") {
		t.Errorf("error = %v", err)
	}
	drivertest.Start(t, newDriver(t, launch(t, Options{Insecure: true}), Tab{Target: server.URL})).Shows("Safe")
}
