package chromium

import (
	"context"
	"time"

	"github.com/chromedp/cdproto/cdp/jsonv2"

	"github.com/rummage-test/rummage/internal/driver/chromium/devtools"
	"github.com/rummage-test/rummage/ui"
)

// A stroke is one input command.
type stroke struct {
	method string
	args   args
}

// input sends strokes in one go, and waits until the page has handled them all.
// Awaiting a mouse move on its own would cost a frame.
func (d *Driver) input(ctx context.Context, w *target, strokes []stroke) error {
	calls := make([]*devtools.Call, len(strokes))
	for i, s := range strokes {
		calls[i] = w.Send(s.method, s.args)
	}
	delay := idleFrameInterval
	if strokes[len(strokes)-1].args["type"] == "mouseMoved" { // which the page gets with its next frame
		delay = 0
	}
	w.drawUntil(calls[len(calls)-1], delay, 0)
	for _, call := range calls {
		// Input that closes its window is never acknowledged.
		if err := d.browsing.await(ctx, call, nil); err != nil && !d.browsing.overtaken(err) {
			return err
		}
	}
	return nil
}

func (s spot) mouse(kind, button string, clicks int) stroke {
	return stroke{"Input.dispatchMouseEvent", args{"type": kind, "x": s.X, "y": s.Y, "button": button, "clickCount": clicks}}
}

func (s spot) move() stroke { return s.mouse("mouseMoved", "none", 0) }

func (s spot) click(button string, count int) []stroke {
	strokes := []stroke{s.move()}
	for n := 1; n <= count; n++ {
		strokes = append(strokes, s.mouse("mousePressed", button, n), s.mouse("mouseReleased", button, n))
	}
	return strokes
}

// Menus that open on hover nest at most this deep.
const maxHovers = 5

// aim returns a point of the window at which the pointer meets a widget, after
// scrolling there and hovering over whatever shows it.
func (d *Driver) aim(ctx context.Context, p place, verify bool) (spot, error) {
	for range maxHovers {
		var s spot
		err := p.call(ctx, &s, "aim", p.index, verify)
		if err == nil {
			err = p.toWindow(ctx, &s, true)
		}
		if err := d.missed(s.Miss, err, verify); err != nil || !s.Hover && !s.Scrolled {
			return s, err
		}
		if s.Hover {
			err = d.input(ctx, p.window(), []stroke{s.move()})
		} else {
			err = d.pause(ctx, p.view)
		}
		if err != nil {
			return s, err
		}
		verify = false
	}
	return spot{}, miss("covered")
}

func (d *Driver) point(ctx context.Context, p place, action ui.Action, verify bool) error {
	s, err := d.aim(ctx, p, verify)
	if err != nil || action.Verb == ui.Check && s.Checked == (action.Text != "false") {
		return err
	}
	strokes := s.click("left", 1)
	switch action.Verb {
	case ui.DoubleClick:
		strokes = s.click("left", 2)
	case ui.RightClick:
		strokes = s.click("right", 1)
	case ui.Hover:
		// Coming from outside, the pointer enters even what it was resting on.
		strokes = []stroke{spot{X: -1, Y: -1}.move(), {"Input.dispatchMouseEvent", args{"type": "mouseReleased", "x": -1, "y": -1, "button": "none"}}, s.move()}
	}
	return d.input(ctx, p.window(), strokes)
}

const (
	// A drag with no goal goes far enough to leave a palette or pass the next row.
	dragRight, dragDown = 240, 80
	// Libraries wait for a first small move, and then follow the later ones.
	dragThreshold = 12
	// The browser tells of a drag of its own within a frame or two.
	dragPatience = 100 * time.Millisecond
)

func (d *Driver) drag(ctx context.Context, p place, goal *ui.Target, verify bool) error {
	b, w := d.browsing, p.window()
	from, err := d.aim(ctx, p, verify)
	if err != nil {
		return err
	}
	b.locked(func() { b.dragged = nil })
	w.Send("Input.setInterceptDrags", args{"enabled": true})
	defer w.Send("Input.setInterceptDrags", args{"enabled": false})
	to := d.shortWayFrom(from)
	if goal != nil {
		if to, from, err = d.dragEnds(ctx, p, goal); err != nil {
			return err
		}
	}
	start := spot{X: from.X + dragThreshold, Y: from.Y + dragThreshold/2}
	if err := d.input(ctx, w, []stroke{from.move(), from.mouse("mousePressed", "left", 1), start.mouse("mouseMoved", "left", 0)}); err != nil {
		return err
	}
	var data jsonv2.Value
	if err := b.waitUntil(ctx, dragPatience, func() bool { data = b.dragged; return data != nil || !from.Native }); err != nil {
		return err
	}
	if data != nil {
		return d.input(ctx, w, dropping(to, data))
	}
	for _, s := range []spot{{X: (from.X + to.X) / 2, Y: (from.Y + to.Y) / 2}, to} {
		if err := d.input(ctx, w, []stroke{s.mouse("mouseMoved", "left", 0)}); err != nil {
			return err
		}
	}
	if err := d.pause(ctx, p.view); err != nil {
		return err
	}
	// Script may make a widget draggable as it is pressed. Until such a drag ends,
	// the tab ignores all input, on later pages too.
	if b.locked(func() { data = b.dragged }); data != nil {
		return d.input(ctx, w, dropping(to, data))
	}
	return d.input(ctx, w, []stroke{to.mouse("mouseReleased", "left", 1), {"Input.cancelDragging", args{}}})
}

// dragEnds aims at the goal and then at the source again, in case that scrolled.
func (d *Driver) dragEnds(ctx context.Context, source place, goal *ui.Target) (to, from spot, err error) {
	p, err := d.place(goal)
	if err == nil {
		to, err = d.aim(ctx, p, false)
	}
	if err == nil {
		from, err = d.aim(ctx, source, false)
	}
	return to, from, err
}

func (d *Driver) shortWayFrom(s spot) spot {
	size := d.site.options.Viewport
	along := func(at, by float64, limit int) float64 {
		if at+by < float64(limit) {
			return at + by
		}
		return max(0, at-by)
	}
	return spot{X: along(s.X, dragRight, size.Width), Y: along(s.Y, dragDown, size.Height)}
}

func dropping(at spot, data jsonv2.Value) []stroke {
	var strokes []stroke
	for _, kind := range []string{"dragEnter", "dragOver", "drop"} {
		strokes = append(strokes, stroke{"Input.dispatchDragEvent", args{"type": kind, "x": at.X, "y": at.Y, "data": data}})
	}
	return strokes
}

func (t *target) onDrag(e *struct {
	Data jsonv2.Value `json:"data"`
}) {
	t.browsing.dragged = e.Data
}
