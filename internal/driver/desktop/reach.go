package desktop

import (
	"context"
	"errors"
	"image"
	"slices"
	"time"

	"github.com/godbus/dbus/v5"

	"github.com/rummage-test/rummage/internal/driver/desktop/atspi"
	"github.com/rummage-test/rummage/internal/driver/desktop/x11"
	"github.com/rummage-test/rummage/ui"
)

const (
	// maxScrolls turns of the wheel bring a widget into view: one to measure, and a few to correct.
	maxScrolls = 6
	// maxNotches bounds one turn.
	maxNotches = 60
	// edge is how far inside a wide control its box, arrow or text begins, in pixels.
	edge = 10
)

// missedIfGone turns the app's refusal to talk about an object into a miss.
func missedIfGone(err error) error {
	if errors.As(err, new(dbus.Error)) {
		return ui.ErrMissed
	}
	return err
}

// point brings a node into view and puts the pointer on it. It is the hit test:
// the node must still show, and nothing may lie over that point.
func (d *Driver) point(ctx context.Context, n *atspi.Node) (image.Point, error) {
	if err := d.reveal(ctx, n); err != nil {
		return image.Point{}, missedIfGone(err)
	}
	s := d.scene
	var err error
	if s.windows, err = d.display.Windows(); err != nil {
		return image.Point{}, err
	}
	part := s.handle(n)
	at, free := freePoint(part, aim(n, part), s.covers(n))
	if !free || !s.shows(s.top) || n.Has(atspi.Defunct) || !n.Has(atspi.Showing|atspi.Visible) {
		return at, ui.ErrMissed
	}
	at = d.apart(at, part)
	d.display.Move(at)
	return at, nil
}

// aim returns the share of a node's width at which a person would click it.
func aim(n *atspi.Node, part image.Rectangle) float64 {
	near := min(0.5, edge/float64(max(1, part.Dx())))
	switch {
	case n.Is(atspi.ComboBox):
		return 1 - near
	case n.Is(atspi.CheckBox, atspi.Radio, atspi.Spinner) && container(n) == nil:
		return near
	}
	return 0.5
}

// apart keeps a click from making a double click with the one before.
func (d *Driver) apart(at image.Point, within image.Rectangle) image.Point {
	last := image.Rectangle{d.clicked.at, d.clicked.at}.Inset(-doubleClickSlack)
	wait := doubleClickTime - time.Since(d.clicked.when)
	if !at.In(last) || wait <= 0 {
		return at
	}
	for _, step := range []image.Point{{doubleClickSlack + 1, 0}, {-doubleClickSlack - 1, 0}} {
		if beside := d.clicked.at.Add(step); beside.In(within) {
			return beside
		}
	}
	time.Sleep(wait)
	return at
}

// reveal scrolls a node into view, outer panes first, and reads its bounds anew.
func (d *Driver) reveal(ctx context.Context, n *atspi.Node) error {
	pane := scroller(n)
	if pane != nil && scroller(pane) != nil {
		if err := d.reveal(ctx, pane); err != nil {
			return err
		}
	}
	if err := d.refresh(ctx, n, pane); err != nil || pane == nil {
		return err
	}
	for turn, perNotch := 0, 0; turn < maxScrolls; turn++ {
		if part := d.scene.visible(n); part.Dx() >= min(n.Bounds.Dx(), 2*edge) && part.Dy() >= min(n.Bounds.Dy(), edge) && !part.Empty() {
			break
		}
		distance, sideways := distanceToView(n.Bounds, pane.Bounds)
		notches := 1
		if n.Bounds.Empty() {
			notches = 2 << turn // GTK does not say where such a widget is.
		} else if perNotch > 0 {
			notches = min(maxNotches, max(1, abs(distance)/perNotch))
		}
		before := n.Bounds.Min
		d.turnWheel(pane, sideways, distance < 0, notches)
		if err := errors.Join(d.pause(ctx), d.refresh(ctx, n, pane)); err != nil {
			return err
		}
		moved := n.Bounds.Min.Sub(before)
		perNotch = (abs(moved.X) + abs(moved.Y)) / notches
	}
	return nil
}

// refresh reads where a node is, along with what clips it inside a pane.
func (d *Driver) refresh(ctx context.Context, n, pane *atspi.Node) error {
	err := d.view.Refresh(ctx, n)
	for p := n.Parent; pane != nil && p != pane && err == nil; p = p.Parent {
		if p.Is(atspi.Viewport, atspi.List, atspi.Table, atspi.Tree, atspi.LayeredPane, atspi.InnerFrame) {
			err = d.view.Refresh(ctx, p)
		}
	}
	return err
}

// distanceToView returns how far the middle of an area is from that of a view, along the axis on which it is outside.
func distanceToView(area, view image.Rectangle) (distance int, sideways bool) {
	if area.Empty() {
		return 1, false
	}
	way := atspi.Middle(area).Sub(atspi.Middle(view))
	if abs(way.Y) < view.Dy()/2-2*edge && abs(way.X) > abs(way.Y) {
		return way.X, true
	}
	return way.Y, false
}

func abs(n int) int { return max(n, -n) }

// turnWheel scrolls over the pane's scroll bar if it has one, since over a slider
// or a combo box the wheel changes the value.
func (d *Driver) turnWheel(pane *atspi.Node, sideways, back bool, notches int) {
	over := d.scene.visible(pane)
	if at := slices.IndexFunc(pane.Children, func(n *atspi.Node) bool {
		return n.Is(atspi.ScrollBar) && !n.Bounds.Empty() && n.Has(atspi.Horizontal) == sideways
	}); at >= 0 {
		over = pane.Children[at].Bounds
	}
	d.display.Move(atspi.Middle(over))
	button := x11.WheelDown
	if back {
		button = x11.WheelUp
	}
	if sideways {
		button += x11.Sideways
	}
	d.display.Click(button, notches)
}
