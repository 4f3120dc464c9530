package play

import (
	"encoding/hex"
	"encoding/json"
	"fmt"
	"net/url"
	"strings"
	"unicode"

	"github.com/rummage-test/rummage/extend"
	"github.com/rummage-test/rummage/internal/chart/bind"
)

// message fills in an event's message.
func (p *Performer) message(e *bind.Event) (m extend.Message, err error) {
	var text, contentType string
	switch {
	case e.Send != nil:
		text, err = p.engine.Fill(e.Send, nil)
		m.Body = []byte(text)
	case e.JSON != nil:
		m.Body, err = p.appendJSON(nil, e.JSON)
		contentType = "application/json"
	case e.Form != nil:
		form := url.Values{}
		err = p.fill(e.Form, form.Set)
		m.Body, contentType = []byte(form.Encode()), "application/x-www-form-urlencoded"
	case e.Binary != nil:
		m.Body, err = p.bytes(e)
		m.Binary, contentType = true, "application/octet-stream"
	}
	if err != nil || e.Request == nil {
		return m, err
	}
	if text, err = p.engine.Fill(e.Request, escapeInURL); err != nil {
		return m, err
	}
	method, path := "GET", strings.TrimSpace(text)
	if i := strings.IndexFunc(path, unicode.IsSpace); i >= 0 {
		method, path = path[:i], path[i:]
	}
	m.Method, m.Path = strings.ToUpper(method), strings.TrimSpace(path)
	if m.Headers, err = p.headers(e.Headers); contentType != "" && m.Headers["content-type"] == "" {
		m.Headers["content-type"] = contentType
	}
	return m, err
}

// escapeInURL keeps a value from changing a URL's structure, unless it begins
// the path, as a link taken from a reply does.
func escapeInURL(before, value string) string {
	switch {
	case strings.Contains(before, "?"):
		return url.QueryEscape(value)
	case strings.Contains(before, "/"):
		return url.PathEscape(value)
	}
	return value
}

func (p *Performer) fill(fields []bind.Field, set func(name, value string)) error {
	for _, field := range fields {
		value, err := p.engine.Fill(field.Value, nil)
		if err != nil {
			return err
		}
		p.hideIfSecret(field.Name, value)
		set(field.Name, value)
	}
	return nil
}

// headers returns the bindings' headers with an event's own. An empty one is left out.
func (p *Performer) headers(own []bind.Field) (map[string]string, error) {
	headers := map[string]string{}
	set := func(name, value string) {
		if headers[name] = value; value == "" {
			delete(headers, name)
		}
	}
	if err := p.fill(p.Bindings.Headers, set); err != nil {
		return headers, err
	}
	return headers, p.fill(own, set)
}

// bytes reads pairs of hexadecimal digits, or an expression's array of bytes.
func (p *Performer) bytes(e *bind.Event) (data []byte, err error) {
	text, err := p.engine.Fill(e.Binary, nil)
	if err != nil {
		return nil, err
	}
	if strings.HasPrefix(text, "[") {
		err = json.Unmarshal([]byte(text), &data)
	} else {
		data, err = hex.DecodeString(strings.Join(strings.Fields(text), ""))
	}
	if err != nil {
		return nil, fmt.Errorf("line %d: binary needs pairs of hexadecimal digits, or an array of numbers from 0 to 255", e.Line)
	}
	return data, nil
}

func (p *Performer) appendJSON(out []byte, t *bind.Tree) (_ []byte, err error) {
	switch {
	case t.Literal != nil:
		return append(out, t.Literal...), nil
	case t.Text != nil:
		return p.appendText(out, t)
	}
	out = append(out, t.Open)
	for i, item := range t.Items {
		if i > 0 {
			out = append(out, ',')
		}
		if t.Open == '{' {
			out = append(appendString(out, item.Key), ':')
		}
		if out, err = p.appendJSON(out, item); err != nil {
			return nil, err
		}
	}
	return append(out, map[byte]byte{'{': '}', '[': ']'}[t.Open]), nil
}

// appendText keeps the type of a value that is one expression and nothing else.
func (p *Performer) appendText(out []byte, t *bind.Tree) ([]byte, error) {
	sole := t.Text.Sole()
	if sole == nil {
		text, err := p.engine.Fill(t.Text, nil)
		p.hideIfSecret(t.Key, text)
		return appendString(out, text), err
	}
	encoded, err := p.engine.JSON(sole)
	if encoded == "undefined" {
		encoded = "null"
	} else if strings.HasPrefix(encoded, `"`) {
		p.hideIfSecret(t.Key, encoded[1:len(encoded)-1])
	}
	return append(out, encoded...), err
}

func appendString(out []byte, text string) []byte {
	quoted, _ := json.Marshal(text) // any string can be
	return append(out, quoted...)
}
