package yamltree

import "cmp"

// A Decoder takes values from nodes and keeps the first error, so that a
// reader need check only once.
type Decoder struct{ Err error }

// Fields maps the keys that a map may have to what reads each.
type Fields map[string]func(*Node)

// Failf records an error at a node's line.
func (d *Decoder) Failf(n *Node, format string, args ...any) {
	if d.Err == nil {
		d.Err = errorf(n.Line, format, args...)
	}
}

// Text returns a scalar as it was written.
func (d *Decoder) Text(n *Node) string {
	if n.Kind == List || n.Kind == Map {
		d.Failf(n, "expected text here: put it in quotes if it holds a bracket, a brace or a colon")
	}
	return n.Text
}

// Into returns a field reader that stores text.
func (d *Decoder) Into(text *string) func(*Node) { return func(n *Node) { *text = d.Text(n) } }

// Flag returns a field reader that stores true or false.
func (d *Decoder) Flag(flag *bool) func(*Node) {
	return func(n *Node) {
		var ok bool
		if *flag, ok = Bool(n.Text); !ok {
			d.Failf(n, "%s must be true or false", n.Key)
		}
	}
}

// Texts returns one scalar or a list of them.
func (d *Decoder) Texts(n *Node) []string {
	var texts []string
	for _, item := range n.Each() {
		texts = append(texts, d.Text(item))
	}
	return texts
}

// Entries returns a map's values.
func (d *Decoder) Entries(n *Node) []*Node {
	if n.Kind != Map && n.Kind != Null {
		d.Failf(n, "expected lines of the form key: value")
		return nil
	}
	return n.Items
}

// Read passes each of a map's values to its field's reader. An unknown key is an error.
func (d *Decoder) Read(n *Node, fields Fields) {
	entries := d.Entries(n)
	if len(entries) == 0 {
		return
	}
	keys, err := Keys(n, fields)
	d.Err = cmp.Or(d.Err, err)
	for i, key := range keys {
		fields[key](entries[i])
	}
}

// Version is the reader of a format's version, of which there is one so far.
func (d *Decoder) Version(n *Node) {
	if d.Text(n) != "1" {
		d.Failf(n, "this Rummage reads version 1, not %s", n.Text)
	}
}
