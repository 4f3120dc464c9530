package bind

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/rummage-test/rummage/internal/chart/script"
	"github.com/rummage-test/rummage/internal/textfile"
	"github.com/rummage-test/rummage/internal/yamltree"
)

const (
	// Room for the bindings of an explored app with thousands of transitions.
	maxBytes = 8 << 20
	// A server under the load of many players may be slow without being wrong.
	defaultTimeout = 10 * time.Second
	// Long enough for another player to let go of what a guard waits for.
	defaultPatience = 5 * time.Second
	// Triggers that use others multiply their events.
	maxEvents = 10_000
)

// Beside returns where the bindings of a chart's file are looked for.
func Beside(chartPath string) string {
	return strings.TrimSuffix(chartPath, filepath.Ext(chartPath)) + ".bindings.yaml"
}

// None returns the bindings of a walk that only follows its chart.
func None() *Bindings { return &Bindings{Party: 1} }

// For reads a chart's bindings from path. If that is empty it reads those beside
// the chart, and returns nil if there are none.
func For(chartPath, path string) (*Bindings, error) {
	named := path != ""
	if !named {
		path = Beside(chartPath)
	}
	text, err := textfile.Read(path, maxBytes)
	if !named && errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	b, err := Parse(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	b.Path = path
	return b, nil
}

type node = yamltree.Node

type parser struct {
	yamltree.Decoder
	*Bindings
	// later holds what needs the whole file to be known.
	later []func()
}

// Parse reads the content of a bindings file.
func Parse(text []byte) (*Bindings, error) {
	root, err := yamltree.Parse(text)
	if err != nil {
		return nil, err
	}
	p := &parser{Bindings: &Bindings{Timeout: defaultTimeout, Patience: defaultPatience, ScriptLimit: script.DefaultLimit, Keywords: map[string][]string{}, Party: 1}}
	p.Read(root, yamltree.Fields{
		"version": p.Version, "target": p.Into(&p.Target), "protocol": func(n *node) { p.Protocol = strings.ToLower(p.Text(n)) },
		"timeout": p.duration(&p.Timeout), "patience": p.duration(&p.Patience), "think": p.duration(&p.Think), "script-limit": p.duration(&p.ScriptLimit),
		"secrets":     func(n *node) { p.Secrets = p.Texts(n) },
		"keywords":    p.keywords,
		"variables":   func(n *node) { p.Variables = p.assignments(n) },
		"headers":     func(n *node) { p.Headers = p.headers(n) },
		"connect":     func(n *node) { p.Connect = p.binding("handshake", n, "use") },
		"initial":     func(n *node) { p.Initial = p.binding("initial test case", n, "use") },
		"heartbeat":   p.heartbeat,
		"unsolicited": func(n *node) { p.Unsolicited = p.rules(n, "send", "json", "binary", "set", "then", "expect") },
		"errors":      func(n *node) { p.Errors = p.rules(n) },
		"triggers":    func(n *node) { p.Triggers = p.section(n, "trigger", "use") },
		"guards":      func(n *node) { p.Guards = p.section(n, "guard", "check") },
		"actions":     func(n *node) { p.Actions = p.section(n, "action", "then") },
		"states":      func(n *node) { p.States = p.section(n, "state", "expect") },
	})
	for _, f := range p.later {
		f()
	}
	if p.Timeout == 0 || p.ScriptLimit == 0 {
		p.Failf(root, "timeout and script-limit must be more than 0")
	}
	sizes := map[*Binding]int{}
	for _, label := range slices.Sorted(maps.Keys(p.Triggers)) {
		if t := p.Triggers[label]; size(t, sizes) > maxEvents {
			p.Failf(&node{Line: t.Line}, "the %s uses itself, or more than %d events", t.Name, maxEvents)
		}
	}
	if p.Err == nil && reconnects(p.Connect) {
		p.Failf(&node{Line: p.Connect.Line}, "the handshake cannot reconnect")
	}
	return p.Bindings, p.Err
}

func reconnects(b *Binding) bool {
	return b != nil && slices.ContainsFunc(b.Events, func(e *Event) bool { return e.Reconnect || reconnects(e.Use) })
}

// size counts a binding's events with those that it uses.
func size(b *Binding, sizes map[*Binding]int) int {
	if n, ok := sizes[b]; ok || b == nil {
		return n
	}
	sizes[b] = maxEvents + 1 // for as long as it is being counted
	n := 0
	for _, e := range b.Events {
		n = min(n+1+size(e.Use, sizes), maxEvents+1)
	}
	sizes[b] = n
	return n
}

func (p *parser) keep(err error) {
	if p.Err == nil {
		p.Err = err
	}
}

func (p *parser) duration(d *time.Duration) func(*node) {
	return func(n *node) {
		var err error
		if *d, err = yamltree.Duration(p.Text(n)); err != nil || *d < 0 {
			p.Failf(n, "%s must be a time such as 500ms or 5s, not %q", n.Key, n.Text)
		}
	}
}

func (p *parser) script(n *node) *script.Script {
	source := p.Text(n)
	if n.Kind == yamltree.Null {
		source = "null"
	}
	s, err := script.Compile(source, n.Line)
	p.keep(err)
	return s
}

func (p *parser) template(n *node) *script.Template {
	t, err := script.NewTemplate(p.Text(n), n.Line)
	if err != nil {
		p.keep(err)
		t, _ = script.NewTemplate("", n.Line)
	}
	return t
}

var identifier = regexp.MustCompile(`^[\pL_][\pL\d_]*$`)

// given are the variables that Rummage sets.
var given = []string{"player", "reply", "match", "secrets", "party", "seat", "model"}

func (p *parser) variable(n *node) string {
	if !identifier.MatchString(n.Key) || slices.Contains(given, n.Key) {
		p.Failf(n, "%q cannot name a variable: use letters, digits and _, and none of %s", n.Key, strings.Join(given, ", "))
	}
	return n.Key
}

func (p *parser) assignments(n *node) []Assignment {
	var all []Assignment
	for _, entry := range p.Entries(n) {
		if entry.Kind != yamltree.Scalar && entry.Kind != yamltree.Null && len(entry.Items) == 0 {
			empty := map[yamltree.Kind]string{yamltree.List: "[]", yamltree.Map: "{}"}[entry.Kind]
			entry = &node{Kind: yamltree.Scalar, Key: entry.Key, Line: entry.Line, Text: empty}
		}
		all = append(all, Assignment{p.variable(entry), p.script(entry)})
	}
	return all
}

func (p *parser) keywords(n *node) {
	for _, entry := range p.Entries(n) {
		if entry.Kind != yamltree.List || len(entry.Items) == 0 || len(entry.Items) > maxItems {
			p.Failf(entry, "the keyword %s needs a list of 1 to %d values", entry.Key, maxItems)
		}
		for _, item := range entry.Items {
			p.Keywords[entry.Key] = append(p.Keywords[p.variable(entry)], string(p.literal(item)))
		}
	}
}

func (p *parser) fields(n *node) []Field {
	all := []Field{}
	for _, entry := range p.Entries(n) {
		all = append(all, Field{entry.Key, p.template(entry)})
	}
	return all
}

func (p *parser) headers(n *node) []Field {
	all := p.fields(n)
	for i := range all {
		all[i].Name = strings.ToLower(all[i].Name)
	}
	return all
}

func (p *parser) section(n *node, kind, bare string) map[string]*Binding {
	section := map[string]*Binding{}
	for _, entry := range p.Entries(n) {
		label := strings.Join(strings.Fields(entry.Key), " ")
		b := p.binding(fmt.Sprintf("%s %q", kind, label), entry, bare)
		if b == nil {
			continue
		}
		section[label] = b
		if checks := slices.ContainsFunc(b.Events, func(e *Event) bool { return e.Check != nil }); checks && kind != "guard" {
			p.Failf(entry, "only a guard has a check: the %s can have an expect", b.Name)
		} else if !checks && kind == "guard" && !slices.ContainsFunc(b.Events, func(e *Event) bool { return e.Awaits() || e.Barrier != nil }) {
			p.Failf(entry, "the %s needs a check", b.Name)
		} else if b.Each != "" && kind != "trigger" {
			p.Failf(entry, "only a trigger can have each")
		}
	}
	return section
}

// binding reads an event or a list of them. Bare text stands for the key bare.
func (p *parser) binding(name string, n *node, bare string) *Binding {
	if n.Kind == yamltree.Null {
		return nil
	}
	b := &Binding{Name: name, Line: n.Line}
	for _, item := range n.Each() {
		if item.Kind == yamltree.Scalar {
			item = &node{Kind: yamltree.Map, Line: item.Line, Items: []*node{{Kind: yamltree.Scalar, Key: bare, Line: item.Line, Text: item.Text}}}
		}
		e := &Event{Line: item.Line}
		fields := p.eventFields(e)
		fields["each"] = func(keyword *node) {
			b.Each = p.Text(keyword)
			p.later = append(p.later, func() {
				if p.Keywords[b.Each] == nil {
					p.Failf(keyword, "there is no %q under keywords", b.Each)
				}
			})
		}
		p.Read(item, fields)
		b.Events = append(b.Events, e)
	}
	return b
}

// only keeps the named fields.
func only(fields yamltree.Fields, keys ...string) yamltree.Fields {
	maps.DeleteFunc(fields, func(key string, _ func(*node)) bool { return !slices.Contains(keys, key) })
	return fields
}

func (p *parser) heartbeat(n *node) {
	e := &Event{Line: n.Line}
	fields := only(p.eventFields(e), "send", "json", "binary", "request", "headers", "status")
	fields["every"] = p.duration(&p.Every)
	if p.Read(n, fields); p.Every == 0 || !e.Sends() {
		p.Failf(n, "a heartbeat needs `every` and something to send")
	}
	p.Heartbeat = &Binding{Name: "heartbeat", Line: n.Line, Events: []*Event{e}}
}

// rules reads events that begin with a message. Bare text is a pattern.
func (p *parser) rules(n *node, keys ...string) []*Event {
	var rules []*Event
	for _, item := range n.Each() {
		e := &Event{Line: item.Line}
		all := p.eventFields(e)
		match := all["await"]
		if item.Kind == yamltree.Scalar {
			match(item)
		} else {
			fields := only(all, append(keys, "when", "type", "severity")...)
			fields["match"] = match
			p.Read(item, fields)
		}
		if rules = append(rules, e); !e.Awaits() {
			p.Failf(item, "expected `match` or `when`, to say which messages are meant")
		}
	}
	return rules
}
