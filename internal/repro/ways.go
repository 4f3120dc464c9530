package repro

import (
	"slices"
	"strings"

	"github.com/rummage-test/rummage/internal/finding"
	"github.com/rummage-test/rummage/internal/identity"
	"github.com/rummage-test/rummage/internal/input"
	"github.com/rummage-test/rummage/internal/secret"
	"github.com/rummage-test/rummage/ui"
)

// A History knows the steps of all workers of a run. Each way that it returns
// starts after a Restart, ends with the given step, and is nil if it is unknown.
type History interface {
	// Trail returns the way that the step's worker took.
	Trail(finding.StepID) []finding.Step
	// Shortest returns the shortest way that any workers' steps add up to, among
	// those that end with the last keep steps of the trail.
	Shortest(id finding.StepID, keep int) []finding.Step
	// Writes returns the earlier steps that changed the app's data, oldest first.
	Writes(finding.StepID) []Write
}

// A Write is a step that changed the app's data.
type Write struct {
	ID finding.StepID
	finding.Step
}

const (
	// Replaying more steps than this for one finding would take the time of all the others.
	maxPrelude = 300
	// The ways to later sightings seldom work where the first two fail.
	maxShortest = 2
)

// routes returns the ways to a finding that workers took or the model knows, the shortest first.
func routes(f *finding.Finding, history History, own []finding.Step) [][]finding.Step {
	all := [][]finding.Step{f.Trace.Steps}
	if own != nil {
		all = append(all, own)
	}
	if history == nil || len(f.Sightings) == 0 {
		return byLength(all)
	}
	var shortest [][]finding.Step
	for _, id := range f.Sightings {
		if way := history.Shortest(id, 1); way != nil {
			shortest = append(shortest, way)
		}
	}
	shortest = byLength(shortest)
	all = append(all, shortest[:min(len(shortest), maxShortest)]...)
	// What the model does not tell apart, such as a count or a choice made on the
	// page before, most often comes from the last few steps.
	for keep := 2; keep < f.Trace.Len(); keep *= 2 {
		if way := history.Shortest(f.Sightings[0], keep); way != nil && len(way) < f.Trace.Len() {
			all = append(all, way)
		}
	}
	return byLength(all)
}

// ways returns the ways to try to a finding, the most promising first. Start is the app's first page.
func (d *madeData) ways(f *finding.Finding, own []finding.Step, start *ui.Observation) [][]finding.Step {
	type way struct {
		steps []finding.Step
		cost  int
	}
	var all []way
	add := func(steps []finding.Step, penalty int) {
		if d.lacking(steps, true) != nil {
			for _, other := range d.withoutData(steps, shortcut(steps, 1)) {
				all = append(all, way{other, len(other) + penalty})
			}
			if whole := d.withMakers(steps, nil); len(whole) > len(steps) {
				all = append(all, way{whole, len(whole) + penalty})
			}
			// It cannot confirm the finding, but is a better trace than none while a longer way is sought.
			penalty += fewSteps + 1
		}
		all = append(all, way{steps, len(steps) + penalty})
	}
	known := routes(f, d.history, own)
	for _, steps := range known {
		add(steps, 0)
	}
	for _, steps := range known[:min(len(known), maxShortest)] {
		if again := repeated(steps, d.trails); again != nil {
			add(again, 1-repeats)
			break
		}
	}
	for _, trail := range append(slices.Clone(d.trails[:min(len(d.trails), maxShortest)]), f.Trace.Steps) {
		for _, steps := range tails(start, trail) {
			add(steps, 1)
		}
	}
	// A shortcut may leave out what the fault needs, so it comes after the short ways.
	for _, steps := range shortcuts(d.trails[:min(len(d.trails), maxShortest)]) {
		add(steps, shortWay)
	}
	slices.SortStableFunc(all, func(a, b way) int { return a.cost - b.cost })
	// A worker's own steps are the surest way, and come when the misses have cost twice as much as they would.
	sure, spent := f.Trace.Steps, 0
	if own != nil && len(own) < len(sure) {
		sure = own
	}
	var ways [][]finding.Step
	for _, w := range all {
		if sure != nil && spent > 2*(len(sure)+restartCost) {
			ways, sure = append(ways, sure), nil
		}
		ways, spent = append(ways, w.steps), spent+len(w.steps)+restartCost
	}
	return ways
}

const (
	// Starting a replay takes about as long as this many steps.
	restartCost = 3
	// Most counts that overflow are small, and a replay ends as soon as the fault shows.
	repeats = 5
)

// repeated returns a way that takes its last step several times more, or nil if no
// worker had taken that step before. The model does not count, so its route takes it once.
func repeated(way []finding.Step, trails [][]finding.Step) []finding.Step {
	if len(way) == 0 || way[len(way)-1].Target == nil {
		return nil
	}
	last := way[len(way)-1]
	same := func(step finding.Step) bool {
		return step.Verb == last.Verb && step.Target != nil && step.Target.Role == last.Target.Role && step.Target.Label == last.Target.Label
	}
	if !slices.ContainsFunc(trails, func(trail []finding.Step) bool {
		return len(trail) > 0 && slices.ContainsFunc(trail[:len(trail)-1], same)
	}) {
		return nil
	}
	return slices.Concat(way, slices.Repeat([]finding.Step{last}, repeats))
}

// tails returns the ends of a way that can begin on the start page: from its last
// step that is on offer there, from its second last, its fourth last, and so on.
// In an app of one page, they are shorter and surer than the model's routes.
func tails(start *ui.Observation, way []finding.Step) (all [][]finding.Step) {
	offered := 0
	for i := len(way) - 1; i > 0 && start != nil && len(way)-i <= longestTail; i-- {
		if action, err := bind(start, way[i]); err == nil && action.Target != nil && start.Widgets[action.Target.Index].Obstacle == "" {
			if offered++; offered&(offered-1) == 0 {
				all = append(all, way[i:])
			}
		}
	}
	return all
}

// A replay of more steps takes a finding's whole share of a run.
const longestTail = 100

// shortcuts returns each way from its last page on, and from its third last.
func shortcuts(ways [][]finding.Step) (all [][]finding.Step) {
	for _, pages := range []int{1, 3} {
		for _, way := range ways {
			if steps := shortcut(way, pages); steps != nil {
				all = append(all, steps)
			}
		}
	}
	return all
}

// shortcut returns the steps that a way takes on its last pages, after one that
// opens the first of them. It returns nil if they have no address of their own.
func shortcut(way []finding.Step, pages int) []finding.Step {
	for i := len(way) - 1; i >= 0; i-- {
		step := way[i]
		linked := step.Verb == ui.Open || step.Verb == ui.Click && step.Target != nil && step.Target.Link != "" && (i == 0 || way[i-1].Location != step.Location)
		if !linked || i == len(way)-1 || !reopens(step.Location) {
			continue
		}
		if pages--; pages == 0 {
			return append([]finding.Step{opening(step.Location)}, way[i+1:]...)
		}
	}
	return nil
}

func opening(location string) finding.Step {
	return finding.Step{Action: ui.Action{Verb: ui.Open, Text: location}, Location: location}
}

// reopens reports whether a location means the same on another copy of the app. A
// record's number does not, since nothing shows whether the run made that record.
func reopens(location string) bool {
	return strings.HasPrefix(location, "/") && !strings.Contains(location, secret.Mask) &&
		(!strings.Contains(identity.Route(location), "*") || input.Invented(location) != nil)
}

// withData returns ways that first repeat the run's writes: the latest, then ever more.
func withData(f *finding.Finding, history History) (all [][]finding.Step) {
	if history == nil || len(f.Sightings) == 0 {
		return nil
	}
	var writes []finding.StepID
	for _, w := range history.Writes(f.Sightings[0]) {
		writes = append(writes, w.ID)
	}
	shortest := func(id finding.StepID) []finding.Step { return history.Shortest(id, 1) }
	way := shortest(f.Sightings[0])
	if way == nil {
		way = f.Trace.Steps
	}
	for n := 1; n < 4*len(writes); n *= 4 {
		if steps := after(writes[max(0, len(writes)-n):], shortest, way); len(steps) <= maxPrelude {
			all = append(all, steps)
		}
	}
	// A write may itself need what its worker did before it.
	for n := 1; n < 4*len(writes); n *= 4 {
		if steps := after(lastOfTrails(writes[max(0, len(writes)-n):], history), history.Trail, f.Trace.Steps); len(steps) <= maxPrelude {
			all = append(all, steps)
		} else {
			break
		}
	}
	return all
}

// lastOfTrails drops the writes that lie on the trail to a later one.
func lastOfTrails(writes []finding.StepID, history History) []finding.StepID {
	var kept []finding.StepID
	start := map[int]int{}
	for _, id := range slices.Backward(writes) {
		if from, seen := start[id.Worker]; !seen || id.Seq <= from {
			start[id.Worker] = id.Seq - len(history.Trail(id))
			kept = append(kept, id)
		}
	}
	slices.Reverse(kept)
	return kept
}

// after returns the way to each of the steps, and then way.
func after(ids []finding.StepID, wayTo func(finding.StepID) []finding.Step, way []finding.Step) []finding.Step {
	var steps []finding.Step
	for _, id := range ids {
		if len(steps) > maxPrelude {
			break
		}
		steps = join(steps, wayTo(id))
	}
	return join(steps, way)
}

// join appends a way that began at the app's start. One that opens a page needs no new start.
func join(steps, way []finding.Step) []finding.Step {
	if len(steps) > 0 && (len(way) == 0 || way[0].Verb != ui.Open) {
		steps = append(steps, finding.Step{Action: ui.Action{Verb: ui.Restart}})
	}
	return append(steps, way...)
}

func byLength(all [][]finding.Step) [][]finding.Step {
	slices.SortStableFunc(all, func(a, b []finding.Step) int { return len(a) - len(b) })
	return all
}
