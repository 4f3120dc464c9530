package rummage

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/rummage-test/rummage/internal/hint"
	"github.com/rummage-test/rummage/ui"
)

// A givenSelector is a CSS selector with its place in the config.
type givenSelector struct{ Key, Text string }

// selectors lists the options that can only be CSS selectors.
func (o *Options) selectors() []givenSelector {
	var all []givenSelector
	add := func(list string, i int, texts ...string) {
		for _, text := range texts {
			if text != "" {
				all = append(all, givenSelector{fmt.Sprintf("%s[%d]", list, i), text})
			}
		}
	}
	for i, f := range o.Guide.Filters {
		add("filters", i, f.Selector, f.When.Present, f.When.Absent)
	}
	for i, a := range o.Guide.Actions {
		add("custom-actions", i, a.Selector, a.When.Present, a.When.Absent)
	}
	for i, f := range o.Guide.Forms {
		add("forms", i, f.When.Present, f.When.Absent)
	}
	for i, override := range o.Identity.Overrides {
		add("identity.overrides", i, override.Selector)
	}
	for i, text := range o.Mask {
		add("mask", i, text)
	}
	return all
}

// A tab is what every driver of a browser is.
type tab interface {
	ui.Driver
	ui.Inspector
}

// selectorCheck refuses to go past its first page if the browser cannot read a
// selector. Such a selector matches nothing, so its filter would protect nothing.
type selectorCheck struct {
	tab
	unchecked []givenSelector
}

// Do implements ui.Driver.
func (c *selectorCheck) Do(ctx context.Context, action ui.Action) (ui.Outcome, error) {
	outcome, err := c.tab.Do(ctx, action)
	if err != nil || c.unchecked == nil {
		return outcome, err
	}
	list, _ := json.Marshal(c.unchecked) // It is plain text.
	answer, err := c.Evaluate(ctx, string(list)+`.filter(s => { try { document.querySelector(s.Text) } catch { return true } })`)
	var wrong []givenSelector
	if err != nil || json.Unmarshal(answer, &wrong) != nil {
		return outcome, nil // The page has crashed or frozen, and the next one is asked.
	}
	if len(wrong) > 0 {
		return outcome, invalid(wrong[0].Key, hint.Add(fmt.Errorf("%q is not a CSS selector", wrong[0].Text),
			"`rummage spy` shows one for each control. To match a label, use `text:`."))
	}
	c.unchecked = nil
	return outcome, nil
}
