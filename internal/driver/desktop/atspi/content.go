package atspi

import (
	"slices"
	"strconv"

	"github.com/godbus/dbus/v5"
)

func (r *reading) readNames(n *Node) {
	top := n.Parent.Parent == nil
	if n.Is(RootPane, LayeredPane, Viewport, ScrollPane, ScrollBar, Separator, Filler, MenuBar, ToolBar) && !top && !n.Parent.Is(List, Table, Tree) {
		return
	}
	r.ok(r.app.get(r.ctx, n.path, "Accessible", "Name", &n.Name))
	if !n.IsField() && !n.Is(Button, Toggle, MenuButton, CheckBox, Radio, Switch, MenuItem, Tab) {
		return
	}
	if n.Name == "" || r.app.GTK4() {
		r.ok(r.app.get(r.ctx, n.path, "Accessible", "Description", &n.Description))
	}
	// Swing names a control after its label by itself. Others may name it after its value.
	if !r.app.Swing() && (n.Name == "" || n.IsField()) {
		r.readLabels(n)
	}
}

func (r *reading) readLabels(n *Node) {
	const labelledBy = 2
	var relations []struct {
		Kind    uint32
		Targets []reference
	}
	r.ok(r.app.call(r.ctx, n.path, "Accessible.GetRelationSet", &relations))
	for _, relation := range relations {
		if relation.Kind == labelledBy {
			n.labels = append(n.labels, relation.Targets...)
		}
	}
}

// caption gives each control the text of its first label that shows. Qt also ties
// a control to the group around it, which says nothing of its own.
func caption(root *Node) {
	texts := map[dbus.ObjectPath]string{}
	for n := range root.All() {
		if n.Is(Label) {
			texts[n.path] = n.Name
		}
	}
	for n := range root.All() {
		if at := slices.IndexFunc(n.labels, func(label reference) bool { return texts[label.Path] != "" }); at >= 0 {
			n.Caption = texts[n.labels[at].Path]
		}
	}
}

func (r *reading) readContent(n, before *Node) {
	switch n.Role {
	case Text, Entry:
		r.readText(n)
		r.readPlaceholder(n)
	case Password:
		r.readPlaceholder(n)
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
		n.Surface = r.app.Swing() && n.Large() && r.ok(r.app.call(r.ctx, n.path, "Accessible.GetInterfaces", &faces)) && slices.Contains(faces, prefix+"Image")
	case ComboBox:
		// GTK 4 shows the options only once the list is open.
		if !r.app.GTK4() {
			r.readOptions(n)
		}
	case Table, TreeTable, Tree:
		r.readHeaders(n, before)
	}
}

func (r *reading) readPlaceholder(n *Node) {
	var attributes map[string]string
	if (n.Name == "" && !r.app.Swing() || r.app.GTK4()) && r.ok(r.app.call(r.ctx, n.path, "Accessible.GetAttributes", &attributes)) {
		n.Placeholder = attributes["placeholder-text"]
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
