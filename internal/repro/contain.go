package repro

import (
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/rummage-test/rummage/internal/finding"
	"github.com/rummage-test/rummage/internal/identity"
	"github.com/rummage-test/rummage/internal/input"
	"github.com/rummage-test/rummage/ui"
)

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
			if _, known := d.waysTo[i]; !known {
				d.waysTo[i] = d.wayTo(d.writes[i].ID)
			}
			parts[i] = d.waysTo[i]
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
		original = append(original, d.withoutData(way, way)...)
		made, filled = append(made, d.withMakers(way, nil)), append(filled, d.withMakers(way, d.writesAt(way)))
	}
	var all [][]finding.Step
	for _, ways := range [][][]finding.Step{original, made, filled} {
		ways = slices.CompactFunc(byLength(ways), func(a, b []finding.Step) bool { return fingerprint(a) == fingerprint(b) })
		all = append(all, ways[:min(len(ways), maxSelfContained/3)]...)
	}
	return all
}

// withoutData returns what may stand for a way, and for its shortcut, and needs none of the run's data.
func (d *madeData) withoutData(way, short []finding.Step) [][]finding.Step {
	return slices.DeleteFunc([][]finding.Step{d.withOtherWords(way), d.onOriginalData(short)}, func(other []finding.Step) bool { return other == nil })
}

// withOtherWords returns a way that types words which name nothing in place of the
// run's, or nil if it then still lacks data. A fault of a search seldom needs a match.
func (d *madeData) withOtherWords(way []finding.Step) []finding.Step {
	other := renaming{}
	for _, word := range input.Invented(strings.Join(d.lacking(way, true), " ")) {
		for digits := 111; digits <= 119 && other[word] == ""; digits++ {
			name := strings.TrimRight(word, "123456789") + strconv.Itoa(digits)
			if _, made := d.makers[name]; !made {
				other[word] = name
			}
		}
	}
	if way = other.steps(way); d.lacking(way, true) != nil {
		return nil
	}
	return way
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
