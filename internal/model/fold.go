package model

import (
	"slices"
	"strings"
	"time"

	"github.com/rummage-test/rummage/extend"
	"github.com/rummage-test/rummage/internal/identity"
	"github.com/rummage-test/rummage/internal/offer"
	"github.com/rummage-test/rummage/ui"
)

// fold adds steps to the graph. Their arrivals count in the order given. The rest
// goes state by state, which in a large model is faster: each state's
// actions and classes are then read from memory once.
func (g *graph) fold(steps ...*step) {
	order := make([]uint64, len(steps))
	for i, s := range steps {
		g.refer(s.from, 1)
		if g.refer(s.to, 1); s.from != nil && s.to != nil && s.to.view.refs == 1 {
			g.noteOpener(s, g.stepClass(s))
		}
		arrive(s, 1)
		if order[i] = uint64(i); s.from != nil {
			order[i] |= uint64(s.from.view.state.number) << 32
		}
	}
	slices.Sort(order)
	for _, key := range order {
		g.depart(steps[uint32(key)], 1)
	}
}

// unfold takes a step out of the graph again.
func (g *graph) unfold(s *step) {
	arrive(s, -1)
	g.depart(s, -1)
	g.refer(s.from, -1)
	g.refer(s.to, -1)
}

// depart counts a step for its class and its pair, or discounts it when n is -1.
func (g *graph) depart(s *step, n int) {
	id := g.stepClass(s)
	g.count(g.classes[id], s, n)
	if s.from != nil && id != extend.Restart && id != extend.Jump {
		g.foldPair(s, id, n)
	}
}

func (g *graph) stepClass(s *step) extend.ClassID {
	v, control := (*view)(nil), int32(offer.NoWidget)
	if s.from != nil && s.Widget >= 0 && s.Widget < len(s.from.controls) {
		v, control = s.from.view, s.from.controls[s.Widget]
	}
	if variant, dismissed := strings.CutSuffix(s.Variant, offer.Dismissed); dismissed && s.Verb != offer.Custom {
		return g.dismissal(g.classOf(v, control, g.kind(s.Verb, variant), extend.Class{}))
	}
	return g.classOf(v, control, s.kind, extend.Class{})
}

func (g *graph) count(c *class, s *step, n int) {
	if s.Missed {
		c.Misses += n
		return
	}
	c.Tries += n
	c.Took += time.Duration(n) * s.took()
	gain := float32(n*s.Gain) / 100
	if s.First {
		for _, t := range []*extend.Tally{c.Kind, c.Neighbours, c.Siblings} {
			t.Tried, t.Gain, t.Took = t.Tried+n, t.Gain+gain, t.Took+time.Duration(n)*s.took()
		}
	} else {
		c.Gain += gain
	}
	for _, part := range c.parts() {
		part.Tries += n
	}
	switch {
	case s.to == nil:
		c.harms += 2 * n
	case s.Astray:
		c.harms += n
	}
	// One crash or freeze is enough, as each costs seconds.
	c.Harmful = c.harms >= 2 && c.harms*2 > c.Tries
	if s.Wrote {
		c.Writes += n
		c.predict()
	}
}

// A location that has never been jumped to is trusted as if four in five of two jumps had arrived.
const priorJumps, priorJumpHits = 2, 1.6

func arrive(s *step, n int) {
	if s.to == nil || s.Missed {
		return
	}
	to := s.to.view.state
	to.visits += n
	if n > 0 && (to.first == nil || s.At < to.first.At && s.Worker != to.first.Worker) {
		to.first = s
	}
	if s.Verb == ui.Restart {
		to.starts += n
	}
	if !s.to.layered && !s.Unlinkable && identity.IsAddress(s.to.location) && (s.from == nil || s.from.location != s.to.location) {
		s.to.view.entrance, to.entrance = s.to, s.to
		if !s.to.invented {
			to.original = s.to
		}
		to.addressed += n
		to.weighJumps()
		if s.Verb == ui.Click || s.Verb == ui.Open {
			to.loads, to.loading = to.loads+n, to.loading+time.Duration(n)*s.took()
			to.LoadTime = to.loading / time.Duration(max(1, to.loads))
		}
	}
	if s.toward != nil {
		aim := s.toward.view.state
		aim.jumps += n
		if aim == to {
			aim.jumpHits += n
		} else if aim.original == s.toward {
			aim.original = nil
		}
		aim.weighJumps()
	}
}

func (s *state) weighJumps() {
	if s.JumpChance = 0; s.addressed > 0 {
		s.JumpChance = (float32(s.jumpHits) + priorJumpHits) / float32(s.jumps+priorJumps)
	}
}

// refer counts one end of a step, which brings its view into the model or takes it out.
func (g *graph) refer(o *observation, n int) {
	if o == nil {
		return
	}
	v, s := o.view, o.view.state
	v.refs += n
	switch {
	case n > 0 && v.refs == 1:
		if s.views = append(s.views, v); len(s.views) == 1 {
			s.makeRoom(len(v.offers))
			g.live++
			g.kin.route(v.state.screen.Route).States++
		}
		g.offerView(v)
	case v.refs == 0:
		if s.views = slices.DeleteFunc(s.views, func(other *view) bool { return other == v }); len(s.views) == 0 {
			g.live--
			g.kin.route(v.state.screen.Route).States--
		}
		g.offerAfresh(s)
	}
}

// makeRoom prepares a state for its first view's actions.
func (s *state) makeRoom(actions int) {
	if s.index == nil {
		s.index = make(map[extend.ClassID]int32, actions)
		s.Actions, s.pairs = make([]extend.Action, 0, actions), make([]pair, 0, actions)
	}
}

// noteOpener remembers which class has brought a new view's actions into view.
func (g *graph) noteOpener(s *step, opener extend.ClassID) {
	v := s.to.view
	before := make(map[extend.ClassID]bool, len(s.from.view.classes))
	for _, id := range s.from.view.classes {
		before[id] = true
	}
	for _, id := range v.classes {
		if at, listed := v.state.index[id]; listed && !before[id] && v.state.Actions[at].Opener == extend.Restart {
			v.state.Actions[at].Opener = opener
		}
	}
}

func (g *graph) offerView(v *view) {
	for i, o := range v.offers {
		if o.filtered == "" {
			g.offer(v.state, v.classes[i], o.variety, v.least(o), v)
		}
	}
}

func (g *graph) offer(s *state, id extend.ClassID, variety, least int32, v *view) {
	g.change(s, id, func(a *extend.Action, p *pair) {
		if a.Variety == 0 {
			g.classes[id].offered(1)
		}
		a.Variety, a.Least, p.view = max(a.Variety, variety), max(a.Least, least), v
	})
}

// offerAfresh withdraws a state's offers, and makes again those that still have a reason.
func (g *graph) offerAfresh(s *state) {
	for i := range s.Actions {
		g.change(s, s.Actions[i].Class, func(a *extend.Action, _ *pair) {
			if a.Variety > 0 {
				g.classes[a.Class].offered(-1)
			}
			a.Variety, a.Least = 0, 0
		})
	}
	for _, v := range s.views {
		g.offerView(v)
	}
	for i, p := range s.pairs {
		if p.asked > 0 {
			g.offer(s, g.dismissal(s.Actions[i].Class), 1, 1, p.view)
		}
	}
}

// change edits a state's action of a class, and keeps the counts of unvisited actions.
func (g *graph) change(s *state, id extend.ClassID, edit func(*extend.Action, *pair)) {
	at, has := s.index[id]
	if !has {
		at = int32(len(s.Actions))
		s.index[id] = at
		s.Actions, s.pairs = append(s.Actions, extend.Action{Class: id, To: extend.NoState}), append(s.pairs, pair{})
	}
	a := &s.Actions[at]
	before := a.Unvisited()
	edit(a, &s.pairs[at])
	if after := a.Unvisited(); after != before {
		n := 1
		if before {
			n = -1
		}
		s.Unvisited += n
		g.unvisited += n
	}
}

func (g *graph) foldPair(s *step, id extend.ClassID, n int) {
	from := s.from.view.state
	g.change(from, id, func(a *extend.Action, p *pair) {
		if s.Missed {
			a.Misses += int32(n)
			return
		}
		a.Tries += int32(n)
		if s.Asked {
			p.asked += n
		}
		if s.to != nil && !s.Astray && s.Verb != ui.Back {
			g.foldEdge(s, a, p, n)
		}
	})
	switch {
	case s.Missed:
	case s.Asked && n > 0:
		g.offer(from, g.dismissal(id), 1, 1, s.from.view)
	case s.Asked:
		g.offerAfresh(from)
	}
}

func (g *graph) foldEdge(s *step, a *extend.Action, p *pair, n int) {
	to := s.to.view.state.number
	at := slices.IndexFunc(a.Edges, func(e extend.Edge) bool { return e.To == to })
	if at < 0 {
		at = len(a.Edges)
		a.Edges, p.samples = append(a.Edges, extend.Edge{To: to}), append(p.samples, s)
		g.countEdge(s, a.Class, 1)
	}
	if a.Edges[at].Count += int32(n); a.Edges[at].Count == 0 {
		a.Edges, p.samples = slices.Delete(a.Edges, at, at+1), slices.Delete(p.samples, at, at+1)
		g.countEdge(s, a.Class, -1)
	}
	a.To = extend.NoState
	var most int32
	for _, e := range a.Edges {
		if e.Count > most {
			a.To, most = e.To, e.Count
		}
	}
}

func (g *graph) countEdge(s *step, id extend.ClassID, n int) {
	c, from, to := g.classes[id], s.from.view.state, s.to.view.state
	if c.Verb != ui.Reload {
		g.transitions += n
	}
	c.outcomes.add(to.number, n)
	c.edges += n
	if from == to {
		c.loops += n
	}
	c.predict()
}

// predict trusts a link after two screens and anything else after three. One
// other outcome withdraws the prediction, and a write is never predicted.
func (c *class) predict() {
	c.Predicted, c.Likely = extend.NoState, c.likely()
	if c.Writes > 0 || c.edges < 2 || c.edges < 3 && !c.Link {
		return
	}
	if c.loops == c.edges {
		c.Predicted = extend.Stay
	} else {
		c.Predicted = c.outcomes.only()
	}
}

// likely returns the state in which at least half of a click's edges end.
func (c *class) likely() extend.StateID {
	if c.Verb != ui.Click || c.Writes > 0 || c.loops == c.edges {
		return extend.NoState
	}
	return c.outcomes.halfOf(c.edges)
}
