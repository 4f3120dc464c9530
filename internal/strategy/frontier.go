package strategy

import (
	"slices"

	"github.com/rummage-test/rummage/extend"
	"github.com/rummage-test/rummage/internal/route"
	"github.com/rummage-test/rummage/ui"
)

// frontier goes for the action with the most expected novelty per second,
// counting the time that it takes to get there.
type frontier struct {
	seeker
	worth
	// target is the one that the previous turn set out for.
	target *extend.Pair
	// rest counts the turns until the next search of the whole graph.
	rest int
	absences
}

const (
	// randomShare of the steps on new ground are taken at random, which finds what
	// depends on the order of actions. Once nothing is new, idleRandomShare are.
	randomShare     = 0.03
	idleRandomShare = 0.4
	// maxBurst is how often an add or a delete is repeated at once. Small limits
	// and off-by-one faults lie below it.
	maxBurst = 7
	// lookahead is how many actions a turn weighs, which takes under 1 ms even if none is in the cache.
	lookahead = 8000
	// maxJumps is how many states a turn considers jumping to.
	maxJumps = 300
	// loyalty keeps a worker from turning between two equal targets.
	loyalty = 1.3
	// restTurns spaces out the searches that have found nothing.
	restTurns = 25
)

func newFrontier() extend.Strategy {
	f := &frontier{absences: absences{counts: map[extend.ClassID]int{}}}
	f.changers, f.clicked = map[extend.ClassID]bool{}, map[extend.ClassID]int{}
	f.avoid = f.absent
	return f
}

func (f *frontier) Next(t *extend.Turn) extend.Choice {
	f.note(t)
	f.check(t)
	if f.bursts(t) {
		return extend.Choice{Class: t.Last.Class}
	}
	p, value := f.survey(t)
	if f.rest--; value < unvisitedValue && f.rest <= 0 {
		if far, found := f.closestUnvisited(t); found {
			p, value = far, unvisitedValue
		} else {
			f.rest = restTurns
		}
	}
	share := randomShare
	if value < unvisitedValue {
		share = idleRandomShare
	}
	// A random step would spoil a route, or a flow that is under way.
	if value == 0 || f.target == nil && !f.flowing && t.Rand.Float64() < share {
		f.target = nil
		return wander(t)
	}
	if f.target = nil; len(p.way) > 0 {
		f.target = &p.target
	}
	f.relyOn(p)
	choice := p.choice()
	if guessed(t.Graph.State(t.Here).Action(choice.Class), t.Graph.Class(choice.Class)) {
		choice.Expect = nil // A wrong guess is not the target's fault.
	}
	return choice
}

// bursts reports whether the previous action has added or removed something, and
// is worth doing again right away.
func (f *frontier) bursts(t *extend.Turn) bool {
	if !t.Last.Counted || t.Last.Rejected || f.target != nil || !t.Offers(t.Last.Class) {
		return false
	}
	c := t.Graph.Class(t.Last.Class)
	return c.Tries < maxBurst && (c.Verb == ui.Click && !c.Link || c.Verb == ui.Submit && c.Variant == "valid")
}

// wander picks an offer at random, and favours the promising and the seldom tried.
func wander(t *extend.Turn) extend.Choice {
	return best(t, func(id extend.ClassID) float64 {
		c := t.Graph.Class(id)
		return -t.Rand.ExpFloat64() * float64(cost(c)) / float64(promise(c)*caution(c))
	})
}

// A survey weighs the actions within reach, nearest first.
type survey struct {
	*frontier
	turn         *extend.Turn
	best         extend.Pair
	value, score float32
	weighed      int
}

// survey returns the plan with the most value per second, and its value.
func (f *frontier) survey(t *extend.Turn) (plan, float32) {
	s := survey{frontier: f, turn: t}
	f.search.Reset(t.Graph)
	f.search.Origin(t.Here)
	s.weighOffers()
	s.seedReturns()
	for id, distance := range f.search.Cheapest() {
		if s.weighed > lookahead || maxValue*loyalty/(distance+minCost) <= s.score {
			break
		}
		actions := t.Graph.State(id).Actions
		for i := range actions {
			if a := &actions[i]; a.Variety > 0 {
				c := t.Graph.Class(a.Class)
				s.weigh(extend.Pair{State: id, Class: a.Class}, f.of(a, c, false), distance+cost(c))
				s.hops(id, a, c, distance, f.search.Reach)
			}
		}
	}
	switch {
	case s.value == 0 || s.best.State == t.Here && t.Offers(s.best.Class):
		return plan{target: s.best}, s.value
	case s.best.State == t.Here:
		opener := extend.Pair{State: t.Here, Class: t.Graph.State(t.Here).Action(s.best.Class).Opener}
		return plan{s.best, []route.Hop{{Pair: opener, To: t.Here}}}, s.value
	}
	return plan{s.best, f.search.Way(s.best.State)}, s.value
}

func (s *survey) weighOffers() {
	t := s.turn
	fresh := make(map[extend.ClassID]bool, len(t.Offered))
	for _, o := range t.Offered {
		fresh[o.Class] = o.Fresh
	}
	actions := t.Graph.State(t.Here).Actions
	first := t.Rand.IntN(len(actions))
	for i := range actions {
		a := &actions[(first+i)%len(actions)]
		isFresh, offered := fresh[a.Class]
		c := t.Graph.Class(a.Class)
		if _, opens := fresh[a.Opener]; !offered && opens && c.Tries == 0 && a.Variety > 0 {
			s.weigh(extend.Pair{State: t.Here, Class: a.Class}, s.of(a, c, false), cost(c)+cost(t.Graph.Class(a.Opener)))
		}
		if !offered {
			continue
		}
		s.weigh(extend.Pair{State: t.Here, Class: a.Class}, s.here(t, a, c, isFresh), cost(c))
		s.hops(t.Here, a, c, 0, s.search.Seed)
	}
}

func (s *survey) weigh(p extend.Pair, value, seconds float32) {
	s.weighed++
	score := value / seconds
	if s.target != nil && *s.target == p {
		score *= loyalty
	}
	if score > s.score && !s.turn.Taken(p) && !s.forestalled(p.Class) {
		s.best, s.value, s.score = p, value, score
	}
}

// forestalled reports whether another worker is about to take what is new about a
// class: it is heading for the class itself, or for a link to the same new route.
func (s *survey) forestalled(id extend.ClassID) bool {
	c := s.turn.Graph.Class(id)
	return c.Tries == 0 && slices.ContainsFunc(s.turn.Sought, func(sought extend.ClassID) bool {
		other := s.turn.Graph.Class(sought)
		return sought == id || opensRoute(c) && other.Destination != nil && other.Destination.Route == c.Destination.Route
	})
}

// predictedDiscount lets a route take a predicted edge, which tests it on the way.
const predictedDiscount = 0.8

// guessPenalty makes a known step, though not two, cheaper than a guessed one.
const guessPenalty = 1.25

// hops adds an action's outcomes to the search. An outcome costs more the less likely it is.
func (s *survey) hops(from extend.StateID, a *extend.Action, c *extend.Class, distance float32, add func(route.Hop, float32)) {
	at, seconds := extend.Pair{State: from, Class: a.Class}, cost(c)*float32(1+a.Tries+a.Misses)/float32(1+a.Tries)
	if s.absent(at) {
		return
	}
	seconds /= caution(c)
	if a.Tries == 0 && c.Predicted >= 0 && route.Usable(s.turn.Graph, a, 1) {
		add(route.Hop{Pair: at, To: c.Predicted}, distance+seconds*predictedDiscount)
	} else if guessed(a, c) && route.Usable(s.turn.Graph, a, 1) {
		add(route.Hop{Pair: at, To: c.Likely}, distance+seconds*guessPenalty)
	}
	for to, chance := range route.Outcomes(a) {
		if route.Usable(s.turn.Graph, a, chance) {
			add(route.Hop{Pair: at, To: to}, distance+seconds/chance)
		}
	}
}

// guessed reports whether an action's outcome is known only from a try or two in other states.
func guessed(a *extend.Action, c *extend.Class) bool {
	return a != nil && a.Tries == 0 && c.Predicted == extend.NoState && c.Likely != extend.NoState
}

const (
	// minJumpChance gives a location up after three misses.
	minJumpChance = 0.35
	// firstJumpCost is low enough to get a jump tried and timed: a Restart also pays for a cold start.
	firstJumpCost = 0.1
	// restartPenalty stands for what the client had built up, such as a cart.
	restartPenalty = 3
)

// seedReturns adds the ways that need no route: a Restart, and jumps to locations.
func (s *survey) seedReturns() {
	t := s.turn
	s.search.Seed(route.Hop{Pair: extend.Pair{State: t.Here, Class: extend.Restart}, To: t.Start}, restartPenalty*cost(t.Graph.Class(extend.Restart)))
	seconds := cost(t.Graph.Class(extend.Jump))
	if t.Graph.Class(extend.Jump).Tries == 0 {
		seconds = min(firstJumpCost, cost(t.Graph.Class(extend.Restart)))
	}
	jump := func(id extend.StateID, spread float32) {
		if to := t.Graph.State(id); to.JumpChance >= minJumpChance {
			// A huge page takes many times as long as the usual jump.
			seconds := max(seconds, float32(to.LoadTime.Seconds()))
			s.search.Seed(route.Hop{Pair: extend.Pair{State: t.Here, Class: extend.Jump}, To: id}, seconds*spread/to.JumpChance)
		}
	}
	if s.target != nil {
		jump(s.target.State, 1)
	}
	// A turn cannot weigh every state of a large model, so each sees others first.
	states := t.Graph.States()
	first := t.Rand.IntN(states)
	for i := range min(states, maxJumps) {
		jump(extend.StateID((first+i)%states), 1+t.Rand.Float32()/8)
	}
}
