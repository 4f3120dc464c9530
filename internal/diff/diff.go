// Package diff tells what has changed in an app between two runs, and keeps that
// apart from what one of the runs merely did not reach.
package diff

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/rummage-test/rummage/internal/explore"
	"github.com/rummage-test/rummage/internal/finding"
	"github.com/rummage-test/rummage/internal/identity"
	"github.com/rummage-test/rummage/internal/store"
)

// A Run is one of the two to compare. Both must be folded under the same identity settings.
type Run struct {
	// Name is what the reader knows it by.
	Name     string
	Store    *store.Store
	Log      *explore.Run
	Findings []finding.Finding
}

// A Diff is what has changed, and what could not be told.
type Diff struct {
	Old, New Run
	// Changes and Doubts have no empty section.
	Changes, Doubts []Section
	// Screens counts those that both runs saw, and Actions those that both took there.
	Screens, Actions int
}

// A Tone says whether something came, went or changed.
type Tone string

// The tones.
const (
	Added   Tone = "added"
	Removed Tone = "removed"
	Changed Tone = "changed"
	Unknown Tone = "unknown"
)

// A Section lists differences of one kind.
type Section struct {
	Title string
	Tone  Tone
	Items []Item
}

// An Item is one difference. Its title and its lines' texts come from the app.
type Item struct {
	Title string
	Lines []Line
	// Before and After are keys of screenshots in the old and the new run's store, or empty.
	Before, After string
}

// A Line is one fact about an item.
type Line struct {
	Tone        Tone
	Label, Text string
}

// Count returns the number of changes.
func (d *Diff) Count() (n int) {
	for _, s := range d.Changes {
		n += len(s.Items)
	}
	return n
}

// Compare returns the differences. It folds each run's model again, under the rules of both.
func Compare(ctx context.Context, old, recent Run) (*Diff, error) {
	shareRules(old.Log, recent.Log)
	before, err := newSide(ctx, old)
	if err != nil {
		return nil, err
	}
	after, err := newSide(ctx, recent)
	if err != nil {
		return nil, err
	}
	m := match(before, after)
	removed, unreached := before.alone(after)
	added, unseen := after.alone(before)
	fixed, unchecked := before.own(after, removed)
	introduced, untried := after.own(before, added)
	t := teller{m}
	empty := func(s Section) bool { return len(s.Items) == 0 }
	d := &Diff{Old: old, New: recent, Screens: len(m.queue) - 1, Actions: m.compared}
	d.Changes = slices.DeleteFunc([]Section{
		{"New findings", Removed, t.findings(after, introduced)}, {"Fixed findings", Added, t.findings(before, fixed)},
		{"Screens added", Added, t.screens(after, added)}, {"Screens removed", Removed, t.screens(before, removed)},
		{"Screens changed", Changed, t.changes()}, {"Transitions that now lead elsewhere", Changed, t.reroutes()},
	}, empty)
	d.Doubts = slices.DeleteFunc([]Section{
		{"Findings that the old run may only have missed", Unknown, t.findings(after, untried)},
		{"Old findings not reached this time", Unknown, t.findings(before, unchecked)},
		{"Screens not reached this time", Unknown, t.screens(before, unreached)},
		{"Screens that the old run did not reach", Unknown, t.screens(after, unseen)},
	}, empty)
	return d, nil
}

// A teller puts differences into words.
type teller struct{ *matcher }

// pictured returns an item with a picture on one side.
func (t *teller) pictured(s *side, title, key string) Item {
	if s == t.before {
		return Item{Title: title, Before: key}
	}
	return Item{Title: title, After: key}
}

func (t *teller) screens(s *side, screens []*screen) (items []Item) {
	for _, one := range screens {
		items = append(items, t.pictured(s, one.name, s.Log.PictureKey(one.observations)))
	}
	return items
}

func (t *teller) findings(s *side, findings []finding.Finding) (items []Item) {
	for _, f := range findings {
		item := t.pictured(s, f.Message, "")
		if n := len(f.Pictures); n > 0 {
			item = t.pictured(s, f.Message, f.Pictures[n-1])
		}
		item.Lines = []Line{{Unknown, "at", fmt.Sprintf("%s; %s; id %s", f.Location, f.Reliability(), f.ID)}}
		items = append(items, item)
	}
	return items
}

// changes lists the screens whose controls differ. One change on many screens is one item.
func (t *teller) changes() (items []Item) {
	index := map[string]int{}
	for _, was := range t.queue {
		lines := controlLines(identity.Difference(was.controls, was.twin.controls))
		if len(lines) == 0 {
			continue
		}
		name, same := was.twin.name, fmt.Sprint(lines)
		if at, known := index[same]; known {
			items[at].Lines = append(items[at].Lines, Line{Unknown, "also on", name})
			continue
		}
		index[same] = len(items)
		items = append(items, Item{name, lines, t.before.Log.PictureKey(was.observations), t.after.Log.PictureKey(was.twin.observations)})
	}
	return items
}

// controlLines takes the only control of its scope and role that went, and the only one that came, for one.
func controlLines(removed, added []string) (lines []Line) {
	like := func(control string, among []string) []string {
		return slices.DeleteFunc(slices.Clone(among), func(other string) bool { return role(other) != role(control) })
	}
	for _, control := range removed {
		if successors := like(control, added); len(successors) == 1 && len(like(control, removed)) == 1 {
			lines = append(lines, Line{Changed, "changed", control + " → " + successors[0]})
		} else {
			lines = append(lines, Line{Removed, "removed", control})
		}
	}
	for _, control := range added {
		if len(like(control, added)) != 1 || len(like(control, removed)) != 1 {
			lines = append(lines, Line{Added, "added", control})
		}
	}
	return lines
}

// role returns a control's fact up to its name.
func role(control string) string {
	if at := strings.IndexAny(control, `"@$#/?`); at >= 0 {
		return control[:at]
	}
	return control
}

// reroutes lists the transitions that lead elsewhere. One action on many screens is one item.
func (t *teller) reroutes() (items []Item) {
	index := map[[3]string]int{}
	for _, moves := range t.rerouted {
		was, is := moves[0].outcomes[0], moves[1].outcomes[0]
		from, same := moves[1].from.name, [3]string{moves[1].class, was.id, is.id}
		if at, known := index[same]; known {
			items[at].Lines = append(items[at].Lines, Line{Unknown, "also on", from})
			continue
		}
		index[same] = len(items)
		past, _ := t.after.Log.Model().Past(moves[1].sample)
		lines := []Line{{Unknown, "on", from}, {Removed, "led to", was.name}, {Added, "leads to", is.name}}
		items = append(items, Item{finding.Say(past.Action), lines, t.before.Log.PictureKey(was.observations), t.after.Log.PictureKey(is.observations)})
	}
	return items
}
