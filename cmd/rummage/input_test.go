//go:build linux

package main

import (
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rummage-test/rummage/internal/porttest"
)

func TestBadInputExitsWithCauseAndRemedy(t *testing.T) {
	t.Parallel()
	app, gone := newSite(t, sound), "http://127.0.0.1:"+strconv.Itoa(porttest.Free(t))
	selfSigned := httptest.NewUnstartedServer(http.NotFoundHandler())
	selfSigned.Config.ErrorLog = log.New(io.Discard, "", 0)
	selfSigned.StartTLS()
	defer selfSigned.Close()
	u := newUser(t)
	u.write("taken/summary.json", "kept")
	u.write("file", "")
	u.write("typo.yaml", "time: 5s\nwrokers: 2\n")
	u.write("value.yaml", "\n\nstrategy: best\n")
	u.write("filter.yaml", "filters:\n  - text: ok\n  - text: /(/\n")
	for line, want := range map[string][]string{
		"explore":                           {"no app was named", "rummage.yaml"},
		"explor":                            {"unknown command", "explore"},
		"explore ftp://localhost":           {"not a usable URL", "http://localhost:3000"},
		"explore " + gone:                   {"cannot reach " + gone + ": connection refused", "Start the app first"},
		"explore " + selfSigned.URL:         {"certificate", "--insecure"},
		"explore APP --browser /no/such":    {"/no/such"},
		"explore APP --out taken":           {"already holds a run", "--resume"},
		"explore APP --out file/out":        {"cannot write to file/out", "--out"},
		"explore APP --out none --resume":   {"none holds no run"},
		"explore APP --time 60":             {"--time", "such as 90s"},
		"explore APP --time -1s":            {"--time", "above zero"},
		"explore APP --workers 0":           {"--workers", "above zero"},
		"explore APP --actions -3":          {"--actions", "above zero"},
		"explore APP --rate NaN":            {"--rate", "above zero"},
		"explore APP --strategy best":       {"--strategy", "frontier"},
		"explore APP --fail-on some":        {"--fail-on", "reproduced"},
		"explore APP --viewport big":        {"--viewport", "1280x800"},
		"explore APP --allow a;b":           {"--allow", "example.com:8080"},
		"explore APP --wrokers 2":           {"unknown flag", "--workers"},
		"explore APP --cookie abc":          {"NAME=VALUE"},
		"explore APP --user ann":            {"RUMMAGE_PASSWORD"},
		"explore APP --sequences 2":         {"--sequence-actions"},
		"explore APP --run a":               {"--store"},
		"explore APP --config none.yaml":    {"no config file none.yaml", "rummage init"},
		"explore APP --config typo.yaml":    {"typo.yaml:2:", `Did you mean "workers"?`},
		"explore APP --config value.yaml":   {"value.yaml:3: strategy:", "frontier"},
		"explore APP --config filter.yaml":  {"filter.yaml:3: filters[1]"},
		"explore http://localhost:{port}":   {"`start:`"},
		"explore " + gone + " --start exit": {"command ended before"},
		"report file":                       {"file holds no run"},
	} {
		c := u.start(strings.Fields(strings.Replace(line, "APP", app.URL, 1))...)
		if c.expect(2, want...); c.stdout.Len() > 0 {
			t.Errorf("%s printed results: %s", line, &c.stdout)
		}
	}
	if _, err := os.Stat(filepath.Join(u.dir, "rummage-out")); err == nil {
		t.Error("a run that never began left a folder")
	}
	if got := string(must(os.ReadFile(filepath.Join(u.dir, "taken", "summary.json")))); got != "kept" || len(app.requests()) > 0 {
		t.Errorf("the earlier run holds %q, and the app got %v", got, app.requests())
	}
	u.expectNothingLeft()
}

func TestInitWritesAConfigThatWorks(t *testing.T) {
	t.Parallel()
	app, u := newSite(t, sound), newUser(t)
	u.start("--version").expect(0, "rummage version")
	u.start("init", app.URL).expect(0, "rummage.yaml")
	u.start("init", app.URL).expect(2, "exists already")
	written := string(must(os.ReadFile(filepath.Join(u.dir, "rummage.yaml"))))
	u.write("rummage.yaml", written+"workers: 3\nactions: 4\nseed: 9\nstrategy: random\noffline: true\n")
	u.start("explore", "--workers", "1", "--out", "out").expect(0)
	if s := u.summary("out"); s.Target != app.URL || s.Workers != 1 || s.Actions != 4 || s.Seed != 9 || s.Strategy != "random" {
		t.Errorf("flags over the config gave %+v", s)
	}
}
