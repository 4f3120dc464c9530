package rummage_test

import (
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/invopop/jsonschema"

	"github.com/rummage-test/rummage"
	"github.com/rummage-test/rummage/internal/config"
	"github.com/rummage-test/rummage/internal/strategy"
)

var update = flag.Bool("update", false, "write the JSON Schema again")

const module = "github.com/rummage-test/rummage"

// generateSchema describes the options, with their doc comments as descriptions.
func generateSchema(t *testing.T) []byte {
	comments := new(jsonschema.Reflector)
	for _, dir := range []string{"options.go", "viewport.go", "internal/login", "internal/guide", "internal/oracle", "internal/finding", "internal/identity", "internal/strategy", "internal/coverage"} {
		if err := comments.AddGoComments(module, dir); err != nil {
			t.Fatal(err)
		}
	}
	schema := describe(reflect.TypeFor[rummage.Options](), comments.CommentMap)
	schema["$schema"], schema["title"] = "http://json-schema.org/draft-07/schema#", config.Name
	schema["properties"].(object)["strategy"].(object)["enum"] = strategy.Names()
	data, err := json.MarshalIndent(schema, "", "  ")
	if err != nil {
		t.Fatal(err)
	}
	return append(data, '\n')
}

type object = map[string]any

// describe follows the config's decoder: a lone value is a list of one, any
// scalar is text, and ${NAME} may stand for any scalar.
func describe(t reflect.Type, comments map[string]string) object {
	scalar := func(kind, pattern string) object {
		return object{"type": []string{kind, "string"}, "pattern": pattern + `\$\{`}
	}
	switch kind := t.Kind(); {
	case t == reflect.TypeFor[time.Duration]():
		return object{"type": "string", "pattern": `^([0-9.]+ ?(ms|s|m|h) ?)+$|\$\{`}
	case t == reflect.TypeFor[rummage.Viewport]():
		return scalar("object", `^\d+ ?x ?\d+$|`)
	case kind == reflect.Pointer:
		return describe(t.Elem(), comments)
	case kind == reflect.String:
		return object{"type": []string{"string", "number", "boolean"}}
	case kind == reflect.Bool:
		return scalar("boolean", "")
	case kind == reflect.Float64:
		return scalar("number", "")
	case kind == reflect.Map:
		return object{"type": "object", "additionalProperties": describe(t.Elem(), comments)}
	case kind == reflect.Slice && t.Elem().Kind() == reflect.String:
		return object{"type": []string{"array", "string", "number"}, "items": describe(t.Elem(), comments)}
	case kind == reflect.Slice:
		return object{"type": "array", "items": describe(t.Elem(), comments)}
	case kind == reflect.Struct:
		properties := object{}
		addProperties(properties, t, comments)
		return object{"type": "object", "properties": properties, "additionalProperties": false}
	}
	return scalar("integer", "")
}

func addProperties(properties object, t reflect.Type, comments map[string]string) {
	previous := ""
	for field := range t.Fields() {
		key, options, _ := strings.Cut(field.Tag.Get("yaml"), ",")
		if options == "inline" {
			addProperties(properties, field.Type, comments)
		}
		if key == "" || key == "-" {
			continue
		}
		property := describe(field.Type, comments)
		text := field.Tag.Get("jsonschema_description") + comments[t.PkgPath()+"."+t.Name()+"."+field.Name]
		if text == "" && strings.Contains(previous, field.Name) {
			text = previous // One comment may serve several fields.
		}
		if previous = text; text != "" {
			property["description"] = regexp.MustCompile(`^`+field.Name+`\b`).ReplaceAllString(strings.Join(strings.Fields(text), " "), "`"+key+"`")
		}
		if tag := field.Tag.Get("jsonschema"); strings.HasPrefix(tag, "enum=") {
			choice := property
			if items, ok := property["items"]; ok {
				choice = items.(object)
			}
			choice["enum"] = strings.Split(strings.ReplaceAll(tag, "enum=", ""), ",")
		}
		properties[key] = property
	}
}

func TestSchemaMatchesOptions(t *testing.T) {
	want := generateSchema(t)
	if *update {
		if err := os.WriteFile(filepath.Join("internal", "config", config.SchemaName), want, 0o666); err != nil {
			t.Fatal(err)
		}
	} else if string(want) != strings.ReplaceAll(string(config.Schema), "\r", "") {
		t.Error("the JSON Schema is out of date; run: go test -run Schema . -update")
	}
}

func TestEveryLineOfTheTemplateWorks(t *testing.T) {
	_, template, _ := strings.Cut(string(config.Template("http://localhost:3000/#a")), "\n")
	path := filepath.Join(t.TempDir(), config.Name)
	if err := os.WriteFile(path, []byte(strings.ReplaceAll(template, "\n# ", "\n")), 0o600); err != nil {
		t.Fatal(err)
	}
	var options rummage.Options
	if _, err := config.Load(path, func(string) (string, bool) { return "x", true }, &options); err != nil {
		t.Fatal(err)
	}
	if err := options.Validate(); err != nil || options.Target != "http://localhost:3000/#a" || len(options.Guide.Filters) != 3 || options.Viewport.Width != 390 {
		t.Errorf("got %+v, %v", options, err)
	}
}
