package chromium

import (
	"fmt"
	"testing"

	"github.com/rummage-test/rummage/internal/driver/drivertest"
	"github.com/rummage-test/rummage/ui"
)

// Frames, windows and contexts come and go at the same time in one browser.
func TestWorkersShareABrowser(t *testing.T) {
	for _, solo := range []bool{false, true} {
		t.Run(fmt.Sprint("solo=", solo), func(t *testing.T) { share(t, launch(t, Options{Solo: solo})) })
	}
}

func share(t *testing.T, b *Browser) {
	target := serve(t, pages{"/": `<a href=/>Again</a><a href=/ target=_blank>Tab</a><p id=it onmouseenter="say('hovered')">Hover</p>
		<script>new ResizeObserver(() => {}).observe(it); say("visit " + (localStorage.n = +(localStorage.n ?? 0) + 1))</script>`}).URL
	for worker := range 2 {
		t.Run(fmt.Sprint(worker), func(t *testing.T) {
			t.Parallel()
			for range 2 {
				d := newDriver(t, b, Tab{Target: target})
				h := drivertest.Start(t, d)
				for _, label := range []string{"Again", "Tab"} {
					h.Click(label)
					h.On("Hover", ui.Action{Verb: ui.Hover})
					h.Shows("hovered")
					if _, err := d.Screenshot(t.Context(), nil); err != nil {
						t.Fatal(err)
					}
				}
				h.Shows("visit 3")
				d.browsing.window().draw()
				h.Do(ui.Action{Verb: ui.Back})
				d.browsing.window().draw()
				equal(t, "error", d.Close(), nil)
			}
		})
	}
}
