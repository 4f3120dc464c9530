package explore

import (
	"slices"
	"strings"

	"github.com/rummage-test/rummage/extend"
	"github.com/rummage-test/rummage/internal/model"
	"github.com/rummage-test/rummage/ui"
)

// news is what a step adds to what was known.
type news struct {
	// gain is in hundredths.
	gain     int
	newState bool
	// controls counts those that no state has offered before.
	controls int
	// surprise is set if the action has so far always led elsewhere.
	surprise bool
}

// What each new thing adds to a step's gain. All but code are signs that new code
// has run. A new state of known controls is mostly a new mix of old parts.
const (
	fullGain    = 100
	gainCode    = 20
	gainAnswer  = 40
	gainControl = 20
	gainWord    = 8
	gainState   = 5
)

// appraise judges a step before the model has it.
func (w *worker) appraise(m move, step model.Step) (n news) {
	if step.To == "" {
		return n
	}
	w.experience.visit(w.here.Observation.Location)
	// What comes back of the worker's own typing is no news.
	w.experience.newWords(strings.Join(typed(m.action), "\n"))
	words := w.experience.newWords(w.here.Text)
	// Where code is measured, words are a sign only of a server's, which may not be.
	if w.measured = w.measured || w.here.NewCode > 0; w.measured && !w.here.Has(ui.Response) {
		words = 0
	}
	n.gain = gainCode*w.here.NewCode + gainAnswer*w.experience.newAnswers(w.here.Events) + gainWord*words
	w.model.At(step.To, func(p model.Place) {
		if n.newState, n.controls = p.Novelty(); n.newState {
			n.gain += gainState
		}
		n.gain = min(fullGain, n.gain+gainControl*n.controls)
		if step.From != "" && !step.Missed && m.offer.Verb == ui.Click {
			a := p.Graph.State(p.StateOf(step.From)).Action(m.pair.Class)
			n.surprise = a != nil && a.Variety == 1 && len(a.Edges) == 1 && a.To != p.State
		}
	})
	return n
}

// entered returns the text that a step has typed, or chosen from a list.
func entered(step extend.Step) []string {
	texts := typed(step.Action)
	if t := step.Action.Target; t != nil && step.Action.Verb == ui.Click && step.Before.Observation.Widgets[t.Index].List > 0 {
		texts = append(texts, t.Label)
	}
	return texts
}

func typed(action ui.Action) []string {
	var texts []string
	for _, a := range append([]ui.Action{action}, action.Fields...) {
		if a.Verb == ui.Type && a.Text != "" {
			texts = append(texts, a.Text)
		}
		if a.Reply != "" {
			texts = append(texts, a.Reply)
		}
	}
	return texts
}

func wrote(outcome ui.Outcome) bool {
	return !rejected(outcome.Observation) && slices.ContainsFunc(outcome.Events, func(e ui.Event) bool {
		return e.Kind == ui.Response && !e.Foreign && e.Exchange != nil && e.Exchange.Writes() && e.Exchange.Status > 0 && e.Exchange.Status < 400
	})
}

func unlinkable(outcome ui.Outcome) bool {
	for _, e := range slices.Backward(outcome.Events) {
		if x := e.Exchange; e.Kind == ui.Response && x != nil && x.Resource == "document" {
			return x.Writes() && x.Status/100 != 3 || outcome.Observation.Status >= 400
		}
	}
	return false
}

func rejected(obs *ui.Observation) bool {
	return slices.ContainsFunc(obs.Forms, func(f ui.Form) bool { return f.Rejected })
}

// mayCount is false for the controls that change numbers without adding or removing anything.
func mayCount(action ui.Action) bool {
	return action.Target == nil || action.Target.Role != "slider" && action.Target.Role != "columnheader"
}

// counted reports whether the page stayed while a list's length or a number on it changed.
func counted(before, after ui.Outcome) bool {
	a, b := before.Observation, after.Observation
	if a == nil || a.Location != b.Location || a.Layer != b.Layer {
		return false
	}
	if len(a.Lists) == len(b.Lists) && !slices.EqualFunc(a.Lists, b.Lists, func(x, y ui.List) bool { return x.Rows == y.Rows }) {
		return true
	}
	x, y := numbers(before.Text), numbers(after.Text)
	return len(x) > 0 && len(y) >= len(x) && len(y) <= len(x)+maxNewNumbers && !slices.Equal(x, y)
}

// maxNewNumbers tells a row that was added from a panel that has opened.
const maxNewNumbers = 4

// numbers returns those of a text that may be counts or sums. Times of day and timings change by themselves.
func numbers(text string) (found []string) {
	for {
		start := strings.IndexAny(text, "0123456789")
		if start < 0 {
			return found
		}
		rest := strings.TrimLeft(text[start:], "0123456789.:")
		number := strings.TrimRight(text[start:len(text)-len(rest)], ".:")
		timing := strings.HasPrefix(strings.TrimPrefix(rest, " "), "ms") || strings.HasPrefix(number, "0.") && len(number) > len("0.99")
		// What a run types has digits at its end, and would make every edit look like a count.
		inWord := start > 0 && text[start-1] >= 'a' && text[start-1] <= 'z'
		if text = rest; !timing && !inWord && !strings.Contains(number, ":") {
			found = append(found, number)
		}
	}
}
