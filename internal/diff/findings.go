package diff

import (
	"slices"

	"github.com/rummage-test/rummage/internal/finding"
	"github.com/rummage-test/rummage/internal/model"
)

// Three tries with and three without a fault are chance once in 64 times at worst.
const enoughTries = 3

// own divides the findings that the other run lacks: its app is proved not to have
// some, and it may just not have met the rest. Missing are the screens that its app lacks.
func (s *side) own(other *side, missing []*screen) (proved, open []finding.Finding) {
	ways := s.Log.Model().Ways()
	for _, f := range s.Findings {
		switch {
		case other.finding(f.ID):
		// One that no replay showed may fail to show again, and a late one may come later.
		case f.Status == finding.Reproduced && !f.Trace.Fault.Late && (other.rechecked[f.ID] || s.lackedBy(other, &f, missing, ways)):
			proved = append(proved, f)
		default:
			open = append(open, f)
		}
	}
	return proved, open
}

// lackedBy reports whether the other run took a move at which the fault always
// shows, or its app has none of those moves.
func (s *side) lackedBy(other *side, f *finding.Finding, missing []*screen, ways map[string][]model.Past) bool {
	moves, direct, tries := map[*move]bool{}, false, 0
	for _, id := range f.Sightings {
		if m := s.sighted[model.StepID(id)]; m != nil && !moves[m] {
			moves[m], tries = true, tries+m.tries
			// A fault that needs more than the way to it depends on something that no screen shows.
			past, _ := s.Log.Model().Past(model.StepID(id))
			direct = direct || f.Trace.Len() <= len(ways[past.From])
		}
	}
	gone := len(moves) > 0
	for m := range moves {
		gone = gone && (m.dead || slices.Contains(missing, m.from))
		if same := other.counterpart(m); same != nil && f.Count >= tries && (direct && !m.valued && same.clean || min(tries, same.tries) >= enoughTries) {
			return true
		}
	}
	return gone
}
