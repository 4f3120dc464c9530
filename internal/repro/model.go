package repro

import (
	"cmp"
	"slices"

	"github.com/rummage-test/rummage/internal/finding"
	"github.com/rummage-test/rummage/internal/identity"
	"github.com/rummage-test/rummage/internal/model"
	"github.com/rummage-test/rummage/ui"
)

// HistoryOf returns the history that an inferred model holds.
func HistoryOf(m *model.Model) History { return history{m} }

type history struct{ model *model.Model }

func (h history) Trail(id finding.StepID) []finding.Step {
	return traceSteps(h.model.Trail(model.StepID(id)))
}

func (h history) Shortest(id finding.StepID, keep int) []finding.Step {
	trail := h.model.Trail(model.StepID(id))
	// Where Back leads depends on the two pages before it, which no state tells.
	for i := len(trail) - 1; i >= 0 && i >= len(trail)-keep; i-- {
		if trail[i].Action.Verb == ui.Back {
			keep = max(keep, len(trail)-i+2)
		}
	}
	if keep == 1 {
		return traceSteps(h.model.Shortest(model.StepID(id)))
	} else if keep >= len(trail) {
		return nil
	}
	way := h.model.Shortest(trail[len(trail)-keep].ID)
	if way == nil {
		return nil
	}
	return traceSteps(append(way, trail[len(trail)-keep+1:]...))
}

// Older writes are of no use to a trace, and a long run has very many.
const maxWrites = 2000

func (h history) Writes(id finding.StepID) (writes []Write) {
	ids := h.model.Writes(model.StepID(id))
	for _, id := range ids[max(0, len(ids)-maxWrites):] {
		if past, ok := h.model.Past(id); ok {
			writes = append(writes, Write{ID: finding.StepID(id), Step: finding.Step{Action: past.Action, Location: past.Location}})
		}
	}
	return writes
}

// traceSteps leaves out the Restart that a way begins with, and its waits.
func traceSteps(way []model.Past) []finding.Step {
	if way == nil {
		return nil
	}
	steps := []finding.Step{}
	for _, past := range way {
		if verb := past.Action.Verb; verb != ui.Restart && verb != ui.Observe {
			steps = append(steps, finding.Step{Action: past.Action, Location: past.Location})
		}
	}
	return steps
}

// Tours returns ways from the start that together cover the model's reliable
// transitions. Those that take one control from one route to another count once,
// whatever else tells their states apart.
func Tours(m *model.Model) (tours [][]finding.Step) {
	all := m.Tours()
	slices.SortStableFunc(all, func(a, b []model.Past) int { return len(b) - len(a) })
	covered := map[[4]string]bool{}
	for _, tour := range all {
		end := 0
		for i := 1; i < len(tour); i++ {
			action := tour[i].Action
			key := [4]string{identity.Route(tour[i-1].Location), string(action.Verb), action.Text, identity.Route(tour[i].Location)}
			if t := action.Target; t != nil {
				key[2] = t.Role + " " + identity.Mask(cmp.Or(t.TestID, t.Field)+" "+t.Label)
			}
			if !covered[key] {
				covered[key], end = true, i+1
			}
		}
		if steps := traceSteps(tour[:end]); len(steps) > 0 {
			tours = append(tours, steps)
		}
	}
	return tours
}
