package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/rummage-test/rummage"
	"github.com/rummage-test/rummage/internal/hint"
	"github.com/rummage-test/rummage/internal/report"
	"github.com/rummage-test/rummage/internal/repro"
)

func newShrink(env *Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "shrink TRACE",
		Short: "Shorten a failing trace further",
		Long: `Look for fewer steps and plainer values that show the same fault, confirm them in
a stock browser, and write them back to TRACE.

Exit codes: 0 the trace shows its fault, shortened or not; 2 it does not, or could not be followed.`,
		Example: "  rummage shrink rummage-out/RUN/findings/ID/trace.json --time 5m",
		Args:    takes(1, 1),
	}
	var target, out string
	limit := rummage.DefaultTime
	f := env.traceFlags(cmd, &target)
	cmd.Flags().Var(&timeFlag{&limit}, "time", "try no further candidate after `TIME`")
	cmd.Flags().StringVar(&out, "out", "", "write the result to `FILE` and leave TRACE as it is")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		trace, err := rummage.ReadTrace(args[0])
		if err != nil {
			return err
		}
		opts, err := f.load()
		if err != nil {
			return err
		}
		replayer := rummage.NewReplayer(opts)
		replayer.Target = target
		return env.shrink(cmd.Context(), replayer, trace, cmp.Or(out, args[0]), limit)
	}
	f.takeCommand()
	return cmd
}

func (e *Env) shrink(ctx context.Context, replayer *rummage.Replayer, trace *rummage.Trace, out string, limit time.Duration) error {
	defer func() { _ = replayer.Close() }() // The trace stands either way.
	work, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	shorter, finished, err := replayer.Shrink(ctx, work, trace)
	if errors.Is(err, repro.ErrNotShown) {
		return hint.Add(err, "If the fault is not fixed, the app may lack data that the trace needs.")
	}
	if shorter == nil {
		return err
	}
	// What was confirmed before an interruption is kept.
	if err := shorter.Save(out); err != nil {
		return fmt.Errorf("cannot write the trace: %w", err)
	}
	for i, words := range shorter.Words() {
		e.say("%d. %s", i+1, words)
	}
	e.say("%s, from %d, in %s", report.Count(shorter.Len(), "step"), trace.Len(), out)
	if !finished && err == nil {
		e.say("The time was up. Run it again to go on.")
	}
	return err
}
