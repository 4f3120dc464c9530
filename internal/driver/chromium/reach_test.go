package chromium

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/rummage-test/rummage/internal/driver/drivertest"
	"github.com/rummage-test/rummage/ui"
)

// Each page offers the verb on a widget "Go", and says "done" when it is performed.
func TestReach(t *testing.T) {
	const done = `onclick="say('done')"`
	const button = `<button ` + done + `>Go</button>`
	const tall = `<div style="height:3000px"></div>`
	shadow := func(mode string) string {
		return `<div id=host></div><script>host.attachShadow({mode: "` + mode + `"}).innerHTML = ` + "`" + button + "`</script>"
	}
	listening := func(event string) string {
		return `<div id=it>Go</div><script>it.addEventListener("` + event + `", () => say("done"))</script>`
	}
	for _, c := range []struct {
		name, html string
		action     ui.Action
	}{
		{"open shadow root", shadow("open"), ui.Action{Verb: ui.Click}},
		{"closed shadow root", shadow("closed"), ui.Action{Verb: ui.Click}},
		{"slotted label", `<div id=host>Go</div><script>host.attachShadow({mode: "closed"}).innerHTML = "<button onclick=say('done')><slot></slot></button>"</script>`, ui.Action{Verb: ui.Click}},
		{"slotted control", `<div id=host>` + button + `</div><script>host.attachShadow({mode: "open"}).innerHTML = "<p><slot></slot></p>"</script>`, ui.Action{Verb: ui.Click}},
		{"below the fold", tall + button, ui.Action{Verb: ui.Click}},
		{"scroll container", `<div style="height:100px;overflow:auto">` + tall + button + `</div>`, ui.Action{Verb: ui.Click}},
		{"under a fixed bar", `<div style="height:760px"></div>` + button + tall + `<div style="position:fixed;bottom:0;left:0;right:0;height:90px;background:red"></div>`, ui.Action{Verb: ui.Click}},
		{"CSS hover menu", `<style>li ul{display:none} li:hover>ul{display:block}</style><ul><li>File<ul><li>Recent<ul><li>` + button + `</ul></ul></ul>`, ui.Action{Verb: ui.Click}},
		{"fading row action", `<style>.row button{opacity:0;visibility:hidden;transition:1s} .row:hover button{opacity:1;visibility:visible}</style><div class=row>Row ` + button + `</div>`, ui.Action{Verb: ui.Click}},
		{"direct listener", listening("click"), ui.Action{Verb: ui.Click}},
		{"pointer listener", listening("pointerdown"), ui.Action{Verb: ui.Click}},
		{"delegated by selector", `<p class=it>Go</p><script>document.addEventListener("click", e => { if (e.target.closest(".it")) say("done") })</script>`, ui.Action{Verb: ui.Click}},
		{"delegated by data", `<div id=all><p data-row-id=1>Go</p><p>Text</p></div><script>all.onclick = e => { if (e.target.dataset.rowId) say("done") }</script>`, ui.Action{Verb: ui.Click}},
		{"delegated by cursor", `<p style="cursor:pointer">Go</p><script>addEventListener("click", () => say("done"))</script>`, ui.Action{Verb: ui.Click}},
		{"delegated to rows", `<ul id=all><li>Stop<li>Go<li>Wait<li>Rest<li>Turn</ul><script>all.addEventListener("click", e => e.target.textContent == "Go" && say("done"))</script>`, ui.Action{Verb: ui.Click}},
		{"SVG shape", `<svg><g aria-label=Go ` + done + `><circle cx=40 cy=40 r=20 /></g></svg>`, ui.Action{Verb: ui.Click}},
		{"double click", listening("dblclick"), ui.Action{Verb: ui.DoubleClick}},
		{"right click", listening("contextmenu"), ui.Action{Verb: ui.RightClick}},
		{"script hover", listening("mouseenter"), ui.Action{Verb: ui.Hover}},
		{"key", `<div tabindex=0 onkeydown="if (event.key == 'ArrowDown' && event.keyCode == 40) say('done')">Go</div>`, ui.Action{Verb: ui.Press, Text: "ArrowDown"}},
		{"typing", `<input aria-label=Go value=old onkeyup="value == 'new é' && say('done')">`, ui.Action{Verb: ui.Type, Text: "new é"}},
		{"emptying", `<input aria-label=Go value=old oninput="value || say('done')">`, ui.Action{Verb: ui.Type}},
		{"date", `<input aria-label=Go type=date onchange="value == '2030-01-02' && say('done')">`, ui.Action{Verb: ui.Type, Text: "2030-01-02"}},
		{"rich text", `<div aria-label=Go contenteditable oninput="textContent == 'new' && say('done')"><p>old</p></div>`, ui.Action{Verb: ui.Type, Text: "new"}},
		{"select", `<select aria-label=Go onchange="value == 'b' && say('done')"><option>a<option>b</select>`, ui.Action{Verb: ui.Select, Text: "b"}},
		{"styled checkbox", `<label><input type=checkbox hidden onchange="say('done')">Go</label>`, ui.Action{Verb: ui.Check, Text: "true"}},
		{"scripted checkbox", `<div role=checkbox aria-checked=false ` + done + `>Go</div>`, ui.Action{Verb: ui.Check, Text: "true"}},
		{"image that has no size yet", `<script>onload = () => document.body.innerHTML = "<img title=Go src=/dot.svg onclick=say('done')>"</script>`, ui.Action{Verb: ui.Click}},
		{"slider", `<input aria-label=Go type=range max=7 onchange="value == 7 && say('done')">`, ui.Action{Verb: ui.Slide, Text: "max"}},
		{"scripted slider", `<div role=slider aria-label=Go tabindex=0 onkeydown="event.key == 'Home' && say('done')">Go</div>`, ui.Action{Verb: ui.Press, Text: "Home"}},
		{"hidden upload", `<label>Go<input type=file hidden onchange="files[0].type == 'image/png' && files[0].text().then(say)"></label>`,
			ui.Action{Verb: ui.Upload, File: &ui.File{Name: "a.png", Data: []byte("done")}}},
		{"pointer drag", `<div style="cursor:grab" onpointerdown="from = event.x; document.onpointerup = e => Math.abs(e.x - from) > 99 && say('done')">Go</div>`, ui.Action{Verb: ui.Drag}},
	} {
		t.Run(c.name, func(t *testing.T) {
			h := visit(t, pages{"/": c.html, "/dot.svg": slowly(answering(200, `<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>`, "Content-Type", "image/svg+xml"))})
			if w := h.Widget("Go"); w.Obstacle != "" || !slices.Contains(w.Verbs, c.action.Verb) {
				t.Errorf("widget = %+v", w)
			}
			h.On("Go", c.action)
			h.Shows("done")
		})
	}
}

func offered(h *hands) string {
	var list []string
	for _, w := range h.Now.Observation.Widgets {
		list = append(list, strings.TrimSpace(fmt.Sprint(w.Label, " ", w.Obstacle)))
	}
	return strings.Join(list, ", ")
}

func TestOnlyWhatAPersonCanUseIsOffered(t *testing.T) {
	const veil = `<div style="position:fixed;inset:0;background:#0008"></div>`
	const page = `<button>Near</button><div style="height:3000px"></div><button>Far</button>`
	for _, c := range []struct{ name, html, want, layer string }{
		{"hidden", `<button hidden>A</button><button style="visibility:hidden">B</button><p style="opacity:0"><button>C</button></p>
			<a href=/ style="position:absolute;left:-999px">D</a><div style="height:0;overflow:hidden"><button>E</button></div>
			<nav style="position:fixed;left:100%"><button>F</button></nav><input type=hidden><button>G</button>`, "G", ""},
		{"disabled", `<fieldset disabled><button>A</button></fieldset><div role=button aria-disabled=true>B</div><p inert><button>C</button></p>`, "A disabled, B disabled, C covered", ""},
		{"outside", `<a href="http://other.test/">A</a> <a href="mailto:a@example.com">B</a> <a href="/in">C</a>`, "A outside, B outside, C", ""},
		{"backdrop", page + veil + `<div style="position:fixed;top:40%;left:40%"><button>OK</button></div>`, "Near covered, Far covered, OK", "dialog"},
		{"disabled behind a backdrop", `<button disabled>A</button>` + veil + `<div style="position:fixed;top:40%"><button disabled style="pointer-events:none">B</button><button>OK</button></div>`, "A covered, B disabled, OK", "dialog"},
		{"modal dialog", page + `<dialog id=d><button>OK</button></dialog><script>d.showModal()</script>`, "Near covered, Far covered, OK", "dialog"},
		{"menu", page + veil + `<ul role=menu style="position:fixed;top:40%"><li role=menuitem>Cut</ul>`, "Near covered, Far covered, Cut", "menu"},
		{"shaded panel", `<div style="position:relative;height:99px"><div style="height:99px;overflow:auto">` + page + `</div><div style="position:absolute;inset:0"></div></div>`, "Near covered, Far covered", ""},
		{"hover that only restyles", `<style>p:hover button{opacity:1}</style><p><button hidden>A</button><button>B</button>`, "B", ""},
		{"fixed app shell", `<div style="position:fixed;inset:0;overflow:auto">` + page + `</div>`, "Near, Far", ""},
		{"container with a listener", `<div id=all><p>Text</p><button>A</button></div><script>all.addEventListener("click", () => {})</script>`, "A", ""},
		{"removed listener", `<p id=it>A</p><script>it.addEventListener("click", say); it.removeEventListener("click", say)</script>`, "", ""},
		{"parts of a link", `<a href=/a><b>A</b> <i>B</i></a><script>addEventListener("click", () => {})</script>`, "A B", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			h := show(t, c.html)
			equal(t, "widgets", offered(h), c.want)
			equal(t, "layer", h.Now.Observation.Layer, c.layer)
		})
	}
}

func TestCollapsedSection(t *testing.T) {
	h := show(t, `<details><summary>More</summary><button>Inside</button></details>`)
	equal(t, "closed", offered(h), "More")
	h.Click("More")
	equal(t, "open", offered(h), "More, Inside")
	equal(t, "expanded", h.Widget("More").Expanded, true)
}

func TestDragAndDrop(t *testing.T) {
	h := show(t, `<p draggable=true ondragstart="event.dataTransfer.setData('text', 'card')">Card</p>
		<p style="height:99px" ondragover="event.preventDefault()" ondrop="say('got ' + event.dataTransfer.getData('text'))">Bin</p>`)
	equal(t, "takes drops", h.Widget("Bin").Drop, true)
	h.On("Card", ui.Action{Verb: ui.Drag, To: h.Target("Bin")})
	h.Shows("got card")
}

// Libraries that sort lists make an item draggable only once it is pressed. The
// browser may tell of that drag before or after it has acknowledged the move.
func TestADragThatTheBrowserTakesOverEnds(t *testing.T) {
	h := show(t, `<p style="cursor:grab;user-select:none;height:300px" onmousedown="draggable = true" ondragend="draggable = false"
		ondragstart="event.dataTransfer.setData('text', 'x'.repeat(1e6))">Card</p>
		<button onclick="say('clicks ' + ++this.value)" value=0>Count</button>`)
	for i := range 10 {
		h.On("Card", ui.Action{Verb: ui.Drag})
		h.Click("Count")
		h.Shows(fmt.Sprint("clicks ", i+1))
	}
}

func TestDialogsTakeBothAnswers(t *testing.T) {
	h := show(t, `<button onclick="say(confirm('Sure?') + ' ' + prompt('Name?'))">Ask</button>`)
	h.On("Ask", ui.Action{Verb: ui.Click, Reply: "Ada"})
	h.Shows("true Ada")
	equal(t, "question", eventsOf(h, ui.Question)[0].Message, "Sure?")
	h.On("Ask", ui.Action{Verb: ui.Click, Dismiss: true})
	h.Shows("false null")
}

func TestFrames(t *testing.T) {
	inner := func(label string) string {
		return `<button onclick="setTimeout(say, 500, '` + label + ` done')">` + label + `</button>`
	}
	allowed := strings.Replace(serve(t, pages{"/": inner("Allowed")}).URL, "127.0.0.1", "localhost", 1)
	other := serve(t, pages{"/": inner("Other")}).URL
	h := visitIn(t, launch(t, Options{Allow: []string{allowed}}), pages{
		"/": `<button>First</button><iframe name=outer src=/outer style="margin:50px;border:9px solid"></iframe><iframe src="` + other + `"></iframe>
			<div style="height:2000px"></div><iframe src="` + allowed + `"></iframe><iframe sandbox srcdoc="<a href=#>Still</a>"></iframe><button>Last</button>`,
		"/outer": `<iframe name=inner src=/inner></iframe>`,
		"/inner": inner("Nested"),
	})
	equal(t, "widgets", offered(h), "First, Nested, Allowed, Still, Last")
	equal(t, "frame", h.Widget("Nested").Frame, "outer>inner")
	for _, label := range []string{"Allowed", "Nested"} {
		h.Click(label)
		h.Shows(label + " done")
	}
}

func TestPopUps(t *testing.T) {
	h := visit(t, pages{
		"/":    `<a href=/pop target=_blank>Tab</a><button onclick="open('/pop', '', 'width=300')">Window</button>`,
		"/pop": `<button onclick="opener.say('told'); window.close()">Finish</button><p id=it>Fail</p><script>it.addEventListener("click", () => null.x)</script>`,
	})
	equal(t, "location", h.Click("Tab").Observation.Location, "/pop")
	equal(t, "location", h.Do(ui.Action{Verb: ui.Back}).Observation.Location, "/")
	h.Click("Window")
	equal(t, "exception in the pop-up", h.Click("Fail").Has(ui.Exception), true)
	h.Click("Finish")
	h.Shows("told")
	equal(t, "location", h.Now.Observation.Location, "/")
}

func TestOpenLeavesPopUpsAndDialogsBehind(t *testing.T) {
	h := visit(t, pages{"/": `<a href=/other target=_blank>Tab</a><button onclick="box.showModal()">Ask</button><dialog id=box><button>Yes</button></dialog>
		<script>say("load " + (sessionStorage.n = +(sessionStorage.n ?? 0) + 1))</script>`, "/other": `<button>Other</button>`})
	h.Click("Tab")
	h.Do(ui.Action{Verb: ui.Open, Text: "/?again"})
	h.Shows("load 2") // A new window has a sessionStorage of its own.
	h.Do(ui.Action{Verb: ui.Open, Text: "/?again#/plain"})
	h.Shows("load 2")
	equal(t, "layer", h.Click("Ask").Observation.Layer, "dialog")
	arrived := h.Do(ui.Action{Verb: ui.Open, Text: "/?again#/next"}).Observation
	equal(t, "location and layer", arrived.Location+" "+arrived.Layer, "/?again#/next ")
}

func TestHistory(t *testing.T) {
	h := visit(t, pages{"/": `<a href="/next?x=1">Next</a>`, "/next": `<a href="#/all">All</a><button onclick="history.back()">Return</button>
		<script>onhashchange = () => say("at " + location.hash); say("load " + ++sessionStorage.n)</script>`})
	equal(t, "back at the start", slices.Contains(h.Now.Observation.Verbs, ui.Back), false)
	equal(t, "link", h.Widget("Next").Link, "/next?x=1")
	h.Click("Next")
	h.Click("All")
	h.Shows("at #/all")
	equal(t, "location", h.Do(ui.Action{Verb: ui.Back}).Observation.Location, "/next?x=1")
	equal(t, "reloaded", strings.Contains(h.Do(ui.Action{Verb: ui.Reload}).Text, "at #"), false)
	equal(t, "location", h.Click("Return").Observation.Location, "/")
	equal(t, "status", h.Do(ui.Action{Verb: ui.Open, Text: "/missing"}).Observation.Status, 404)
	equal(t, "back after a restart", slices.Contains(drivertest.Start(t, h.Driver).Do(ui.Action{Verb: ui.Observe}).Observation.Verbs, ui.Back), false)
}

func TestConfiguredSelectors(t *testing.T) {
	b := launch(t, Options{Selectors: []string{".zone", "#plain", "#absent", "]["}, Locale: "de-DE", Viewport: Viewport{500, 400}})
	h := visitIn(t, b, pages{"/": `<div class=zone><button>A</button></div><p id=plain>B</p><script>say(navigator.language + " " + innerWidth + " " + 1.5.toLocaleString())</script>`})
	equal(t, "present", fmt.Sprint(h.Now.Observation.Present), "[.zone #plain]")
	equal(t, "matches", fmt.Sprint(h.Widget("A").Matches, h.Widget("B").Matches), "[.zone] [#plain]")
	h.Shows("de-DE 500 1,5")
}
