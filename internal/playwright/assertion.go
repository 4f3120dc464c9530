package playwright

import (
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/rummage-test/rummage/internal/finding"
	"github.com/rummage-test/rummage/internal/oracle"
)

// An assertion is code for the end of a test, and for before its last step.
type assertion struct{ before, after string }

func assertionFor(f *finding.Finding) (assertion, bool) {
	none := func(list, pattern string) string {
		return fmt.Sprintf("expect(%s.filter((text) => %s.test(text))).toEqual([]);", list, pattern)
	}
	var after string
	switch f.Oracle {
	case oracle.Exception, oracle.Rejection:
		after = none("app.errors", errorPattern(f.Message))
	case oracle.Console:
		after = none("app.consoleErrors", errorPattern(f.Message))
	case oracle.HTTP, oracle.BrokenLink, oracle.BrokenAsset:
		after = none("app.failedRequests", requestPattern(f))
	case oracle.GraphQL:
		_, message, _ := strings.Cut(f.Message, ": ")
		after = `const bodies = await Promise.all(app.responses.filter((r) => r.request().resourceType() !== "script").map((r) => r.text().catch(() => "")));` + "\n  " +
			none("bodies", regex(`"errors"[^]*`+loosely(strings.Trim(str(strings.TrimSuffix(message, "…")), `"`))))
	case oracle.ErrorText, oracle.ErrorScreen, oracle.BadValue, oracle.Pattern:
		after = none(`(await app.page.locator("body").innerText()).split("\n")`, shownPattern(f))
	case oracle.ErrorDialog:
		after = none("app.dialogs", errorPattern(f.Event.Message))
	case oracle.Markup:
		after = `await expect(app.page.locator("rummage-probe")).toHaveCount(0, { timeout: 1000 });`
	case oracle.Blank:
		after = `await expect(app.page.locator("body")).toHaveText(/\S/, { useInnerText: true });`
	case oracle.Spinner:
		after = `await expect(app.page.locator('[aria-busy="true"], [role="progressbar"]:not([aria-valuenow]), progress:not([value]), [class*="spinner" i], [class*="loading" i], [class*="loader" i], [class*="skeleton" i]')` +
			`.or(app.page.getByText(/^loading\b/i)).filter({ visible: true })).toHaveCount(0, { timeout: 10_000 });`
	case oracle.Hang:
		open := fmt.Sprintf("[...app.pending].map((r) => `${r.method()} ${new URL(r.url()).pathname}`).filter((text) => %s.test(text))",
			regex("^"+regexp.QuoteMeta(f.Event.Exchange.Method)+" "+pathPattern(f.Event.Exchange.URL)+"$"))
		after = "await expect.poll(() => " + open + `, { message: "the server answers", timeout: 10_000 }).toEqual([]);`
	case oracle.Crash, oracle.Freeze:
		after = `await expect.poll(() => app.page.evaluate("true"), { message: "the page responds" }).toBe(true);`
	default:
		return ruleAssertion(f)
	}
	return assertion{after: after}, true
}

// ruleAssertion repeats a rule of the config.
func ruleAssertion(f *finding.Finding) (assertion, bool) {
	check := "app.page.evaluate(" + str(f.Details["check"]) + ")"
	switch f.Oracle {
	case oracle.Always:
		return assertion{after: "expect(await " + check + ").toBeTruthy();"}, true
	case oracle.Eventually:
		within, _ := time.ParseDuration(f.Details["within"])
		return assertion{before: "app.linger = async () => {};", after: fmt.Sprintf("await expect.poll(() => %s, { timeout: %d }).toBeTruthy();", check, within.Milliseconds())}, true
	case oracle.Relation:
		value := "JSON.stringify(await app.page.evaluate(" + str(f.Details["value"]) + "))"
		return assertion{
			before: "const before = " + value + ";",
			after:  "const after = " + value + ";\n  expect(await app.page.evaluate(`const before = ${before}, after = ${after};` + " + str(f.Details["check"]) + "), `before ${before}, after ${after}`).toBeTruthy();",
		}, true
	case oracle.Slow:
		budget, _ := time.ParseDuration(f.Details["budget"])
		path := regex("^" + pathPattern(f.Event.Exchange.URL) + "$")
		return assertion{after: fmt.Sprintf("const times = () => app.responses.filter((r) => %s.test(new URL(r.url()).pathname)).map((r) => r.request().timing().responseStart);\n"+
			"  await expect.poll(times).not.toEqual([]);\n  expect(Math.max(...times())).toBeLessThan(%d);", path, budget.Milliseconds())}, true
	case oracle.Accessibility:
		return assertion{after: `await app.page.addScriptTag({ path: process.env.RUMMAGE_AXE ?? "node_modules/axe-core/axe.min.js" });` + "\n  " +
			"const { violations } = await app.page.evaluate((rule) => axe.run({ runOnly: [rule] }), " + str(f.Details["rule"]) + ");\n  expect(violations).toEqual([]);"}, true
	}
	return assertion{}, false
}

var errorType = regexp.MustCompile(`^[\w.]*(?:Error|Exception): `)

func errorPattern(message string) string {
	return regex(loosely(errorType.ReplaceAllString(strings.TrimSuffix(message, "…"), "")))
}

func requestPattern(f *finding.Finding) string {
	x := f.Event.Exchange
	status := `(?:5\d\d|0)`
	if f.Oracle != oracle.HTTP {
		status = `4\d\d`
	}
	return regex("^" + status + " " + regexp.QuoteMeta(x.Method) + " " + pathPattern(x.URL) + `(?:\?|$)`)
}

// The start of a line tells it from others, and its end often holds data or a path.
const shownLength = 40

func shownPattern(f *finding.Finding) string {
	if parts := strings.Split(f.Signature, " | "); f.Oracle == oracle.BadValue && len(parts) > 1 {
		return regex(regexp.QuoteMeta(parts[1]))
	} else if f.Oracle == oracle.Pattern {
		pattern, anyCase := strings.CutPrefix(f.Details["pattern"], "(?i)")
		if anyCase {
			return "new RegExp(" + str(pattern) + `, "i")`
		}
		return regex(pattern)
	}
	line, _, _ := strings.Cut(strings.TrimPrefix(f.Message, oracle.Shows), " in ")
	if frame, ok := strings.CutPrefix(line, "at "); ok {
		// The message has the file's name, and the page its whole path.
		function, _, named := strings.Cut(frame, "(")
		if !named {
			function = ""
		}
		return regex(`at ` + regexp.QuoteMeta(function) + `.*:\d+`)
	}
	runes := []rune(strings.TrimSuffix(line, "…"))
	return regex(strings.ReplaceAll(loosely(string(runes[:min(len(runes), shownLength)])), " ", `\s+`))
}
