package playwright

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rummage-test/rummage/extend"
	"github.com/rummage-test/rummage/internal/driver/chromium/chromiumtest"
	"github.com/rummage-test/rummage/internal/finding"
	"github.com/rummage-test/rummage/internal/oracle"
	"github.com/rummage-test/rummage/ui"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// The label would end a string, a template and a comment if it were not kept as text.
const hostile = "Say \"hi\" `${x}` */ \\"

// page has one fault for each oracle under test, and each needs another kind of action.
const page = `<!doctype html><title>Faults</title><style>li button { display: none } li:hover button { display: inline }</style>
<form onsubmit="event.preventDefault(); if (bad && this.size.value == 'l' && this.gift.checked && this.file.files.length) out.innerHTML = this.note.value">
  Note <input name=note> <label>Size <select name=size><option value=s>Small<option value=l>Large</select></label>
  <label><input type=checkbox name=gift> Gift</label> <label>File <input type=file name=file></label> <button>Send</button>
</form>
<ul><li>Row <button onclick="if (bad) null.first">Remove</button></ul>
<button onclick="if (!confirm('Sure?') && bad) console.error('Lost draft 7')">` + "Say &quot;hi&quot; `${x}` */ \\" + `</button>
<div role=button tabindex=0 onclick="out.textContent = 'Total: ' + (bad ? NaN : 3)" style="text-transform: uppercase">Sum up</div>
<button onclick="fetch('/api/orders/12', {method: 'POST'})">Pay</button>
<button onclick="fetch('/graphql', {method: 'POST', headers: {'content-type': 'application/json'}, body: JSON.stringify({query: '{ me }'})})">Ask</button>
<details><summary onclick="count.textContent -= bad ? 2 : 1">Take</summary></details> <b id=count>1</b>
<a href=/terms>Terms</a> <p id=out></p> <pre><code id=sample></code></pre>
<button onclick="sample.textContent = 'TypeError: x is not a function'">Example</button>
<button onclick="if (bad) out.textContent = 'at show (/app/routes.js:4:9)'">Stack</button>
<button onclick="if (bad) out.textContent = 'Something went wrong'">Boundary</button>
<button onclick="if (bad) out.textContent = 'Hi {{name}}'">Greet</button>
<button onclick="alert('Saved ' + (bad ? {} : 'it'))">Tell</button>
<button onclick="if (bad) document.body.replaceChildren()">Wipe</button>
<button onclick="out.textContent = 'Loading…'; if (!bad) setTimeout(() => out.textContent = '', 300)">Load</button>
<button onclick="fetch('/never', {method: 'POST'})">Wait</button> <button onclick="fetch('/slow/7')">Dawdle</button>
<button onclick="setTimeout(() => { if (bad) { x = new XMLHttpRequest; x.open('POST', '/never', false); x.send() } }, 500)">Block</button>
<button onclick="out.innerHTML = bad ? '<button></button>' : ''">Mute</button>`

func serve(t *testing.T, bad *atomic.Bool) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == "/":
			_, _ = fmt.Fprintf(w, "%s<script>const bad = %t</script>", page, bad.Load())
		case !bad.Load():
			_, _ = fmt.Fprint(w, "Fine")
		case r.URL.Path == "/never":
			<-r.Context().Done()
		case r.URL.Path == "/slow/7":
			time.Sleep(3 * time.Second)
		case r.URL.Path == "/graphql":
			_, _ = fmt.Fprint(w, `{"errors":[{"message":"Cannot read \"me\" of null","path":["me"]}]}`)
		case r.Method == http.MethodPost:
			http.Error(w, "Oh dear", http.StatusInternalServerError)
		default:
			http.NotFound(w, r)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func target(t *testing.T, seen *ui.Observation, label string) *ui.Target {
	i := slices.IndexFunc(seen.Widgets, func(w ui.Widget) bool { return strings.EqualFold(w.Label, label) })
	if i < 0 {
		t.Fatalf("no %q among %+v", label, seen.Widgets)
	}
	return seen.Target(i)
}

func action(t *testing.T, seen *ui.Observation, label string) ui.Action {
	a := ui.Action{Verb: ui.Click, Target: target(t, seen, label), Dismiss: label == hostile}
	if label == "Send" {
		a.Verb, a.Fields = ui.Submit, []ui.Action{
			{Verb: ui.Type, Target: target(t, seen, "Note"), Text: ui.MarkupProbe},
			{Verb: ui.Select, Target: target(t, seen, "Size"), Text: "l"},
			{Verb: ui.Check, Target: target(t, seen, "Gift"), Text: "true"},
			{Verb: ui.Upload, Target: target(t, seen, "File"), File: &ui.File{Name: "a.txt", Data: []byte("a")}},
		}
	}
	return a
}

// explore takes each action from the start, and returns the findings by oracle.
func explore(t *testing.T, url string, settings oracle.Settings, labels ...string) (map[string]finding.Finding, error) {
	set, err := oracle.New(settings)
	must(t, err)
	driver, judge, found := chromiumtest.Driver(t, url), set.NewOracle(), map[string]finding.Finding{}
	for _, label := range labels {
		step := extend.Step{Action: ui.Action{Verb: ui.Restart}, Driver: driver}
		var steps []finding.Step
		for i := range 2 {
			if i > 0 {
				step.Before, step.Action = step.After, action(t, step.After.Observation, label)
				steps = append(steps, finding.Step{Action: step.Action})
			}
			step.After, err = driver.Do(t.Context(), step.Action)
			must(t, err)
			faults, err := judge.Check(t.Context(), step)
			if err != nil {
				return nil, err
			}
			for _, f := range faults {
				found[f.Oracle] = finding.Finding{
					ID: f.Oracle, Oracle: f.Oracle, Signature: f.Signature, Evidence: finding.EvidenceOf(f, step),
					Trace: &finding.Trace{Target: url, Steps: append([]finding.Step{{Action: ui.Action{Verb: ui.Open, Text: "/#top"}}}, steps...)},
				}
			}
		}
	}
	return found, nil
}

// play runs the tests in a folder, and returns each one's error by its file.
func play(t *testing.T, dir string) map[string]string {
	browser, err := exec.LookPath("chromium-headless-shell")
	must(t, err)
	modules, err := filepath.Abs("../../node_modules")
	must(t, err)
	cmd := exec.Command(filepath.Join(modules, ".bin/playwright"), "test", "--reporter=json", "--workers=3", "--timeout=120000")
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "NODE_PATH="+modules, "RUMMAGE_BROWSER="+browser, "RUMMAGE_AXE="+filepath.Join(modules, "axe-core/axe.min.js"))
	out, _ := cmd.Output() // Failing tests are what is asked for.
	var report struct {
		Suites []struct {
			File  string
			Specs []struct {
				Tests []struct {
					Results []struct{ Error struct{ Message string } }
				}
			}
		}
	}
	if json.Unmarshal(out, &report) != nil || len(report.Suites) == 0 {
		t.Fatalf("Playwright said: %s", out)
	}
	failures := map[string]string{}
	for _, suite := range report.Suites {
		failures[suite.File] = suite.Specs[0].Tests[0].Results[0].Error.Message
	}
	return failures
}

func TestExportedTestsFailWhileTheFaultExists(t *testing.T) {
	t.Parallel()
	var bad atomic.Bool
	bad.Store(true)
	url, count := serve(t, &bad), "Number(document.querySelector('#count')?.textContent ?? 0)"
	found, err := explore(t, url, oracle.Settings{
		Patterns:  []string{`\{\{\w+\}\}`},
		Always:    []oracle.AlwaysRule{{Name: "no debt", Check: count + " >= 0"}},
		Relations: []oracle.RelationRule{{Name: "one at a time", Action: "Take", Value: count, Check: "after === before - 1"}},
	}, "Send", "Remove", hostile, "Sum up", "Pay", "Ask", "Take", "Terms", "Example", "Stack", "Boundary", "Greet", "Tell", "Wipe")
	must(t, err)
	want := []string{"always", "bad-value", "blank", "broken-link", "console", "error-dialog", "error-screen", "error-text", "exception", "graphql", "http", "markup", "pattern", "relation"}
	if got := slices.Sorted(maps.Keys(found)); !slices.Equal(got, want) {
		t.Fatalf("found %v, want %v", got, want)
	}
	failOnlyWhileFaulty(t, &bad, slices.Collect(maps.Values(found)))
}

// The oracles of these wait for seconds, so the findings are written out.
func TestExportedTestsThatWait(t *testing.T) {
	t.Parallel()
	var bad atomic.Bool
	url := serve(t, &bad)
	var findings []finding.Finding
	add := func(name, label string, exchange *ui.Exchange, details map[string]string) {
		click := ui.Action{Verb: ui.Click, Target: &ui.Target{Locator: ui.Locator{Role: "button", Label: label}}}
		findings = append(findings, finding.Finding{
			ID: name, Oracle: name, Evidence: finding.Evidence{Event: &ui.Event{Exchange: exchange}, Details: details},
			Trace: &finding.Trace{Target: url, Steps: []finding.Step{{Action: click}}},
		})
	}
	add(oracle.Spinner, "Load", nil, nil)
	add(oracle.Hang, "Wait", &ui.Exchange{Method: "POST", URL: "/never"}, nil)
	add(oracle.Freeze, "Block", nil, nil)
	add(oracle.Slow, "Dawdle", &ui.Exchange{Method: "GET", URL: "/slow/12"}, map[string]string{"budget": "2.5s"})
	add(oracle.Eventually, "Load", nil, map[string]string{"check": "!out.textContent", "within": "5s"})
	add(oracle.Accessibility, "Mute", nil, map[string]string{"rule": "button-name"})
	failOnlyWhileFaulty(t, &bad, findings)
}

func failOnlyWhileFaulty(t *testing.T, bad *atomic.Bool, findings []finding.Finding) {
	dir := t.TempDir()
	written, err := Export(dir, App{}, findings, nil)
	must(t, err)
	for _, faulty := range []bool{true, false} {
		bad.Store(faulty)
		failures := play(t, dir)
		for file, failure := range failures {
			asserted := strings.Contains(failure, "expect(") || file == "finding-freeze.spec.js" && strings.Contains(failure, "Timeout")
			if faulty && !asserted || !faulty && failure != "" {
				t.Errorf("%s with faults %t: %q", file, faulty, failure)
			}
		}
		if len(failures) != len(findings) || written != len(findings) {
			t.Errorf("%d tests were written and %d ran", written, len(failures))
		}
	}
}

func TestATestHasItsTracesViewportAndLocale(t *testing.T) {
	trace := &finding.Trace{Origin: map[string]string{finding.OriginViewport: "390x844", finding.OriginLocale: "de-DE"}}
	if test := string(Test(&finding.Finding{Oracle: oracle.Markup, Trace: trace})); !strings.Contains(test, `{ width: 390, height: 844 }, locale: "de-DE" }`) {
		t.Error(test)
	}
}

func TestRulesThatWaitOrAudit(t *testing.T) {
	url := serve(t, new(atomic.Bool))
	found, err := explore(t, url, oracle.Settings{
		Axe: "../../node_modules/axe-core/axe.min.js",
		Eventually: []oracle.EventuallyRule{
			{Name: "met", When: "out.textContent", Then: "(window.asked = (window.asked ?? 0) + 1) > 2", Within: time.Minute},
			{Name: "the total goes away", When: "out.textContent", Then: "!out.textContent", Within: 100 * time.Millisecond},
		},
	}, "Sum up")
	must(t, err)
	if len(found) != 2 || found[oracle.Eventually].Signature != "eventually | the total goes away" || found[oracle.Accessibility].Details["rule"] == "" {
		t.Errorf("found %+v", found)
	}
	_, err = explore(t, url, oracle.Settings{Always: []oracle.AlwaysRule{{Name: "typo", Check: "documnet.title"}}}, "Sum up")
	if err == nil || !strings.Contains(err.Error(), `"typo" threw ReferenceError`) {
		t.Errorf("a broken rule gave %v", err)
	}
}
