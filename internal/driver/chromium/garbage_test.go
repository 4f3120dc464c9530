package chromium

import (
	"fmt"
	"testing"

	"github.com/rummage-test/rummage/internal/driver/drivertest"
	"github.com/rummage-test/rummage/ui"
)

func TestWindowsOfOneContextShareAProcess(t *testing.T) {
	b := launch(t, Options{})
	target := serve(t, pages{"/": `<a href=/ target=_blank>Tab</a>`}).URL
	for range 2 {
		h := drivertest.Start(t, newDriver(t, b, Tab{Target: target}))
		h.Click("Tab")
		h.Click("Tab")
	}
	equal(t, "page processes", len(b.current.usage(t.Context())), 2)
}

func TestATabWhoseHeapOutgrowsItsShareIsCollected(t *testing.T) {
	const megabytes = 2 * leastGarbage >> 20
	target := serve(t, pages{"/": `start`, "/light": `light`,
		"/heavy": fmt.Sprintf(`<script>window.kept = Array.from({length: %d}, () => new Array(1 << 17).fill(0.5))</script>`, megabytes)}).URL
	d := newDriver(t, launch(t, Options{Stock: true}), Tab{Target: target})
	h := drivertest.Start(t, d)
	stepsSinceCollection := func(location string) int {
		h.Do(ui.Action{Verb: ui.Open, Text: location})
		h.Do(ui.Action{Verb: ui.Observe})
		return d.browsing.garbage.steps
	}
	h.Do(ui.Action{Verb: ui.Observe})
	equal(t, "steps with light pages", stepsSinceCollection("/light"), 4)
	equal(t, "steps after a heavy page", stepsSinceCollection("/heavy"), 0)
}
