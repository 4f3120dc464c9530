package desktop

import (
	"cmp"
	"image"
	"slices"

	"github.com/rummage-test/rummage/internal/driver/desktop/atspi"
	"github.com/rummage-test/rummage/internal/driver/desktop/x11"
	"github.com/rummage-test/rummage/ui"
)

// A scene is the app at one moment: its windows, its tree, and the observation made of them.
type scene struct {
	root    *atspi.Node
	screen  image.Rectangle
	windows []x11.Window
	// top is the window that takes input, and window its node, unless the app does not show that.
	top    x11.Window
	window *atspi.Node
	// popups are the nodes of the windows that float above it, and menus the open menus in either.
	popups, menus []*atspi.Node
	// swing is set for Swing, which draws menus inside a window, and the first of overlapping siblings on top.
	swing bool

	observation *ui.Observation
	// controls has one entry for each widget.
	controls []control
	text     string
	// message is the text of the top window, if that is a message box.
	message string
	// hidden has the areas that show a secret, in any window.
	hidden []image.Rectangle
}

// A control is what stands behind a widget: a node, or else a part of a window's missing frame.
type control struct {
	node   *atspi.Node
	window x11.Window
	closes bool
}

// newScene returns nil if there is no window.
func (d *Driver) newScene(root *atspi.Node, windows []x11.Window) *scene {
	at := slices.IndexFunc(windows, func(w x11.Window) bool { return !w.Popup })
	if at < 0 {
		return nil
	}
	s := &scene{root: root, screen: d.display.Bounds, windows: windows, top: windows[at], swing: d.view.Swing()}
	// Qt and GTK 4 tell only the window manager that a window is modal.
	if s.window = s.nodeOf(s.top); s.window != nil && !s.swing && d.display.IsModal(s.top) {
		s.window.State |= atspi.Modal
	}
	for _, w := range windows[:at] {
		if n := s.nodeOf(w); n != nil && n != s.window && !slices.Contains(s.popups, n) {
			s.popups = append(s.popups, n)
		}
	}
	for _, top := range s.layers() {
		for n := range top.All() {
			if isMenu(n) && (s.swing || n.Is(atspi.Panel) || s.floats(n.Children[0], at)) {
				s.menus = append(s.menus, n)
			}
		}
	}
	s.describe(d.App)
	return s
}

// floats reports whether a node lies in one of the top few windows.
func (s *scene) floats(n *atspi.Node, few int) bool {
	return slices.ContainsFunc(s.windows[:few], func(w x11.Window) bool { return w.Bounds.Overlaps(n.Bounds.Union(n.Parent.Bounds)) })
}

// layers returns the top window's node and those above it.
func (s *scene) layers() []*atspi.Node {
	if s.window == nil {
		return nil
	}
	return append([]*atspi.Node{s.window}, s.popups...)
}

func isMenu(n *atspi.Node) bool {
	popover := n.Has(atspi.Modal) && n.Is(atspi.Panel)
	return len(n.Children) > 0 && (n.Is(atspi.Menu, atspi.PopupMenu) || popover || dropsMenu(n) || n.Is(atspi.List) && n.Parent.Is(atspi.ComboBox))
}

// dropsMenu recognises a button whose menu is open. GTK makes the items its children.
func dropsMenu(n *atspi.Node) bool {
	return n.Is(atspi.Button, atspi.Toggle, atspi.MenuButton) && slices.ContainsFunc(n.Children, func(item *atspi.Node) bool {
		return item.Is(atspi.MenuItem, atspi.CheckMenuItem, atspi.RadioMenuItem, atspi.Menu) && item.Has(atspi.Showing)
	})
}

// nodeOf finds a window among the app's top nodes, by its title and its place.
func (s *scene) nodeOf(w x11.Window) *atspi.Node {
	var best *atspi.Node
	most := 0.5
	for _, n := range s.root.Children {
		bounds := n.Bounds
		score := area(bounds.Intersect(w.Bounds)) / area(bounds.Union(w.Bounds))
		if !w.Popup && n.Name != "" && n.Name == w.Title {
			score++
		}
		if score >= most && !n.Is(atspi.ToolTip) {
			best, most = n, score
		}
	}
	return best
}

func area(r image.Rectangle) float64 { return float64(r.Dx()) * float64(r.Dy()) }

func (s *scene) shows(w x11.Window) bool {
	return slices.ContainsFunc(s.windows, func(other x11.Window) bool { return other.ID == w.ID })
}

func (s *scene) hasControls() bool {
	return slices.ContainsFunc(s.controls, func(c control) bool { return c.node != nil })
}

// offersSameAs reports whether two scenes have the same controls, whatever their labels say by now.
func (s *scene) offersSameAs(other *scene) bool {
	return s == other || slices.EqualFunc(s.observation.Widgets, other.observation.Widgets, func(a, b ui.Widget) bool {
		return a.Role == b.Role && a.Path == b.Path && a.Obstacle == b.Obstacle
	})
}

// inMenu reports whether a node is in an open menu.
func (s *scene) inMenu(n *atspi.Node) bool {
	for ; n != nil; n = n.Parent {
		if n.Parent != nil && slices.Contains(s.menus, n.Parent) {
			return true
		}
	}
	return false
}

// scroller returns the nearest ancestor that shows only a part of its content.
func scroller(n *atspi.Node) *atspi.Node {
	for n = n.Parent; n != nil && !isMenu(n) || n.Is(atspi.List); n = n.Parent {
		// In Qt, a list, table or tree scrolls by itself.
		if n.Is(atspi.ScrollPane) || n.Is(atspi.List, atspi.Table, atspi.Tree) && !n.Parent.Is(atspi.Viewport, atspi.ScrollPane) {
			return n
		}
	}
	return nil
}

// visible returns the part of a node that its ancestors do not cut off.
func (s *scene) visible(n *atspi.Node) image.Rectangle {
	part := n.Bounds.Intersect(s.screen)
	for p := n.Parent; p != nil && !slices.Contains(s.menus, p); p = p.Parent {
		if p.Is(atspi.Viewport, atspi.ScrollPane, atspi.InnerFrame, atspi.LayeredPane, atspi.List, atspi.Table, atspi.Tree) && !p.Bounds.Empty() {
			part = part.Intersect(p.Bounds)
		}
	}
	if !s.inMenu(n) {
		part = part.Intersect(s.top.Bounds)
	}
	return part
}

// handle returns the part of a node that is worth clicking: of an inner frame, its title bar.
func (s *scene) handle(n *atspi.Node) image.Rectangle {
	part := s.visible(n)
	if n.Is(atspi.InnerFrame) {
		const border, titleBar = 4, 20
		return part.Intersect(image.Rect(n.Bounds.Min.X, n.Bounds.Min.Y+border, n.Bounds.Max.X, n.Bounds.Min.Y+titleBar))
	}
	return part
}

// covers returns the areas of what lies over a node: inner frames, menus and floating windows.
func (s *scene) covers(n *atspi.Node) []image.Rectangle {
	var covers []image.Rectangle
	if s.inMenu(n) {
		// Only a submenu can cover an item.
		for _, menu := range s.menus {
			if slices.ContainsFunc(n.Parent.Children, func(item *atspi.Node) bool { return opens(item, menu) }) {
				for _, item := range menu.Children {
					covers = append(covers, item.Bounds)
				}
			}
		}
		return covers
	}
	for _, w := range s.windows {
		if w.ID == s.top.ID {
			break
		}
		covers = append(covers, w.Bounds)
	}
	return append(covers, s.framesOver(n)...)
}

// opens reports whether a menu belongs to an item.
func opens(item, menu *atspi.Node) bool {
	return item.Same(menu) || item.Same(menu.Parent) || item.Is(atspi.Menu) && menu.Is(atspi.PopupMenu) && item.Name == menu.Name
}

func (s *scene) framesOver(n *atspi.Node) (frames []image.Rectangle) {
	for ; n.Parent != nil; n = n.Parent {
		if !n.Parent.Is(atspi.LayeredPane) && !n.Is(atspi.InnerFrame) {
			continue
		}
		for _, sibling := range n.Parent.Children {
			if sibling != n && sibling.Is(atspi.InnerFrame) && sibling.Index < n.Index == s.swing {
				frames = append(frames, sibling.Bounds)
			}
		}
	}
	return frames
}

// freePoint returns a point of an area that no cover hides, as near as may be to
// the share x of its width and to its middle height.
func freePoint(within image.Rectangle, x float64, covers []image.Rectangle) (image.Point, bool) {
	for _, y := range []float64{0.5, 0.15, 0.85} {
		for _, x := range []float64{x, 0.15, 0.85} {
			p := within.Min.Add(image.Pt(int(x*float64(within.Dx())), int(y*float64(within.Dy()))))
			if p.In(within) && !slices.ContainsFunc(covers, p.In) {
				return p, true
			}
		}
	}
	return image.Point{}, false
}

// title is the top window's name.
func (s *scene) title() string {
	if s.window == nil {
		return s.top.Title
	}
	return cmp.Or(s.top.Title, s.window.Name)
}
