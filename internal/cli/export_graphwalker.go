package cli

import (
	"cmp"
	"fmt"
	"path/filepath"

	"github.com/rummage-test/rummage/internal/chart/bind"
	"github.com/rummage-test/rummage/internal/chart/inferred"
)

func exportGraphWalker(env *Env, run *storedRun, out string) error {
	path := cmp.Or(out, filepath.Join(run.dir, "graphwalker"))
	if filepath.Ext(path) != ".json" {
		path = filepath.Join(path, "chart.json")
	}
	target, err := run.webTarget()
	if err != nil {
		return err
	}
	chart, bindings, err := inferred.Export(run.run.Model(), target)
	if err != nil {
		return fmt.Errorf("cannot export the chart: %w", err)
	}
	if err := createEditable(path, chart); err != nil {
		return err
	}
	if err := createEditable(bind.Beside(path), bindings); err != nil {
		return err
	}
	env.say("Wrote %s and %s\nWalk it with: rummage chart walk %[1]s", path, bind.Beside(path))
	return nil
}
