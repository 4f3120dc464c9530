package play

import (
	"errors"
	"fmt"
	"regexp"

	"github.com/dop251/goja"

	"github.com/rummage-test/rummage/extend"
	"github.com/rummage-test/rummage/internal/chart/bind"
	"github.com/rummage-test/rummage/internal/chart/script"
)

// A reply is a message that has come.
type reply struct {
	extend.Message
	// before holds the other messages that came since the event's own was sent.
	before [][]byte
	parsed goja.Value
}

// readOnly is the part of a script's object that refuses changes.
type readOnly struct{}

func (readOnly) Set(string, goja.Value) bool { return false }
func (readOnly) Delete(string) bool          { return false }
func (readOnly) Has(string) bool             { return true }
func (readOnly) Keys() []string              { return nil }

// replyView shows scripts the current reply, and converts only what they read.
type replyView struct {
	readOnly
	p *Performer
}

func (v replyView) Get(key string) goja.Value {
	r, engine := v.p.reply, v.p.engine
	if r == nil {
		return goja.Undefined()
	}
	var list []any
	switch key {
	case "text":
		return engine.ToValue(string(r.Body))
	case "status":
		return engine.ToValue(r.Status)
	case "binary":
		return engine.ToValue(r.Binary)
	case "json":
		if r.parsed == nil {
			r.parsed = engine.Parse(string(r.Body))
		}
		return r.parsed
	case "headers":
		for name, value := range r.Headers {
			v.p.hideIfSecret(name, value)
		}
		return engine.ToValue(r.Headers)
	case "bytes":
		for _, b := range r.Body {
			list = append(list, b)
		}
	case "lines":
		for _, line := range r.before {
			list = append(list, string(line))
		}
		list = append(list, string(r.Body))
	default:
		return nil
	}
	return engine.NewArray(list...)
}

// modelView shows scripts the variables of a GraphWalker model.
type modelView struct {
	readOnly
	p *Performer
}

func (v modelView) Get(key string) goja.Value {
	if v.p.models == nil {
		return nil
	}
	return v.p.engine.ToValue(v.p.models.Get(v.p.config.Active[0].Machine, key))
}

// matches reports whether an event or a rule picks a message. If its pattern
// has groups, they become the variable match, and named ones variables too.
func (p *Performer) matches(e *bind.Event, message *reply) (bool, error) {
	if e.Await != nil {
		pattern, err := p.pattern(e)
		if err != nil || !pattern.Match(message.Body) {
			return false, err
		}
		if pattern.NumSubexp() > 0 {
			p.defineGroups(pattern, message)
		}
	}
	if e.When == nil {
		return true, nil
	}
	current := p.reply
	p.reply = message
	holds, err := p.engine.Holds(e.When)
	if p.reply = current; errors.Is(err, script.ErrValue) {
		return false, nil // a message of another shape
	}
	return holds, err
}

func (p *Performer) defineGroups(pattern *regexp.Regexp, message *reply) {
	var groups []any
	for i, group := range pattern.FindStringSubmatch(string(message.Body)) {
		if groups = append(groups, group); pattern.SubexpNames()[i] != "" {
			p.hideIfSecret(pattern.SubexpNames()[i], group)
			p.engine.Define(pattern.SubexpNames()[i], group)
		}
	}
	p.engine.Define("match", p.engine.NewArray(groups...))
}

// A compiled pattern takes kilobytes, and there may be thousands of players.
const maxPatterns = 16

func (p *Performer) pattern(e *bind.Event) (*regexp.Regexp, error) {
	if e.Await.Fixed != nil {
		return e.Await.Fixed, nil
	}
	text, err := p.engine.Fill(e.Await.Template, func(_, value string) string { return regexp.QuoteMeta(value) })
	if known := p.patterns[text]; err != nil || known != nil {
		return known, err
	}
	pattern, err := regexp.Compile(text)
	if err != nil {
		return nil, fmt.Errorf("line %d: %w", e.Line, err)
	}
	if len(p.patterns) == maxPatterns {
		clear(p.patterns)
	}
	p.patterns[text] = pattern
	return pattern, nil
}
