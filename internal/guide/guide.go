// Package guide steers exploring: it says which controls to leave alone, and
// which actions to add or to force. The rules come from the config, and from
// defaults that keep a run away from its own account.
package guide

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/rummage-test/rummage/internal/input"
	"github.com/rummage-test/rummage/ui"
)

// A Guide is safe for concurrent use. A nil Guide applies the defaults.
type Guide struct {
	settings  Settings
	filters   []filter
	customs   []custom
	forms     []form
	values    input.Values
	selectors []string

	mu sync.Mutex
	// recent holds the verdicts on the latest observations: a form's widgets are
	// judged together, but asked about one at a time.
	recent [recentVerdicts]verdict
	next   int
}

// recentVerdicts is more than the workers that one process runs.
const recentVerdicts = 64

type verdict struct {
	obs     *ui.Observation
	reasons []string
}

var defaults = &Guide{}

// New checks the settings.
func New(s Settings) (*Guide, error) {
	g := &Guide{settings: s, values: input.Values{Avoid: s.Accounts}}
	if err := s.Validate(); err != nil {
		return nil, err
	}
	for i, f := range s.Filters {
		compiled, err := f.compile()
		if err != nil {
			return nil, fmt.Errorf("filters[%d]: %w", i, err)
		}
		g.filters = append(g.filters, compiled)
		g.selectors = append(g.selectors, f.Selector, f.When.Present, f.When.Absent)
	}
	for i, c := range s.Actions {
		if err := g.addCustom(i, c); err != nil {
			return nil, fmt.Errorf("custom-actions[%d]: %w", i, err)
		}
	}
	for i, f := range s.Forms {
		if err := g.addForm(i, f); err != nil {
			return nil, fmt.Errorf("forms[%d]: %w", i, err)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(s.Values)) {
		given := input.Given{Key: key}
		for i, text := range s.Values[key] {
			given.OneOf = append(given.OneOf, g.value(fmt.Sprintf("values.%s[%d]", key, i), key, text))
		}
		g.values.Given = append(g.values.Given, given)
		g.watch(key)
	}
	slices.Sort(g.selectors)
	g.selectors = slices.DeleteFunc(slices.Compact(g.selectors), func(s string) bool { return s == "" })
	return g, nil
}

// watch has the driver match a field's key, if that is a selector.
func (g *Guide) watch(key string) {
	if input.IsSelector(key) {
		g.selectors = append(g.selectors, key)
	}
}

// value puts a given value in the vault, under name, if it holds a secret or is
// meant for a field that takes one.
func (g *Guide) value(name, key, text string) input.Value {
	vault := g.settings.Vault
	if vault == nil || text == "" || vault.Redact(text) == text && !namesSecret(key) {
		return input.Value{Text: text}
	}
	vault.Set(name, text)
	return input.Value{Secret: name}
}

// Selectors returns the CSS selectors that the driver must match.
func (g *Guide) Selectors() []string { return cmp.Or(g, defaults).selectors }

// Values returns what the config says about fields.
func (g *Guide) Values() input.Values {
	values := cmp.Or(g, defaults).values
	values.Filter = g.Filter
	return values
}

// Filter says why a widget must not be used, or returns "" if it may be.
func (g *Guide) Filter(obs *ui.Observation, widget int) (reason string) {
	g = cmp.Or(g, defaults)
	g.mu.Lock()
	for i := range g.recent {
		if v := g.recent[i]; v.obs == obs {
			g.mu.Unlock()
			return v.reasons[widget]
		}
	}
	g.mu.Unlock()
	reasons := g.judge(obs)
	g.mu.Lock()
	defer g.mu.Unlock()
	g.recent[g.next] = verdict{obs, reasons}
	g.next = (g.next + 1) % recentVerdicts
	return reasons[widget]
}

func (g *Guide) judge(obs *ui.Observation) []string {
	reasons := protect(obs, &g.settings)
	if !g.settings.permits(PermitLanguage) {
		keepLanguage(obs, reasons)
	}
	for i := range g.filters {
		if f := &g.filters[i]; f.when.holds(obs) {
			for j := range obs.Widgets {
				if f.matches(obs, &obs.Widgets[j]) {
					reasons[j] = f.reason
				}
			}
		}
	}
	filterUnsendable(obs, reasons)
	return reasons
}

// filterUnsendable filters the fields of each form whose buttons are all
// filtered, since Enter in a field would press one.
func filterUnsendable(obs *ui.Observation, reasons []string) {
	shut, open := make([]string, len(obs.Forms)+1), make([]bool, len(obs.Forms)+1)
	for i := range obs.Widgets {
		if w := &obs.Widgets[i]; w.Submits && w.Form > 0 {
			shut[w.Form], open[w.Form] = reasons[i], open[w.Form] || reasons[i] == ""
		}
	}
	for i := range obs.Widgets {
		if w := &obs.Widgets[i]; !open[w.Form] && input.Takes(w) {
			reasons[i] = cmp.Or(reasons[i], shut[w.Form])
		}
	}
}
