package atspi

import (
	"context"
	"image"
	"strings"

	"github.com/godbus/dbus/v5"
)

// Swing reports whether the app is seen through Java's bridge.
func (a *App) Swing() bool { return strings.HasPrefix(a.toolkit, "J2SE") }

// placeInSwing returns a node's bounds on the screen. Java's bridge adds a component's
// position to that of its accessible parent, which for a window, a menu, a menu's
// item and a tab's content is not the component that holds it.
func (a *App) placeInSwing(ctx context.Context, n *Node) (image.Rectangle, error) {
	var origin image.Point
	switch p := n.Parent; {
	case p.Parent == nil:
	case p.Is(Tab):
		origin = p.Parent.Bounds.Min
	case p.Is(PopupMenu) || n.Is(PopupMenu):
		origin = p.Bounds.Min
	default:
		bounds, err := a.bounds(ctx, n.path, onScreen)
		if n.Is(Label) && p.Parent.Is(Viewport) && bounds.Dx() > 0 && bounds.Dy() == 0 {
			bounds.Max.Y = p.Bounds.Max.Y // A table's header gives its entries no height.
		}
		return bounds, err
	}
	bounds, err := a.bounds(ctx, n.path, inParent)
	return bounds.Add(origin), err
}

// floats reports whether Swing shows the node's children in a pop-up, which is
// read where it lies. They are then not read a second time here.
func (r *reading) floats(n *Node) bool {
	if !r.app.Swing() || !n.Is(Menu) {
		return n.Is(PopupMenu) && n.Parent.Is(ComboBox) && r.app.Swing()
	}
	if n.Has(Checked) {
		for _, path := range r.children(n, 1) {
			n.first = path
		}
	}
	return true
}

// nameMenus gives each of Swing's pop-ups the name of the menu that has opened it.
func nameMenus(root *Node) {
	names := map[dbus.ObjectPath]string{}
	for n := range root.All() {
		if n.first != "" {
			names[n.first] = n.Name
		}
	}
	for n := range root.All() {
		if n.Is(PopupMenu) && len(n.Children) > 0 && names[n.Children[0].path] != "" {
			n.Name = names[n.Children[0].path]
		}
	}
}
