package rummage

import (
	"cmp"
	"errors"
	"net/url"
	"strings"

	"github.com/rummage-test/rummage/internal/app"
	"github.com/rummage-test/rummage/internal/hint"
	"github.com/rummage-test/rummage/internal/secret"
)

// targets returns the address of each instance.
func (o *Options) targets() []string {
	if o.isDesktop() {
		return []string{app.DesktopTarget(o.Desktop.Command)}
	}
	var targets []string
	for _, target := range append([]string{o.Target}, o.Targets...) {
		if target != "" {
			targets = append(targets, app.Complete(target))
		}
	}
	return targets
}

func (o *Options) validateTargets() error {
	if o.isDesktop() {
		return nil
	}
	key := "target"
	if len(o.Targets) > 0 {
		if key = "targets"; o.Target != "" {
			return invalid(key, hint.Add(errors.New("there is a target as well"), "Keep one of the two."))
		}
	}
	for _, target := range o.targets() {
		if _, err := app.ParseTarget(target); err != nil {
			return invalid(key, err)
		}
		if strings.Contains(target, app.PortPlaceholder) && (len(o.Targets) > 1 || !strings.Contains(o.Start, app.PortPlaceholder)) {
			return invalid(key, hint.Add(errors.New("nothing serves "+app.PortPlaceholder),
				"Give one target, and a `start:` command that takes %s too.", app.PortPlaceholder))
		}
	}
	return nil
}

// targetLike returns the options' target, unless it speaks another protocol than recorded.
func (o *Options) targetLike(recorded string) string {
	protocol := func(target string) string {
		scheme, _, _ := strings.Cut(strings.ToLower(app.Complete(target)), "://")
		return cmp.Or(map[string]string{"https": "http", "wss": "ws", "tls": "tcp"}[scheme], scheme)
	}
	if targets := o.targets(); len(targets) > 0 && !o.isDesktop() && protocol(targets[0]) == protocol(recorded) {
		return targets[0]
	}
	return ""
}

// takeCredentials moves a name and password in a target's URL to the login, and
// hides the URL's tokens wherever else the app shows them.
func (o *Options) takeCredentials(vault *secret.Vault) {
	targets := o.targets()
	for i, target := range targets {
		u, err := app.ParseTarget(target)
		if err != nil {
			continue
		}
		parameters, _ := url.ParseQuery(u.RawQuery + "&" + u.Fragment) // It keeps those that it can read.
		for name, values := range parameters {
			if pair := "?" + name + "=" + url.QueryEscape(values[0]); vault.Redact(pair) != pair && secret.LooksRandom(values[0]) {
				vault.Hide(values[0])
			}
		}
		if u.User == nil {
			continue
		}
		password, _ := u.User.Password()
		o.Login.BasicAuth = u.User.Username() + ":" + password
		scheme, rest, _ := strings.Cut(target, "://")
		authority := rest[:strings.IndexAny(rest+"/", "/?#")]
		targets[i] = scheme + "://" + rest[strings.LastIndex(authority, "@")+1:]
	}
	o.Target, o.Targets = "", targets
}
