package config

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/rummage-test/rummage/internal/hint"
)

var separators = strings.NewReplacer("-", "", "_", "")

// findKey matches a key however it is spelled: read-only, read_only or readOnly.
func findKey(fields map[string]reflect.StructField, name string) (string, bool) {
	for key := range fields {
		if strings.EqualFold(separators.Replace(key), separators.Replace(name)) {
			return key, true
		}
	}
	return "", false
}

func unknownKey(name string, known []string) error {
	err := fmt.Errorf("unknown key %.60q", name)
	if meant := hint.Closest(name, known); meant != "" {
		return hint.Add(err, "Did you mean %q?", meant)
	}
	return hint.Add(err, "The keys here are %s.", strings.Join(known, ", "))
}
