package chromium

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/rummage-test/rummage/internal/driver/drivertest"
	"github.com/rummage-test/rummage/internal/secret"
	"github.com/rummage-test/rummage/ui"
)

var shared *Browser

func TestMain(m *testing.M) {
	var err error
	if shared, err = Launch(context.Background(), Options{Offline: true, Solo: true}); err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
	if os.Getenv(holdBrowser) != "" {
		fmt.Println(shared.Pid(), shared.current.profile)
		_, _ = io.Copy(io.Discard, os.Stdin)
	}
	code := m.Run()
	if err := shared.Close(); err != nil {
		fmt.Println(err)
		code = 1
	}
	os.Exit(code)
}

// holdBrowser makes the test program name its browser and wait to be killed.
const holdBrowser = "TEST_HOLD_BROWSER"

// pages maps paths to HTML, to JavaScript where the path ends in .js, or to handlers.
type pages map[string]any

// Every page can show a result with say.
const prelude = `<!doctype html><meta charset="utf-8"><script>function say(text) { document.documentElement.appendChild(document.createElement("p")).append(text) }</script>`

func (p pages) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch page := p[r.URL.Path].(type) {
	case string:
		if strings.HasSuffix(r.URL.Path, ".js") {
			w.Header().Set("Content-Type", "text/javascript")
		} else {
			w.Header().Set("Content-Type", "text/html")
			page = prelude + page
		}
		_, _ = io.WriteString(w, page)
	case func(http.ResponseWriter, *http.Request):
		page(w, r)
	default:
		http.NotFound(w, r)
	}
}

func serve(t *testing.T, handler http.Handler) *httptest.Server {
	server := httptest.NewServer(handler)
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return server
}

func answering(status int, body string, headers ...string) func(http.ResponseWriter, *http.Request) {
	return func(w http.ResponseWriter, _ *http.Request) {
		for pair := range slices.Chunk(headers, 2) {
			w.Header().Set(pair[0], pair[1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func hanging(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }

func launch(t *testing.T, options Options) *Browser {
	t.Helper()
	options.Offline = options.Offline || options.hostRules == ""
	b, err := Launch(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := b.Close(); err != nil {
			t.Error(err)
		}
	})
	return b
}

func newDriver(t *testing.T, b *Browser, tab Tab) *Driver {
	t.Helper()
	d, err := b.NewDriver(t.Context(), tab)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = d.Close() })
	return d
}

type hands = drivertest.Hands

func visitIn(t *testing.T, b *Browser, p pages) *hands {
	t.Helper()
	return drivertest.Start(t, newDriver(t, b, Tab{Target: serve(t, p).URL}))
}

func visit(t *testing.T, p pages) *hands {
	t.Helper()
	return visitIn(t, shared, p)
}

func show(t *testing.T, html string) *hands {
	t.Helper()
	return visit(t, pages{"/": html})
}

// eventsOf returns the latest step's events of a kind.
func eventsOf(h *hands, kind ui.EventKind) []ui.Event {
	return slices.DeleteFunc(slices.Clone(h.Now.Events), func(e ui.Event) bool { return e.Kind != kind })
}

// await observes until an event of a kind has come, for what no step waits for.
func await(h *hands, kind ui.EventKind) ui.Event {
	h.T.Helper()
	for try := 0; !h.Now.Has(kind); try++ {
		if try == 2000 {
			h.T.Fatalf("no %s event", kind)
		}
		h.Do(ui.Action{Verb: ui.Observe})
	}
	return eventsOf(h, kind)[0]
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s = %v, want %v", what, got, want)
	}
}

func TestContract(t *testing.T) {
	app := pages{"/": `<div id=first><label>Name <input id=who></label><label><input type=checkbox>Agree</label>
		<button onclick="say('Hello, ' + who.value)">Greet</button><button disabled>Locked</button>
		<button onclick="flip()">Next</button><button onclick="throw new Error('planted')">Fail</button></div>
		<button id=second hidden onclick="flip()">Previous</button>
		<script>function flip() { first.hidden = !first.hidden; second.hidden = !second.hidden }</script>`}
	for name, stock := range map[string]bool{"tuned": false, "stock": true} {
		t.Run(name, func(t *testing.T) {
			drivertest.Run(t, func(t *testing.T, vault *secret.Vault) ui.Driver {
				return newDriver(t, launch(t, Options{Vault: vault, Stock: stock}), Tab{Target: serve(t, app).URL})
			})
		})
	}
}
