package rummage

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/rummage-test/rummage/extend"
	"github.com/rummage-test/rummage/internal/app"
	"github.com/rummage-test/rummage/internal/finding"
	"github.com/rummage-test/rummage/internal/hint"
	"github.com/rummage-test/rummage/internal/oracle"
	"github.com/rummage-test/rummage/internal/repro"
	"github.com/rummage-test/rummage/internal/secret"
)

type (
	// A Trace is a way from an app's start to a fault.
	Trace = finding.Trace
	// Replayed is what following a trace showed.
	Replayed = repro.Result
)

// ReadTrace reads and checks a trace's file.
func ReadTrace(file string) (*Trace, error) { return finding.ReadTrace(file) }

// A Replayer follows traces. It starts what they need when the first one does,
// and must be closed.
type Replayer struct {
	// Target, if set, is the app for every trace. The options' target moves the
	// trace of a walk only if it is of the protocol that the walk spoke.
	Target string
	// Protocols are the players that the traces of walks need, as in ChartOptions.
	Protocols map[string]extend.Dial

	options Options
	app     *App
	lab     *repro.Lab
	// opened is the target that app has.
	opened string
}

// NewReplayer returns a replayer for the options' app. If they name none, each
// trace is followed on the app that it names, and gets no credentials.
func NewReplayer(options Options) *Replayer {
	// A rule that hides a fault from runs must not make its trace look fixed.
	options.Oracles.Ignore = nil
	return &Replayer{options: options}
}

// Replay follows a trace in a fresh stock client. OnStep, if not nil, is called
// before each step. A trace that cannot be followed is a result, not an error.
func (r *Replayer) Replay(ctx context.Context, trace *Trace, onStep func(i int)) (*Replayed, error) {
	if err := r.open(ctx, trace); err != nil {
		return nil, err
	}
	result, err := r.lab.Replay(ctx, trace, onStep)
	if err == nil && !result.Hit && trace.Origin[finding.OriginLogin] != "" && !r.options.Login.Configured() {
		if result.Diverged == nil {
			result.Diverged = &repro.Divergence{Reason: "no fault showed without a login"}
		}
		result.Diverged.Reason += "; the trace was recorded while logged in, so pass --target with --user, --cookie or --session"
	}
	return result, r.redact(err)
}

// Shrink returns the smallest trace to the same fault that it finds before work
// ends, and whether it tried all that it could.
func (r *Replayer) Shrink(ctx, work context.Context, trace *Trace) (_ *Trace, finished bool, _ error) {
	if err := r.open(ctx, trace); err != nil {
		return nil, false, err
	}
	shorter, finished, err := r.lab.Shrink(ctx, work, trace)
	return shorter, finished, r.redact(err)
}

func (r *Replayer) redact(err error) error {
	if r.app == nil {
		return err
	}
	return r.app.redact(err)
}

// Close ends the browser, and the app if the replayer started it.
func (r *Replayer) Close() (err error) {
	if r.lab != nil {
		err = r.lab.Close()
	}
	if r.app != nil {
		err = errors.Join(err, r.app.Close())
	}
	r.app, r.lab = nil, nil
	return err
}

func (r *Replayer) open(ctx context.Context, trace *Trace) error {
	if trace.Origin[originChart] != "" {
		return r.openChart(ctx, trace)
	}
	o, err := r.optionsFor(trace)
	if err != nil {
		return err
	}
	if key := fmt.Sprint(o.targets(), o.Viewport, o.Locale); r.app == nil || r.opened != key {
		if err := r.Close(); err != nil {
			return err
		}
		if r.app, err = Open(ctx, o); err != nil {
			return err
		}
		r.lab, r.opened = r.app.lab(), key
		r.app.announce("Replaying on " + r.app.Target())
	}
	switch fault := trace.Fault; {
	case fault.Signature != finding.AnyFault && !r.app.oracles.Watches(fault.Oracle, fault.Signature):
		return hint.Add(fmt.Errorf("no oracle here looks for this %s fault", fault.Oracle), "Pass the config of the run that found it with --config.")
	case fault.Oracle == oracle.Log && o.Start == "" && len(o.Logs) == 0 && !o.isDesktop():
		return hint.Add(errors.New("this fault shows only in the app's log"), "Name the log with `logs:` in the config, or let Rummage run the app with --start.")
	}
	return nil
}

// origin returns what a replay must know of these options.
func (o *Options) origin() map[string]string {
	origin := map[string]string{}
	if o.Login.Configured() {
		origin[finding.OriginLogin] = "needed"
	}
	if size, _ := o.Viewport.MarshalText(); o.Viewport != (Viewport{}) {
		origin[finding.OriginViewport] = string(size)
	}
	if o.Locale != "" {
		origin[finding.OriginLocale] = o.Locale
	}
	return origin
}

// optionsFor fills in what the options leave open from a trace. A trace is a file
// that anybody may have written, so it decides nothing about where secrets go.
func (r *Replayer) optionsFor(trace *Trace) (Options, error) {
	o := r.options
	if r.Target != "" {
		o.Target, o.Targets, o.Desktop.Command = r.Target, nil, nil
	}
	if size := trace.Origin[finding.OriginViewport]; size != "" && o.Viewport == (Viewport{}) {
		if err := o.Viewport.UnmarshalText([]byte(size)); err != nil {
			return o, fmt.Errorf("the trace's viewport: %w", err)
		}
	}
	if o.Locale == "" {
		o.Locale = trace.Origin[finding.OriginLocale]
	}
	if len(o.targets()) > 0 {
		return o, nil
	}
	switch {
	case app.IsDesktop(trace.Target):
		return o, unnamedCommand("a trace", trace.Target)
	case o.Login.Configured() || len(o.Secrets) > 0:
		return o, unnamedTarget(trace)
	case trace.Target == "" || strings.Contains(trace.Target, secret.Mask) || strings.Contains(trace.Target, app.PortPlaceholder) && o.Start == "":
		return o, hint.Add(errors.New("the trace does not hold the app's whole address"), nameTheApp)
	}
	o.Target = trace.Target
	return o, nil
}

const nameTheApp = "Name the app with --target URL, or with `target:` in rummage.yaml."

func unnamedTarget(trace *Trace) error {
	return hint.Add(fmt.Errorf("credentials are not sent to an address that comes from a trace (%s)", trace.Target), nameTheApp)
}
