package identity

import (
	"slices"
	"strconv"
	"strings"
)

// A RuleKind says how a learned rule changes identity.
type RuleKind string

// The kinds of rule. All but Split merge screens.
const (
	// Free masks Subject, a path segment such as "/wiki/*" or a parameter such as "?table".
	Free RuleKind = "free"
	// Rows treats the controls in the slot Subject as a collection's, which adds Fact.
	Rows RuleKind = "rows"
	// Data forgets the names of the controls in the slot Subject.
	Data RuleKind = "data"
	// Volatile drops the fact Subject.
	Volatile RuleKind = "volatile"
	// Panel drops the facts in the lines of Fact.
	Panel RuleKind = "panel"
	// Split divides the screen Subject by the spare fact Fact.
	Split RuleKind = "split"
)

// A Rule is something that a run has learned about identity.
type Rule struct {
	Kind RuleKind `json:"kind"`
	// Route confines a Rows, Data or Panel rule.
	Route   string `json:"route,omitempty"`
	Subject string `json:"subject"`
	// Generation counts the splits of one screen, or the Panel rules of one route.
	Generation int    `json:"generation,omitempty"`
	Fact       string `json:"fact,omitempty"`
}

// Key is equal for rules that compete: the first one stored wins.
func (r Rule) Key() string {
	return strings.Join([]string{string(r.Kind), r.Route, r.Subject, strconv.Itoa(r.Generation)}, "|")
}

// MaxSplits bounds a screen at four states.
const MaxSplits = 2

// A place is a slot or a fact on one route.
type place struct{ route, what string }

// Rules is a set of rules. What it makes of a reading does not depend on the
// order in which they were added.
type Rules struct {
	all            map[string]Rule
	free, volatile map[string]bool
	rows           map[place]string
	data           map[place]bool
	// dropped holds the facts of panels, and panels counts the rules of each route.
	dropped map[place]bool
	panels  map[string]int
	splits  map[string][MaxSplits]string
}

// NewRules returns an empty set.
func NewRules() *Rules {
	return &Rules{
		all: map[string]Rule{}, free: map[string]bool{}, volatile: map[string]bool{},
		rows: map[place]string{}, data: map[place]bool{}, splits: map[string][MaxSplits]string{},
		dropped: map[place]bool{}, panels: map[string]int{},
	}
}

// Has reports whether the rule, or one that competes with it, is in the set.
func (rs *Rules) Has(r Rule) bool {
	_, has := rs.all[r.Key()]
	return has
}

// All returns the rules, sorted by key.
func (rs *Rules) All() []Rule {
	var all []Rule
	for _, r := range rs.all {
		all = append(all, r)
	}
	slices.SortFunc(all, func(a, b Rule) int { return strings.Compare(a.Key(), b.Key()) })
	return all
}

// Add adds a rule, and reports whether it is new.
func (rs *Rules) Add(r Rule) bool {
	if rs.Has(r) {
		return false
	}
	rs.all[r.Key()] = r
	switch r.Kind {
	case Free:
		rs.free[r.Subject] = true
		rs.placeSlots()
	case Volatile:
		rs.volatile[r.Subject] = true
	case Rows, Data:
		rs.placeSlot(r)
	case Panel:
		rs.panels[r.Route]++
		for fact := range strings.SplitSeq(r.Fact, "\n") {
			rs.dropped[place{r.Route, fact}] = true
		}
	case Split:
		if facts := rs.splits[r.Subject]; r.Generation >= 0 && r.Generation < MaxSplits {
			facts[r.Generation] = r.Fact
			rs.splits[r.Subject] = facts
		}
	}
	return true
}

// placeSlots moves the rules about slots to what their routes have become, so
// that what was learned on one record's page holds on the pages of all.
func (rs *Rules) placeSlots() {
	clear(rs.rows)
	clear(rs.data)
	for _, r := range rs.all {
		rs.placeSlot(r)
	}
}

func (rs *Rules) placeSlot(r Rule) {
	at := place{rs.RouteOf(r), r.Subject}
	switch r.Kind {
	case Data:
		rs.data[at] = true
	case Rows:
		// Of two that have come to compete, the same one wins in any order.
		rs.rows[at] = max(rs.rows[at], r.Fact)
	}
}

// RouteOf returns the route to which a rule is confined.
func (rs *Rules) RouteOf(r Rule) string {
	if r.Kind == Rows || r.Kind == Data {
		return rs.Route(r.Route)
	}
	return r.Route
}

// A Screen is a reading under a set of rules.
type Screen struct {
	Route string
	// ID is the hash of Facts.
	ID    string
	Facts []string
	// State is the hash of Facts and Splits, the spare facts that divide the screen.
	State  string
	Splits []string
	// Names has the name of each control of the reading, as used in action classes.
	Names []string
}

// Route returns the route of a location's template under the rules.
func (rs *Rules) Route(template string) string {
	if !IsAddress(template) {
		return template
	}
	return parseTemplate(template).free(rs.free).route().String()
}

// Template returns a location's template with all that the rules have found to be data masked.
func (rs *Rules) Template(template string) string {
	if len(rs.free) == 0 {
		return template
	}
	return parseTemplate(template).free(rs.free).String()
}

// Screen applies the rules to a reading.
func (rs *Rules) Screen(r *Reading) *Screen {
	s := &Screen{Route: rs.Route(r.Location), Names: make([]string, len(r.Controls))}
	facts := append([]string{"route " + s.Route}, r.Facts...)
	for i := range r.Controls {
		var fact string
		if fact, s.Names[i] = rs.name(s.Route, &r.Controls[i]); fact != "" && !r.Controls[i].Hidden {
			facts = append(facts, fact)
		}
		if sends := r.Controls[i].Sends; sends != "" {
			s.Names[i] += " to " + rs.Route(sends)
		}
	}
	s.Facts = slices.DeleteFunc(sorted(facts), func(fact string) bool { return rs.volatile[fact] || rs.dropped[place{s.Route, fact}] })
	s.ID = Hash(s.Facts)
	s.State = s.ID
	for _, fact := range rs.splits[s.ID] {
		if _, holds := slices.BinarySearch(r.Spare, fact); holds {
			s.Splits = append(s.Splits, fact)
			s.State = Hash(append([]string{s.ID}, s.Splits...))
		}
	}
	return s
}

// name returns what a control adds to the screen key, and its name in action classes.
func (rs *Rules) name(route string, c *Control) (fact, name string) {
	name = c.Name
	if c.Linked {
		name = rs.Template(name)
	}
	at := place{route, c.Slot}
	scope := c.Scope
	if !c.Fixed && rs.data[at] {
		if !c.Field {
			return "some " + c.Slot, c.Slot
		}
		// The steps of a wizard differ in their fields, so only the name of a field's dialog or form can be data.
		scope, _, _ = strings.Cut(scope, ":")
	}
	name = strings.TrimSpace(scope + " " + c.Role + " " + name)
	if c.Row {
		return "", name
	}
	if rows, learned := rs.rows[at]; learned && !c.Fixed {
		if c.labelled() || c.Linked && !strings.Contains(name, masked) {
			name = c.Scope + " " + c.Role + " " + c.Slot
		}
		return rows, name
	}
	switch twinned := name + ` "` + c.Twin + `"`; {
	case c.Twin == "" || c.Linked && !strings.Contains(name, masked):
		return name, name
	case c.Linked:
		// A trail of recent pages is a menu too, so its labels stay out of the key.
		return name, twinned
	default:
		return twinned, twinned
	}
}

// Splits returns how many times a screen has been divided.
func (rs *Rules) Splits(screen string) int {
	facts := rs.splits[screen]
	if first := slices.Index(facts[:], ""); first >= 0 {
		return first
	}
	return MaxSplits
}
