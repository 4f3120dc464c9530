package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/spf13/cobra"

	"github.com/rummage-test/rummage/internal/finding"
	"github.com/rummage-test/rummage/internal/report"
)

const defaultBaseline = "rummage-baseline.json"

func newBaseline(env *Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "baseline [DIR]",
		Short: "Accept a run's findings, so that only new ones fail",
		Long: `Add the findings of the run in DIR, or of the latest run, to a baseline. Commit the
file and name it with --baseline, or with baseline: in rummage.yaml.

Findings that the baseline already holds stay, since a run does not meet every fault.`,
		Example: `  rummage baseline --reason "known before 2.0"
  rummage explore http://localhost:3000 --baseline ` + defaultBaseline,
		Args: takes(0, 1),
	}
	var reason string
	var replace bool
	f := env.configFlag(cmd)
	cmd.Flags().StringVar(&f.opts.Baseline, "baseline", "", "write `FILE` (default the config's, or "+defaultBaseline+")")
	cmd.Flags().StringVar(&reason, "reason", "", "note `TEXT` beside each finding that is added")
	cmd.Flags().BoolVar(&replace, "replace", false, "drop the findings that this run did not meet")
	f.storeFlags()
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := f.readConfig(); err != nil {
			return err
		}
		run, err := f.findStored(cmd.Context(), args)
		if err != nil {
			return err
		}
		defer run.close()
		if err := run.readFindings(cmd.Context(), nil); err != nil {
			return err
		}
		file := cmp.Or(f.opts.Baseline, defaultBaseline)
		if err := env.accept(run.findings.Findings(), file, reason, replace); err != nil || f.opts.Baseline != "" {
			return err
		}
		env.say("To use it, pass --baseline %s, or put `baseline: %[1]s` in rummage.yaml.", file)
		return nil
	}
	return cmd
}

func (e *Env) accept(findings []finding.Finding, file, reason string, replace bool) error {
	baseline, err := finding.ReadBaseline(file)
	if errors.Is(err, fs.ErrNotExist) {
		baseline = new(finding.Baseline)
	} else if err != nil {
		return err
	}
	if replace {
		baseline.Findings = slices.DeleteFunc(baseline.Findings, func(a finding.Acceptance) bool {
			return !slices.ContainsFunc(findings, func(f finding.Finding) bool { return f.ID == a.ID })
		})
	}
	added := 0
	for _, f := range findings {
		if baseline.Accept(finding.Acceptance{ID: f.ID, Oracle: f.Oracle, Message: f.Message, Reason: reason}) {
			added++
		}
	}
	if err := baseline.Save(file); err != nil {
		return fmt.Errorf("cannot write the baseline: %w", err)
	}
	e.say("%s accepts %s, %d of them new.", file, report.Count(len(baseline.Findings), "finding"), added)
	return nil
}
