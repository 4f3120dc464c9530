package login

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rummage-test/rummage/internal/driver/chromium"
	"github.com/rummage-test/rummage/internal/hint"
	"github.com/rummage-test/rummage/internal/secret"
	"github.com/rummage-test/rummage/internal/textfile"
)

// maxSession is several times what a browser lets an origin keep in web storage.
const maxSession = 32 << 20

// A pass is all that a browser shows to be let in. It is never changed once made.
type pass struct {
	session   *chromium.Session
	headers   map[string]string
	basicAuth string
}

func (p pass) tab(target string) chromium.Tab {
	tab := chromium.Tab{Target: target, Session: p.session, Headers: p.headers}
	if user, password, ok := strings.Cut(p.basicAuth, ":"); ok {
		tab.BasicAuth = &chromium.BasicAuth{User: user, Password: password}
	}
	return tab
}

// with returns the pass with more cookies and headers for the target.
func (p pass) with(cookies, headers map[string]string) pass {
	p.headers = merged(p.headers, headers)
	if len(cookies) == 0 {
		return p
	}
	var session chromium.Session
	if p.session != nil {
		session = chromium.Session{Cookies: slices.Clone(p.session.Cookies), Origins: p.session.Origins}
	}
	for _, name := range slices.Sorted(maps.Keys(cookies)) {
		session.Cookies = append(session.Cookies, chromium.Cookie{Name: name, Value: cookies[name]})
	}
	p.session = &session
	return p
}

func readSession(path string) (*chromium.Session, error) {
	text, err := textfile.Read(path, maxSession)
	if err != nil {
		return nil, hint.Add(err, "Save a session with `rummage login URL`.")
	}
	session, err := parseSession(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return session, nil
}

// parseSession says where the text is wrong, but not what it holds.
func parseSession(text []byte) (*chromium.Session, error) {
	var session chromium.Session
	offset := int64(0)
	err := json.Unmarshal(text, &session)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		offset = syntax.Offset
	} else if misfit, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		offset = misfit.Offset
	}
	if err != nil || session.Cookies == nil && session.Origins == nil {
		line := 1 + bytes.Count(text[:min(offset, int64(len(text)))], []byte("\n"))
		return nil, fmt.Errorf(`line %d: this is not a storage state, which is JSON of the form {"cookies": [...], "origins": [...]}`, line)
	}
	return &session, nil
}

// withTokens returns a session with the values that its tokens have now, and
// whether any has changed. What else the app has stored since is left out, so
// that a restart still starts clean.
func withTokens(old, now *chromium.Session) (next *chromium.Session, changed bool) {
	next = &chromium.Session{Cookies: slices.Clone(old.Cookies), Origins: slices.Clone(old.Origins)}
	for i, was := range next.Cookies {
		for _, c := range now.Cookies {
			if c.Name == was.Name && (was.Domain == "" || c.Domain == was.Domain && c.Path == was.Path) && c.Value != was.Value && holdsToken(c.Name, c.Value) {
				next.Cookies[i], changed = c, true
			}
		}
	}
	update := func(items, current []chromium.Item) []chromium.Item {
		items = slices.Clone(items)
		for i, was := range items {
			for _, item := range current {
				if item.Name == was.Name && item.Value != was.Value && holdsToken(item.Name, item.Value) {
					items[i], changed = item, true
				}
			}
		}
		return items
	}
	for i := range next.Origins {
		o := &next.Origins[i]
		for _, current := range now.Origins {
			if current.Origin != o.Origin {
				continue
			}
			o.LocalStorage, o.SessionStorage = update(o.LocalStorage, current.LocalStorage), update(o.SessionStorage, current.SessionStorage)
			if holdsToken("", string(o.IndexedDB)) && !bytes.Equal(o.IndexedDB, current.IndexedDB) && holdsToken("", string(current.IndexedDB)) {
				o.IndexedDB, changed = current.IndexedDB, true
			}
		}
	}
	return next, changed
}

func holdsToken(name, value string) bool {
	return secret.LooksRandom(strings.Trim(value, `"`)) || strings.Contains(strings.ToLower(name+value), "token")
}
