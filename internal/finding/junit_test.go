package finding

import (
	"regexp"
	"strings"
	"testing"
	"time"
)

func TestJUnitHasWhatItsReadersNeed(t *testing.T) {
	text := string(JUnit("replay", []Case{
		{Name: "a\nb", Class: "c", Error: "the app was lost", Took: 1500 * time.Millisecond},
		{Name: "a b", Class: "c", Failure: "it <threw>\x1b", Detail: "1. Click"},
		{Name: strings.Repeat("é", 500), Class: "c", Skipped: "accepted"},
	}))
	for _, want := range []string{
		`\?>\n<testsuite name="Rummage replay" tests="3" failures="1" errors="1" skipped="1" time="1.500" timestamp="[\d-]{10}T[\d:]{8}" hostname="localhost">\s*<properties>`,
		`name="a b" classname="rummage.c" time="1.500">\s*<error message="the app was lost" type="c">the app was lost</error>`,
		`name="a b \(2\)".*\s*<failure message="it &lt;threw&gt;\x{FFFD}" type="c">it &lt;threw&gt;\x{FFFD}&#xA;&#xA;1. Click</failure>`,
		`name="é{160}".*\s*<skipped>accepted</skipped>`,
		`</testcase>\s*<system-out></system-out>\s*<system-err></system-err>\s*</testsuite>`,
	} {
		if !regexp.MustCompile(want).MatchString(text) {
			t.Errorf("no match for %s in:\n%s", want, text)
		}
	}
	first := explored([]Finding{{ID: "1f", Signature: "http | GET /orders/:id", Evidence: Evidence{Message: "GET /orders/7 answered 500"}, Trace: new(Trace)}}, "", Policy{}, nil)[1]
	if first.Name != "1f http | GET /orders/:id" {
		t.Errorf("the name %q would not last from run to run", first.Name)
	}
}
