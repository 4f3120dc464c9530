package tool

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestBombadilsTraceGivesActionsAndDistinctFaults(t *testing.T) {
	trace := `{"action":null,"state":{"url":"http://127.0.0.1:1/"},"snapshots":[{"name":"responseStatus","value":200},{"name":null,"value":{}}]}
{"action":"Back","state":{"url":"http://127.0.0.1:1/a?id=1#x"},"snapshots":[{"name":"responseStatus","value":500}]}
{"action":{"Click":{}},"state":{"url":"http://127.0.0.1:2/a?id=2"},"snapshots":[{"name":"responseStatus","value":500},
  {"name":"uncaughtExceptions","value":["Uncaught Error: row 7\n    at save (http://127.0.0.1:1/:0:5)","Uncaught Error: row 8\n    at save (http://127.0.0.1:1/:0:5)"]}]}
{"action":"cut sho`
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "trace.jsonl"), []byte(trace), 0o644); err != nil {
		t.Fatal(err)
	}
	var result Result
	if err := readTrace(dir, &result); err != nil {
		t.Fatal(err)
	}
	want := []string{"HTTP 500 /a?id", "Uncaught Error: row N in save"}
	if got := distinct(result.Faults); result.Actions != 2 || !slices.Equal(got, want) {
		t.Errorf("got %d actions and %q, want 2 and %q", result.Actions, got, want)
	}
}
