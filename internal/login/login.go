// Package login gets a run's browsers logged in, and keeps them so. An account
// logs in once and its session is copied to every worker and replay, unless the
// app turns out not to allow that.
package login

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/rummage-test/rummage/internal/driver/chromium"
	"github.com/rummage-test/rummage/internal/driver/chromium/confine"
	"github.com/rummage-test/rummage/internal/guide"
	"github.com/rummage-test/rummage/internal/hint"
	"github.com/rummage-test/rummage/internal/secret"
	"github.com/rummage-test/rummage/ui"
)

// An Error means that the run cannot log in, and that trying again will not help.
type Error struct {
	// User is empty where the account has no name.
	User string
	Err  error
}

func (e *Error) Error() string {
	if e.User == "" {
		return "cannot log in: " + e.Err.Error()
	}
	return fmt.Sprintf("cannot log in as %s: %v", e.User, e.Err)
}

func (e *Error) Unwrap() error { return e.Err }

// A Login holds a run's accounts. It is safe for concurrent use.
type Login struct {
	settings Settings
	target   *url.URL
	vault    *secret.Vault
	// policy knows the target and the login hosts, and no host that is merely allowed.
	policy   *confine.Policy
	accounts []*account
	steps    []guide.Move
	shared   sync.Once
	// check is nil unless the config says how to tell that the run is logged in.
	check func(*ui.Observation) bool
}

// New checks the settings, reads the session files and puts the secrets in the
// vault. The target is the one that the user gave: no other gets credentials.
func New(s Settings, target string, vault *secret.Vault) (*Login, error) {
	u, err := url.Parse(target)
	if err != nil {
		return nil, fmt.Errorf("the target is not a URL: %w", err)
	}
	u.User = nil
	l := &Login{settings: s, target: u, vault: vault}
	if page, err := u.Parse(s.URL); err != nil {
		return nil, fmt.Errorf("login.url is not a URL: %w", err)
	} else if page.Host != u.Host {
		l.settings.Hosts = append(slices.Clone(s.Hosts), page.Host)
	} else if s.URL != "" {
		l.settings.URL = strings.TrimPrefix(page.String(), page.Scheme+"://"+page.Host)
	}
	if l.policy, err = confine.New(u.String(), confine.Rules{LoginHosts: l.Hosts()}); err != nil {
		return nil, err
	}
	for i, step := range s.Steps {
		move, err := step.Compile()
		if err != nil {
			return nil, fmt.Errorf("login.steps[%d]: %w", i, err)
		}
		l.steps = append(l.steps, move)
	}
	if s.Check != (guide.Condition{}) {
		if l.check, err = s.Check.Compile(); err != nil {
			return nil, fmt.Errorf("login.check: %w", err)
		}
	}
	for i, given := range s.accounts() {
		a, err := l.newAccount(i, given)
		if err != nil {
			return nil, err
		}
		l.accounts = append(l.accounts, a)
	}
	return l, nil
}

func (l *Login) newAccount(i int, given Account) (*account, error) {
	a := &account{Account: given, secretName: fmt.Sprintf("login.password.%d", i), turn: make(chan struct{}, 1)}
	a.fillsForm = a.Command == "" && (a.User != "" || a.Password != "" || len(l.steps) > 0)
	err := given.Validate()
	if err == nil && a.fillsForm && a.Password == "" && len(l.steps) == 0 {
		err = hint.Add(errors.New("no password was given"), "Set RUMMAGE_PASSWORD, or login.password in rummage.yaml.")
	}
	if err == nil && a.TOTP != "" {
		a.codes, err = parseTOTP(a.TOTP)
		l.vault.Hide(a.TOTP)
	}
	if err == nil && a.Session != "" {
		a.given.session, err = readSession(a.Session)
	}
	if err != nil {
		return nil, &Error{User: a.User, Err: err}
	}
	if a.Password != "" {
		l.vault.Set(a.secretName, a.Password)
	}
	if _, password, _ := strings.Cut(a.BasicAuth, ":"); password != "" {
		l.vault.Hide(password)
	}
	a.given.basicAuth = a.BasicAuth
	a.given = a.given.with(a.Cookies, a.Headers)
	return a, nil
}

// Hosts returns the hosts that the browser may visit while it logs in.
func (l *Login) Hosts() []string { return l.settings.Hosts }

// Selectors returns the CSS selectors that the driver must match.
func (l *Login) Selectors() []string {
	selectors := []string{l.settings.Check.Present, l.settings.Check.Absent}
	for _, step := range l.steps {
		selectors = append(selectors, step.Selector)
	}
	return slices.DeleteFunc(selectors, func(s string) bool { return s == "" })
}

// NewDriver returns a driver for a worker or a replay. It logs in as the
// worker's account at its first Restart, and again when the session is lost. Its
// Do returns an *Error when it cannot.
func (l *Login) NewDriver(ctx context.Context, browser *chromium.Browser, worker int) (ui.Driver, error) {
	d := &driver{login: l, browser: browser, account: l.accounts[max(worker, 0)%len(l.accounts)], innocent: map[string]bool{}}
	if err := d.present(ctx, d.account.given); err != nil {
		return nil, err
	}
	if !l.settings.Configured() {
		return d.Driver, nil
	}
	return d, nil
}

// hostOf returns the host of a location, which is empty on the target's origin.
func hostOf(location string) string {
	if !strings.HasPrefix(location, "http://") && !strings.HasPrefix(location, "https://") {
		return ""
	}
	_, rest, _ := strings.Cut(location, "://")
	if end := strings.IndexAny(rest, "/?#>"); end >= 0 {
		return rest[:end]
	}
	return rest
}

// onLoginHost reports whether a location is on a login host.
func (l *Login) onLoginHost(location string) bool {
	scheme, _, _ := strings.Cut(location, ":")
	host := hostOf(location)
	return host != "" && l.policy.Explores(&url.URL{Scheme: scheme, Host: host}, true)
}

// blockedHost returns a host that the login needed and was kept from, if any.
func (l *Login) blockedHost(out ui.Outcome) string {
	for i := range out.Events {
		e := &out.Events[i]
		if x := e.Exchange; e.Kind == ui.Blocked && x != nil && (x.Resource == "document" || x.Writes()) && !l.onLoginHost(x.URL) {
			return hostOf(x.URL)
		}
	}
	return ""
}
