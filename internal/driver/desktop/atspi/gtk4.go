package atspi

import (
	"image"
	"slices"
)

// GTK4 reports whether the app is seen through GTK 4, which earlier versions spell in small letters.
// It gives bounds only within a window: the caller must [Node.Shift] them onto the screen.
func (a *App) GTK4() bool { return a.toolkit == "GTK" }

// Shift moves a node and all below it, in this reading and in each refresh.
func (n *Node) Shift(by image.Point) {
	for node := range n.All() {
		node.Bounds, node.shift = node.Bounds.Add(by), node.shift.Add(by)
	}
}

// dropTurnedPages removes the children that GTK 4 has stopped showing. Up to 4.8
// they keep their states and bounds, but no longer take the pointer. Only those
// that lie on one another are asked, since a disabled one does not take it either.
func (r *reading) dropTurnedPages(n *Node) {
	page := func(n *Node) bool { return n.Is(Panel, Filler, ScrollPane) && !n.Has(Showing) }
	pages := slices.DeleteFunc(slices.Clone(n.Children), func(child *Node) bool { return !page(child) })
	n.Children = slices.DeleteFunc(n.Children, func(child *Node) bool {
		at, hit := Middle(child.Bounds), reference{}
		return page(child) && slices.ContainsFunc(pages, func(other *Node) bool { return other != child && child.Bounds.Overlaps(other.Bounds) }) &&
			r.ok(r.app.call(r.ctx, child.path, "Component.GetAccessibleAtPoint", &hit, int32(at.X), int32(at.Y), inWindow)) && hit.Path == nullPath
	})
}
