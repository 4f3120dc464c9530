package identity

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"github.com/rummage-test/rummage/ui"
)

// A Noted observation carries what the worker knew and the driver did not. It is
// what a run stores, so that the run can be folded without its config.
type Noted struct {
	*ui.Observation
	// Previous is the screen before this one, where the settings ask for it.
	Previous string `json:"previous,omitempty"`
	// Filtered gives, by widget index, the reason why a widget is left alone.
	Filtered map[int]string `json:"filtered,omitempty"`
	// Destructive lists the widgets that seem to delete something.
	Destructive []int `json:"destructive,omitempty"`
	// Custom names the config's actions that apply here.
	Custom []string `json:"custom,omitempty"`
	// Forced is set if the one custom action must come before any other.
	Forced bool `json:"forced,omitempty"`
}

// LeaveAlone filters a widget, unless there is a reason already.
func (n *Noted) LeaveAlone(widget int, reason string) {
	if n.Filtered == nil {
		n.Filtered = map[int]string{}
	}
	n.Filtered[widget] = cmp.Or(n.Filtered[widget], reason)
}

// A Reading is all that identity makes of an observation without learned rules.
type Reading struct {
	// Location is the location's template.
	Location string
	// Facts are the parts of the screen key other than the route and the controls.
	Facts []string
	// Controls has one entry for each widget.
	Controls    []Control
	Collections []Collection
	// Spare facts stay out of the key unless a Split rule asks for one.
	Spare []string
}

// Read reduces an observation to what is stable about it.
func Read(obs Noted, settings Settings) *Reading {
	r := &Reading{Controls: make([]Control, len(obs.Widgets))}
	for i := range obs.Widgets {
		r.Controls[i] = newControl(&obs.Widgets[i], obs.Observation)
		settings.apply(&obs.Widgets[i], &r.Controls[i])
	}
	if obs.Previous != "" && settings.NeedsPrevious(obs.Observation) {
		r.Facts = append(r.Facts, "after "+obs.Previous)
	}
	if settings.Manual() {
		return r
	}
	r.Location = Mask(obs.Location)
	if IsAddress(obs.Location) {
		r.Location = parseTemplate(obs.Location).String()
	}
	r.readLists(obs.Observation)
	hideHelpers(obs.Observation, r.Controls)
	nameTwins(obs.Observation, r.Controls)
	r.readPage(obs.Observation)
	r.readErrors(obs.Observation)
	for i := range obs.Widgets {
		r.readWidget(obs.Observation, i)
	}
	r.Facts, r.Spare = sorted(r.Facts), sorted(r.Spare)
	return r
}

func (r *Reading) readLists(obs *ui.Observation) {
	if len(obs.Lists) == 0 {
		return
	}
	chosen := slices.Clone(r.Controls)
	facts, spare, collections := markRows(obs, r.Controls)
	r.Facts, r.Spare = append(r.Facts, facts...), append(r.Spare, spare...)
	for i, c := range chosen {
		if c.Fixed {
			r.Controls[i] = c
		}
	}
	slices.SortFunc(collections, func(a, b Collection) int { return strings.Compare(a.Slot+a.Fact, b.Slot+b.Fact) })
	r.Collections = slices.Compact(collections)
}

func (r *Reading) readPage(obs *ui.Observation) {
	if obs.Layer != "" {
		r.Facts = append(r.Facts, "layer "+obs.Layer)
	}
	if obs.Status >= 400 {
		r.Facts = append(r.Facts, fmt.Sprintf("status %dxx", obs.Status/100))
	}
	if obs.Step != "" {
		r.Facts = append(r.Facts, "step "+strings.ToLower(obs.Step))
	}
	for _, heading := range obs.Headings {
		r.Spare = append(r.Spare, "heading "+Mask(heading))
	}
}

// readErrors adds a fact for each form that shows an error. A form goes by its
// first control, since its own name is often generated.
func (r *Reading) readErrors(obs *ui.Observation) {
	named := map[int]bool{}
	for i := range obs.Widgets {
		if form := obs.Widgets[i].Form; form > 0 && form <= len(obs.Forms) && obs.Forms[form-1].Rejected && !named[form] && !r.Controls[i].Hidden {
			named[form] = true
			r.Facts = append(r.Facts, "error in the form of "+r.Controls[i].Name)
		}
	}
}

func (r *Reading) readWidget(obs *ui.Observation, i int) {
	w, c := &obs.Widgets[i], &r.Controls[i]
	if c.Hidden {
		// Where closing a dialog leads depends on the form behind it.
		if w.Obstacle == ui.Covered && c.Field && !c.Row {
			r.Spare = append(r.Spare, "behind "+c.Role+" "+c.Name)
		}
		return
	}
	name := c.Role + " " + c.Name
	if w.Selected && w.Role == "tab" {
		r.Facts = append(r.Facts, "selected "+name)
	}
	for _, mark := range []struct {
		word string
		on   bool
	}{
		{"checked ", w.Checked}, {"selected ", w.Selected && w.Role != "tab" && !c.Row}, {"expanded ", w.Expanded},
		{"disabled ", w.Obstacle == ui.Disabled}, {"filled ", w.Value != "" && !c.Row},
	} {
		if mark.on {
			r.Spare = append(r.Spare, mark.word+name)
		}
	}
}

func sorted(facts []string) []string {
	slices.Sort(facts)
	return slices.Compact(facts)
}

// Hash returns the id of a screen or state with the given facts. Twelve hex digits
// keep a collision among 100,000 states under one in 50,000.
func Hash(facts []string) string {
	sum := sha256.Sum256([]byte(strings.Join(facts, "\x00")))
	return hex.EncodeToString(sum[:6])
}
