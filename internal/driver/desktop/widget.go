package desktop

import (
	"cmp"
	"html"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rummage-test/rummage/internal/driver/desktop/atspi"
	"github.com/rummage-test/rummage/ui"
)

// roleNames has the ARIA role of each kind of node that has one.
var roleNames = map[atspi.Role]string{
	atspi.Button: "button", atspi.Toggle: "button", atspi.MenuButton: "button", atspi.Link: "link",
	atspi.CheckBox: "checkbox", atspi.Radio: "radio", atspi.Switch: "switch", atspi.Tab: "tab",
	atspi.Menu: "menuitem", atspi.MenuItem: "menuitem", atspi.CheckMenuItem: "menuitemcheckbox", atspi.RadioMenuItem: "menuitemradio",
	atspi.Text: "textbox", atspi.Entry: "textbox", atspi.Password: "textbox", atspi.Spinner: "textbox",
	atspi.ComboBox: "combobox", atspi.Slider: "slider", atspi.Dial: "slider",
	atspi.ListItem: "option", atspi.TreeItem: "treeitem", atspi.Cell: "gridcell",
	atspi.ColumnHeader: "columnheader", atspi.TableHeader: "columnheader",
	atspi.InnerFrame: "region", atspi.Canvas: "generic", atspi.DrawingArea: "generic",
}

// containerNames has the kinds of ancestor that a widget's path names.
var containerNames = map[atspi.Role]string{
	atspi.Frame: "window", atspi.Window: "window", atspi.Dialog: "dialog", atspi.Alert: "dialog", atspi.FileChooser: "dialog",
	atspi.InnerFrame: "region", atspi.MenuBar: "menubar", atspi.Menu: "menu", atspi.PopupMenu: "menu", atspi.ToolBar: "toolbar",
	atspi.TabList: "tablist", atspi.Tab: "tab", atspi.List: "list", atspi.ListBox: "list", atspi.Table: "table",
	atspi.Tree: "tree", atspi.TreeTable: "tree", atspi.ComboBox: "combobox", atspi.Grouping: "group",
}

// roleOf returns a node's role as a widget, or nothing if it is none. Swing gives
// a row the role of whatever draws it, mostly a label.
func roleOf(n *atspi.Node) string {
	switch p := n.Parent; {
	case n.Is(atspi.ColumnHeader, atspi.TableHeader) || isSwingHeader(n):
		return "columnheader"
	case n.Is(atspi.ScrollBar, atspi.Separator) || n.Is(atspi.Menu) && p.Is(atspi.Window, atspi.ComboBox):
		return ""
	case p.Is(atspi.Table):
		return "gridcell"
	case p.Is(atspi.List, atspi.ListBox):
		return "option"
	case p.Is(atspi.Tree, atspi.TreeTable) || n.Is(atspi.Label) && n.Within(atspi.Tree) != nil:
		return "treeitem"
	case n.Is(atspi.Text, atspi.Entry) && !n.Has(atspi.Editable):
		return ""
	case n.Surface:
		return "generic"
	}
	return roleNames[n.Role]
}

// isSwingHeader recognises the labels in the second viewport of a table's scroll pane.
func isSwingHeader(n *atspi.Node) bool {
	if !n.Is(atspi.Label) || !n.Parent.Is(atspi.Panel) || !n.Parent.Parent.Is(atspi.Viewport) {
		return false
	}
	return slices.ContainsFunc(n.Parent.Parent.Parent.Children, func(view *atspi.Node) bool {
		return len(view.Children) > 0 && view.Children[0].Is(atspi.Table)
	})
}

func (d *describer) widget(n *atspi.Node) (ui.Widget, bool) {
	role := roleOf(n)
	// Inner frames further back behave as the first few do.
	const maxInnerFrames = 3
	if role == "" || role == "region" && n.Index >= maxInnerFrames || n.Bounds.Empty() && (scroller(n) == nil || role == "columnheader") {
		return ui.Widget{}, false
	}
	w := ui.Widget{
		Locator: ui.Locator{Role: role, Label: d.label(n), Scope: d.scope(n), Path: path(n.Parent) + ">" + role},
		Verbs:   []ui.Verb{ui.Click}, Obstacle: d.obstacle(n),
		Checked: n.Has(atspi.Checked) || n.Has(atspi.Pressed) && !d.swing, Expanded: n.Has(atspi.Expanded) && role == "treeitem",
	}
	switch role {
	case "option", "treeitem", "gridcell":
		d.asRow(&w, n)
	case "tab":
		// Qt marks no tab, but names the bar after the current one.
		w.Selected = n.Has(atspi.Selected) || !d.swing && n.Name != "" && n.Name == n.Parent.Name
		if w.Selected {
			w.Verbs = nil
		}
	case "checkbox", "radio", "switch":
		w.Verbs, w.Input = []ui.Verb{ui.Check}, &ui.Input{Type: cmp.Or(map[string]string{"switch": "checkbox"}[role], role)}
	case "textbox":
		d.asField(&w, n)
	case "combobox":
		d.asChoice(&w, n)
	case "slider":
		w.Verbs, w.Value, w.Input = []ui.Verb{ui.Click, ui.Slide}, n.Text, &ui.Input{Type: "range"}
	case "region":
		w.Verbs = []ui.Verb{ui.Click, ui.DoubleClick, ui.Drag}
	case "generic":
		if w.Verbs = append(w.Verbs, ui.Hover); !n.Is(atspi.Label) {
			w.Verbs = append(w.Verbs, ui.Drag, ui.RightClick)
		}
	}
	switch {
	case w.List > 0:
	case w.Label == "":
		w.Class = place(n)
	case !n.Is(atspi.Tab) && !d.inMenu(n):
		w.Class = place(n.Parent)
	}
	// Tabs are often laid out alike, yet their controls are not the same ones.
	if tab := n.Within(atspi.Tab); tab != nil {
		w.Class = strings.TrimSpace(w.Class + " on-" + strings.ReplaceAll(strings.ToLower(d.line(tab.Name)), " ", "-"))
	}
	return w, true
}

func (d *describer) obstacle(n *atspi.Node) ui.Obstacle {
	if len(d.menus) > 0 && !d.inMenu(n) {
		return ui.Covered
	}
	// Swing's rows do not always know that they are enabled, so ask their container.
	if owner := cmp.Or(container(n), n); !owner.Usable() {
		return ui.Disabled
	}
	part := d.handle(n)
	if _, free := freePoint(part, 0.5, d.framesOver(n)); !free && (!part.Empty() || scroller(n) == nil) {
		return ui.Covered
	}
	return ""
}

// container returns the list, table or tree of which n is a row or a cell.
func container(n *atspi.Node) *atspi.Node {
	if role := roleOf(n); role != "option" && role != "treeitem" && role != "gridcell" {
		return nil
	}
	return n.Within(atspi.List, atspi.ListBox, atspi.Table, atspi.Tree, atspi.TreeTable)
}

func (d *describer) asRow(w *ui.Widget, n *atspi.Node) {
	owner := container(n)
	if owner == nil {
		return
	}
	w.Selected, w.Context, w.Class = n.Has(atspi.Selected), w.Label, place(owner)
	row := n.Index
	if owner.Columns > 0 {
		column := n.Index % owner.Columns
		row = max(0, n.Index/owner.Columns-headerRows(owner))
		if owner.Columns > 1 {
			// A cell is known by its column. Its text is data.
			w.Value, w.Class, w.Context = w.Label, w.Class+" column-"+letters(column), d.rowText(owner, n.Index/owner.Columns)
			if w.Label = ""; column < len(owner.Headers) {
				w.Label = d.line(owner.Headers[column])
			}
		}
	} else if owner.Is(atspi.Tree) && d.lists[owner] > 0 {
		row = d.obs.Widgets[len(d.obs.Widgets)-1].Row + 1
	}
	d.enlist(w, owner, row)
	if !d.inMenu(n) {
		w.Verbs = append(w.Verbs, ui.DoubleClick)
		// The cells of a row share one context menu.
		if last := len(d.obs.Widgets) - 1; last < 0 || d.obs.Widgets[last].List != w.List || d.obs.Widgets[last].Row != row {
			w.Verbs = append(w.Verbs, ui.RightClick)
		}
	}
}

func (d *describer) rowText(table *atspi.Node, row int) string {
	var cells []string
	for _, cell := range table.Children {
		if cell.Index/table.Columns == row {
			cells = append(cells, d.Vault.Redact(cell.Name))
		}
	}
	return d.line(strings.Join(cells, " "))
}

func (d *describer) asField(w *ui.Widget, n *atspi.Node) {
	w.Input = &ui.Input{Type: "text", Required: n.Has(atspi.Required), Rejected: n.Has(atspi.Invalid)}
	w.Verbs, w.Keys, w.Value = []ui.Verb{ui.Type, ui.Press}, []string{"Enter"}, d.line(n.Text)
	switch {
	case n.Is(atspi.Password):
		w.Input.Type = "password"
	case n.Is(atspi.Spinner):
		w.Keys = []string{"ArrowUp", "ArrowDown"}
		// A spinner without limits may as well step through dates or names.
		if _, err := strconv.ParseFloat(w.Value, 64); err == nil || n.Min < n.Max {
			w.Input.Type = "number"
		}
		if n.Min < n.Max && math.Abs(n.Min)+math.Abs(n.Max) < math.MaxInt32 {
			w.Input.Min, w.Input.Max = strconv.FormatFloat(n.Min, 'f', -1, 64), strconv.FormatFloat(n.Max, 'f', -1, 64)
		}
	case n.Has(atspi.MultiLine):
		w.Input.Type, w.Verbs, w.Keys = "textarea", []ui.Verb{ui.Type, ui.RightClick}, nil
	}
}

func (d *describer) asChoice(w *ui.Widget, n *atspi.Node) {
	var options []ui.Option
	for i, option := range n.Options {
		label := d.line(option.Name)
		options = append(options, ui.Option{Value: cmp.Or(label, optionByPlace(i)), Label: cmp.Or(label, optionByPlace(i))})
	}
	if len(options) > 0 {
		w.Verbs, w.Input = []ui.Verb{ui.Select}, &ui.Input{Type: "select", Options: options}
	}
	if w.Value = d.line(n.Text); d.namedByChoice(n) {
		w.Value = d.line(n.Name)
	}
}

// namedByChoice reports whether a combo box bears the name of its choice, as in GTK and Qt.
func (d *describer) namedByChoice(n *atspi.Node) bool {
	field := n.Find(atspi.Text)
	return n.Name != "" && (n.Offers(n.Name) || n.MoreOptions && !d.swing || field != nil && field.Text == n.Name)
}

func optionByPlace(i int) string { return "option " + letters(i) }

// label returns the best name there is: the node's own, the label tied to it, its
// tooltip, the text inside it, or for a field the text before it or its placeholder.
func (d *describer) label(n *atspi.Node) string {
	name := n.Name
	// GTK names a slider after its value.
	if n.Is(atspi.ComboBox) && d.namedByChoice(n) || n.Is(atspi.Slider) && strings.Trim(name, "0123456789.-") == "" {
		name = ""
	}
	if name = cmp.Or(name, n.Caption, n.Description); name == "" && n.IsField() {
		name = cmp.Or(labelBefore(n), n.Placeholder)
	} else if inner := n.Find(atspi.Label); name == "" && inner != nil && !n.Is(atspi.Tab, atspi.InnerFrame) {
		name = inner.Name
	}
	return strings.TrimRight(d.line(name), ": ")
}

// labelBefore returns the label that is nearest to a field's left or top edge, among its close relatives.
func labelBefore(field *atspi.Node) string {
	const generations, farthest = 2, 160
	name, least := "", farthest
	for up, p := 0, field.Parent; up < generations && p != nil && name == ""; up, p = up+1, p.Parent {
		for _, label := range p.Children {
			f, l := field.Bounds, label.Bounds
			gap := least
			if middle := (l.Min.Y + l.Max.Y) / 2; middle >= f.Min.Y && middle < f.Max.Y && l.Max.X <= f.Min.X {
				gap = f.Min.X - l.Max.X
			} else if l.Max.Y <= f.Min.Y && l.Min.X < f.Max.X && f.Min.X < l.Max.X {
				// A label above must be close, or it belongs to the field between.
				gap = farthest/2 + (f.Min.Y-l.Max.Y)*4
			}
			if label.Is(atspi.Label) && label.Name != "" && gap < least {
				name, least = label.Name, gap
			}
		}
	}
	return name
}

var markup = regexp.MustCompile(`<[^<>]*>`)

// plain drops the tags of a label that Swing or Qt shows as HTML.
func plain(text string) string {
	if len(text) < 6 || !strings.EqualFold(text[:5], "<html") {
		return text
	}
	return html.UnescapeString(markup.ReplaceAllString(text, " "))
}

// path names a node's nearest containers, itself included.
func path(n *atspi.Node) string {
	const nearest = 3
	var kinds []string
	for ; n != nil && len(kinds) < nearest; n = n.Parent {
		if kind := containerNames[n.Role]; kind != "" {
			kinds = append(kinds, kind)
		}
	}
	slices.Reverse(kinds)
	return strings.Join(kinds, ">")
}

// place names a node by its position among its nearest relatives, which is all
// that tells apart the many desktop controls with no name. It uses letters, since
// digits in a name are taken for data.
func place(n *atspi.Node) string {
	const generations = 4
	name := ""
	for up := 0; up < generations && n.Parent != nil && n.Parent.Parent != nil; up, n = up+1, n.Parent {
		// Inner frames and the layers of a window change places as they are used.
		if n.Is(atspi.InnerFrame) || n.Parent.Is(atspi.LayeredPane) {
			break
		}
		name = "-" + letters(n.Index) + name
	}
	return "at" + name
}

func letters(n int) string {
	const alphabet = 26
	if n < alphabet {
		return string(rune('a' + n))
	}
	return letters(n/alphabet-1) + letters(n%alphabet)
}
