package cli

import (
	"math"

	"github.com/spf13/cobra"

	"github.com/rummage-test/rummage"
)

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
		return f.perform(rummage.Explore, opts, nil)
	}
	f.takeCommand()
	return cmd
}
