package cli

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/rummage-test/rummage/internal/diff"
	"github.com/rummage-test/rummage/internal/hint"
	"github.com/rummage-test/rummage/internal/report"
	"github.com/rummage-test/rummage/internal/report/html"
)

// diffFile is where the page of a diff goes, in the new run's folder.
const diffFile = "diff.html"

func newDiff(env *Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "diff OLD NEW",
		Short: "Show what changed in the app between two runs",
		Long: `Compare the runs in two folders: screens and controls that were added, removed
or changed, transitions that now lead elsewhere, and new and fixed findings.

What only one run reached is listed apart, and is no change. Make the new run
with "rummage explore --from OLD" to leave as little of that as can be.

Exit codes: 0 no change, 1 a change, 2 could not compare.`,
		Example: `  rummage explore http://localhost:3000 --from release --out next
  rummage diff release next
  rummage diff release next --as markdown > comment.md
  rummage diff release next --as html`,
		Args: takes(2, 2),
	}
	format := cmd.Flags().String("as", "text", "write `FORMAT`: text, markdown or html")
	suggest(cmd, "as", "text", "markdown", "html")
	out := cmd.Flags().String("out", "", "write to `FILE` (default standard output, and NEW/"+diffFile+" for html)")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		kind, ctx := strings.ToLower(*format), cmd.Context()
		if kind != "text" && kind != "markdown" && kind != "html" {
			return usageError(cmd, fmt.Errorf("--as needs text, markdown or html, not %q", *format))
		}
		f := &optionFlags{env: env, cmd: cmd}
		old, err := f.findStored(ctx, args[:1])
		if err != nil {
			return err
		}
		defer old.close()
		recent, err := f.findStored(ctx, args[1:])
		if err != nil {
			return err
		}
		defer recent.close()
		d, err := compareRuns(ctx, old, recent)
		if err == nil {
			err = env.writeDiff(ctx, d, kind, *out)
		}
		if err == nil && d.Count() > 0 {
			return exitFindings
		}
		return err
	}
	return cmd
}

// compareRuns compares two runs under the new one's identity.
func compareRuns(ctx context.Context, old, recent *storedRun) (*diff.Diff, error) {
	for _, r := range []*storedRun{old, recent} {
		var s report.Summary
		if err := s.AddWalks(ctx, r.Store); err != nil || s.Walk != nil {
			return nil, cmp.Or(err, hint.Add(fmt.Errorf("%s holds a walk of a chart, which has no map to compare", r.dir), "Name two folders that `rummage explore` wrote."))
		}
	}
	old.Identity = recent.Identity
	var reading errgroup.Group
	reading.Go(func() error { return old.read(ctx, nil) })
	reading.Go(func() error { return recent.read(ctx, nil) })
	if err := reading.Wait(); err != nil {
		return nil, err
	}
	side := func(r *storedRun) diff.Run {
		return diff.Run{Name: r.dir, Store: r.Store, Log: r.run, Findings: r.findings.Findings()}
	}
	return diff.Compare(ctx, side(old), side(recent))
}

func (e *Env) writeDiff(ctx context.Context, d *diff.Diff, format, path string) (err error) {
	var data []byte
	switch {
	case format == "html":
		if data, err = html.Diff(ctx, d); err != nil {
			return err
		}
		path = cmp.Or(path, filepath.Join(d.New.Name, diffFile))
	case format == "markdown":
		data = []byte(report.DiffMarkdown(d))
	case path == "":
		e.printResults(report.Diff(d))
		return nil
	default:
		data = []byte(ansi.Strip(report.Diff(d)))
	}
	if path == "" {
		_, err = e.Stdout.Write(data)
		return err
	}
	return e.save(path, data)
}
