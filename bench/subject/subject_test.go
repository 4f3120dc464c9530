package subject

import (
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/dop251/goja"
)

func TestProbesKeepMeaningAndCountLines(t *testing.T) {
	source := `"use strict"; // ☃ 😀
var log = [];
(function () { if (log.length) log.push("a");else if (true) for (var i = 0; i < 2; i++) log.push(i);log.push("b") })()
outer: for (var x of [1, 2]) {
  switch (x) {
    case 1:
      continue outer;
    case 3:
      log.push("never");
  }
  do log.push("😀"); while (false)
}
function unused() {
  return 1;
}
log.join() + ((function () { return this; })() === undefined);`
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "a.js"), []byte(source), 0o644); err != nil {
		t.Fatal(err)
	}
	scripts, err := instrument(dir, nil, "a.js")
	if err != nil {
		t.Fatal(err)
	}
	s, vm := scripts[0], goja.New()
	left := slices.Clone(s.lines)
	if err := vm.Set("__ran", func(probe int) { left[probe] = 0 }); err != nil {
		t.Fatal(err)
	}
	value, err := vm.RunString(s.probed)
	if err != nil || value.String() != "0,1,b,😀true" {
		t.Fatalf("got %v, %v from:\n%s", value, err, s.probed)
	}
	if want := []int{2, 3, 4, 5, 7, 9, 11, 14, 16}; !slices.Equal(s.lines, want) {
		t.Errorf("probed lines %v, want %v", s.lines, want)
	}
	if left = slices.DeleteFunc(left, func(line int) bool { return line == 0 }); !slices.Equal(left, []int{9, 14}) {
		t.Errorf("lines %v did not run, want 9 and 14", left)
	}
}

func TestLineLogKeepsEachLinesFirstRun(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "a.php"), []byte("one\ntwo\n  three\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	log := "20\t@/a.php\t1\t2 3\n10\t@/a.php\t1\t2 3\n30\t@/a.php\t2\t1 3\n40\t@/a.php\t3\t1"
	log = strings.ReplaceAll(log, "@", dir)
	coverage := Coverage{Root: dir}
	if rest := log[coverage.addLineLog(log):]; !strings.HasPrefix(rest, "40\t") {
		t.Errorf("%q is left for later, want the unfinished entry", rest)
	}
	if got, want := coverage.Times(), []time.Time{time.UnixMicro(10), time.UnixMicro(30)}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	var text strings.Builder
	if err := coverage.WriteUncovered(&text); err != nil || text.String() != "     1 of      3 lines left in a.php\n\na.php:3: three\n" {
		t.Errorf("got %q, %v", text.String(), err)
	}
}

func TestPagesLearnWhichProbesAreKnown(t *testing.T) {
	c := &Copy{dir: t.TempDir()}
	defer c.Close()
	app := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("<head></head>")) })
	scripts := []script{{file: "a.js", lines: []int{1, 5}}, {file: "b.js", lines: []int{7}}}
	if err := c.serveProbed(app, "", scripts, func(file string) string { return "/" + file }); err != nil {
		t.Fatal(err)
	}
	if _, err := newClient().send(t.Context(), c.URL+"__ran?2,0,2,9,x", nil); err != nil {
		t.Fatal(err)
	}
	if page, err := newClient().send(t.Context(), c.URL, nil); !strings.Contains(page, `data-known="101"`) {
		t.Errorf("got %q, %v", page, err)
	}
	if coverage, _ := c.Coverage(); len(coverage.Times()) != 2 || coverage.Files["b.js"][7].IsZero() {
		t.Errorf("got %v", coverage.Files)
	}
}

func TestSeriesServesEachCopyWithItsLoginAndLines(t *testing.T) {
	var copies []*Copy
	for _, name := range []string{"first", "second"} {
		c := &Copy{Cookies: []string{"login=" + name}, Coverage: func() (Coverage, error) {
			return Coverage{Files: map[string]map[int]time.Time{"a.php": {7: time.Now()}}}, nil
		}}
		defer c.Close()
		echo := func(w http.ResponseWriter, r *http.Request) { _, _ = w.Write([]byte(r.Header.Get("Cookie"))) }
		if err := c.serve(http.HandlerFunc(echo)); err != nil {
			t.Fatal(err)
		}
		copies = append(copies, c)
	}
	s, err := NewSeries(copies)
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	const ran = "TN:\nSF:a.php\nDA:7,1\nLF:1\nLH:1\nend_of_record\n"
	for i, step := range [][2]string{
		{s.Next, ""}, {s.URL, "login=first"}, {s.Lines, ran}, {s.Lines, ""},
		{s.Next, ""}, {s.URL, "login=second"}, {s.Lines, ran},
	} {
		if got, err := newClient().send(t.Context(), step[0], nil); got != step[1] || err != nil {
			t.Errorf("request %d: got %q and %v, want %q", i+1, got, err, step[1])
		}
	}
	if _, err := newClient().send(t.Context(), s.Next, nil); err == nil {
		t.Error("a third copy came out of two")
	}
}
