package login

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/rummage-test/rummage/internal/guide"
)

// Settings says how to log in.
type Settings struct {
	Account `yaml:",inline"`
	// Accounts are dealt out to the workers in turn. Each takes what it leaves
	// out from the settings beside this list.
	Accounts []Account `yaml:"accounts,omitempty"`
	// URL is the login page, where the app's start does not lead to it.
	URL string `yaml:"url,omitempty"`
	// Hosts are other hosts that take part in logging in, such as an identity
	// provider. They are never explored.
	Hosts []string `yaml:"hosts,omitempty"`
	// Steps replace the search for the login form. A value may hold {user},
	// {password} and {totp}.
	Steps []guide.Step `yaml:"steps,omitempty"`
	// Check holds on the app's start page only while logged in. It replaces
	// Rummage's own judgement.
	Check guide.Condition `yaml:"check,omitempty"`

	// Dir is where a command runs.
	Dir string `yaml:"-"`
}

// An Account is one identity in the app.
type Account struct {
	// User is the name or mail address to log in with.
	User string `yaml:"user,omitempty"`
	// Password is best given as ${NAME}, from the environment.
	Password string `yaml:"password,omitempty"`
	// TOTP is the secret for one-time codes: base32, or an otpauth:// URL.
	TOTP string `yaml:"totp,omitempty"`
	// Command prints a session: a storage state as JSON, or lines of
	// "Header: value". It is run again when the session is lost.
	Command string `yaml:"command,omitempty"`
	// Session is a file saved by `rummage login`, or Playwright's storage state.
	Session string `yaml:"session,omitempty" config:"path"`
	// Cookies are set for the target, by name.
	Cookies map[string]string `yaml:"cookies,omitempty"`
	// Headers go with every request to the target.
	Headers map[string]string `yaml:"headers,omitempty"`
	// BasicAuth answers the target's HTTP authentication, as "user:password".
	BasicAuth string `yaml:"basic-auth,omitempty"`
}

// Validate checks the account.
func (a *Account) Validate() error {
	if a.BasicAuth != "" && !strings.Contains(a.BasicAuth, ":") {
		return errors.New("basic-auth must have the form user:password")
	}
	for name, value := range a.Headers {
		if !validHeader(name, value) {
			return fmt.Errorf("header %q has a character that HTTP does not allow", name)
		}
	}
	if a.TOTP != "" {
		_, err := parseTOTP(a.TOTP)
		return err
	}
	return nil
}

// Configured reports whether the run has a login of any kind. Headers and basic
// auth count, since the app may take its user from them.
func (s *Settings) Configured() bool {
	return !reflect.ValueOf(s.Account).IsZero() || len(s.Accounts) > 0 || len(s.Steps) > 0
}

// Users returns the names of the accounts, as far as they are known.
func (s *Settings) Users() []string {
	var users []string
	for _, a := range s.accounts() {
		basic, _, _ := strings.Cut(a.BasicAuth, ":")
		users = append(users, a.User, basic)
	}
	return slices.DeleteFunc(users, func(user string) bool { return user == "" })
}

// accounts returns at least one account, with the shared settings filled in.
func (s *Settings) accounts() []Account {
	if len(s.Accounts) == 0 {
		return []Account{s.Account}
	}
	accounts := slices.Clone(s.Accounts)
	for i := range accounts {
		a := &accounts[i]
		for own, shared := range map[*string]string{
			&a.User: s.User, &a.Password: s.Password, &a.TOTP: s.TOTP, &a.Command: s.Command, &a.Session: s.Session, &a.BasicAuth: s.BasicAuth,
		} {
			if *own == "" {
				*own = shared
			}
		}
		a.Cookies, a.Headers = merged(s.Cookies, a.Cookies), merged(s.Headers, a.Headers)
	}
	return accounts
}

func merged(base, over map[string]string) map[string]string {
	all := map[string]string{}
	maps.Copy(all, base)
	maps.Copy(all, over)
	return all
}
