package cli

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rummage-test/rummage/internal/hint"
	"github.com/rummage-test/rummage/internal/modelfile"
	"github.com/rummage-test/rummage/internal/playwright"
	"github.com/rummage-test/rummage/internal/report"
	"github.com/rummage-test/rummage/internal/repro"
)

// exporters write a run in a format. Out is empty unless --out was given.
var exporters = map[string]func(env *Env, run *storedRun, out string) error{
	"playwright":  exportPlaywright,
	"graphwalker": exportGraphWalker,
	"dot":         exportModel(".dot", modelfile.DOT),
	"json":        exportModel(".json", modelfile.JSON),
	"mermaid":     exportModel(".mmd", modelfile.Mermaid),
}

func newExport(env *Env) *cobra.Command {
	formats := strings.Join(slices.Sorted(maps.Keys(exporters)), ", ")
	cmd := &cobra.Command{
		Use:   "export [DIR] --as FORMAT",
		Short: "Write a run as tests or as a model for other tools",
		Long: `Write the run in DIR, in --store, or else the latest one, in another format.

  playwright   a test for each finding, which fails while the fault exists, and a
               regression suite that covers the model's transitions
  graphwalker  the model as a chart, with bindings for rummage chart walk
  dot          the model for Graphviz
  mermaid      the model as a Mermaid flowchart
  json         the model with all its facts

The last three go to standard output with --out -.`,
		Example: "  rummage export --as playwright --out tests/rummage",
		Args:    takes(0, 1),
	}
	format := cmd.Flags().String("as", "", "write `FORMAT`: "+formats)
	suggest(cmd, "as", slices.Sorted(maps.Keys(exporters))...)
	out := cmd.Flags().String("out", "", "write to `PATH` (default inside the run's folder)")
	f := env.storedFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		export := exporters[strings.ToLower(*format)]
		if export == nil {
			return usageError(cmd, fmt.Errorf("--as needs one of these formats, not %q: %s", *format, formats))
		}
		run, err := f.openStored(cmd.Context(), args)
		if err != nil {
			return err
		}
		defer run.close()
		return export(env, run, *out)
	}
	return cmd
}

func exportPlaywright(env *Env, run *storedRun, out string) error {
	out = cmp.Or(out, filepath.Join(run.dir, "playwright"))
	target, err := run.webTarget()
	if err != nil {
		return err
	}
	findings, tours := run.findings.Findings(), repro.Tours(run.run.Model())
	written, err := playwright.Export(out, playwright.App{Target: target, Origin: run.summary.Origin}, findings, tours)
	if err != nil {
		return fmt.Errorf("cannot export the tests: %w", err)
	}
	env.say("Wrote %s and %s to %s", report.Count(written, "finding test"), report.Count(len(tours), "regression test"), out)
	if left := len(findings) - written; left > 0 {
		env.say("Left out %s that a browser cannot see; `rummage replay` checks those.", report.Count(left, "finding"))
	}
	env.say("Run them with: npx playwright test --config %s", out)
	return nil
}

// exportModel returns the exporter that writes a run's model in one of modelfile's formats.
func exportModel(extension string, write func(modelfile.Graph) []byte) func(*Env, *storedRun, string) error {
	return func(env *Env, run *storedRun, out string) error {
		graph := modelfile.Of(run.Target, run.run.Model(), run.findings.Findings())
		if len(graph.States) == 0 {
			return hint.Add(errors.New("the run has no states to export"), "Name a run that `rummage explore` made.")
		}
		if out == "-" {
			_, err := env.Stdout.Write(write(graph))
			return err
		}
		if info, err := os.Stat(out); out == "" || err == nil && info.IsDir() {
			out = filepath.Join(cmp.Or(out, run.dir), "model"+extension)
		}
		return env.save(out, write(graph))
	}
}
