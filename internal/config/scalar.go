package config

import (
	"encoding"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/rummage-test/rummage/internal/hint"
	"github.com/rummage-test/rummage/internal/yamltree"
)

var (
	variable   = regexp.MustCompile(`\$\$\{|\$\{([A-Za-z_]\w*)(:-[^}]*)?\}`)
	secretName = regexp.MustCompile(`(?i)PASS|SECRET|TOKEN|COOKIE|CREDENTIAL|BEARER|APIKEY|(^|_)(KEY|AUTH|AUTHORIZATION|SESSION|T?OTP|PIN|PW|JWT|CARD|CVC|CVV)($|_)|_PWD$`)
)

func (d *decoder) scalar(node *yamltree.Node, v reflect.Value, at place) error {
	if node.Kind != yamltree.Scalar {
		return hint.Add(errors.New("expected a single value"), "Put it in quotes if it holds brackets or \": \".")
	}
	text, err := d.expand(node.Text)
	if err != nil {
		return err
	}
	if at.isPath {
		text = d.path(text)
	}
	if u, ok := v.Addr().Interface().(encoding.TextUnmarshaler); ok {
		return u.UnmarshalText([]byte(text))
	}
	if expected := set(v, text); expected != "" {
		return fmt.Errorf("%.60q is not %s", node.Text, expected)
	}
	return nil
}

// set stores text in v, or says what it should have been.
func set(v reflect.Value, text string) (expected string) {
	word := strings.ToLower(strings.TrimSpace(text))
	var (
		value any = text
		err   error
	)
	switch {
	case v.Type() == reflect.TypeFor[time.Duration]():
		value, err = yamltree.Duration(text)
		expected = "a time with a unit, such as 500ms, 90s or 5m"
	case v.CanInt():
		value, err = strconv.ParseInt(word, 10, v.Type().Bits())
		expected = "a whole number"
	case v.CanUint():
		value, err = strconv.ParseUint(word, 10, v.Type().Bits())
		expected = "a whole number of 0 or more"
	case v.CanFloat():
		value, err = strconv.ParseFloat(word, 64)
		expected = "a number, such as 2 or 0.5"
	case v.Kind() == reflect.Bool:
		var ok bool
		if value, ok = yamltree.Bool(word); !ok {
			return "true or false"
		}
	}
	if err != nil {
		return expected
	}
	v.Set(reflect.ValueOf(value).Convert(v.Type()))
	return ""
}

// expand replaces ${NAME} and ${NAME:-default}. $${ stands for ${ itself.
func (d *decoder) expand(text string) (string, error) {
	var err error
	text = variable.ReplaceAllStringFunc(text, func(match string) string {
		parts := variable.FindStringSubmatch(match)
		name, fallback := parts[1], parts[2]
		if name == "" {
			return "${"
		}
		value, ok := d.lookupEnv(name)
		switch {
		case value == "" && fallback != "":
			value = strings.TrimPrefix(fallback, ":-")
		case !ok:
			err = hint.Add(fmt.Errorf("the environment variable %s is not set", name),
				"Set it, give a default as ${%[1]s:-value}, or write $${%[1]s} to keep the text as it is.", name)
		}
		if value != "" && secretName.MatchString(name) {
			d.file.Secrets[name] = value
		}
		return value
	})
	return text, err
}

func (d *decoder) path(name string) string {
	if rest, ok := strings.CutPrefix(name, "~/"); ok {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, rest)
		}
	}
	if name == "" || filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(d.dir, name)
}
