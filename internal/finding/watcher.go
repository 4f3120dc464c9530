package finding

import (
	"context"
	"slices"

	"github.com/rummage-test/rummage/extend"
	"github.com/rummage-test/rummage/internal/input"
	"github.com/rummage-test/rummage/internal/oracle"
	"github.com/rummage-test/rummage/ui"
)

// A worker that has not restarted for this long gives a trace too long to replay.
const maxTrail = 2000

// A Watcher judges the steps of one worker.
type Watcher struct {
	collector *Collector
	oracle    extend.Oracle
	worker    int
	// trail holds the steps since the last Restart.
	trail []Step
}

// Watcher returns the watcher for a worker, which only that worker may use.
func (c *Collector) Watcher(worker int) *Watcher {
	return &Watcher{collector: c, oracle: c.options.NewOracle(), worker: worker}
}

// Step judges the worker's step with this number, which it must not use twice in
// a run. An error means that an oracle is broken.
func (w *Watcher) Step(ctx context.Context, seq int, step extend.Step) error {
	switch {
	case step.Action.Verb == ui.Restart || step.After.Has(ui.Relogin):
		w.trail = w.trail[:0]
	case step.Action.Verb != ui.Observe:
		if len(w.trail) == maxTrail {
			w.trail = slices.Delete(w.trail, 0, maxTrail/2)
		}
		w.trail = append(w.trail, StepOf(step))
	}
	asked := triggerOf(step)
	w.collector.blamer.note(asked)
	faults, err := w.oracle.Check(ctx, step)
	for _, fault := range faults {
		w.collector.report(StepID{w.worker, seq}, fault, step, asked, w.trail)
	}
	return err
}

// StepOf returns the step of a trace that repeats a step that was taken.
func StepOf(step extend.Step) Step {
	if step.After.Observation == nil {
		return Step{Action: step.Action}
	}
	return Step{Action: step.Action, Location: step.After.Observation.Location}
}

// EvidenceOf returns what a step showed of a fault.
func EvidenceOf(fault extend.Fault, step extend.Step) Evidence {
	e := Evidence{Message: fault.Message, Event: fault.Event, Details: fault.Details, Location: StepOf(step).Location}
	if e.Location == "" && step.Before.Observation != nil {
		e.Location = step.Before.Observation.Location
	}
	for _, s := range fault.Symptoms {
		e.Symptoms = append(e.Symptoms, Symptom{Oracle: s.Oracle, Message: s.Message, Event: s.Event})
	}
	return e
}

func (c *Collector) newFinding(fault extend.Fault, step extend.Step, trail []Step) Finding {
	trace := Trace{Format: TraceFormat, Target: c.options.Target, Origin: c.options.Origin, NeedsData: true, Fault: Expect(fault)}
	evidence := EvidenceOf(fault, step)
	trace.Fault.Late, trace.Fault.Echoes = step.Action.Verb == ui.Observe, evidence.echo(step.Action)
	return Finding{ID: trace.Fault.ID, Oracle: fault.Oracle, Signature: fault.Signature, Evidence: evidence, Trace: trace.With(trail)}
}

// echo returns a made-up word in the fault itself that the step neither typed nor
// asked for. It names stored data, which is then the likely cause.
func (e *Evidence) echo(action ui.Action) string {
	shown, given := e.Message+" "+e.Details[oracle.TypedDetail], e.Location+" "+action.Text+" "+action.Reply
	for _, field := range action.Fields {
		given += " " + field.Text
	}
	if event := e.Event; event != nil && event.Exchange != nil {
		given += " " + event.Exchange.URL
	} else if event != nil && len(event.Stack) > 0 {
		shown += " " + event.Stack[0].Code
	}
	words := input.Invented(given)
	for _, word := range input.Invented(shown) {
		if !slices.Contains(words, word) {
			return word
		}
	}
	return ""
}
