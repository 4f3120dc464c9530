package identity

import (
	"cmp"
	"strings"

	"github.com/rummage-test/rummage/ui"
)

// A Control is what is stable about a widget, before any learned rule.
type Control struct {
	Scope, Role string
	// Name is the first usable of test id, field name, link template, label, id
	// and style classes.
	Name string
	// Link is the template of where the widget leads, and Linked is set if that is its Name.
	Link   string
	Linked bool
	// Anchor is set for a link to a named part of the same page.
	Anchor bool
	// Twin is the label of a control whose name others may share: a button with a
	// field name, or a menu's link. A row has none, since its label is data.
	Twin string
	// Sends is where a button sends its form, which tells one Confirm from another.
	Sends string
	// Slot is the control's place in the layout, which its siblings share.
	Slot string
	// Field is set for a control that takes a value.
	Field bool
	// Listed is set in any list that is not a menu, and Row in a collection.
	Listed, Row bool
	// Hidden keeps the control out of the screen key.
	Hidden bool
	// Fixed is set where the user chose the identity: no rule changes it.
	Fixed bool
}

var (
	menuScopes = set("navigation menu menubar toolbar tablist radiogroup banner contentinfo")
	menuRoles  = set("tab menuitem menuitemcheckbox menuitemradio radio")
	// passingScopes hold toasts.
	passingScopes = set("status log marquee timer tooltip")
	// passingWords are in the style classes of toasts and tips that say nothing of their role.
	passingWords = set("tooltip tippy popover toast snackbar notification")
	// A button with one of orderWords, or with a word of each of two sets, names the other of two looks of one screen.
	orderWords  = set("ascending descending")
	shadeWords  = set("dark light")
	themeWords  = set("mode theme")
	showWords   = set("open close show hide expand collapse")
	chromeWords = set("menu sidebar navigation drawer password")
	// helperWords start the labels of the buttons inside a field, and fieldWords may follow.
	helperWords = set("clear open close")
	fieldWords  = set("value text input field search query filter selection all list options suggestions popup dropdown calendar")
	// labelledRoles share a field name with their twins.
	labelledRoles = set("button radio checkbox")
)

func newControl(w *ui.Widget, obs *ui.Observation) Control {
	kind, scope := splitScope(w.Scope)
	classes := stableClasses(w.Class)
	c := Control{
		Scope: scope, Role: w.Role, Field: w.Input != nil,
		Slot:   kind + " " + w.Role + " " + w.Path + "." + classes,
		Hidden: passes(w, kind) || w.Obstacle == ui.Outside || obs.Layer != "" && w.Obstacle == ui.Covered,
	}
	link := linkTemplate(w.Link, obs.Location)
	_, fragment, _ := strings.Cut(w.Link, "#")
	c.Link, c.Anchor = link, link == "" && fragment != ""
	if w.Submits && w.Form > 0 && w.Form <= len(obs.Forms) && IsAddress(obs.Forms[w.Form-1].Link) {
		c.Sends = Route(obs.Forms[w.Form-1].Link)
	}
	switch {
	case w.TestID != "":
		c.Name = "@" + maskName(w.TestID)
	case w.Field != "" && stableField(w.Field):
		c.Name = "$" + maskName(w.Field)
		if labelledRoles[w.Role] {
			c.Twin = Mask(w.Label)
		}
	case link != "":
		c.Name, c.Linked = link, true
		if menuScopes[kind] || menuRoles[w.Role] {
			c.Twin = Mask(w.Label)
		}
	default:
		c.Name = plainName(w, classes)
	}
	c.Hidden = c.Hidden || w.Role == "button" && flips(c.Name)
	return c
}

// passes reports whether a widget is a toast or a tip, or in one. Many close on a click, which makes them controls.
func passes(w *ui.Widget, scopeKind string) bool {
	return passingScopes[scopeKind] || w.Role == "generic" && hasWord(w.Class, passingWords) && !strings.Contains(w.Class, "trigger")
}

// flips reports whether a button's name changes with each click, as "Sort by date ascending" does.
func flips(name string) bool {
	return hasWord(name, orderWords) || hasWord(name, shadeWords) && hasWord(name, themeWords) || hasWord(name, showWords) && hasWord(name, chromeWords)
}

// stableField rejects the names that component libraries generate for radio groups.
func stableField(name string) bool {
	return !strings.HasPrefix(name, ":") && !strings.HasPrefix(name, "«") && !strings.HasPrefix(name, "_r_")
}

func plainName(w *ui.Widget, classes string) string {
	if label := Mask(w.Label); label != "" {
		return `"` + label + `"`
	}
	if id := stableID(w.ID); id != "" {
		return "#" + id
	}
	return cmp.Or(classes, w.Path)
}

// hideHelpers keeps out of the key the small buttons that follow a field, such as
// a cross that empties it. They come and go with its value and the focus.
func hideHelpers(obs *ui.Observation, controls []Control) {
	afterField := false
	for i := range controls {
		w := &obs.Widgets[i]
		if afterField && !w.Submits && !controls[i].Fixed && isHelper(w) {
			controls[i].Hidden = true
		} else {
			afterField = w.Role == "textbox" || w.Role == "combobox"
		}
	}
}

func isHelper(w *ui.Widget) bool {
	label := words(w.Label)
	if len(label) == 0 {
		return w.Role == "generic"
	}
	return w.Role == "button" && helperWords[strings.ToLower(label[0])] && (len(label) == 1 || len(label) == 2 && fieldWords[strings.ToLower(label[1])])
}

// nameTwins tells apart controls outside collections that share a test id.
func nameTwins(obs *ui.Observation, controls []Control) {
	type key struct{ scope, name string }
	count := map[key]int{}
	for i, c := range controls {
		if obs.Widgets[i].TestID != "" && !c.Row {
			count[key{c.Scope, c.Name}]++
		}
	}
	for i := range controls {
		if c, w := &controls[i], &obs.Widgets[i]; !c.Row && count[key{c.Scope, c.Name}] > 1 {
			c.Name += " " + cmp.Or(maskName(w.Field), Mask(w.Label))
		}
	}
}

// labelled reports whether the control is named by nothing better than its text.
func (c *Control) labelled() bool { return strings.HasPrefix(c.Name, `"`) }
