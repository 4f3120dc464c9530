package explore

import (
	"context"
	"slices"
	"time"

	"github.com/rummage-test/rummage/extend"
	"github.com/rummage-test/rummage/internal/guide"
	"github.com/rummage-test/rummage/internal/identity"
	"github.com/rummage-test/rummage/internal/model"
	"github.com/rummage-test/rummage/internal/offer"
	"github.com/rummage-test/rummage/ui"
)

// The costs of steps in a run that must repeat.
const fixedCost, fixedRestartCost = 30 * time.Millisecond, 300 * time.Millisecond

// record writes a step to the log, learns from it, and shows it to the watcher.
func (w *worker) record(ctx context.Context, m move, outcome ui.Outcome, missed bool, took time.Duration) error {
	if w.repeatable() {
		if took = fixedCost; m.action.Verb == ui.Restart {
			took = fixedRestartCost
		}
	}
	before := w.here
	w.keepHabits(m)
	w.here = w.see(outcome, m.action.Verb == ui.Restart)
	step := model.Step{
		StepID: model.StepID{Worker: w.number, Seq: w.steps}, At: time.Now().UnixMilli(),
		From: before.hash, To: w.here.hash, Widget: m.offer.Widget, Verb: m.offer.Verb, Variant: m.offer.Variant,
		Toward: m.toward, Micros: took.Microseconds(), First: m.first, Missed: missed,
		Wrote: wrote(outcome), Asked: outcome.Has(ui.Question), Unlinkable: unlinkable(outcome), Astray: outcome.Has(ui.Relogin),
	}
	if !step.Asked {
		m.action.Reply = ""
	}
	if step.Verb == ui.Restart {
		step.From, w.start = "", w.here.hash
	} else {
		w.experience.try(before.Observation, m.offer)
	}
	step.Action = encode(m.action)
	news := w.appraise(m, step)
	if step.Gain = news.gain; news.gain > 0 {
		w.habits.barren = 0
	}
	w.commit(step, m.pair)
	w.move = extend.Move{
		Pair: m.pair, Missed: missed, Wrote: step.Wrote, Rejected: rejected(outcome.Observation),
		// A menu that has opened may show numbers too, and doing it again would shut it.
		Counted: (news.controls == 0 || step.Wrote) && mayCount(m.action) && counted(before.Outcome, outcome),
	}
	if !missed {
		w.learnForm(before, m.action)
	}
	if err := w.digest(ctx, extend.Step{Before: before.Outcome, Action: m.action}, news.newState); err != nil || !news.surprise {
		return err
	}
	// A second outcome may only be a matter of timing.
	again, err := w.driver.Do(ctx, ui.Action{Verb: ui.Observe})
	if err != nil {
		return w.recover(ctx, restart, err)
	}
	return w.correct(ctx, again)
}

// commit logs a step, and with it ends the lease on a target that it has performed.
func (w *worker) commit(step model.Step, performed extend.Pair) {
	w.last, w.amendments = step, 0
	w.steps++
	if w.errand.lease == "" || w.errand.target != performed {
		w.addStep(step, "")
		return
	}
	w.addStep(step, w.errand.lease)
	w.targets.forget(w.errand.lease)
	w.errand = errand{}
}

// correct amends the latest step with what the app has come to show by itself.
func (w *worker) correct(ctx context.Context, outcome ui.Outcome) error {
	before := w.here
	w.here = w.see(outcome, false)
	newState := false
	if w.here.hash != before.hash && w.here.hash != "" && !outcome.Has(ui.Relogin) {
		w.model.At(w.here.hash, func(p model.Place) { newState, _ = p.Novelty() })
		w.amendments++
		w.amend(model.Amendment{StepID: w.last.StepID, Generation: w.amendments, To: w.here.hash})
		if w.last.Verb == ui.Restart {
			w.start = w.here.hash
		}
		if err := w.propose(ctx, w.model.LearnChange(before.hash, w.here.hash)); err != nil {
			return err
		}
	} else if w.here.hash != before.hash {
		w.here.hash = ""
	}
	return w.digest(ctx, extend.Step{Before: before.Outcome, Action: ui.Action{Verb: ui.Observe}}, newState)
}

// digest does what follows on the model's having a step: rules, the screenshot
// of a new state, and the watcher.
func (w *worker) digest(ctx context.Context, step extend.Step, newState bool) error {
	rules := w.model.Learn(w.last.StepID, entered(step))
	if err := w.propose(ctx, rules); err != nil {
		return err
	}
	if !w.NoScreenshots && (newState || w.newHalf()) {
		hash := w.here.hash
		w.driver.shoot(ctx, func(jpeg []byte) { w.addScreenshot(hash, jpeg) })
	}
	if w.watcher == nil {
		return nil
	}
	step.After, step.Driver = w.here.Outcome, w.driver
	if w.last.Missed {
		step.Action = ui.Action{Verb: ui.Observe}
	}
	return w.watcher.Step(ctx, w.last.StepID, step)
}

// newHalf reports whether the worker is the first in a state since a rule split its screen.
func (w *worker) newHalf() (first bool) {
	if w.here.hash != "" {
		w.model.At(w.here.hash, func(p model.Place) {
			if p.Divided() {
				_, seen := w.halves.LoadOrStore(p.State, true)
				first = !seen
			}
		})
	}
	return first
}

// maxForced is how often in a row a forced action is done before it is taken not to work.
const maxForced = 2

func (w *worker) keepHabits(m move) {
	h := &w.habits
	if m.action.Verb == ui.Restart {
		h.trail, h.barren, h.forced, h.retry = 0, 0, map[string]int{}, false
		return
	}
	h.sequence++
	h.trail++
	h.barren++
	if w.here.noted.Forced {
		h.forced[m.offer.Variant]++
	}
}

// see notes what the guide says of an outcome, and stores its observation.
func (w *worker) see(outcome ui.Outcome, restarted bool) sight {
	s := sight{Outcome: outcome}
	if outcome.Has(ui.Crash, ui.Freeze, ui.Quit) {
		return s
	}
	obs := outcome.Observation
	s.noted, s.custom = Note(w.Guide, obs), w.Guide.Actions(obs)
	w.copies.filter(&s.noted, outcome.Text)
	w.noteCustom(&s)
	if !restarted && w.here.hash != "" && w.settings.NeedsPrevious(obs) {
		// While the selector goes on matching, the screen keeps the one that it came from.
		if s.noted.Previous = w.here.noted.Previous; s.noted.Previous == "" {
			w.model.At(w.here.hash, func(p model.Place) { s.noted.Previous = p.Screen() })
		}
	}
	s.hash = w.observe(s.noted)
	return s
}

// Note marks the widgets that a guide filters, and those that seem destructive.
func Note(g *guide.Guide, obs *ui.Observation) identity.Noted {
	noted := identity.Noted{Observation: obs}
	for i := range obs.Widgets {
		if reason := g.Filter(obs, i); reason != "" {
			noted.LeaveAlone(i, reason)
		} else if guide.Destructive(&obs.Widgets[i]) {
			noted.Destructive = append(noted.Destructive, i)
		}
	}
	return noted
}

func (w *worker) noteCustom(s *sight) {
	for name := range w.habits.forced {
		if !slices.ContainsFunc(s.custom, func(a guide.Action) bool { return a.Name == name }) {
			delete(w.habits.forced, name)
		}
	}
	for _, a := range s.custom {
		if slices.Contains(w.habits.unusable, a.Name) {
			continue
		}
		if a.Forced && w.habits.forced[a.Name] < maxForced {
			s.noted.Custom, s.noted.Forced = []string{a.Name}, true
			return
		}
		s.noted.Custom = append(s.noted.Custom, a.Name)
	}
}

// learnForm lets the filler learn from a step, and asks for another try at a rejected form.
func (w *worker) learnForm(before sight, action ui.Action) {
	h := &w.habits
	if h.retry = false; before.Observation == nil {
		return
	}
	retry, recipe := w.filler.Learn(before.Observation, action, w.here.Outcome)
	if recipe != nil {
		w.addRecipe(*recipe)
	}
	if h.retries++; !retry {
		h.retries = 0
	}
	h.retry = retry && h.retries <= maxRetries && w.last.Verb != offer.Custom && w.experience.retry(w.move.Class)
}
