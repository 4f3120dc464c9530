// Package confine decides which requests a browser may make.
package confine

import (
	"cmp"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

// Rules are the user's choices. An entry of Allow or LoginHosts is a host, a host
// and port, a URL, or "*." and a domain.
type Rules struct {
	Allow, LoginHosts []string
	Offline, ReadOnly bool
	// ByHand makes every host a login host.
	ByHand bool
}

// A Policy applies rules to the pages of one target.
type Policy struct {
	target            *url.URL
	allow, login      []pattern
	offline, readOnly bool
}

// A pattern with no port matches every port.
type pattern struct{ host, port string }

// New checks the target and the rules.
func New(target string, rules Rules) (*Policy, error) {
	u, err := url.Parse(target)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" {
		return nil, fmt.Errorf("the target must be an http or https URL, such as http://localhost:3000")
	}
	p := &Policy{target: u, offline: rules.Offline, readOnly: rules.ReadOnly}
	if p.allow, err = parsePatterns(rules.Allow); err != nil {
		return nil, err
	}
	if p.login, err = parsePatterns(rules.LoginHosts); rules.ByHand {
		p.login = []pattern{{host: "*"}}
	}
	return p, err
}

func parsePatterns(entries []string) ([]pattern, error) {
	var patterns []pattern
	for _, entry := range entries {
		text := strings.TrimSpace(entry)
		if !strings.Contains(text, "://") {
			text = "//" + text
		}
		u, err := url.Parse(text)
		if err != nil || strings.TrimPrefix(u.Hostname(), "*.") == "" || strings.ContainsAny(strings.TrimPrefix(u.Hostname(), "*."), "*;,<> ") {
			return nil, fmt.Errorf("%q is not a host: write it as example.com, example.com:8080 or *.example.com", entry)
		}
		patterns = append(patterns, pattern{hostOf(u), u.Port()})
	}
	return patterns, nil
}

func hostOf(u *url.URL) string { return strings.TrimSuffix(strings.ToLower(u.Hostname()), ".") }

func portOf(u *url.URL) string {
	if u.Scheme == "https" || u.Scheme == "wss" {
		return cmp.Or(u.Port(), "443")
	}
	return cmp.Or(u.Port(), "80")
}

func matches(patterns []pattern, u *url.URL) bool {
	host := hostOf(u)
	return slices.ContainsFunc(patterns, func(p pattern) bool {
		domain, wild := strings.CutPrefix(p.host, "*")
		return (p.port == "" || p.port == portOf(u)) && (host == p.host || wild && strings.HasSuffix(host, domain))
	})
}

// Origin returns a URL's origin as a browser writes it.
func Origin(u *url.URL) string {
	host := strings.ToLower(u.Host)
	if u.Scheme == "https" {
		return "https://" + strings.TrimSuffix(host, ":443")
	}
	return u.Scheme + "://" + strings.TrimSuffix(host, ":80")
}

// Target returns the target's URL.
func (p *Policy) Target() *url.URL { return p.target }

// IsTarget reports whether a URL has the target's origin.
func (p *Policy) IsTarget(u *url.URL) bool { return Origin(u) == Origin(p.target) }

// Explores reports whether a page at the URL is part of the app.
func (p *Policy) Explores(u *url.URL, loggingIn bool) bool {
	web := u.Scheme == "http" || u.Scheme == "https"
	return web && (p.IsTarget(u) || matches(p.allow, u) || loggingIn && matches(p.login, u))
}

// Owns reports whether a URL is served by the app or its API.
func (p *Policy) Owns(u *url.URL) bool {
	host := hostOf(u)
	return host == hostOf(p.target) || IsLoopback(host) || matches(p.allow, u)
}

// IsLoopback reports whether a host name always means this machine.
func IsLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return host == "localhost" || strings.HasSuffix(host, ".localhost") || err == nil && address.Unmap().IsLoopback()
}

var sharedAddresses = netip.MustParsePrefix("100.64.0.0/10")

// IsPrivate reports whether an address belongs to a network that is not public.
func IsPrivate(address netip.Addr) bool {
	a := address.Unmap()
	return a.IsPrivate() || a.IsLinkLocalUnicast() || a.IsMulticast() || a.IsUnspecified() || a.IsLoopback() || sharedAddresses.Contains(a)
}

// A Request is what the policy judges.
type Request struct {
	URL    *url.URL
	Method string
	// Page marks the document of a tab or a pop-up.
	Page      bool
	LoggingIn bool
}

// The reasons for a refusal that need no host.
const (
	ReadOnly = "a write, and the run is --read-only"
	Private  = "a private address that was not named"
)

// Judge returns why a request is refused, or "". With resolve set, the request may
// go ahead only if its host has no private address.
func (p *Policy) Judge(r Request) (reason string, resolve bool) {
	u := r.URL
	socket := u.Scheme == "ws" || u.Scheme == "wss"
	writes := r.Method != "GET" && r.Method != "HEAD" && r.Method != "OPTIONS"
	switch {
	case u.Scheme == "data" || u.Scheme == "blob" || u.Scheme == "about":
		return "", false
	case !socket && u.Scheme != "http" && u.Scheme != "https":
		return "not a web address", false
	case r.Page && !p.Explores(u, r.LoggingIn):
		return WithRemedy("a page outside the app", u), false
	case writes && p.readOnly && !r.LoggingIn:
		return ReadOnly, false
	case p.Owns(u) || r.LoggingIn && matches(p.login, u):
		return "", false
	case socket:
		return WithRemedy("a WebSocket to a host that was not named", u), false
	case writes:
		return WithRemedy("a write to a host that was not named", u), false
	case p.offline:
		return WithRemedy("an outside host, and the run is --offline", u), false
	}
	address, err := netip.ParseAddr(hostOf(u))
	if err == nil && IsPrivate(address) {
		return WithRemedy(Private, u), false
	}
	return "", err != nil
}

// WithRemedy adds to a reason the flag that lifts it.
func WithRemedy(reason string, u *url.URL) string {
	return fmt.Sprintf("%s; --allow %s permits it", reason, u.Host)
}

// Direct returns, as a proxy bypass list, the hosts that take WebSockets and that
// stay reachable offline.
func (p *Policy) Direct() string {
	// The first entry takes back the browser's own exceptions, which include link-local addresses.
	list := []string{"<-loopback>", "localhost", "*.localhost", "127.0.0.0/8", "[::1]"}
	for _, named := range slices.Concat([]pattern{{host: hostOf(p.target)}}, p.allow, p.login) {
		list = append(list, strings.TrimSuffix(net.JoinHostPort(named.host, named.port), ":"))
	}
	return strings.Join(list, ";")
}
