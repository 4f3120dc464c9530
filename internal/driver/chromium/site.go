package chromium

import (
	"encoding/base64"
	"net/url"
	"strings"
	"sync/atomic"

	"github.com/rummage-test/rummage/internal/coverage/v8"
	"github.com/rummage-test/rummage/internal/driver/chromium/confine"
	"github.com/rummage-test/rummage/internal/phrase"
	"github.com/rummage-test/rummage/internal/secret"
)

// A Tab says which app a driver works on, and as whom.
type Tab struct {
	Target string
	// Session is what Restart restores. It may be nil.
	Session *Session
	// Headers and BasicAuth are sent to the target's origin, and nowhere else.
	Headers   map[string]string
	BasicAuth *BasicAuth
}

// BasicAuth is a login for HTTP authentication.
type BasicAuth struct{ User, Password string }

// A site is what stays the same about a driver's app from one browser context to the next.
type site struct {
	browser *Browser
	options *Options
	policy  *confine.Policy
	// start is the target's URL without credentials.
	start     string
	origin    string
	headers   map[string]string
	basicAuth *BasicAuth
	portless  *strings.Replacer
	loggingIn atomic.Bool
	assets    assetCache
	// measured has the scripts whose lines have been listed. It is nil unless code is measured.
	measured map[*v8.Script]bool
}

func newSite(b *Browser, tab Tab) (*site, error) {
	o := &b.options
	policy, err := confine.New(tab.Target, confine.Rules{Allow: o.Allow, LoginHosts: o.LoginHosts, Offline: o.Offline, ReadOnly: o.ReadOnly, ByHand: o.ByHand})
	if err != nil {
		return nil, err
	}
	u := *policy.Target()
	s := &site{browser: b, options: o, policy: policy, origin: confine.Origin(&u), headers: map[string]string{}, basicAuth: tab.BasicAuth}
	if password, ok := u.User.Password(); ok && s.basicAuth == nil {
		s.basicAuth = &BasicAuth{u.User.Username(), password}
	}
	u.User = nil
	s.start = u.String()
	host := strings.ToLower(u.Host)
	bare := strings.TrimSuffix(host, ":"+u.Port())
	s.portless = strings.NewReplacer(host, bare, url.QueryEscape(host), bare)
	if s.basicAuth != nil {
		o.Vault.Hide(s.basicAuth.Password)
		s.headers["authorization"] = "Basic " + base64.StdEncoding.EncodeToString([]byte(s.basicAuth.User+":"+s.basicAuth.Password))
	}
	for name, value := range tab.Headers {
		s.headers[strings.ToLower(name)] = value
	}
	for name, value := range s.headers {
		if token := lastWord(value); isCredential(name) || secret.LooksRandom(token) {
			o.Vault.Hide(token)
		}
	}
	return s, nil
}

// lastWord returns a header's value without a scheme such as "Bearer".
func lastWord(value string) string { return value[strings.LastIndexByte(value, ' ')+1:] }

func isCredential(header string) bool {
	name := strings.ToLower(header)
	return strings.HasSuffix(name, "authorization") || strings.HasSuffix(name, "token") || strings.HasSuffix(name, "api-key") || strings.HasSuffix(name, "secret")
}

// clean makes text from the app fit to be stored: no secret, and no port of the target.
func (s *site) clean(text string) string {
	if text == "" {
		return ""
	}
	text = s.options.Vault.Redact(text)
	if strings.Contains(text, ":") || strings.Contains(text, "%3A") {
		text = s.portless.Replace(text)
	}
	return text
}

// location returns a URL in the form of ui.Observation.Location.
func (s *site) location(address string) string {
	if rest, ok := strings.CutPrefix(address, s.origin); ok && strings.HasPrefix(rest, "/") && !strings.HasPrefix(rest, "//") {
		return phrase.Cut(s.clean(rest), longestLocation)
	}
	if scheme, _, _ := strings.Cut(address, ":"); scheme == "data" || scheme == "blob" {
		return scheme + ":"
	}
	return phrase.Cut(s.options.Vault.Redact(address), longestLocation)
}

// Servers refuse addresses much longer than this.
const longestLocation = 4096

// foreign reports whether a URL is served by someone other than the app.
func (s *site) foreign(address string) bool {
	if strings.HasPrefix(address, s.origin+"/") {
		return false
	}
	u, err := parseAddress(strings.TrimPrefix(address, "blob:"))
	return err == nil && u.Host != "" && (strings.HasPrefix(u.Scheme, "http") || strings.HasPrefix(u.Scheme, "ws")) && !s.policy.Owns(u)
}

// explores reports whether a document at the URL is part of the app.
func (s *site) explores(address string) bool {
	if strings.HasPrefix(address, s.origin+"/") || strings.HasPrefix(address, "about:") {
		return true
	}
	u, err := parseAddress(strings.TrimPrefix(address, "blob:"))
	return err == nil && s.policy.Explores(u, s.loggingIn.Load())
}

// parseAddress reads the origin of a URL that the browser wrote. The rest may hold
// what net/url refuses, such as a lone percent sign.
func parseAddress(address string) (*url.URL, error) {
	scheme, rest, ok := strings.Cut(address, "://")
	if !ok || strings.Contains(scheme, ":") {
		scheme, _, _ = strings.Cut(address, ":")
		return &url.URL{Scheme: scheme}, nil
	}
	if end := strings.IndexAny(rest, "/?#"); end >= 0 {
		rest = rest[:end]
	}
	return url.Parse(scheme + "://" + rest[strings.LastIndexByte(rest, '@')+1:])
}
