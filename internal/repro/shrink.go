package repro

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"unicode"

	"github.com/rummage-test/rummage/internal/finding"
	"github.com/rummage-test/rummage/ui"
)

// errPaused ends a pass of shrinking that may go on later.
var errPaused = errors.New("shrinking was paused")

// A shrinker looks for fewer and simpler steps to one fault.
type shrinker struct {
	lab   *Lab
	trace *finding.Trace
	// best is the smallest replay that has shown the fault.
	best *Result
	// tried holds the hashes of the candidates, so that a pass can be begun again at no cost.
	tried map[[sha256.Size]byte]bool
	// realTime tries candidates in the stock driver.
	realTime bool
	data     *madeData
	// contained is set once best makes all the data that it uses, on an app that keeps
	// its data. All later candidates must too, which a replay there cannot tell.
	contained bool
	pause     func() bool
}

// shrink runs its passes until none helps.
func (s *shrinker) shrink(ctx context.Context) error {
	for {
		before := s.best
		for _, pass := range []func(context.Context) error{s.contain, s.removeHead, s.removeLoops, s.removeRuns, s.simplify} {
			if err := pass(ctx); err != nil {
				return err
			}
		}
		if s.best == before {
			return nil
		}
	}
}

// keep makes a replay that showed the fault the best.
func (s *shrinker) keep(result *Result) {
	s.best, s.contained = result, s.lab.dirty() && s.data.lacking(result.Steps, true) == nil
}

// contain looks for a way that needs none of the data that the run has made, even a longer one.
func (s *shrinker) contain(ctx context.Context) error {
	if s.contained || !s.lab.dirty() {
		return nil
	}
	for _, steps := range s.data.selfContained(s.best.Steps) {
		if hit, err := s.replay(ctx, steps, true); hit || err != nil {
			return err
		}
	}
	return nil
}

// first tries candidates until one shows the fault.
func (s *shrinker) first(ctx context.Context, candidates [][]finding.Step) error {
	for _, steps := range candidates {
		if hit, err := s.try(ctx, steps); hit || err != nil {
			return err
		}
	}
	return nil
}

// try replays a candidate, and keeps it if it shows the fault.
func (s *shrinker) try(ctx context.Context, steps []finding.Step) (bool, error) {
	if s.contained && s.data.lacking(steps, false) != nil {
		return false, nil
	}
	return s.replay(ctx, steps, s.contained)
}

func (s *shrinker) replay(ctx context.Context, steps []finding.Step, onlyContained bool) (bool, error) {
	key := fingerprint(steps)
	if s.tried[key] {
		return false, nil
	}
	if s.pause != nil && s.pause() {
		return false, errPaused
	}
	result, err := s.lab.trial(ctx, s.data.trace(s.trace, steps), s.realTime)
	if err != nil {
		return false, err
	}
	if s.tried == nil {
		s.tried = map[[sha256.Size]byte]bool{}
	}
	s.tried[key] = true
	if !result.Hit || onlyContained && s.data.lacking(result.Steps, true) != nil {
		return false, nil
	}
	s.keep(result)
	return true, nil
}

func fingerprint(steps []finding.Step) [sha256.Size]byte {
	actions := make([]ui.Action, len(steps))
	for i, step := range steps {
		actions[i] = step.Action
	}
	text, _ := json.Marshal(actions) // Plain data, which cannot fail.
	return sha256.Sum256(text)
}

// removeHead tries the ends of a long trace, the shortest first. They cost least, and most faults need no more.
func (s *shrinker) removeHead(ctx context.Context) error {
	if len(s.best.Steps) <= exhaustiveSteps {
		return nil
	}
	return s.first(ctx, tails(s.best.before[0], s.best.Steps))
}

// removeLoops tries the trace without all its detours at once: first those that
// come back to the same location, then those that come back to the same controls.
func (s *shrinker) removeLoops(ctx context.Context) error {
	sameLocation := func(a, b *ui.Observation) bool { return a.Location == b.Location && a.Layer == b.Layer }
	sameControls := func(a, b *ui.Observation) bool {
		return sameLocation(a, b) && slices.EqualFunc(a.Widgets, b.Widgets, func(x, y ui.Widget) bool { return x.Locator == y.Locator })
	}
	for _, same := range []func(a, b *ui.Observation) bool{sameLocation, sameControls} {
		var steps []finding.Step
		before := s.best.before
		for i := 0; i < len(before); i++ {
			for j := len(before) - 1; j > i; j-- {
				if same(before[i], before[j]) && s.fits(i, j) {
					i = j
				}
			}
			steps = append(steps, s.best.Steps[i])
		}
		if len(steps) < len(before) {
			if _, err := s.try(ctx, steps); err != nil {
				return err
			}
		}
	}
	return nil
}

// fits reports whether step j could be taken where step i was.
func (s *shrinker) fits(i, j int) bool {
	_, err := bind(s.best.before[i], s.best.Steps[j])
	return err == nil
}

// Up to this length every run of steps is tried, which is at most 66 candidates
// and far fewer that fit.
const exhaustiveSteps = 12

// removeRuns is delta debugging: it leaves out runs of steps, the longest first.
// What each step was taken in is known, so a candidate whose next step would not
// find its control costs no replay.
func (s *shrinker) removeRuns(ctx context.Context) error {
	for size := len(s.best.Steps) - 1; size > 0; {
		// The last step stays: the steps before it did not show the fault.
		for from := 0; from+size < len(s.best.Steps); {
			steps := s.best.Steps
			to := from + size
			for len(steps) > exhaustiveSteps && to < len(steps)-1 && !s.fits(from, to) {
				to++
			}
			if s.fits(from, to) {
				if shorter, err := s.try(ctx, slices.Concat(steps[:from], steps[to:])); err != nil {
					return err
				} else if shorter {
					continue
				}
			}
			if from++; len(steps) > exhaustiveSteps {
				from += size - 1
			}
		}
		if n := len(s.best.Steps); n > exhaustiveSteps {
			size /= 2
		} else {
			size = min(size, n) - 1
		}
	}
	return nil
}

// simplify tries each step with fewer fields and plainer values.
func (s *shrinker) simplify(ctx context.Context) error {
	for i := 0; i < len(s.best.Steps); i++ {
		for _, action := range simpler(s.best.Steps[i].Action, s.best.before[i]) {
			steps := slices.Clone(s.best.Steps)
			steps[i].Action = action
			if better, err := s.try(ctx, steps); err != nil {
				return err
			} else if better {
				i--
				break
			}
		}
	}
	return nil
}

// simpler returns the actions that are one change simpler, the boldest first.
func simpler(action ui.Action, seen *ui.Observation) []ui.Action {
	var all []ui.Action
	with := func(change func(*ui.Action)) {
		other := action
		other.Fields = slices.Clone(action.Fields)
		change(&other)
		all = append(all, other)
	}
	optional := func(field ui.Action) bool {
		if field.Target == nil {
			return true
		}
		input := seen.Widgets[field.Target.Index].Input
		return input == nil || !input.Required
	}
	if slices.ContainsFunc(action.Fields, optional) {
		with(func(a *ui.Action) { a.Fields = slices.DeleteFunc(a.Fields, optional) })
	}
	for size := len(action.Fields) / 2; size > 0; size /= 2 {
		for from := 0; from < len(action.Fields); from += size {
			to := min(from+size, len(action.Fields))
			if !slices.ContainsFunc(action.Fields[from:to], func(f ui.Action) bool { return !optional(f) }) {
				with(func(a *ui.Action) { a.Fields = slices.Delete(a.Fields, from, to) })
			}
		}
	}
	for i, field := range action.Fields {
		for _, other := range simpler(field, seen) {
			with(func(a *ui.Action) { a.Fields[i] = other })
		}
	}
	if action.Verb == ui.Type && action.Payload == nil {
		for _, text := range plainer(action.Text) {
			with(func(a *ui.Action) { a.Text = text })
		}
	}
	for _, text := range plainer(action.Reply) {
		with(func(a *ui.Action) { a.Reply = text })
	}
	return all
}

// A name or an address is this short, and is no harder to read than "a".
const plainLength = 32

// plainer returns shorter texts to try in place of one that is long or odd.
func plainer(text string) []string {
	runes := []rune(text)
	odd := func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(" .,@:/+-_", r)
	}
	switch {
	case text == ui.MarkupProbe:
		return []string{"a"}
	case strings.Contains(text, ui.MarkupProbe):
		return []string{"a", ui.MarkupProbe}
	case len(runes) < 2 || len(runes) <= plainLength && !slices.ContainsFunc(runes, odd):
		return nil
	}
	return []string{"a", string(runes[:len(runes)/2]), string(runes[len(runes)/2:])}
}
