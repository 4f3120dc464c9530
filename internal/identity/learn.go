package identity

import (
	"maps"
	"slices"
	"strings"
)

// A Sample is a reading with its screen under the current rules.
type Sample struct {
	*Reading
	Screen *Screen
}

// slots gives the names of the key's controls in each slot.
func (s Sample) slots() map[string][]string {
	slots := map[string][]string{}
	for i, c := range s.Controls {
		if !c.Hidden && !c.Row && !c.Fixed {
			name, _, _ := strings.Cut(s.Screen.Names[i], " to /")
			slots[c.Slot] = append(slots[c.Slot], name)
		}
	}
	for slot, names := range slots {
		slots[slot] = sorted(names)
	}
	return slots
}

// alike reports whether two screens are one layout: four fifths of their slots are shared.
func alike(a, b map[string][]string) bool {
	shared := 0
	for slot := range a {
		if b[slot] != nil {
			shared++
		}
	}
	return shared*5 >= max(len(a), len(b))*4
}

// Generalise looks at the screens that one action has led to, the newest first.
// Where they are one layout, what differs between them is data, and it returns
// the rules that say so. Only a row or a form leads to the page of a record, so
// only then (record) may a part of the location be data.
func (rs *Rules) Generalise(newest Sample, earlier []Sample, record bool) []Rule {
	slots := newest.slots()
	var sameRoute []map[string][]string
	for _, other := range earlier {
		otherSlots := other.slots()
		if !alike(slots, otherSlots) {
			continue
		}
		if variable := rs.differingVariable(newest.Location, other.Location); record && variable != "" && sameNames(newest, other, variable) {
			return []Rule{{Kind: Free, Subject: variable}}
		}
		if other.Screen.Route == newest.Screen.Route && slices.Equal(other.Facts, newest.Facts) {
			sameRoute = append(sameRoute, otherSlots)
		}
	}
	var rules []Rule
	for _, slot := range slices.Sorted(maps.Keys(slots)) {
		if keepsChanging(slot, slots, sameRoute) {
			rules = append(rules, Rule{Kind: Data, Route: newest.Screen.Route, Subject: slot})
		}
	}
	return rules
}

// keepsChanging reports whether a slot has held three sets of names, none within
// another. Two could be a toggle, and a growing set is a menu that unlocks.
func keepsChanging(slot string, newest map[string][]string, earlier []map[string][]string) bool {
	sets := [][]string{newest[slot]}
	for _, other := range earlier {
		names := other[slot]
		if names != nil && !slices.ContainsFunc(sets, func(s []string) bool { return within(s, names) || within(names, s) }) {
			sets = append(sets, names)
		}
	}
	return len(sets) >= 3
}

func within(part, whole []string) bool {
	return !slices.ContainsFunc(part, func(name string) bool { return !slices.Contains(whole, name) })
}

// differingVariable returns the one variable in which two locations differ, if that is all.
func (rs *Rules) differingVariable(a, b string) string {
	if !IsAddress(a) || !IsAddress(b) {
		return ""
	}
	first, second := parseTemplate(a).free(rs.free), parseTemplate(b).free(rs.free)
	if first.String() == second.String() {
		return ""
	}
	for _, v := range append(first.variables(), second.variables()...) {
		if only := map[string]bool{v.key: true}; first.free(only).String() == second.free(only).String() {
			return v.key
		}
	}
	return ""
}

// sameNames reports whether two screens have the same controls once a variable is
// masked, but for two: a title and a button may well bear the record's name.
func sameNames(a, b Sample, variable string) bool {
	trial := NewRules()
	trial.Add(Rule{Kind: Free, Subject: variable})
	first, second := trial.Screen(a.Reading).Facts, trial.Screen(b.Reading).Facts
	onlyFirst, onlySecond := Difference(first, second)
	differing := max(len(onlyFirst), len(onlySecond))
	return differing <= 2 && differing*2 < len(first) || differing*5 < len(first)
}

// Difference returns the facts that only a has, and those that only b has. Both are sorted.
func Difference(a, b []string) (onlyA, onlyB []string) {
	missing := func(from, in []string) []string {
		return slices.DeleteFunc(slices.Clone(from), func(fact string) bool {
			_, found := slices.BinarySearch(in, fact)
			return found
		})
	}
	return missing(a, b), missing(b, a)
}

// Renamed returns the slots that have as many names as before, but other ones.
func Renamed(before, after Sample) []string {
	var renamed []string
	old := before.slots()
	for slot, names := range after.slots() {
		if len(names) == len(old[slot]) && !slices.Equal(names, old[slot]) {
			renamed = append(renamed, slot)
		}
	}
	return sorted(renamed)
}

// MayPass reports whether a fact could be volatile. A list that empties or a form
// whose error clears has changed for real, even if another worker did it.
func MayPass(fact string) bool {
	return !strings.HasPrefix(fact, "rows in ") && !strings.HasPrefix(fact, "error")
}

// minEcho keeps a typed "0" or "no" from matching labels by chance.
const minEcho = 4

// Echoes returns Data rules for the controls that have come to be named by text
// that was just typed or chosen.
func Echoes(before, after Sample, typed []string) []Rule {
	var rules []Rule
	for i, c := range after.Controls {
		if !c.labelled() || c.Row || c.Field || c.Hidden || slices.Contains(before.Screen.Names, after.Screen.Names[i]) {
			continue
		}
		if slices.ContainsFunc(typed, func(text string) bool {
			text = Mask(text)
			return len(text) >= minEcho && !strings.ContainsAny(text, "#*") && strings.Contains(" "+strings.Trim(c.Name, `"`)+" ", " "+text+" ")
		}) {
			rules = append(rules, Rule{Kind: Data, Route: after.Screen.Route, Subject: c.Slot})
		}
	}
	return rules
}

// minSightings is how often each outcome must be seen before a fact explains it.
const minSightings = 2

// Separator returns a spare fact that holds in all of one group and none of the other.
func Separator(a, b []*Reading) string {
	if len(a) < minSightings || len(b) < minSightings {
		return ""
	}
	holds := func(fact string) func(*Reading) bool {
		return func(r *Reading) bool { return slices.Contains(r.Spare, fact) }
	}
	for _, groups := range [][2][]*Reading{{a, b}, {b, a}} {
		for _, fact := range groups[0][0].Spare {
			has := holds(fact)
			if !slices.ContainsFunc(groups[1], has) && !slices.ContainsFunc(groups[0], func(r *Reading) bool { return !has(r) }) {
				return fact
			}
		}
	}
	return ""
}
