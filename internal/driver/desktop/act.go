package desktop

import (
	"context"
	"errors"
	"fmt"
	"image"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/rummage-test/rummage/internal/driver/desktop/atspi"
	"github.com/rummage-test/rummage/internal/driver/desktop/x11"
	"github.com/rummage-test/rummage/ui"
)

const (
	// Toolkits take two clicks for a double one if they are closer than this in time and place.
	doubleClickTime, doubleClickSlack = 500 * time.Millisecond, 6
	// maxTyped characters go through the keyboard. A longer text is put in place, as if pasted.
	maxTyped = 64
	// dragWay is how far a drag without a goal goes, in pixels, and dragMoves in how many moves.
	dragWay, dragMoves = 40, 4
	// hoverGrid points along each side find the larger parts of a drawing, in the time of two clicks.
	hoverGrid = 4
	// submenuTime is twice the delay after which toolkits open a submenu.
	submenuTime = 500 * time.Millisecond
)

// perform does an action whose targets are those of the scene from.
func (d *Driver) perform(ctx context.Context, action ui.Action, from *scene) error {
	switch {
	case action.Verb == ui.Observe:
		return nil
	case action.Verb == ui.Press && action.Target == nil:
		return d.press(action.Text)
	case action.Target == nil:
		return fmt.Errorf("%w: a desktop app has no %s", ui.ErrMissed, action.Verb)
	case action.Verb == ui.Submit:
		return d.submit(ctx, action, from)
	}
	c, err := d.find(action.Target, from)
	switch {
	case err != nil:
		return err
	case c.node != nil:
		return d.use(ctx, c.node, action, from)
	case c.closes:
		d.display.AskToClose(c.window)
	default:
		d.display.Raise(c.window)
	}
	return nil
}

func (d *Driver) use(ctx context.Context, n *atspi.Node, action ui.Action, from *scene) error {
	switch action.Verb {
	case ui.Click:
		if err := d.click(ctx, n, x11.Left, 1); err != nil || !n.Is(atspi.Menu) || !d.scene.inMenu(n) {
			return err
		}
		return d.openSubmenu(ctx, n)
	case ui.DoubleClick:
		return d.click(ctx, n, x11.Left, 2)
	case ui.RightClick:
		return d.click(ctx, n, x11.Right, 1)
	case ui.Hover:
		return d.hover(ctx, n)
	case ui.Check:
		// A click leaves a chosen radio button as it is, yet the app hears of it.
		if checked := n.Has(atspi.Checked); strconv.FormatBool(checked) == action.Text && !n.Has(atspi.Indeterminate) && (!checked || !n.Is(atspi.Radio)) {
			return nil
		}
		return d.click(ctx, n, x11.Left, 1)
	case ui.Press:
		return d.pressIn(ctx, n, action.Text)
	case ui.Slide:
		return d.slide(ctx, n, action.Text)
	case ui.Type:
		return d.fill(ctx, n, action)
	case ui.Select:
		return d.choose(ctx, n, action.Text)
	case ui.Drag:
		return d.drag(ctx, n, action.To, from)
	}
	return fmt.Errorf("%w: a desktop app has no %s", ui.ErrMissed, action.Verb)
}

// find returns the control of the current scene that a target of the scene from stands for.
func (d *Driver) find(target *ui.Target, from *scene) (control, error) {
	if target.Index < 0 || target.Index >= len(from.controls) {
		return control{}, ui.ErrMissed
	}
	wanted, widgets := from.controls[target.Index], d.scene.observation.Widgets
	at := slices.IndexFunc(d.scene.controls, func(c control) bool {
		if c.node == nil || wanted.node == nil {
			return c == wanted
		}
		return c.node.Same(wanted.node)
	})
	if at < 0 {
		// Swing makes a new object for a row each time it is asked.
		was := &from.observation.Widgets[target.Index]
		at = slices.IndexFunc(widgets, func(w ui.Widget) bool { return w.Locator == was.Locator && w.Row == was.Row })
	}
	if at < 0 || widgets[at].Obstacle != "" {
		return control{}, ui.ErrMissed
	}
	return d.scene.controls[at], nil
}

func (d *Driver) press(key string) error {
	if err := d.display.Press(key); err != nil {
		return refusal{err}
	}
	return nil
}

func (d *Driver) click(ctx context.Context, n *atspi.Node, button x11.Button, times int) error {
	at, err := d.point(ctx, n)
	if err != nil {
		return err
	}
	d.display.Click(button, times)
	d.clicked.at, d.clicked.when = at, time.Now()
	if !d.scene.inMenu(n) && !n.Is(atspi.Menu, atspi.MenuItem, atspi.ComboBox) && button == x11.Left {
		// GTK and Qt ask where the pointer is as they handle a click.
		if !d.view.Swing() {
			err = d.pause(ctx)
		}
		d.park()
	}
	return err
}

// hover rests the pointer on a node. A drawing has parts that the tree does not
// show, so on its way there the pointer passes over a grid of points.
func (d *Driver) hover(ctx context.Context, n *atspi.Node) error {
	rest, err := d.point(ctx, n)
	part, covers := d.scene.visible(n), d.scene.covers(n)
	for i := 0; i < hoverGrid*hoverGrid && err == nil; i++ {
		cell := image.Pt(part.Dx()*(2*(i%hoverGrid)+1), part.Dy()*(2*(i/hoverGrid)+1))
		if at := part.Min.Add(cell.Div(2 * hoverGrid)); !slices.ContainsFunc(covers, at.In) {
			d.display.Move(at)
			err = d.pause(ctx)
		}
	}
	if err == nil {
		d.display.Move(rest)
	}
	return err
}

// park takes the pointer off the app. Left there, it would bring up a tooltip at some later step.
func (d *Driver) park() { d.display.Move(d.display.Bounds.Max.Sub(image.Pt(1, 1))) }

// openSubmenu spares the wait for the timer by which a submenu opens.
func (d *Driver) openSubmenu(ctx context.Context, menu *atspi.Node) error {
	opened := func(open *atspi.Node) bool { return opens(menu, open) }
	for began, pressed := time.Now(), false; time.Since(began) < submenuTime; pressed = true {
		if err := d.observe(ctx); err != nil || slices.ContainsFunc(d.scene.menus, opened) || len(d.scene.menus) == 0 {
			return err
		}
		if !pressed {
			if err := d.press("ArrowRight"); err != nil {
				return err
			}
		}
	}
	return nil
}

// focus gives a widget the keyboard, by a click if need be.
func (d *Driver) focus(ctx context.Context, n *atspi.Node) error {
	if err := d.view.Refresh(ctx, n); err != nil || n.Has(atspi.Focused) {
		return missedIfGone(err)
	}
	if err := d.click(ctx, n, x11.Left, 1); err != nil {
		return err
	}
	if err := d.pause(ctx); err != nil {
		return err
	}
	// Leaving the previous field may have raised a dialog, which must not get the keys.
	windows, err := d.display.Windows()
	if top := slices.IndexFunc(windows, func(w x11.Window) bool { return !w.Popup }); err == nil && (top < 0 || windows[top].ID != d.scene.top.ID) {
		return ui.ErrMissed
	}
	return err
}

func (d *Driver) pressIn(ctx context.Context, n *atspi.Node, key string) error {
	if err := d.focus(ctx, n); err != nil {
		return err
	}
	return d.press(key)
}

func (d *Driver) slide(ctx context.Context, n *atspi.Node, end string) error {
	if end == "min" {
		return d.pressIn(ctx, n, "Home")
	}
	return d.pressIn(ctx, n, "End")
}

func (d *Driver) fill(ctx context.Context, n *atspi.Node, action ui.Action) (err error) {
	text := action.Text
	if action.Secret != "" {
		if text, err = d.Vault.Value(action.Secret); err != nil {
			return refusal{err}
		}
	}
	// In a line of text, Enter and Tab would act on the dialog.
	text = strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && (r != '\n' || !n.Has(atspi.MultiLine)) {
			return ' '
		}
		return r
	}, text)
	key, paste := "Control+a", d.view.SetText
	if action.Append {
		key, paste = "Control+End", d.view.AddText
	}
	if err := d.pressIn(ctx, n, key); err != nil {
		return err
	}
	if !d.typable(text) {
		if err := d.pause(ctx); err != nil || paste(ctx, n, text) {
			return err
		}
	}
	if text == "" && !action.Append {
		return d.press("Backspace")
	}
	return d.write(ctx, text)
}

// typable reports whether a text is sure to arrive by the keyboard. An app asks what a
// key means only as it handles it, so no key may get a second meaning within one text.
func (d *Driver) typable(text string) bool {
	runes := []rune(text)
	// Swing's keyboard knows no character past 16 bits.
	return len(runes) <= maxTyped && d.display.Fits(text) && (!d.view.Swing() || !slices.ContainsFunc(runes, func(r rune) bool { return r > 0xffff }))
}

// write types a text. The app must learn of a key's new meaning before it is pressed.
// A text that is not typable, in a field that takes no other way, goes in parts.
func (d *Driver) write(ctx context.Context, text string) error {
	for text != "" {
		n, changed := d.display.Prepare(text)
		if changed {
			if err := d.pause(ctx); err != nil {
				return err
			}
		}
		d.display.Type(text[:n])
		if text = text[n:]; text != "" {
			if err := d.pause(ctx); err != nil {
				return err
			}
		}
	}
	return nil
}

func (d *Driver) submit(ctx context.Context, action ui.Action, from *scene) error {
	for i, field := range action.Fields {
		err := d.perform(ctx, field, from)
		if err != nil || i == len(action.Fields)-1 || !d.readyFor(ctx, action.Fields[i+1], from) {
			err = d.finish(ctx, err)
		}
		if err == nil && field.Verb == ui.Select && len(d.scene.menus) > 0 {
			err = d.finish(ctx, d.press("Escape")) // The list has not taken the choice, and hides the form.
		}
		if err != nil && !errors.Is(err, ui.ErrMissed) {
			return err
		}
	}
	send := ui.Action{Verb: ui.Click, Target: action.Target}
	if action.SendsWithEnter() {
		send.Verb, send.Text = ui.Press, "Enter"
	}
	err := d.perform(ctx, send, from)
	if errors.Is(err, ui.ErrMissed) && len(action.Fields) > 0 {
		return nil // The form was filled, and the app does not let it be sent.
	}
	return err
}

// readyFor reports whether a form's next field can be typed in without a new look
// at the whole window: nothing has opened, and the field still takes input.
func (d *Driver) readyFor(ctx context.Context, field ui.Action, from *scene) bool {
	if field.Verb != ui.Type || field.Target == nil || len(d.scene.menus) > 0 || d.pause(ctx) != nil {
		return false
	}
	c, err := d.find(field.Target, from)
	if err != nil || c.node == nil || d.view.Refresh(ctx, c.node) != nil {
		return false
	}
	windows, err := d.display.Windows()
	return err == nil && slices.Equal(windows, d.scene.windows) && c.node.Has(atspi.Showing) && c.node.Usable()
}

// choose opens a combo box and clicks an option.
func (d *Driver) choose(ctx context.Context, combo *atspi.Node, value string) error {
	at := slices.IndexFunc(d.scene.controls, func(c control) bool { return c.node == combo })
	input := d.scene.observation.Widgets[at].Input
	if input == nil {
		return ui.ErrMissed
	}
	index := slices.IndexFunc(input.Options, func(o ui.Option) bool { return o.Value == value })
	if index < 0 {
		return ui.ErrMissed
	}
	if err := d.finish(ctx, d.click(ctx, combo, x11.Left, 1)); err != nil {
		return err
	}
	for _, menu := range slices.Backward(d.scene.menus) {
		for n := range menu.All() {
			// Qt ignores a click that comes so soon after its list has opened.
			if option := combo.Options[index]; n.Index == option.Index && (n.Parent.Is(atspi.Menu) || n.Parent.Is(atspi.List) && d.scene.swing) && n.Name == option.Name {
				if err := d.click(ctx, n, x11.Left, 1); !errors.Is(err, ui.ErrMissed) {
					return err
				}
			}
		}
	}
	if len(d.scene.menus) == 0 && !d.scene.windows[0].Popup {
		return ui.ErrMissed
	}
	// The keyboard also reaches an option that is further down than the list was read.
	for _, key := range slices.Concat([]string{"Home"}, slices.Repeat([]string{"ArrowDown"}, index), []string{"Enter"}) {
		if err := d.press(key); err != nil {
			return err
		}
	}
	return nil
}

func (d *Driver) drag(ctx context.Context, n *atspi.Node, onto *ui.Target, from *scene) error {
	start, err := d.point(ctx, n)
	if err != nil {
		return err
	}
	way := image.Pt(dragWay, dragWay)
	if onto != nil {
		c, err := d.find(onto, from)
		if err != nil || c.node == nil {
			return ui.ErrMissed
		}
		way = atspi.Middle(c.node.Bounds).Sub(start)
	}
	d.display.Hold(x11.Left, true)
	defer d.display.Hold(x11.Left, false)
	for i := 1; i <= dragMoves && err == nil; i++ {
		d.display.Move(start.Add(way.Mul(i).Div(dragMoves)))
		err = d.pause(ctx)
	}
	return err
}
