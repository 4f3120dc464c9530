package x11

import (
	"image"
	"slices"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"
)

// A Window is a top-level window that is on the screen.
type Window struct {
	ID     uint32
	Bounds image.Rectangle
	Title  string
	// Popup marks a menu, a drop-down list or a tooltip.
	Popup bool
}

// Toolkits keep helper windows of a pixel or so on the screen.
const minWindowSide = 4

// maxProperty bounds what is read of a property, in words of four bytes.
const maxProperty = 256

// Windows lists the windows from the top one down.
func (d *Display) Windows() ([]Window, error) {
	tree, err := xproto.QueryTree(d.conn, d.root).Reply()
	if err != nil || tree == nil {
		return nil, lost(err)
	}
	asked := make([]xproto.GetWindowAttributesCookie, len(tree.Children))
	for i, id := range tree.Children {
		asked[i] = xproto.GetWindowAttributes(d.conn, id)
	}
	var windows []Window
	for i, id := range slices.Backward(tree.Children) {
		// An error means that the window has gone since.
		attributes, _ := asked[i].Reply()
		if attributes == nil || attributes.MapState != xproto.MapStateViewable || attributes.Class != xproto.WindowClassInputOutput {
			continue
		}
		g, _ := xproto.GetGeometry(d.conn, xproto.Drawable(id)).Reply()
		if g == nil {
			continue
		}
		w := Window{ID: uint32(id), Bounds: rectangle(g.X, g.Y, g.Width, g.Height), Popup: attributes.OverrideRedirect}
		if shown := w.Bounds.Intersect(d.Bounds); min(shown.Dx(), shown.Dy()) >= minWindowSide {
			if w.Title = string(d.property(id, "_NET_WM_NAME")); w.Title == "" {
				w.Title = string(d.property(id, "WM_NAME"))
			}
			windows = append(windows, w)
		}
	}
	return windows, nil
}

func (d *Display) property(id xproto.Window, name string) []byte {
	reply, _ := xproto.GetProperty(d.conn, false, id, d.atom(name), xproto.GetPropertyTypeAny, 0, maxProperty).Reply()
	if reply == nil {
		return nil
	}
	return reply.Value
}

// lists reports whether a window's property, which is a list of names, has that name.
func (d *Display) lists(w Window, property, name string) bool {
	for atom := range slices.Chunk(d.property(xproto.Window(w.ID), property), 4) {
		if len(atom) == 4 && xproto.Atom(xgb.Get32(atom)) == d.atom(name) {
			return true
		}
	}
	return false
}

// IsDialog reports whether a window asks to be treated as a dialog.
func (d *Display) IsDialog(w Window) bool {
	return d.lists(w, "_NET_WM_WINDOW_TYPE", "_NET_WM_WINDOW_TYPE_DIALOG")
}

// IsModal reports whether a window asks that those under it get no input.
func (d *Display) IsModal(w Window) bool { return d.lists(w, "_NET_WM_STATE", "_NET_WM_STATE_MODAL") }

// tell sends a window manager's message, if the window takes it.
func (d *Display) tell(w Window, protocol string) {
	if d.lists(w, "WM_PROTOCOLS", protocol) {
		d.send(w, "WM_PROTOCOLS", d.atom(protocol))
	}
}

// Nudge sends a window a message that means nothing, to wake the app's event loop.
func (d *Display) Nudge(w Window) {
	d.send(w, "_RUMMAGE_NUDGE", 0)
}

func (d *Display) send(w Window, kind string, first xproto.Atom) {
	id, data := xproto.Window(w.ID), xproto.ClientMessageDataUnionData32New([]uint32{uint32(first), xproto.TimeCurrentTime, 0, 0, 0})
	message := xproto.ClientMessageEvent{Format: 32, Window: id, Type: d.atom(kind), Data: data}
	xproto.SendEvent(d.conn, false, id, 0, string(message.Bytes()))
}

// Place moves a window.
func (d *Display) Place(w Window, at image.Point) {
	xproto.ConfigureWindow(d.conn, xproto.Window(w.ID), xproto.ConfigWindowX|xproto.ConfigWindowY, []uint32{uint32(at.X), uint32(at.Y)})
}

// Focus gives a window the keyboard.
func (d *Display) Focus(w Window) {
	// A window whose hints refuse the focus hands it to a child of its own when told to.
	const inputHint = 1
	if hints := d.property(xproto.Window(w.ID), "WM_HINTS"); len(hints) < 8 || xgb.Get32(hints)&inputHint == 0 || xgb.Get32(hints[4:]) != 0 {
		xproto.SetInputFocus(d.conn, xproto.InputFocusPointerRoot, xproto.Window(w.ID), xproto.TimeCurrentTime)
	}
	d.tell(w, "WM_TAKE_FOCUS")
}

// Raise brings a window to the top.
func (d *Display) Raise(w Window) {
	xproto.ConfigureWindow(d.conn, xproto.Window(w.ID), xproto.ConfigWindowStackMode, []uint32{xproto.StackModeAbove})
}

// AskToClose does what the button in a title bar would.
func (d *Display) AskToClose(w Window) { d.tell(w, "WM_DELETE_WINDOW") }
