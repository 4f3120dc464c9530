package chromium

import (
	"context"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/rummage-test/rummage/internal/driver/chromium/devtools"
)

// Painting frames that nobody looks at takes a third of a step's processor time. The
// headless shell can leave it out and draw only when it is asked to, which also
// saves waiting for the next tick of its display. But it crashes if two windows
// draw at once, and workers that took turns would wait for each other's busy pages.
// So this is for a browser with one worker.

const (
	frameInterval = 16 * time.Millisecond
	// A page that is still at work after this long may be waiting for a frame, unknown to the page script.
	idleFrameInterval = 250 * time.Millisecond
)

// drawsOnDemand reports whether the browser draws no frame by itself.
func (o *Options) drawsOnDemand() bool {
	return o.Solo && !o.Stock && !o.Headed && runtime.GOOS != "darwin" && strings.Contains(filepath.Base(o.Path), "headless")
}

// draw asks a window for one frame. While any is being drawn, it returns that one.
func (t *target) draw() *devtools.Call {
	in := t.browsing.instance
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.drawing == nil || in.drawing.Finished() {
		in.drawing = t.Send("HeadlessExperimental.beginFrame", nil)
	}
	return in.drawing
}

// drawUntil draws frames until a command has finished: the first after a delay, and
// the rest at an interval.
func (t *target) drawUntil(call *devtools.Call, delay, interval time.Duration) *devtools.Call {
	if !t.browsing.options.drawsOnDemand() {
		return call
	}
	go func() {
		for wait := delay; ; wait = max(interval, time.Millisecond) {
			select {
			case <-call.Done():
				return
			case <-time.After(wait):
			}
			select {
			case <-call.Done():
				return
			case <-t.draw().Done():
			}
		}
	}()
	return call
}

// drawNow draws a frame, and waits for it as long as one can take.
func (t *target) drawNow(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, idleFrameInterval)
	defer cancel()
	_ = t.draw().Wait(ctx, nil) // the page script goes on without the frame
}
