package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/rummage-test/rummage/internal/explore"
	"github.com/rummage-test/rummage/internal/hint"
	"github.com/rummage-test/rummage/internal/model"
	"github.com/rummage-test/rummage/internal/outdir"
	"github.com/rummage-test/rummage/internal/playwright"
	"github.com/rummage-test/rummage/internal/report"
	"github.com/rummage-test/rummage/internal/report/html"
)

func newReport(env *Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "report [DIR]",
		Short: "Build the report of a stored run, or show its states",
		Long: `Show the run in DIR, in --store, or else the latest one in rummage-out. The app
is not needed. With --config, the run is folded again under that file's identity.

It writes report.html again. A run from --store, or one that was killed, gets its
summary and traces written too. At a terminal, a fleet that is still at work is
served live instead, as with --watch.`,
		Example: `  rummage report
  rummage report --store postgres://db/rummage --run nightly --out nightly
  rummage report out --states
  rummage report out --state 3fa1              # its facts and actions
  rummage report out --state 3fa1 --state 9c07 # the facts that separate the two
  rummage report out --states --config by-path.yaml`,
		Args: takes(0, 1),
	}
	f := env.storedFlags(cmd)
	list := cmd.Flags().Bool("states", false, "list the states")
	ids := cmd.Flags().StringSlice("state", nil, "show the state whose id starts with `ID`; given twice, what separates the two")
	watch := cmd.Flags().Bool("watch", false, "serve the report on this machine, and keep it up to date")
	out := cmd.Flags().String("out", "", "write the report, the summary and the traces to `DIR`")
	f.baselineFlag()
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(*ids) > 2 {
			return usageError(cmd, errors.New("--state takes one or two states"))
		}
		r, err := f.openStored(cmd.Context(), args)
		if err != nil {
			return err
		}
		defer r.close()
		var text string
		switch m := r.run.Model(); {
		case len(*ids) == 2:
			onlyA, onlyB, err := m.Difference((*ids)[0], (*ids)[1])
			if err != nil {
				return hint.Add(err, "--states lists them.")
			}
			text = report.Difference((*ids)[0], (*ids)[1], onlyA, onlyB)
		case len(*ids) == 1:
			text, err = r.describeState((*ids)[0])
		case *list:
			text = report.States(m.States())
		case *watch || r.dir == "" && *out == "" && env.attended() && r.busy(cmd.Context()):
			return env.watchRun(cmd.Context(), r)
		default:
			return env.showRun(cmd.Context(), r, *out)
		}
		env.printResults(text)
		return err
	}
	return cmd
}

func (r *storedRun) describeState(id string) (string, error) {
	states := slices.DeleteFunc(r.run.Model().States(), func(s model.State) bool { return !strings.HasPrefix(s.ID, id) })
	if len(states) != 1 {
		return "", hint.Add(fmt.Errorf("the ids of %s start with %q", report.Count(len(states), "state"), id), "--states lists them.")
	}
	reasons := map[string]string{}
	for _, left := range r.run.Unvisited() {
		if left.State == states[0].ID {
			reasons[left.Action] = strings.TrimSuffix(left.Reason+", "+left.Detail, ", ")
		}
	}
	return report.State(&states[0], reasons), nil
}

// Enough for Graphviz to order a few thousand states, and no long wait.
const layoutTime = 3 * time.Second

// showRun prints a run's results and builds its report. It writes the results to out or to a folder that lacks them.
func (e *Env) showRun(ctx context.Context, r *storedRun, out string) error {
	own, dir, missing := r.summary, r.dir, out != "" || r.dir == ""
	if errors.Is(r.summaryErr, fs.ErrNotExist) {
		missing, own.StopReason = true, explore.StopInterrupted
	} else if r.summaryErr != nil {
		return r.summaryErr
	}
	if out != "" || r.dir == "" {
		created, err := outdir.Create(out)
		if err != nil {
			return err
		}
		if err := created.Mark(r.Store); err != nil {
			return err
		}
		dir = created.Path
	}
	s := report.Summarize(r.Target, r.run, r.findings.Findings(), r.policy, dir)
	s.Strategy, s.Seed, s.Workers, s.Seconds = own.Strategy, own.Seed, own.Workers, own.Seconds
	s.StopReason, s.Blocked, s.Problems = own.StopReason, own.Blocked, own.Problems
	s.ReplayFlags, s.Origin = own.ReplayFlags, own.Origin
	if own.Format != 0 {
		s.Actions = own.Actions
	} else if problems, err := report.StoredProblems(ctx, r.Store); err != nil {
		return err
	} else if s.Problems = problems; s.Actions == 0 && len(problems) == 0 {
		s.Problems = []string{"the run has taken no action"}
	}
	if err := s.AddWalks(ctx, r.Store); err != nil {
		return err
	}
	if err := s.AddCoverage(ctx, r.Store, dir); err != nil {
		return err
	}
	trouble := s.Err()
	s.FailOn = r.policy.FailOn
	if missing {
		if err := errors.Join(r.findings.Write(ctx, dir, r.policy, trouble), playwright.Save(dir, r.findings.Findings()), s.Write(dir)); err != nil {
			return err
		}
	}
	if err := html.Write(ctx, html.Source{Store: r.Store, Run: r.run, Summary: &s, Findings: r.findings.Findings(), Dir: dir, LayoutTime: layoutTime}); err != nil {
		return err
	}
	e.printResults(report.Closing(&s, dir))
	return e.verdict(&s, trouble)
}
