package repro

import (
	"encoding/json"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/rummage-test/rummage/internal/finding"
	"github.com/rummage-test/rummage/internal/input"
	"github.com/rummage-test/rummage/ui"
)

// A renaming gives made-up words other digits. On an app that keeps its data, a
// replay under new names cannot lean on what an earlier one made, or collide with it.
type renaming map[string]string

// newNames returns a renaming that swaps each word with a new one, and so undoes
// itself. Where a replay comes upon a word's old data, it reports a name that it did not make.
func (l *Lab) newNames(words []string) renaming {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.named == nil || len(l.named) > maxNamed {
		l.named = map[string]bool{}
	}
	swap := renaming{}
	words = input.Invented(strings.Join(words, " "))
	for _, word := range words {
		name := word
		for slices.Contains(words, name) || l.named[name] {
			name = strings.Map(func(r rune) rune {
				if r >= '1' && r <= '9' {
					return '1' + rand.Int32N(9)
				}
				return r
			}, word)
		}
		swap[word], swap[name], l.named[name] = name, word, true
	}
	return swap
}

// A word has 729 forms, so with this many taken a free one is still soon found.
const maxNamed = 300

// text keeps each word's letter case.
func (r renaming) text(text string) string {
	return input.ReplaceInvented(text, func(word string) string {
		name, renamed := r[strings.ToLower(word)]
		if !renamed {
			return word
		}
		return strings.TrimRight(word, "123456789") + name[strings.IndexAny(name, "123456789"):]
	})
}

func (r renaming) steps(steps []finding.Step) []finding.Step {
	steps = slices.Clone(steps)
	for i, step := range steps {
		steps[i] = finding.Step{Action: r.action(step.Action), Location: r.text(step.Location)}
	}
	return steps
}

func (r renaming) action(a ui.Action) ui.Action {
	a.Text, a.Reply, a.Fields = r.text(a.Text), r.text(a.Reply), slices.Clone(a.Fields)
	for i, field := range a.Fields {
		a.Fields[i] = r.action(field)
	}
	for _, target := range []**ui.Target{&a.Target, &a.To} {
		if *target != nil {
			t := **target
			t.Label, t.Context, t.Link, t.Field, t.ID, t.TestID = r.text(t.Label), r.text(t.Context), r.text(t.Link), r.text(t.Field), r.text(t.ID), r.text(t.TestID)
			*target = &t
		}
	}
	if a.File != nil {
		a.File = &ui.File{Name: r.text(a.File.Name), Data: a.File.Data}
	}
	return a
}

// result renames all that a replay reports.
func (r renaming) result(result *Result) {
	var evidence finding.Evidence
	if text, err := json.Marshal(result.Evidence); err == nil && json.Unmarshal([]byte(r.text(string(text))), &evidence) == nil {
		result.Evidence = evidence
	}
	result.Steps = r.steps(result.Steps)
	if d := result.Diverged; d != nil {
		d.Action, d.Reason = r.text(d.Action), r.text(d.Reason)
	}
}
