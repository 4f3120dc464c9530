package cli

import (
	"github.com/spf13/cobra"

	"github.com/rummage-test/rummage"
	"github.com/rummage-test/rummage/internal/chart"
)

func newChart(env *Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "chart",
		Short: "Test against a state machine that a person drew",
		Long: `Test a system against a chart: a UML state machine as XMI or a StarUML project, a
GraphWalker model as JSON or GraphML, or a short YAML file. A bindings file says
what the chart's triggers send and what its guards check.`,
		Example: `  rummage chart check game.xmi --skeleton
  rummage chart walk game.xmi --players 100
  rummage chart generate game.xmi --out suite.json
  rummage chart walk game.xmi --suite suite.json`,
		Args: takes(0, 0),
		RunE: showHelp,
	}
	cmd.AddCommand(newChartCheck(env), newChartGenerate(env), newChartWalk(env))
	return cmd
}

// chartFlags adds the flags that say which chart is meant.
func chartFlags(cmd *cobra.Command) *rummage.ChartOptions {
	c, flags := new(rummage.ChartOptions), cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&c.Bindings, "bindings", "", "read the bindings from `FILE` (default NAME.bindings.yaml beside the chart)")
	flags.StringVar(&c.Machine, "machine", "", "use the state machine called `NAME`, if the file has several")
	flags.StringVar(&c.From, "from", "", "start in `STATE`, not in the initial state")
	return c
}

func chartPart(c *rummage.ChartOptions) chart.Part {
	return chart.Part{Machine: c.Machine, Start: c.From}
}
