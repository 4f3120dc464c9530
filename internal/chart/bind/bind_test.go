package bind

import (
	"strings"
	"testing"

	"github.com/rummage-test/rummage/internal/chart"
	"github.com/rummage-test/rummage/internal/chart/read"
)

func TestMistakesNameTheirLine(t *testing.T) {
	for text, want := range map[string]string{
		"triggers:\n  a: {sned: x}":                 `line 2: unknown key "sned"`,
		"triggers:\n  a: {send: x, json: {}}":       "line 2: an event has one message",
		"triggers:\n  a: {send: '${1 +}'}":          "line 2: `1 +`",
		"triggers:\n  a: {send: '${open'}":          "line 2: ${ is never closed",
		"triggers:\n  a: {await: '('}":              "line 2: error parsing regexp",
		"triggers:\n  a: {each: room}":              `line 2: there is no "room" under keywords`,
		"triggers:\n  a: PING":                      "write `send:` before it",
		"triggers:\n  a: b\n  b: a":                 "uses itself",
		"triggers:\n  a: {check: 'true'}":           "only a guard has a check",
		"triggers:\n  a: {severity: fatal}":         "one of high, medium, low",
		"guards:\n  g: {request: GET /}":            "needs a check",
		"guards:\n  g: !open":                       "line 2:",
		"\ntimeout: 5":                              "line 2: timeout must be a time",
		"variables: {reply: 1}":                     "cannot name a variable",
		"connect: {reconnect: true}":                "cannot reconnect",
		"version: 2":                                "reads version 1",
		"triggers:\n  a: {send: x}\n  a: {send: y}": "line 3:",
		"unsolicited:\n  - {send: PONG}":            "line 2: expected `match` or `when`",
	} {
		if _, err := Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestASkeletonLoadsAndBindsNothing(t *testing.T) {
	c, err := read.Parse([]byte("initial: A\ntransitions:\n- A -> B: 'say \"a: #b\" [n > 1] / log'\n- B -> A: null [else]"))
	if err != nil {
		t.Fatal(err)
	}
	g, err := c.Compile(chart.Part{})
	if err != nil {
		t.Fatal(err)
	}
	unbound := func(text string) string {
		b, err := Parse([]byte(text))
		if err != nil {
			t.Fatalf("%v\n%s", err, text)
		}
		var messages []string
		for _, p := range b.Check(g) {
			messages = append(messages, p.Message)
		}
		return strings.Join(messages, "\n")
	}
	skeleton := Skeleton(g)
	if got := unbound(skeleton); strings.Count(got, "has no binding") != 3 {
		t.Errorf("got %s", got)
	}
	filled := strings.NewReplacer(`"n > 1":`, `"n > 1": n > 1`, `#b\"": #`, `#b\"": [] #`, "null: #", "null: [] #", "  B:", "  Bee: 'true'").Replace(skeleton)
	if got := unbound(filled); !strings.HasPrefix(got, `the state "Bee"`) || strings.Contains(got, "\n") {
		t.Errorf("got %s\nfrom %s", got, filled)
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte("keywords: {k: [1]}\ntriggers:\n  a: [{each: k, json: {a: ['${k}']}, await: 'x${k}', expect: a == 1}, b]\n  b: {barrier: m}\nguards: {g: x}"))
	f.Fuzz(func(t *testing.T, text []byte) {
		if b, err := Parse(text); err == nil && (b.Timeout <= 0 || b.Party < 1) {
			t.Errorf("accepted %+v", b)
		}
	})
}
