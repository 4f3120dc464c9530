package chromium

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"

	"github.com/rummage-test/rummage/internal/driver/chromium/confine"
	"github.com/rummage-test/rummage/ui"
)

// blankPath is answered by the driver with an empty page, which gives it an
// origin's storage without running the app.
const blankPath = "/.rummage-blank"

var blankPage = args{
	"responseCode":    200,
	"responseHeaders": []args{{"name": "Content-Type", "value": "text/html"}},
	"body":            base64.StdEncoding.EncodeToString([]byte(`<!doctype html><link rel="icon" href="data:,">`)),
}

func (t *target) onRequestPaused(e *fetch.EventRequestPaused) {
	if e.ResponseStatusCode != 0 || e.ResponseErrorReason != "" {
		t.onAssetResponse(e)
		return
	}
	b := t.browsing
	u, err := parseAddress(e.Request.URL)
	if err != nil {
		t.refuse(e, "not a web address")
		return
	}
	document := e.ResourceType == network.ResourceTypeDocument
	if document && strings.HasSuffix(e.Request.URL, blankPath) {
		t.Send("Fetch.fulfillRequest", with(blankPage, "requestId", e.RequestID))
		return
	}
	f := b.frames[string(e.FrameID)]
	if document && f != nil && f.started.IsZero() {
		f.started = time.Now()
	}
	// A preflight for a write that would be refused is refused in its place.
	method := cmp.Or(header(e.Request.Headers, "Access-Control-Request-Method"), e.Request.Method)
	reason, resolve := b.policy.Judge(confine.Request{URL: u, Method: method, Page: document && f != nil && f.top, LoggingIn: b.loggingIn.Load()})
	switch {
	case reason != "":
		e.Request.Method = method
		t.refuse(e, reason)
	case resolve:
		go func() {
			if b.browser.resolver.IsPrivate(u.Hostname()) {
				b.update(func() { t.refuse(e, confine.WithRemedy(confine.Private, u)) })
			} else {
				t.permit(e, false)
			}
		}()
	default:
		t.permit(e, b.policy.IsTarget(u))
	}
}

func (t *target) permit(e *fetch.EventRequestPaused, toTarget bool) {
	b, orders := t.browsing, args{"requestId": e.RequestID}
	if b.isAsset(e) {
		if answer := b.assets.get(e.Request.URL); answer != nil {
			t.Send("Fetch.fulfillRequest", with(answer, "requestId", e.RequestID))
			return
		}
		orders["interceptResponse"] = true
	}
	if toTarget && len(b.headers) > 0 {
		// The browser drops these at a redirect, and asks again.
		orders["headers"] = b.withOwnHeaders(e.Request.Headers)
	}
	t.Send("Fetch.continueRequest", orders)
}

func with(base args, name string, value any) args {
	all := maps.Clone(base)
	all[name] = value
	return all
}

func header(headers network.Headers, name string) string {
	for key, value := range headers {
		if strings.EqualFold(key, name) {
			return fmt.Sprint(value)
		}
	}
	return ""
}

// withOwnHeaders adds the configured headers, except where the app has set its own credentials.
func (s *site) withOwnHeaders(sent network.Headers) []args {
	var list []args
	ownLogin := header(sent, "Authorization") != ""
	for name, value := range sent {
		if lower := strings.ToLower(name); s.headers[lower] == "" || lower == "authorization" {
			list = append(list, args{"name": name, "value": value})
		}
	}
	for name, value := range s.headers {
		if name != "authorization" || !ownLogin {
			list = append(list, args{"name": name, "value": value})
		}
	}
	return list
}

func (t *target) refuse(e *fetch.EventRequestPaused, reason string) {
	b := t.browsing
	resource := resourceOf(e.ResourceType)
	b.request(string(e.NetworkID)).blocked = true
	b.block(e.Request.Method, e.Request.URL, resource, reason)
	f := b.frames[string(e.FrameID)]
	if f != nil && resource == "script" {
		f.starved = true
	}
	failure := "BlockedByClient"
	if resource == "document" {
		failure = "Aborted" // which leaves the page where it is
	}
	t.Send("Fetch.failRequest", args{"requestId": e.RequestID, "errorReason": failure})
	if resource == "document" && f != nil {
		f.endNavigation()
		if f.top && !strings.HasPrefix(f.url, "http") && slices.Index(b.windows, f.target) > 0 {
			f.target.close()
		}
	}
}

func (b *browsing) block(method, address, resource, reason string) {
	b.step.blocked = true
	b.step.starved = b.step.starved || reason == confine.ReadOnly && resource == "api"
	b.log(ui.Event{Kind: ui.Blocked, Message: reason, Foreign: b.foreign(address), Exchange: &ui.Exchange{Method: method, URL: address, Resource: resource}})
}

// onSocket only reports. The wall does the refusing.
func (t *target) onSocket(e *network.EventWebSocketCreated) {
	b := t.browsing
	if u, err := parseAddress(e.URL); err == nil {
		if reason, _ := b.policy.Judge(confine.Request{URL: u, Method: "GET", LoggingIn: b.loggingIn.Load()}); reason != "" {
			b.block("GET", e.URL, "websocket", reason)
		}
	}
}

// onAuthRequired answers the target's first challenge for a request, and declines every other.
func (t *target) onAuthRequired(e *fetch.EventAuthRequired) {
	b := t.browsing
	answer := args{"response": "CancelAuth"}
	u, err := parseAddress(e.Request.URL)
	if err == nil && b.basicAuth != nil && b.policy.IsTarget(u) && e.AuthChallenge.Source != "Proxy" &&
		!strings.EqualFold(e.AuthChallenge.Scheme, "basic") && b.step.challenged != string(e.RequestID) {
		b.step.challenged = string(e.RequestID)
		answer = args{"response": "ProvideCredentials", "username": b.basicAuth.User, "password": b.basicAuth.Password}
	}
	t.Send("Fetch.continueWithAuth", args{"requestId": e.RequestID, "authChallengeResponse": answer})
}
