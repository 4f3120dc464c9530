package chromium

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rummage-test/rummage/ui"
)

// hearing makes each element with the attribute data-on listen for the events that it lists.
const hearing = `<script>for (const el of document.querySelectorAll("[data-on]"))
	for (const type of el.dataset.on.split(" ")) el.addEventListener(type, () => say(type))</script>`

// The pages are built as component libraries build them.
func TestComponentsAreOneControlEach(t *testing.T) {
	for name, c := range map[string]struct{ html, want string }{
		"tip":              {`<div role=tooltip data-on=mouseover>Tip</div>`, ""},
		"pop-over":         {`<div role=tooltip data-on=mouseenter><button>Yes</button></div>`, "button Yes [click]"},
		"ready for a tip":  {`<button data-on="click contextmenu mouseenter blur">Go</button>`, "button Go [click]"},
		"wrapped checkbox": {`<span aria-label=All style="cursor:pointer" data-on=click><input type=checkbox></span>`, "checkbox All [check]"},
		"wrapped field":    {`<div data-on=mouseenter><input title=Name></div>`, "textbox Name [type]"},
		"select with chips": {`<p id=l data-on=click>Tags</p><div role=combobox aria-labelledby=l><b data-on=click>Red</b></div>`,
			"combobox Tags [click press]"},
		"select with a hidden input": {`<label for=k>Kind</label><div data-on=click><p style="position:absolute;opacity:0;z-index:-1"><input id=k role=combobox readonly data-on=click></p><p data-on=click>Small</p></div>`,
			"combobox Kind [click press]"},
		"option":        {`<p role=option data-on="mousedown mousemove click">Small</p>`, "option Small [click]"},
		"empty pop-up":  {`<p role=presentation data-on=mousedown>No options</p><p class=scrollbar__thumb data-on=mousedown>.</p>`, ""},
		"clickable row": {`<table><tr data-on=click><td>Ann<td><button>Edit</button></table>`, "generic Ann Edit [click], button Edit [click]"},
		"tree":          {`<div role=treeitem>Fruit<div role=group><p role=treeitem>Pear</p></div></div>`, "treeitem Fruit [click], treeitem Pear [click]"},
		"open drop-down": {`<div role=combobox>Sort<i class="dropdown icon" data-on=click style="padding:9px"></i><div><p role=option>Newest</p></div></div>`,
			"combobox Sort [click press], option Newest [click]"},
		"date with a tip": {`<time datetime=2030-01-02 data-on=mouseover>Today</time>`, ""},
		"hidden label":    {`<label for=n hidden>Name</label><input id=n>`, "textbox Name [type]"},
	} {
		t.Run(name, func(t *testing.T) {
			var got []string
			for _, w := range show(t, c.html+hearing).Now.Observation.Widgets {
				got = append(got, fmt.Sprint(w.Role, " ", w.Label, " ", w.Verbs))
			}
			equal(t, "controls", strings.Join(got, ", "), c.want)
		})
	}
}

func TestAnOpenBranchIsClickedOnItsOwnLine(t *testing.T) {
	h := show(t, `<div role=treeitem onclick="say('hit ' + event.target.firstChild.data)">Fruit<div role=group>`+strings.Repeat(`<div role=treeitem>Pear</div>`, 3)+`</div></div>`)
	h.Click("Fruit")
	h.Shows("hit Fruit")
}

func TestToastsAndSuggestions(t *testing.T) {
	h := show(t, `<div class=AppSnackbar-root style="position:fixed;bottom:0"><div><button>Undo</button></div></div>
		<div role=alert><button>Retry</button></div><input title=Town role=combobox aria-autocomplete=list>`)
	equal(t, "in a toast", h.Widget("Undo").Scope, "status")
	equal(t, "in a message that stays", h.Widget("Retry").Scope, "")
	equal(t, "suggests", h.Widget("Town").Input.Suggests, true)
}

func TestAVirtualListIsClickedOnceItHasScrolled(t *testing.T) {
	h := show(t, `<div role=grid><div id=rows role=row>`+strings.Repeat(`<div style="height:400px"><a href=#>Near</a></div>`, 5)+
		`<div><a href=# onclick="say('done')">Far</a></div></div></div>
		<script>addEventListener("scroll", () => { rows.style.pointerEvents = "none"; setTimeout(() => rows.style.pointerEvents = "", 150) })</script>`)
	equal(t, "row", h.Widget("Far").Row, 5)
	h.On("Far", ui.Action{Verb: ui.Click})
	h.Shows("done")
}

func TestALayoutRowIsNoContext(t *testing.T) {
	h := show(t, `<table><tr><td><h1>Admin</h1>`+strings.Repeat(`<a href=/>Menu</a> `, 20)+`<td><button>Go</button></table>`)
	equal(t, "context", h.Widget("Go").Context, "")
}
