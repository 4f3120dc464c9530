package bind

import (
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rummage-test/rummage/internal/yamltree"
)

func (p *parser) eventFields(e *Event) yamltree.Fields {
	body := func(read func(*node)) func(*node) {
		return func(n *node) {
			if e.Send != nil || e.Binary != nil || e.JSON != nil || e.Form != nil {
				p.Failf(n, "an event has one message: make a list of events")
			}
			read(n)
		}
	}
	tree := body(func(n *node) { e.JSON = p.tree(n) })
	return yamltree.Fields{
		"use":       func(n *node) { p.use(e, n) },
		"wait":      p.duration(&e.Wait),
		"barrier":   func(n *node) { e.Barrier = p.barrier(n) },
		"reconnect": p.Flag(&e.Reconnect),
		"request":   func(n *node) { e.Request = p.template(n) },
		"headers":   func(n *node) { e.Headers = p.headers(n) },
		"send":      body(func(n *node) { e.Send = p.template(n) }),
		"binary":    body(func(n *node) { e.Binary = p.template(n) }),
		"form":      body(func(n *node) { e.Form = p.fields(n) }),
		"json":      tree,
		"browser":   tree,
		"await":     func(n *node) { e.Await = p.pattern(n) },
		"when":      func(n *node) { e.When = p.script(n) },
		"within":    p.duration(&e.Within),
		"optional":  p.Flag(&e.Optional),
		"closes":    p.Flag(&e.Closes),
		"status": func(n *node) {
			for _, item := range n.Each() {
				e.Status = append(e.Status, p.number(item, "a status", 100, 599))
			}
		},
		"set":      func(n *node) { e.Set = p.assignments(n) },
		"check":    func(n *node) { e.Check = p.script(n) },
		"then":     func(n *node) { e.Then = p.script(n) },
		"assume":   func(n *node) { e.Assume = p.script(n) },
		"expect":   func(n *node) { e.Expect = p.expectations(n) },
		"type":     p.oneOf(&e.Type, Types),
		"severity": p.oneOf(&e.Severity, Severities),
	}
}

func (p *parser) use(e *Event, n *node) {
	label := p.Text(n)
	p.later = append(p.later, func() {
		if e.Use = p.Triggers[label]; e.Use == nil {
			p.Failf(n, "there is no trigger %q to use; to send this text, write `send:` before it", label)
		}
	})
}

func (p *parser) oneOf(into *string, allowed []string) func(*node) {
	return func(n *node) {
		if *into = strings.ToLower(p.Text(n)); !slices.Contains(allowed, *into) {
			p.Failf(n, "%s must be one of %s", n.Key, strings.Join(allowed, ", "))
		}
	}
}

func (p *parser) number(n *node, what string, least, most int) int {
	value, err := strconv.Atoi(p.Text(n))
	if err != nil || value < least || value > most {
		p.Failf(n, "%s is a whole number from %d to %d", what, least, most)
	}
	return value
}

// A replay starts a whole party, so it cannot be as large as a walk.
const maxParty = 1000

func (p *parser) barrier(n *node) *Barrier {
	b := &Barrier{Size: 2}
	if n.Kind == yamltree.Scalar {
		b.Name = p.template(n)
	} else {
		p.Read(n, yamltree.Fields{
			"name":  func(n *node) { b.Name = p.template(n) },
			"size":  func(n *node) { b.Size = p.number(n, "a barrier's size", 2, maxParty) },
			"share": func(n *node) { b.Share = p.script(n) },
		})
	}
	if p.Party = max(p.Party, b.Size); b.Name == nil {
		p.Failf(n, "a barrier needs a name")
	}
	return b
}

func (p *parser) pattern(n *node) *Pattern {
	pattern := &Pattern{Source: n.Text, Template: p.template(n)}
	if text, fixed := pattern.Template.Fixed(); fixed {
		var err error
		if pattern.Fixed, err = regexp.Compile(text); err != nil {
			p.Failf(n, "%v", err)
		}
	}
	return pattern
}

func (p *parser) expectations(n *node) []Expectation {
	var all []Expectation
	for _, item := range n.Each() {
		var x Expectation
		if item.Kind == yamltree.Scalar {
			x.That = p.script(item)
		} else {
			p.Read(item, yamltree.Fields{
				"that": func(n *node) { x.That = p.script(n) }, "message": p.Into(&x.Message),
				"type": p.oneOf(&x.Type, Types), "severity": p.oneOf(&x.Severity, Severities),
			})
		}
		if all = append(all, x); x.That == nil {
			p.Failf(item, "an expectation needs `that`")
		}
	}
	return all
}

func (p *parser) tree(n *node) *Tree {
	t := &Tree{Key: n.Key}
	switch _, text := n.Value.(string); {
	case n.Kind == yamltree.Map:
		t.Open = '{'
	case n.Kind == yamltree.List:
		t.Open = '['
	case text:
		t.Text = p.template(n)
	default:
		t.Literal = p.literal(n)
	}
	for _, item := range n.Items {
		t.Items = append(t.Items, p.tree(item))
	}
	return t
}

func (p *parser) literal(n *node) []byte {
	encoded, err := json.Marshal(n.Plain())
	if err != nil {
		p.Failf(n, "JSON cannot hold this value")
	}
	return encoded
}
