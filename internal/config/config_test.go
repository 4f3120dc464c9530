package config

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

type rule struct {
	Text string `yaml:"text"`
}

func (r rule) Validate() error {
	if r.Text == "" {
		return errors.New("a text is needed")
	}
	return nil
}

type Shared struct {
	ReadOnly bool `yaml:"read-only"`
}

type sample struct {
	Shared  `yaml:",inline"`
	Name    string              `yaml:"name"`
	Workers int                 `yaml:"workers"`
	Rate    float64             `yaml:"rate"`
	Time    time.Duration       `yaml:"time"`
	Logs    []string            `yaml:"logs" config:"path"`
	Rules   []rule              `yaml:"rules"`
	Values  map[string][]string `yaml:"values"`
	Hidden  string              `yaml:"-"`
}

func load(t *testing.T, text string, into *sample) (*File, error) {
	t.Helper()
	t.Chdir(t.TempDir())
	if err := os.Mkdir("app", 0o700); err != nil {
		t.Fatal(err)
	}
	path := filepath.Join("app", Name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	env := map[string]string{"N": "4", "DB_PASSWORD": "a: b\n#c", "HOST": "shop", "KEYBOARD": "us"}
	return Load(path, func(name string) (string, bool) { value, ok := env[name]; return value, ok }, into)
}

func TestLoad(t *testing.T) {
	for text, want := range map[string]sample{
		"":                                   {},
		"# nothing\n\n":                      {},
		"%YAML 1.2\n---\nname: a\n...\n":     {Name: "a"},
		"name:\nworkers: ~":                  {},
		"name: 007":                          {Name: "007"},
		"name: 1e3":                          {Name: "1e3"},
		"name: no":                           {Name: "no"},
		"name: http://localhost:{port}/a":    {Name: "http://localhost:{port}/a"},
		"name: |\r\n  a\r\n  b\r\n":          {Name: "a\nb\n"},
		"\uFEFFworkers: 010 # ten":           {Workers: 10},
		"workers: ${N}\nrate: 0.5":           {Workers: 4, Rate: 0.5},
		"name: ${DB_PASSWORD}":               {Name: "a: b\n#c"},
		"name: ${NONE:-x} $${N} $N ${a + b}": {Name: "x ${N} $N ${a + b}"},
		"time: 1m 30s":                       {Time: 90 * time.Second},
		"read_only: Yes":                     {Shared: Shared{true}},
		"ReadOnly: TRUE":                     {Shared: Shared{true}},
		"logs: a.log":                        {Logs: []string{filepath.Join("app", "a.log")}},
		"values: {zip: 01234, n: [1, b]}":    {Values: map[string][]string{"zip": {"01234"}, "n": {"1", "b"}}},
		"rules:\n- &r {text: a}\n- *r\n- <<: *r\n  text: b": {Rules: []rule{{"a"}, {"a"}, {"b"}}},
	} {
		var got sample
		if _, err := load(t, text, &got); err != nil || !cmp.Equal(got, want) {
			t.Errorf("%q: got %+v, %v; want %+v", text, got, err, want)
		}
	}
}

func TestMistakesNameTheLineAndTheFix(t *testing.T) {
	for text, want := range map[string][]string{
		"name: a\nwrokers: 2":                 {":2: unknown key \"wrokers\"", `Did you mean "workers"?`},
		"# a\r\n# b\r\nrules:\r\n  - txet: a": {":4: rules[0]: unknown key", `Did you mean "text"?`},
		"hidden: x":                           {":1: unknown key", "The keys here are logs, name"},
		"\n\nworkers: many":                   {`:3: workers: "many" is not a whole number`},
		"time: 60":                            {":1: time:", "such as 500ms, 90s or 5m"},
		"rate: 0,5":                           {":1: rate:", "0.5"},
		"read-only: maybe":                    {"true or false"},
		"read-only: true\nread_only: false":   {":2:", "the same key"},
		"name: a\nname: b":                    {":2:", "give each key once"},
		"name: ${NONE}":                       {":1: name:", "NONE is not set", "${NONE:-value}"},
		"name: [a]":                           {"a single value"},
		"name: !secret":                       {":1:", "quote"},
		"name:a":                              {":1:", "a space after the colon"},
		"logs:\n  - a\n  - #id\n":             {":3: logs[1]", "quotes"},
		"rules:\n  - text: a\n  - text: ''":   {":3: rules[1]: a text is needed"},
		"rules:\n\t- text: a":                 {":2:", "Indent with spaces"},
		"name: a\n---\nname: b":               {":3:", "second document"},
		"name: &n " + strings.Repeat("a", 100_000) + "\nlogs: [" + strings.Repeat("*n,", 10_000) + "]": {":2:", "aliases add more"},
		"rules: &r {<<: *r}":                       {":1:", "no anchor"},
		"name: " + strings.Repeat("[", 100_000):    {":1:", "nested more than 200 deep"},
		"logs:\n" + strings.Repeat("- ", 50_000):   {":2:", "nested more than 200 deep"},
		"name: " + strings.Repeat("a", MaxBytes+1): {"limit of 256 KB"},
	} {
		_, err := load(t, text, new(sample))
		for _, part := range want {
			if err == nil || !strings.Contains(err.Error(), part) {
				t.Errorf("%.50q: got %v, want %q in it", text, err, part)
			}
		}
	}
}

func TestSyntaxErrorsDoNotQuoteTheFile(t *testing.T) {
	if _, err := load(t, "name: hunter2-canary\n  rules: [", new(sample)); err == nil || strings.Contains(err.Error(), "canary") {
		t.Errorf("got %v", err)
	}
}

func TestSecretsAndLocate(t *testing.T) {
	got := sample{Workers: 3}
	file, err := load(t, "name: ${DB_PASSWORD} ${HOST} ${KEYBOARD}\nrules:\n  - text: a", &got)
	if err != nil || got.Workers != 3 {
		t.Fatalf("got %+v, %v", got, err)
	}
	if diff := cmp.Diff(map[string]string{"DB_PASSWORD": "a: b\n#c"}, file.Secrets); diff != "" {
		t.Error(diff)
	}
	if err := file.Locate(&Invalid{Key: "rules[0].other", Err: errors.New("bad")}); !strings.HasSuffix(err.Error(), ":3: rules[0].other: bad") {
		t.Errorf("Locate gave %v", err)
	}
}
