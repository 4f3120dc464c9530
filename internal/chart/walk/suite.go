package walk

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/rummage-test/rummage/internal/chart/generate"
	"github.com/rummage-test/rummage/internal/chart/play"
	"github.com/rummage-test/rummage/internal/report"
	"github.com/rummage-test/rummage/ui"
)

// As many as the paper's server could hold.
const suitePlayers = 100

// runCases takes the suite's cases one by one, each as a new player would.
func (p *player) runCases(ctx context.Context) error {
	for {
		i := int(p.walk.nextCase.Add(1)) - 1
		if i >= len(p.walk.cases) {
			return stopSuite
		}
		p.restart()
		result, why, err := p.runCase(ctx, p.walk.Suite.Cases[i])
		if err != nil {
			return err
		}
		p.walk.cases[i].Result, p.walk.cases[i].Why = result, why
	}
}

func (p *player) runCase(ctx context.Context, c generate.Case) (verdict, why string, err error) {
	verdict = report.Passed
	for i, step := range c.Steps {
		if err := p.spend(ctx); err != nil {
			return "", "", err
		}
		m := p.Graph.Move(step.Transition)
		step.Item = max(0, step.Item) % p.Bindings.Items(m)
		result, err := p.Follow(ctx, play.Step{Step: step})
		if err == nil {
			err = p.record(ctx, m, step.Item, result)
		}
		if err != nil && !errors.Is(err, ui.ErrMissed) {
			return "", "", err
		}
		if len(result.Faults) > 0 && verdict == report.Passed {
			verdict, why = report.Failed, fmt.Sprintf("step %d: %s", i+1, result.Faults[0].Message)
		}
		strayed := slices.ContainsFunc(step.Via, func(id string) bool { return !slices.Contains(result.Via, id) })
		switch followed := slices.Contains(result.Made, m) && !strayed; {
		case followed && !result.Over:
		case verdict == report.Failed:
			return verdict, why, nil
		case len(result.Made) > 0:
			return report.Infeasible, fmt.Sprintf("step %d (%s): the system went to %s", i+1, m.ID, p.Config()), nil
		default:
			return report.Infeasible, fmt.Sprintf("step %d (%s): %s", i+1, m.ID, p.Refusal()), nil
		}
	}
	return verdict, why, nil
}
