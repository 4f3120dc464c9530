package diff

import (
	"maps"
	"slices"
	"strings"

	"github.com/rummage-test/rummage/internal/identity"
)

// A matcher finds each screen's counterpart, and what has changed between the two.
//
// Two runs of one app see different parts of it, so a screen that only one has seen
// proves nothing. Proof is one action on one screen that firmly leads to one place
// in the old run and to another in the new.
type matcher struct {
	before, after *side
	// queue holds the old screens that have a twin, in the order of their finding it.
	queue []*screen
	// removed and added hold the controls that were proved to be so on some screen.
	removed, added map[string]bool
	rerouted       [][2]*move
	compared       int
}

func match(before, after *side) *matcher {
	m := &matcher{before: before, after: after, removed: map[string]bool{}, added: map[string]bool{}}
	m.pair(before.origin, after.origin)
	for _, s := range before.sorted() {
		if twin := after.screens[s.id]; twin != nil {
			m.pair(s, twin)
		}
	}
	for i := 0; i < len(m.queue); i++ {
		s := m.queue[i]
		for _, was := range s.moves {
			if is := after.counterpart(was); is != nil {
				m.compare(was, is)
			}
		}
		if i == len(m.queue)-1 {
			m.pairLookalikes()
		}
	}
	for _, s := range m.queue {
		s.buryMissing()
		s.twin.buryMissing()
	}
	return m
}

func (s *side) sorted() []*screen {
	return slices.SortedFunc(maps.Values(s.screens), func(a, b *screen) int { return strings.Compare(a.kind+a.id, b.kind+b.id) })
}

// counterpart returns this side's move that is the same as one of the other side, or nil.
func (s *side) counterpart(other *move) *move {
	return s.moves[moveKey{other.from.twin, other.class, other.instance}]
}

func (m *matcher) pair(was, is *screen) {
	was.twin, is.twin, m.queue = is, was, append(m.queue, was)
}

func (m *matcher) compare(was, is *move) {
	start := was.from == m.before.origin
	if !start {
		m.compared++
	}
	if slices.ContainsFunc(was.outcomes, func(s *screen) bool { return slices.Contains(is.outcomes, s.twin) }) || !start && (!was.firm() || !is.firm() || !fair(was, is)) {
		return
	}
	// Only a run's first start is sure to be untouched by that run.
	x, y := m.before.first, m.after.first
	if !start {
		x, y = was.outcomes[0], is.outcomes[0]
	}
	clean := was.clean && is.clean && !was.valued
	switch {
	case x.kind == y.kind:
		if x.twin == nil && y.twin == nil && x.data == y.data {
			m.compareScreens(x, y, clean)
		} else if clean && x.twin != nil && y.twin != nil && x.data == y.data && unlike(x, y) {
			m.reroute(was, is)
		}
	case x.route == y.route:
		// A dialog, tab or step of one route may depend on what was done before.
		if clean {
			m.reroute(was, is)
		}
	case !m.after.leads[[3]string{is.from.route, is.class, x.route}] && !m.before.leads[[3]string{was.from.route, was.class, y.route}]:
		m.reroute(was, is)
	}
}

// unlike reports whether two screens of one kind share under half of their
// controls, and so are different places and not one place with different data.
func unlike(x, y *screen) bool {
	onlyX, onlyY := identity.Difference(x.controls, y.controls)
	return 2*len(onlyX) > len(x.controls) && 2*len(onlyY) > len(y.controls)
}

func (m *matcher) reroute(was, is *move) {
	was.dead, is.dead, m.rerouted = true, true, append(m.rerouted, [2]*move{was, is})
}

// compareScreens pairs two screens if each control that only one has is proved to be missing from the other app.
func (m *matcher) compareScreens(x, y *screen, clean bool) {
	removed, added := identity.Difference(x.controls, y.controls)
	unproved := func(own, other *side, known map[string]bool) func(string) bool {
		return func(control string) bool {
			has := func(s *screen) bool { return s.has(control) }
			lacks := func(s *screen) bool { return s.data == x.data && !s.has(control) }
			return !known[control] && (slices.ContainsFunc(other.byKind[x.kind], has) || !clean && slices.ContainsFunc(own.byKind[x.kind], lacks))
		}
	}
	if slices.ContainsFunc(removed, unproved(m.before, m.after, m.removed)) || slices.ContainsFunc(added, unproved(m.after, m.before, m.added)) {
		return
	}
	for _, control := range removed {
		m.removed[control] = true
	}
	for _, control := range added {
		m.added[control] = true
	}
	m.pair(x, y)
}

// pairLookalikes pairs the screens that differ only in what has changed elsewhere, such as a menu.
func (m *matcher) pairLookalikes() {
	essence := func(s *screen, changed map[string]bool) string {
		return s.kind + s.data + strings.Join(slices.DeleteFunc(slices.Clone(s.controls), func(c string) bool { return changed[c] }), "\n")
	}
	single := map[string]*screen{}
	for _, s := range m.after.sorted() {
		if s.twin == nil {
			single[essence(s, m.added)] = s
		}
	}
	for _, s := range m.before.sorted() {
		if twin := single[essence(s, m.removed)]; s.twin == nil && twin != nil && twin.twin == nil {
			m.pair(s, twin)
		}
	}
}

// buryMissing marks the moves on the controls that a screen's twin lacks.
func (s *screen) buryMissing() {
	missing, _ := identity.Difference(s.controls, s.twin.controls)
	for _, m := range s.moves {
		m.dead = m.dead || slices.ContainsFunc(missing, m.offeredBy)
	}
}

// alone divides the screens that have no twin. Those that only dead moves lead to
// are missing from the other app, and the other run may just not have reached the rest.
func (s *side) alone(other *side) (missing, unreached []*screen) {
	all, paired := s.sorted(), []*screen{s.origin}
	for _, one := range all {
		if one.twin != nil {
			paired = append(paired, one)
		}
	}
	known, alive := reach(paired, true), reach(paired, false)
	for _, one := range all {
		// A screen like one that the other run has is there still, with other data.
		like := func(o *screen) bool { return o.twin == nil && !unlike(one, o) || o.twin != nil && o.data != one.data }
		switch {
		case one.twin != nil:
		case known[one] && !alive[one] && !slices.ContainsFunc(other.byKind[one.kind], like):
			missing = append(missing, one)
		default:
			unreached = append(unreached, one)
		}
	}
	return missing, unreached
}

// reach returns the screens to which moves lead from the given ones, with or without the dead moves.
func reach(from []*screen, dead bool) map[*screen]bool {
	reached, queue := map[*screen]bool{}, slices.Clone(from)
	for i := 0; i < len(queue); i++ {
		for _, m := range queue[i].moves {
			for _, to := range m.outcomes {
				if !reached[to] && (dead || !m.dead) {
					reached[to], queue = true, append(queue, to)
				}
			}
		}
	}
	return reached
}
