package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rummage-test/rummage/internal/explore"
	"github.com/rummage-test/rummage/internal/finding"
	"github.com/rummage-test/rummage/internal/outdir"
	"github.com/rummage-test/rummage/internal/stored"
)

// A storedRun is a run that was read back from its store.
type storedRun struct {
	*stored.Run
	// dir is empty for a run that was named by its store.
	dir      string
	run      *explore.Run
	findings *finding.Collector
	policy   finding.Policy
}

// storedFlags gives a command the flags that name a stored run.
func (e *Env) storedFlags(cmd *cobra.Command) *optionFlags {
	f := e.configFlag(cmd)
	cmd.Flag("config").Usage = "take the identity and the baseline from `FILE`"
	f.storeFlags()
	cmd.Flag("store").Usage = "read the run from `URL`: postgres://... or an SQLite file"
	return f
}

// openStored reads the run that a folder in args or the flags name. The caller closes it.
func (f *optionFlags) openStored(ctx context.Context, args []string) (_ *storedRun, err error) {
	if f.configPath != "" {
		if err := f.readConfig(); err != nil {
			return nil, err
		}
	}
	r, location, name := &storedRun{dir: strings.Join(args, ""), policy: f.opts.Policy}, f.opts.Store, f.opts.Run
	if location == "" || r.dir != "" && !f.cmd.Flags().Changed("store") {
		dir, err := outdir.Find(r.dir)
		if err != nil {
			return nil, err
		}
		r.dir, location, name = dir.Path, dir.Store(), ""
	}
	baseline, err := r.policy.Load()
	if err != nil {
		return nil, err
	}
	if r.Run, err = stored.Open(ctx, location, name); err != nil {
		return nil, err
	}
	if f.configPath != "" {
		f.warnOfNewSelectors(r.Identity.Selectors())
		r.Identity = f.opts.Identity
	}
	r.findings = finding.NewCollector(r.Store, finding.Options{Baseline: baseline})
	if r.run, err = explore.Open(ctx, r.Store, r.Identity); err == nil {
		err = r.findings.Load(ctx)
	}
	if err != nil {
		r.close()
		return nil, err
	}
	return r, nil
}

func (r *storedRun) close() { _ = r.Store.Close() } // Nothing was written to it.

func (f *optionFlags) warnOfNewSelectors(matched []string) {
	for _, selector := range f.opts.Identity.Selectors() {
		if !slices.Contains(matched, selector) {
			f.env.notice(fmt.Sprintf("The run's identity had no selector %s. A selector is matched on the live page, so it takes a new run to apply it.", selector))
		}
	}
}
