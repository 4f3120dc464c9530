// Package playwright writes findings and tours of the model as tests for
// @playwright/test. Each file stands alone.
package playwright

import (
	_ "embed"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/rummage-test/rummage/internal/app"
	"github.com/rummage-test/rummage/internal/finding"
	"github.com/rummage-test/rummage/internal/identity"
	"github.com/rummage-test/rummage/internal/oracle"
	"github.com/rummage-test/rummage/ui"
)

//go:embed watch.js
var watchSource string

// A script is a test file being written.
type script struct {
	strings.Builder
}

func (s *script) line(format string, args ...any) {
	_, _ = fmt.Fprintf(s, format+"\n", args...)
}

// An App is what tests run on. Its fields are as in finding.Trace.
type App struct {
	Target string
	Origin map[string]string
}

func newScript(on App) *script {
	s, width, height, locale := new(script), 1280, 800, ""
	_, _ = fmt.Sscanf(on.Origin[finding.OriginViewport], "%dx%d", &width, &height) // Without one, the default holds.
	if name := on.Origin[finding.OriginLocale]; name != "" {
		locale = ", locale: " + str(name)
	}
	s.line(`// Written by Rummage. RUMMAGE_TARGET names another copy of the app, and
// RUMMAGE_STORAGE_STATE a file with a logged-in session.
import { expect, test } from "@playwright/test";

const target = process.env.RUMMAGE_TARGET ?? %s;
test.use({ actionTimeout: 10_000, viewport: { width: %d, height: %d }%s });
if (process.env.RUMMAGE_STORAGE_STATE) test.use({ storageState: process.env.RUMMAGE_STORAGE_STATE });`, str(on.Target), width, height, locale)
	return s
}

func (s *script) begin(title string) {
	s.line("\ntest(%s, async ({ page }) => {", str(title))
	s.line("  const app = await watch(page, target);")
	s.line("  await app.step(() => page.goto(target));")
}

func (s *script) finish() []byte {
	return []byte(s.String() + "\n" + strings.Replace(watchSource, "export ", "", 1))
}

// Test returns a test that fails while the finding's fault exists, or nil if a
// browser cannot see the fault.
func Test(f *finding.Finding) []byte {
	check, ok := assertionFor(f)
	if !ok || app.IsDesktop(f.Trace.Target) || slices.ContainsFunc(f.Trace.Steps, func(s finding.Step) bool { return s.Payload != nil }) {
		return nil
	}
	s := newScript(App{f.Trace.Target, f.Trace.Origin})
	s.begin(f.ID + " " + f.Message)
	for i, step := range f.Trace.Steps {
		if i == f.Trace.Len()-1 && check.before != "" {
			s.line("  %s", check.before)
		}
		s.step(step.Action)
	}
	s.line("  await app.linger();\n  %s\n});", check.after)
	return s.finish()
}

// Suite returns a test for each tour. It checks that each step can be taken and
// leads to the route that it did, with no exception or 5xx but those of the findings.
func Suite(on App, tours [][]finding.Step, findings []finding.Finding) []byte {
	s := newScript(on)
	var known []string
	for i := range findings {
		switch f := &findings[i]; f.Oracle {
		case oracle.Exception, oracle.Rejection:
			known = append(known, "  "+errorPattern(f.Message)+",\n")
		case oracle.HTTP:
			known = append(known, "  "+requestPattern(f)+",\n")
		}
		for _, symptom := range findings[i].Symptoms {
			if symptom.Oracle == oracle.Exception || symptom.Oracle == oracle.Rejection {
				known = append(known, "  "+errorPattern(symptom.Message)+",\n")
			}
		}
	}
	s.line("\n// These faults have tests of their own.\nconst known = [\n%s];", strings.Join(known, ""))
	s.line("const fresh = (app) => [...app.errors, ...app.failedRequests.filter((r) => r.startsWith(\"5\"))].filter((e) => !known.some((k) => k.test(e)));")
	for i, tour := range tours {
		s.begin(fmt.Sprintf("tour %d: %s", i+1, finding.Say(tour[len(tour)-1].Action)))
		for _, step := range tour {
			s.step(step.Action)
			// Where a faulty step leads is not what it should do, and the way on from there is not either.
			if failsAt(step, findings) {
				break
			}
			if strings.HasPrefix(step.Location, "/") {
				s.line("  await expect(app.page).toHaveURL(%s);", regex(`^[^/]+//[^/]+`+pathPattern(step.Location)+`(?:[?#]|$)`))
			}
		}
		s.line("  expect(fresh(app)).toEqual([]);\n});")
	}
	return s.finish()
}

// failsAt reports whether a step is the one at which a page failed to load in a finding.
func failsAt(step finding.Step, findings []finding.Finding) bool {
	return slices.ContainsFunc(findings, func(f finding.Finding) bool {
		page := f.Event != nil && f.Event.Exchange != nil && f.Event.Exchange.Resource == "document"
		return page && f.Oracle != oracle.Slow && f.Location == step.Location
	})
}

func (s *script) step(action ui.Action) {
	s.line("  await test.step(%s, () => app.step(async () => {", str(finding.Say(action)))
	if action.Dismiss {
		s.line("    app.answer = false;")
	} else if action.Reply != "" {
		s.line("    app.answer = %s;", str(action.Reply))
	}
	for _, field := range action.Fields {
		s.line("    await %s;", call(field))
	}
	s.line("    await %s;\n  }));", call(action))
}

// str returns a JavaScript string literal. No text of the app enters a test otherwise.
func str(text string) string {
	quoted, _ := jsontext.AppendQuote(nil, text) // Bytes that are not UTF-8 are replaced.
	return string(quoted)
}

func regex(pattern string) string { return "new RegExp(" + str(pattern) + ")" }

var digits = regexp.MustCompile(`\d+`)

// loosely returns a pattern for a text with any numbers in place of its own.
func loosely(text string) string {
	return digits.ReplaceAllLiteralString(regexp.QuoteMeta(text), `\d+`)
}

// pathPattern matches a location's path with any value where it has an id.
func pathPattern(location string) string {
	if at := strings.Index(location, "://"); at > 0 {
		_, location, _ = strings.Cut(location[at+3:], "/")
		location = "/" + location
	}
	if at := strings.IndexAny(location, "?#"); at >= 0 {
		location = location[:at]
	}
	segments := strings.Split(location, "/")
	for i, segment := range segments {
		if segments[i] = regexp.QuoteMeta(segment); segment != "" && identity.Route("/"+segment) != "/"+segment {
			segments[i] = `[^/?#]+`
		}
	}
	return strings.Join(segments, "/")
}
