package oracle

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rummage-test/rummage/ui"
)

// typedTexts are the latest texts that one worker typed, which the app may echo.
type typedTexts struct{ texts []string }

const (
	// A few forms' worth.
	maxTyped = 64
	// Shorter texts occur in any message by chance.
	minTyped = 3
)

func (t *typedTexts) add(action ui.Action, set *Set) {
	for _, field := range action.Fields {
		t.add(field, set)
	}
	text := action.Reply
	if action.Verb == ui.Type {
		text = action.Text
	} else if action.File != nil {
		text = action.File.Name
	}
	if text = strings.TrimSpace(text); len(text) < minTyped || slices.Contains(t.texts, text) {
		return
	}
	if len(t.texts) == maxTyped {
		t.texts = slices.Delete(t.texts, 0, 1)
	}
	t.texts = append(t.texts, text)
	if set.alarming(text) {
		set.echoes.Store(text, nil)
	}
}

func (t *typedTexts) is(text string) bool {
	return slices.ContainsFunc(t.texts, func(typed string) bool { return strings.EqualFold(typed, text) })
}

// blank replaces the typed texts that stand in a message as whole words.
func (t *typedTexts) blank(message string) string {
	for _, typed := range slices.Backward(t.texts) {
		before, after, found := strings.Cut(message, typed)
		if !found {
			before, after, found = strings.Cut(message, strings.ToUpper(typed))
		}
		last, _ := utf8.DecodeLastRuneInString(before)
		next, _ := utf8.DecodeRuneInString(after)
		// The engine's own wording is never an echo.
		if found && !unicode.IsLetter(last) && !unicode.IsLetter(next) && typed != "null" && typed != "undefined" {
			message = before + "…" + after
		}
	}
	return message
}

// echoed reports whether match, found in line, is there because a worker typed it.
func (s *Set) echoed(line, match string) bool {
	found := false
	s.echoes.Range(func(key, _ any) bool {
		typed, _ := key.(string)
		found = strings.Contains(typed, match) && (strings.Contains(line, typed) || strings.Contains(typed, line))
		return !found
	})
	return found
}

// alarming reports whether a text would be taken for a fault if a page showed it.
func (s *Set) alarming(text string) bool {
	return containsAny(text, badValues) || shownError(text) != "" || errorScreen.MatchString(text) ||
		slices.ContainsFunc(s.patterns, func(re *regexp.Regexp) bool { return re.MatchString(text) })
}

func containsAny(text string, parts []string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}
