// Package ui is the vocabulary that drivers and the rest of Rummage share: what
// an app shows, what can be done to it, and what happened meanwhile. It assumes
// no browser.
package ui

// An Observation is what an app offered at one moment. It is immutable once a
// driver has returned it, holds no secret, no geometry and no port of the
// target, and is stored by the hash of its JSON form.
type Observation struct {
	// Location is where the app is. On the web it is the path, query and
	// fragment, with the origin in front only if that is not the target's. On
	// the desktop it names the top window.
	Location string `json:"location"`
	Title    string `json:"title,omitempty"`
	// Status is the HTTP status of the document, or 0 where there is none.
	Status int `json:"status,omitempty"`
	// Layer is "dialog" or "menu" while one keeps input from the rest.
	Layer string `json:"layer,omitempty"`
	// Headings are the first few visible headings of the top layer.
	Headings []string `json:"headings,omitempty"`
	// Step is the label of the current step of a wizard, if one is marked.
	Step    string   `json:"step,omitempty"`
	Widgets []Widget `json:"widgets,omitempty"`
	Forms   []Form   `json:"forms,omitempty"`
	Lists   []List   `json:"lists,omitempty"`
	// Verbs are the actions that need no widget, such as Back and Reload.
	Verbs []Verb `json:"verbs,omitempty"`
	// Keys are the keys that the app as a whole listens for.
	Keys []string `json:"keys,omitempty"`
	// Present lists those of the config's selectors that match something visible.
	Present []string `json:"present,omitempty"`
}

// A Locator holds the properties by which a widget is recognised later.
type Locator struct {
	// Role is the ARIA role, explicit or implied, or "generic". Every field that
	// takes typed text is a "textbox", a native select is a "combobox" or
	// "listbox" with Options, and a file field is a "file".
	Role string `json:"role"`
	// Label is the accessible name, cut to a line.
	Label string `json:"label,omitempty"`
	// Scope is the kind of the nearest landmark, form or dialog ("navigation",
	// "form", "dialog", "toolbar", ...), then a colon and its name if it has one.
	Scope  string `json:"scope,omitempty"`
	TestID string `json:"testId,omitempty"`
	// Field is the name under which a form submits the widget.
	Field string `json:"field,omitempty"`
	ID    string `json:"id,omitempty"`
	// Link is where the widget leads, in the form of Observation.Location.
	Link string `json:"link,omitempty"`
	// Path is the kinds of the widget's nearest ancestors and itself, without
	// positions, such as "section>ul>li>button".
	Path string `json:"path,omitempty"`
	// Class holds the widget's style classes, which often name an icon button.
	Class string `json:"class,omitempty"`
	// Context is the start of the text of the widget's row, if it is in one.
	Context string `json:"context,omitempty"`
	// Frame names the embedded document that holds the widget, if any.
	Frame string `json:"frame,omitempty"`
	// OnHover marks a widget that may show only while the pointer rests on an
	// ancestor of it. A driver does that hovering on its way to the widget.
	OnHover bool `json:"onHover,omitempty"`
}

// A Widget is one control. A driver reports every control that a person could
// reach, scrolling included, in reading order.
type Widget struct {
	Locator
	// Verbs is what can be done to the widget. A rare verb is listed only where
	// the app listens for it.
	Verbs []Verb `json:"verbs,omitempty"`
	// Keys are the keys that Press may send to it.
	Keys []string `json:"keys,omitempty"`
	// Obstacle says why the widget cannot be used now, if it cannot.
	Obstacle Obstacle `json:"obstacle,omitempty"`
	// Value is the start of a field's content. It is empty for a password.
	Value    string `json:"value,omitempty"`
	Checked  bool   `json:"checked,omitempty"`
	Selected bool   `json:"selected,omitempty"`
	Expanded bool   `json:"expanded,omitempty"`
	// Drop marks a widget that takes dragged things.
	Drop bool `json:"drop,omitempty"`
	// Form is 1 + the index in Observation.Forms of the widget's form, or 0.
	Form int `json:"form,omitempty"`
	// Submits marks a button that sends its form. It is reported while disabled
	// too, since filling the form may enable it.
	Submits bool `json:"submits,omitempty"`
	// List is 1 + the index in Observation.Lists of the innermost list around the
	// widget, or 0. Row counts that list's rows from 0.
	List int `json:"list,omitempty"`
	Row  int `json:"row,omitempty"`
	// ParentID and ParentLabel come from the nearest ancestor that has each.
	ParentID    string `json:"parentId,omitempty"`
	ParentLabel string `json:"parentLabel,omitempty"`
	// Input is set for a widget that takes a value.
	Input *Input `json:"input,omitempty"`
	// Matches lists those of the config's selectors that match the widget or an
	// ancestor of it.
	Matches []string `json:"matches,omitempty"`
}

// An Obstacle keeps a visible widget from being used.
type Obstacle string

// The obstacles.
const (
	Disabled Obstacle = "disabled"
	// Covered is behind something else, or inert.
	Covered Obstacle = "covered"
	// Outside is a link that leaves the app: another host, or another scheme.
	Outside Obstacle = "outside"
)

// Input says what values a field takes. The names follow HTML's attributes.
type Input struct {
	// Type is an HTML input type, "select", "textarea" or "richtext".
	Type         string   `json:"type"`
	Required     bool     `json:"required,omitempty"`
	Pattern      string   `json:"pattern,omitempty"`
	Min          string   `json:"min,omitempty"`
	Max          string   `json:"max,omitempty"`
	Step         string   `json:"step,omitempty"`
	MinLength    int      `json:"minLength,omitempty"`
	MaxLength    int      `json:"maxLength,omitempty"`
	Autocomplete string   `json:"autocomplete,omitempty"`
	InputMode    string   `json:"inputMode,omitempty"`
	Placeholder  string   `json:"placeholder,omitempty"`
	Accept       string   `json:"accept,omitempty"`
	Options      []Option `json:"options,omitempty"`
	// Suggests is set for a text field that lists values to choose from.
	Suggests bool `json:"suggests,omitempty"`
	// Rejected is set while the app marks the field as wrong, and Complaint is
	// the message that it shows for it.
	Rejected  bool   `json:"rejected,omitempty"`
	Complaint string `json:"complaint,omitempty"`
}

// An Option is one enabled choice of a select.
type Option struct {
	Value string `json:"value"`
	Label string `json:"label,omitempty"`
}

// A Form is a set of fields that are sent together, with or without a form
// element. One with no submitting button is sent with Enter.
type Form struct {
	// Method is "get" or "post", or empty where script sends the form.
	Method string `json:"method,omitempty"`
	// Link is where the form is sent, in the form of Observation.Location.
	Link string `json:"link,omitempty"`
	// Rejected is set while the app shows an error for the form or a field of it,
	// and Complaint is that message.
	Rejected  bool   `json:"rejected,omitempty"`
	Complaint string `json:"complaint,omitempty"`
}

// A List is a container of rows that are built alike: a table body, a list, or
// siblings of one shape. Whether the rows are data or a menu is for identity to
// decide. A table or list element is reported with one row too, and a list whose
// rows hold no control is reported as well.
type List struct {
	// Kind is "table", "list" or "siblings".
	Kind string `json:"kind"`
	// Scope, Path, ID and Class are the container's, as in Locator.
	Scope string `json:"scope,omitempty"`
	Path  string `json:"path,omitempty"`
	ID    string `json:"id,omitempty"`
	Class string `json:"class,omitempty"`
	// Rows leaves out header rows.
	Rows int `json:"rows"`
	// List and Row place this list inside another, as in Widget.
	List int `json:"list,omitempty"`
	Row  int `json:"row,omitempty"`
}
