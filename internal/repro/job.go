package repro

import (
	"context"
	"crypto/sha256"
	"errors"
	"slices"
	"time"

	"github.com/rummage-test/rummage/internal/finding"
	"github.com/rummage-test/rummage/internal/oracle"
	"github.com/rummage-test/rummage/ui"
)

// Three tries miss a fault that shows every second time once in eight runs.
const confirmTries = 3

// A stage is the next thing to do for a finding. Earlier stages go first.
type stage int

const (
	confirming stage = iota
	shrinking
	// repeating brings a trace to confirmTries replays, and takes its pictures if it has none.
	repeating
	// retrying follows later sightings of a fault that did not reproduce.
	retrying
	done
)

// A job is the work on one finding.
type job struct {
	finding.Finding
	lab     *Lab
	history History
	// confirmed is the stock replay of Trace that showed the fault.
	confirmed *Result
	shrinker  *shrinker
	// data is what the run had made by the time of the current piece of work.
	data     *madeData
	pictures []ui.Picture
	// hurried leaves the pictures to a later replay, as each step would wait for one.
	hurried bool
	// realTime is set if no trial on the tuned driver has shown the fault.
	realTime bool
	// mayBeLate is set if the step at which the fault showed may not be its cause.
	mayBeLate bool

	// missed holds the ways that have not shown the fault, while the search for one is paused.
	missed map[[sha256.Size]byte]bool
	// missedAtOnce is the way, if any, whose replay in the stock driver came first and missed.
	missedAtOnce [sha256.Size]byte
	// turns counts the pieces of shrinking.
	turns int
	// followed is the number of sightings when the finding was last looked for.
	followed int
	failures int
	spent    time.Duration
	// running is the stage that a lane is working on, and listed is unset for a
	// finding that has proved to be a symptom.
	running *stage
	listed  bool
	// started is when that piece of work began. It is quiet if all workers wait for
	// it, and waits if it is the replay of a hang.
	started      time.Time
	quiet, waits bool
	// held is set while this process has the claim, and asked is when it last tried for it.
	held  bool
	asked time.Time
}

// An app that twice cannot be brought to replay a trace will not the third time.
const maxFailures = 2

func (j *job) stage() stage {
	switch {
	case j.failures >= maxFailures:
		return done
	case j.Tries == 0:
		return confirming
	case j.Hits == 0 && j.followed > 0 && (len(j.Sightings) >= 2*j.followed || j.missed != nil):
		return retrying
	case j.Settled:
		return done
	case !j.Shrunk:
		return shrinking
	}
	return repeating
}

// rest drops what the next piece of work does not need. A long run has many findings, and each holds megabytes.
func (j *job) rest() {
	if j.pictures, j.data = nil, nil; j.stage() != shrinking {
		j.shrinker, j.confirmed = nil, nil
	} else if j.shrinker != nil {
		j.shrinker.data = nil
	}
}

// shrinkFrom begins shrinking anew from a replay that showed the fault.
func (j *job) shrinkFrom(result *Result, realTime bool) {
	j.shrinker = &shrinker{lab: j.lab, trace: j.Trace, data: j.data, realTime: realTime}
	j.shrinker.keep(result)
}

// adopt gives the finding the verdict of stock replays of some steps.
func (j *job) adopt(ctx context.Context, steps []finding.Step, shownInTrial bool) error {
	var verdict finding.Verdict
	trace := j.data.trace(j.Trace, steps)
	result, err := j.lab.confirmAny(ctx, trace, &verdict, shownInTrial || len(steps) <= 2*shortWay)
	if err != nil {
		return err
	}
	j.Verdict = verdict
	if result.Hit {
		j.accept(result)
		return nil
	}
	j.Settled, j.Why = true, "every step was taken, and the fault did not show"
	if result.Diverged != nil {
		j.Why = result.Diverged.String()
	} else if shownInTrial && j.lab.Tuned != nil && !oracle.ServerSide(j.Oracle) {
		// Once more, to tell the clock's doing from chance.
		again, err := j.lab.trial(ctx, trace, false)
		if j.FastClock = err == nil && again.Hit; j.FastClock {
			j.Trace = trace
		}
	}
	return nil
}

// accept makes a stock replay that showed the fault the finding's trace.
func (j *job) accept(result *Result) {
	j.confirmed, j.Evidence = result, result.Evidence
	j.pictures = append([]ui.Picture{}, result.pictures...) // Even none replace those of the trace before.
	j.Trace = j.data.trace(j.Trace, result.Steps)
	j.Trace.Fault.Message, j.Trace.NeedsData = result.Evidence.Message, j.lab.dirty()
	if j.Trace.NeedsData {
		j.Trace.Lacks = j.data.lacking(result.Steps, true)
	}
}

// confirmAny replays a trace until it shows its fault or cannot be followed, and
// counts the tries. A trace that is not promising gets only one.
func (l *Lab) confirmAny(ctx context.Context, trace *finding.Trace, v *finding.Verdict, promising bool) (result *Result, err error) {
	l.distrust()
	for v.Tries < confirmTries && v.Hits == 0 {
		if result, err = l.confirm(ctx, trace, trace.Len() <= shortWay); err != nil {
			return nil, err
		}
		if v.Tries++; result.Hit {
			v.Hits++
		} else if !promising || result.Diverged != nil {
			break
		}
	}
	return result, nil
}

// shrink goes on shrinking until it is done or paused, and confirms what it has.
func (j *job) shrink(ctx context.Context, pause func() bool) error {
	j.data = madeBefore(&j.Finding, j.history)
	if j.confirmed == nil { // Another process began the work.
		if err := j.adopt(ctx, j.Trace.Steps, false); err != nil || j.Hits == 0 {
			return err
		}
	}
	if j.shrinker == nil {
		j.shrinkFrom(j.confirmed, j.realTime)
	}
	s := j.shrinker
	s.pause, s.data, j.turns = pause, j.data, j.turns+1
	// The model may have found a shorter way since.
	candidates := routes(&j.Finding, j.history, nil)
	err := s.first(ctx, slices.DeleteFunc(candidates, func(way []finding.Step) bool { return len(way) >= len(s.best.Steps) }))
	if err == nil {
		err = s.shrink(ctx)
	}
	finished := err == nil
	if !finished && !errors.Is(err, errPaused) {
		return err
	}
	if finished && j.mayBeLate {
		if late, err := j.dropLastStep(ctx); late || err != nil {
			return err
		}
	}
	newlyContained := s.contained && j.Trace.Lacks != nil
	if fingerprint(s.best.Steps) == fingerprint(j.Trace.Steps) || len(s.best.Steps) > j.Trace.Len() && !newlyContained {
		j.Shrunk = finished
		return nil
	}
	var verdict finding.Verdict
	result, err := j.lab.confirmAny(ctx, j.data.trace(j.Trace, s.best.Steps), &verdict, true)
	switch {
	case err != nil:
		return err
	case result.Hit:
		j.Verdict = verdict
		j.Shrunk = finished
		j.accept(result)
		s.keep(result)
	case s.realTime:
		j.Shrunk = true
	default:
		// The fast clock made a step look needless that is not.
		j.shrinkFrom(j.confirmed, true)
	}
	return nil
}

// dropLastStep tests whether the fault comes by itself, a moment after the step before the last.
func (j *job) dropLastStep(ctx context.Context) (bool, error) {
	steps := j.shrinker.best.Steps
	if j.mayBeLate = false; len(steps) == 0 {
		return false, nil
	}
	trace := j.data.trace(j.Trace, steps[:len(steps)-1])
	trace.Fault.Late = true
	result, err := j.lab.confirm(ctx, trace, false)
	if err != nil || !result.Hit {
		return false, err
	}
	j.Trace, j.Verdict, j.mayBeLate = trace, finding.Verdict{Hits: 1, Tries: 1}, true
	j.accept(result)
	j.shrinkFrom(result, j.realTime)
	return true, nil
}

// repeat replays the final trace once more.
func (j *job) repeat(ctx context.Context) error {
	result, err := j.lab.confirm(ctx, j.Trace, j.Pictures == nil)
	if err != nil {
		return err
	}
	if j.Tries++; result.Hit {
		j.Hits++
		j.pictures = result.pictures
	}
	// Waiting out a page takes long, and leaves little to chance.
	j.Settled = j.Tries >= confirmTries || j.Hits == j.Tries && (j.Oracle == oracle.Freeze || j.Oracle == oracle.Spinner)
	return nil
}
