package config

import (
	_ "embed"
	"strconv"
	"strings"
)

// SchemaName is the name under which the template looks for Schema.
const SchemaName = "rummage.schema.json"

// Schema is the config's JSON Schema. A test of the root package generates it
// from the options.
//
//go:embed rummage.schema.json
var Schema []byte

//go:embed template.yaml
var template string

// Template returns a commented config for a target.
func Template(target string) []byte {
	return []byte(strings.Replace(template, "TARGET", strconv.Quote(strings.ReplaceAll(target, "${", "$${")), 1))
}
