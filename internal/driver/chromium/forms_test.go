package chromium

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rummage-test/rummage/ui"
)

func TestFormsAreFound(t *testing.T) {
	for name, c := range map[string]struct{ html, want string }{
		"form element":     {`<form><input title=A><button type=button>Help</button><button>Send</button></form>`, "A:1 Help:0 Send:1!"},
		"no form element":  {`<div><p><input title=A></p><p><select title=B></select></p><p><button>Cancel</button><button>Save</button></p></div><button>Other</button>`, "A:1 B:1 Cancel:0 Save:1! Other:0"},
		"two groups":       {`<div><input title=A><button>Find</button></div><div><input title=B><button>Add</button></div>`, "A:1 Find:1! B:2 Add:2!"},
		"sent with enter":  {`<section><input title=A><ul><li><input type=checkbox title=B><button>Edit</button></ul></section>`, "A:1 B:0 Edit:0"},
		"disabled button":  {`<div><input title=A><button disabled>Next</button></div>`, "A:1 Next:1!"},
		"list's filter":    {`<div><form><input title=A><input title=B></form><table></table><button>Add item</button></div>`, "A:1 B:1 Add item:0"},
		"dialog's footer":  {`<div role=dialog><div><form><input title=A></form></div><footer><button>Cancel</button><button>Save</button></footer></div>`, "A:1 Cancel:0 Save:1!"},
		"filter of a list": {`<div><form><input title=A></form><button>Add</button></div>`, "A:1 Add:0"},
		"search in a bar":  {`<div><input title=A><button>B</button><button>C</button><button>D</button><button>Log in</button></div>`, "A:1 B:0 C:0 D:0 Log in:0"},
		"text beside them": {`<form><table><tr><td>Town<td><input><tr><td>Zip<td><input></table><input type=submit></form>`, "Town:1 Zip:1 Submit:1!"},
	} {
		t.Run(name, func(t *testing.T) {
			var got []string
			for _, w := range show(t, c.html).Now.Observation.Widgets {
				got = append(got, fmt.Sprint(w.Label, ":", w.Form, map[bool]string{true: "!"}[w.Submits]))
			}
			equal(t, "forms", strings.Join(got, " "), c.want)
		})
	}
}

func TestInputFacts(t *testing.T) {
	h := show(t, `<form method=POST action="/save?x=1"><input name=action type=hidden><input name=id type=hidden>
		<label>Age <input type=number name=age required min=1 max=9 step=2 autocomplete=off></label>
		<input title=Word type=password value=hidden minlength=2 maxlength=8 pattern="\w+" placeholder=abc>
		<select title=Size><option value=s>Small<option disabled>Gone</select></form>`)
	for label, want := range map[string]ui.Input{
		"Age":  {Type: "number", Required: true, Min: "1", Max: "9", Step: "2", Autocomplete: "off"},
		"Word": {Type: "password", MinLength: 2, MaxLength: 8, Pattern: `\w+`, Placeholder: "abc"},
		"Size": {Type: "select", Options: []ui.Option{{Value: "s", Label: "Small"}}},
	} {
		if diff := cmp.Diff(&want, h.Widget(label).Input); diff != "" {
			t.Error(label, diff)
		}
	}
	equal(t, "password", h.Widget("Word").Value, "")
	equal(t, "form", h.Now.Observation.Forms[0], ui.Form{Method: "post", Link: "/save?x=1"})
}

func TestComplaints(t *testing.T) {
	const other = `<p><input title=B></p>`
	for name, c := range map[string]struct{ html, field, form string }{
		"described":   {`<form><input title=A aria-invalid=true aria-describedby=m>` + other + `<p id=m>Too short</p></form>`, "Too short", "Too short"},
		"in a group":  {`<form><div><input title=A><span class=field-error>Taken</span></div>` + other + `</form>`, "Taken", "Taken"},
		"in a list":   {`<form><div class=errors><ul class=errorlist><li>No UUID</ul><div><input title=A></div></div>` + other + `</form>`, "No UUID", "No UUID"},
		"with a link": {`<form><div class=errors><ul class=errorlist><li>No date</ul><div><input title=A> <a href=#>Today</a></div></div>` + other + `</form>`, "No date", "No date"},
		"above":       {`<div class=error>Wrong password</div><form><input title=A>` + other + `</form>`, "", "Wrong password"},
		"good news":   {`<form><p role=alert>Saved</p><input title=A><p class=error></p>` + other + `</form>`, "", ""},
		"a section":   {`<form><input title=A>` + other + `</form><h4 class="error header">Danger Zone</h4>`, "", ""},
		"the browser": {`<form id=f><input title=A>` + other + `</form><script>f[0].setCustomValidity("No"); f.reportValidity()</script>`, "No", "No"},
	} {
		t.Run(name, func(t *testing.T) {
			h := show(t, c.html)
			equal(t, "field", fmt.Sprint(h.Widget("A").Input.Rejected, h.Widget("A").Input.Complaint), fmt.Sprint(c.field != "", c.field))
			equal(t, "other field", h.Widget("B").Input.Rejected, false)
			equal(t, "form", h.Now.Observation.Forms[0], ui.Form{Rejected: c.form != "", Complaint: c.form})
		})
	}
}

func TestSubmit(t *testing.T) {
	for name, c := range map[string]struct{ html, target string }{
		"enabled after a debounce": {`<input id=a title=A oninput="setTimeout(() => b.disabled = false, 400)"><button id=b disabled onclick="say(a.value)">Send</button>`, "Send"},
		"enter":                    {`<input title=A onkeypress="event.which == 13 && say(value)">`, "A"},
		"rendered anew":            {`<input id=a title=A oninput="b.outerHTML = b.outerHTML"><button id=b onclick="say(a.value)">Send</button>`, "Send"},
		"covered by suggestions":   {`<input id=a title=A oninput="s.hidden = false"><button onclick="say(a.value)">Send</button><div id=s hidden style="position:absolute;inset:0"></div>`, "Send"},
	} {
		t.Run(name, func(t *testing.T) {
			h := show(t, c.html)
			h.On(c.target, ui.Action{Verb: ui.Submit, Fields: []ui.Action{{Verb: ui.Type, Target: h.Target("A"), Text: "typed"}}})
			h.Shows("typed")
		})
	}
}

func TestSelectInAScriptedList(t *testing.T) {
	h := show(t, `<div role=combobox aria-label=Size onclick="setTimeout(() => list.hidden = false, 100)">Choose</div>
		<div id=list role=listbox hidden onclick="say('chose ' + event.target.textContent)"><p role=option>Small</p><p role=option>Large</p></div>`)
	h.On("Size", ui.Action{Verb: ui.Select, Text: "Large"})
	h.Shows("chose Large")
}

func TestLists(t *testing.T) {
	card := func(name string) string {
		return `<div class=card><h3>` + name + `</h3><button>Buy ` + name + `</button></div>`
	}
	h := show(t, `<table id=orders><tr><th>Name<tr><td>One<td><ul><li><a href=/x>Tag</a></ul><tr><td>Two<td><button>Edit</button></table>
		<section class=cards><h2>Shop</h2>`+card("A")+card("B")+`</section>
		<form><div class=field><label>X<input name=x></label></div><div class=field><label>Y<input name=y></label></div></form>`)
	want := []ui.List{
		{Kind: "table", Path: "table>tbody", ID: "orders", Rows: 2},
		{Kind: "list", Path: "tbody>tr>td>ul", Rows: 1, List: 1},
		{Kind: "siblings", Path: "section", Class: "cards", Rows: 2},
	}
	if diff := cmp.Diff(want, h.Now.Observation.Lists); diff != "" {
		t.Error(diff)
	}
	for label, want := range map[string]string{"Tag": "2 0 Tag", "Edit": "1 1 Two Edit", "Buy B": "3 1 B Buy B", "X": "0 0 "} {
		w := h.Widget(label)
		equal(t, label, fmt.Sprint(w.List, " ", w.Row, " ", w.Context), want)
	}
}
