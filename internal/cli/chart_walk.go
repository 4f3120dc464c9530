package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/rummage-test/rummage"
)

func newChartWalk(env *Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "walk FILE",
		Short: "Walk a chart against a live system",
		Long: `Send players through the chart. Each picks a transition, fires its triggers and
checks its guard against the system; if that fails it tries the next. This changes
the system's data.

Exit codes: 0 nothing found, 1 findings, 2 could not run or tested nothing.`,
		Example: `  rummage chart walk game.xmi --players 100
  rummage chart walk game.xmi --players 1000 --until time --time 60s
  rummage chart walk game.xmi --suite game.suite.json`,
		Args: takes(1, 1),
	}
	c, flags := chartFlags(cmd), cmd.Flags()
	flags.StringVar(&c.Target, "target", "", "walk against `URL`, not the bindings' target")
	flags.Var(countFlag{&c.Players}, "players", "walk with `N` players at once (default 1, or as many as a barrier needs)")
	flags.StringSliceVar(&c.Until, "until", nil, "stop at any of `WHAT`: final, coverage[=PERCENT], loop[=LAPS], time (default coverage,loop)")
	flags.StringVar(&c.Order, "order", "", "try transitions in `ORDER`: weight (default) or random")
	flags.StringVar(&c.Generator, "generator", "", "follow `GENERATOR`, not a GraphWalker model's own")
	flags.StringVar(&c.Suite, "suite", "", "run the generated cases in `FILE`, in parallel")
	suggest(cmd, "until", "final", "coverage", "loop", "time")
	suggest(cmd, "order", "weight", "random")
	f := env.appFlags(cmd)
	f.budgetFlags(rummage.DefaultTime)
	f.policyFlags()
	f.storeFlags()
	groupFlags(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		picked := f.opts.Seed
		opts, err := f.load()
		if err != nil {
			return err
		}
		c.File, c.PickedSeed = args[0], opts.Seed == picked && !flags.Changed("seed")
		return f.perform(func(ctx context.Context, opts rummage.Options) (*rummage.Result, error) {
			return rummage.Walk(ctx, opts, *c)
		}, opts, nil)
	}
	return cmd
}
