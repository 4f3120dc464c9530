// Package yamltree reads YAML into a tree that keeps line numbers, for files
// whose entries may take several shapes.
package yamltree

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
)

const (
	// The parser's time grows with the square of the depth. States nested to
	// their limit need less than this.
	maxDepth = 200
	// Its time also grows with the square of the keys in one map. These take two seconds.
	maxKeys = 20_000
	// Aliases of aliases multiply, so the tree's size is counted with them expanded.
	maxNodes = 2_000_000
)

// A Kind is the shape of a node.
type Kind int

// The shapes.
const (
	Null Kind = iota
	Scalar
	List
	Map
)

// A Node is one YAML value.
type Node struct {
	Kind Kind
	Line int
	// Text is a scalar as it was written, and Value is its string, number or boolean.
	Text  string
	Value any
	// Items are a list's members or a map's values.
	Items []*Node
	// Key is the node's key, if it is in a map.
	Key string

	size int
}

// Errorf returns an error that names the node's line.
func (n *Node) Errorf(format string, args ...any) error {
	return fmt.Errorf("line %d: "+format, append([]any{n.Line}, args...)...)
}

// Each returns a list's members, nothing for null, and otherwise the node itself.
func (n *Node) Each() []*Node {
	if n.Kind == List || n.Kind == Null {
		return n.Items
	}
	return []*Node{n}
}

// Get returns a map's value for a key, or nil.
func (n *Node) Get(key string) *Node {
	if i := slices.IndexFunc(n.Items, func(item *Node) bool { return item.Key == key }); i >= 0 {
		return n.Items[i]
	}
	return nil
}

// Plain returns the node as maps, slices and scalars.
func (n *Node) Plain() any {
	switch n.Kind {
	case List:
		list := make([]any, len(n.Items))
		for i, item := range n.Items {
			list[i] = item.Plain()
		}
		return list
	case Map:
		fields := make(map[string]any, len(n.Items))
		for _, item := range n.Items {
			fields[item.Key] = item.Plain()
		}
		return fields
	}
	return n.Value
}

// Parse reads one YAML document.
func Parse(text []byte) (*Node, error) {
	// Without a last line break the lexer drops a tag at the very end.
	tokens := lexer.Tokenize(strings.ReplaceAll(string(text), "\r\n", "\n") + "\n")
	if err := checkTokens(tokens); err != nil {
		return nil, err
	}
	file, err := parser.Parse(tokens, 0)
	if located, ok := errors.AsType[yaml.Error](err); ok && located.GetToken() != nil {
		cause := located.GetMessage()
		if strings.Contains(string(text), ":\u00a0") {
			cause += " (the file has a no-break space after a colon)"
		}
		return nil, fmt.Errorf("line %d: not valid YAML: %s", located.GetToken().Position.Line, cause)
	} else if err != nil {
		return nil, err
	}
	docs := slices.DeleteFunc(file.Docs, func(d *ast.DocumentNode) bool { return d.Body == nil || d.Body.Type() == ast.DirectiveType })
	switch len(docs) {
	case 0:
		return &Node{Line: 1}, nil
	case 1:
		return anchors{}.convert(docs[0].Body)
	}
	return nil, fmt.Errorf("line %d: the file holds more than one YAML document", docs[1].Body.GetToken().Position.Line)
}

// A level is a block of the file, with the number of keys that it has so far.
type level struct{ column, keys int }

func checkTokens(tokens token.Tokens) error {
	flow := 0
	var levels []level
	for _, t := range tokens {
		switch t.Type {
		case token.TagType:
			return fmt.Errorf("line %d: YAML cannot read %q as text: put the value in quotes", t.Position.Line, t.Value)
		case token.SequenceStartType, token.MappingStartType:
			flow++
		case token.SequenceEndType, token.MappingEndType:
			flow = max(0, flow-1)
		case token.SequenceEntryType, token.MappingKeyType, token.MappingValueType:
			if flow == 0 {
				levels = enter(levels, t)
			}
		}
		if flow+len(levels) > maxDepth {
			return fmt.Errorf("line %d: nested more than %d deep", t.Position.Line, maxDepth)
		}
		if len(levels) > 0 && levels[len(levels)-1].keys > maxKeys {
			return fmt.Errorf("line %d: more than %d keys in one place", t.Position.Line, maxKeys)
		}
	}
	return nil
}

// enter returns the blocks that are open at a key or a list's entry.
func enter(levels []level, t *token.Token) []level {
	next := level{column: t.Position.Column}
	if t.Type == token.MappingValueType && t.Prev != nil {
		next = level{t.Prev.Position.Column, 1}
	}
	for ; len(levels) > 0 && levels[len(levels)-1].column >= next.column; levels = levels[:len(levels)-1] {
		if closed := levels[len(levels)-1]; closed.column == next.column {
			next.keys += closed.keys
		}
	}
	return append(levels, next)
}

type anchors map[string]*Node

func (a anchors) convert(from ast.Node) (*Node, error) {
	if from == nil || from.GetToken() == nil {
		return &Node{size: 1}, nil
	}
	n := &Node{Line: from.GetToken().Position.Line, size: 1}
	switch from := from.(type) {
	case *ast.NullNode:
	case *ast.AnchorNode:
		value, err := a.convert(from.Value)
		a[from.Name.GetToken().Value] = value
		return value, err
	case *ast.AliasNode:
		value := a[from.Value.GetToken().Value]
		if value == nil {
			return nil, n.Errorf("the alias %s has no anchor before it", from)
		}
		*n = *value
	case *ast.LiteralNode:
		n.Kind, n.Text, n.Value = Scalar, from.Value.Value, from.Value.Value
	case *ast.SequenceNode:
		n.Kind = List
		for _, value := range from.Values {
			if err := a.add(n, nil, value); err != nil {
				return nil, err
			}
		}
	case *ast.MappingNode:
		n.Kind = Map
		for _, pair := range from.Values {
			if err := a.add(n, pair.Key, pair.Value); err != nil {
				return nil, err
			}
		}
	case *ast.MappingValueNode:
		n.Kind = Map
		return n, a.add(n, from.Key, from.Value)
	case ast.ScalarNode:
		n.Kind, n.Text, n.Value = Scalar, from.GetToken().Value, from.GetValue()
	default:
		return nil, n.Errorf("cannot read this kind of YAML value")
	}
	return n, nil
}

func (a anchors) add(parent *Node, key ast.MapKeyNode, value ast.Node) error {
	item, err := a.convert(value)
	if err != nil {
		return err
	}
	if parent.size += item.size; parent.size > maxNodes {
		return parent.Errorf("more than %d values once aliases are expanded", maxNodes)
	}
	if key != nil {
		item.Key, item.Line = key.GetToken().Value, key.GetToken().Position.Line
	}
	parent.Items = append(parent.Items, item)
	return nil
}
