//go:build coverage

package main

import (
	"cmp"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/coverage"
)

// An app with a router of its own adds serveCoverage to that.
func init() { http.HandleFunc("GET /debug/coverage", serveCoverage) }

// serveCoverage answers with a cover profile of all that has run.
func serveCoverage(w http.ResponseWriter, r *http.Request) {
	dir, err := os.MkdirTemp("", "coverage-")
	if err == nil {
		defer os.RemoveAll(dir)
		err = cmp.Or(coverage.WriteMetaDir(dir), coverage.WriteCountersDir(dir))
	}
	profile := filepath.Join(dir, "profile")
	if err == nil {
		err = exec.Command("go", "tool", "covdata", "textfmt", "-i", dir, "-o", profile).Run()
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	http.ServeFile(w, r, profile)
}
