package coverage_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/rummage-test/rummage/internal/coverage/lines"
	"github.com/rummage-test/rummage/internal/driver/chromium/chromiumtest"
	"github.com/rummage-test/rummage/ui"
)

const prices = `// Prices in € and 🍵, which V8 counts in UTF-16.
function price(n) {
  if (n > 10) {
    return n * 9;
  } else if (n < 0) {
    throw new Error("negative");
  }

  for (let i = 0; i < n; i++) {
    if (i === 99) {
      break;
    }
  }
  return n ? n * 10 : 0;
}
function unused() {
  return [1].map((x) => {
    return x;
  });
}
function leave() {
  return price(20);
}
price(2);
globalThis.leave = leave;
globalThis.unused = unused;
`

// convert runs the script in Node, and prints what v8-to-istanbul makes of that.
const convert = `
const fs = require("fs"), session = new (require("inspector").Session)();
session.connect();
session.post("Profiler.enable");
session.post("Profiler.startPreciseCoverage", {callCount: true, detailed: true});
require("vm").runInThisContext(fs.readFileSync("prices.js", "utf8"), {filename: "prices.js"});
leave();
session.post("Profiler.takePreciseCoverage", async (_, {result}) => {
  const converter = require("v8-to-istanbul")("prices.js");
  await converter.load();
  converter.applyCoverage(result.find((s) => s.url.endsWith("prices.js")).functions);
  console.log(JSON.stringify(Object.values(converter.toIstanbul())[0].s));
});`

func nodeModules(t *testing.T) string {
	t.Helper()
	path, err := filepath.Abs("../../node_modules")
	check(t, err)
	return path
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func folder(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		check(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o777))
		check(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666))
	}
	return dir
}

func run(t *testing.T, dir string, command ...string) []byte {
	t.Helper()
	cmd := exec.Command(command[0], command[1:]...)
	var complaint strings.Builder
	cmd.Dir, cmd.Stderr, cmd.Env = dir, &complaint, append(os.Environ(), "NODE_PATH="+nodeModules(t))
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", command[0], err, out, &complaint)
	}
	return out
}

// leave opens a folder's page, and clicks its button, which leads to another.
func leave(t *testing.T, dir string) (files, minified []lines.File) {
	t.Helper()
	server := httptest.NewServer(http.FileServer(http.Dir(dir)))
	defer server.Close()
	driver := chromiumtest.Driver(t, server.URL)
	driver.Measure()
	var listed, unlisted lines.Ledger
	do := func(action ui.Action) *ui.Observation {
		outcome, err := driver.Do(t.Context(), action)
		check(t, err)
		files, minified := driver.Coverage(t.Context())
		listed.Add(files)
		unlisted.Add(minified)
		return outcome.Observation
	}
	if at := do(ui.Action{Verb: ui.Click, Target: do(ui.Action{Verb: ui.Restart}).Target(0)}).Location; at != "/next.html" {
		t.Fatalf("the button led to %s", at)
	}
	return listed.Files(), unlisted.Files()
}

const leaveButton = `<meta charset="utf-8"><button onclick="leave(); location = 'next.html'">Leave</button>`

func TestBrowserAgreesWithV8ToIstanbul(t *testing.T) {
	dir := folder(t, map[string]string{
		"index.html": leaveButton + `<script src="prices.js"></script><script src="vendor/lib.js"></script><script src="packed.js"></script>`,
		"next.html":  "Done", "prices.js": prices, "vendor/lib.js": "var lib = 1;\n", "packed.js": strings.Repeat("var a=1;", 100),
	})
	files, minified := leave(t, dir)
	if len(files) != 1 || files[0].Name != "prices.js" || len(minified) != 1 || minified[0].Name != "packed.js" {
		t.Fatalf("measured %v, and as minified %v", files, minified)
	}
	var counts map[int]int
	check(t, json.Unmarshal(run(t, dir, "node", "-e", convert), &counts))
	if got, want := len(files[0].Lines), len(counts)-1; got != want || files[0].Covered() == got {
		t.Errorf("%d of %d lines ran, want some of the %d that are not blank", files[0].Covered(), got, want)
	}
	for _, line := range files[0].Lines {
		if want := counts[line.Number-1] > 0; line.Ran != want {
			t.Errorf("line %d ran: %t, but the converter says %t", line.Number, line.Ran, want)
		}
	}
	check(t, os.WriteFile(filepath.Join(dir, "browser.lcov"), lines.LCOV(files), 0o666))
	run(t, dir, "genhtml", "-q", "-o", "html", "browser.lcov")
}

func TestInlineScriptIsOneWhateverItsData(t *testing.T) {
	script := func(user, leaving string) string {
		return fmt.Sprintf("<script>var data = {%s: 1};</script><script>\nvar user = '%[1]s 🍵';\nfunction leave() {\n  return 1;\n}\n"+
			"if (%s) {\n  user = 1;\n}\nif (!user) {\n  user = 2;\n}\n</script>", user, leaving)
	}
	files, _ := leave(t, folder(t, map[string]string{"index.html": leaveButton + script("ann", "false"), "next.html": leaveButton + script("bernard", "true")}))
	if len(files) != 1 || !files[0].IsGenerated() || len(files[0].Lines) != 10 {
		t.Fatalf("measured %v", files)
	}
	for _, line := range files[0].Lines {
		if want := line.Number != 10 && line.Number != 11; line.Ran != want {
			t.Errorf("line %d ran: %t, want %t", line.Number, line.Ran, want)
		}
	}
}

func TestIndexMapJoinsItsSections(t *testing.T) {
	// The second section starts in the middle of the first row, and goes on in the next.
	files, _ := leave(t, folder(t, map[string]string{
		"index.html": leaveButton + `<script src="all.js"></script>`, "next.html": "Done",
		"all.js": "function leave(){};function unused(){\nreturn 1}\n//# sourceMappingURL=all.map",
		"all.map": `{"version": 3, "sections": [
			{"offset": {"line": 0, "column": 0}, "map": {"version": 3, "sources": ["a.js"], "mappings": "AAAA"}},
			{"offset": {"line": 0, "column": 19}, "map": {"version": 3, "sources": ["b.js"], "mappings": "AAEA;AACA"}}]}`,
	}))
	want := []lines.File{{Name: "a.js", Lines: []lines.Line{{Number: 1, Ran: true}}}, {Name: "b.js", Lines: []lines.Line{{Number: 3}, {Number: 4}}}}
	if !reflect.DeepEqual(files, want) {
		t.Errorf("measured %v, want %v", files, want)
	}
}

func TestBundleIsMappedToItsSources(t *testing.T) {
	dir := folder(t, map[string]string{
		"index.html": leaveButton + `<script type="module" src="/src/main.js"></script>`, "public/next.html": "Done",
		"src/main.js": "import './prices.js';\nimport 'lib';\n", "src/prices.js": prices,
		"node_modules/lib/index.js": "globalThis.lib = () => 1;\n",
	})
	run(t, dir, filepath.Join(nodeModules(t), ".bin/vite"), "build", "--sourcemap")
	files, _ := leave(t, filepath.Join(dir, "dist"))
	if len(files) != 1 || files[0].Name != "src/prices.js" {
		t.Fatalf("measured %v", files)
	}
	ran := map[int]bool{}
	for _, line := range files[0].Lines {
		ran[line.Number] = line.Ran
	}
	for number, want := range map[int]bool{4: true, 6: false, 14: true, 17: false, 22: true, 24: true} {
		if got, listed := ran[number]; got != want || !listed {
			t.Errorf("line %d: listed %t, ran %t, want %t", number, listed, got, want)
		}
	}
}
