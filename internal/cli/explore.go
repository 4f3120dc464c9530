package cli

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/rummage-test/rummage"
	"github.com/rummage-test/rummage/internal/report"
	"github.com/rummage-test/rummage/internal/strategy"
)

// A seed that Rummage picks is short enough to type again.
const maxPickedSeed = 100_000

func newExplore(env *Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "explore [URL...]",
		Short: "Explore a web or desktop app and report its faults",
		Long: `Explore the app at URL: click, type and submit, map its states, and report each
fault with the steps that reproduce it. This changes and deletes the app's data.

Several URLs are instances of one app, and each worker uses one of them.
A COMMAND is a Linux desktop app, which runs in a sandbox on a display of its own.
Flags override rummage.yaml, which may also give the URL or the command.

Exit codes: 0 nothing found, 1 findings, 2 could not run or tested nothing.`,
		Example: `  rummage explore http://localhost:3000
  RUMMAGE_PASSWORD=secret rummage explore http://localhost:3000 --user admin
  rummage explore http://localhost:5173 --start "npm run dev" --time 60s
  rummage explore https://staging.example.com --disposable --rate 5
  rummage explore -- java -jar app.jar
  rummage explore --resume`,
		Args: takes(0, math.MaxInt),
	}
	f := env.appFlags(cmd)
	f.runFlags(rummage.DefaultTime)
	flags, o := cmd.Flags(), &f.opts
	flags.Var(countFlag{&o.Sequences}, "sequences", "stop after `N` sequences")
	flags.Var(countFlag{&o.SequenceActions}, "sequence-actions", "restart the app after every `N` actions")
	flags.BoolVar(&o.Coverage.Client, "coverage", false, "measure the JavaScript in the browser, or a Java desktop app, and seek new code")
	f.policyFlags()
	flags.BoolVar(&o.Resume, "resume", false, "continue the run in --out, or the latest one")
	flags.StringVar(&o.From, "from", "", "start with the model of the run in `DIR`, and check its findings and transitions first")
	f.storeFlags()
	groupFlags(cmd)
	cmd.RunE = func(_ *cobra.Command, targets []string) error {
		opts, err := f.load(targets...)
		if err != nil {
			return err
		}
		return f.explore(opts, nil)
	}
	f.takeCommand()
	return cmd
}

// runFlags adds the flags that shape a run.
func (f *optionFlags) runFlags(defaultTime time.Duration) {
	f.budgetFlags(defaultTime)
	flags, o := f.cmd.Flags(), &f.opts
	flags.BoolVar(&o.Watch, "watch", false, "serve the report on this machine while the run goes on")
	flags.BoolVar(&o.StopAtComplete, "stop-at-complete", false, "stop when nothing is left to try")
	flags.Var(countFlag{&o.Workers}, "workers", "explore with `N` workers at once (default one a core, from 2 to 8)")
	flags.StringVar(&o.Strategy, "strategy", "", "choose actions by `NAME`: "+strings.Join(strategy.Names(), ", ")+" (default "+strategy.Default+")")
	suggest(f.cmd, "strategy", strategy.Names()...)
}

// policyFlags adds the flags that say which findings fail a run.
func (f *optionFlags) policyFlags() {
	flags, o := f.cmd.Flags(), &f.opts
	flags.BoolVar(&o.FailFast, "fail-fast", false, "stop at the first finding")
	flags.StringVar(&o.FailOn, "fail-on", "", "fail on `WHICH` findings: any (default) or reproduced")
	suggest(f.cmd, "fail-on", "any", "reproduced")
	flags.StringVar(&o.Baseline, "baseline", "", "do not fail on the findings accepted in `FILE`")
}

// budgetFlags adds the flags that exploring and walking a chart share.
func (f *optionFlags) budgetFlags(defaultTime time.Duration) {
	flags, o := f.cmd.Flags(), &f.opts
	flags.Var(&timeFlag{&o.Time}, "time", fmt.Sprintf("end the whole command after `TIME`, such as 90s or 5m (default %s)", &timeFlag{&defaultTime}))
	flags.Var(countFlag{&o.Actions}, "actions", "stop after `N` actions")
	flags.Uint64Var(&o.Seed, "seed", 0, "fix the random choices with `N` (default a new one)")
	flags.StringVar(&o.Out, "out", "", "write the results to `DIR` (default a new one in rummage-out)")
	o.Seed = 1 + rand.Uint64N(maxPickedSeed)
}

func (f *optionFlags) storeFlags() {
	f.cmd.Flags().StringVar(&f.opts.Store, "store", "", "share the run through `URL`: postgres://... or an SQLite file")
	f.cmd.Flags().StringVar(&f.opts.Run, "run", "", "the run's `NAME` in the store")
}

// explore does a run and prints its results, with what epilogue adds to them.
func (f *optionFlags) explore(opts rummage.Options, epilogue func(*rummage.Result) string) error {
	e := f.env
	display := e.display()
	opts.Progress = display.Show
	opts.ReplayFlags = func(target string) string { return f.replayFlags(target, &opts) }
	result, err := rummage.Explore(f.cmd.Context(), opts)
	display.Clear()
	if err = f.locate(err); result == nil {
		return err
	}
	if result.Actions > 0 || len(result.Findings) > 0 {
		e.printResults(report.Closing(&result.Summary, result.Dir))
		if epilogue != nil {
			e.printResults(epilogue(result))
		}
	}
	return e.verdict(&result.Summary, err)
}
