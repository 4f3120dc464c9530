// Package atspi reads an app's widgets through AT-SPI, the accessibility
// interface of Linux desktops.
package atspi

import (
	"image"
	"iter"
	"slices"

	"github.com/godbus/dbus/v5"
)

// A Role is the kind of a node, numbered as in AT-SPI.
type Role uint32

// The roles that matter to Rummage.
const (
	Alert         Role = 2
	Canvas        Role = 6
	CheckBox      Role = 7
	CheckMenuItem Role = 8
	ColumnHeader  Role = 10
	ComboBox      Role = 11
	Dial          Role = 15
	Dialog        Role = 16
	DrawingArea   Role = 18
	FileChooser   Role = 19
	Filler        Role = 20
	Frame         Role = 23
	Icon          Role = 26
	Image         Role = 27
	InnerFrame    Role = 28
	Label         Role = 29
	LayeredPane   Role = 30
	List          Role = 31
	ListItem      Role = 32
	Menu          Role = 33
	MenuBar       Role = 34
	MenuItem      Role = 35
	OptionPane    Role = 36
	Tab           Role = 37
	TabList       Role = 38
	Panel         Role = 39
	Password      Role = 40
	PopupMenu     Role = 41
	Button        Role = 43
	Radio         Role = 44
	RadioMenuItem Role = 45
	RootPane      Role = 46
	ScrollBar     Role = 48
	ScrollPane    Role = 49
	Separator     Role = 50
	Slider        Role = 51
	Spinner       Role = 52
	Table         Role = 55
	Cell          Role = 56
	TableHeader   Role = 57
	Text          Role = 61
	Toggle        Role = 62
	ToolBar       Role = 63
	ToolTip       Role = 64
	Tree          Role = 65
	TreeTable     Role = 66
	Unknown       Role = 67
	Viewport      Role = 68
	Window        Role = 69
	Entry         Role = 79
	Heading       Role = 83
	Link          Role = 88
	TreeItem      Role = 91
	ListBox       Role = 98
	Grouping      Role = 99
	Static        Role = 116
	MenuButton    Role = 129
	Switch        Role = 130
)

// plainRoles has the rarer roles that are used just as a common one is.
var plainRoles = map[Role]Role{
	22: Dialog, // A font chooser.
	47: Button, // A row's header, and that of a table's row.
	58: Button,
	60: Text,  // A terminal.
	77: Entry, // A field in a toolbar.
	94: Text,  // A document of text.
}

// A State is a set of AT-SPI's states.
type State uint64

// The states that matter to Rummage.
const (
	Checked    State = 1 << 4
	Defunct    State = 1 << 6
	Editable   State = 1 << 7
	Enabled    State = 1 << 8
	Expanded   State = 1 << 10
	Focused    State = 1 << 12
	Horizontal State = 1 << 14
	Modal      State = 1 << 16
	MultiLine  State = 1 << 17
	Pressed    State = 1 << 20
	Selected   State = 1 << 23
	Sensitive  State = 1 << 24
	Showing    State = 1 << 25
	Transient  State = 1 << 28
	Visible    State = 1 << 30
	// Endless marks a container whose children are too many to be listed.
	Endless       State = 1 << 31
	Indeterminate State = 1 << 32
	Required      State = 1 << 33
	Invalid       State = 1 << 36
	Default       State = 1 << 39
)

// A Node is one object of an app's tree.
type Node struct {
	Role              Role
	State             State
	Name, Description string
	// Bounds is on the screen, and is empty where the toolkit does not know it.
	Bounds image.Rectangle
	// Text is the start of a field's content, or the value of a slider or a combo box.
	Text string
	// Caption is the text of the label that the app has tied to a control.
	Caption string
	// Placeholder is what a field without a name shows while it is empty.
	Placeholder string
	// Min and Max are a spinner's limits.
	Min, Max float64
	// Options are a combo box's first choices, and MoreOptions is set if it has others.
	Options     []Option
	MoreOptions bool
	// Columns is set for a table, with its Headers.
	Columns int
	Headers []string
	// Count is the number of children of a list, a table or a branch. Children has
	// those that show, and of these containers the first few.
	Count    int
	Children []*Node
	Parent   *Node
	// Surface marks a picture, or a component that draws itself, for which Swing has no role.
	Surface bool
	// Index is the node's place among all of its parent's children.
	Index int

	path dbus.ObjectPath
	// labels are those that the app has tied to it.
	labels []reference
	// shift is from the toolkit's coordinates to the screen's.
	shift image.Point
	// first is the first item of an open Swing menu.
	first dbus.ObjectPath
}

// An Option is a choice of a combo box.
type Option struct {
	Name string
	// Index is its place in the list, where separators count too.
	Index int
}

// Offers reports whether a combo box has an option of that name among its first.
func (n *Node) Offers(name string) bool {
	return slices.ContainsFunc(n.Options, func(o Option) bool { return o.Name == name })
}

// Has reports whether the node has any of the states.
func (n *Node) Has(states State) bool { return n.State&states != 0 }

// Large reports whether the node is larger than an icon or a spacer.
func (n *Node) Large() bool {
	const minSide = 100
	return min(n.Bounds.Dx(), n.Bounds.Dy()) >= minSide
}

// Middle returns the point in the middle of an area.
func Middle(area image.Rectangle) image.Point { return area.Min.Add(area.Size().Div(2)) }

// Usable reports whether the node takes input.
func (n *Node) Usable() bool { return n.Has(Enabled | Sensitive) }

// Is reports whether the node exists and has one of the roles.
func (n *Node) Is(roles ...Role) bool {
	return n != nil && slices.Contains(roles, n.Role)
}

// IsField reports whether the node holds a value, and so takes its name from a label beside it.
func (n *Node) IsField() bool { return n.Is(Text, Entry, Password, Spinner, ComboBox, Slider) }

// Same reports whether both nodes are readings of one object.
func (n *Node) Same(other *Node) bool { return n.path == other.path }

// Within returns the nearest ancestor that has one of the roles, or nil.
func (n *Node) Within(roles ...Role) *Node {
	for n = n.Parent; n != nil && !n.Is(roles...); {
		n = n.Parent
	}
	return n
}

// Window returns the top node that holds n.
func (n *Node) Window() *Node {
	for n.Parent.Parent != nil {
		n = n.Parent
	}
	return n
}

// All yields the node and all below it, in reading order.
func (n *Node) All() iter.Seq[*Node] {
	return func(yield func(*Node) bool) { n.each(yield) }
}

func (n *Node) each(yield func(*Node) bool) bool {
	if !yield(n) {
		return false
	}
	for _, child := range n.Children {
		if !child.each(yield) {
			return false
		}
	}
	return true
}

// Find returns the first node at or below n that has one of the roles, or nil.
func (n *Node) Find(roles ...Role) *Node {
	for node := range n.All() {
		if node.Is(roles...) {
			return node
		}
	}
	return nil
}
