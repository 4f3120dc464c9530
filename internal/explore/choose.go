package explore

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/rummage-test/rummage/extend"
	"github.com/rummage-test/rummage/internal/guide"
	"github.com/rummage-test/rummage/internal/model"
	"github.com/rummage-test/rummage/internal/offer"
	"github.com/rummage-test/rummage/ui"
)

// An errand is a worker's way to the target that it holds.
type errand struct {
	target extend.Pair
	lease  string
	// expect is where the previous step had to lead.
	expect *extend.StateID
	steps  int
}

// habits are what a worker does whatever its strategy.
type habits struct {
	// sequence counts the actions since a sequence began, trail those since the last
	// Restart, and barren those since the last novelty.
	sequence, trail, barren int
	// retries is how often in a row a rejected form has been tried again, and retry asks for once more.
	retries int
	retry   bool
	// forced counts how often in a row each forced action has been done.
	forced map[string]int
	// unusable names the forced actions that cannot be done.
	unusable []string
	// lost is the first step to a state that routes have failed to reach, if there is one.
	lost *model.StepID
	// empty counts the restarts in a row that offered nothing.
	empty int
}

const (
	// maxBarren gets a worker out of a trap that its strategy does not see, and sheds
	// what piles up in the client, which slows each step and lengthens each trace.
	maxBarren = 300
	// maxTrail does the same where there is always news, as in an app that shows random words.
	maxTrail   = 1000
	maxRetries = 3
	// maxErrand is far longer than any route, so a worker that needs more is going in circles.
	maxErrand = 100
	// maxRefusals bounds the claims of one turn, each a round trip to the store.
	maxRefusals = 8
)

var restart = move{action: ui.Action{Verb: ui.Restart}, offer: offer.Offer{Widget: offer.NoWidget, Verb: ui.Restart}}

// next returns the worker's next move, or the reason to stop.
func (w *worker) next(ctx context.Context) (move, error) {
	if err := w.store.Err(); err != nil {
		return move{}, err
	}
	if w.SequenceActions > 0 && (w.steps == 0 || w.habits.sequence >= w.SequenceActions) {
		return restart, w.beginSequence(ctx)
	}
	w.recallPath()
	if m, found := w.retrace(); found {
		return m, nil
	}
	if w.StopAtComplete && w.start != "" && w.complete() {
		return move{}, stop(StopComplete)
	}
	worn := w.habits.barren >= maxBarren || w.habits.trail >= maxTrail
	if w.here.hash == "" || worn && w.SequenceActions == 0 && w.errand.lease == "" {
		return restart, nil
	}
	return w.choose(ctx)
}

func (w *worker) beginSequence(ctx context.Context) error {
	number := w.sequences.Add(1)
	if w.Sequences > 0 && number > int64(w.Sequences) {
		return stop(StopActions)
	}
	w.habits.sequence = 0
	if w.steps > 0 && w.Reset != nil {
		return w.Reset(ctx)
	}
	return nil
}

// A decision is a move with the claim that it needs.
type decision struct {
	move
	choice extend.Choice
	lease  string
}

// choose asks the strategy until it names a target that can be claimed.
func (w *worker) choose(ctx context.Context) (move, error) {
	offers := slices.DeleteFunc(offer.List(w.here.noted), func(o offer.Offer) bool { return w.experience.awaited(w.here.Observation, o) })
	for refusals := 0; ; refusals++ {
		var d decision
		var err error
		w.model.At(w.here.hash, func(p model.Place) { d, err = w.decide(p, offers, refusals) })
		if err != nil {
			return move{}, err
		}
		if d.lease != w.errand.lease {
			w.abandon()
			if d.lease == "" {
				return d.move, nil
			}
			if won, err := w.targets.claim(ctx, d.lease, holder{w.number, d.choice.Target.Class}); err != nil {
				return move{}, err
			} else if !won {
				w.move.Again = true
				continue
			}
			w.errand = errand{target: *d.choice.Target, lease: d.lease}
		}
		w.errand.expect = d.choice.Expect
		w.errand.steps++
		return d.move, nil
	}
}

// abandon gives up the worker's target, if it has one.
func (w *worker) abandon() {
	if w.errand.lease != "" {
		w.store.Release(w.errand.lease)
		w.targets.forget(w.errand.lease)
	}
	w.errand = errand{}
}

// maxEmpty is how often the app's start may offer nothing before that is taken as final.
const maxEmpty = 3

func (w *worker) decide(p model.Place, offers []offer.Offer, refusals int) (decision, error) {
	menu := w.menu(p, offers)
	if len(menu.offered) == 0 {
		if w.here.noted.Forced {
			w.habits.unusable = append(w.habits.unusable, w.here.noted.Custom[0])
		} else if w.last.Verb == ui.Restart {
			if w.habits.empty++; w.habits.empty >= maxEmpty {
				return decision{}, stop(StopComplete)
			}
		}
		return decision{move: restart}, nil
	}
	w.habits.empty = 0
	turn := &extend.Turn{
		Graph: p.Graph, Here: p.State, Start: p.StateOf(w.start), Offered: menu.offered, Last: w.move, Rand: w.rng,
		Taken:  func(pair extend.Pair) bool { return w.targets.taken(pair, p.Lease(pair), w.number) },
		Sought: w.targets.sought(w.number),
	}
	if refusals == 0 {
		w.review(p, turn)
	}
	var d decision
	if w.habits.retry && turn.Offers(w.move.Class) {
		d.choice.Class, d.lease = w.move.Class, w.errand.lease
		d.choice.Expect = w.errand.expect
	} else if d.choice = w.strategy.Next(turn); d.choice.Target != nil && refusals < maxRefusals {
		d.lease = p.Lease(*d.choice.Target)
	}
	var err error
	d.move, err = w.build(p, menu, d.choice)
	return d, err
}

// review counts a miss if the previous step did not bring the worker's target nearer.
func (w *worker) review(p model.Place, t *extend.Turn) {
	w.targets.arrive(t.Here, t.Offered)
	e := &w.errand
	if e.lease == "" || w.habits.retry {
		return
	}
	arrived := t.Here == e.target.State
	if arrived && !t.Offers(e.target.Class) || !arrived && (e.expect != nil && *e.expect != t.Here || e.steps > maxErrand) {
		if w.targets.miss(e.target, arrived) {
			w.habits.lost = p.FirstArrival(e.target.State)
		}
	}
	e.expect = nil
}

// A menu is the offers that may be chosen, by class.
type menu struct {
	offered []extend.Offer
	byClass map[extend.ClassID][]offer.Offer
}

func (w *worker) menu(p model.Place, offers []offer.Offer) menu {
	m := menu{byClass: make(map[extend.ClassID][]offer.Offer, len(offers))}
	add := func(o offer.Offer) (extend.ClassID, bool) {
		id, usable := p.Class(o)
		if usable = usable && !w.targets.failing(id); usable {
			if m.byClass[id] == nil {
				m.offered = append(m.offered, extend.Offer{Class: id})
			}
			m.byClass[id] = append(m.byClass[id], o)
		}
		return id, usable
	}
	for _, o := range offers {
		if o.Filtered != "" || w.experience.stalled(w.here.Observation, o) {
			continue
		}
		if id, usable := add(o); usable && p.Asks(id) {
			o.Variant += offer.Dismissed
			add(o)
		}
	}
	for i := range m.offered {
		m.offered[i].Fresh = w.experience.fresh(w.here.Observation, m.byClass[m.offered[i].Class])
	}
	return m
}

// build turns a choice into a move.
func (w *worker) build(p model.Place, menu menu, choice extend.Choice) (move, error) {
	at := extend.Pair{State: p.State, Class: choice.Class}
	if choice.Class == extend.Restart {
		return restart, nil
	}
	if choice.Class == extend.Jump {
		return jump(p, at, choice)
	}
	offers := menu.byClass[choice.Class]
	if offers == nil {
		return move{}, fmt.Errorf("the strategy chose action class %d, which is not on offer", choice.Class)
	}
	m := move{pair: at, offer: w.instance(p, offers, choice), first: p.Graph.Class(choice.Class).Tries == 0}
	if m.offer.Verb == offer.Custom {
		m.action = w.here.custom[slices.IndexFunc(w.here.custom, func(a guide.Action) bool { return a.Name == m.offer.Variant })].Action
	} else {
		m.action = offer.Build(w.here.Observation, m.offer, w.filler, w.rng)
	}
	return m, nil
}

func jump(p model.Place, at extend.Pair, choice extend.Choice) (move, error) {
	if choice.Target == nil {
		return move{}, errors.New("the strategy chose a jump with no target")
	}
	aim := *choice.Target
	if choice.Expect != nil {
		aim.State = *choice.Expect
	}
	hash, location := p.Entrance(aim)
	if hash == "" {
		return restart, nil
	}
	return move{action: ui.Action{Verb: ui.Open, Text: location}, offer: offer.Offer{Widget: offer.NoWidget, Verb: ui.Open}, pair: at, toward: hash}, nil
}

// instance picks among the widgets that offer a class: on a route the one that
// led the right way before, and otherwise the least tried.
func (w *worker) instance(p model.Place, offers []offer.Offer, choice extend.Choice) offer.Offer {
	if len(offers) > 1 && choice.Expect != nil {
		if precedent, has := p.Precedent(choice.Class, *choice.Expect); has {
			for _, o := range offers {
				if o.Widget != offer.NoWidget && model.Instance(&w.here.Observation.Widgets[o.Widget].Locator) == precedent {
					return o
				}
			}
		}
	}
	return w.experience.leastTried(w.here.Observation, offers, p.Graph.Class(choice.Class).Destructive, w.rng)
}
