package identity

import (
	"slices"
	"strings"

	"github.com/rummage-test/rummage/ui"
)

// A Collection is a slot whose controls are the rows of a list of data.
type Collection struct {
	Slot string
	// Fact is what the list adds to the screen key while it has rows.
	Fact string
}

// minSlugRows is how many links under one prefix make a list of records, where
// nothing else says so. Three could as well be the sections of a settings page.
const minSlugRows = 4

// rowRoles are those of controls that are themselves the rows of their list.
var rowRoles = set("option treeitem gridcell row")

// maxMenuOptions is the longest pop-up of a scripted select that is a menu of choices, and no list of records.
const maxMenuOptions = 12

// list gathers the controls of one ui.List.
type list struct {
	*ui.List
	members []int
	// repeats counts, for each control name, the rows that have it.
	repeats map[string]int
	// slots counts the controls in each slot.
	slots map[string]int
	menu  bool
	data  bool
	// hidden is set if the controls in the rows are.
	hidden bool
}

// markRows finds the lists of data and marks their controls as rows. It returns
// the facts that the lists add to the key, and those that they add to the spare facts.
func markRows(obs *ui.Observation, controls []Control) (facts, spare []string, collections []Collection) {
	lists := gatherLists(obs, controls)
	for i := range lists {
		lists[i].data = lists[i].holdsData(obs, controls)
	}
	markWrappers(lists, controls)
	for i := range lists {
		l := &lists[i]
		outer := outermostData(lists, i)
		for _, m := range l.members {
			controls[m].Listed = !l.menu
			// A table of fields may end in its form's button, which is no row's.
			if outer != nil && (!obs.Widgets[m].Submits || l.slots[controls[m].Slot] > 1) {
				collections = append(collections, Collection{controls[m].Slot, outer.fact()})
				l.makeRow(&controls[m])
			}
		}
		if (outer == nil || outer == l) && l.counts(obs) {
			facts = append(facts, l.fact())
			spare = append(spare, l.fact()+": "+bucket(l.Rows))
		}
	}
	return facts, spare, collections
}

func gatherLists(obs *ui.Observation, controls []Control) []list {
	lists := make([]list, len(obs.Lists))
	for i := range lists {
		kind, _ := splitScope(obs.Lists[i].Scope)
		lists[i] = list{List: &obs.Lists[i], repeats: map[string]int{}, slots: map[string]int{}, menu: menuScopes[kind]}
	}
	type cell struct {
		list, row int
		name      string
	}
	seen := map[cell]bool{}
	for i := range obs.Widgets {
		w := &obs.Widgets[i]
		if w.List == 0 || w.List > len(lists) || menuRoles[w.Role] && lists[w.List-1].Kind != "table" {
			continue
		}
		if len(lists[w.List-1].members) == 0 {
			lists[w.List-1].hidden = controls[i].Hidden
		}
		lists[w.List-1].members = append(lists[w.List-1].members, i)
		lists[w.List-1].slots[controls[i].Slot]++
		// Save and Cancel may share a field name, but then each is all of its row.
		if controls[i].Twin != "" && w.Context == w.Label && !controls[i].Linked {
			continue
		}
		if at := (cell{w.List, w.Row, controls[i].Name}); !seen[at] {
			seen[at] = true
			lists[w.List-1].repeats[at.name]++
		}
	}
	return lists
}

// holdsData tells records from a menu or a layout: records repeat their controls.
func (l *list) holdsData(obs *ui.Observation, controls []Control) bool {
	if l.menu || len(l.members) == 0 {
		return false
	}
	repeated, links := 0, map[string][]int{}
	for _, m := range l.members {
		c := &controls[m]
		if rowRoles[c.Role] {
			return c.Role != "option" || obs.Layer != "menu" || l.Rows > maxMenuOptions
		}
		if rows := l.repeats[c.Name]; rows >= 2 && rows*2 >= l.Rows {
			repeated++
		} else if cut := strings.LastIndexAny(c.Name, "/="); c.Linked && cut > 0 && !routesBy(c.Name[:cut]) {
			links[c.Name[:cut]] = append(links[c.Name[:cut]], obs.Widgets[m].Row)
		}
	}
	for _, rows := range links {
		if n := len(slices.Compact(rows)); n >= minSlugRows && n >= l.Rows || n >= 2 && n*2 >= l.Rows && l.Kind == "table" {
			repeated += n
		}
	}
	// The rows of a layout may share a control by chance, but few of their controls.
	return repeated*3 > len(l.members) && repeated*2 >= l.Rows
}

// minWrappedRows is how many like parts are records. Two could be the halves of a page.
const minWrappedRows = 3

// markWrappers finds the lists of data whose rows are laid out with further lists,
// and so have no controls of their own. Nearly every row has a control of one name.
func markWrappers(lists []list, controls []Control) {
	type named struct {
		list int
		name string
	}
	rows := map[named]map[int]bool{}
	for i := range lists {
		// A list comes after the one around it.
		for inner, at := &lists[i], i; inner.List.List > 0 && inner.List.List <= at; inner = &lists[at] {
			at = inner.List.List - 1
			outer := &lists[at]
			if outer.menu || len(outer.members) > 0 || outer.Rows < minWrappedRows {
				continue
			}
			for _, m := range lists[i].members {
				key := named{at, controls[m].Name}
				if rows[key] == nil {
					rows[key] = map[int]bool{}
				}
				rows[key][inner.Row] = true
				if len(rows[key])*4 >= outer.Rows*3 {
					outer.data, outer.hidden = true, controls[m].Hidden
				}
			}
		}
	}
}

// routesBy reports whether a template that was cut before a value ends in a routing key.
func routesBy(prefix string) bool {
	at := strings.LastIndexAny(prefix, "?&")
	return at >= 0 && routingKeys[prefix[at+1:]]
}

// outermostData returns the outermost list of data that is the i-th list or holds it.
func outermostData(lists []list, i int) *list {
	var found *list
	for range lists {
		if i < 0 || i >= len(lists) {
			break
		}
		if lists[i].data {
			found = &lists[i]
		}
		i = lists[i].List.List - 1
	}
	return found
}

// makeRow names a row's control by its slot, unless all rows call it the same.
func (l *list) makeRow(c *Control) {
	c.Row, c.Twin = true, ""
	if l.data && (l.repeats[c.Name] < 2 || rowRoles[c.Role]) && (c.labelled() || c.Linked) {
		c.Name, c.Linked = c.Slot, false
	}
}

// counts reports whether it matters to the screen that the list has rows. A
// plain list without controls is prose.
func (l *list) counts(obs *ui.Observation) bool {
	if l.Rows == 0 || l.menu {
		return false
	}
	if len(l.members) > 0 || l.data {
		return !l.hidden && (l.data || l.Kind == "table")
	}
	kind, _ := splitScope(l.Scope)
	if obs.Layer != "" && kind != "dialog" || passingScopes[kind] {
		return false
	}
	return l.Kind == "table" || l.Kind == "list" && stableID(l.ID)+stableClasses(l.Class) != ""
}

func (l *list) fact() string {
	kind, _ := splitScope(l.Scope)
	name := l.Path
	if id := stableID(l.ID); id != "" {
		name += "#" + id
	} else if classes := stableClasses(l.Class); classes != "" {
		name += "." + classes
	}
	return "rows in " + strings.TrimSpace(kind+" "+name)
}

func bucket(rows int) string {
	switch {
	case rows == 1:
		return "one"
	case rows < 5:
		return "a few"
	}
	return "many"
}
