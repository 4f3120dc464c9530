package yamltree

import (
	"errors"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
)

// Aliases of aliases multiply. They may add about as many values as the largest config holds.
const maxAliased = 200_000

// A text is as much work as one value for every so many bytes.
const bytesPerValue = 16

// Parse reads one YAML document. A mistake in it is an *Error.
func Parse(text []byte) (*Node, error) {
	// The parser counts a CR LF inside a comment or a block as two lines, and drops
	// some last words that no line end follows.
	tokens := lexer.Tokenize(strings.TrimSuffix(strings.ReplaceAll(string(text), "\r\n", "\n"), "\n") + "\n")
	if err := checkTokens(tokens); err != nil {
		return nil, err
	}
	file, err := parser.Parse(tokens, 0)
	if located, ok := errors.AsType[yaml.Error](err); ok && located.GetToken() != nil {
		remedy := `Indent with spaces, give each key once, and quote a value that holds ": " or starts with a symbol.`
		if strings.Contains(string(text), ":\u00a0") {
			remedy = "The file has a no-break space after a colon: type a plain one."
		}
		// The parser's whole message quotes the source, which may hold a password.
		return nil, errorf(located.GetToken().Position.Line, "not valid YAML: %s\n%s", located.GetMessage(), remedy)
	} else if err != nil {
		return nil, err
	}
	docs := slices.DeleteFunc(file.Docs, func(d *ast.DocumentNode) bool { return d.Body == nil || d.Body.Type() == ast.DirectiveType })
	switch len(docs) {
	case 0:
		return &Node{Line: 1}, nil
	case 1:
		return (&converter{anchors: map[string]*Node{}}).convert(docs[0].Body)
	}
	return nil, errorf(docs[1].Body.GetToken().Position.Line, "a second document starts here\nRemove the --- line above it.")
}

// A converter turns the library's syntax tree into nodes.
type converter struct {
	anchors map[string]*Node
	aliased int
}

func (c *converter) convert(from ast.Node) (*Node, error) {
	if from == nil || from.GetToken() == nil {
		return new(Node), nil
	}
	n := &Node{Line: from.GetToken().Position.Line}
	switch from := from.(type) {
	case *ast.NullNode:
	case *ast.AnchorNode:
		value, err := c.convert(from.Value)
		c.anchors[from.Name.GetToken().Value] = value
		return value, err
	case *ast.AliasNode:
		return c.alias(from.Value.GetToken().Value, n.Line)
	case *ast.TagNode:
		value, err := c.convert(from.Value)
		if err == nil && from.Start.Value == stringTag {
			value.Value = value.Text
		}
		return value, err
	case *ast.LiteralNode:
		n.Kind, n.Text, n.Value = Scalar, from.Value.Value, from.Value.Value
	case *ast.SequenceNode:
		return n, c.list(n, from.Values)
	case *ast.MappingNode:
		return n, c.mapping(n, from.Values...)
	case *ast.MappingValueNode:
		return n, c.mapping(n, from)
	case ast.ScalarNode:
		n.Kind, n.Text, n.Value = Scalar, from.GetToken().Value, from.GetValue()
	default:
		return nil, errorf(n.Line, "cannot read this kind of YAML value")
	}
	return n, nil
}

func (c *converter) alias(name string, line int) (*Node, error) {
	anchored := c.anchors[name]
	if anchored == nil {
		return nil, errorf(line, "no anchor before this alias has its name\nPut a value that starts with * in quotes.")
	}
	if c.aliased += anchored.weight(); c.aliased > maxAliased {
		return nil, errorf(line, "aliases add more than the limit of %d values", maxAliased)
	}
	n := *anchored
	n.Key, n.Line = "", line
	return &n, nil
}

func (c *converter) list(n *Node, values []ast.Node) error {
	n.Kind = List
	for _, value := range values {
		item, err := c.convert(value)
		if err != nil {
			return err
		}
		n.add(item)
	}
	return nil
}

func (c *converter) mapping(n *Node, pairs ...*ast.MappingValueNode) error {
	n.Kind = Map
	var merged []*Node
	for _, pair := range pairs {
		item, err := c.convert(pair.Value)
		if err != nil {
			return err
		}
		if pair.Key.IsMergeKey() {
			merged = append(merged, item.Each()...)
			continue
		}
		item.Key, item.Line = pair.Key.GetToken().Value, pair.Key.GetToken().Position.Line
		n.add(item)
	}
	return n.merge(merged)
}

func (n *Node) weight() int { return n.size + len(n.Text)/bytesPerValue }

func (n *Node) add(item *Node) { n.Items, n.size = append(n.Items, item), n.size+1+item.weight() }

// merge puts the entries of other maps before a map's own, as << asks. Of two
// with one key, the map's own wins, and then the first.
func (n *Node) merge(others []*Node) error {
	if len(others) == 0 {
		return nil
	}
	own, has := n.Items, map[string]bool{}
	for _, item := range own {
		has[item.Key] = true
	}
	n.Items = nil
	for _, other := range others {
		if other.Kind != Map {
			return errorf(other.Line, "<< takes keys with values, or an alias of them")
		}
		for _, item := range other.Items {
			if !has[item.Key] {
				has[item.Key] = true
				n.add(item)
			}
		}
	}
	n.Items = append(n.Items, own...)
	return nil
}
