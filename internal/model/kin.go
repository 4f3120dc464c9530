package model

import (
	"slices"
	"strings"

	"github.com/rummage-test/rummage/extend"
	"github.com/rummage-test/rummage/internal/identity"
	"github.com/rummage-test/rummage/internal/offer"
	"github.com/rummage-test/rummage/ui"
)

// kin holds what classes share, so that a strategy can judge one that was never
// tried by its relatives.
type kin struct {
	tallies      map[family]*extend.Tally
	routes       map[string]*extend.Route
	parts        map[[2]string]*extend.Part
	destinations map[string]*extend.Destination
}

// A family is a kind of action, or those of the kind on one route or in one slot.
type family struct {
	verb                 ui.Verb
	variant, role        string
	link, anchor, inForm bool
	scope                familyScope
	place                string
}

type familyScope uint8

const (
	everywhere familyScope = iota
	onRoute
	inSlot
)

func newKin() kin {
	return kin{
		tallies: map[family]*extend.Tally{}, routes: map[string]*extend.Route{},
		parts: map[[2]string]*extend.Part{}, destinations: map[string]*extend.Destination{},
	}
}

// entry returns a map's value for a key, which it adds if need be.
func entry[K comparable, V any](m map[K]*V, key K) *V {
	v := m[key]
	if v == nil {
		v = new(V)
		m[key] = v
	}
	return v
}

// relate gives a new class, on a control of a route, its tallies.
func (k *kin) relate(c *extend.Class, route string, on *identity.Control) {
	f := family{verb: c.Verb, role: on.Role, link: c.Link, anchor: c.Anchor, inForm: c.InForm}
	slot := on.Slot
	switch {
	case strings.HasSuffix(c.Variant, offer.Dismissed):
		f.variant = offer.Dismissed
	case c.Verb == ui.Submit:
		// The siblings of a way to fill a form are its other ways of that sort.
		sort, _, numbered := strings.Cut(c.Variant, ":")
		if f.variant, f.role, slot = sort, "", c.Control; numbered {
			f.variant += ":"
		}
	case c.Verb != ui.Select && c.Verb != ui.Press:
		f.variant = c.Variant
	}
	c.Kind = entry(k.tallies, f)
	f.scope, f.place = onRoute, route
	c.Neighbours = entry(k.tallies, f)
	f.scope, f.place = inSlot, slot
	c.Siblings = entry(k.tallies, f)
}

func (k *kin) route(name string) *extend.Route { return entry(k.routes, name) }

// destination returns where a link with the template leads, or nil for no template.
func (k *kin) destination(rules *identity.Rules, template string) *extend.Destination {
	if template == "" {
		return nil
	}
	template = rules.Template(template)
	d := entry(k.destinations, template)
	if d.Route == nil {
		route := rules.Route(template)
		d.Route = k.route(route)
		d.Parts = []*extend.Part{&d.Route.Part}
		for position, part := range identity.Parts(template) {
			if position < 0 {
				d.Parts = append(d.Parts, entry(k.parts, [2]string{route, part}))
			}
		}
	}
	return d
}

func (k *kin) clear() {
	for _, t := range k.tallies {
		*t = extend.Tally{}
	}
	for _, r := range k.routes {
		*r = extend.Route{}
	}
	for _, p := range k.parts {
		*p = extend.Part{}
	}
}

func (c *class) parts() []*extend.Part {
	if c.Destination == nil {
		return nil
	}
	return c.Destination.Parts
}

// offered counts a state that has come to list the class, or no longer does.
func (c *class) offered(n int) {
	c.offers += n
	for _, part := range c.parts() {
		part.Offers += n
	}
}

// unheardOf reports whether no state offers the class, nor links made of the same parts.
func (c *class) unheardOf() bool {
	return c.offers == 0 && (c.Destination == nil || slices.ContainsFunc(c.parts(), func(p *extend.Part) bool { return p.Offers == 0 }))
}
