package oracle

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/rummage-test/rummage/extend"
	"github.com/rummage-test/rummage/internal/phrase"
	"github.com/rummage-test/rummage/internal/wait"
	"github.com/rummage-test/rummage/ui"
)

// ErrBroken marks an oracle of the config that cannot be evaluated.
var ErrBroken = errors.New("an oracle in the config is broken")

func (j *judge) userFaults(ctx context.Context, s *scene) ([]extend.Fault, error) {
	faults := append(j.patternFaults(s), j.slowFaults(s)...)
	if s.After.Has(ui.Crash, ui.Freeze, ui.Quit) {
		j.remembered = nil
		return faults, nil
	}
	for _, check := range []func(context.Context, *scene) ([]extend.Fault, error){j.always, j.relations, j.eventually, j.audit} {
		more, err := check(ctx, s)
		if errors.Is(err, ErrBroken) {
			return nil, err
		}
		// Any other error is a page that went away while it was being asked.
		faults = append(faults, more...)
	}
	return faults, nil
}

func (j *judge) patternFaults(s *scene) []extend.Fault {
	var faults []extend.Fault
	for _, re := range j.set.patterns {
		if s.After.Text == s.Before.Text && s.Action.Verb != ui.Restart || !re.MatchString(s.After.Text) {
			continue
		}
		for line := range strings.Lines(s.After.Text) {
			line = strings.TrimSpace(line)
			match := re.FindString(line)
			if match != "" && (s.Action.Verb == ui.Restart || !hasLine(s.Before.Text, line)) && !j.set.echoed(line, match) {
				f := fault(Pattern, Shows+line, nil, Pattern, re.String(), j.typed.mask(match))
				f.Details = map[string]string{"pattern": re.String()}
				faults = append(faults, f)
				break
			}
		}
	}
	return faults
}

func (j *judge) slowFaults(s *scene) []extend.Fault {
	var faults []extend.Fault
	budget := j.set.settings.Slow
	for i := range s.After.Events {
		e := &s.After.Events[i]
		if x := e.Exchange; budget > 0 && e.Kind == ui.Response && !e.Foreign && x != nil && x.Took > budget && x.Status > 0 && x.Resource != "websocket" {
			message := fmt.Sprintf("%s took %s", request(x), x.Took.Round(time.Millisecond))
			f := fault(Slow, message, e, Slow, j.typed.endpoint(x))
			f.Details = map[string]string{"budget": budget.String()}
			faults = append(faults, f)
		}
	}
	return faults
}

// evaluate returns the JSON value of a rule's expression.
func evaluate(ctx context.Context, s *scene, rule, expression string) (string, error) {
	raw, err := s.Driver.Evaluate(ctx, `(() => { try { return {value: `+expression+` ?? null} } catch (e) { return {thrown: String(e)} } })()`)
	if errors.Is(err, errors.ErrUnsupported) {
		return "", fmt.Errorf("%w: %q needs JavaScript, which this kind of app does not run; remove it", ErrBroken, rule)
	} else if err != nil {
		return "", err
	}
	var result struct {
		Value  json.RawMessage
		Thrown string
	}
	if err := json.Unmarshal(raw, &result); err != nil {
		return "", err
	}
	if result.Thrown != "" {
		return "", fmt.Errorf("%w: %q threw %s at %s; make it hold on pages that lack what it reads, for example with ?. or `on:`",
			ErrBroken, rule, firstLine(result.Thrown), s.After.Observation.Location)
	}
	return string(result.Value), nil
}

func test(ctx context.Context, s *scene, rule, expression string) (bool, error) {
	value, err := evaluate(ctx, s, rule, `(v => {
		if (typeof v === 'function' || v instanceof Promise) throw 'a function or promise in place of true or false';
		return !!v;
	})(`+expression+`)`)
	return value == "true", err
}

func ruleFault(oracle, name, message, check string) extend.Fault {
	f := fault(oracle, message, nil, oracle, name)
	f.Details = map[string]string{"check": check}
	return f
}

func (j *judge) always(ctx context.Context, s *scene) (faults []extend.Fault, _ error) {
	if status := s.After.Observation.Status; status >= 400 {
		return nil, nil // An error page has none of what a rule reads.
	}
	for _, r := range j.set.settings.Always {
		if !j.set.compiled[r.On].MatchString(s.After.Observation.Location) {
			continue
		}
		ok, err := test(ctx, s, r.Name, enclosed(r.Check))
		if err != nil {
			return faults, err
		}
		if !ok {
			faults = append(faults, ruleFault(Always, r.Name, "Does not hold: "+r.Name, r.Check))
		}
	}
	return faults, nil
}

func (j *judge) relations(ctx context.Context, s *scene) (faults []extend.Fault, _ error) {
	before := j.remembered
	j.remembered = nil
	if s.After.Observation.Status >= 400 {
		return nil, nil
	}
	var values []string
	for i, r := range j.set.settings.Relations {
		after, err := evaluate(ctx, s, r.Name, enclosed(r.Value))
		if err != nil {
			return faults, err
		}
		values = append(values, after)
		// A page that does not show the value says nothing about it.
		if before == nil || before[i] == "null" || after == "null" || !j.concerns(r, s) {
			continue
		}
		check := "((before, after) => " + enclosed(r.Check) + ")(" + before[i] + ", " + after + ")"
		ok, err := test(ctx, s, r.Name, check)
		if err != nil {
			return faults, err
		}
		if !ok {
			f := ruleFault(Relation, r.Name, fmt.Sprintf("Does not hold: %s (before %s, after %s)", r.Name, phrase.Cut(before[i], 40), phrase.Cut(after, 40)), r.Check)
			f.Details["value"] = r.Value
			faults = append(faults, f)
		}
	}
	j.remembered = values
	return faults, nil
}

func (j *judge) concerns(r RelationRule, s *scene) bool {
	if s.Action.Verb == ui.Restart || s.Action.Verb == ui.Observe || s.After.Has(ui.Relogin) || s.wrong || s.blocked {
		return false
	}
	return r.Action == "" || s.Action.Target != nil && j.set.compiled[r.Action].MatchString(s.Action.Target.Label)
}

// Often enough to add little to a wait, seldom enough to leave the page its time.
const pollEvery = 25 * time.Millisecond

// eventually holds the worker until each rule that has been set off is met, since
// the next action could leave the page or meet the rule by chance.
func (j *judge) eventually(ctx context.Context, s *scene) (faults []extend.Fault, _ error) {
	if s.Action.Verb == ui.Restart {
		clear(j.overdue)
	}
	for i, r := range j.set.settings.Eventually {
		due, err := test(ctx, s, r.Name, enclosed(r.When))
		if err != nil {
			return faults, err
		}
		if !due || j.overdue[i] {
			j.overdue[i] = due
			continue
		}
		met, err := await(ctx, s, r)
		if err != nil {
			return faults, err
		}
		if j.overdue[i] = !met; !met {
			f := ruleFault(Eventually, r.Name, fmt.Sprintf("Did not happen within %s: %s", r.Within, r.Name), r.Then)
			f.Details["within"] = r.Within.String()
			faults = append(faults, f)
		}
	}
	return faults, nil
}

func await(ctx context.Context, s *scene, r EventuallyRule) (bool, error) {
	for deadline := time.Now().Add(r.Within); ; {
		late := time.Now().After(deadline)
		if met, err := test(ctx, s, r.Name, enclosed(r.Then)); met || err != nil || late {
			return met, err
		}
		if err := wait.For(ctx, pollEvery); err != nil {
			return false, err
		}
	}
}

// audit runs axe-core once for each route and layer, since a run of it takes as
// long as tens of steps.
func (j *judge) audit(ctx context.Context, s *scene) (faults []extend.Fault, _ error) {
	seen := s.After.Observation
	if j.set.axe == "" || seen.Status >= 400 {
		return nil, nil
	}
	key := j.typed.place(seen.Location) + " " + seen.Layer
	if j.audited[key] {
		return nil, nil
	}
	raw, err := s.Driver.Evaluate(ctx, `(async () => { try {
		if (!window.axe?.run) (function (define, module) {`+j.set.axe+"\n"+`}).call(window);
		const {violations} = await window.axe.run(document, {resultTypes: ['violations'], iframes: false, preload: false});
		return {violations: violations.map(v => ({id: v.id, help: v.help, impact: v.impact, url: v.helpUrl, target: String(v.nodes[0].target)}))};
	} catch (e) { return {thrown: String(e)} } })()`)
	var result struct {
		Violations []struct{ ID, Help, Impact, URL, Target string }
		Thrown     string
	}
	if err == nil {
		err = json.Unmarshal(raw, &result)
	}
	if result.Thrown != "" || err != nil && (errors.Is(err, errors.ErrUnsupported) || strings.Contains(err.Error(), "SyntaxError")) {
		return nil, fmt.Errorf("%w: %s did not run as axe-core (%s); point oracles.axe at axe.min.js", ErrBroken, j.set.settings.Axe, firstLine(result.Thrown))
	}
	j.audited[key] = err == nil
	for _, v := range result.Violations {
		f := fault(Accessibility, v.Help+" ("+v.Target+")", nil, Accessibility, v.ID)
		f.Details = map[string]string{"rule": v.ID, "impact": v.Impact, "help": v.URL}
		faults = append(faults, f)
	}
	return faults, err
}
