package atspi

import (
	"cmp"
	"context"
	"errors"
	"slices"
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
	caption(root)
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
	listed := n.Count <= limit && r.ok(r.app.call(r.ctx, n.path, "Accessible.GetChildren", &refs))
	if !listed {
		if n.Count == 0 {
			r.count(n) // An app may refuse a list that it finds too long.
		}
		refs = make([]reference, max(0, min(limit, n.Count)))
		each(len(refs), func(i int) { r.ok(r.app.call(r.ctx, n.path, "Accessible.GetChildAtIndex", &refs[i], int32(i))) })
	}
	paths := make([]dbus.ObjectPath, min(len(refs), limit))
	for i := range paths {
		// An embedded process, such as a web view's, numbers its objects on its own.
		if refs[i].Name == r.app.name && refs[i].Path != nullPath {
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
	case n.Is(List, ListBox, Tree, Table, TreeTable) || n.Has(Endless) || n.Within(Tree) != nil:
		limit = maxItems
	}
	if limit < maxChildren {
		r.count(n)
	}
	paths := r.children(n, limit)
	n.Children, n.Surface = make([]*Node, len(paths)), len(paths) == 0 && n.Is(Panel, Unknown) && r.app.Swing() && n.Large()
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
	if r.app.GTK4() && depth > 0 {
		r.dropTurnedPages(n)
	}
}

// read fills in a node, and reports whether it shows.
func (r *reading) read(n, before *Node, depth int) bool {
	var err error
	n.State, err = r.app.state(r.ctx, n.path)
	// GTK 4 calls all widgets visible, and gives no room to those that are not.
	gtk4 := r.app.GTK4()
	if !r.ok(err) || !gtk4 && !n.shows() || depth > maxDepth || r.nodes.Add(1) > maxNodes || !r.readRole(n) {
		return false
	}
	if n.Bounds, err = r.app.place(r.ctx, n); r.ok(err) && gtk4 && n.Bounds.Empty() {
		return false
	}
	if before != nil && before.Bounds != n.Bounds {
		before = nil // What is in it has moved too.
	}
	r.readNames(n)
	r.readContent(n, before)
	if r.opens(n) && !r.floats(n) {
		r.readChildren(n, before, depth)
	}
	return true
}

func (r *reading) readRole(n *Node) bool {
	if role, known := r.app.roles.Load(n.path); known {
		n.Role = role.(Role)
		return true
	}
	if !r.ok(r.app.call(r.ctx, n.path, "Accessible.GetRole", (*uint32)(&n.Role))) {
		return false
	}
	if n.Role = cmp.Or(plainRoles[n.Role], n.Role); !n.Has(Transient) {
		r.app.roles.Store(n.path, n.Role)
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
func (r *reading) opens(n *Node) bool {
	switch {
	case r.app.GTK4() && n.Is(Tab, CheckBox, Radio, Text):
		return true // They hold their label, or a context menu.
	case n.Is(Tab):
		return n.Has(Selected)
	case n.Is(Label) && n.Within(Tree) != nil:
		return n.Has(Expanded)
	}
	// Other toolkits put labels in buttons, and submenus in items.
	if r.app.Swing() && n.Is(Button, Toggle, MenuItem) {
		return false
	}
	return !n.Is(ScrollBar, Slider, Spinner, Text, Entry, Password, ToolTip, Label, CheckBox, Radio, CheckMenuItem, RadioMenuItem, Separator, Icon, Image)
}
