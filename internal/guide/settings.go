package guide

import (
	"fmt"
	"slices"
)

// Settings is the part of the config that guides exploring.
type Settings struct {
	// Filters are controls that are never used.
	Filters []Filter `yaml:"filters,omitempty"`
	// Actions are actions to add to those that Rummage finds, or to force.
	Actions []Custom `yaml:"custom-actions,omitempty"`
	// Forms are forms to send with the given values.
	Forms []Form `yaml:"forms,omitempty"`
	// Values are valid values, by a field's label, name, id or selector.
	Values map[string][]string `yaml:"values,omitempty"`
	// Permit lets Rummage log out (logout), change and delete the account that it runs as (account), or switch the app's language (language).
	Permit []string `yaml:"permit,omitempty" jsonschema:"enum=logout,enum=account,enum=language"`

	// SignedIn is set if the run has a login of any kind, and Accounts holds the
	// user names that are known.
	SignedIn bool     `yaml:"-"`
	Accounts []string `yaml:"-"`
	// Vault keeps those of the given values that are secret.
	Vault Vault `yaml:"-"`
}

// A Vault holds secrets by name.
type Vault interface {
	Set(name, value string)
	Redact(text string) string
}

// The values of Settings.Permit.
const (
	PermitLogout   = "logout"
	PermitAccount  = "account"
	PermitLanguage = "language"
)

// A Filter keeps Rummage from the controls that match all that it names.
type Filter struct {
	// Text is part of the control's label, or a /regular expression/.
	Text string `yaml:"text,omitempty"`
	// Selector is a CSS selector for the control or something around it.
	Selector string `yaml:"selector,omitempty"`
	// URL is part of the URL that a link or form leads to; * stands for anything.
	URL  string    `yaml:"url,omitempty"`
	When Condition `yaml:"when,omitempty"`
}

// A Condition holds when all that it names is true. An empty one always holds.
type Condition struct {
	// URL is part of the page's URL; * stands for anything.
	URL string `yaml:"url,omitempty"`
	// Text is part of the title, a heading or a control's label, or a /regular expression/.
	Text string `yaml:"text,omitempty"`
	// Present is a CSS selector that matches something visible.
	Present string `yaml:"present,omitempty"`
	// Absent is a CSS selector that matches nothing visible.
	Absent string `yaml:"absent,omitempty"`
}

// A Step is one action, as the config writes it.
type Step struct {
	// Do is what to do. The default is click.
	Do string `yaml:"do,omitempty" jsonschema:"enum=click,enum=doubleclick,enum=rightclick,enum=hover,enum=press,enum=type,enum=select,enum=check,enum=open,enum=back,enum=reload"`
	// Text is the control's name, part of its label, or a /regular expression/.
	Text string `yaml:"text,omitempty"`
	// Selector is a CSS selector for the control or something around it.
	Selector string `yaml:"selector,omitempty"`
	// Value is the text to type, option to select, key to press or URL to open.
	Value string `yaml:"value,omitempty"`
}

// A Custom is an action that the user adds.
type Custom struct {
	Name string `yaml:"name,omitempty"`
	Step `yaml:",inline"`
	When Condition `yaml:"when,omitempty"`
	// Forced puts it before any other action, whenever it applies.
	Forced bool `yaml:"forced,omitempty"`
}

// A Form is a form with given values. Its other fields are left as they are.
type Form struct {
	Name string `yaml:"name,omitempty"`
	// Fields are values by a field's label, name, id or selector.
	Fields map[string]string `yaml:"fields"`
	// Submit is the label or selector of the button. The default is the form's first.
	Submit string `yaml:"submit,omitempty"`
	// Wrong says that the app is expected to refuse these values.
	Wrong bool      `yaml:"wrong,omitempty"`
	When  Condition `yaml:"when,omitempty"`
	// Forced puts it before any other action, whenever it applies.
	Forced bool `yaml:"forced,omitempty"`
}

// Validate checks what no entry checks by itself.
func (s *Settings) Validate() error {
	for _, permit := range s.Permit {
		if permit != PermitLogout && permit != PermitAccount && permit != PermitLanguage {
			return fmt.Errorf("cannot permit %q: use %s, %s or %s", permit, PermitLogout, PermitAccount, PermitLanguage)
		}
	}
	return nil
}

// Validate checks the filter.
func (f Filter) Validate() error {
	_, err := f.compile()
	return err
}

// Validate checks the step.
func (s Step) Validate() error {
	_, err := s.Compile()
	return err
}

// Validate checks the action.
func (c Custom) Validate() error { return new(Guide).addCustom(0, c) }

// Validate checks the form.
func (f Form) Validate() error { return new(Guide).addForm(0, f) }

func (s *Settings) permits(what string) bool { return slices.Contains(s.Permit, what) }
