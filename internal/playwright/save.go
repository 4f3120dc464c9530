package playwright

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/rummage-test/rummage/internal/finding"
)

// config is the playwright.config.js for a folder of exported tests.
const config = `import { defineConfig } from "@playwright/test";

export default defineConfig({
  // The tests change the data of one app.
  workers: 1,
  use: { launchOptions: { executablePath: process.env.RUMMAGE_BROWSER } },
});
`

// Save puts each finding's test beside its trace in a run's folder.
func Save(dir string, findings []finding.Finding) (err error) {
	for i := range findings {
		if test := Test(&findings[i]); test != nil {
			err = errors.Join(err, os.WriteFile(filepath.Join(dir, findings[i].Folder(), "finding.spec.js"), test, 0o644))
		}
	}
	return err
}

// Export writes the findings' tests and the regression suite to a folder, with a
// config unless it has one. It returns the number of findings that have a test.
func Export(dir string, on App, findings []finding.Finding, tours [][]finding.Step) (written int, err error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return 0, err
	}
	write := func(name string, text []byte) {
		if err == nil {
			err = os.WriteFile(filepath.Join(dir, name), text, 0o644)
		}
	}
	for i := range findings {
		if test := Test(&findings[i]); test != nil {
			write("finding-"+findings[i].ID+".spec.js", test)
			written++
		}
	}
	if len(tours) > 0 {
		write("regression.spec.js", Suite(on, tours, findings))
	}
	if own, _ := filepath.Glob(filepath.Join(dir, "playwright.config.*")); own == nil {
		write("playwright.config.js", []byte(config))
	}
	return written, err
}
