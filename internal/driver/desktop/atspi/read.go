package atspi

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/godbus/dbus/v5"
)

const (
	// maxItems of a list or a tree's branch, and maxRows of a table, are read. More
	// run the same code, and each costs a millisecond.
	maxItems, maxRows, maxColumns = 12, 3, 12
	// maxOptions covers a list of months twice over.
	maxOptions = 24
	// maxChildren, maxDepth and maxNodes end the reading of a tree that has no end.
	maxChildren, maxDepth, maxNodes = 300, 60, 5000
	// maxText is the start of a field, in characters.
	maxText = 400
)

// A reading is one pass over a tree.
type reading struct {
	app *App
	ctx context.Context
	// fail ends the pass.
	fail  context.CancelCauseFunc
	stale Staleness
	nodes atomic.Int32
}

// Read returns the app's tree, whose top nodes are its windows. It takes over from
// an earlier tree, which may be nil, each part whose area is not stale.
func (a *App) Read(ctx context.Context, earlier *Node, stale Staleness) (*Node, error) {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	r := &reading{app: a, ctx: ctx, fail: fail, stale: stale}
	root := &Node{path: rootPath}
	r.readChildren(root, earlier, 0)
	nameMenus(root)
	return root, context.Cause(ctx)
}

// ok reports whether a call went well. An object may have gone or may lack an
// interface, but any other error ends the pass.
func (r *reading) ok(err error) bool {
	var refusal dbus.Error
	if errors.As(err, &refusal) {
		if refusal.Name == "org.freedesktop.DBus.Error.ServiceUnknown" || refusal.Name == "org.freedesktop.DBus.Error.NoReply" {
			r.fail(err)
		}
	} else if err != nil {
		r.fail(err)
	}
	return err == nil
}

// children returns the paths of at most limit children. That of one which cannot be read is empty.
func (r *reading) children(n *Node, limit int) []dbus.ObjectPath {
	var refs []reference
	if n.Count <= limit {
		r.ok(r.app.call(r.ctx, n.path, "Accessible.GetChildren", &refs))
	} else {
		refs = make([]reference, max(0, min(limit, n.Count)))
		each(len(refs), func(i int) { r.ok(r.app.call(r.ctx, n.path, "Accessible.GetChildAtIndex", &refs[i], int32(i))) })
	}
	paths := make([]dbus.ObjectPath, min(len(refs), limit))
	for i := range paths {
		// An embedded process, such as a web view's, numbers its objects on its own.
		if refs[i].Name == r.app.name {
			paths[i] = refs[i].Path
		}
	}
	return paths
}

// count is asked first of a container that may have thousands of children.
func (r *reading) count(n *Node) {
	var count int32
	r.ok(r.app.get(r.ctx, n.path, "Accessible", "ChildCount", &count))
	n.Count = int(count)
}

// each runs do for 0 to n-1 at the same time.
func each(n int, do func(i int)) {
	var wg sync.WaitGroup
	for i := 1; i < n; i++ {
		wg.Go(func() { do(i) })
	}
	if n > 0 {
		do(0)
	}
	wg.Wait()
}

func (r *reading) readChildren(n, earlier *Node, depth int) {
	limit := maxChildren
	switch {
	case n.Columns > 0:
		limit = min(n.Columns, maxColumns) * (maxRows + 1)
	case n.Is(List, ListBox, Tree, Table, TreeTable) || n.Within(Tree) != nil:
		limit = maxItems
	}
	if limit < maxChildren {
		r.count(n)
	}
	paths := r.children(n, limit)
	n.Children, n.Surface = make([]*Node, len(paths)), len(paths) == 0 && n.Is(Panel, Unknown) && r.large(n)
	each(len(paths), func(i int) {
		child := &Node{path: paths[i], Parent: n, Index: i}
		var before *Node
		if earlier != nil {
			if at := slices.IndexFunc(earlier.Children, child.Same); at >= 0 {
				before = earlier.Children[at]
			}
		}
		switch known := before != nil && depth > 0; {
		case known && r.unchanged(before):
			before.Parent, before.Index, n.Children[i] = n, i, before
		case known && r.stands(before):
			child.Role, child.State, child.Name, child.Bounds, n.Children[i] = before.Role, before.State, before.Name, before.Bounds, child
			r.readChildren(child, before, depth+1)
		case child.path.IsValid() && r.read(child, before, depth+1):
			n.Children[i] = child
		}
	})
	n.Children = slices.DeleteFunc(n.Children, func(child *Node) bool { return child == nil })
}

// read fills in a node, and reports whether it shows.
func (r *reading) read(n, before *Node, depth int) bool {
	var err error
	n.State, err = r.app.state(r.ctx, n.path)
	if !r.ok(err) || !n.shows() || depth > maxDepth || r.nodes.Add(1) > maxNodes {
		return false
	}
	if role, known := r.app.roles.Load(n.path); known {
		n.Role = role.(Role)
	} else if !r.ok(r.app.call(r.ctx, n.path, "Accessible.GetRole", (*uint32)(&n.Role))) {
		return false
	} else if !n.Has(Transient) {
		r.app.roles.Store(n.path, n.Role)
	}
	n.Bounds, err = r.app.place(r.ctx, n)
	r.ok(err)
	if before != nil && before.Bounds != n.Bounds {
		before = nil // What is in it has moved too.
	}
	r.readNames(n)
	r.readContent(n, before)
	if n.opens(r.app.Swing()) && !r.floats(n) {
		r.readChildren(n, before, depth)
	}
	return true
}

// shows is also true of what is scrolled out of view.
func (n *Node) shows() bool {
	if n.Has(Defunct) {
		return false
	}
	p := n.Parent
	return n.Has(Showing) || n.Has(Visible) && !p.Is(TabList, Tab, Menu, MenuItem, ComboBox) && n.Within(ScrollPane) != nil
}

// opens reports whether a node's children are worth reading.
func (n *Node) opens(swing bool) bool {
	switch {
	case n.Is(Tab):
		return n.Has(Selected)
	case n.Is(Label) && n.Within(Tree) != nil:
		return n.Has(Expanded)
	}
	// Other toolkits put labels in buttons, and submenus in items.
	if swing && n.Is(Button, Toggle, MenuItem) {
		return false
	}
	return !n.Is(ScrollBar, Slider, Spinner, Text, Entry, Password, ToolTip, Label, CheckBox, Radio, CheckMenuItem, RadioMenuItem, Separator, Icon)
}

func (r *reading) readNames(n *Node) {
	if n.Is(RootPane, LayeredPane, Viewport, ScrollPane, ScrollBar, Separator, Filler, MenuBar, ToolBar) && !n.Parent.Is(List, Table, Tree) {
		return
	}
	r.ok(r.app.get(r.ctx, n.path, "Accessible", "Name", &n.Name))
	if n.Name == "" && n.Is(Button, Toggle, MenuButton, CheckBox, Radio, MenuItem, Text, Entry, ComboBox, Slider, Spinner, Tab) {
		r.ok(r.app.get(r.ctx, n.path, "Accessible", "Description", &n.Description))
	}
}

func (r *reading) readContent(n, before *Node) {
	switch n.Role {
	case Text, Entry:
		r.readText(n)
		var attributes map[string]string
		if n.Name == "" && !r.app.Swing() && r.ok(r.app.call(r.ctx, n.path, "Accessible.GetAttributes", &attributes)) {
			n.Placeholder = attributes["placeholder-text"]
		}
	case Spinner:
		r.readText(n)
		r.ok(r.app.get(r.ctx, n.path, "Value", "MinimumValue", &n.Min))
		r.ok(r.app.get(r.ctx, n.path, "Value", "MaximumValue", &n.Max))
	case Slider, Dial:
		var value float64
		if r.ok(r.app.get(r.ctx, n.path, "Value", "CurrentValue", &value)) {
			n.Text = strconv.FormatFloat(value, 'g', 6, 64)
		}
	case Label:
		var faces []string
		n.Surface = r.large(n) && r.ok(r.app.call(r.ctx, n.path, "Accessible.GetInterfaces", &faces)) && slices.Contains(faces, prefix+"Image")
	case ComboBox:
		r.readOptions(n)
	case Table, TreeTable, Tree:
		r.readHeaders(n, before)
	}
}

func (r *reading) readText(n *Node) {
	var length int32
	if r.ok(r.app.get(r.ctx, n.path, "Text", "CharacterCount", &length)) && length > 0 {
		r.ok(r.app.call(r.ctx, n.path, "Text.GetText", &n.Text, int32(0), min(length, maxText)))
	}
	if length > maxText {
		n.Text += "…"
	}
}

func (r *reading) readHeaders(n, before *Node) {
	var columns int32
	r.ok(r.app.get(r.ctx, n.path, "Table", "NColumns", &columns))
	if n.Columns = int(columns); before != nil && before.Columns == n.Columns {
		n.Headers = before.Headers
		return
	}
	n.Headers = make([]string, max(0, min(n.Columns, maxColumns)))
	each(len(n.Headers), func(i int) { r.ok(r.app.call(r.ctx, n.path, "Table.GetColumnDescription", &n.Headers[i], int32(i))) })
}

// readOptions finds the list or menu that a combo box holds, closed though it is.
func (r *reading) readOptions(combo *Node) {
	const maxWrappers = 4
	holder := &Node{path: combo.path}
	for range maxWrappers {
		if holder = r.inner(holder); holder == nil {
			return
		}
		if holder.Is(List, Menu) {
			break
		}
	}
	r.count(holder)
	paths := r.children(holder, maxOptions)
	items := make([]Node, len(paths))
	each(len(paths), func(i int) {
		if paths[i].IsValid() && r.ok(r.app.get(r.ctx, paths[i], "Accessible", "Name", &items[i].Name)) && items[i].Name == "" {
			r.ok(r.app.call(r.ctx, paths[i], "Accessible.GetRole", (*uint32)(&items[i].Role)))
		}
	})
	for i := range items {
		if !items[i].Is(Separator) {
			combo.Options = append(combo.Options, Option{items[i].Name, i})
		}
	}
	combo.MoreOptions = holder.Count > len(paths)
}

// inner returns the child of n that is or may hold a combo box's list.
func (r *reading) inner(n *Node) *Node {
	for _, path := range r.children(n, maxItems) {
		child := &Node{path: path}
		if path.IsValid() && r.ok(r.app.call(r.ctx, path, "Accessible.GetRole", (*uint32)(&child.Role))) && child.Is(List, Menu, PopupMenu, ScrollPane, Viewport) {
			return child
		}
	}
	return nil
}
