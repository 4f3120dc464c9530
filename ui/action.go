package ui

import "encoding/json"

// A Verb is a kind of action.
type Verb string

// Verbs that take a Target.
const (
	Click       Verb = "click"
	DoubleClick Verb = "doubleclick"
	RightClick  Verb = "rightclick"
	Hover       Verb = "hover"
	// Press sends the key named by Text, such as "Enter" or "ArrowDown". With no
	// Target it goes to whatever has the focus.
	Press Verb = "press"
	// Type replaces a field's content with Text, or with the secret named by Secret.
	Type Verb = "type"
	// Select chooses the option whose value is Text.
	Select Verb = "select"
	// Check sets a checkbox, radio button or switch: Text is "true" or "false".
	Check Verb = "check"
	// Slide moves a slider to the end named by Text: "min" or "max".
	Slide Verb = "slide"
	// Upload gives a file field the generated File.
	Upload Verb = "upload"
	// Drag drags Target onto To, or by a short way if there is no To.
	Drag Verb = "drag"
	// Submit performs Fields in order, then clicks Target if it is a button and
	// presses Enter in it if it is a field. A field that has gone is skipped.
	Submit Verb = "submit"
)

// Verbs that take no Target.
const (
	Back   Verb = "back"
	Reload Verb = "reload"
	// Scroll goes to the end of a page that loads more there.
	Scroll Verb = "scroll"
	// Open goes to the location in Text, and keeps what the client has stored.
	Open Verb = "open"
	// Restart forgets all that the client has stored, except for the session that
	// the run was given, and opens the app at its start. It is a driver's first action.
	Restart Verb = "restart"
	// Observe does nothing but wait for the app to settle.
	Observe Verb = "observe"
)

// An Action is one thing that a person could do. It is plain data, and holds the
// names of secrets, never their values.
type Action struct {
	Verb   Verb    `json:"verb"`
	Target *Target `json:"target,omitempty"`
	To     *Target `json:"to,omitempty"`
	Text   string  `json:"text,omitempty"`
	Secret string  `json:"secret,omitempty"`
	File   *File   `json:"file,omitempty"`
	// Append makes Type keep the field's content, and add to its end.
	Append bool `json:"append,omitempty"`
	// Fields are the actions that fill a form before Submit sends it.
	Fields []Action `json:"fields,omitempty"`
	// Dismiss answers no to a confirm or prompt that the action raises. Otherwise
	// the answer is yes, with Reply as a prompt's text.
	Dismiss bool   `json:"dismiss,omitempty"`
	Reply   string `json:"reply,omitempty"`
	// Wrong marks input that was made invalid on purpose.
	Wrong bool `json:"wrong,omitempty"`
	// Payload belongs to a driver with verbs of its own, such as a chart's player.
	Payload json.RawMessage `json:"payload,omitempty"`
}

// A Target names the widget of an action.
type Target struct {
	Locator
	// Nth tells apart the widgets that share a role and a label, from 0.
	Nth int `json:"nth,omitempty"`
	// Index is the widget's place in the driver's latest observation. It is all
	// that a driver reads, and is never stored: a replay finds it from the rest.
	Index int `json:"-"`
}

// A File is generated content for a file field.
type File struct {
	Name string `json:"name"`
	Data []byte `json:"data,omitempty"`
}

// Target returns the target for the observation's i-th widget.
func (o *Observation) Target(i int) *Target {
	t := &Target{Locator: o.Widgets[i].Locator, Index: i}
	for j := range i {
		if w := &o.Widgets[j]; w.Role == t.Role && w.Label == t.Label {
			t.Nth++
		}
	}
	return t
}

// SendsWithEnter reports whether a Submit's target is a field and not a button.
func (a Action) SendsWithEnter() bool {
	return a.Target != nil && (a.Target.Role == "textbox" || a.Target.Role == "searchbox" || a.Target.Role == "combobox" || a.Target.Role == "spinbutton")
}
