package guide

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/rummage-test/rummage/internal/input"
	"github.com/rummage-test/rummage/ui"
)

// textPattern compiles part of a label, or a /regular expression/. Both ignore
// letter case. It returns nil for no pattern.
func textPattern(s string) (*regexp.Regexp, error) {
	if s == "" {
		return nil, nil
	}
	source := regexp.QuoteMeta(strings.Join(strings.Fields(s), " "))
	if len(s) > 2 && s[0] == '/' && s[len(s)-1] == '/' {
		source = s[1 : len(s)-1]
	}
	re, err := regexp.Compile("(?i)" + source)
	if err != nil {
		return nil, fmt.Errorf("text %s is not a regular expression: %w", s, err)
	}
	return re, nil
}

var origin = regexp.MustCompile(`^(?i)https?://[^/?#*]+`)

// urlPattern compiles part of a location, in which * stands for anything.
// Locations on the target have no origin, so a whole URL matches without its own.
func urlPattern(s string) *regexp.Regexp {
	if s == "" {
		return nil
	}
	quote := func(s string) string { return strings.ReplaceAll(regexp.QuoteMeta(s), `\*`, ".*") }
	source := quote(s)
	if host := origin.FindString(s); host != "" && len(s) > len(host)+1 {
		source = "^(" + quote(host) + ")?" + quote(s[len(host):])
	}
	return regexp.MustCompile("(?i)" + strings.ToValidUTF8(source, "."))
}

type condition struct {
	Condition
	url, text *regexp.Regexp
}

func (c Condition) compile() (condition, error) {
	text, err := textPattern(c.Text)
	return condition{Condition: c, url: urlPattern(c.URL), text: text}, err
}

func (c *condition) holds(obs *ui.Observation) bool {
	switch {
	case c.url != nil && !c.url.MatchString(obs.Location),
		c.Present != "" && !slices.Contains(obs.Present, c.Present),
		c.Absent != "" && slices.Contains(obs.Present, c.Absent):
		return false
	}
	return c.text == nil || c.text.MatchString(obs.Title) || slices.ContainsFunc(obs.Headings, c.text.MatchString) ||
		slices.ContainsFunc(obs.Widgets, func(w ui.Widget) bool { return c.text.MatchString(w.Label) })
}

// Compile returns the test for the condition.
func (c Condition) Compile() (func(*ui.Observation) bool, error) {
	compiled, err := c.compile()
	return compiled.holds, err
}

type filter struct {
	Filter
	reason    string
	text, url *regexp.Regexp
	when      condition
}

func (f Filter) compile() (filter, error) {
	if f.Text == "" && f.Selector == "" && f.URL == "" {
		return filter{}, errors.New("a filter needs `text`, `selector` or `url`")
	}
	text, textErr := textPattern(f.Text)
	when, whenErr := f.When.compile()
	reason := "filtered by the config: " + strings.Join(strings.Fields(f.Text+" "+f.Selector+" "+f.URL), " ")
	return filter{Filter: f, reason: reason, text: text, url: urlPattern(f.URL), when: when}, errors.Join(textErr, whenErr)
}

func (f *filter) matches(obs *ui.Observation, w *ui.Widget) bool {
	if f.text != nil && !f.text.MatchString(w.Label) || f.Selector != "" && !slices.Contains(w.Matches, f.Selector) {
		return false
	}
	link := destination(obs, w)
	return f.url == nil || link != "" && f.url.MatchString(link)
}

// destination is where a link leads, or where the form that a widget fills or sends is sent.
func destination(obs *ui.Observation, w *ui.Widget) string {
	if w.Link == "" && w.Form > 0 && (w.Submits || input.Takes(w)) {
		return obs.Forms[w.Form-1].Link
	}
	return w.Link
}

// A Move is a Step that has been checked and is ready for use.
type Move struct {
	Step
	verb ui.Verb
	text *regexp.Regexp
	// Secret, if set, names the secret that is typed in place of Value.
	Secret string
}

// Compile checks the step.
func (s Step) Compile() (Move, error) {
	m := Move{Step: s, verb: ui.Verb(strings.ToLower(s.Do))}
	if s.Do == "" {
		m.verb = ui.Click
	}
	switch m.verb {
	case ui.Click, ui.DoubleClick, ui.RightClick, ui.Hover, ui.Type, ui.Select, ui.Check:
		if !m.aimed() {
			return m, fmt.Errorf("%s needs `text` or `selector` to name a control", m.verb)
		}
	case ui.Open, ui.Back, ui.Reload:
		if m.aimed() {
			return m, fmt.Errorf("%s takes no `text` or `selector`; put a condition under `when`", m.verb)
		}
	case ui.Press:
	default:
		return m, fmt.Errorf("cannot do %q: use click, doubleclick, rightclick, hover, press, type, select, check, open, back or reload", s.Do)
	}
	if s.Value == "" && (m.verb == ui.Open || m.verb == ui.Press || m.verb == ui.Select) {
		return m, fmt.Errorf("%s needs a `value`", m.verb)
	}
	var err error
	m.text, err = textPattern(s.Text)
	return m, err
}

func (m *Move) aimed() bool { return m.Text != "" || m.Selector != "" }

func (m *Move) sets() bool { return m.verb == ui.Type || m.verb == ui.Select || m.verb == ui.Check }

// String describes the move, without its value.
func (m *Move) String() string {
	return strings.Join(strings.Fields(string(m.verb)+" "+m.Text+" "+m.Selector), " ")
}

// Actions returns the move's action on each control that it names. Controls
// with exactly its text hide those that only contain it.
func (m *Move) Actions(obs *ui.Observation) []ui.Action {
	if !m.aimed() {
		return []ui.Action{{Verb: m.verb, Text: m.Value}}
	}
	var exact, partial []ui.Action
	for i := range obs.Widgets {
		w := &obs.Widgets[i]
		switch {
		case w.Obstacle == ui.Covered || w.Obstacle == ui.Disabled, m.sets() && !input.Takes(w),
			m.Selector != "" && !slices.Contains(w.Matches, m.Selector):
		case m.text == nil || input.Named(w, m.Text):
			exact = append(exact, m.on(obs, i))
		case m.text.MatchString(w.Label):
			partial = append(partial, m.on(obs, i))
		}
	}
	if len(exact) > 0 {
		return exact
	}
	return partial
}

func (m *Move) on(obs *ui.Observation, i int) ui.Action {
	switch {
	case m.Secret != "":
		return input.Set(obs, i, input.Value{Secret: m.Secret})
	case m.sets():
		return input.Set(obs, i, input.Value{Text: m.Value})
	}
	return ui.Action{Verb: m.verb, Target: obs.Target(i), Text: m.Value}
}
