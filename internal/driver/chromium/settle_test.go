package chromium

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/coder/websocket"

	"github.com/rummage-test/rummage/ui"
)

func slowly(handler func(http.ResponseWriter, *http.Request)) func(http.ResponseWriter, *http.Request) {
	return func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(80 * time.Millisecond)
		handler(w, r)
	}
}

func echoSocket(w http.ResponseWriter, r *http.Request) {
	socket, err := websocket.Accept(w, r, &websocket.AcceptOptions{InsecureSkipVerify: true})
	for err == nil {
		var data []byte
		if _, data, err = socket.Read(r.Context()); err == nil {
			err = socket.Write(r.Context(), websocket.MessageText, data)
		}
	}
}

// Each script must have said "done" by the end of the step that ran it, on a page
// with a clock, an animation loop and a spinning logo.
func TestSettling(t *testing.T) {
	const noise = `<style>@keyframes spin{to{rotate:1turn}}</style><p id=time></p><p style="animation:spin 1s infinite">*</p><p id=box>box</p>
		<script>queue = []; setInterval(() => { time.textContent = Date.now(); queue.splice(0).map(say) }, 1000); (function loop() { requestAnimationFrame(loop) })()</script>`
	for name, script := range map[string]string{
		"fetch":               `fetch("/slow").then(r => r.text()).then(say)`,
		"XHR":                 `x = new XMLHttpRequest; x.open("GET", "/slow"); x.onload = () => say(x.response); x.send()`,
		"long debounce":       `setTimeout(() => fetch("/slow").then(r => r.text()).then(say), 1500)`,
		"debounce by clock":   `t = Date.now(); (function wait() { new Date - t >= 900 ? say("done") : setTimeout(wait, 900) })()`,
		"timeout race":        `Promise.race([fetch("/slow").then(r => r.text()), new Promise(r => setTimeout(r, 1900, "late"))]).then(say)`,
		"frames":              `t = performance.now(); requestAnimationFrame(function f(now) { now - t > 800 ? say("done") : requestAnimationFrame(f) })`,
		"transition":          `box.ontransitionend = () => say("done"); box.style.transition = "9s"; box.style.opacity = 0.5`,
		"standing interval":   `queue.push("done")`,
		"message channel":     `c = new MessageChannel; n = 0; c.port1.onmessage = () => ++n < 50 ? c.port2.postMessage(0) : say("done"); c.port2.postMessage(0)`,
		"worker":              `w = new Worker("/worker.js"); w.onmessage = e => say(e.data); w.postMessage(0)`,
		"socket":              `s = new WebSocket("/echo"); s.onopen = () => s.send("done"); s.onmessage = e => say(e.data)`,
		"database":            `indexedDB.open("d").onsuccess = () => say("done")`,
		"lazy script":         `document.head.appendChild(document.createElement("script")).src = "/lazy.js"`,
		"lazy module":         `import("/lazy.js")`,
		"observer":            `new IntersectionObserver(() => say("done")).observe(box)`,
		"view transition":     `document.startViewTransition(() => box.remove()).finished.then(() => say("done"))`,
		"resize":              `n = 0; new ResizeObserver(() => n++ ? say("done") : setTimeout(() => box.style.width = "9px", 500)).observe(box)`,
		"long work in pieces": `n = 0; (function piece() { for (t = Date.now(); Date.now() - t < 20;); ++n < 25 ? setTimeout(piece) : say("done") })()`,
		"late redirect":       `setTimeout(() => location = "/slow", 1000)`,
		"loading indicator":   `box.textContent = "Loading…"; setTimeout(() => box.textContent = "done", 5000)`,
	} {
		t.Run(name, func(t *testing.T) {
			h := visit(t, pages{
				"/":          noise + `<button id=go>Go</button><script>go.onclick = () => {` + script + `}</script>`,
				"/slow":      slowly(answering(200, "done")),
				"/lazy.js":   slowly(answering(200, `say("done")`, "Content-Type", "text/javascript")),
				"/worker.js": `onmessage = () => postMessage("done")`,
				"/echo":      echoSocket,
			})
			h.Click("Go")
			h.Shows("done")
		})
	}
}

func TestAToastLastsForAStep(t *testing.T) {
	h := show(t, `<button onclick="undo.hidden = false; setTimeout(() => undo.hidden = true, 3900)">Delete</button><button id=undo hidden>Undo</button>`)
	h.Click("Delete")
	equal(t, "at first", h.Has("Undo"), true)
	h.Do(ui.Action{Verb: ui.Observe})
	equal(t, "a step later", h.Has("Undo"), false)
}

func TestALoginWaitsOnTheRealClock(t *testing.T) {
	h := show(t, `<button onclick="setTimeout(say, 300, 'done')">Go</button>`)
	h.Driver.(*Driver).SetLoggingIn(true)
	began := time.Now()
	h.Click("Go")
	h.Shows("done")
	equal(t, "waited", time.Since(began) >= 300*time.Millisecond, true)
}

func TestALongPollIsWaitedForOnce(t *testing.T) {
	t.Parallel()
	b := launch(t, Options{})
	h := visitIn(t, b, pages{"/": `<button onclick="fetch('/poll?since=' + Date.now()); setTimeout(say, 100, 'done')">Go</button>`, "/poll": hanging})
	h.Click("Go")
	h.Shows("done")
	equal(t, "learned", strings.Join(b.endless.list(), ","), "GET /poll?since=")
	began := time.Now()
	h.Click("Go")
	equal(t, "waited again", time.Since(began) >= 3*time.Second, false)
}

func TestAChangeOfItsOwnIsReportedOnce(t *testing.T) {
	h := show(t, `<button onclick="say('done')">Go</button>`)
	change := func() {
		if _, err := h.Driver.Evaluate(t.Context(), `document.body.prepend(document.createElement("input"))`); err != nil {
			t.Fatal(err)
		}
	}
	change()
	if err := h.Try(ui.Action{Verb: ui.Click, Target: h.Target("Go")}); !errors.Is(err, ui.ErrChanged) || strings.Contains(h.Now.Text, "done") {
		t.Fatalf("error = %v, text = %q", err, h.Now.Text)
	}
	change()
	h.Click("Go")
	h.Shows("done")
}

func TestAnEndlessSpinnerIsBusy(t *testing.T) {
	h := show(t, `<button onclick="s.hidden = false">Go</button><progress id=s hidden></progress>`)
	equal(t, "before", h.Now.Busy, false)
	equal(t, "after", h.Click("Go").Busy, true)
}

func TestOnlyAProgressBarThatMovesIsBusy(t *testing.T) {
	h := show(t, `<style>@keyframes slide { to { margin-left: 90% } } .on div { animation: slide 1s infinite }</style>
		<button onclick="s.className = 'on'">Go</button><div id=s role=progressbar><div style="height: 2px; width: 9%; background: blue"></div></div>`)
	equal(t, "idle", h.Now.Busy, false)
	equal(t, "moving", h.Click("Go").Busy, true)
}

func TestStaticFilesAreFetchedOnce(t *testing.T) {
	var kept, fresh atomic.Int32
	counting := func(n *atomic.Int32, headers ...string) func(http.ResponseWriter, *http.Request) {
		return func(w http.ResponseWriter, r *http.Request) {
			answering(200, fmt.Sprintf(`say("é%d")`, n.Add(1)), headers...)(w, r)
		}
	}
	h := visit(t, pages{"/": `<script src=/kept.js></script><script src=/fresh.js></script>`, "/kept.js": counting(&kept), "/fresh.js": counting(&fresh, "Cache-Control", "no-cache")})
	h.Do(ui.Action{Verb: ui.Reload})
	h.Do(ui.Action{Verb: ui.Restart})
	h.Shows("é1\né3")
}
