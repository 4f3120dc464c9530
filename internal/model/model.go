// Package model folds a run's log into a graph of states. The graph depends on
// the set of records and not on their order, so every process gets the same one.
package model

import (
	"maps"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/rummage-test/rummage/internal/identity"
	"github.com/rummage-test/rummage/ui"
)

// A Model is a folded log. It is safe for concurrent use.
type Model struct {
	mu       sync.RWMutex
	settings identity.Settings
	rules    *identity.Rules
	views    viewTable
	// steps holds each worker's steps by sequence number, nil where one is still to come.
	steps      map[int][]*step
	amendments map[StepID]Amendment
	actions    int
	graph      graph
	evidence   evidence
}

// step is a Step with its observations looked up, and its amendment applied.
type step struct {
	Step
	from, to, toward *observation
	kind             kindID
}

// New returns an empty model.
func New(settings identity.Settings) *Model {
	rules := identity.NewRules()
	return &Model{
		settings: settings, rules: rules, views: newViewTable(),
		steps: map[int][]*step{}, amendments: map[StepID]Amendment{},
		graph: newGraph(rules), evidence: newEvidence(),
	}
}

// Has reports whether the model knows an observation.
func (m *Model) Has(hash string) bool {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return m.views.observations[hash] != nil
}

// Missing returns, sorted, the hashes of the observations that records name and the model does not know.
func (m *Model) Missing(steps []Step, amendments []Amendment) []string {
	m.mu.RLock()
	defer m.mu.RUnlock()
	missing, known := map[string]bool{}, m.views.finder()
	need := func(hash string) {
		if hash != "" && known.find(&hash) == nil {
			missing[hash] = true
		}
	}
	for i := range steps {
		need(steps[i].Toward)
		need(steps[i].From)
		need(steps[i].To)
	}
	for _, a := range amendments {
		need(a.To)
	}
	return slices.Sorted(maps.Keys(missing))
}

// Observe makes an observation known. It adds no state until a step names it.
func (m *Model) Observe(hash string, obs identity.Noted) { m.addDraft(hash, newDraft(obs, m.settings)) }

// ObserveAll is Observe for many observations, on all cores. Read fills in the one
// with a hash, and is called concurrently.
func (m *Model) ObserveAll(hashes []string, read func(hash string, into *identity.Noted) error) error {
	drafts := make([]*draft, len(hashes))
	var group errgroup.Group
	cores := runtime.GOMAXPROCS(0)
	for core := range cores {
		group.Go(func() error {
			// A draft keeps no widget, so the next observation can use their memory.
			var widgets []ui.Widget
			for i := core; i < len(hashes); i += cores {
				obs := identity.Noted{Observation: &ui.Observation{Widgets: widgets[:0]}}
				if err := read(hashes[i], &obs); err != nil {
					return err
				}
				drafts[i], widgets = newDraft(obs, m.settings), obs.Widgets
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	for i, hash := range hashes {
		m.addDraft(hash, drafts[i])
	}
	return nil
}

func (m *Model) addDraft(hash string, d *draft) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if o, fresh := m.views.add(hash, d); fresh {
		m.graph.resolve(o.view, d.reading)
	}
}

// Add folds steps whose observations are known. A step counts once.
func (m *Model) Add(steps ...Step) {
	m.mu.Lock()
	defer m.mu.Unlock()
	kept, added, known := make([]step, len(steps)), make([]*step, 0, len(steps)), m.views.finder()
	for i := range steps {
		if m.step(steps[i].StepID) != nil {
			continue
		}
		s := &kept[i]
		s.Step, s.kind = steps[i], m.graph.kind(steps[i].Verb, steps[i].Variant)
		if a, amended := m.amendments[s.StepID]; amended {
			s.To = a.To
		}
		s.from, s.to, s.toward = known.find(&s.From), known.find(&s.To), known.find(&s.Toward)
		own := m.steps[s.Worker]
		own = append(own, make([]*step, max(0, s.Seq+1-len(own)))...)
		own[s.Seq], m.steps[s.Worker] = s, own
		if s.Performed() {
			m.actions++
		}
		added = append(added, s)
	}
	m.graph.fold(added...)
}

// Amend corrects where a step led, whether or not the step has arrived.
func (m *Model) Amend(a Amendment) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if old, has := m.amendments[a.StepID]; has && old.Generation >= a.Generation {
		return
	}
	m.amendments[a.StepID] = a
	if s := m.step(a.StepID); s != nil {
		m.graph.unfold(s)
		s.To, s.to = a.To, m.views.observations[a.To]
		m.graph.fold(s)
	}
}

// AddRules adds learned rules, and folds the steps again under them. An identity
// that the user chose takes no rules.
func (m *Model) AddRules(rules ...identity.Rule) {
	m.mu.Lock()
	defer m.mu.Unlock()
	rules = slices.DeleteFunc(slices.Clone(rules), func(r identity.Rule) bool { return m.settings.Manual() || !m.rules.Add(r) })
	if len(rules) == 0 {
		return
	}
	// Evidence is kept by route, and a rule may change routes.
	clear(m.evidence.checked)
	m.unfoldAll()
	for i, r := range rules {
		rules[i].Route = m.rules.RouteOf(r)
	}
	for _, v := range m.views.all {
		if slices.ContainsFunc(rules, v.affectedBy) {
			m.graph.resolve(v, v.wholeReading())
		}
	}
	m.graph.fold(slices.Collect(m.allSteps)...)
}

// unfoldAll takes every step out of the graph.
func (m *Model) unfoldAll() {
	m.graph.clear()
	for _, v := range m.views.all {
		v.refs = 0
	}
}

func (m *Model) step(id StepID) *step {
	if own := m.steps[id.Worker]; id.Seq >= 0 && id.Seq < len(own) {
		return own[id.Seq]
	}
	return nil
}

func (m *Model) allSteps(yield func(*step) bool) {
	for _, worker := range slices.Sorted(maps.Keys(m.steps)) {
		for _, s := range m.steps[worker] {
			if s != nil && !yield(s) {
				return
			}
		}
	}
}

// Size is a model in figures.
type Size struct {
	// Actions counts all workers' actions, in all processes.
	Actions int
	// Transitions counts each outcome of each action in each state once. Back and
	// Reload belong to the browser, and are not counted.
	States, Transitions, Unvisited int
}

// Size returns the model's figures.
func (m *Model) Size() Size {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return Size{m.actions, m.graph.live, m.graph.transitions, m.graph.unvisited}
}

// Rules returns the learned rules.
func (m *Model) Rules() []identity.Rule {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return m.rules.All()
}
