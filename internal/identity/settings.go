package identity

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/rummage-test/rummage/ui"
)

// Settings replace or adjust the automatic identity. The zero value is automatic.
type Settings struct {
	// Identify states and actions by exactly these widget properties, and learn no rules.
	Properties []string `json:"properties,omitempty" yaml:"properties,omitempty"`
	// How the widgets inside a selector count towards identity.
	Overrides []Override `json:"overrides,omitempty" yaml:"overrides,omitempty"`
}

// An Override changes the identity of the widgets in or under a selector.
type Override struct {
	// A CSS selector.
	Selector string `json:"selector" yaml:"selector"`
	// Leave these widgets out of the state. They are still acted on.
	Ignore bool `json:"ignore,omitempty" yaml:"ignore,omitempty"`
	// Identify these widgets by only these properties.
	Properties []string `json:"properties,omitempty" yaml:"properties,omitempty"`
	// Add the parent's id or text.
	Parent []string `json:"parent,omitempty" yaml:"parent,omitempty"`
	// Where the selector matches, add the previous screen to the state.
	Previous bool `json:"previous,omitempty" yaml:"previous,omitempty"`
}

type property func(*ui.Widget) string

var properties = map[string]property{
	"path":     func(w *ui.Widget) string { return w.Path },
	"role":     func(w *ui.Widget) string { return w.Role },
	"name":     func(w *ui.Widget) string { return w.Field },
	"id":       func(w *ui.Widget) string { return w.ID },
	"text":     func(w *ui.Widget) string { return w.Label },
	"testid":   func(w *ui.Widget) string { return w.TestID },
	"link":     func(w *ui.Widget) string { return w.Link },
	"class":    func(w *ui.Widget) string { return w.Class },
	"scope":    func(w *ui.Widget) string { return w.Scope },
	"value":    func(w *ui.Widget) string { return w.Value },
	"row":      func(w *ui.Widget) string { return strconv.Itoa(w.Row) },
	"checked":  func(w *ui.Widget) string { return strconv.FormatBool(w.Checked) },
	"selected": func(w *ui.Widget) string { return strconv.FormatBool(w.Selected) },
	"enabled":  func(w *ui.Widget) string { return strconv.FormatBool(w.Obstacle != ui.Disabled) },
}

var parentProperties = map[string]property{
	"id":   func(w *ui.Widget) string { return w.ParentID },
	"text": func(w *ui.Widget) string { return w.ParentLabel },
}

// describe renders the named properties of a widget.
func describe(w *ui.Widget, names []string, from map[string]property) string {
	parts := make([]string, len(names))
	for i, name := range names {
		name = strings.ToLower(name)
		parts[i] = name + "=" + from[name](w)
	}
	return strings.Join(parts, " ")
}

// Validate names the first setting that is wrong.
func (s Settings) Validate() error {
	if err := checkProperties("properties", s.Properties, properties); err != nil {
		return err
	}
	for i, o := range s.Overrides {
		place := fmt.Sprintf("overrides[%d]", i)
		if o.Selector == "" {
			return fmt.Errorf("%s: a selector is needed", place)
		}
		if !o.Ignore && !o.Previous && len(o.Properties)+len(o.Parent) == 0 {
			return fmt.Errorf("%s: say what to do with %s: ignore, properties, parent or previous", place, o.Selector)
		}
		if err := checkProperties(place+".properties", o.Properties, properties); err != nil {
			return err
		}
		if err := checkProperties(place+".parent", o.Parent, parentProperties); err != nil {
			return err
		}
	}
	return nil
}

func checkProperties(place string, names []string, known map[string]property) error {
	for _, name := range names {
		if known[strings.ToLower(name)] == nil {
			return fmt.Errorf("%s: there is no property %q; choose from %s", place, name, strings.Join(slices.Sorted(maps.Keys(known)), ", "))
		}
	}
	return nil
}

// Manual reports whether properties replace the automatic identity.
func (s Settings) Manual() bool { return len(s.Properties) > 0 }

// Selectors lists the selectors that the driver must match.
func (s Settings) Selectors() []string {
	var selectors []string
	for _, o := range s.Overrides {
		selectors = append(selectors, o.Selector)
	}
	return selectors
}

// NeedsPrevious reports whether the previous screen is part of this one.
func (s Settings) NeedsPrevious(obs *ui.Observation) bool {
	return slices.ContainsFunc(s.Overrides, func(o Override) bool { return o.Previous && slices.Contains(obs.Present, o.Selector) })
}

// apply overrides what the automatic identity made of a widget.
func (s Settings) apply(w *ui.Widget, c *Control) {
	if s.Manual() {
		*c = Control{Name: describe(w, s.Properties, properties), Link: c.Link, Hidden: c.Hidden, Fixed: true}
	}
	for _, o := range s.Overrides {
		if !slices.Contains(w.Matches, o.Selector) {
			continue
		}
		if len(o.Properties) > 0 {
			*c = Control{Name: describe(w, o.Properties, properties), Link: c.Link, Hidden: c.Hidden, Fixed: true}
		}
		if len(o.Parent) > 0 {
			c.Scope, c.Row, c.Fixed = c.Scope+" in "+describe(w, o.Parent, parentProperties), false, true
		}
		if o.Ignore {
			c.Hidden = true
		}
	}
}
