package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rummage-test/rummage/internal/app"
	"github.com/rummage-test/rummage/internal/explore"
	"github.com/rummage-test/rummage/internal/finding"
	"github.com/rummage-test/rummage/internal/hint"
	"github.com/rummage-test/rummage/internal/outdir"
	"github.com/rummage-test/rummage/internal/report"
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
	// summary is the one in dir, or else summaryErr says why there is none, as after a kill. Without
	// one, all findings fail and exported tests get the default client.
	summary    report.Summary
	summaryErr error
}

// findStored opens the run that a folder in args or the options name, and reads nothing of it yet. The caller closes it.
func (f *optionFlags) findStored(ctx context.Context, args []string) (r *storedRun, err error) {
	r = &storedRun{dir: strings.Join(args, "")}
	location, name := f.opts.Store, f.opts.Run
	if location == "" || r.dir != "" && !f.cmd.Flags().Changed("store") {
		dir, err := outdir.Find(r.dir)
		if err != nil {
			return nil, err
		}
		r.dir, location, name = dir.Path, dir.Store(), ""
	}
	r.Run, err = stored.Open(ctx, location, name)
	return r, err
}

// openStored is findStored with the run's findings and its model.
func (f *optionFlags) openStored(ctx context.Context, args []string) (*storedRun, error) {
	if f.configPath != "" {
		if err := f.readConfig(); err != nil {
			return nil, err
		}
	}
	baseline, err := f.opts.Load()
	if err != nil {
		return nil, err
	}
	r, err := f.findStored(ctx, args)
	if err != nil {
		return nil, err
	}
	if r.dir != "" {
		r.summary, r.summaryErr = report.Read(r.dir)
	}
	if r.policy = f.opts.Policy; f.configPath != "" {
		f.warnOfNewSelectors(r.Identity.Selectors())
		r.Identity = f.opts.Identity
	} else if r.dir != "" {
		baseline = cmp.Or(baseline, r.recallPolicy())
	}
	if err := r.read(ctx, baseline); err != nil {
		r.close()
		return nil, err
	}
	return r, nil
}

// recallPolicy takes over which findings failed the run, and returns those that it accepted.
func (r *storedRun) recallPolicy() *finding.Baseline {
	accepted := new(finding.Baseline)
	for _, f := range r.summary.Findings {
		if f.Accepted {
			accepted.Accept(finding.Acceptance{ID: f.ID})
		}
	}
	r.policy.FailOn = r.summary.FailOn
	return accepted
}

// read reads the findings, and folds the model.
func (r *storedRun) read(ctx context.Context, baseline *finding.Baseline) (err error) {
	if r.run, err = explore.Open(ctx, r.Store, r.Identity); err != nil {
		return err
	}
	return r.readFindings(ctx, baseline)
}

func (r *storedRun) readFindings(ctx context.Context, baseline *finding.Baseline) error {
	r.findings = finding.NewCollector(r.Store, finding.Options{Baseline: baseline})
	return r.findings.Load(ctx)
}

func (r *storedRun) close() { _ = r.Store.Close() } // Nothing was written to it.

func (f *optionFlags) warnOfNewSelectors(matched []string) {
	for _, selector := range f.opts.Identity.Selectors() {
		if !slices.Contains(matched, selector) {
			f.env.notice(fmt.Sprintf("The run's identity had no selector %s. A selector is matched on the live page, so it takes a new run to apply it.", selector))
		}
	}
}

// webTarget returns the address of the run's first instance, for what can only drive a browser.
func (r *storedRun) webTarget() (string, error) {
	if app.IsDesktop(r.Target) {
		return "", hint.Add(errors.New("a desktop app cannot be driven by a browser"), "Keep its traces as tests, and run them with `rummage replay`.")
	}
	target, _, _ := strings.Cut(r.Target, " ")
	return target, nil
}
