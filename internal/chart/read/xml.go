package read

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/net/html/charset"

	"github.com/rummage-test/rummage/internal/chart"
)

// An element is an XML element without its namespace.
type element struct {
	name     string
	line     int
	attrs    []xml.Attr
	text     []byte
	children []*element
}

func parseXML(text []byte) (*chart.Chart, error) {
	root, err := parseElements(text)
	if err != nil {
		return nil, err
	}
	switch {
	case root.name == "graphml":
		return readGraphML(root)
	case root.name == "PROJECT":
		return nil, errors.New("this is StarUML 1's own project format: choose File, Export, XMI there")
	case root.attr("xmi.version") != "" || root.child("XMI.content") != nil:
		return readXMI1(root)
	case root.name == "XMI" || root.xmi("version") != "" || root.xmi("id") != "":
		return readXMI2(root)
	}
	return nil, fmt.Errorf("line %d: <%s> starts neither XMI nor GraphML", root.line, root.name)
}

func parseElements(text []byte) (*element, error) {
	decoder := xml.NewDecoder(bytes.NewReader(text))
	decoder.CharsetReader = func(label string, input io.Reader) (io.Reader, error) {
		if strings.HasPrefix(strings.ToLower(label), "utf") {
			return input, nil // already decoded by its byte order mark
		}
		return charset.NewReaderLabel(label, input)
	}
	open := []*element{{}}
	for {
		line, _ := decoder.InputPos()
		token, err := decoder.Token()
		top := open[len(open)-1]
		if errors.Is(err, io.EOF) && len(top.children) > 0 {
			return top.children[0], nil
		} else if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
			return nil, fmt.Errorf("line %d: not well-formed XML: %s", syntax.Line, syntax.Msg)
		} else if err != nil {
			return nil, fmt.Errorf("line %d: not well-formed XML: %w", line, err)
		}
		switch token := token.(type) {
		case xml.StartElement:
			if len(open) > maxDepth {
				return nil, fmt.Errorf("line %d: nested more than %d deep", line, maxDepth)
			}
			e := &element{name: token.Name.Local, line: line, attrs: token.Attr}
			// Tools keep diagrams and copies of the model in extensions.
			if e.name != "Extension" && e.name != "XMI.extension" && e.name != "XMI.extensions" || len(open) == 1 {
				top.children = append(top.children, e)
			}
			open = append(open, e)
		case xml.EndElement:
			open = open[:len(open)-1]
		case xml.CharData:
			if len(top.text) > 0 || len(bytes.TrimSpace(token)) > 0 {
				top.text = append(top.text, token...)
			}
		case xml.Directive:
			if bytes.Contains(token, []byte("ENTITY")) {
				return nil, fmt.Errorf("line %d: entity declarations are refused", line)
			}
		}
	}
}

// attr returns an attribute that has no namespace. Like the other accessors it
// accepts a nil element.
func (e *element) attr(name string) string { return e.lookup(name, false) }

// xmi returns an attribute that has one, such as xmi:id.
func (e *element) xmi(name string) string { return e.lookup(name, true) }

func (e *element) lookup(name string, spaced bool) string {
	if e == nil {
		return ""
	}
	for _, a := range e.attrs {
		if a.Name.Local == name && (a.Name.Space != "") == spaced {
			return a.Value
		}
	}
	return ""
}

func (e *element) all(name string) []*element {
	if e == nil {
		return nil
	}
	var found []*element
	for _, child := range e.children {
		if child.name == name {
			found = append(found, child)
		}
	}
	return found
}

func (e *element) child(name string) *element { return first(e.all(name)) }

func first(elements []*element) *element {
	if len(elements) == 0 {
		return nil
	}
	return elements[0]
}

func (e *element) content() string {
	if e == nil {
		return ""
	}
	return strings.TrimSpace(string(e.text))
}

// visit calls f for the element and all inside it, in document order.
func (e *element) visit(f func(*element)) {
	f(e)
	for _, child := range e.children {
		child.visit(f)
	}
}
