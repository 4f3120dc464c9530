package chromium

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/rummage-test/rummage/ui"
)

func TestScriptErrors(t *testing.T) {
	for name, c := range map[string]struct {
		script        string
		kind          ui.EventKind
		message, file string
	}{
		"thrown":      {`fail()`, ui.Exception, "TypeError: planted", "/app.js"},
		"in a timer":  {`setTimeout(fail, 900)`, ui.Exception, "TypeError: planted", "/app.js"},
		"a string":    {`setTimeout(() => { throw "plain" }, 900)`, ui.Exception, "plain", "/"},
		"rejected":    {`fetch("/").then(fail)`, ui.Rejection, "TypeError: planted", "/app.js"},
		"in a frame":  {`frames[0].setTimeout("fail()")`, ui.Exception, "TypeError: planted", "/app.js"},
		"in a worker": {`new Worker("/worker.js").postMessage(0)`, ui.Exception, "RangeError: far", "/worker.js"},
		"logged":      {`try { fail() } catch (e) { console.error("%s failed:", "Saving", e) }`, ui.ConsoleError, "Saving failed: TypeError: planted", "/app.js"},
	} {
		t.Run(name, func(t *testing.T) {
			h := visit(t, pages{
				"/":          `<script src=/app.js></script><iframe src=/frame></iframe><button id=go>Go</button><script>go.onclick = () => {` + c.script + `}</script>`,
				"/frame":     `<script src=/app.js></script>`,
				"/app.js":    `function fail() { throw new TypeError("planted") }`,
				"/worker.js": `onmessage = () => { throw new RangeError("far") }`,
			})
			h.Click("Go")
			e := await(h, c.kind)
			equal(t, "count", len(eventsOf(h, c.kind)), 1)
			equal(t, "message", e.Message, c.message)
			if len(e.Stack) == 0 || e.Stack[0].File != c.file || strings.Contains(fmt.Sprint(e.Stack), "rummage") || e.Foreign {
				t.Errorf("event = %+v", e)
			}
		})
	}
}

func TestAWorkerThatHandlesItsRejectionLateWithdrawsNoOther(t *testing.T) {
	h := visit(t, pages{
		"/":          `<button id=go>Go</button><script>const worker = new Worker("/worker.js"); go.onclick = () => { Promise.reject(Error("real")); worker.postMessage(0) }</script>`,
		"/worker.js": `onmessage = () => { const late = Promise.reject(Error("late")); setTimeout(() => { late.catch(() => {}); setTimeout(() => postMessage(0), 20) }, 20) }`,
	})
	h.Click("Go")
	equal(t, "message", await(h, ui.Rejection).Message, "Error: real")
}

func TestALoggedObjectShowsNoToken(t *testing.T) {
	h := show(t, `<button onclick="console.error('failed', {csrfToken: 'k3j4', status: 7, sent: 'with ' + 'a1'.repeat(80) + ' too'})">Go</button>`)
	h.Click("Go")
	equal(t, "message", await(h, ui.ConsoleError).Message, "failed {csrfToken: [redacted], status: 7, sent: with … too}")
}

func TestAThirdPartysExceptionIsForeign(t *testing.T) {
	h := show(t, `<button onclick="setTimeout(ad)">Go</button><script>function ad() { null.x }
//# sourceURL=https://ads.example/ad.js
</script>`)
	h.Click("Go")
	equal(t, "foreign", await(h, ui.Exception).Foreign, true)
}

func TestADownloadIsToldOfByName(t *testing.T) {
	h := visit(t, pages{"/": `<a href=/file>Get</a>`, "/file": answering(200, "a,b", "Content-Disposition", "attachment; filename=rows.csv")})
	h.Click("Get")
	equal(t, "name", await(h, ui.Download).Message, "rows.csv")
	equal(t, "count", len(eventsOf(h, ui.Download)), 1)
}

func TestStacksAreSourceMapped(t *testing.T) {
	h := visit(t, pages{
		"/":       `<script src=/app.js></script><button onclick="lib(a)">Go</button>`,
		"/app.js": "function a(){throw Error('x')}\nfunction lib(f){f()}\n//# sourceMappingURL=app.map",
		"/app.map": answering(200, `{"version":3,"sources":["webpack://shop/./src/cart.ts","../node_modules/lib/index.js"],"names":[],
			"mappings":"AAAA,aASI,gBAAA;ACTJ,oBAAA"}`),
	})
	h.Click("Go")
	stack := await(h, ui.Exception).Stack
	equal(t, "own frame", stack[0], ui.Frame{Function: "a", File: "src/cart.ts", Line: 10, Column: 5, Code: "Error('x')}"})
	equal(t, "library frame", fmt.Sprint(stack[1].File, stack[1].Library), fmt.Sprint("node_modules/lib/index.js", true))
}

func TestAScriptThatDoesNotParseShowsItsText(t *testing.T) {
	h := visit(t, pages{"/": `<a href=/chart>Chart</a>`, "/chart": answering(200, "<p>Chart\n<script>draw(['Ann\nHeron688'])</script>", "Content-Type", "text/html", "Cache-Control", "no-store")})
	h.Click("Chart")
	equal(t, "code", await(h, ui.Exception).Stack[0].Code, "<script>draw(['Ann\nHeron688'])</script>")
}

func TestExchanges(t *testing.T) {
	api := serve(t, pages{"/": answering(503, "later", "Access-Control-Allow-Origin", "*", "Retry-After", "7")}).URL + "/"
	h := visit(t, pages{
		"/": `<img src=/gone.png><script src=/fine.js></script><form method=post action=/save><button name=a value=1>Save</button></form>
			<button onclick="fetch('` + api + `', {method: 'POST', body: 'hello'})">Call</button>
			<button onclick="fetch('/graphql', {method: 'POST', body: '{}'}).then(r => r.text())">Query</button>`,
		"/fine.js": ``, "/graphql": answering(200, `{"errors":[]}`), "/save": answering(303, "", "Location", "/fail"), "/fail": answering(500, "Oops"),
	})
	expect := func(want ...ui.Exchange) {
		t.Helper()
		var got []ui.Exchange
		for _, e := range eventsOf(h, ui.Response) {
			if e.Exchange.Took = 0; e.Exchange.URL != "/favicon.ico" {
				got = append(got, *e.Exchange)
			}
			equal(t, "foreign", e.Foreign, false)
			equal(t, "location", strings.Contains(e.Location, "rummage"), false)
		}
		equal(t, "exchanges", fmt.Sprint(got), fmt.Sprint(want))
	}
	expect(ui.Exchange{Method: "GET", URL: "/", Resource: "document", Status: 200},
		ui.Exchange{Method: "GET", URL: "/gone.png", Resource: "image", Status: 404, Response: "404 page not found\n"})
	h.Click("Call")
	expect(ui.Exchange{Method: "POST", URL: api, Resource: "api", Status: 503, Request: "hello", Response: "later", RetryAfter: 7 * time.Second})
	h.Click("Query")
	expect(ui.Exchange{Method: "POST", URL: "/graphql", Resource: "api", Status: 200, Request: "{}", Response: `{"errors":[]}`})
	h.Click("Save")
	expect(ui.Exchange{Method: "POST", URL: "/save", Resource: "document", Status: 303},
		ui.Exchange{Method: "GET", URL: "/fail", Resource: "document", Status: 500, Response: "Oops"})
}

func TestLiveMarkup(t *testing.T) {
	h := show(t, `<input title=Safe oninput="say(value)"><input title=Unsafe oninput="out.innerHTML = value"><main><p id=out></p></main>`)
	equal(t, "as text", h.On("Safe", ui.Action{Verb: ui.Type, Text: ui.MarkupProbe}).Has(ui.Markup), false)
	h.On("Unsafe", ui.Action{Verb: ui.Type, Text: ui.MarkupProbe})
	equal(t, "place", await(h, ui.Markup).Message, "main>p")
	equal(t, "told again", h.Do(ui.Action{Verb: ui.Observe}).Has(ui.Markup), false)
}
