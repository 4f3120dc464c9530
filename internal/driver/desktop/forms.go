package desktop

import (
	"slices"

	"github.com/rummage-test/rummage/internal/driver/desktop/atspi"
	"github.com/rummage-test/rummage/internal/phrase"
	"github.com/rummage-test/rummage/ui"
)

// sending are the labels of buttons that act on the fields around them.
var sending = phrase.NewSet(`ok, okay, save, apply, add, create, submit, send, search, find, open, next, finish, continue, connect, go,
	log in, login, sign in, update, rename, calculate, speichern, weiter, anmelden, suchen, enregistrer, valider, aceptar, guardar`)

// findForms groups fields into forms, which toolkits do not have. A form is the
// smallest container that holds a typed field and a button that would send it.
func (d *describer) findForms() {
	senders := map[*atspi.Node][]int{}
	for i, c := range d.controls {
		w := &d.obs.Widgets[i]
		if w.Role != "button" || c.node == nil || w.Scope == "toolbar" || w.Obstacle == ui.Covered ||
			!sending.Is(phrase.Of(w.Label)) && (!c.node.Has(atspi.Default) || !d.dialog) {
			continue
		}
		// A button on a tab does not reach the fields outside it.
		for p := c.node.Parent; p != d.root && !p.Is(atspi.TabList); p = p.Parent {
			senders[p] = append(senders[p], i)
		}
	}
	forms := map[*atspi.Node]int{}
	for i, c := range d.controls {
		if w := &d.obs.Widgets[i]; w.Role != "textbox" || w.Obstacle != "" || w.Scope == "toolbar" {
			continue
		}
		p := c.node.Parent
		for p != nil && senders[p] == nil {
			p = p.Parent
		}
		// Only a dialog has its buttons above its fields. Elsewhere those act on the whole document.
		if p != nil && forms[p] == 0 && !d.obs.Widgets[senders[p][0]].Submits && (d.dialog || slices.Max(senders[p]) > i) {
			d.obs.Forms = append(d.obs.Forms, ui.Form{})
			forms[p] = len(d.obs.Forms)
			for _, button := range senders[p] {
				d.obs.Widgets[button].Submits, d.obs.Widgets[button].Form = true, forms[p]
			}
		}
	}
	for i, c := range d.controls {
		if w := &d.obs.Widgets[i]; w.Input != nil && w.Scope != "toolbar" {
			for p := c.node.Parent; p != nil && w.Form == 0; p = p.Parent {
				w.Form = forms[p]
			}
			if w.Form > 0 && w.Role == "radio" {
				w.Field = "group-" + place(c.node.Parent)
			}
			if w.Form > 0 && w.Input.Rejected {
				d.obs.Forms[w.Form-1].Rejected = true
			}
		}
	}
}
