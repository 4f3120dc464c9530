// Package irc_test walks the example's chart against a real ngircd.
package irc_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rummage-test/rummage"
	"github.com/rummage-test/rummage/internal/porttest"
)

func TestAHundredPlayersCoverTheChartAndFindNothing(t *testing.T) {
	server, err := exec.LookPath("ngircd")
	if err != nil {
		server = "/usr/sbin/ngircd" // not on the path of most users
	}
	settings, err := os.ReadFile("ngircd.conf")
	if err != nil {
		t.Fatal(err)
	}
	port := strconv.Itoa(porttest.Free(t))
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "ngircd.conf"), []byte(strings.ReplaceAll(string(settings), "6667", port)), 0o644); err != nil {
		t.Fatal(err)
	}
	result, err := rummage.Walk(t.Context(),
		rummage.Options{Start: server + " --nodaemon --config ngircd.conf", Dir: dir, Out: filepath.Join(dir, "run"), Time: time.Minute, Actions: 6000},
		rummage.ChartOptions{File: "irc.yaml", Target: "tcp://127.0.0.1:" + port, Players: 100, Until: []string{"time"}})
	if err != nil {
		t.Fatal(err)
	}
	if len(result.Findings) > 0 || result.Unvisited > 0 || result.Walk.Stops["actions"] != 100 {
		t.Errorf("findings %+v\nwalk %+v", result.Findings, result.Walk)
	}
	if traces, _ := os.ReadDir(filepath.Join(result.Dir, "traces")); len(traces) != 100 {
		t.Errorf("%d players left a trace", len(traces))
	}
}
