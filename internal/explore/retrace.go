package explore

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/rummage-test/rummage/extend"
	"github.com/rummage-test/rummage/internal/finding"
	"github.com/rummage-test/rummage/internal/identity"
	"github.com/rummage-test/rummage/internal/input"
	"github.com/rummage-test/rummage/internal/model"
	"github.com/rummage-test/rummage/internal/offer"
	"github.com/rummage-test/rummage/internal/store"
	"github.com/rummage-test/rummage/ui"
)

// A recheck record says that the trace of an earlier run's finding was followed to its end.
const kindRecheck = "recheck"

// A script is a way through the app that was taken before. It begins with a Restart.
type script struct {
	// finding is the id of the one that it leads to, if any.
	finding string
	cues    []cue
	// repeated is set for the second go at a script.
	repeated bool
}

type cue struct {
	action ui.Action
	// variant and state are those of the earlier step and its outcome, where they are known.
	variant, state string
}

// A Legacy is what workers check before they explore. It is safe for concurrent use.
type Legacy struct {
	mu      sync.Mutex
	scripts []script
}

// Inherit gives the run what an earlier one has learned about identity and about
// forms. It returns that run's findings and then its transitions, for Config.Legacy.
func (r *Run) Inherit(ctx context.Context, old *Run, findings []finding.Finding) (*Legacy, error) {
	if err := r.propose(ctx, old.model.Rules()); err != nil {
		return nil, err
	}
	for _, recipe := range old.recipes {
		r.addRecipe(recipe)
	}
	legacy := &Legacy{}
	// A trace that was never shrunk may be thousands of steps long.
	for _, f := range slices.SortedStableFunc(slices.Values(findings), func(a, b finding.Finding) int { return a.Trace.Len() - b.Trace.Len() }) {
		s := script{finding: f.ID, cues: []cue{{action: restart.action}}}
		for _, step := range f.Trace.Steps {
			s.cues = append(s.cues, cue{action: step.Action})
		}
		legacy.scripts = append(legacy.scripts, s)
	}
	for _, tour := range old.model.Tours() {
		legacy.scripts = append(legacy.scripts, scriptOf(old.model, tour))
	}
	return legacy, r.finish(ctx)
}

func scriptOf(m *model.Model, way []model.Past) (s script) {
	for _, past := range way {
		s.cues = append(s.cues, cue{past.Action, m.Variant(past.ID), past.To})
	}
	return s
}

// maxRecalled is the longest path that one state is worth, at about two seconds.
const maxRecalled = 40

// recallPath takes the path that first led to a state as the worker's script, once
// routes there have failed. The state may need data that only those very steps
// made, in an instance of the app that another worker has.
func (w *worker) recallPath() {
	if w.habits.lost == nil {
		return
	}
	if trail := w.model.Trail(*w.habits.lost); len(trail) <= maxRecalled && w.retracing.cues == nil && w.SequenceActions == 0 {
		w.retracing = retracing{script: scriptOf(w.model, trail)}
		w.retracing.repeated = true
	}
	w.habits.lost = nil
}

// Rechecked returns the ids of the earlier run's findings whose traces this run followed.
func (r *Run) Rechecked(ctx context.Context) (map[string]bool, error) {
	ids := map[string]bool{}
	for reader := r.store.Follow(kindRecheck); ; {
		records, err := reader.Next(ctx)
		if err != nil || len(records) == 0 {
			return ids, err
		}
		for _, record := range records {
			ids[record.Key] = true
		}
	}
}

func (l *Legacy) take() (s script) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.scripts) > 0 {
		s, l.scripts = l.scripts[0], l.scripts[1:]
	}
	return s
}

func (l *Legacy) repeat(s script) {
	l.mu.Lock()
	defer l.mu.Unlock()
	s.repeated = true
	l.scripts = slices.Insert(l.scripts, 0, s)
}

// A retracing is a worker's place in its script.
type retracing struct {
	script
	next int
	// given is set while the next cue is being performed, as the step with the number seq.
	given bool
	seq   int
	// broken is set once a cue could not be followed, and strayed once one led elsewhere.
	broken, strayed bool
}

// retrace returns the next move of the legacy, if there is one to make now.
func (w *worker) retrace() (move, bool) {
	for r := &w.retracing; ; r.next, r.broken = r.next+1, true {
		if w.reviewCue(); r.next >= len(r.cues) {
			if w.endScript(); r.cues == nil {
				break
			}
		}
		if w.here.noted.Forced && r.next > 0 {
			break
		}
		if m, found := w.moveFor(r.cues[r.next]); found {
			w.abandon()
			r.given, r.seq = true, w.steps
			return m, true
		}
	}
	return move{}, false
}

// reviewCue goes on to the next cue if the last was performed.
func (w *worker) reviewCue() {
	r := &w.retracing
	if !r.given {
		return
	}
	switch r.given = false; {
	case w.here.hash == "" || w.steps > r.seq+1:
		r.next, r.broken = len(r.cues), true
	case w.steps > r.seq:
		past, _ := w.model.Past(w.last.StepID)
		expected := r.cues[r.next].state
		r.strayed = r.strayed || expected != "" && expected != past.To
		r.next, r.broken = r.next+1, r.broken || w.last.Missed || w.last.Astray
	}
}

// endScript takes the next script. One that strayed is done twice, since one
// outcome cannot tell a change from chance.
func (w *worker) endScript() {
	r := &w.retracing
	if r.finding != "" && !r.broken {
		w.store.Append(store.Record{Kind: kindRecheck, Key: r.finding, Body: []byte("{}")})
	}
	if r.strayed && !r.repeated {
		w.Legacy.repeat(r.script)
	}
	*r = retracing{script: w.Legacy.take()}
}

// moveFor finds a cue among the offers, so that what this run's config filters stays untouched.
func (w *worker) moveFor(c cue) (m move, found bool) {
	if c.action.Verb == ui.Restart {
		return restart, true
	}
	if w.here.hash == "" {
		return m, false
	}
	action, err := identity.Bind(w.here.Observation, c.action)
	filtered := func(t *ui.Target) bool { return t != nil && w.here.noted.Filtered[t.Index] != "" }
	if err != nil || filtered(action.To) {
		return m, false
	}
	action.Fields = slices.DeleteFunc(action.Fields, func(field ui.Action) bool { return filtered(field.Target) })
	m = move{action: action, offer: offer.Offer{Widget: offer.NoWidget, Verb: action.Verb}}
	if action.Target != nil {
		m.offer.Widget = action.Target.Index
	}
	w.model.At(w.here.hash, func(p model.Place) {
		if m.pair.State, m.pair.Class = p.State, extend.Jump; action.Verb == ui.Open {
			// An address is opened only if a link to it would be followed.
			found = w.Guide.Filter(&ui.Observation{Widgets: []ui.Widget{{Locator: ui.Locator{Role: "link", Link: action.Text}}}}, 0) == ""
			return
		}
		best := -1
		for class, offers := range w.menu(p, offer.List(w.here.noted)).byClass {
			for _, o := range offers {
				if score := c.likeness(o, w.here.Observation); o.Widget == m.offer.Widget && o.Verb == action.Verb && (score > best || score == best && class < m.pair.Class) {
					best, m.offer, m.pair.Class, m.first, found = score, o, class, p.Graph.Class(class).Tries == 0, true
				}
			}
		}
	})
	return m, found
}

// likeness ranks the offers of one widget and verb. A finding's trace has values and no variants.
func (c cue) likeness(o offer.Offer, obs *ui.Observation) int {
	variant, dismisses := strings.CutSuffix(o.Variant, offer.Dismissed)
	a := &c.action
	chosen := func(option ui.Option) bool { return option.Value == a.Text && identity.Mask(option.Label) == variant }
	switch {
	case c.variant != "" && c.variant == o.Variant:
		return 3
	case dismisses != a.Dismiss:
		return 0
	case o.Verb == ui.Select && obs.Widgets[o.Widget].Input != nil && slices.ContainsFunc(obs.Widgets[o.Widget].Input.Options, chosen),
		(o.Verb == ui.Press || o.Verb == ui.Slide) && variant == a.Text,
		(o.Verb == ui.Submit || o.Verb == ui.Type) && a.Wrong != strings.HasPrefix(variant, input.Valid):
		return 2
	}
	return 1
}
