package chromium

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/rummage-test/rummage/internal/driver/chromium/devtools"
	"github.com/rummage-test/rummage/internal/secret"
)

// A Session is what a browser has stored for an app. Its JSON form is Playwright's
// storage state, with sessionStorage added.
type Session struct {
	Cookies []Cookie `json:"cookies"`
	Origins []Origin `json:"origins"`
}

// A Cookie with no Domain is for the target's host. A Domain that starts with a dot
// includes subdomains.
type Cookie struct {
	Name   string `json:"name"`
	Value  string `json:"value"`
	Domain string `json:"domain"`
	Path   string `json:"path"`
	// Expires is in Unix seconds. With 0 or less, the cookie lasts for the session.
	Expires  float64 `json:"expires"`
	HTTPOnly bool    `json:"httpOnly"`
	Secure   bool    `json:"secure"`
	SameSite string  `json:"sameSite,omitempty"`
}

// An Origin holds what the scripts of one origin have stored.
type Origin struct {
	Origin         string          `json:"origin"`
	LocalStorage   []Item          `json:"localStorage"`
	SessionStorage []Item          `json:"sessionStorage,omitempty"`
	IndexedDB      json.RawMessage `json:"indexedDB,omitempty"`
}

// An Item is an entry of localStorage or sessionStorage.
type Item struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

var (
	credentialName = regexp.MustCompile(`(?i)token|auth|sess|jwt|secret|key|sid|credential|login`)
	// A token in stored JSON, under a name that says so.
	storedToken = regexp.MustCompile(`(?i)(?:token|secret|jwt)"(?:,"v")?\s*:\s*"([^"\\]{8,})"`)
)

// SetSession sets what Restart restores, and hides the session's tokens. With nil,
// Restart gives a browser that has stored nothing.
func (d *Driver) SetSession(session *Session) {
	d.session = cmp.Or(session, &Session{})
	d.session.hide(d.site.options.Vault)
}

func (s *Session) hide(vault *secret.Vault) {
	// Shorter values are settings such as "true", even under a name like "logged_in".
	const shortestCredential = 8
	hideTokens := func(text string) {
		for _, m := range storedToken.FindAllStringSubmatch(text, -1) {
			vault.Hide(m[1])
		}
	}
	for _, c := range s.Cookies {
		if secret.LooksRandom(c.Value) || len(c.Value) >= shortestCredential && !secret.IsLocation(c.Value) && (c.HTTPOnly || c.Domain == "" || credentialName.MatchString(c.Name)) {
			vault.Hide(c.Value)
		}
	}
	for _, o := range s.Origins {
		for _, item := range slices.Concat(o.LocalStorage, o.SessionStorage) {
			value := strings.Trim(item.Value, `"`)
			if len(value) >= shortestCredential && !strings.ContainsAny(value, `{["`) && (credentialName.MatchString(item.Name) || secret.LooksRandom(value)) {
				vault.Hide(value)
			}
			hideTokens(item.Value)
		}
		hideTokens(string(o.IndexedDB))
	}
}

// SaveSession returns all cookies, and the storage of the documents on show.
func (d *Driver) SaveSession(ctx context.Context) (*Session, error) {
	if !d.usable {
		return nil, errNeedsRestart
	}
	b := d.browsing
	session := &Session{Origins: []Origin{}}
	if err := b.instance.Send("Storage.getCookies", args{"browserContextId": b.id}).Wait(ctx, session); err != nil {
		return nil, fmt.Errorf("cannot read the cookies: %w", err)
	}
	for i := range session.Cookies {
		session.Cookies[i].SameSite = cmp.Or(session.Cookies[i].SameSite, "Lax") // Playwright requires one
	}
	var views []*view
	b.locked(func() {
		for _, id := range slices.Sorted(maps.Keys(b.frames)) {
			if f := b.frames[id]; strings.HasPrefix(f.url, "http") && !f.failed && b.explores(f.url) && !b.foreign(f.url) {
				views = append(views, &view{target: f.target, frame: f, scriptContext: f.scriptContext})
			}
		}
	})
	for _, v := range views {
		var stored Origin
		err := v.call(ctx, &stored, "saveStorage")
		if err != nil && v.frame.top {
			return nil, fmt.Errorf("cannot read the page's storage: %w", err)
		}
		if string(stored.IndexedDB) == "[]" {
			stored.IndexedDB = nil
		}
		empty := len(stored.LocalStorage)+len(stored.SessionStorage)+len(stored.IndexedDB) == 0
		if !empty && !slices.ContainsFunc(session.Origins, func(o Origin) bool { return o.Origin == stored.Origin }) {
			session.Origins = append(session.Origins, stored)
		}
	}
	session.hide(b.options.Vault)
	return session, nil
}

// restoreSession empties the origins that were used, and puts the session in their place.
func (d *Driver) restoreSession(ctx context.Context, used []string) error {
	b := d.browsing
	stored := map[string]Origin{}
	for _, origin := range used {
		stored[origin] = Origin{}
	}
	for _, o := range d.session.Origins {
		stored[strings.TrimSuffix(o.Origin, "/")] = o
	}
	for _, origin := range slices.Sorted(maps.Keys(stored)) {
		if !b.explores(origin + "/") {
			continue
		}
		if err := d.restoreOrigin(ctx, origin, stored[origin]); err != nil {
			return fmt.Errorf("cannot restore the session's storage for %s: %w", origin, err)
		}
	}
	b.locked(func() { clear(b.origins); clear(b.requests) })
	return d.restoreCookies(ctx)
}

func (d *Driver) restoreOrigin(ctx context.Context, origin string, stored Origin) error {
	b := d.browsing
	// Leaving the app comes first, since it may store more as it unloads.
	if _, err := d.navigate(ctx, origin+blankPath); err != nil {
		return err
	}
	w := b.window()
	if w == nil {
		return errEnded
	}
	if err := b.waitUntil(ctx, b.options.Patience, func() bool { return w.main.url == origin+blankPath && w.main.started.IsZero() }); err != nil {
		return err
	}
	w.Send("Runtime.discardConsoleEntries", nil)
	if err := b.await(ctx, w.Send("Storage.clearDataForOrigin", args{"origin": origin, "storageTypes": "indexeddb,cache_storage,file_systems"}), nil); err != nil {
		return err
	}
	return w.view().call(ctx, nil, "restoreStorage", stored)
}

func (d *Driver) restoreCookies(ctx context.Context) error {
	b := d.browsing
	if err := b.instance.Send("Storage.clearCookies", args{"browserContextId": b.id}).Wait(ctx, nil); err != nil {
		return err
	}
	calls := make([]*devtools.Call, len(d.session.Cookies))
	for i, c := range d.session.Cookies {
		calls[i] = b.instance.Send("Storage.setCookies", args{"browserContextId": b.id, "cookies": []args{c.parameters(b.origin)}})
	}
	for i, call := range calls {
		if err := call.Wait(ctx, nil); err != nil {
			return fmt.Errorf("the browser refuses the cookie %q: %w", d.session.Cookies[i].Name, err)
		}
	}
	return nil
}

func (c Cookie) parameters(origin string) args {
	p := args{"name": c.Name, "value": c.Value, "path": cmp.Or(c.Path, "/"), "httpOnly": c.HTTPOnly}
	if c.Secure || strings.HasPrefix(c.Name, "__Host-") || strings.HasPrefix(c.Name, "__Secure-") {
		p["secure"] = true
	}
	if c.Domain == "" {
		p["url"] = origin
	} else {
		p["domain"] = c.Domain
	}
	if c.Expires > 0 {
		p["expires"] = c.Expires
	}
	if c.SameSite != "" && (c.SameSite != "None" || c.Secure) {
		p["sameSite"] = c.SameSite
	}
	return p
}
