// Package yamltree reads the YAML that people write into a tree that keeps line
// numbers and each value's spelling. The library's own decoder would read the
// password 007 as the number 7, and cannot say which key was meant.
package yamltree

import (
	"fmt"
	"strings"
	"time"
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

// A Node is one YAML value, with its aliases and merges resolved.
type Node struct {
	Kind Kind
	// Line is that of the node's key, if it has one.
	Line int
	// Text is a scalar as it was written, and Value is its string, number or boolean.
	Text  string
	Value any
	// Items are a list's members or a map's values.
	Items []*Node
	// Key is the node's key, if it is in a map.
	Key string

	// size counts the values under the node.
	size int
}

// An Error is a mistake on a line.
type Error struct {
	Line int
	Err  error
}

func (e *Error) Error() string { return fmt.Sprintf("line %d: %v", e.Line, e.Err) }

// Unwrap returns the mistake.
func (e *Error) Unwrap() error { return e.Err }

func errorf(line int, format string, args ...any) error {
	return &Error{line, fmt.Errorf(format, args...)}
}

// Each returns a list's members, nothing for null, and otherwise the node itself.
func (n *Node) Each() []*Node {
	if n.Kind == List || n.Kind == Null {
		return n.Items
	}
	return []*Node{n}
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

// Bool reads any of the usual words for true and false.
func Bool(text string) (value, ok bool) {
	switch strings.ToLower(strings.TrimSpace(text)) {
	case "true", "yes", "on", "1":
		return true, true
	case "false", "no", "off", "0":
		return false, true
	}
	return false, false
}

// Duration reads a time with its unit, however it is spaced and in any letter case.
func Duration(text string) (time.Duration, error) {
	return time.ParseDuration(strings.ToLower(strings.Join(strings.Fields(text), "")))
}
