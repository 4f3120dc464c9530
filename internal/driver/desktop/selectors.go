package desktop

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"

	"github.com/rummage-test/rummage/internal/driver/desktop/atspi"
)

// A selector is CSS over the tree of widgets, in which an element is named by its
// role and has its label as the attribute "name".
type selector struct {
	text string
	cascadia.Matcher
}

func compile(texts []string) ([]selector, error) {
	var selectors []selector
	for _, text := range texts {
		group, err := cascadia.ParseGroup(text)
		if err != nil {
			return nil, fmt.Errorf("%.80q is not a CSS selector: %w", text, err)
		}
		selectors = append(selectors, selector{text, group})
	}
	return selectors, nil
}

// match notes what the app's selectors match.
func (d *describer) match() {
	if len(d.selectors)+len(d.masks) == 0 {
		return
	}
	elements := d.elements()
	for _, s := range d.selectors {
		matched := map[*atspi.Node]bool{}
		for n, element := range elements {
			if s.Match(element) && slices.Contains(d.layers(), n.Window()) {
				matched[n] = true
			}
		}
		if len(matched) > 0 {
			d.obs.Present = append(d.obs.Present, s.text)
		}
		for i, c := range d.controls {
			n := c.node
			for n != nil && !matched[n] {
				n = n.Parent
			}
			if n != nil {
				d.obs.Widgets[i].Matches = append(d.obs.Widgets[i].Matches, s.text)
			}
		}
	}
	for _, s := range d.masks {
		for n, element := range elements {
			if s.Match(element) {
				d.hidden = append(d.hidden, n.Bounds)
			}
		}
	}
}

func (d *describer) elements() map[*atspi.Node]*html.Node {
	elements := map[*atspi.Node]*html.Node{}
	for _, top := range d.root.Children {
		for n := range top.All() {
			tag := cmp.Or(containerNames[n.Role], "group")
			if role := roleOf(n); role != "" {
				tag = role
			} else if n.Is(atspi.Label, atspi.Static, atspi.Text) {
				tag = "label"
			}
			elements[n] = &html.Node{Type: html.ElementNode, Data: tag, Attr: []html.Attribute{{Key: "name", Val: d.label(n)}}}
			if parent := elements[n.Parent]; parent != nil {
				parent.AppendChild(elements[n])
			}
		}
	}
	return elements
}

func selectorFor(role, label string) string {
	return role + `[name="` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(label) + `"]`
}
