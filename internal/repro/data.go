package repro

import (
	"maps"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/rummage-test/rummage/internal/finding"
	"github.com/rummage-test/rummage/internal/identity"
	"github.com/rummage-test/rummage/internal/input"
	"github.com/rummage-test/rummage/internal/oracle"
	"github.com/rummage-test/rummage/ui"
)

// madeData is what a run had put into the app by the time of a finding. A fresh
// copy lacks it, so a trace that names it must make it. Its names are the texts
// that were typed, and the made-up words in them.
type madeData struct {
	// history may be nil.
	history History
	writes  []Write
	// makers holds, by name, the index of the first write that used it.
	makers map[string]int
	// trails are the ways to the finding's sightings.
	trails [][]finding.Step
	// first is the way to the run's first write, which met only the data that was there at the start.
	first []finding.Step
	// shown are the names of the data that the fault itself showed, such as typed markup that came back.
	shown []string
}

// A shorter text may be one of the app's own words.
const minMade = 5

// A number that was typed may have become a record's key. Small ones are any list's.
var longNumber = regexp.MustCompile(`-?\d{3,}`)

// madeBefore returns the data of a finding's run. With no history, that is what its trace makes.
func madeBefore(f *finding.Finding, history History) *madeData {
	d := &madeData{makers: map[string]int{}}
	if history == nil || len(f.Sightings) == 0 {
		for _, step := range f.Trace.Steps {
			d.writes = append(d.writes, Write{Step: step})
		}
	} else {
		d.history, d.writes = history, history.Writes(f.Sightings[len(f.Sightings)-1])
		for _, id := range f.Sightings {
			d.trails = append(d.trails, history.Trail(id))
		}
		if len(d.writes) > 0 {
			d.first = history.Trail(d.writes[0].ID)
		}
	}
	for i, w := range d.writes {
		// A name may be asked for a page before the one that saves it.
		for _, name := range append(typedBy(w.Action), input.Invented(w.Location)...) {
			// Of the many writes with the probe, the latest is the likeliest to have just come back.
			if _, known := d.makers[name]; !known && (len(name) >= minMade || longNumber.MatchString(name)) || name == ui.MarkupProbe {
				d.makers[name] = i
			}
		}
	}
	fault := f.Trace.Fault
	if fault.Oracle == oracle.Markup {
		d.shown = append(d.shown, ui.MarkupProbe)
	}
	if i, made := d.makers[fault.Echoes]; made {
		if d.shown = append(d.shown, fault.Echoes); fault.Oracle == oracle.Markup {
			d.makers[ui.MarkupProbe] = i
		}
	}
	return d
}

// typedBy returns the names that an action may give to data.
func typedBy(action ui.Action) (names []string) {
	texts := []string{action.Reply}
	if action.Verb == ui.Type {
		texts = append(texts, action.Text)
	} else if action.File != nil {
		texts = append(texts, action.File.Name)
	}
	for _, text := range texts {
		names = append(append(names, strings.ToLower(strings.TrimSpace(text))), input.Invented(text)...)
		if strings.Contains(text, ui.MarkupProbe) {
			names = append(names, ui.MarkupProbe)
		}
	}
	for _, field := range action.Fields {
		names = append(names, typedBy(field)...)
	}
	return names
}

// namedBy returns the names of the run's data by which an action picks out its target.
func (d *madeData) namedBy(action ui.Action) (names []string) {
	for _, field := range action.Fields {
		names = append(names, d.namedBy(field)...)
	}
	t := action.Target
	if action.Verb == ui.Open {
		t = &ui.Target{Locator: ui.Locator{Link: action.Text}}
	} else if t == nil {
		return names
	}
	texts := []string{t.Label, t.Context}
	if link, err := url.Parse(t.Link); err == nil {
		texts = append(texts, strings.Split(link.Path, "/")...)
		for _, values := range link.Query() {
			// A key may be wrapped, as in "[-250]".
			texts = append(texts, values[0], path.Base(values[0]), strings.Trim(values[0], `[]()"'`))
		}
	}
	for _, text := range texts {
		text = strings.ToLower(strings.TrimSpace(text))
		if _, made := d.makers[text]; made && input.Invented(text) == nil {
			names = append(names, text)
		}
	}
	return append(names, input.Invented(t.Label+" "+t.Context+" "+t.Link)...)
}

// madeBy returns the names that an action gives to data. It does not count one
// that another form was the first to save: typing that again searches for it.
func (d *madeData) madeBy(action ui.Action) []string {
	return slices.DeleteFunc(typedBy(action), func(name string) bool {
		i, known := d.makers[name]
		if !known || name == ui.MarkupProbe {
			return false
		}
		first := d.writes[i].Action
		return slices.Contains(typedBy(first), name) && first.Target != nil && action.Target != nil &&
			identity.Mask(first.Target.Label) != identity.Mask(action.Target.Label)
	})
}

// lacking returns the names of the data that steps use and do not make. With taken
// set, the steps' locations are those that they really led to, and count too.
func (d *madeData) lacking(steps []finding.Step, taken bool) (names []string) {
	own := map[string]bool{}
	need := func(used ...string) {
		for _, name := range used {
			if !own[name] && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	for _, step := range steps {
		need(d.namedBy(step.Action)...)
		for _, name := range d.madeBy(step.Action) {
			own[name] = true
		}
		if taken {
			need(input.Invented(step.Location)...)
		}
	}
	need(d.shown...)
	return names
}

// trace returns a trace by other steps, which lists the made-up words that they make and then use.
func (d *madeData) trace(base *finding.Trace, steps []finding.Step) *finding.Trace {
	trace := base.With(steps)
	trace.Makes, trace.Lacks = nil, nil
	var made []string
	for _, step := range steps {
		for _, name := range append(d.namedBy(step.Action), input.Invented(step.Location)...) {
			if slices.Contains(made, name) && !slices.Contains(trace.Makes, name) {
				trace.Makes = append(trace.Makes, name)
			}
		}
		made = append(made, input.Invented(strings.Join(d.madeBy(step.Action), " "))...)
	}
	return trace
}

// withMakers returns a way after some writes, given by their index, and after
// those that made what it or they lack.
func (d *madeData) withMakers(way []finding.Step, writes []int) []finding.Step {
	if d.history == nil {
		return way
	}
	parts, length := map[int][]finding.Step{}, 0
	var include func(i int)
	supply := func(steps []finding.Step) {
		for _, name := range d.lacking(steps, true) {
			if i, known := d.makers[name]; known {
				include(i)
			}
		}
	}
	include = func(i int) {
		if _, done := parts[i]; !done && length < maxPrelude {
			parts[i] = d.wayTo(d.writes[i].ID)
			length += len(parts[i])
			supply(parts[i])
		}
	}
	supply(way)
	for _, i := range writes {
		include(i)
	}
	var steps []finding.Step
	for _, i := range slices.Sorted(maps.Keys(parts)) {
		steps = join(steps, parts[i])
	}
	return join(steps, way)
}

// wayTo returns a short way to a write. What its own worker did just before is
// surer to reach the same record than the model's route.
func (d *madeData) wayTo(id finding.StepID) []finding.Step {
	trail := d.history.Trail(id)
	for _, way := range [][]finding.Step{shortcut(trail, 1), trail} {
		if way != nil && len(way) <= shortWay {
			return way
		}
	}
	return d.history.Shortest(id, 1)
}

const (
	// Each try takes about a second, and a finding's share of a run is a few.
	maxSelfContained = 6
	// A fault that needs a record's content most often needs its last few changes.
	latestWrites = 3
)

// selfContained returns ways that may show what best shows without the run's data:
// on data that was there from the start, or else after the steps that made it.
func (d *madeData) selfContained(best []finding.Step) [][]finding.Step {
	var original, made, filled [][]finding.Step
	for _, way := range append(shortcuts(append([][]finding.Step{best}, d.trails...)), best) {
		if d.lacking(way, true) == nil {
			original = append(original, way)
			continue
		}
		if other := d.onOriginalData(way); other != nil {
			original = append(original, other)
		}
		made, filled = append(made, d.withMakers(way, nil)), append(filled, d.withMakers(way, d.writesAt(way)))
	}
	var all [][]finding.Step
	for _, ways := range [][][]finding.Step{original, made, filled} {
		ways = slices.CompactFunc(byLength(ways), func(a, b []finding.Step) bool { return fingerprint(a) == fingerprint(b) })
		all = append(all, ways[:min(len(ways), maxSelfContained/3)]...)
	}
	return all
}

// onOriginalData returns a shortcut that begins on a page like its own whose address
// names none of the run's data, or nil if the workers' steps suggest none.
func (d *madeData) onOriginalData(way []finding.Step) []finding.Step {
	if d.shown != nil || len(way) < 2 || way[0].Verb != ui.Open {
		return nil
	}
	for _, step := range slices.Concat(d.first, slices.Concat(d.trails...)) {
		if input.Invented(step.Location) != nil || !reopens(step.Location) {
			continue
		}
		if at := withDataOf(way[0].Text, step.Location); at != "" && d.namedBy(opening(at).Action) == nil {
			return append([]finding.Step{opening(at)}, way[1:]...)
		}
	}
	return nil
}

// withDataOf returns the location of a page's route with the data that another names, or "".
func withDataOf(page, other string) string {
	route := identity.Route(page)
	if identity.Route(other) == route {
		return other
	}
	u, err := url.Parse(page)
	v, otherErr := url.Parse(other)
	if err != nil || otherErr != nil {
		return ""
	}
	for key, values := range v.Query() {
		changed, query := *u, u.Query()
		if query.Has(key) {
			query[key] = values
			if changed.RawQuery = query.Encode(); identity.Route(changed.String()) == route {
				*u = changed
			}
		}
	}
	return u.String()
}

// writesAt returns the latest writes to the data that a way names at its end.
func (d *madeData) writesAt(way []finding.Step) (writes []int) {
	if len(way) == 0 {
		return nil
	}
	words := input.Invented(way[len(way)-1].Location)
	for i := len(d.writes) - 1; i >= 0 && words != nil && len(writes) < latestWrites; i-- {
		at := strings.ToLower(d.writes[i].Location)
		if !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(at, word) }) {
			writes = append(writes, i)
		}
	}
	return writes
}
