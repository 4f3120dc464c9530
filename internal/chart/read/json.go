package read

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/rummage-test/rummage/internal/chart"
)

// An object is a JSON object that knows its line. Its values are strings,
// json.Number, booleans, nil, []any and *object.
type object struct {
	line   int
	keys   []string
	values map[string]any
}

type jsonParser struct {
	*json.Decoder
	text []byte
	// line is the line of the byte at counted.
	line, counted int
}

func parseJSON(text []byte) (*chart.Chart, error) {
	p := &jsonParser{Decoder: json.NewDecoder(bytes.NewReader(text)), text: text, line: 1}
	p.UseNumber()
	parsed, err := p.value(0)
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	if _, end := p.Token(); err == nil && !errors.Is(end, io.EOF) {
		err = errors.New("text follows the end")
	}
	if err != nil {
		return nil, fmt.Errorf("line %d: not valid JSON: %w", p.here(), err)
	}
	switch root, _ := parsed.(*object); {
	case root.text("_type") != "":
		return readMDJ(root)
	case root.get("models") != nil, root.get("vertices") != nil:
		return readGraphWalker(root)
	case root.get("transitions") != nil:
		return readYAML(text)
	}
	return nil, errors.New(`line 1: this JSON is neither a StarUML project (with "_type") nor a GraphWalker file (with "models")`)
}

func (p *jsonParser) here() int {
	offset := int(p.InputOffset())
	p.line += bytes.Count(p.text[p.counted:offset], []byte("\n"))
	p.counted = offset
	return p.line
}

func (p *jsonParser) value(depth int) (any, error) {
	token, err := p.Token()
	delimiter, nested := token.(json.Delim)
	if err != nil || !nested {
		return token, err
	}
	if depth > maxDepth {
		return nil, fmt.Errorf("nested more than %d deep", maxDepth)
	}
	o, list := &object{line: p.here(), values: map[string]any{}}, []any{}
	for p.More() {
		var key json.Token
		if delimiter == '{' {
			if key, err = p.Token(); err != nil {
				return nil, err
			}
		}
		item, err := p.value(depth + 1)
		if err != nil {
			return nil, err
		}
		if name, ok := key.(string); !ok {
			list = append(list, item)
		} else if _, repeated := o.values[name]; !repeated {
			o.keys, o.values[name] = append(o.keys, name), item
		}
	}
	if _, err = p.Token(); delimiter == '{' {
		return o, err
	}
	return list, err
}

// get returns a field. Like the other accessors it accepts a nil object.
func (o *object) get(key string) any {
	if o == nil {
		return nil
	}
	return o.values[key]
}

func (o *object) text(key string) string {
	switch v := o.get(key).(type) {
	case string:
		return v
	case json.Number:
		return v.String()
	case bool:
		return strconv.FormatBool(v)
	}
	return ""
}

// each returns the values of type T in a field that holds one or a list.
func each[T any](o *object, key string) []T {
	list, ok := o.get(key).([]any)
	if !ok {
		list = []any{o.get(key)}
	}
	var found []T
	for _, item := range list {
		if v, ok := item.(T); ok {
			found = append(found, v)
		}
	}
	return found
}

func (o *object) all(key string) []*object { return each[*object](o, key) }

// visit calls f for the object and all inside it, in document order.
func (o *object) visit(f func(*object)) {
	f(o)
	for _, key := range o.keys {
		for _, child := range o.all(key) {
			child.visit(f)
		}
	}
}
