package repro

import (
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
	// waysTo holds the ways to writes that have been worked out, by their index.
	waysTo map[int][]finding.Step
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
	d := &madeData{makers: map[string]int{}, waysTo: map[int][]finding.Step{}}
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
