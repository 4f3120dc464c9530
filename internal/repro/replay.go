// Package repro replays traces, confirms findings and shrinks their traces. It
// assumes no browser.
package repro

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rummage-test/rummage/extend"
	"github.com/rummage-test/rummage/internal/finding"
	"github.com/rummage-test/rummage/internal/identity"
	"github.com/rummage-test/rummage/internal/oracle"
	"github.com/rummage-test/rummage/internal/wait"
	"github.com/rummage-test/rummage/ui"
)

// A Result is what one replay showed.
type Result struct {
	// Hit is set if the trace's fault showed, and Evidence then describes it.
	Hit      bool
	Evidence finding.Evidence
	// Steps are those that were taken, up to the fault.
	Steps []finding.Step
	// Diverged is set if the trace could not be followed to its end.
	Diverged *Divergence
	// Others are the other faults that showed on the way.
	Others []extend.Fault

	fault extend.Fault
	// before holds the observation in which each step was taken.
	before   []*ui.Observation
	pictures []ui.Picture
	wrote    bool
}

// A Divergence says where and why a replay left its trace.
type Divergence struct {
	// Step counts from 1, and is 0 if no one step is the cause.
	Step   int
	Action string
	Reason string
}

func (d *Divergence) String() string {
	if d.Step == 0 {
		return d.Reason
	}
	return fmt.Sprintf("cannot follow step %d (%s): %s", d.Step, d.Action, d.Reason)
}

// A manner says how a trace is replayed.
type manner struct {
	// patient waits for controls and faults that come late.
	patient bool
	// skipping leaves out the steps that cannot be taken.
	skipping bool
	// loose also accepts the fault as another's symptom, or at changed code.
	loose    bool
	pictures bool
	onStep   func(i int)
}

const (
	// How long a control or a fault may take to come after the app has settled.
	patience = 1500 * time.Millisecond
	// A loading indicator that outlasts the driver's wait and then this never ends.
	spinnerPatience = 5 * time.Second
	lookEvery       = 100 * time.Millisecond
)

// A replay is one pass over a trace.
type replay struct {
	manner
	Result
	driver ui.Driver
	oracle extend.Oracle
	trace  *finding.Trace
	start  *ui.Observation
	last   ui.Outcome
	// partial is the first step that was taken without one of its fields.
	partial *Divergence
}

func (r *replay) run(ctx context.Context) error {
	if err := r.do(ctx, ui.Action{Verb: ui.Restart}); err != nil {
		return err
	}
	r.start = r.last.Observation
	for i, step := range r.trace.Steps {
		if r.Hit {
			break
		}
		if r.onStep != nil {
			r.onStep(i)
		}
		reason, err := r.take(ctx, step)
		if err != nil {
			return err
		}
		if reason != "" && (!r.skipping || i == r.trace.Len()-1) {
			r.Diverged = &Divergence{Step: i + 1, Action: finding.Say(step.Action), Reason: reason + r.detour(i)}
			return nil
		}
	}
	err := r.linger(ctx)
	if r.Hit {
		r.snap(ctx, nil)
	} else if r.loose {
		r.Diverged = cmp.Or(r.Diverged, r.partial)
	}
	return err
}

// take performs a step, or says why it cannot.
func (r *replay) take(ctx context.Context, step finding.Step) (reason string, err error) {
	if step.Verb != ui.Restart && r.ended() {
		return "the app crashed, froze or quit at the step before", nil
	}
	for deadline := time.Now().Add(patience); !r.Hit; {
		reason, err = r.try(ctx, step)
		if errors.Is(err, ui.ErrChanged) {
			continue
		}
		if err != nil || reason == "" || !r.patient || r.ended() || time.Now().After(deadline) {
			return reason, err
		}
		if err := r.wait(ctx); err != nil {
			return "", err
		}
	}
	return "", nil
}

func (r *replay) try(ctx context.Context, step finding.Step) (reason string, err error) {
	before := r.last.Observation
	action, err := bind(before, step)
	if err != nil {
		return err.Error() + lookalikes(before, step.Target), nil
	}
	if r.manner.pictures {
		r.Result.pictures = r.Result.pictures[:len(r.Steps)]
		r.snap(ctx, action.Target)
	}
	err = r.do(ctx, action)
	switch {
	case errors.Is(err, ui.ErrMissed):
		if action.Target != nil && before.Widgets[action.Target.Index].Obstacle != "" {
			return "the control is " + string(before.Widgets[action.Target.Index].Obstacle), nil
		}
		return err.Error(), nil
	case err != nil:
		return "", err
	case r.last.Has(ui.Relogin) && !r.Hit && action.Verb != ui.Restart:
		return "the app ended the session at this step", nil
	}
	if len(action.Fields) < len(step.Fields) && r.partial == nil {
		r.partial = &Divergence{len(r.Steps) + 1, finding.Say(step.Action), missingField(step.Fields, action.Fields)}
	}
	r.Steps = append(r.Steps, finding.Step{Action: rename(before, action), Location: r.last.Observation.Location})
	r.before = append(r.before, before)
	return "", nil
}

// missingField names the first of a form's fields that was not bound.
func missingField(all, bound []ui.Action) string {
	i := 0
	for i < len(bound) && (all[i].Target == nil || bound[i].Target != nil && all[i].Target.Locator == bound[i].Target.Locator) {
		i++
	}
	return "the form lacks " + finding.Name(all[i].Target) + ", and no fault showed without it"
}

func bind(seen *ui.Observation, step finding.Step) (ui.Action, error) {
	if step.Target == nil && step.Fields == nil {
		return step.Action, nil
	}
	return identity.Bind(seen, step.Action)
}

// rename makes a bound action name the widgets that it was bound to, which may be
// in another row than the ones recorded.
func rename(seen *ui.Observation, action ui.Action) ui.Action {
	for _, target := range []**ui.Target{&action.Target, &action.To} {
		if *target != nil {
			*target = seen.Target((*target).Index)
		}
	}
	action.Fields = slices.Clone(action.Fields)
	for i, field := range action.Fields {
		action.Fields[i] = rename(seen, field)
	}
	return action
}

// do performs an action and judges the outcome.
func (r *replay) do(ctx context.Context, action ui.Action) error {
	after, failure := r.driver.Do(ctx, action)
	if errors.Is(failure, ui.ErrChanged) || errors.Is(failure, ui.ErrMissed) {
		action = ui.Action{Verb: ui.Observe}
	} else if failure != nil {
		return failure
	}
	step := extend.Step{Before: r.last, Action: action, After: after, Driver: r.driver}
	r.last = after
	r.wrote = r.wrote || action.Payload != nil || action.Verb == ui.Submit ||
		slices.ContainsFunc(after.Events, func(e ui.Event) bool { return e.Exchange != nil && e.Exchange.Writes() })
	faults, err := r.oracle.Check(ctx, step)
	if err != nil {
		return err
	}
	for _, fault := range faults {
		if r.matches(fault) || r.loose && slices.ContainsFunc(fault.Symptoms, r.matches) {
			r.Hit, r.fault, r.Evidence = true, fault, finding.EvidenceOf(fault, step)
		} else if !slices.ContainsFunc(r.Others, func(f extend.Fault) bool { return f.Signature == fault.Signature }) {
			r.Others = append(r.Others, fault)
		}
	}
	return failure
}

func (r *replay) matches(f extend.Fault) bool {
	want := r.trace.Fault
	return f.Signature == want.Signature || want.Signature == finding.AnyFault || r.loose && f.Oracle == want.Oracle && f.Message == want.Message
}

func (r *replay) ended() bool { return r.last.Has(ui.Crash, ui.Freeze, ui.Quit) }

func (r *replay) wait(ctx context.Context) error {
	if err := wait.For(ctx, lookEvery); err != nil {
		return err
	}
	return r.do(ctx, ui.Action{Verb: ui.Observe})
}

// linger gives a late fault the time to come, and a slow page the time to load.
func (r *replay) linger(ctx context.Context) error {
	if r.Hit && r.patient && r.trace.Fault.Oracle == oracle.Spinner {
		for deadline := time.Now().Add(spinnerPatience); r.last.Busy && time.Now().Before(deadline); {
			if err := r.wait(ctx); err != nil {
				return err
			}
		}
		r.Hit = r.last.Busy
		return nil
	}
	blocked := r.blockedWrite()
	for deadline := time.Now().Add(patience); !r.Hit && !r.ended() && (r.patient || r.trace.Fault.Late) && time.Now().Before(deadline); {
		if err := r.wait(ctx); err != nil {
			return err
		}
		blocked = cmp.Or(blocked, r.blockedWrite())
	}
	if blocked != "" && !r.Hit && len(r.Steps) > 0 {
		r.Diverged = &Divergence{r.trace.Len(), finding.Say(r.Steps[len(r.Steps)-1].Action), blocked}
	}
	return nil
}

// blockedWrite describes a write of the last outcome that never reached the app, if
// there is one. In a loose replay, whose --allow may not be the recording run's,
// another host may be the app's too.
func (r *replay) blockedWrite() string {
	for _, e := range r.last.Events {
		x := e.Exchange
		if e.Kind != ui.Blocked || x == nil || !x.Writes() {
			continue
		}
		if !e.Foreign || r.loose && (x.Resource == "api" || x.Resource == "document") && !oracle.IsTracker(x.URL) {
			return "Rummage blocked " + x.Method + " " + x.URL + ": " + e.Message
		}
	}
	return ""
}

// detour names the first step that led elsewhere than it did when it was recorded.
func (r *replay) detour(upTo int) string {
	for i := 0; i < upTo && len(r.Steps) == upTo; i++ {
		was, is := r.trace.Steps[i].Location, r.Steps[i].Location
		if was != "" && identity.Route(was) != identity.Route(is) {
			return fmt.Sprintf("; step %d led to %s, and in the trace to %s", i+1, is, was)
		}
	}
	return ""
}

// Enough to show a renamed control, and to tell a login page from the app.
const maxLookalikes = 5

// lookalikes lists the controls of a missing one's kind, those of its scope first.
func lookalikes(seen *ui.Observation, missing *ui.Target) string {
	var near, far []string
	for _, w := range seen.Widgets {
		if name := fmt.Sprintf("%q", w.Label); missing == nil || w.Role != missing.Role || w.Label == "" || slices.Contains(near, name) || slices.Contains(far, name) {
			continue
		} else if w.Scope == missing.Scope {
			near = append(near, name)
		} else {
			far = append(far, name)
		}
	}
	if near = append(near, far...); len(near) == 0 {
		return ""
	}
	return " (it has " + strings.Join(near[:min(len(near), maxLookalikes)], ", ") + ")"
}
