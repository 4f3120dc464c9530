// Package secret holds a run's passwords and tokens, and takes them out of text.
package secret

import (
	"fmt"
	"sync"
)

// Mask stands where a secret was.
const Mask = "[redacted]"

// An app hands out a new session cookie at every restart. A thousand of them
// outlast any session that is still open, and keep a long run's memory flat.
const recentLimit = 1000

// A Vault maps the names that actions hold to secret values. It is safe for
// concurrent use. A nil Vault is empty, and can be read.
type Vault struct {
	mu      sync.RWMutex
	sources map[string]func() (string, error)
	known   map[string]bool // value: whether it stays for good
	recent  []string
	forms   index
}

// NewVault returns an empty vault.
func NewVault() *Vault {
	return &Vault{sources: map[string]func() (string, error){}, known: map[string]bool{}}
}

// Set stores a secret under a name.
func (v *Vault) Set(name, value string) {
	v.Hide(value)
	v.Func(name, func() (string, error) { return value, nil })
}

// Func stores a secret that is made anew for each use, such as a one-time code.
func (v *Vault) Func(name string, source func() (string, error)) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.sources[name] = source
}

// Value returns the named secret.
func (v *Vault) Value(name string) (string, error) {
	var source func() (string, error)
	if v != nil {
		v.mu.RLock()
		source = v.sources[name]
		v.mu.RUnlock()
	}
	if source == nil {
		return "", fmt.Errorf("the secret %q is not set: give the login that the run was made with", name)
	}
	value, err := source()
	if err != nil {
		return "", fmt.Errorf("cannot get the secret %q: %w", name, err)
	}
	v.HideRecent(value)
	return value, nil
}

// Hide makes Redact remove a value that has no name.
func (v *Vault) Hide(value string) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if _, ok := v.known[value]; !ok {
		v.forms.add(value)
	}
	v.known[value] = true
}

// HideRecent is Hide for short-lived values, of which only the latest are kept.
func (v *Vault) HideRecent(value string) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if _, ok := v.known[value]; ok {
		return
	}
	v.known[value] = false
	v.forms.add(value)
	if v.recent = append(v.recent, value); len(v.recent) == 2*recentLimit {
		v.forgetOldest()
	}
}

func (v *Vault) forgetOldest() {
	for _, value := range v.recent[:recentLimit] {
		if !v.known[value] {
			delete(v.known, value)
		}
	}
	v.recent = append(v.recent[:0], v.recent[recentLimit:]...)
	v.forms = index{}
	for value := range v.known {
		v.forms.add(value)
	}
}

// Redact replaces with Mask every secret, in any common encoding, and the tokens
// that URLs carry. A text that was cut short must end in "…", so that the start
// of a secret is recognised there.
func (v *Vault) Redact(text string) string {
	if v != nil {
		v.mu.RLock()
		text = v.forms.replace(text)
		v.mu.RUnlock()
	}
	return maskLayers(text, findTokens)
}
