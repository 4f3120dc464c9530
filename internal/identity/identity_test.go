package identity

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rummage-test/rummage/ui"
)

func TestMask(t *testing.T) {
	for text, want := range map[string]string{
		"Cart (3)": "cart #", "Pay $1,204.50 now": "pay # now", "Tuesday, 3rd March 2031": "#", "5 minutes ago": "#",
		"1 item": "#", "Delete maple482 river": "delete *", "Step2": "step2", "×": "×", "Заказ 17": "заказ #",
		"Open 3fa85f64-5717-4562": "open *", "one two three four five six seven": "one two three four five six",
		"Strengths": "strengths", "JavaScript": "javascript",
	} {
		if got := Mask(text); got != want {
			t.Errorf("Mask(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestRoute(t *testing.T) {
	for location, want := range map[string]string{
		"/":                             "/",
		"/orders/1042/edit?sort=price":  "/orders/*/edit",
		"/index.php?id=7&action=edit":   "/index.php?action=edit",
		"/list?page=2":                  "/list",
		"/checkout?step=2":              "/checkout?step=2",
		"/#/users/12?tab=keys":          "/#/users/*?tab=keys",
		"/#/":                           "/",
		"/docs#install":                 "/docs",
		"/blog/2031-04-01/":             "/blog/*",
		"/img/a3f9c27b.png":             "/img/*.png",
		"/api/v2/2fa":                   "/api/v2/2fa",
		"/a.jsp;jsessionid=0A1B2C3D":    "/a.jsp",
		"https://other.test/x/99":       "/https:/other.test/x/*",
		"Editor - report 12 (modified)": "editor report # modified",
	} {
		if got := Route(location); got != want {
			t.Errorf("Route(%q) = %q, want %q", location, got, want)
		}
	}
}

func button(label string) ui.Widget {
	return ui.Widget{Locator: ui.Locator{Role: "button", Label: label, Scope: "main", Path: "div>button"}}
}

func link(label, to string) ui.Widget {
	return ui.Widget{Locator: ui.Locator{Role: "link", Label: label, Link: to, Scope: "main", Path: "p>a"}}
}

func with(w ui.Widget, change func(*ui.Widget)) ui.Widget {
	change(&w)
	return w
}

func page(location string, widgets ...ui.Widget) *ui.Observation {
	return &ui.Observation{Location: location, Widgets: widgets}
}

// todo is a page with one row, a checkbox and a delete button, for each name.
func todo(names ...string) *ui.Observation {
	obs := page("/", button("Add"))
	if len(names) > 0 {
		obs.Lists = []ui.List{{Kind: "list", Scope: "main", Path: "main>ul", Rows: len(names)}}
	}
	for row, name := range names {
		for _, label := range []string{name, "Delete"} {
			obs.Widgets = append(obs.Widgets, with(button(label), func(w *ui.Widget) {
				w.List, w.Row, w.Context, w.Path, w.Class = 1, row, name+" Delete", "ul>li>button", map[bool]string{true: "delete"}[label == "Delete"]
			}))
		}
	}
	return obs
}

// cards is a list of records, each laid out with a list of its own.
func cards(names ...string) *ui.Observation {
	obs := page("/")
	obs.Lists = []ui.List{{Kind: "siblings", Path: "main>div", Rows: len(names)}}
	for row, name := range names {
		obs.Lists = append(obs.Lists, ui.List{Kind: "list", Path: "div>ul", Rows: 3, List: 1, Row: row})
		for _, w := range []ui.Widget{link(name, "/trees/"+name), button("Download")} {
			w.List = len(obs.Lists)
			obs.Widgets = append(obs.Widgets, w)
		}
	}
	return obs
}

func sample(rules *Rules, settings Settings, obs *ui.Observation) Sample {
	r := Read(Noted{Observation: obs}, settings)
	return Sample{r, rules.Screen(r)}
}

func stateOf(settings Settings, obs *ui.Observation) string {
	return sample(NewRules(), settings, obs).Screen.State
}

func TestScreens(t *testing.T) {
	covered := func(w *ui.Widget) { w.Obstacle = ui.Covered }
	dialog := func(behind string) *ui.Observation {
		obs := page("/", with(button(behind), covered), button("OK"))
		obs.Layer = "dialog"
		return obs
	}
	tabs := func(selected string) *ui.Observation {
		obs := page("/")
		for _, label := range []string{"A", "B"} {
			obs.Widgets = append(obs.Widgets, with(button(label), func(w *ui.Widget) { w.Role, w.Selected = "tab", label == selected }))
		}
		return obs
	}
	form := func(rejected bool) *ui.Observation {
		obs := page("/", with(button("Send"), func(w *ui.Widget) { w.Form = 1 }))
		obs.Forms = []ui.Form{{Rejected: rejected}}
		return obs
	}
	icon := func(id, class string) *ui.Observation {
		return page("/", with(button(""), func(w *ui.Widget) { w.ID, w.Class = id, class }))
	}
	field := with(button("Town"), func(w *ui.Widget) { w.Role = "textbox" })
	submit := func(label string) *ui.Observation {
		return page("/", with(button(label), func(w *ui.Widget) { w.Field, w.Submits = "op", true }))
	}
	for name, c := range map[string]struct {
		a, b *ui.Observation
		same bool
	}{
		"records":           {page("/o/1", link("Edit", "/o/1/edit")), page("/o/2", link("Edit", "/o/2/edit")), true},
		"free query":        {page("/", link("Foo", "/w?id=foo")), page("/", link("Bar", "/w?id=bar")), true},
		"enumerated query":  {page("/", link("Go", "/w?show=new")), page("/", link("Go", "/w?show=old")), false},
		"pager":             {page("/", link("1", "/?p=1")), page("/", link("7", "/?p=7"), link("8", "/?p=8")), true},
		"anchors":           {page("/a/1", link("Top", "/a/1#top")), page("/a/2", link("Top", "/a/2#top")), true},
		"generated names":   {icon(":r1:", "trash css-abc active"), icon("mui-482", "trash x7Kq2Zp"), true},
		"icons":             {icon("", "trash"), icon("", "pencil"), false},
		"twins":             {submit("Save"), submit("Preview"), false},
		"rows":              {todo("milk", "eggs"), todo("tea", "jam", "oats"), true},
		"empty or not":      {todo(), todo("milk", "eggs"), false},
		"behind a dialog":   {dialog("One"), dialog("Two"), true},
		"dialog":            {dialog("One"), page("/", button("OK")), false},
		"tab":               {tabs("A"), tabs("B"), false},
		"error":             {form(false), form(true), false},
		"status":            {page("/"), &ui.Observation{Location: "/", Status: 404}, false},
		"tip":               {page("/"), page("/", with(button("Zoom in"), func(w *ui.Widget) { w.Role, w.Class = "generic", "ui-popover small" })), true},
		"sort order":        {page("/", button("Sort by name ascending")), page("/", button("Sort by name descending")), true},
		"side bar":          {page("/", button("Open menu")), page("/", button("Close menu")), true},
		"theme":             {page("/", button("Switch to dark mode")), page("/", button("Switch to light mode")), true},
		"a lamp":            {page("/", button("Turn light on")), page("/", button("Turn light off")), false},
		"after a comment":   {page("/", field, button("Open ticket")), page("/", field, button("Close ticket")), false},
		"status buttons":    {page("/", button("Open issue")), page("/", button("Close issue")), false},
		"what shows a tip":  {page("/"), page("/", with(button("More"), func(w *ui.Widget) { w.Role, w.Class = "generic", "tooltip__trigger" })), false},
		"wrapped rows":      {cards("ash", "elm", "oak"), cards("fir", "yew", "box", "bay"), true},
		"a field's buttons": {page("/", field, button("Open")), page("/", field, button("Clear value"), button("Close")), true},
		"after a field":     {page("/", field, button("Save")), page("/", field, button("Send")), false},
		"toast":             {page("/"), page("/", with(button("Undo"), func(w *ui.Widget) { w.Scope = "status" })), true},
	} {
		if same := stateOf(Settings{}, c.a) == stateOf(Settings{}, c.b); same != c.same {
			t.Errorf("%s: same screen = %v, want %v", name, same, c.same)
		}
	}
}

func TestMenuItemsAreTheirOwnActions(t *testing.T) {
	obs := page("/")
	obs.Lists = []ui.List{{Kind: "list", Scope: "navigation", Rows: 5}}
	for row, name := range []string{"users", "keys", "mail", "logs", "jobs"} {
		obs.Widgets = append(obs.Widgets, with(link(name, "/admin/"+name), func(w *ui.Widget) { w.Scope, w.List, w.Row = "navigation", 1, row }))
	}
	if names := sorted(sample(NewRules(), Settings{}, obs).Screen.Names); len(names) != 5 {
		t.Errorf("names = %q, want 5", names)
	}
}

func TestOptionsOfAShortPopUpAreTheirOwnActions(t *testing.T) {
	for rows, want := range map[int]int{4: 4, 20: 1} {
		obs := &ui.Observation{Location: "/", Layer: "menu", Lists: []ui.List{{Kind: "list", Rows: rows}}}
		for row := range rows {
			obs.Widgets = append(obs.Widgets, with(button(string(rune('a'+row))), func(w *ui.Widget) { w.Role, w.List, w.Row = "option", 1, row }))
		}
		if names := sorted(sample(NewRules(), Settings{}, obs).Screen.Names); len(names) != want {
			t.Errorf("%d options have the names %q, want %d", rows, names, want)
		}
	}
}

func TestLayoutTableIsNoCollection(t *testing.T) {
	layout := func(labels ...string) *ui.Observation {
		obs := page("/", link("A", "/p?t=a"), link("B", "/p?t=b"))
		obs.Lists = []ui.List{{Kind: "table", Rows: 1}}
		for _, label := range labels {
			obs.Widgets = append(obs.Widgets, button(label))
		}
		for i := range obs.Widgets {
			obs.Widgets[i].List = 1
		}
		return obs
	}
	if stateOf(Settings{}, layout("Save")) == stateOf(Settings{}, layout("Import")) {
		t.Error("two pages in one layout table are one screen")
	}
}

func TestManualIdentity(t *testing.T) {
	inBox := func(w *ui.Widget) { w.Matches = []string{".box"} }
	edit := func(parent string) *ui.Observation {
		return page("/", with(button("Edit"), func(w *ui.Widget) { inBox(w); w.ParentID = parent }))
	}
	box := func(o Override) Settings { o.Selector = ".box"; return Settings{Overrides: []Override{o}} }
	one, two := page("/a", with(button("One"), inBox)), page("/a", with(button("Two"), inBox))
	for name, c := range map[string]struct {
		settings Settings
		a, b     *ui.Observation
		same     bool
	}{
		"path only":       {Settings{Properties: []string{"Path"}}, one, page("/b", button("Two")), true},
		"text, unmasked":  {Settings{Properties: []string{"text"}}, page("/", button("1")), page("/", button("2")), false},
		"ignore":          {box(Override{Ignore: true}), one, two, true},
		"only the role":   {box(Override{Properties: []string{"role"}}), one, two, true},
		"the parent's id": {box(Override{Parent: []string{"id"}}), edit("billing"), edit("shipping"), false},
		"no override":     {Settings{}, edit("billing"), edit("shipping"), true},
	} {
		if err := c.settings.Validate(); err != nil {
			t.Fatal(err)
		}
		if same := stateOf(c.settings, c.a) == stateOf(c.settings, c.b); same != c.same {
			t.Errorf("%s: same state = %v, want %v", name, same, c.same)
		}
	}
	lost := &ui.Observation{Location: "/lost", Present: []string{".box"}}
	after := func(previous string) string {
		return NewRules().Screen(Read(Noted{Observation: lost, Previous: previous}, box(Override{Previous: true}))).State
	}
	if after("a") == after("b") {
		t.Error("the previous screen does not count")
	}
	if err := (Settings{Properties: []string{"colour"}}).Validate(); err == nil || !strings.Contains(err.Error(), `"colour"; choose from checked`) {
		t.Errorf("an unknown property gives %v", err)
	}
}

func TestGeneralise(t *testing.T) {
	rules := NewRules()
	samples := func(pages ...*ui.Observation) (all []Sample) {
		for _, obs := range pages {
			all = append(all, sample(rules, Settings{}, obs))
		}
		return all
	}
	wiki := func(name string) *ui.Observation {
		return page("/wiki/"+name, link("Edit", "/wiki/"+name+"/edit"), button("Watch"))
	}
	user := func(name string) *ui.Observation { return page("/users/1", button("Follow "+name)) }
	for name, c := range map[string]struct {
		outcomes []Sample
		record   bool
		want     []Rule
	}{
		"slugs":           {samples(wiki("Cats"), wiki("Dogs")), true, []Rule{{Kind: Free, Subject: "/wiki/*"}}},
		"not from a row":  {samples(wiki("Cats"), wiki("Dogs")), false, nil},
		"top pages":       {samples(page("/about"), page("/terms")), true, nil},
		"other controls":  {samples(page("/admin/users", button("Invite")), page("/admin/mail", button("Send"))), true, nil},
		"names in labels": {samples(user("Ann"), user("Bob"), user("Cy")), false, []Rule{{Kind: Data, Route: "/users/*", Subject: "main button div>button."}}},
		"a toggle":        {samples(user("on"), user("off")), false, nil},
	} {
		if diff := cmp.Diff(c.want, rules.Generalise(c.outcomes[0], c.outcomes[1:], c.record)); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
	rules.Add(Rule{Kind: Free, Subject: "/wiki/*"})
	if both := samples(wiki("Cats"), wiki("Dogs")); both[0].Screen.State != both[1].Screen.State || both[0].Screen.Route != "/wiki/*" {
		t.Errorf("after the rule: %+v and %+v", both[0].Screen, both[1].Screen)
	}
}

func TestAFreeSegmentStaysFreeWhenOneBeforeItIsFreed(t *testing.T) {
	rules := NewRules()
	rules.Add(Rule{Kind: Free, Subject: "/repos/ann/*"})
	rules.Add(Rule{Kind: Free, Subject: "/repos/*"})
	if got := rules.Route("/repos/ann/notes"); got != "/repos/*/*" {
		t.Errorf("route = %q", got)
	}
}

func TestWhatOneRecordTaughtHoldsForAll(t *testing.T) {
	data, free := Rule{Kind: Data, Route: "/users/ann", Subject: "main button div>button."}, Rule{Kind: Free, Subject: "/users/*"}
	for _, order := range [][]Rule{{data, free}, {free, data}} {
		rules := NewRules()
		for _, r := range order {
			rules.Add(r)
		}
		bob, cy := sample(rules, Settings{}, page("/users/bob", button("Follow Bob"))), sample(rules, Settings{}, page("/users/cy", button("Follow Cy")))
		if bob.Screen.State != cy.Screen.State {
			t.Errorf("after %v: %q and %q", order, bob.Screen.Facts, cy.Screen.Facts)
		}
	}
}

func TestPanels(t *testing.T) {
	screens := func(rules *Rules, labels func(i int) []string) (all []*Screen, states map[string]bool) {
		states = map[string]bool{}
		for i := range CrowdedRoute {
			obs := page("/")
			for _, label := range labels(i) {
				obs.Widgets = append(obs.Widgets, button(label))
			}
			s := sample(rules, Settings{}, obs).Screen
			all, states[s.State] = append(all, s), true
		}
		return all, states
	}
	workbench := func(i int) (labels []string) {
		for bit, panel := range []string{"files", "search", "outline", "console", "help"} {
			if i>>bit&1 == 1 {
				labels = append(labels, panel)
			}
		}
		return labels
	}
	// Eight screens, each with a menu and a hint that may show.
	pages := func(i int) []string { return append(workbench(i%4), string(rune('a'+i/4))) }
	for name, c := range map[string]struct {
		labels func(int) []string
		want   int
	}{"workbench": {workbench, 1}, "pages": {pages, 8}} {
		rules := NewRules()
		all, _ := screens(rules, c.labels)
		for _, rule := range rules.Panels(all) {
			rules.Add(rule)
		}
		if _, states := screens(rules, c.labels); len(states) != c.want {
			t.Errorf("%s: %d states, want %d", name, len(states), c.want)
		}
	}
}

func TestEchoes(t *testing.T) {
	before, after := sample(NewRules(), Settings{}, page("/")), sample(NewRules(), Settings{}, page("/", button("Open Summer Trip")))
	if rules := Echoes(before, after, []string{"Summer trip"}); len(rules) != 1 || rules[0].Kind != Data {
		t.Errorf("typed text in a label gives %v", rules)
	}
	if rules := Echoes(before, after, []string{"Winter"}); rules != nil {
		t.Errorf("other text gives %v", rules)
	}
}

func TestBind(t *testing.T) {
	recorded := todo("milk", "eggs")
	deleteEggs := ui.Action{Verb: ui.Click, Target: recorded.Target(4)}
	for name, c := range map[string]struct {
		obs  *ui.Observation
		want int
	}{
		"unchanged":    {recorded, 4},
		"moved":        {todo("eggs", "jam", "milk"), 2},
		"another row":  {todo("tea"), 2},
		"by its place": {todo("tea", "jam"), 4},
	} {
		if bound, err := Bind(c.obs, deleteEggs); err != nil || bound.Target.Index != c.want {
			t.Errorf("%s: %+v, %v; want widget %d", name, bound.Target, err, c.want)
		}
	}
	byLabel := ui.Action{Verb: ui.Click, Target: &ui.Target{Locator: ui.Locator{Role: "link", Label: "Help"}}}
	if bound, err := Bind(page("/", link("Home", "/"), link("Help", "/help")), byLabel); err != nil || bound.Target.Index != 1 {
		t.Errorf("by its label alone: %+v, %v", bound.Target, err)
	}
	if _, err := Bind(todo(), deleteEggs); err == nil || err.Error() != `there is no button "Delete" at /` {
		t.Errorf("with the control gone: %v", err)
	}
}
