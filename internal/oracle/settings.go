package oracle

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/dop251/goja/parser"

	"github.com/rummage-test/rummage/extend"
	"github.com/rummage-test/rummage/internal/textfile"
)

// Settings are the config's `oracles:` section.
type Settings struct {
	// Off names default oracles to switch off, or holds "all".
	Off []string `yaml:"off,omitempty"`
	// Patterns are regular expressions for text that no page may show.
	Patterns   []string         `yaml:"patterns,omitempty"`
	Always     []AlwaysRule     `yaml:"always,omitempty"`
	Relations  []RelationRule   `yaml:"relations,omitempty"`
	Eventually []EventuallyRule `yaml:"eventually,omitempty"`
	// Slow is the longest that the app may take to answer a request.
	Slow time.Duration `yaml:"slow,omitempty"`
	// Axe is the path of a copy of axe.min.js.
	Axe    string       `yaml:"axe,omitempty" config:"path"`
	Ignore []IgnoreRule `yaml:"ignore,omitempty"`
}

// An AlwaysRule is a JavaScript expression that must be true after every step.
type AlwaysRule struct {
	Name string `yaml:"name"`
	// On is a regular expression for the locations where the rule applies.
	On    string `yaml:"on,omitempty"`
	Check string `yaml:"check"`
}

// A RelationRule compares a value before an action with the same value after it.
type RelationRule struct {
	Name string `yaml:"name"`
	// Action is a regular expression for the label of the control acted on.
	Action string `yaml:"action,omitempty"`
	// Value is a JavaScript expression with a JSON value.
	Value string `yaml:"value"`
	// Check is a JavaScript expression over `before` and `after`.
	Check string `yaml:"check"`
}

// An EventuallyRule says that once When is true, Then must become true Within a time.
type EventuallyRule struct {
	Name   string        `yaml:"name"`
	When   string        `yaml:"when"`
	Then   string        `yaml:"then"`
	Within time.Duration `yaml:"within"`
}

// An IgnoreRule drops the faults that match all of its parts.
type IgnoreRule struct {
	ID     string `yaml:"id,omitempty"`
	Oracle string `yaml:"oracle,omitempty"`
	// Message and URL are regular expressions. URL is tried on the page and on the failed request.
	Message string `yaml:"message,omitempty"`
	URL     string `yaml:"url,omitempty"`
	Reason  string `yaml:"reason"`
}

// A Set is checked settings. It is safe for concurrent use.
type Set struct {
	settings Settings
	extra    []func() extend.Oracle
	off      map[string]bool
	patterns []*regexp.Regexp
	// compiled holds the regular expressions of the rules by their text.
	compiled map[string]*regexp.Regexp
	axe      string
	// echoes holds the typed texts that look like faults. Any worker may meet them.
	echoes sync.Map

	mu sync.Mutex
	// entries counts the steps that had each entry of a log.
	entries map[string]int
}

// axe.js is about 1.3 MB before it is minified.
const maxAxeSize = 8 << 20

// New checks the settings. Extra oracles run after the built-in ones.
func New(settings Settings, extra ...func() extend.Oracle) (*Set, error) {
	s := &Set{settings: settings, extra: extra, off: map[string]bool{}, entries: map[string]int{}, compiled: map[string]*regexp.Regexp{}}
	problems := []error{s.switchOff(), s.checkRules(), s.checkIgnores()}
	for i, text := range settings.Patterns {
		err := s.compile(fmt.Sprintf("patterns[%d]", i), text)
		if err == nil && s.compiled[text].MatchString("") {
			err = fmt.Errorf("oracles.patterns[%d]: %q matches every page; make it require some text", i, text)
		}
		problems = append(problems, err)
		s.patterns = append(s.patterns, s.compiled[text])
	}
	if settings.Slow < 0 {
		problems = append(problems, errors.New("oracles.slow is negative; give a time such as 2s"))
	}
	if settings.Axe != "" {
		source, err := textfile.Read(settings.Axe, maxAxeSize)
		if err != nil {
			problems = append(problems, fmt.Errorf("oracles.axe: %w; point it at axe.min.js from the npm package axe-core", err))
		}
		s.axe = string(source)
	}
	if err := errors.Join(problems...); err != nil {
		return nil, err
	}
	return s, nil
}

// Validate reports what New would.
func (s Settings) Validate() error {
	_, err := New(s)
	return err
}

// Watches reports whether the set has the built-in oracle or the rule that gives
// faults like this one, so that not seeing one means something.
func (s *Set) Watches(oracle, signature string) bool {
	is := func(name string) bool { return signature == sign(oracle, name) }
	switch oracle {
	case Pattern:
		return slices.ContainsFunc(s.settings.Patterns, func(p string) bool { return strings.HasPrefix(signature, sign(oracle, p)) })
	case Always:
		return slices.ContainsFunc(s.settings.Always, func(r AlwaysRule) bool { return is(r.Name) })
	case Relation:
		return slices.ContainsFunc(s.settings.Relations, func(r RelationRule) bool { return is(r.Name) })
	case Eventually:
		return slices.ContainsFunc(s.settings.Eventually, func(r EventuallyRule) bool { return is(r.Name) })
	case Slow:
		return s.settings.Slow > 0
	case Accessibility:
		return s.axe != ""
	}
	return slices.Contains(Defaults, oracle) && !s.off[oracle] || !slices.Contains(Defaults, oracle) && len(s.extra) > 0
}

func (s *Set) switchOff() error {
	for _, name := range s.settings.Off {
		name = strings.ToLower(name)
		if name != "all" && !slices.Contains(Defaults, name) {
			return fmt.Errorf("oracles.off: there is no oracle %q; choose from all, %s", name, strings.Join(Defaults, ", "))
		}
		for _, oracle := range Defaults {
			s.off[oracle] = s.off[oracle] || name == oracle || name == "all"
		}
	}
	return nil
}

func (s *Set) checkRules() error {
	var problems []error
	for i, r := range s.settings.Always {
		at := fmt.Sprintf("always[%d]", i)
		problems = append(problems, named(at, r.Name), s.compile(at+".on", r.On), parse(at+".check", r.Check))
	}
	for i, r := range s.settings.Relations {
		at := fmt.Sprintf("relations[%d]", i)
		problems = append(problems, named(at, r.Name), s.compile(at+".action", r.Action), parse(at+".value", r.Value), parse(at+".check", r.Check))
	}
	for i, r := range s.settings.Eventually {
		at := fmt.Sprintf("eventually[%d]", i)
		problems = append(problems, named(at, r.Name), parse(at+".when", r.When), parse(at+".then", r.Then))
		if r.Within <= 0 {
			problems = append(problems, fmt.Errorf("oracles.%s needs `within`, a time such as 5s", at))
		}
	}
	return errors.Join(problems...)
}

func (s *Set) checkIgnores() error {
	var problems []error
	for i, r := range s.settings.Ignore {
		at := fmt.Sprintf("ignore[%d]", i)
		problems = append(problems, s.compile(at+".message", r.Message), s.compile(at+".url", r.URL))
		if strings.TrimSpace(r.Reason) == "" {
			problems = append(problems, fmt.Errorf("oracles.%s needs a `reason`, so that the next reader knows whether it still holds", at))
		}
		if r.ID+r.Oracle+r.Message+r.URL == "" {
			problems = append(problems, fmt.Errorf("oracles.%s would ignore everything; give an id, oracle, message or url", at))
		}
	}
	return errors.Join(problems...)
}

func (s *Set) compile(at, text string) error {
	re, err := regexp.Compile(text)
	if err != nil {
		return fmt.Errorf("oracles.%s is not a regular expression: %w", at, err)
	}
	s.compiled[text] = re
	return nil
}

func named(at, name string) error {
	if strings.TrimSpace(name) == "" {
		return fmt.Errorf("oracles.%s needs a `name`, which its findings are reported under", at)
	}
	return nil
}

// enclosed makes a user's expression safe to put inside another.
func enclosed(expression string) string {
	return "(" + strings.TrimRight(expression, "; \t\r\n") + "\n)"
}

func parse(at, expression string) error {
	if strings.TrimSpace(expression) == "" {
		return fmt.Errorf("oracles.%s is missing; give a JavaScript expression", at)
	}
	if _, err := parser.ParseFile(nil, "", enclosed(expression), 0, parser.WithDisableSourceMaps); err != nil {
		return fmt.Errorf("oracles.%s is not a JavaScript expression: %w", at, err)
	}
	return nil
}

func (s *Set) ignores(f extend.Fault, step extend.Step) bool {
	return slices.ContainsFunc(s.settings.Ignore, func(r IgnoreRule) bool {
		url := s.compiled[r.URL]
		return (r.ID == "" || strings.EqualFold(r.ID, ID(f.Signature))) && (r.Oracle == "" || strings.EqualFold(r.Oracle, f.Oracle)) &&
			s.compiled[r.Message].MatchString(f.Message) &&
			(url.MatchString(step.After.Observation.Location) || f.Event != nil && f.Event.Exchange != nil && url.MatchString(f.Event.Exchange.URL))
	})
}
