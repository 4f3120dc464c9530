package diff

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/rummage-test/rummage/internal/explore"
	"github.com/rummage-test/rummage/internal/finding"
	"github.com/rummage-test/rummage/internal/identity"
	"github.com/rummage-test/rummage/internal/model"
	"github.com/rummage-test/rummage/ui"
)

// A side is what one run has shown of its app. It is told in screens and not in
// states, since what divides a screen is learned by chance.
type side struct {
	Run
	screens map[string]*screen
	// byKind holds the screens of each kind.
	byKind map[string][]*screen
	moves  map[moveKey]*move
	// leads holds the routes to which each class has led from each route.
	leads map[[3]string]bool
	// sighted gives the moves at which findings were seen.
	sighted   map[model.StepID]*move
	rechecked map[string]bool
	// origin stands before the start, and first is where the run began.
	origin, first *screen
}

type screen struct {
	id, route, name string
	// kind is the route with the dialog, tab and wizard step. data is what its lists and forms hold.
	kind, data string
	// controls are the other facts, sorted.
	controls     []string
	observations []string
	moves        []*move
	// twin is its counterpart in the other run, if it has one.
	twin *screen
}

type moveKey struct {
	from            *screen
	class, instance string
}

// A move is one action on one widget of one screen, however often it was taken.
type move struct {
	moveKey
	control  string
	sample   model.StepID
	outcomes []*screen
	tries    int
	// valued is set if it enters values, which differ from try to try.
	valued bool
	// values holds each set of values that it entered.
	values map[string]bool
	// clean is set if it was once taken with nothing but links and such since a Restart.
	clean bool
	// dead is set if the other run's app lacks it, or has it lead elsewhere.
	dead bool
}

func newSide(ctx context.Context, run Run) (_ *side, err error) {
	s := &side{
		Run: run, screens: map[string]*screen{}, byKind: map[string][]*screen{}, moves: map[moveKey]*move{},
		leads: map[[3]string]bool{}, sighted: map[model.StepID]*move{}, origin: &screen{name: "the start"},
	}
	for _, f := range run.Findings {
		for _, id := range f.Sightings {
			s.sighted[model.StepID(id)] = nil
		}
	}
	seen, clean := map[string]bool{}, false
	see := func(of *identity.Screen, hash string) {
		if of != nil && !seen[hash] {
			seen[hash] = true
			s.screen(of).observations = append(s.screen(of).observations, hash)
		}
	}
	for m := range run.Log.Model().Moves {
		step := m.Step
		clean = clean || step.Verb == ui.Restart
		see(m.From, step.From)
		see(m.To, step.To)
		if !step.Missed && !step.Astray && step.Verb != ui.Back && step.Verb != ui.Open {
			s.add(m, clean)
		}
		// A button may change what the client holds, and show nothing of it.
		moved := m.To != nil && (m.From == nil || m.From.ID != m.To.ID)
		clean = clean && !step.Wrote && !takesValues(step.Verb) && (moved || step.Missed || step.Verb == ui.Open || step.Verb == ui.Reload)
	}
	if s.first == nil {
		return nil, fmt.Errorf("the run in %s never saw its app, so there is nothing to compare", run.Name)
	}
	if s.rechecked, err = run.Log.Rechecked(ctx); err != nil {
		return nil, err
	}
	return s, s.nameScreens(ctx)
}

// nameScreens calls each screen by its route and caption, and adds its id where those are not enough.
func (s *side) nameScreens(ctx context.Context) error {
	screens, uses := s.sorted(), map[string]int{}
	hashes := make([]string, len(screens))
	for i, one := range screens {
		hashes[i] = one.observations[0]
	}
	captions, err := s.Log.Captions(ctx, hashes)
	for i, caption := range captions {
		one := screens[i]
		if one.name = one.route; caption.Title != one.route {
			one.name += " (" + caption.Title + ")"
		}
		one.name = strings.TrimSpace(one.name + " " + caption.Layer)
		uses[one.name]++
	}
	for _, one := range screens {
		if uses[one.name] > 1 {
			one.name += " " + one.id[:shortID]
		}
	}
	return err
}

// shortID is how much of an id the report's map shows.
const shortID = 4

func takesValues(verb ui.Verb) bool {
	return verb == ui.Submit || verb == ui.Type || verb == ui.Upload || verb == ui.Drag
}

// valuesOf returns what a step entered, as one text.
func valuesOf(step *model.Step) string {
	var action ui.Action
	_ = json.Unmarshal(step.Action, &action) // A damaged action entered nothing.
	var values []string
	for _, field := range append(action.Fields, action) {
		if values = append(values, field.Text); field.File != nil {
			values = append(values, field.File.Name)
		}
	}
	return strings.Join(values, "\x00")
}

func (s *side) add(m model.Move, clean bool) {
	key := moveKey{s.origin, m.Class, m.Instance}
	if m.From != nil {
		key.from = s.screen(m.From)
	}
	own := s.moves[key]
	if own == nil {
		own = &move{moveKey: key, control: m.Control, sample: m.Step.StepID, valued: takesValues(m.Step.Verb), values: map[string]bool{}}
		s.moves[key], key.from.moves = own, append(key.from.moves, own)
	}
	if own.tries++; own.valued {
		own.values[valuesOf(m.Step)] = true
	}
	own.clean = own.clean || clean
	if _, wanted := s.sighted[m.Step.StepID]; wanted {
		s.sighted[m.Step.StepID] = own
	}
	if m.To == nil {
		return
	}
	to := s.screen(m.To)
	if s.leads[[3]string{key.from.route, key.class, to.route}] = true; !slices.Contains(own.outcomes, to) {
		own.outcomes = append(own.outcomes, to)
	}
	if s.first == nil {
		s.first = to
	}
}

// The starts of the facts that say which screen of a route it is, and of those that come and go with data.
var (
	kindFacts = []string{"route ", "layer ", "step ", "selected ", "after "}
	dataFacts = []string{"rows in ", "some ", "error"}
)

func (s *side) screen(of *identity.Screen) *screen {
	if known := s.screens[of.ID]; known != nil {
		return known
	}
	made := &screen{id: of.ID, route: of.Route}
	for _, fact := range of.Facts {
		starts := func(start string) bool { return strings.HasPrefix(fact, start) }
		switch {
		case slices.ContainsFunc(kindFacts, starts):
			made.kind += fact + "\n"
		case slices.ContainsFunc(dataFacts, starts):
			made.data += fact + "\n"
		default:
			made.controls = append(made.controls, fact)
		}
	}
	s.screens[made.id], s.byKind[made.kind] = made, append(s.byKind[made.kind], made)
	return made
}

func (s *screen) has(control string) bool {
	_, found := slices.BinarySearch(s.controls, control)
	return found
}

// offeredBy reports whether a fact is that of the move's control. A class may add the control's label to it.
func (m *move) offeredBy(fact string) bool {
	return m.control == fact || strings.HasPrefix(m.control, fact+` "`)
}

// firm reports whether a move's only outcome is more than chance.
func (m *move) firm() bool {
	return len(m.outcomes) == 1 && (m.tries > 1 || m.clean && !m.valued)
}

// fair reports whether the values that two runs entered cannot explain a difference
// in outcome: they were the same once, or each run tried enough different ones.
func fair(was, is *move) bool {
	for values := range was.values {
		if is.values[values] {
			return true
		}
	}
	return !was.valued || min(len(was.values), len(is.values)) >= enoughTries
}

func (s *side) finding(id string) bool {
	return slices.ContainsFunc(s.Findings, func(f finding.Finding) bool { return f.ID == id })
}

// shareRules folds two runs under the merges that either has learned.
func shareRules(a, b *explore.Run) {
	merges := slices.DeleteFunc(append(a.Model().Rules(), b.Model().Rules()...), func(r identity.Rule) bool { return r.Kind == identity.Split })
	a.Model().AddRules(merges...)
	b.Model().AddRules(merges...)
}
