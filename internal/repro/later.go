package repro

import (
	"context"
	"errors"

	"github.com/rummage-test/rummage/internal/finding"
	"github.com/rummage-test/rummage/internal/oracle"
)

// ErrNotShown means that a trace does not lead to its fault, so cannot be shrunk.
var ErrNotShown = errors.New("the trace does not show its fault")

// Shrink returns the smallest trace to the same fault that it finds before the
// deadline of work, confirmed in the stock driver, and whether it found all it
// could. Ctx must outlast work by one replay.
func (l *Lab) Shrink(ctx, work context.Context, trace *finding.Trace) (_ *finding.Trace, finished bool, _ error) {
	first, err := l.confirmTail(ctx, work, trace)
	if first == nil && err == nil {
		first, err = l.confirmAny(ctx, trace, &finding.Verdict{}, true)
	}
	switch {
	case err != nil:
		return nil, false, err
	case first.Diverged != nil:
		return nil, false, errors.New(first.Diverged.String())
	case !first.Hit:
		return nil, false, ErrNotShown
	}
	j := job{lab: l, confirmed: first}
	j.Trace, j.realTime = trace.With(first.Steps), trace.Fault.Oracle == oracle.Hang
	j.Trace.NeedsData = l.dirty()
	if trace.Fault.Signature == finding.AnyFault {
		j.Trace.Fault = finding.Expect(first.fault)
	}
	for err == nil && !j.Shrunk && work.Err() == nil {
		err = j.shrink(ctx, func() bool { return work.Err() != nil })
	}
	if l.dirty() && j.Trace.Lacks == nil {
		j.Trace.Lacks = trace.Lacks // Only its run knew which names those are.
	}
	return j.Trace, j.Shrunk, err
}

// confirmTail returns the replay of an end of a long trace that shows its fault, or
// nil. The whole of a trace that was never confirmed takes minutes, and may have steps
// that cannot be taken, which a trial passes over.
func (l *Lab) confirmTail(ctx, work context.Context, trace *finding.Trace) (*Result, error) {
	if trace.Len() <= exhaustiveSteps || trace.Fault.Signature == finding.AnyFault || trace.Fault.Oracle == oracle.Hang {
		return nil, nil
	}
	start, err := l.startPage(ctx, trace)
	if err != nil {
		return nil, err
	}
	data := madeBefore(&finding.Finding{Trace: trace}, nil)
	s := &shrinker{
		lab: l, trace: trace, data: data, pause: func() bool { return work.Err() != nil },
		contained: l.dirty() && data.lacking(trace.Steps, true) == nil,
	}
	if err := s.first(ctx, append(tails(start, trace.Steps), trace.Steps)); err != nil && !errors.Is(err, errPaused) {
		return nil, err
	}
	if s.best == nil {
		return nil, nil
	}
	result, err := l.confirm(ctx, data.trace(trace, s.best.Steps), false)
	if err != nil || !result.Hit {
		return nil, err
	}
	return result, nil
}
