package oracle

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rummage-test/rummage/extend"
	"github.com/rummage-test/rummage/ui"
)

// A sample is a step in the making.
type sample struct{ extend.Step }

func at(location string, events ...ui.Event) sample {
	page := func(location string) *ui.Observation {
		return &ui.Observation{Location: location, Status: 200, Widgets: []ui.Widget{{Locator: ui.Locator{Role: "link", Label: "Home"}}}}
	}
	return sample{extend.Step{
		Before: ui.Outcome{Observation: page("/"), Text: "Home"},
		Action: ui.Action{Verb: ui.Click, Target: &ui.Target{Locator: ui.Locator{Role: "link", Label: "Go", Link: location}}},
		After:  ui.Outcome{Observation: page(location), Text: "Home", Events: events},
	}}
}

func (s sample) shows(text string) sample { s.After.Text = "Home\n" + text; return s }
func (s sample) busy() sample             { s.After.Busy = true; return s }
func (s sample) wrong() sample            { s.Action.Wrong = true; return s }
func (s sample) does(v ui.Verb) sample    { s.Action = ui.Action{Verb: v}; return s }

func (s sample) typed(text string) sample {
	s.Action = ui.Action{Verb: ui.Submit, Fields: []ui.Action{{Verb: ui.Type, Text: text}}}
	return s
}

func (s sample) presses(key string) sample {
	s.Action = ui.Action{Verb: ui.Press, Text: key}
	return s
}

func (s sample) opens(location string) sample {
	s.Action = ui.Action{Verb: ui.Open, Text: location}
	return s
}

func (s sample) clicks(role, label string) sample {
	s.Action.Target = &ui.Target{Locator: ui.Locator{Role: role, Label: label}}
	return s
}

func (s sample) blank() sample {
	s.After.Text, s.After.Observation = "", &ui.Observation{Location: s.After.Observation.Location, Status: 200}
	return s
}

// throw takes frames as "function file code".
func throw(message string, frames ...string) ui.Event {
	e := ui.Event{Kind: ui.Exception, Message: message}
	for i, frame := range frames {
		p := strings.SplitN(frame+" ", " ", 3)
		e.Stack = append(e.Stack, ui.Frame{
			Function: strings.Trim(p[0], "-"), File: p[1], Code: strings.TrimSpace(p[2]),
			Line: len(message) + i, Library: strings.Contains(p[1], "vendor"),
		})
	}
	return e
}

func as(kind ui.EventKind, e ui.Event) ui.Event { e.Kind = kind; return e }
func foreign(e ui.Event) ui.Event               { e.Foreign = true; return e }

var beacon = ui.Event{Kind: ui.Blocked, Foreign: true, Exchange: &ui.Exchange{Method: "POST", URL: "https://analytics.example/collect", Resource: "api"}}

func logged(text string) ui.Event  { return ui.Event{Kind: ui.Log, Message: text} }
func console(text string) ui.Event { return ui.Event{Kind: ui.ConsoleError, Message: text} }

// answer takes a request as "METHOD url resource", then the answer's and the request's body.
func answer(request string, status int, bodies ...string) ui.Event {
	p := strings.Fields(request)
	bodies = append(bodies, "", "")
	return ui.Event{Kind: ui.Response, Exchange: &ui.Exchange{Method: p[0], URL: p[1], Resource: p[2], Status: status, Response: bodies[0], Request: bodies[1]}}
}

func badLink(page string) ui.Event {
	return ui.Event{Kind: ui.Exception, Message: "SyntaxError: Unexpected end of input", Stack: []ui.Frame{{File: page, Line: 1, Column: 5}}}
}

func unanswered(request string) ui.Event {
	e := answer(request, 0)
	e.Exchange.Failure = ui.TimedOut
	return e
}

const (
	readsName  = "TypeError: Cannot read properties of undefined (reading 'name')"
	errorPage  = "<html><h1>Something went wrong</h1></html>"
	priceQuery = `{"query":"query { products { price } }"}`
)

// causes holds sightings by their cause: those of one must agree, and no two causes may.
var causes = map[string][]sample{
	"exception: rebuilt bundles and routes": {
		at("/a", throw(readsName, "renderUser /assets/index-B4x9Qa_z.js .name)", "a /assets/index-B4x9Qa_z.js")),
		at("/b/7", throw("Uncaught "+readsName, "renderUser /assets/index-Zk01-pLm.js?v=3 .name)", "b /assets/index-Zk01-pLm.js")),
		at("/c", as(ui.Rejection, throw(readsName, "Object.renderUser /static/index.3fa9c2d1.js .name)"))),
	},
	"exception: same message, another function": {at("/a", throw(readsName, "renderTeam /assets/index-B4x9Qa_z.js .name)"))},
	"exception: minified": {
		at("/a", throw("TypeError: t.items.map is not a function", "Xe /main.3fa9c2d1.chunk.js map(e=>e.id);return n")),
		at("/a", throw("TypeError: nr.items.map is not a function", "q /main.00b1e7aa.chunk.js map(r=>r.id);return tt")),
	},
	"exception: branches of one function": {
		at("/a", throw(readsName, "sortRows /app.js name.trim();")), at("/a", throw(readsName, "sortRows /app.js name.length > 3)")),
	},
	"exception: a usual name, one":   {at("/a", throw(readsName, "handleClick /app.js name.trim();"))},
	"exception: a usual name, other": {at("/a", throw(readsName, "handleClick /app.js name.length > 3)"))},
	"exception: branches of a key listener": {
		at("/a", throw(readsName, "HTMLDivElement.<anonymous> /app.js name.trim();")).presses("ArrowLeft"),
		at("/a", throw(readsName, "HTMLDivElement.<anonymous> /app.js name.length > 3)")).presses("ArrowRight"),
	},
	"exception: anonymous one":   {at("/a", throw(readsName, "- /app.js name.trim();"))},
	"exception: anonymous other": {at("/a", throw(readsName, "- /app.js name.length > 3)"))},
	"exception: inline script":   {at("/p/1", throw(readsName, "init /p/1")), at("/about", throw(readsName, "init /about"))},
	"exception: data breaks an inline script": {
		at("/chart/1", throw("SyntaxError: Unexpected identifier 'Ann'", "- /chart/1 Ann]")),
		at("/chart/2", throw("SyntaxError: Invalid or unexpected token", "- /chart/2 @x")),
	},
	"exception: another page's script does not parse": {at("/map", throw("SyntaxError: Invalid or unexpected token", "- /map @x"))},
	"exception: helper, caller one": {
		at("/a", throw("Error: Assertion failed", "assert /app.js", "addItem /app.js", "onClick /app.js")),
		at("/b", throw("Error: Assertion failed", "assert /app.js", "addItem /app.js", "onKey /app.js")),
	},
	"exception: helper, caller two":     {at("/a", throw("Error: Assertion failed", "assert /app.js", "removeItem /app.js"))},
	"exception: odd helper, caller one": {at("/a", throw("Error: The state is not valid", "oops /app.js new Error(why);", "save /app.js"))},
	"exception: odd helper, caller two": {at("/a", throw("Error: The state is not valid", "oops /app.js new Error(why);", "load /app.js"))},
	"exception: through a library": {
		at("/a", throw("Error: Syntax error, unrecognized expression: #12", "error /vendor.js", "pick /app.js")),
		at("/a", throw("Error: Syntax error, unrecognized expression: #907", "other /vendor.js", "error /vendor.js", "pick /app.js")),
	},
	"exception: data in the message": {
		at("/a", throw("Error: No price for Blue Mug", "price /app.js new Error(`No price for ${p.name}`);")),
		at("/a", throw("Error: No price for Teapot", "price /app.js new Error(`No price for ${p.name}`);")),
	},
	"exception: typed text, ids and ports": {
		at("/a", throw("Error: Coupon maple leaf of order 12 failed at http://localhost:3000/orders/12", "apply /app.js")).typed("maple leaf"),
		at("/a", throw("Error: Coupon of order 5b1f0c9e-77aa-4c1d-9e0f-1234567890ab failed at http://127.0.0.1:41/orders/9", "apply /app.js")).typed(""),
	},
	"exception: with its symptoms": {
		at("/a", throw("TypeError: rows is not iterable", "Table /app.js")),
		at("/b", console("Error: rows is not iterable"), throw("TypeError: rows is not iterable", "Table /app.js")).shows("Something went wrong."),
		at("/c", throw("TypeError: rows is not iterable", "Table /app.js")).blank(),
	},
	"http: with its symptoms": {
		at("/a", answer("POST /api/orders/12/pay api", 500, errorPage)),
		at("/b", answer("POST /api/orders/7/pay?t=1699 api", 502), as(ui.Rejection, throw("SyntaxError: Unexpected token '<'")),
			console("Payment failed"), logged("ERROR payment: nil card")).shows("Total: NaN").busy(),
	},
	"http: the same error page": {at("/a", answer("POST /api/orders/12/cancel api", 500, errorPage))},
	"http: slugs":               {at("/a", answer("GET /products/blue-mug document", 500)), at("/a", answer("GET /products/tall-pot document", 500))},
	"http: front controller": {
		at("/a", answer("POST /index.php?table=users&action=import document", 500)),
		at("/a", answer("POST /index.php?action=import&table=posts document", 500)),
	},
	"http: another action": {at("/a", answer("POST /index.php?table=users&action=export document", 500))},
	"graphql: in a 200": {
		at("/a", answer("POST /graphql api", 200, `{"errors":[{"message":"Cannot read properties of null","path":["products",3,"price"]}]}`, priceQuery)),
		at("/b", answer("POST /graphql api", 200, `[{"errors":[{"message":"Cannot read properties of null","path":["products",0,"price"]}]}]`)),
	},
	"graphql: cut short":  {at("/a", answer("POST /graphql api", 200, `{"errors":[{"message":"db is gone","extensions":{"stack":["at`, priceQuery))},
	"console: one":        {at("/a", console("Could not save draft 17")), at("/b", console("Could not save draft 4"))},
	"broken-link: one":    {at("/terms", answer("GET /terms document", 404)).shows("Something went wrong")},
	"broken-asset: image": {at("/a", answer("GET /img/logo.png image", 404)), at("/b", answer("GET /img/logo.png?v=2 image", 404)), at("/c/", answer("GET /c/img/logo.png image", 404))},
	"broken-asset: script": {
		at("/a", answer("GET /chart.1a2b3c4d.js script", 404), throw("ReferenceError: Chart is not defined")),
		at("/a", answer("GET /chart.99ffee00.js script", 404)),
	},
	"error-text: php": {
		at("/a").shows(`Warning: Undefined array key "q" in /srv/a/search.php on line 12`),
		at("/b", logged(`PHP Warning:  Undefined array key "x" in /tmp/b/search.php on line 12`)).shows(`Warning: Undefined array key "x" in /tmp/b/search.php on line 12`),
	},
	"error-text: sql": {
		at("/a").shows(`SQLSTATE[42000]: Syntax error near 'abc' at line 1`),
		at("/a").shows(`Error: SQLSTATE[42000]: Syntax error near '' at line 2`),
	},
	"error-text: java":            {at("/a").shows("java.lang.NullPointerException: user is null\nat com.shop.Cart.total(Cart.java:41)")},
	"error-text: python":          {at("/a").shows("Traceback (most recent call last):\nKeyError: 'sku'")},
	"error-screen: one":           {at("/report").shows("Oops! Something went wrong.")},
	"error-screen: from Pay":      {at("/error").shows("Something went wrong").clicks("button", "Pay")},
	"error-screen: from Save":     {at("/error").shows("Something went wrong").clicks("button", "Save")},
	"error-screen: from a link":   {at("/error").shows("Something went wrong").opens("/bills")},
	"spinner: beside analytics":   {at("/news", beacon).busy()},
	"exception: beside analytics": {at("/news", beacon, answer("GET /news document", 200), throw("TypeError: items.map is not a function", "list /news.js"))},
	"error-dialog: desktop":       {at("Main", ui.Event{Kind: ui.Alert, Location: "Error", Message: "An unexpected error occurred in job 4"})},
	"error-dialog: alert":         {at("/a", ui.Event{Kind: ui.Alert, Location: "/a", Message: "Saved [object Object]"})},
	"blank: one":                  {at("/users/1").blank(), at("/users/22").blank()},
	"spinner: one":                {at("/feed").busy(), at("/feed").does(ui.Back).busy()},
	"bad-value: total":            {at("/cart").shows("Total: $NaN"), at("/checkout").shows("Order total 3 items\nTotal: NaN €")},
	"bad-value: header":           {at("/a").shows("Hello, undefined"), at("/b").shows("Hello, undefined")},
	"bad-value: cells":            {at("/teas/1").shows("Sencha\n[object Object]"), at("/teas/2").shows("Assam [object Object]\nChai [object Object]")},
	"markup: one":                 {at("/a", ui.Event{Kind: ui.Markup, Message: "header>b"}), at("/b", ui.Event{Kind: ui.Markup, Message: "header>b"})},
	"freeze: one":                 {at("/a", ui.Event{Kind: ui.Freeze}).blank()},
	"exception: a link's script":  {at("/a", badLink("/a?do=edit")), at("/a", badLink("/b"))},
	"hang: page":                  {at("/a", unanswered("POST /run?t=1 document"), as(ui.Freeze, unanswered("POST /run?t=1 document"))).blank().busy()},
	"hang: an endless page": {
		at("/a", unanswered("POST /make?n=9&do=table document")),
		at("/a", answer("POST /make?do=table&n=99 document", 200), ui.Event{Kind: ui.Freeze}).blank(),
	},
	"spinner: one control, two roles":    {at("/").clicks("menuitem", "Palette").busy(), at("/").clicks("generic", "Palette").busy()},
	"http: routed by the body":           {at("/a", answer("POST /x document", 500, "", "id=1&task=save")), at("/a", answer("POST /x document", 500, "", "task=save&id=b"))},
	"http: routed elsewhere":             {at("/a", answer("POST /x document", 500, "", "id=1&task=drop"))},
	"log: a letter for the level":        {at("/a", logged("2027/01/02 11:16:54 web/home.go:216:Feed() [E] Render failed"))},
	"log: glib":                          {at("Main", logged("Gtk-CRITICAL **: get_page: assertion 'page' failed"), logged("GLib-CRITICAL **: unref: assertion 'object' failed"))},
	"console: on a page that was opened": {at("/users/17", console("No avatar")).opens("/users/17")},
	"log: klog":                          {at("/a", logged("E0102 11:16:54.000123 7 sync.go:12] cannot list"))},
	"log: zerolog":                       {at("/a", logged("2027-01-02T11:16:54Z ERR cannot save"))},
	"hang: call":                         {at("/a", unanswered("POST /api/notes/1 api")), at("/b", unanswered("POST /api/notes/22 api")).busy()},
	"http: another port":                 {at("/a", answer("GET http://localhost:81/x?do=edit&id=a document", 500)), at("/a", answer("GET /x?id=b&do=edit document", 500))},
	"bad-value: author":                  {at("/a").shows("posted by undefined")},
	"log: node's own words":              {at("/a", logged("Error: GET /orders failed\n\tat load (/app/db.js:1:1)"))},
	"crash: one":                         {at("/a", ui.Event{Kind: ui.Crash}).blank()},
	"log: php": {
		at("/a", logged(`[02-Jan-2027 05:01:02 UTC] PHP Warning:  Undefined array key "id" in /tmp/x1/inc/media.php on line 88`),
			logged(`[02-Jan-2027 05:01:02 UTC] PHP Warning:  foreach() argument must be of type array in /tmp/x1/inc/media.php on line 91`)),
		at("/b", logged(`[4021] [Sat Jan  2 05:09:00 2027] PHP Warning:  Undefined array key "ns" in /tmp/y/inc/media.php on line 88`)),
	},
	"log: go": {
		at("/a", logged("2027/01/02 05:01:02 http: panic serving 127.0.0.1:5012: assignment to entry in nil map")),
		at("/a", logged("2027/01/03 15:11:09 http: panic serving 127.0.0.1:40022: assignment to entry in nil map")),
	},
	"log: json":                     {at("/a", logged(`{"level":50,"time":1,"msg":"job 7 failed"}`)), at("/a", logged(`{"level":"error","message":"job 81 failed"}`))},
	"log: python":                   {at("/a", logged("Traceback (most recent call last):\n  File \"/app/views.py\", line 9, in cart\n    x[k]\nKeyError: 'a'"))},
	"log: express":                  {at("/a", logged("Error: query failed\n    at db.js:1:1"))},
	"exception: inline, caller one": {at("/a", throw("Error: Assertion failed", "assert /a", "one /a"))},
	"exception: inline, caller two": {at("/a", throw("Error: Assertion failed", "assert /a", "two /a"))},
	"exception: attribute":          {at("/a", throw(readsName, "HTMLButtonElement.onclick /a"))},
	"exception: another attribute":  {at("/b", throw(readsName, "HTMLButtonElement.onclick /a"))},
	"log: node":                     {at("/a", logged(readsName+"\n    at show (/app/routes.js:4:9)"))},
	"log: swing":                    {at("Main", logged("Exception in thread \"AWT-EventQueue-0\" java.lang.IllegalStateException\n\tat app.Main.save(Main.java:7)"))},
}

func check(t testing.TB, settings Settings, steps ...sample) (faults []extend.Fault) {
	t.Helper()
	set, err := New(settings)
	if err != nil {
		t.Fatal(err)
	}
	o := set.NewOracle()
	for _, s := range steps {
		if faults, err = o.Check(t.Context(), s.Step); err != nil {
			t.Fatal(err)
		}
	}
	return faults
}

func TestOneSignatureForEachCause(t *testing.T) {
	owners := map[string]string{}
	for name, sightings := range causes {
		var first string
		for i, s := range sightings {
			faults := check(t, Settings{}, s)
			if len(faults) != 1 {
				t.Errorf("%s, sighting %d: got %d faults, want 1: %+v", name, i, len(faults), faults)
				continue
			}
			f := faults[0]
			if i == 0 {
				first = f.Signature
				if !strings.HasPrefix(name, f.Oracle+":") {
					t.Errorf("%s: reported by %s", name, f.Oracle)
				}
			}
			if f.Signature != first {
				t.Errorf("%s is split:\n%s\n%s", name, first, f.Signature)
			}
			if owner, taken := owners[f.Signature]; taken && owner != name {
				t.Errorf("%s and %s are merged as %s", name, owner, f.Signature)
			}
			owners[f.Signature] = name
		}
	}
}

// Baselines hold ids, so a change to this one breaks every user's.
func TestIDIsFixed(t *testing.T) {
	f := check(t, Settings{}, causes["http: with its symptoms"][0])[0]
	if got := f.Signature + " " + ID(f.Signature); got != "http | POST /api/orders/*/pay aba3bca895" {
		t.Error(got)
	}
}

func TestALongAddressKeepsWhatChoosesThePage(t *testing.T) {
	long := "/x.php?database=" + strings.Repeat("a", 200)
	for address, want := range map[string]string{
		"/x.php?table=a&action=import": "POST /x.php?table=a&action=import answered 500",
		long + "&action=import":        "POST /x.php?action=import&… answered 500",
		long:                           "POST /x.php?… answered 500",
	} {
		if got := check(t, Settings{}, at("/a", answer("POST "+address+" document", 500)))[0].Message; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestNotFindings(t *testing.T) {
	blocked := ui.Event{Kind: ui.Blocked, Exchange: &ui.Exchange{Method: "GET", URL: "https://cdn.example/jquery.js", Resource: "script"}}
	aborted := answer("GET /api/x api", 0)
	aborted.Exchange.Failure = "aborted"
	later := answer("GET /api/x api", 503)
	later.Exchange.RetryAfter = time.Second
	for name, steps := range map[string][]sample{
		"prose": {at("/a").shows("If you see a TypeError: check the console.\nNaN is not a number\nThe result is undefined\nWhy undefined and null differ\n" +
			"Use \"[object Object]\" wisely\nReport an error\nFatal error handling in PHP\nUndefined behaviour\nBanana NaNa\n" +
			"When something went wrong, call us.\nYou may get an error such as this one here: no such table: users\nx === undefined")},
		"adjective":        {at("/a").shows("- link undefined\ntime zone undefined")},
		"long poll":        {at("/a", unanswered("POST /longpolling/poll api"))},
		"wrong input":      {at("/a", answer("POST /api/x api", 422), console("Bad email"), as(ui.Rejection, throw("Request failed with status code 422"))).wrong().shows("Something went wrong")},
		"record gone":      {at("/a", answer("POST /api/issues/1 api", 404), console("Error: Failed to update the issue"))},
		"pop-up by itself": {at("/view.html").blank().opens("/view.html")},
		"logged out":       {at("/a", answer("GET /api/me api", 401), console("Request failed: 401"))},
		"aborted":          {at("/a", aborted, as(ui.Rejection, throw("TypeError: Failed to fetch")), throw("AbortError: signal is aborted"))},
		"favicon":          {at("/a", answer("GET /favicon.ico other", 404), answer("GET /favicon-32.png image", 404))},
		"third party":      {at("/a", foreign(throw(readsName)), foreign(answer("GET https://ads.example/x api", 500)), throw("Script error."))},
		"dev server":       {at("/a", answer("GET /node_modules/.vite/deps/react.js script", 504), console("[vite] failed to connect"), throw("Failed to fetch dynamically imported module")).blank()},
		"resize":           {at("/a", throw("ResizeObserver loop completed with undelivered notifications."))},
		"warnings":         {at("/a", console("Warning: Each child in a list"), console("[Vue warn]: Missing prop"), console(`Each child in a list should have a unique "key" prop.`))},
		"complaint":        {at("Main", ui.Event{Kind: ui.Alert, Location: "Error", Message: "Please enter a name"})},
		"echo":             {at("/a").typed("undefined"), at("/b").shows("Name: undefined")},
		"blocked":          {at("/a", blocked, throw("ReferenceError: $ is not defined"), console("Failed to load")).busy()},
		"analytics":        {at("/a", beacon, as(ui.Rejection, throw("TypeError: Failed to fetch")))},
		"page for errors":  {at("/error").shows("Something went wrong").opens("/error"), at("/error").shows("Something went wrong").does(ui.Reload)},
		"blocked earlier":  {at("/a", blocked), at("/a", throw("ReferenceError: jQuery is not defined"))},
		"throttled":        {at("/a", later, answer("GET /api/y api", 429))},
		"opened deleted":   {at("/#/users", console("Error: No item with identifier 17")).opens("/#/users/17")},
		"back to deleted":  {at("/items/3", answer("GET /items/3 document", 404)).does(ui.Back)},
		"link that we fed": {at("/a").typed("maple"), at("/maple", answer("GET /maple document", 404))},
		"graphql refusal":  {at("/a", answer("POST /graphql api", 200, `{"errors":[{"message":"Nope","extensions":{"code":"FORBIDDEN"}},{"message":"Email is already taken"}]}`))},
		"quiet logs": {at("/a", logged(`127.0.0.1 - - "GET /ERROR HTTP/1.1" 200`), logged("INFO retrying after TypeError: x"), logged("0 errors found"),
			logged("2027/01/02 11:16:54 web/home.go:216:Feed() [W] no such table: cache"),
			logged("PHP Deprecated:  x in /a.php on line 1"), logged(`{"level":30,"msg":"error page served"}`), logged("ERROR write: broken pipe"))},
	} {
		if faults := check(t, Settings{}, steps...); len(faults) > 0 {
			t.Errorf("%s: reported %+v", name, faults)
		}
	}
}

func TestIndependentFaultsOfOneStepStayApart(t *testing.T) {
	step := at("/a", answer("GET /logo.png image", 404), throw(readsName, "init /app.js"), console("Theme is unknown")).shows("Total: NaN")
	var got []string
	for _, f := range check(t, Settings{}, step) {
		got = append(got, f.Oracle)
	}
	if want := []string{BrokenAsset, Exception, Console, BadValue}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestWarningOfEveryRequestHidesNoOther(t *testing.T) {
	for first, second := range map[string]string{
		"PHP Warning:  Undefined variable $a in /app/index.php on line 10": "PHP Warning:  Undefined array key 0 in /app/index.php on line 900",
		"Gtk-CRITICAL **: draw: assertion 'width' failed":                  "GLib-CRITICAL **: unref: assertion 'object' failed",
	} {
		usual, rare := logged(first), logged(second)
		if faults := check(t, Settings{}, at("/a", usual, rare)); len(faults) != 1 {
			t.Errorf("one request's warnings gave %+v", faults)
		}
		if faults := check(t, Settings{}, append(slices.Repeat([]sample{at("/a", usual)}, chatter), at("/a", usual, rare))...); len(faults) != 2 {
			t.Errorf("got %+v", faults)
		}
	}
}

func TestIgnoreAndOff(t *testing.T) {
	step := causes["http: with its symptoms"][1]
	id := ID(check(t, Settings{}, step)[0].Signature)
	for want, all := range map[int][]Settings{
		0: {{Off: []string{"All"}}, {Ignore: []IgnoreRule{{ID: id, Reason: "r"}}}, {Ignore: []IgnoreRule{{Oracle: HTTP, URL: "/pay", Reason: "r"}}}},
		1: {{Off: []string{Console}}, {Ignore: []IgnoreRule{{Oracle: HTTP, Message: "404", Reason: "r"}}}},
	} {
		for _, settings := range all {
			if got := check(t, settings, step); len(got) != want {
				t.Errorf("%+v: got %d faults, want %d", settings, len(got), want)
			}
		}
	}
}

func TestPatternsAndBudget(t *testing.T) {
	slow := answer("GET /api/items/4 api", 200)
	slow.Exchange.Took = 3 * time.Second
	faults := check(t, Settings{Patterns: []string{`\{\{\w+\}\}`}, Slow: time.Second}, at("/a", slow, answer("GET /api/b api", 200)).shows("Dear {{name}}"))
	if len(faults) != 2 || faults[0].Message != "The page shows: Dear {{name}}" || faults[1].Signature != "slow | GET /api/items/*" {
		t.Errorf("got %+v", faults)
	}
}

func TestBadSettingsNameThePlace(t *testing.T) {
	for want, settings := range map[string]Settings{
		"oracles.off":             {Off: []string{"htp"}},
		"oracles.patterns[1]":     {Patterns: []string{"a", "("}},
		"matches every page":      {Patterns: []string{"a*"}},
		"oracles.always[0].check": {Always: []AlwaysRule{{Name: "n", Check: "1 +"}}},
		"needs a `name`":          {Relations: []RelationRule{{Value: "1", Check: "true"}}},
		"needs `within`":          {Eventually: []EventuallyRule{{Name: "n", When: "1", Then: "1"}}},
		"needs a `reason`":        {Ignore: []IgnoreRule{{Oracle: HTTP}}},
		"ignore everything":       {Ignore: []IgnoreRule{{Reason: "r"}}},
		"oracles.axe":             {Axe: "no-such-file.js"},
	} {
		if _, err := New(settings); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func BenchmarkCleanStep(b *testing.B) {
	set, _ := New(Settings{})
	o := set.NewOracle()
	step := at("/a", answer("GET /a document", 200)).shows(strings.Repeat("A line of the page that says nothing at all about anything.\n", 300) + "Report an error").Step
	for b.Loop() {
		_, _ = o.Check(b.Context(), step)
	}
}
