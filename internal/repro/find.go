package repro

import (
	"context"
	"crypto/sha256"
	"errors"
	"maps"
	"slices"

	"github.com/rummage-test/rummage/internal/finding"
	"github.com/rummage-test/rummage/internal/oracle"
)

// Up to fewSteps, confirming a way costs less than shrinking it first. One of up to
// shortWay is cheap to try, and gets pictures.
const fewSteps, shortWay = 3, 8

// find looks for a way that shows the fault, and confirms it.
func (j *job) find(ctx context.Context, own []finding.Step, newTurn func() func() bool) error {
	j.followed = len(j.Sightings)
	j.data = madeBefore(&j.Finding, j.history)
	candidates, err := j.candidates(ctx, own)
	if err != nil {
		return err
	}
	if j.Oracle == oracle.Hang {
		return j.findHang(ctx, candidates)
	}
	best := candidates[0]
	s := &shrinker{lab: j.lab, trace: j.Trace, data: j.data, tried: map[[sha256.Size]byte]bool{}}
	maps.Copy(s.tried, j.missed)
	if j.missed == nil && len(best) <= fewSteps && j.Oracle != oracle.Spinner && !j.Trace.Fault.Late {
		result, err := j.tryAtOnce(ctx, best)
		if err != nil {
			return err
		}
		if result.Hit {
			j.shrinker = s
			s.keep(result)
			return nil
		}
		tried := fingerprint(best)
		// A client's fault may only have been late for this replay.
		if j.mayBeLate = !oracle.ServerSide(j.Oracle); !j.mayBeLate && result.Diverged == nil {
			j.missedAtOnce = tried
		}
		// It gets its trial last, in case the fault comes only sometimes.
		candidates = append(slices.DeleteFunc(candidates, func(way []finding.Step) bool { return fingerprint(way) == tried }), best)
	}
	if err := j.search(ctx, s, candidates, newTurn); err != nil || j.missed != nil {
		return err
	}
	if s.best == nil {
		// The fault may come only sometimes, or only in real time.
		j.realTime = true
		return j.adopt(ctx, best, false)
	}
	if j.shrinker = s; len(s.best.Steps) > fewSteps {
		s.pause = newTurn()
		if err := s.shrink(ctx); err != nil && !errors.Is(err, errPaused) {
			return err
		}
	}
	err = j.adopt(ctx, s.best.Steps, true)
	if err == nil && j.Hits > 0 && j.missedAtOnce == fingerprint(j.Trace.Steps) {
		j.Tries++ // The first replay counts too.
	}
	return err
}

// candidates returns the ways that may show the fault, in the order in which to try them.
func (j *job) candidates(ctx context.Context, own []finding.Step) (all [][]finding.Step, err error) {
	start := j.lab.start.Load()
	if all = j.data.ways(&j.Finding, own, start); start == nil && len(all[0]) > fewSteps {
		if start, err = j.lab.startPage(ctx, j.Trace); err != nil {
			return nil, err
		}
		all = j.data.ways(&j.Finding, own, start)
	}
	if j.Oracle == oracle.Log && len(j.Sightings) > 1 {
		// The other sightings may be steps that only came at the same time, however short their ways.
		lead := j.Finding
		lead.Sightings = lead.Sightings[:1]
		all = append(madeBefore(&lead, j.history).ways(&lead, nil, start), all...)
	}
	return all, nil
}

// search tries ways until one shows the fault. If its turn ends first, it leaves
// j.missed set and goes on later. Each turn but the first tries at least one way.
func (j *job) search(ctx context.Context, s *shrinker, ways [][]finding.Step, newTurn func() func() bool) error {
	over, before, first := newTurn(), len(s.tried), j.missed == nil
	s.pause = func() bool { return (first || len(s.tried) > before) && over() }
	err := s.first(ctx, ways)
	if err == nil && s.best == nil && j.lab.Reset != nil {
		err = s.first(ctx, withData(&j.Finding, j.history))
	}
	if j.missed = nil; errors.Is(err, errPaused) {
		if j.missed, err = s.tried, nil; len(s.tried) > 0 {
			j.Why = "the ways that there was time to try did not show it"
		}
	}
	return err
}

// tryAtOnce takes a way in the stock driver with no trial first. Most faults show
// on the best way, and then this one replay confirms them.
func (j *job) tryAtOnce(ctx context.Context, way []finding.Step) (*Result, error) {
	j.lab.distrust()
	result, err := j.lab.stock(ctx, j.data.trace(j.Trace, way), manner{pictures: len(way) <= shortWay && !j.hurried})
	if err == nil && result.Hit {
		j.Verdict = finding.Verdict{Hits: 1, Tries: 1}
		j.accept(result)
	}
	return result, err
}

// findHang confirms a request that got no answer. Each replay that shows it waits
// it out and may tie up the server, so there is only one, and no shrinking.
func (j *job) findHang(ctx context.Context, candidates [][]finding.Step) error {
	answered := false
	for _, way := range candidates[:min(len(candidates), maxHangWays)] {
		result, err := j.tryAtOnce(ctx, way)
		if j.Settled = err == nil && result.Hit; j.Settled || err != nil {
			return err
		}
		if answered = answered || result.Diverged == nil; result.Diverged != nil {
			j.Why = result.Diverged.String()
		}
	}
	if answered {
		j.Verdict = finding.Verdict{Tries: 1, Settled: true, Why: "the request was answered"}
	} else {
		// By the run's end its data may be gone, which does not show that there was no hang.
		j.failures = maxFailures
	}
	return nil
}

// A way that misses takes about a second, and the run ends soon after the one that hits.
const maxHangWays = 5
