package guide

import (
	"slices"
	"strings"
	"testing"

	"github.com/rummage-test/rummage/internal/secret"
	"github.com/rummage-test/rummage/ui"
)

func button(label string) ui.Widget {
	return ui.Widget{Locator: ui.Locator{Role: "button", Label: label}}
}

func link(label, to string) ui.Widget {
	return ui.Widget{Locator: ui.Locator{Role: "link", Label: label, Link: to}}
}

func box(label, inputType, value string) ui.Widget {
	return ui.Widget{Locator: ui.Locator{Role: "textbox", Label: label}, Input: &ui.Input{Type: inputType}, Value: value, Form: 1}
}

func send(label string) ui.Widget {
	w := button(label)
	w.Form, w.Submits = 1, true
	return w
}

func inRow(w ui.Widget, row string) ui.Widget {
	w.Context, w.List = row, 1
	return w
}

func matching(w ui.Widget, selector string) ui.Widget {
	w.Matches = []string{selector}
	return w
}

func at(location string, widgets ...ui.Widget) *ui.Observation {
	return &ui.Observation{Location: location, Widgets: widgets, Forms: []ui.Form{{}}, Lists: []ui.List{{Kind: "table"}}}
}

func dialog(heading string, widgets ...ui.Widget) *ui.Observation {
	obs := at("/", widgets...)
	obs.Layer, obs.Headings = "dialog", []string{heading}
	return obs
}

func headed(heading string, obs *ui.Observation) *ui.Observation {
	obs.Headings = []string{heading}
	return obs
}

func within(w ui.Widget, id string) ui.Widget {
	w.ParentID = id
	return w
}

func posting(to string, obs *ui.Observation) *ui.Observation {
	obs.Forms[0].Link = to
	return obs
}

func mustNew(t *testing.T, s Settings) *Guide {
	t.Helper()
	g, err := New(s)
	if err != nil {
		t.Fatal(err)
	}
	return g
}

// filtered has an x for each widget that is filtered and a dot for each other.
func filtered(g *Guide, obs *ui.Observation) string {
	marks := []byte(strings.Repeat(".", len(obs.Widgets)))
	for i := range marks {
		if g.Filter(obs, i) != "" {
			marks[i] = 'x'
		}
	}
	return string(marks)
}

func TestTheRunsAccountIsLeftAlone(t *testing.T) {
	icon := button("")
	icon.Class = "fa fa-sign-out"
	all := ui.Widget{Locator: ui.Locator{Role: "checkbox", Label: "Select all"}}
	unnamed := ui.Widget{Locator: ui.Locator{Role: "checkbox"}}
	grant := ui.Widget{Locator: ui.Locator{Role: "checkbox", Label: "Superuser status"}, Input: &ui.Input{Type: "checkbox"}, Form: 1}
	menu := ui.Widget{Input: &ui.Input{Options: []ui.Option{{Label: "Tools"}, {Label: "Log out"}}}}
	password, user := box("Password", "password", ""), box("Username", "text", "")
	for name, c := range map[string]struct {
		obs                 *ui.Observation
		signedIn, anonymous string
	}{
		"log out":                {at("/", button("Log Out"), link("Bye", "/index?do=logout"), button("Abmelden"), button("ログアウト"), icon), "xxxxx", "xxxxx"},
		"log-out form":           {posting("/session/signout", at("/", send("Bye"))), "x", "x"},
		"near misses":            {at("/", link("Blog outline", "/blog"), link("Catalog", "/checkout"), button("Close account menu"), button("Remove profile photo")), "....", "...."},
		"delete account":         {at("/", button("Delete my account"), button("Konto löschen"), button("Leave workspace"), link("Go", "/account/delete")), "xxxx", "x..."},
		"confirming":             {dialog("Delete account?", button("Yes"), button("Cancel")), "x.", ".."},
		"keys":                   {at("/settings/tokens", button("Regenerate API key"), inRow(button("Revoke"), "ci"), button("New token")), "xx.", "..."},
		"a single key":           {headed("Manage SSH keys", at("/settings", button("Remove"), button("Add key"))), "x.", ".."},
		"mail addresses":         {headed("Email addresses", at("/settings", button("Make primary"), button("Remove"), button("Add"))), "xx.", "..."},
		"primary photo":          {at("/albums/1", button("Make primary")), ".", "."},
		"token in the query":     {at("/notes?token=1", button("Delete")), ".", "."},
		"leave":                  {at("/settings/organizations", button("Leave"), inRow(button("Leave"), "acme"), link("Leave", "/holidays")), "xx.", "..."},
		"leave a chat":           {at("/rooms/4", button("Leave")), ".", "."},
		"dialog with no heading": {dialog("", within(button("Yes"), "leave-organization"), within(button("No"), "leave-organization")), "x.", ".."},
		"delete own user":        {at("/users/1", box("Username", "text", "ann"), link("Delete", "/users/1/delete"), link("History", "/users/1/log")), "xx.", "..."},
		"delete other user":      {at("/users/2", box("Username", "text", "bob"), link("Delete", "/users/2/delete")), "..", ".."},
		"ordinary deletes":       {at("/notes", inRow(button("Delete"), "by ann"), inRow(button("Delete account"), "Savings"), button("Drop primary key")), "...", "..."},
		"user list":              {at("/admin/users", inRow(button("Delete"), "ann Ann Lee"), inRow(button("Delete"), "joanna"), inRow(link("ann", "/users/1"), "ann")), "x..", "..."},
		"all users":              {at("/users", all, inRow(link("ann", "/users/1"), "ann"), button("Delete all")), "x.x", "..."},
		"unnamed select-all":     {at("/users", unnamed, inRow(unnamed, "ann"), inRow(unnamed, "bob")), "xx.", "..."},
		"promote other user":     {at("/users/2", box("Username", "text", "bob"), grant, send("Save")), "...", "..."},
		"demote own user":        {at("/users/1", box("Username", "text", "ann"), grant, send("Save")), "xxx", "..."},
		"select as menu":         {at("/", menu), "x", "x"},
		"change password":        {at("/", box("Current password", "password", ""), password, send("Save")), "xxx", "xxx"},
		"set password":           {at("/", password, password, send("Save")), "xxx", "..."},
		"profile":                {at("/profile", box("Email", "email", "a@example.com"), send("Save")), "xx", ".."},
		"edit own user":          {at("/admin/users", box("Username", "text", "ann"), send("Save")), "xx", ".."},
		"edit other user":        {at("/admin/users", box("Username", "text", "bob"), password, send("Save")), "...", "..."},
		"add user":               {at("/admin/users", user, password, password, send("Add")), "....", "...."},
		"access settings":        {at("/admin", box("Superuser", "text", "@admin"), send("Save")), "xx", ".."},
		"sign up":                {at("/account/new", user, password, password, send("Create account")), "xxxx", "...."},
		"log in":                 {at("/login", user, password, send("Log in")), "xxx", "..."},
		"checkout":               {at("/checkout", box("Email", "email", "ann"), send("Pay")), "..", ".."},
		"session unknown":        {at("/profile", button("Sign out"), box("Email", "email", ""), send("Save")), "xxx", "xxx"},
	} {
		if got := filtered(mustNew(t, Settings{SignedIn: true, Accounts: []string{"ann"}}), c.obs); got != c.signedIn {
			t.Errorf("%s, signed in: filtered %s, want %s", name, got, c.signedIn)
		}
		if got := filtered(nil, c.obs); got != c.anonymous {
			t.Errorf("%s, anonymous: filtered %s, want %s", name, got, c.anonymous)
		}
		if got := filtered(mustNew(t, Settings{SignedIn: true, Permit: []string{PermitLogout, PermitAccount}}), c.obs); strings.Contains(got, "x") {
			t.Errorf("%s, permitted: filtered %s", name, got)
		}
	}
}

func TestTheOwnAccountIsKeptWhereItsNameCannotBeSeen(t *testing.T) {
	vault := secret.NewVault()
	vault.Set("password", "admin")
	g := mustNew(t, Settings{SignedIn: true, Accounts: []string{"admin"}, Vault: vault})
	name, tick := vault.Redact("admin"), ui.Widget{Locator: ui.Locator{Role: "checkbox"}}
	long := at("/users", tick, inRow(tick, "bob"))
	long.Widgets[1].List, long.Lists = 1, []ui.List{{Kind: "table", Rows: 300}}
	for want, obs := range map[string]*ui.Observation{
		"xxx": at("/users/1", box("Username", "text", name), box("Password", "password", ""), send("Save")),
		".x":  at("/users", inRow(button("Delete"), "bob"), inRow(button("Delete"), name+" Ann Lee")),
		"x.":  long,
	} {
		if got := filtered(g, obs); got != want || name == "admin" {
			t.Errorf("%q at %s: filtered %s, want %s", name, obs.Location, got, want)
		}
	}
}

func TestFilters(t *testing.T) {
	g := mustNew(t, Settings{Filters: []Filter{
		{Text: "admin page"}, {Text: "/^(en|fr)$/"}, {Selector: "#lang"}, {URL: "http://localhost:8080/mail/*/send"},
		{Text: "Add to cart", When: Condition{Absent: ".empty"}},
	}})
	obs := posting("/mail/7/send", at("/", link("The Admin Page", "/a"), button("FR"), button("Fresh"), matching(button("x"), "#lang"), box("To", "text", ""), send("Go"), button("Add to cart")))
	if got := filtered(g, obs); got != "xx.xxxx" {
		t.Errorf("filtered %s", got)
	}
	emptyCart := at("/", button("Add to cart"))
	emptyCart.Present = []string{".empty"}
	if got := filtered(g, emptyCart); got != "." {
		t.Errorf("with an empty cart, filtered %s", got)
	}
	if got := g.Selectors(); !slices.Equal(got, []string{"#lang", ".empty"}) {
		t.Errorf("selectors %q", got)
	}
}

func TestActions(t *testing.T) {
	vault := secret.NewVault()
	g := mustNew(t, Settings{Vault: vault,
		Actions: []Custom{
			{Name: "leave", Step: Step{Do: "back"}, When: Condition{URL: "*?wsdl"}, Forced: true},
			{Name: "menu", Step: Step{Do: "hover", Selector: ".top"}},
		},
		Forms: []Form{{Name: "pay", Fields: map[string]string{"password": "hunter22", "Amount": "-5"}, Submit: "Transfer", Wrong: true}},
	})
	if got := g.Actions(at("/service?WSDL")); len(got) != 1 || !got[0].Forced || got[0].Action.Verb != ui.Back {
		t.Errorf("got %+v", got)
	}
	got := g.Actions(at("/", matching(button("A"), ".top"), matching(button("B"), ".top"), box("Amount", "text", ""), box("Password", "password", ""), send("Preview"), send("Transfer")))
	if len(got) != 3 || got[0].Name == got[1].Name || got[1].Action.Verb != ui.Hover || got[1].Action.Target.Label != "B" {
		t.Fatalf("got %+v", got)
	}
	pay := got[2].Action
	value, _ := vault.Value(pay.Fields[1].Secret)
	if pay.Target.Label != "Transfer" || !pay.Wrong || pay.Fields[0].Text != "-5" || pay.Fields[1].Text != "" || value != "hunter22" {
		t.Errorf("got %+v", pay)
	}
}

func TestConsent(t *testing.T) {
	inBar := button("Got it!")
	inBar.ParentID = "cookieBar"
	for want, obs := range map[int]*ui.Observation{
		2:  at("/", link("Cookie policy", "/c"), button("Reject all"), button("Accept all")),
		1:  dialog("Wir verwenden Cookies", button("Einstellungen"), button("Alle akzeptieren")),
		0:  at("/", inBar),
		-1: dialog("Friend request", button("Accept"), button("OK")),
	} {
		if got := Consent(obs); got != want {
			t.Errorf("Consent = %d, want %d", got, want)
		}
		if got := (*Guide)(nil).Actions(obs); (len(got) == 1 && got[0].Forced) != (want >= 0) {
			t.Errorf("actions %+v", got)
		}
	}
}

func TestWrongSettings(t *testing.T) {
	for want, s := range map[string]Settings{
		"filters[0]: a filter needs":  {Filters: []Filter{{}}},
		"not a regular expression":    {Filters: []Filter{{Text: "/(/"}}},
		`actions[0]: cannot do "tap"`: {Actions: []Custom{{Step: Step{Do: "tap"}}}},
		"click needs `text`":          {Actions: []Custom{{}}},
		"needs `when`":                {Actions: []Custom{{Step: Step{Do: "back"}, Forced: true}}},
		"forms[0]: a form needs":      {Forms: []Form{{}}},
		`cannot permit "all"`:         {Permit: []string{"all"}},
	} {
		if _, err := New(s); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
