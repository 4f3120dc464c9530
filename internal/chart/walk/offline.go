package walk

import (
	"context"
	"errors"
	"fmt"

	"github.com/rummage-test/rummage/internal/chart/bind"
	"github.com/rummage-test/rummage/internal/chart/generate"
	"github.com/rummage-test/rummage/internal/chart/play"
)

// A generator that needs a longer path than this is taken never to stop.
const maxOfflineSteps = 200_000

// Offline returns as one case the path that a GraphWalker chart's generators
// take with no system to ask. Generator, if it is not empty, replaces them.
func Offline(ctx context.Context, stage *play.Stage, generator string, seed uint64) (*generate.Suite, error) {
	if stage.Models == nil {
		return nil, errors.New("only a GraphWalker chart has generators")
	}
	path := generate.Case{Name: "case 1"}
	dry := &play.Stage{Graph: stage.Graph, Models: stage.Models, Bindings: bind.None()}
	w, err := New(Config{Stage: dry, Generator: generator, Seed: seed, Actions: maxOfflineSteps, OnStep: func(s play.Step) {
		if s.Taken {
			path.Steps = append(path.Steps, s.Step)
		}
	}})
	if err != nil {
		return nil, err
	}
	if err := w.Run(ctx); err != nil {
		return nil, err
	}
	suite, walked := &generate.Suite{Format: generate.Format, Cover: w.Strategy(), Cases: []generate.Case{path}}, w.Report()
	for _, t := range walked.Transitions {
		if t.Taken == 0 {
			suite.Missed = append(suite.Missed, t.Name)
		}
	}
	switch stop(walked.Stop) {
	case stopGenerator:
		return suite, nil
	case stopStuck:
		return nil, fmt.Errorf("%s is not met, and no edge out of %s holds", w.Strategy(), w.players[0].Config())
	}
	return nil, errors.Join(ctx.Err(), fmt.Errorf("%s is not met after %d steps; not taken: %q", w.Strategy(), len(path.Steps), suite.Missed[:min(len(suite.Missed), 5)]))
}
