package audit

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rummage-test/rummage/ui"
)

func TestOwnAPIIsToldFromThirdParties(t *testing.T) {
	event := func(kind ui.EventKind, method, url string) ui.Event {
		return ui.Event{Kind: kind, Exchange: &ui.Exchange{Method: method, URL: url, Resource: "api", Status: 200}}
	}
	remoteWrite, remoteRead := event(ui.Blocked, "POST", "https://api.shop.test/orders"), event(ui.Blocked, "GET", "https://api.shop.test/items")
	ownWrite, ownRead := event(ui.Response, "POST", "/orders"), event(ui.Response, "GET", "/config.json")
	for name, c := range map[string]struct {
		readOnly bool
		events   []ui.Event
		blocked  bool
	}{
		"all writes go elsewhere":    {false, []ui.Event{ownRead, remoteWrite}, true},
		"all reads go elsewhere":     {false, []ui.Event{remoteRead}, true},
		"the app has its own writes": {false, []ui.Event{remoteWrite, ownWrite}, false},
		"the app has its own reads":  {false, []ui.Event{remoteRead, ownRead}, false},
		"analytics":                  {false, []ui.Event{event(ui.Blocked, "POST", "https://a.test/g/collect?v=2")}, false},
		"read-only":                  {true, []ui.Event{remoteWrite, event(ui.Blocked, "POST", "/orders")}, false},
	} {
		a := New(c.readOnly, nil)
		a.See(ui.Action{Verb: ui.Click}, ui.Outcome{Observation: &ui.Observation{Widgets: make([]ui.Widget, 1)}, Events: c.events})
		problems := strings.Join(a.Problems(), "")
		if c.blocked != (problems != "") || c.blocked && !strings.Contains(problems, "--allow api.shop.test") || len(a.Blocked()) == 0 {
			t.Errorf("%s: problems %q, blocked %v", name, problems, a.Blocked())
		}
	}
}

func TestMissedRoutes(t *testing.T) {
	seen := []string{"/", "/orders/17?tab=1", "/admin/users/3", "/index.php?do=edit&id=4", "/#/active", "/cart/"}
	for route, reached := range map[string]bool{
		"/": true, "/orders/:id": true, "/orders/{id}": true, "/admin/*": true, "cart": true, "/index.php?do=edit": true, "/#/active": true,
		"/orders": false, "/car": false, "/admin/:id": false, "/index.php?do=admin": false, "/#/done": false,
	} {
		a := New(false, []string{route})
		for _, location := range seen {
			a.Reach(location)
		}
		if got := a.MissedRoutes() == nil; got != reached {
			t.Errorf("%s: reached is %v", route, got)
		}
	}
}

func TestABlockedAPICountsPastAFullList(t *testing.T) {
	a := New(false, nil)
	block := func(host, resource string) {
		a.See(ui.Action{}, ui.Outcome{Events: []ui.Event{{Kind: ui.Blocked, Exchange: &ui.Exchange{Method: "GET", URL: "https://" + host, Resource: resource}}}})
	}
	for i := range maxHosts {
		block(fmt.Sprintf("cdn%d.example", i), "image")
	}
	block("api.example", "api")
	if got := fmt.Sprint(a.Problems()); len(a.Blocked()) != maxHosts || !strings.Contains(got, "--allow api.example") {
		t.Errorf("%d hosts, problems %s", len(a.Blocked()), got)
	}
}
