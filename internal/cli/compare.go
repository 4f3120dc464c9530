package cli

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"sync"

	"github.com/spf13/cobra"

	"github.com/rummage-test/rummage"
	"github.com/rummage-test/rummage/internal/config"
	"github.com/rummage-test/rummage/internal/experiment"
	"github.com/rummage-test/rummage/internal/outdir"
	"github.com/rummage-test/rummage/internal/report"
	"github.com/rummage-test/rummage/internal/textfile"
)

// comparison holds the flags of compare.
type comparison struct {
	optionFlags
	runner      experiment.Runner
	budget      experiment.Budget
	repetitions int
	shown       sync.Map
}

func newCompare(env *Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "compare EXPERIMENT.yaml",
		Short: "Compare strategies or settings in repeated trials",
		Long: `Explore one app many times, with each strategy, number of workers or identity
that the file lists, and say which differences are significant. The file takes
every key of rummage.yaml, and a section named compare. A budget given here
replaces the file's, and the checkpoints keep their shares of it.

Exit codes: 0 every trial finished, 2 some did not.`,
		Example: `  rummage compare strategies.yaml
  rummage compare strategies.yaml --repetitions 4 --time 10s   # a shortened form
  rummage compare strategies.yaml --resume`,
		Args: takes(1, 1),
	}
	c := &comparison{optionFlags: optionFlags{env: env, cmd: cmd}}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.Var(countFlag{&c.repetitions}, "repetitions", "run `N` trials of each group")
	flags.Var(&timeFlag{&c.budget.Time}, "time", "give each trial `TIME`")
	flags.Var(countFlag{&c.budget.Actions}, "actions", "give each trial `N` actions")
	flags.Var(countFlag{&c.budget.Sequences}, "sequences", "give each trial `N` sequences")
	flags.Var(countFlag{&c.budget.SequenceActions}, "sequence-actions", "restart the app after every `N` actions")
	flags.Uint64Var(&c.runner.Seed, "seed", 0, "seed the first repetition with `N` (default a new one)")
	flags.StringVar(&c.runner.Dir, "out", "", "write the results to `DIR` (default rummage-out/compare-NAME, after the file)")
	flags.BoolVar(&c.runner.Resume, "resume", false, "run only the trials that have not finished")
	flags.BoolVar(&c.opts.Disposable, "disposable", false, "accept that a target beyond this machine may lose its data")
	cmd.RunE = func(_ *cobra.Command, args []string) error { return c.run(args[0]) }
	return cmd
}

func (c *comparison) run(path string) error {
	var file experiment.File
	source, err := textfile.Read(path, config.MaxBytes)
	if err != nil {
		return fmt.Errorf("cannot read the experiment: %w", err)
	}
	if c.file, err = config.Load(path, c.env.LookupEnv, &file); err != nil {
		return err
	}
	file.Dir, file.Secrets, file.Disposable = filepath.Dir(path), c.file.Secrets, file.Disposable || c.opts.Disposable
	password, _ := c.env.LookupEnv(passwordVariable)
	file.Login.Password = cmp.Or(file.Login.Password, password)
	file.Compare.Repetitions = cmp.Or(c.repetitions, file.Compare.Repetitions)
	plan, err := experiment.NewPlan(file, c.budget)
	if err != nil {
		return c.file.Locate(err)
	}
	r := &c.runner
	r.Dir = cmp.Or(r.Dir, file.Out, filepath.Join(outdir.Parent, "compare-"+stem(path)))
	r.Source, r.Seed, r.Notice, r.Explore = string(source), cmp.Or(r.Seed, file.Seed, pickSeed()), c.env.notice, c.trial
	conclusion, err := r.Run(c.cmd.Context(), plan)
	if conclusion != "" {
		c.env.printResults(fmt.Sprintf("\n%sThe data and the plots are in %s\n", conclusion, report.Text(r.Dir)))
	}
	return c.file.Locate(err)
}

// trial explores once. Each notice is shown in the first trial that has it.
func (c *comparison) trial(ctx context.Context, opts rummage.Options) (*rummage.Result, error) {
	opts.Notice = func(line string) {
		if _, shown := c.shown.LoadOrStore(line, true); !shown {
			c.env.notice(line)
		}
	}
	return rummage.Explore(ctx, opts)
}
