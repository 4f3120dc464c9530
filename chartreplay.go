package rummage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/rummage-test/rummage/internal/app"
	"github.com/rummage-test/rummage/internal/chart/browse"
	"github.com/rummage-test/rummage/internal/finding"
	"github.com/rummage-test/rummage/internal/hint"
)

// What a trace's Origin says about the chart that was walked.
const (
	originChart    = "chart"
	originBindings = "bindings"
	originMachine  = "machine"
	originFrom     = "from"
)

// origin is what a trace needs to find its chart again. Paths inside the working
// folder are relative, so that a trace can be replayed in another checkout.
func (s *stage) origin(c ChartOptions) map[string]string {
	portable := func(path string) string {
		here, _ := os.Getwd()
		absolute, _ := filepath.Abs(path)
		if relative, err := filepath.Rel(here, absolute); err == nil && filepath.IsLocal(relative) {
			absolute = relative
		}
		return filepath.ToSlash(absolute)
	}
	origin := map[string]string{originChart: portable(c.File), originBindings: portable(s.play.Bindings.Path)}
	if c.Machine+c.From != "" {
		origin[originMachine], origin[originFrom] = c.Machine, c.From
	}
	if s.protocol == browse.Protocol && s.options.Login.Configured() {
		origin[finding.OriginLogin] = "needed"
	}
	return origin
}

// openChart gets ready to follow the trace of a walk.
func (r *Replayer) openChart(ctx context.Context, trace *Trace) error {
	key := fmt.Sprint(r.Target, trace.Target, trace.Origin)
	if r.app != nil && r.opened == key {
		return nil
	}
	if err := r.Close(); err != nil {
		return err
	}
	s, err := r.stageFor(trace)
	if err != nil {
		return err
	}
	storeAt, err := s.scratchStore()
	if err != nil {
		return err
	}
	if err := s.begin(ctx, storeAt); err != nil {
		return errors.Join(err, os.RemoveAll(s.scratch))
	}
	r.app, r.lab, r.opened = s.App, s.lab(), key
	s.announce("Replaying on " + s.target)
	return nil
}

func (r *Replayer) stageFor(trace *Trace) (*stage, error) {
	o, origin := r.options, trace.Origin
	named := cmp.Or(r.Target, o.targetLike(trace.Target))
	c := ChartOptions{
		File: filepath.FromSlash(origin[originChart]), Bindings: filepath.FromSlash(origin[originBindings]), Machine: origin[originMachine], From: origin[originFrom],
		Target: cmp.Or(named, trace.Target), Protocols: r.Protocols,
	}
	p, err := c.load()
	if errors.Is(err, os.ErrNotExist) {
		return nil, hint.Add(err, "The trace of a walk needs its chart and bindings. Replay it from the folder in which the walk was made.")
	} else if err != nil {
		return nil, err
	}
	// A trace is a file that anybody may have written, so it decides nothing about where secrets go.
	// It also names the bindings, whose target therefore gets only their own secrets.
	if named == "" && (o.Login.Configured() || len(o.Secrets) > 0 || len(p.Bindings.Secrets) > 0 && c.Target != app.Complete(p.Bindings.Target)) {
		return nil, unnamedTarget(trace)
	}
	return prepareStage(o, c, p)
}
