package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/rummage-test/rummage"
	"github.com/rummage-test/rummage/internal/finding"
	"github.com/rummage-test/rummage/internal/hint"
	"github.com/rummage-test/rummage/internal/report"
	"github.com/rummage-test/rummage/internal/wait"
)

// Time for a person to see what a step did before the next one.
const headedPause = 700 * time.Millisecond

// A replayCommand follows traces one after another.
type replayCommand struct {
	env           *Env
	target, junit string
	tries         int
	headed        bool
	baseline      *finding.Baseline
	replayer      *rummage.Replayer
}

func newReplay(env *Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "replay TRACE|DIR...",
		Short: "Run saved traces, and say whether their faults are still there",
		Long: `Follow each trace in a fresh stock browser in real time. DIR is a run's folder, or
any folder of traces. Controls are found by what they are, not by where they were.

Credentials are sent only to an app named by --target or by the config.

Exit codes: 0 every fault is gone, 1 one is still there, 2 a trace could not be followed.`,
		Example: `  rummage replay rummage-out/RUN/findings/ID/trace.json --headed
  rummage replay traces/ --target http://localhost:3000 --junit replay.xml`,
		Args: takes(1, math.MaxInt),
	}
	r := replayCommand{env: env, tries: 1}
	f := env.traceFlags(cmd, &r.target)
	cmd.Flags().Var(countFlag{&r.tries}, "tries", "follow a trace up to `N` times, for a fault that is flaky")
	cmd.Flags().StringVar(&r.junit, "junit", "", "write the results to `FILE` as JUnit XML")
	f.baselineFlag()
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		files, err := traceFiles(paths)
		if err != nil {
			return err
		}
		opts, err := f.load()
		if err != nil {
			return err
		}
		if r.baseline, err = opts.Load(); err != nil {
			return err
		}
		r.headed, r.replayer = opts.Headed, rummage.NewReplayer(opts)
		r.replayer.Target = r.target
		defer func() { _ = r.replayer.Close() }() // The verdicts stand either way.
		return r.run(cmd.Context(), files)
	}
	f.takeCommand()
	return cmd
}

// traceFiles returns the files among paths, and the JSON files in their folders.
func traceFiles(paths []string) (files []string, _ error) {
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			return nil, hint.Add(fmt.Errorf("cannot read the trace: %w", err), "Name a %s from a run's findings, or a folder of traces.", finding.TraceFile)
		}
		if !info.IsDir() {
			files = append(files, path)
			continue
		}
		root, before := path, len(files)
		if _, err := os.Stat(filepath.Join(path, report.SummaryFile)); err == nil {
			root = filepath.Join(path, "findings")
		}
		err = filepath.WalkDir(root+string(filepath.Separator), func(file string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() && strings.EqualFold(filepath.Ext(file), ".json") && entry.Name() != defaultBaseline {
				files = append(files, file)
			}
			return err
		})
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		if len(files) == before {
			return nil, hint.Add(fmt.Errorf("%s holds no trace", path), "A run writes one for each finding, as findings/ID/%s.", finding.TraceFile)
		}
	}
	return files, nil
}

func (r *replayCommand) run(ctx context.Context, files []string) error {
	var cases []finding.Case
	var there, accepted, lost int
	for _, file := range files {
		began := time.Now()
		c, err := r.follow(ctx, file, len(files) == 1)
		c.Took = time.Since(began)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil {
			c.Error = err.Error()
			r.env.complain(err)
		}
		switch cases = append(cases, c); {
		case c.Error != "":
			lost++
		case c.Failure != "":
			there++
		case c.Skipped != "":
			accepted++
		}
	}
	if len(files) > 1 {
		r.env.say("%s: %d gone, %d still there, %d accepted, %d not followed.", report.Count(len(files), "trace"), len(files)-there-accepted-lost, there, accepted, lost)
	}
	if r.junit != "" {
		if err := writeFile(r.junit, finding.JUnit("replay", cases)); err != nil {
			return fmt.Errorf("--junit: %w", err)
		}
	}
	switch {
	case there > 0:
		return exitFindings
	case lost > 0:
		return exitFailed
	}
	return nil
}

// follow replays one trace and prints its verdict, with each step if it is alone.
func (r *replayCommand) follow(ctx context.Context, file string, alone bool) (finding.Case, error) {
	c := finding.Case{Name: file, Class: "replay"}
	trace, err := rummage.ReadTrace(file)
	if err != nil {
		return c, err
	}
	words := trace.Words()
	var result *rummage.Replayed
	for try := 0; try < r.tries && (result == nil || !result.Hit); try++ {
		result, err = r.replayer.Replay(ctx, trace, func(i int) {
			if r.headed {
				_ = wait.For(ctx, headedPause) // The replay notices an interruption itself.
			}
			if alone && try == 0 {
				r.env.say("%d. %s", i+1, words[i])
			}
		})
		if err != nil {
			return c, err
		}
	}
	c.Name = cmp.Or(strings.TrimSpace(trace.Fault.ID+" "+report.Line(trace.Fault.Message, 120)), file)
	switch {
	case result.Hit && r.baseline.Accepts(trace.Fault.ID):
		c.Skipped = "accepted in the baseline"
		r.env.say("Accepted: %s", c.Name)
	case result.Hit:
		c.Failure, c.Detail = result.Evidence.Message, strings.Join(append(words, result.Evidence.Lines()...), "\n")
		r.env.say("Still there: %s", strings.TrimSpace(trace.Fault.ID+" "+result.Evidence.Message))
		for _, line := range result.Evidence.Lines() {
			r.env.say("  %s", line)
		}
	case result.Diverged != nil:
		c.Error = result.Diverged.String()
		r.env.say("Not followed: %s\n  %s", c.Name, c.Error)
		if trace.NeedsData {
			r.env.say("  The trace may depend on data that was in the app when it was recorded.")
		}
	default:
		r.env.say("Gone: %s", c.Name)
		if trace.Lacks != nil {
			r.env.say("  That may be for lack of data that the trace does not make: %s.", strings.Join(trace.Lacks, ", "))
		}
	}
	for _, other := range result.Others {
		r.env.say("  Also seen: %s (%s)", other.Message, other.Oracle)
	}
	return c, nil
}
