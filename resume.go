package rummage

import (
	"context"
	"errors"
	"strings"

	"github.com/rummage-test/rummage/internal/app"
	"github.com/rummage-test/rummage/internal/hint"
	"github.com/rummage-test/rummage/internal/outdir"
	"github.com/rummage-test/rummage/internal/secret"
	"github.com/rummage-test/rummage/internal/stored"
)

// findResumed checks that the run to resume exists, and returns its folder if it
// has one. Options that name no target get the run's.
func findResumed(ctx context.Context, o *Options) (dir *outdir.Dir, err error) {
	if !o.Resume {
		return nil, nil
	}
	location := o.Store
	if location != "" {
		dir = outdir.Existing(o.Out)
	} else if dir, err = outdir.Find(o.Out); err != nil {
		return nil, err
	} else {
		location = dir.Store()
	}
	run, err := stored.Open(ctx, location, o.Run)
	if err != nil {
		return nil, err
	}
	if o.Store != "" {
		if o.Run = run.Store.Run(); dir != nil {
			err = dir.Check(run.Store)
		}
	}
	if err := errors.Join(err, run.Store.Close()); err != nil || len(o.targets()) > 0 {
		return dir, err
	}
	if app.IsDesktop(run.Target) {
		return nil, unnamedCommand("a stored run", run.Target)
	}
	// A store is a file that others may have written, so it decides nothing about where secrets go.
	if o.Login.Configured() || strings.Contains(run.Target, secret.Mask) {
		return nil, hint.Add(errors.New("a run with a login or a token is resumed only with its URL"), "Give the URL again: the run has %s.", run.Target)
	}
	o.Targets = strings.Fields(run.Target)
	return dir, nil
}
