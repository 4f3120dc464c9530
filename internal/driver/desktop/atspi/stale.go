package atspi

import "image"

// A Staleness returns the bounds of what may have changed in an area of the window
// with the given bounds. They are empty if nothing has.
type Staleness func(window, area image.Rectangle) image.Rectangle

// unchanged reports whether nothing was drawn where a node or any node below it
// is. Those of an open menu lie outside the menu's own bounds.
func (r *reading) unchanged(n *Node) bool {
	if n.Bounds.Empty() {
		return false
	}
	window := n.Window().Bounds
	for node := range n.All() {
		if !r.stale(window, node.Bounds).Empty() {
			return false
		}
	}
	return true
}

// stands reports whether a container has changed only within, which saves three of
// its four calls. Had it been moved, hidden or named anew, all of it would have been drawn.
func (r *reading) stands(n *Node) bool {
	// A border, or a strip as narrow as a caret, says nothing.
	const margin = 8
	if !n.Is(RootPane, LayeredPane, Panel, Viewport, ScrollPane) {
		return false
	}
	part := n.Bounds
	for p := n.Parent; p.Parent != nil; p = p.Parent {
		if !p.Is(Tab) {
			part = part.Intersect(p.Bounds)
		}
	}
	return !part.Inset(margin).In(r.stale(n.Window().Bounds, part))
}
