package guide

import (
	"fmt"
	"slices"
)

// Settings is the part of the config that guides exploring.
type Settings struct {
	Filters []Filter         `yaml:"filters,omitempty" jsonschema_description:"Controls that are never used."`
	Actions []Custom         `yaml:"actions,omitempty" jsonschema_description:"Actions to add to those that Rummage finds, or to force."`
	Forms   []Form           `yaml:"forms,omitempty" jsonschema_description:"Forms to send with the given values."`
	Values  map[string]OneOf `yaml:"values,omitempty" jsonschema_description:"Valid values, by a field's label, name, id or selector."`
	Permit  []string         `yaml:"permit,omitempty" jsonschema:"enum=logout,enum=account" jsonschema_description:"Lets Rummage log out, or change and delete the account that it runs as."`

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
	PermitLogout  = "logout"
	PermitAccount = "account"
)

// OneOf is the values that a field may get. The config may give a single one
// without a list.
type OneOf []string

// UnmarshalYAML reads a value or a list of values.
func (o *OneOf) UnmarshalYAML(unmarshal func(any) error) error {
	var list []string
	if unmarshal(&list) == nil {
		*o = list
		return nil
	}
	*o = OneOf{""}
	return unmarshal(&(*o)[0])
}

// A Filter keeps Rummage from the controls that match all that it names.
type Filter struct {
	Text     string    `yaml:"text,omitempty" jsonschema_description:"Part of the control's label, or a /regular expression/."`
	Selector string    `yaml:"selector,omitempty" jsonschema_description:"A CSS selector for the control or something around it."`
	URL      string    `yaml:"url,omitempty" jsonschema_description:"Part of the URL that a link or form leads to; * stands for anything."`
	When     Condition `yaml:"when,omitempty"`
}

// A Condition holds when all that it names is true. An empty one always holds.
type Condition struct {
	URL     string `yaml:"url,omitempty" jsonschema_description:"Part of the page's URL; * stands for anything."`
	Text    string `yaml:"text,omitempty" jsonschema_description:"Part of the title, a heading or a control's label, or a /regular expression/."`
	Present string `yaml:"present,omitempty" jsonschema_description:"A CSS selector that matches something visible."`
	Absent  string `yaml:"absent,omitempty" jsonschema_description:"A CSS selector that matches nothing visible."`
}

// A Step is one action, as the config writes it.
type Step struct {
	Do       string `yaml:"do,omitempty" jsonschema:"enum=click,enum=doubleclick,enum=rightclick,enum=hover,enum=press,enum=type,enum=select,enum=check,enum=open,enum=back,enum=reload" jsonschema_description:"What to do. The default is click."`
	Text     string `yaml:"text,omitempty" jsonschema_description:"The control's name, part of its label, or a /regular expression/."`
	Selector string `yaml:"selector,omitempty" jsonschema_description:"A CSS selector for the control or something around it."`
	Value    string `yaml:"value,omitempty" jsonschema_description:"The text to type, option to select, key to press or URL to open."`
}

// A Custom is an action that the user adds.
type Custom struct {
	Name   string `yaml:"name,omitempty"`
	Step   `yaml:",inline"`
	When   Condition `yaml:"when,omitempty"`
	Forced bool      `yaml:"forced,omitempty" jsonschema_description:"Do this before anything else whenever it applies."`
}

// A Form is a form with given values. Its other fields are left as they are.
type Form struct {
	Name   string            `yaml:"name,omitempty"`
	Fields map[string]string `yaml:"fields" jsonschema_description:"Values by a field's label, name, id or selector."`
	Submit string            `yaml:"submit,omitempty" jsonschema_description:"The label or selector of the button. The default is the form's first."`
	Wrong  bool              `yaml:"wrong,omitempty" jsonschema_description:"The app is expected to refuse these values."`
	When   Condition         `yaml:"when,omitempty"`
	Forced bool              `yaml:"forced,omitempty" jsonschema_description:"Send it before anything else whenever it shows."`
}

// A SettingError says which setting is wrong.
type SettingError struct {
	// Path is the setting's place in the config, such as "filters[2]".
	Path string
	Err  error
}

func (e *SettingError) Error() string { return e.Path + ": " + e.Err.Error() }

func (e *SettingError) Unwrap() error { return e.Err }

func wrongSetting(list string, i int, err error) error {
	return &SettingError{Path: fmt.Sprintf("%s[%d]", list, i), Err: err}
}

func (s *Settings) permits(what string) bool { return slices.Contains(s.Permit, what) }
