//go:build linux

package main

import (
	"slices"
	"testing"
)

func TestTheConfigGuidesARun(t *testing.T) {
	t.Parallel()
	app, u := newSite(t, map[string]string{
		"/": `<a href="/invoice">Send invoice</a> <a href="/admin/users">Users</a> <p id="language"><a href="/de">Deutsch</a></p>
			<form action="/pay"><label>Amount <input name="amount"></label><button>Pay</button></form>`,
		"/pay": `<a href="/">Home</a>`, "/legacy": `<a href="/">Home</a>`, "/invoice": "", "/admin/users": "", "/de": "",
	}), newUser(t)
	u.write("rummage.yaml", `
filters:
  - text: Send invoice
  - url: /admin/*
  - selector: "#language"
custom-actions:
  - {do: open, value: /legacy, when: {url: /pay}}
forms:
  - {name: pay too much, fields: {Amount: "7654321"}}
`)
	u.explore(app.URL, "out", "--stop-at-complete").expect(0)
	got := app.requests()
	for request, want := range map[string]bool{
		"GET /pay?amount=7654321": true, "GET /legacy": true, "GET /invoice": false, "GET /admin/users": false, "GET /de": false,
	} {
		if slices.Contains(got, request) != want {
			t.Errorf("%s: sent is %v, in %v", request, !want, got)
		}
	}
}
