package yamltree

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"
)

func TestValues(t *testing.T) {
	for text, want := range map[string]string{
		"":                                    `null`,
		"a: !!str 12":                         `{"a":"12"}`,
		"a: |\r\n  x\r\n  y":                  `{"a":"x\ny\n"}`,
		"a: &a [1]\nb: [*a, *a]":              `{"a":[1],"b":[[1],[1]]}`,
		"- &a {x: 1, z: 1}\n- z: 2\n  <<: *a": `[{"x":1,"z":1},{"x":1,"z":2}]`,
		"- &a {x: 1}\n- &b {x: 2, z: 2}\n- <<: [*a, *b]": `[{"x":1},{"x":2,"z":2},{"x":1,"z":2}]`,
	} {
		n, err := Parse([]byte(text))
		if err != nil {
			t.Errorf("%q: %v", text, err)
		} else if got, _ := json.Marshal(n.Plain()); string(got) != want {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}

func TestMistakesNameTheLineAndNoValue(t *testing.T) {
	for text, want := range map[string]string{
		"a:\nb: !canary":         "must be in quotes",
		"a:\nb: !!canary.length": "must be in quotes",
		"a:\nb: *canary":         "starts with *",
		"a:\n<<: canary":         "<< takes keys",
		"a: canary\na: canary":   "give each key once",
		"# a\r\nb: \"canary\r\n": "not valid YAML",
	} {
		_, err := Parse([]byte(text))
		if e, ok := errors.AsType[*Error](err); !ok || e.Line != 2 || !strings.Contains(e.Error(), want) || strings.Contains(e.Error(), "canary") {
			t.Errorf("%q: got %v, want %q on line 2", text, err, want)
		}
	}
}

func TestKeysAndFlagsInAnySpelling(t *testing.T) {
	for text, want := range map[string]string{
		"Read_Only: Yes":              "",
		"readOnly: true":              "",
		"read-only: 1\nread_only: on": `line 2: "read-only" and "read_only" are the same key`,
		"raed-only: true":             `Did you mean "read-only"?`,
		"read-only: maybe":            "true or false",
	} {
		n, err := Parse([]byte(text))
		if err != nil {
			t.Fatal(err)
		}
		var d Decoder
		var set bool
		d.Read(n, Fields{"read-only": d.Flag(&set)})
		if want == "" && (d.Err != nil || !set) || want != "" && (d.Err == nil || !strings.Contains(d.Err.Error(), want)) {
			t.Errorf("%q: got %v, %v; want %q", text, set, d.Err, want)
		}
	}
}
