package desktop

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/rummage-test/rummage/internal/driver/desktop/atspi"
	"github.com/rummage-test/rummage/internal/driver/desktop/x11"
)

// adaptGTK4 makes a tree of GTK 4 look like those of other toolkits. GTK 4 knows
// nothing of the screen, and shows each box that a control is built of.
func (d *Driver) adaptGTK4(root *atspi.Node, windows []x11.Window) {
	tops := slices.Clone(root.Children)
	root.Children = nil
	// From the oldest on, as the tree has them, which pairs windows of one title and size.
	byAge := slices.SortedFunc(slices.Values(windows), func(a, b x11.Window) int { return cmp.Compare(a.ID, b.ID) })
	for _, w := range byAge {
		if top := likeliest(tops, w); top != nil && !w.Popup {
			tops = slices.DeleteFunc(tops, func(n *atspi.Node) bool { return n == top })
			root.Children = append(root.Children, top)
			anchor(top, w)
			if top.Role = atspi.Frame; d.display.IsDialog(w) || d.display.IsModal(w) {
				top.Role = atspi.Dialog
			}
		}
	}
	for _, w := range slices.Backward(windows) {
		if w.Popup {
			liftPopover(root, w)
		}
	}
	for _, top := range root.Children {
		tidy(top)
		if top.Is(atspi.Dialog) && onlyHas(top, atspi.Button) {
			top.Role = atspi.Alert
		}
	}
}

// likeliest returns the node that is nearest to a window's size, of those with its title if there are any.
func likeliest(nodes []*atspi.Node, w x11.Window) *atspi.Node {
	titled := slices.DeleteFunc(slices.Clone(nodes), func(n *atspi.Node) bool { return w.Popup || n.Name != w.Title })
	if len(titled) > 0 {
		nodes = titled
	} else if len(nodes) == 0 {
		return nil
	}
	return slices.MinFunc(nodes, func(a, b *atspi.Node) int { return misfit(a, w) - misfit(b, w) })
}

func misfit(n *atspi.Node, w x11.Window) int {
	return abs(n.Bounds.Dx()-w.Bounds.Dx()) + abs(n.Bounds.Dy()-w.Bounds.Dy())
}

// anchor puts a node in the middle of its window, which has an even border around it.
func anchor(n *atspi.Node, w x11.Window) {
	n.Shift(atspi.Middle(w.Bounds).Sub(atspi.Middle(n.Bounds)))
}

// liftPopover finds the node that a floating window shows, by its size, and makes it
// a menu of its top node. It is a child of the control that opened it, which would clip it.
func liftPopover(root *atspi.Node, w x11.Window) {
	// A theme may pad a popover by a few pixels, which its bounds leave out.
	const padding = 16
	var all []*atspi.Node
	for _, top := range slices.Backward(root.Children) {
		all = append(all, slices.Collect(top.All())[1:]...)
	}
	n := likeliest(all, w)
	if n == nil || misfit(n, w) > padding {
		return
	}
	owner, top := n.Parent, n.Window()
	owner.Children = slices.DeleteFunc(owner.Children, func(child *atspi.Node) bool { return child == n })
	anchor(n, w)
	n.Role, n.Name, n.Parent, n.Index = atspi.PopupMenu, ownName(owner), top, 0
	top.Children = append(top.Children, n)
	if onlyHas(n) {
		n.Role = atspi.ToolTip // It has no control.
	}
}

// onlyHas reports whether all controls below a node have one of the roles.
func onlyHas(top *atspi.Node, roles ...atspi.Role) bool {
	for n := range top.All() {
		if n != top && roleOf(n) != "" && !n.Is(roles...) {
			return false
		}
	}
	return true
}

// typeName matches what GTK 4 calls a widget that has no name, such as GtkToggleButton.
var typeName = regexp.MustCompile(`^[A-Z][a-z0-9]+(?:[A-Z][a-z0-9]*)+$`)

// ownName returns a node's name, unless that is made up, or is its label twice or with the mark of its hot key.
func ownName(n *atspi.Node) string {
	if n.Is(atspi.Label) && n.Name != "GtkLabel" {
		return n.Name
	}
	if label := n.Find(atspi.Label); label != nil && slices.Contains([]string{label.Name, label.Name + " " + label.Name}, strings.Replace(n.Name, "_", "", 1)) {
		return label.Name
	}
	if typeName.MatchString(n.Name) {
		return ""
	}
	return n.Name
}

// tidy gives the nodes below n their usual roles and names, and drops the boxes that only wrap another node.
func tidy(n *atspi.Node) {
	var kept []*atspi.Node
	for _, child := range n.Children {
		// A type of the app's own names a field better than its position does.
		if child.IsField() && !strings.HasPrefix(child.Name, "Gtk") {
			child.Placeholder = cmp.Or(child.Placeholder, child.Name)
		}
		child.Name = ownName(child)
		tidy(child)
		translate(child)
		if box := child.Is(atspi.Panel, atspi.Filler) && child.Name == ""; !box || len(child.Children) > 1 {
			kept = append(kept, child)
		} else if len(child.Children) == 1 {
			inner := child.Children[0]
			inner.Parent, inner.Index, kept = n, child.Index, append(kept, inner)
		}
	}
	n.Children = kept
}

func translate(n *atspi.Node) {
	shown := ""
	if label := n.Find(atspi.Label); label != nil {
		shown = label.Name
	}
	switch {
	case n.Is(atspi.Button) && len(n.Children) == 1 && n.Children[0].Is(atspi.Button):
		// A button with a menu is a button within a button.
		inner := n.Children[0]
		n.State, n.Name, n.Description, n.Children = inner.State, cmp.Or(inner.Name, n.Name), cmp.Or(inner.Description, n.Description), inner.Children
		for _, part := range n.Children {
			part.Parent = n
		}
	case n.Is(atspi.Filler) && len(n.Children) == 0 && n.Large():
		n.Role = atspi.DrawingArea
	case n.Is(atspi.List):
		n.Role = atspi.ListBox // It does not scroll by itself.
	case n.Is(atspi.Tab):
		n.Name = cmp.Or(shown, n.Name)
	case n.Is(atspi.ComboBox):
		n.Text = shown
	}
}
