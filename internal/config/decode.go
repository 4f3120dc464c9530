package config

import (
	"encoding"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/rummage-test/rummage/internal/hint"
	"github.com/rummage-test/rummage/internal/yamltree"
)

// A decoder fills values from YAML nodes. Its errors are of type *yamltree.Error.
type decoder struct {
	file      *File
	dir       string
	lookupEnv func(string) (string, bool)
}

// A place is where in the settings a value goes.
type place struct {
	key    string
	isPath bool
}

func (p place) child(name string) place {
	return place{key: strings.TrimPrefix(p.key+"."+name, "."), isPath: p.isPath}
}

// fail ties an error, if there is one, to the place and a line.
func (p place) fail(line int, err error) error {
	if err == nil {
		return nil
	}
	if p.key != "" && !strings.HasPrefix(err.Error(), p.key+".") { // A section may name the key in full.
		err = &Invalid{Key: p.key, Err: err}
	}
	return &yamltree.Error{Line: line, Err: err}
}

func (d *decoder) decode(node *yamltree.Node, v reflect.Value, at place) error {
	if node.Kind == yamltree.Null {
		return nil
	}
	for v.Kind() == reflect.Pointer {
		v.Set(reflect.New(v.Type().Elem()))
		v = v.Elem()
	}
	_, isText := v.Addr().Interface().(encoding.TextUnmarshaler)
	switch isMap := node.Kind == yamltree.Map; {
	case isMap && v.Kind() == reflect.Struct:
		return d.structure(node, v, at)
	case isMap && v.Kind() == reflect.Map:
		return d.mapping(node, v, at)
	case !isText && (v.Kind() == reflect.Struct || v.Kind() == reflect.Map):
		return at.fail(node.Line, hint.Add(errors.New("expected keys with values"), "Write each as `key: value`, with a space after the colon."))
	case !isText && v.Kind() == reflect.Slice:
		return d.list(node, v, at)
	}
	return at.fail(node.Line, d.scalar(node, v, at))
}

func (d *decoder) structure(node *yamltree.Node, v reflect.Value, at place) error {
	fields := fieldsOf(v.Type())
	keys, err := yamltree.Keys(node, fields)
	if mistake, ok := errors.AsType[*yamltree.Error](err); ok {
		return at.fail(mistake.Line, mistake.Err)
	}
	for i, key := range keys {
		child := at.child(key)
		child.isPath = fields[key].Tag.Get("config") == "path"
		d.file.lines[child.key] = node.Items[i].Line
		if err := d.decode(node.Items[i], v.FieldByIndex(fields[key].Index), child); err != nil {
			return err
		}
	}
	// The whole is checked later, once flags have had their say.
	if checked, ok := v.Addr().Interface().(interface{ Validate() error }); ok && at.key != "" {
		return at.fail(node.Line, checked.Validate())
	}
	return nil
}

func (d *decoder) mapping(node *yamltree.Node, v reflect.Value, at place) error {
	v.Set(reflect.MakeMap(v.Type()))
	for _, item := range node.Items {
		value := reflect.New(v.Type().Elem()).Elem()
		if err := d.decode(item, value, at.child(item.Key)); err != nil {
			return err
		}
		v.SetMapIndex(reflect.ValueOf(item.Key).Convert(v.Type().Key()), value)
	}
	return nil
}

// list takes a lone value as a list of one.
func (d *decoder) list(node *yamltree.Node, v reflect.Value, at place) error {
	items := node.Each()
	v.Set(reflect.MakeSlice(v.Type(), len(items), len(items)))
	for i, item := range items {
		child := place{key: fmt.Sprintf("%s[%d]", at.key, i), isPath: at.isPath}
		d.file.lines[child.key] = item.Line
		if item.Kind == yamltree.Null {
			return child.fail(item.Line, hint.Add(errors.New("the item is empty"), "Put a value that starts with # in quotes."))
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
