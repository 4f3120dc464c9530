package repro

import (
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/rummage-test/rummage/internal/finding"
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
	ID     finding.StepID
	Action ui.Action
}

// madeTexts holds the texts that were typed into the app and may now name its
// data, each with the step that first did so.
type madeTexts map[string]finding.StepID

// A shorter text may be one of the app's own words.
const minMade = 5

func (m madeTexts) add(w Write) {
	for _, text := range typedBy(w.Action) {
		if _, known := m[text]; !known && len(text) >= minMade {
			m[text] = w.ID
		}
	}
}

func madeIn(steps []finding.Step) madeTexts {
	made := madeTexts{}
	for _, step := range steps {
		made.add(Write{Action: step.Action})
	}
	return made
}

func typedBy(action ui.Action) (texts []string) {
	if action.Verb == ui.Type {
		texts = append(texts, strings.ToLower(strings.TrimSpace(action.Text)))
	}
	if action.Reply != "" {
		texts = append(texts, strings.ToLower(action.Reply))
	}
	for _, field := range action.Fields {
		texts = append(texts, typedBy(field)...)
	}
	return texts
}

// lacking returns the steps that made data which these steps use by name and do
// not make themselves.
func (m madeTexts) lacking(steps []finding.Step) []finding.StepID {
	var makers []finding.StepID
	own := map[string]bool{}
	for _, step := range steps {
		for _, name := range namesIn(step.Action) {
			if maker, made := m[name]; made && !own[name] && !slices.Contains(makers, maker) {
				makers = append(makers, maker)
			}
		}
		for _, text := range typedBy(step.Action) {
			own[text] = true
		}
	}
	return makers
}

// grounded reports whether the steps make all the data that they name. Where the
// app cannot be reset, a replay cannot tell, since the data is still there.
func (m madeTexts) grounded(steps []finding.Step) bool { return len(m.lacking(steps)) == 0 }

// namesIn returns the texts by which an action picks out its target.
func namesIn(action ui.Action) []string {
	t := action.Target
	if action.Verb == ui.Open {
		t = &ui.Target{Locator: ui.Locator{Link: action.Text}}
	} else if t == nil {
		return nil
	}
	names := []string{t.Label, t.Context}
	if link, err := url.Parse(t.Link); err == nil {
		names = append(names, strings.Split(link.Path, "/")...)
		for _, values := range link.Query() {
			names = append(names, values[0], path.Base(values[0]))
		}
	}
	for i, name := range names {
		names[i] = strings.ToLower(strings.TrimSpace(name))
	}
	slices.Sort(names)
	return names
}

// Replaying more steps than this for one finding would take the time of all the others.
const maxPrelude = 300

// ways returns the ways to try to a finding, the cheapest first, and the texts
// that the run had made by then.
func ways(f *finding.Finding, history History, own []finding.Step) ([][]finding.Step, madeTexts) {
	direct := [][]finding.Step{f.Trace.Steps}
	if own != nil {
		direct = append(direct, own)
	}
	made := madeTexts{}
	if history == nil || len(f.Sightings) == 0 {
		return byLength(direct), made
	}
	var shortest [][]finding.Step
	for _, id := range f.Sightings {
		if way := history.Shortest(id, 1); way != nil {
			shortest = append(shortest, way)
		}
	}
	shortest = byLength(shortest)
	direct = append(direct, shortest[:min(len(shortest), maxShortest)]...)
	// What the model does not tell apart, such as a count or a choice made on the
	// page before, most often comes from the last few steps.
	for keep := 2; keep < f.Trace.Len(); keep *= 2 {
		if way := history.Shortest(f.Sightings[0], keep); way != nil && len(way) < f.Trace.Len() {
			direct = append(direct, way)
		}
	}
	direct = byLength(direct)
	for _, w := range history.Writes(f.Sightings[len(f.Sightings)-1]) {
		made.add(w)
	}
	var grounded, prefixed, rest [][]finding.Step
	for _, way := range direct {
		if makers := made.lacking(way); makers == nil {
			grounded = append(grounded, way)
		} else {
			prefixed, rest = append(prefixed, after(makers, shortestIn(history), way)), append(rest, way)
		}
	}
	return slices.Concat(grounded, byLength(prefixed), rest), made
}

// The shortest ways to later sightings seldom work where the first two fail.
const maxShortest = 2

func shortestIn(history History) func(finding.StepID) []finding.Step {
	return func(id finding.StepID) []finding.Step { return history.Shortest(id, 1) }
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
	way := history.Shortest(f.Sightings[0], 1)
	if way == nil {
		way = f.Trace.Steps
	}
	for n := 1; n < 4*len(writes); n *= 4 {
		if steps := after(writes[max(0, len(writes)-n):], shortestIn(history), way); len(steps) <= maxPrelude {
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

// after returns the way to each of the steps, each from a new start, and then way.
func after(ids []finding.StepID, wayTo func(finding.StepID) []finding.Step, way []finding.Step) []finding.Step {
	var steps []finding.Step
	for _, id := range ids {
		if len(steps) > maxPrelude {
			break
		}
		steps = append(append(steps, wayTo(id)...), finding.Step{Action: ui.Action{Verb: ui.Restart}})
	}
	return append(steps, way...)
}

func byLength(all [][]finding.Step) [][]finding.Step {
	slices.SortStableFunc(all, func(a, b []finding.Step) int { return len(a) - len(b) })
	return all
}
