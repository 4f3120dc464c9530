package chromium

import (
	"time"

	"github.com/rummage-test/rummage/internal/driver/chromium/devtools"
)

// Pages that were left are garbage, which the browser keeps while the machine has
// memory to spare: some 100 MB for each tab. Collecting it costs about as much as a
// step or two, so the more tabs a browser has, the more often each of them pays.

const (
	// Any tab is collected after this many steps.
	stepsPerCollection = 100
	// allGarbage is how much the heaps of a browser's tabs may grow together, in bytes.
	// One collects by itself at some 70 MB, so two tabs pay nothing for this.
	allGarbage = 150 << 20
	// leastGarbage is a few large pages, and all that a stock browser's tab gets: it works beside the others.
	leastGarbage = 25 << 20
	// A tab that has had no action for this long waits for other work, and collecting delays nothing.
	idleTime = 3 * time.Second
)

// garbage is what a context has left behind since its latest collection.
type garbage struct {
	steps int
	// asked is the latest question for the size of the heap, and least the lowest answer.
	asked *devtools.Call
	least float64
	idle  *time.Timer
}

// sweep ends a step in a window. It has the garbage collected if there is enough, and waits for nothing.
func (b *browsing) sweep(w *target, navigated bool) {
	g := &b.garbage
	collect := func() { w.Send("HeapProfiler.collectGarbage", nil) }
	if g.steps++; g.steps >= stepsPerCollection || g.growth() > b.share() {
		collect()
		*g = garbage{}
		return
	}
	if navigated && g.asked == nil {
		g.asked = w.Send("Runtime.getHeapUsage", nil)
	}
	g.idle = time.AfterFunc(idleTime, collect)
}

func (g *garbage) stopWaiting() {
	if g.idle != nil {
		g.idle.Stop()
	}
}

// growth returns by how many bytes the heap has grown, or 0 if there is no news.
func (g *garbage) growth() float64 {
	if g.asked == nil || !g.asked.Finished() {
		return 0
	}
	var heap struct {
		Scripts   float64 `json:"usedSize"`
		Documents float64 `json:"embedderHeapUsedSize"`
	}
	err := g.asked.Result(&heap)
	if g.asked = nil; err != nil {
		return 0
	}
	size := heap.Scripts + heap.Documents
	if g.least == 0 || size < g.least {
		g.least = size
	}
	return size - g.least
}

// share returns by how many bytes the context's heap may grow.
func (b *browsing) share() float64 {
	if b.options.Stock {
		return leastGarbage
	}
	b.instance.mu.Lock()
	defer b.instance.mu.Unlock()
	return max(leastGarbage, allGarbage/float64(len(b.instance.contexts)))
}
