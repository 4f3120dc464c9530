package chromium

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"image/jpeg"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/rummage-test/rummage/internal/driver/drivertest"
	"github.com/rummage-test/rummage/internal/secret"
	"github.com/rummage-test/rummage/ui"
)

// An outside is a loopback server that the browser reaches under any name ending in .test.
type outside struct {
	mu   sync.Mutex
	seen []string
}

func (o *outside) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if r.URL.Path != "/favicon.ico" {
		o.seen = append(o.seen, strings.TrimSpace(r.Method+" "+r.Host+r.URL.Path+" "+r.Header.Get("Authorization")+r.Header.Get("X-Key")+r.Header.Get("Cookie")))
	}
	answering(200, "", "Access-Control-Allow-Origin", "*", "Access-Control-Allow-Methods", "*", "Content-Type", "text/html")(w, r)
}

func (o *outside) take() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	seen := strings.Join(o.seen, ", ")
	o.seen = nil
	return seen
}

// launchWithOutside returns a browser for which no other name resolves. The policy
// is told that intranet.test is private and that the other names are public.
func launchWithOutside(t *testing.T, options Options) (*Browser, *outside) {
	o := &outside{}
	options.hostRules = "MAP *.test " + serve(t, o).Listener.Addr().String() + ", MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
	b := launch(t, options)
	b.resolver.Lookup = func(_ context.Context, _, host string) ([]netip.Addr, error) {
		return []netip.Addr{netip.MustParseAddr(map[bool]string{true: "10.0.0.1", false: "192.0.2.1"}[host == "intranet.test"])}, nil
	}
	return b, o
}

func running(script string) pages {
	return pages{
		"/":          `<button id=go>Go</button><form id=f method=post action="http://other.test/"></form><script>go.onclick = async () => {` + script + `}</script>`,
		"/away":      answering(307, "", "Location", "http://other.test/"),
		"/worker.js": `onmessage = () => fetch("http://other.test/", {method: "POST"}).finally(() => postMessage(0))`,
		"/shared.js": `fetch("http://other.test/", {method: "POST"})`,
	}
}

func TestWhatIsBlockedNeverArrivesAndIsNoFault(t *testing.T) {
	b, other := launchWithOutside(t, Options{})
	for name, script := range map[string]string{
		"page":           `location = "http://other.test/"`,
		"redirect":       `location = "/away"`,
		"pop-up":         `open("http://other.test/")`,
		"new tab":        `open("http://other.test/", "", "noopener")`,
		"form post":      `f.submit()`,
		"write":          `await fetch("http://other.test/", {method: "POST"})`,
		"preflight":      `await fetch("http://other.test/", {method: "DELETE"})`,
		"moved write":    `await fetch("/away", {method: "POST"})`,
		"beacon":         `navigator.sendBeacon("http://other.test/")`,
		"worker":         `new Worker("/worker.js").postMessage(0)`,
		"shared worker":  `new SharedWorker("/shared.js")`,
		"service worker": `navigator.serviceWorker.register("/shared.js")`,
		"socket":         `await new Promise(r => new WebSocket("ws://other.test/").onclose = r)`,
		"private read":   `await fetch("http://intranet.test/")`,
	} {
		t.Run(name, func(t *testing.T) {
			h := visitIn(t, b, running(script))
			h.Click("Go")
			await(h, ui.Blocked)
			if h.Now.Has(ui.Exception, ui.Rejection) || slices.ContainsFunc(eventsOf(h, ui.Response), func(e ui.Event) bool { return e.Exchange.Failure != "" }) {
				t.Errorf("events = %+v", h.Now.Events)
			}
			equal(t, "location", h.Do(ui.Action{Verb: ui.Observe}).Observation.Location, "/")
			equal(t, "requests", other.take(), "")
		})
	}
}

func TestReadsAndNamedHostsPassWithoutCredentials(t *testing.T) {
	b, other := launchWithOutside(t, Options{Allow: []string{"api.test"}, LoginHosts: []string{"login.test"}})
	app := running(`await fetch("http://other.test/read"); await fetch("/away"); await fetch("http://api.test/write", {method: "POST"});
		await new Promise(r => new WebSocket("ws://api.test/socket").onclose = r)`)
	app["/who"] = func(w http.ResponseWriter, r *http.Request) {
		user, _, _ := r.BasicAuth()
		answering(200, user+" "+r.Header.Get("X-Key"))(w, r)
	}
	d := newDriver(t, b, Tab{
		Target: serve(t, app).URL, Headers: map[string]string{"X-Key": "blue"}, BasicAuth: &BasicAuth{"ada", "open sesame"},
		Session: &Session{Cookies: []Cookie{{Name: "sid", Value: "12345678"}}},
	})
	h := drivertest.Start(t, d)
	h.Click("Go")
	equal(t, "requests", other.take(), "GET other.test/read, GET other.test/, POST api.test/write, GET api.test/socket")
	for _, e := range eventsOf(h, ui.Response) {
		equal(t, e.Exchange.URL+" is foreign", e.Foreign, strings.Contains(e.Exchange.URL, "other.test"))
	}
	h.Do(ui.Action{Verb: ui.Open, Text: "/who"})
	h.Shows("ada blue")

	login := ui.Action{Verb: ui.Open, Text: "http://login.test/"}
	equal(t, "login host while exploring", errors.Is(h.Try(login), ui.ErrMissed), true)
	d.SetLoggingIn(true)
	h.Do(login)
	equal(t, "requests", other.take(), "GET login.test/")
}

func TestOfflineAndReadOnly(t *testing.T) {
	b, other := launchWithOutside(t, Options{Offline: true, ReadOnly: true})
	own := &outside{}
	app := running(`await fetch("/save", {method: "PUT"}); say("saved")`)
	app["/save"] = own.ServeHTTP
	app["/"] = `<script src="http://other.test/lib.js"></script><script>library.start()</script>` + app["/"].(string)
	h := visitIn(t, b, app)
	for range 2 {
		if !h.Now.Has(ui.Blocked) || h.Now.Has(ui.Exception, ui.Rejection) {
			t.Errorf("events = %+v", h.Now.Events)
		}
		h.Click("Go")
	}
	equal(t, "requests", other.take()+own.take(), "")
	h.Driver.(*Driver).SetLoggingIn(true)
	h.Click("Go")
	h.Shows("saved")
}

func TestAStartThatLeavesTheAppNamesTheFlag(t *testing.T) {
	b, _ := launchWithOutside(t, Options{})
	_, err := newDriver(t, b, Tab{Target: serve(t, running("")).URL + "/away"}).Do(t.Context(), ui.Action{Verb: ui.Restart})
	if err == nil || !strings.Contains(err.Error(), "--allow other.test") {
		t.Errorf("error = %v", err)
	}
}

func TestSecretsAreNeverReported(t *testing.T) {
	password, given, issued, token := rand.Text()+" &é", rand.Text(), rand.Text(), rand.Text()
	vault := secret.NewVault()
	vault.Set("password", password)
	server := serve(t, pages{
		"/": `<form method=post action="/echo?access_token=` + token + `"><input title=Word name=word type=password><button>Send</button></form>`,
		"/echo": func(w http.ResponseWriter, r *http.Request) {
			all := r.FormValue("word") + " " + r.Header.Get("Cookie") + " " + issued
			answering(500, `<!doctype html><meta charset=utf-8><title>`+all+`</title><body style="margin:0"><h1 style="margin:0">`+all+`</h1>
				<a href="/?back=http://`+r.Host+`&x=`+all+`">`+strings.Repeat("x", 65)+all+`</a><select><option>`+all+`</select>
				<script>console.error(btoa(unescape(encodeURIComponent(document.title)))); throw Error(document.title)</script>`, "Set-Cookie", "next="+issued)(w, r)
		},
	})
	h := drivertest.Start(t, newDriver(t, launch(t, Options{Vault: vault}), Tab{Target: server.URL, Session: &Session{Cookies: []Cookie{{Name: "sid", Value: given}}}}))
	first := h.Now
	h.On("Send", ui.Action{Verb: ui.Submit, Fields: []ui.Action{{Verb: ui.Type, Target: h.Target("Word"), Secret: "password"}}})
	h.Shows("[redacted] sid=[redacted] [redacted]")
	title, err := h.Driver.Evaluate(t.Context(), "[document.title]")
	if err != nil {
		t.Fatal(err)
	}
	all, _ := json.Marshal([]any{first, h.Now, title})
	for _, canary := range []string{password[:10], given, issued, token, server.Listener.Addr().String()} {
		if bytes.Contains(all, []byte(canary)) {
			t.Errorf("%s is in %s", canary, all)
		}
	}
	shot, err := ui.JPEG(h.Driver.Screenshot(t.Context(), nil))
	if err != nil {
		t.Fatal(err)
	}
	picture, err := jpeg.Decode(bytes.NewReader(shot))
	if err != nil {
		t.Fatal(err)
	}
	for x := range 1200 {
		if red, _, _, _ := picture.At(x, 20).RGBA(); red>>8 < 0x34 || red>>8 > 0x54 {
			t.Fatalf("the heading shows at x = %d", x)
		}
	}
}

func TestSessionsAreSavedAndAllElseIsForgotten(t *testing.T) {
	target := serve(t, pages{"/": `<button onclick="store('login')">Log in</button><button onclick="store('other')">Spoil</button><script>
		const table = mode => new Promise(done => Object.assign(indexedDB.open("d"), {
			onupgradeneeded: e => e.target.result.createObjectStore("s"), onsuccess: e => done(e.target.result.transaction("s", mode).objectStore("s")) }));
		async function store(v) { document.cookie = "c=" + v; window.name = localStorage.l = sessionStorage.s = v; (await table("readwrite")).put({v, at: new Date(5)}, 1) }
		table().then(s => s.get(1).onsuccess = ({target: {result}}) => say("[" + [document.cookie, localStorage.l, sessionStorage.s, result?.v, result?.at.getTime(), window.name] + "]"))
		onpagehide = () => localStorage.l = "late"</script>`}).URL
	d := newDriver(t, shared, Tab{Target: target})
	h := drivertest.Start(t, d)
	h.Click("Log in")
	saved, err := d.SaveSession(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	drivertest.Start(t, d).Shows("[,,,,,]")

	var read Session
	if data, _ := json.Marshal(saved); json.Unmarshal(data, &read) != nil {
		t.Fatalf("cannot read %s", data)
	}
	h = drivertest.Start(t, newDriver(t, shared, Tab{Target: target, Session: &read}))
	for range 2 {
		h.Shows("[c=login,login,login,login,5,]")
		h.Click("Spoil")
		h.Do(ui.Action{Verb: ui.Restart})
	}
}
