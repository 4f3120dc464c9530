package config

import (
	"encoding"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/goccy/go-yaml/ast"

	"github.com/rummage-test/rummage/internal/hint"
)

// A decoder fills values from YAML nodes. The library's own decoder would read
// the password 007 as the number 7, and cannot say which key was meant.
type decoder struct {
	file      *File
	dir       string
	lookupEnv func(string) (string, bool)
	anchors   map[string]ast.Node
	values    int
}

// A place is where in the settings a value goes.
type place struct {
	key    string
	isPath bool
	depth  int
}

func (p place) child(name string) place {
	return place{key: strings.TrimPrefix(p.key+"."+name, "."), isPath: p.isPath, depth: p.depth + 1}
}

func (d *decoder) fail(node ast.Node, at place, err error) error {
	if at.key != "" {
		err = &Invalid{Key: at.key, Err: err}
	}
	return d.file.errorAt(lineOf(node), err)
}

func (d *decoder) decode(node ast.Node, v reflect.Value, at place) error {
	node, err := d.resolve(node, at)
	if err != nil || node.Type() == ast.NullType {
		return err
	}
	for v.Kind() == reflect.Pointer {
		v.Set(reflect.New(v.Type().Elem()))
		v = v.Elem()
	}
	_, isText := v.Addr().Interface().(encoding.TextUnmarshaler)
	_, isMapping := node.(*ast.MappingNode)
	switch {
	case v.Kind() == reflect.Struct && (isMapping || !isText):
		return d.structure(node, v, at)
	case v.Kind() == reflect.Map:
		return d.mapping(node, v, at)
	case v.Kind() == reflect.Slice && !isText:
		return d.list(node, v, at)
	}
	if err := d.scalar(node, v, at); err != nil {
		return d.fail(node, at, err)
	}
	return nil
}

// resolve returns the node behind anchors, aliases and tags.
func (d *decoder) resolve(node ast.Node, at place) (ast.Node, error) {
	if d.values++; d.values > maxValues || at.depth > maxNesting {
		return nil, d.fail(node, place{}, fmt.Errorf("aliases expand past the limit of %d values or %d levels", maxValues, maxNesting))
	}
	at.depth++
	switch n := node.(type) {
	case *ast.AnchorNode:
		d.anchors[n.Name.GetToken().Value] = n.Value
		return d.resolve(n.Value, at)
	case *ast.TagNode:
		if !strings.HasPrefix(n.Start.Value, "!!") {
			return nil, d.fail(node, at, hint.Add(errors.New("a value cannot start with an exclamation mark"), "Put it in quotes."))
		}
		return d.resolve(n.Value, at)
	case *ast.AliasNode:
		anchored, ok := d.anchors[n.Value.GetToken().Value]
		if !ok {
			return nil, d.fail(node, at, hint.Add(errors.New("no anchor has this name"), "Put a value that starts with * in quotes."))
		}
		return d.resolve(anchored, at)
	}
	return node, nil
}

// pairs returns a mapping's entries, with those that << merges in first.
func (d *decoder) pairs(node ast.Node, at place) ([]*ast.MappingValueNode, error) {
	node, err := d.resolve(node, at)
	if err != nil {
		return nil, err
	}
	mapping, ok := node.(*ast.MappingNode)
	if !ok {
		return nil, d.fail(node, at, hint.Add(errors.New("expected keys with values"),
			"Write each as `key: value`, with a space after the colon."))
	}
	var merged, own []*ast.MappingValueNode
	for _, pair := range mapping.Values {
		if !pair.Key.IsMergeKey() {
			own = append(own, pair)
		} else if merged, err = d.pairs(pair.Value, place{key: at.key, depth: at.depth + 1}); err != nil {
			return nil, err
		}
	}
	return append(merged, own...), nil
}

func (d *decoder) structure(node ast.Node, v reflect.Value, at place) error {
	pairs, err := d.pairs(node, at)
	if err != nil {
		return err
	}
	fields := fieldsOf(v.Type())
	written := map[string]string{}
	for _, pair := range pairs {
		name := pair.Key.GetToken().Value
		key, ok := findKey(fields, name)
		if !ok {
			return d.fail(pair.Key, at, unknownKey(name, slices.Sorted(maps.Keys(fields))))
		}
		if earlier, ok := written[key]; ok && earlier != name {
			return d.fail(pair.Key, at, hint.Add(fmt.Errorf("%q and %q are the same key", earlier, name), "Remove one."))
		}
		written[key] = name
		child := at.child(key)
		child.isPath = fields[key].Tag.Get("config") == "path"
		d.file.lines[child.key] = lineOf(pair.Key)
		if err := d.decode(pair.Value, v.FieldByIndex(fields[key].Index), child); err != nil {
			return err
		}
	}
	// The whole is checked later, once flags have had their say.
	if checked, ok := v.Addr().Interface().(interface{ Validate() error }); ok && at.key != "" {
		if err := checked.Validate(); err != nil {
			return d.fail(node, at, err)
		}
	}
	return nil
}

func (d *decoder) mapping(node ast.Node, v reflect.Value, at place) error {
	pairs, err := d.pairs(node, at)
	if err != nil {
		return err
	}
	v.Set(reflect.MakeMap(v.Type()))
	for _, pair := range pairs {
		name := pair.Key.GetToken().Value
		value := reflect.New(v.Type().Elem()).Elem()
		if err := d.decode(pair.Value, value, at.child(name)); err != nil {
			return err
		}
		v.SetMapIndex(reflect.ValueOf(name).Convert(v.Type().Key()), value)
	}
	return nil
}

// list takes a lone value as a list of one.
func (d *decoder) list(node ast.Node, v reflect.Value, at place) error {
	items := []ast.Node{node}
	if sequence, ok := node.(*ast.SequenceNode); ok {
		items = sequence.Values
	}
	v.Set(reflect.MakeSlice(v.Type(), len(items), len(items)))
	for i, item := range items {
		child := place{key: fmt.Sprintf("%s[%d]", at.key, i), isPath: at.isPath, depth: at.depth + 1}
		d.file.lines[child.key] = lineOf(item)
		if item.Type() == ast.NullType {
			return d.fail(item, child, hint.Add(errors.New("the item is empty"), "Put a value that starts with # in quotes."))
		}
		if err := d.decode(item, v.Index(i), child); err != nil {
			return err
		}
	}
	return nil
}

// fieldsOf returns a struct's fields by key, with those of its inline fields.
func fieldsOf(t reflect.Type) map[string]reflect.StructField {
	fields := map[string]reflect.StructField{}
	for field := range t.Fields() {
		key, options, _ := strings.Cut(field.Tag.Get("yaml"), ",")
		switch {
		case strings.Contains(options, "inline"):
			for key, inner := range fieldsOf(field.Type) {
				inner.Index = slices.Concat(field.Index, inner.Index)
				fields[key] = inner
			}
		case key != "" && key != "-":
			fields[key] = field
		}
	}
	return fields
}
