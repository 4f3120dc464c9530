package desktop

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rummage-test/rummage/internal/driver/desktop/atspi"
	"github.com/rummage-test/rummage/internal/driver/desktop/x11"
	"github.com/rummage-test/rummage/internal/phrase"
	"github.com/rummage-test/rummage/ui"
)

const (
	// maxLabel is a line, and maxText a few screens, in characters.
	maxLabel, maxText = 80, 8000
	maxHeadings       = 4
)

// A describer turns a scene's tree into its observation.
type describer struct {
	*scene
	*App
	obs    *ui.Observation
	lines  []string
	lists  map[*atspi.Node]int
	dialog bool
}

func (s *scene) describe(a *App) {
	d := &describer{scene: s, App: a, obs: &ui.Observation{}, lists: map[*atspi.Node]int{}}
	s.observation = d.obs
	d.obs.Title = d.line(s.title())
	w := s.window
	d.dialog = isDialog(w)
	d.obs.Location = d.location(s.title(), w)
	if d.dialog {
		d.obs.Layer = "dialog"
	}
	if len(s.menus) > 0 {
		d.obs.Layer = "menu"
	}
	// A pop-up that the tree does not show may hold the pointer all the same.
	if d.obs.Layer != "" || s.windows[0].Popup {
		d.obs.Keys = []string{"Escape"}
	}
	for _, top := range s.layers() {
		d.walk(top)
	}
	d.addFrame()
	d.findForms()
	d.match()
	d.findSecrets()
	s.text = phrase.Cut(strings.Join(d.lines, "\n"), maxText)
	if w != nil && w.Find(atspi.Alert, atspi.OptionPane) != nil {
		s.message = d.messageText()
	}
}

func isDialog(window *atspi.Node) bool {
	return window != nil && (window.Has(atspi.Modal) || window.Is(atspi.Dialog, atspi.Alert, atspi.FileChooser))
}

func (d *describer) location(title string, window *atspi.Node) string {
	if !isDialog(window) {
		title = withoutDocument(d.Vault.Redact(title), d.command)
	}
	return locationOf(d.line(title))
}

// findSecrets notes where any window shows one.
func (d *describer) findSecrets() {
	for n := range d.root.All() {
		shown := n.Name + "\n" + n.Text
		for _, option := range n.Options {
			shown += "\n" + option.Name
		}
		if n.Parent != d.root && len(shown) > 1 && d.Vault.Redact(shown) != shown {
			d.hidden = append(d.hidden, n.Bounds)
		}
	}
}

// line returns a text as one short line without secrets.
func (d *describer) line(text string) string {
	return phrase.Cut(strings.Join(strings.Fields(plain(d.Vault.Redact(text))), " "), maxLabel)
}

func (d *describer) walk(n *atspi.Node) {
	if n.Is(atspi.ToolTip) {
		return
	}
	w, isWidget := d.widget(n)
	if isWidget && (!d.inMenu(n) || !slices.ContainsFunc(d.controls, func(c control) bool { return c.node.Same(n) })) {
		d.obs.Widgets, d.controls = append(d.obs.Widgets, w), append(d.controls, control{node: n})
	}
	d.noteText(n)
	// The parts of a closed combo box or of a button are not controls of their own.
	parts := isWidget && !n.Is(atspi.Tab, atspi.Menu, atspi.MenuItem, atspi.TreeItem, atspi.Label, atspi.ListItem, atspi.InnerFrame)
	for _, child := range n.Children {
		if !parts || slices.Contains(d.menus, child) || slices.Contains(d.menus, n) || n.Is(atspi.ComboBox) && child.Find(atspi.Text, atspi.Entry) != nil {
			d.walk(child)
		}
	}
}

func (d *describer) noteText(n *atspi.Node) {
	text := n.Name
	if n.Is(atspi.Heading, atspi.InnerFrame) && len(d.obs.Headings) < maxHeadings && text != "" {
		d.obs.Headings = append(d.obs.Headings, d.line(text))
	}
	if n.Is(atspi.Text, atspi.Entry) {
		if text = d.Vault.Redact(n.Text); n.Has(atspi.Editable) {
			return
		}
	} else if n.Parent == d.root || n.Is(atspi.InnerFrame, atspi.Icon, atspi.Password) {
		return
	}
	for line := range strings.Lines(plain(d.Vault.Redact(text))) {
		if line = strings.TrimSpace(line); line != "" {
			d.lines = append(d.lines, line)
		}
	}
}

// messageText returns what a message box says, without its buttons.
func (d *describer) messageText() string {
	var said []string
	for n := range d.window.All() {
		if n.Is(atspi.Label, atspi.Static, atspi.Text) && !n.Has(atspi.Editable) && n.Within(atspi.Button, atspi.ComboBox) == nil {
			said = append(said, plain(d.Vault.Redact(cmp.Or(n.Text, n.Name))))
		}
	}
	return phrase.Cut(strings.TrimSpace(strings.Join(said, "\n")), maxText)
}

// addFrame adds what a window manager would offer: closing the top window while
// there is another, and turning to the others.
func (d *describer) addFrame() {
	add := func(label string, c control) {
		w := ui.Widget{Locator: ui.Locator{Role: "button", Label: label, Scope: "window", Path: "window>button"}, Verbs: []ui.Verb{ui.Click}}
		if len(d.menus) > 0 {
			w.Obstacle = ui.Covered
		}
		d.obs.Widgets, d.controls = append(d.obs.Widgets, w), append(d.controls, c)
	}
	others := slices.DeleteFunc(slices.Clone(d.windows), func(w x11.Window) bool { return w.Popup || w.ID == d.top.ID })
	// Closing the oldest window would only quit the app.
	if d.dialog && len(others) > 0 || slices.ContainsFunc(others, func(w x11.Window) bool { return w.ID < d.top.ID }) {
		add("Close window", control{window: d.top, closes: true})
	}
	if d.window == nil || d.window.Has(atspi.Modal) {
		return
	}
	slices.SortStableFunc(others, func(a, b x11.Window) int { return strings.Compare(a.Title, b.Title) })
	for _, w := range others {
		add("Window "+d.location(w.Title, d.nodeOf(w)), control{window: w})
	}
}

// scope names the nearest part of the window that has a purpose of its own.
func (d *describer) scope(n *atspi.Node) string {
	for p := n.Parent; p != nil && p != d.root; p = p.Parent {
		name := d.line(p.Name)
		switch {
		case p.Is(atspi.MenuBar):
			return "menubar"
		case p.Is(atspi.Menu, atspi.PopupMenu) || dropsMenu(p):
			if p.Parent.Is(atspi.MenuItem) {
				name = d.line(p.Parent.Name)
			}
			return named("menu", name)
		case p.Is(atspi.ToolBar):
			return "toolbar"
		case p.Is(atspi.TabList) && p == n.Parent:
			return "tablist"
		case p.Is(atspi.InnerFrame):
			return named("region", name)
		case p.Is(atspi.Panel, atspi.Grouping) && name != "" && !d.dialog:
			return named("group", name)
		}
	}
	if d.dialog {
		return "dialog"
	}
	return ""
}

func named(kind, name string) string { return strings.TrimSuffix(kind+":"+name, ":") }

// enlist places a row's widget in the list of its container.
func (d *describer) enlist(w *ui.Widget, container *atspi.Node, row int) {
	if d.lists[container] == 0 {
		list := ui.List{Kind: "list", Scope: d.scope(container), Path: path(container), Class: place(container), Rows: container.Count}
		if container.Columns > 0 {
			list.Rows = max(1, container.Count/container.Columns-headerRows(container))
		}
		if container.Is(atspi.Table) {
			list.Kind = "table"
		}
		d.obs.Lists = append(d.obs.Lists, list)
		d.lists[container] = len(d.obs.Lists)
	}
	w.List, w.Row = d.lists[container], row
	list := &d.obs.Lists[w.List-1]
	list.Rows = max(list.Rows, row+1)
}

// headerRows is 1 where a table counts its headers among its children.
func headerRows(table *atspi.Node) int {
	if slices.ContainsFunc(table.Children, func(n *atspi.Node) bool { return n.Is(atspi.TableHeader, atspi.ColumnHeader) }) {
		return 1
	}
	return 0
}
