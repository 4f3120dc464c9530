package input

import (
	"iter"
	"slices"
	"strings"
)

// inventedIn yields the start and the end of each text that word may have returned, in any
// letter case and inside any other text. Confirming a finding asks this of megabytes,
// for which a regular expression of all the nouns takes seconds.
func inventedIn(text string) iter.Seq2[int, int] {
	const digits = 3
	digit := func(i int) bool { return text[i] >= '1' && text[i] <= '9' }
	return func(yield func(start, end int) bool) {
		for i := 1; i+digits <= len(text); i++ {
			if !digit(i) || text[i-1] < 'A' || !digit(i+1) || !digit(i+2) {
				continue
			}
			start := i
			for _, noun := range nouns {
				if at := i - len(noun); at >= 0 && at < start && strings.EqualFold(text[at:i], noun) {
					start = at
				}
			}
			if start < i && !yield(start, i+digits) {
				return
			}
		}
	}
}

// Invented returns the words in a text that Rummage made up for fields, such as
// "heron688", in lower case. Data that has one in its name was made by a run.
func Invented(text string) (words []string) {
	for start, end := range inventedIn(text) {
		if word := strings.ToLower(text[start:end]); !slices.Contains(words, word) {
			words = append(words, word)
		}
	}
	return words
}

// ReplaceInvented replaces each word that Invented finds, which it passes on as it is written.
func ReplaceInvented(text string, replace func(word string) string) string {
	var out strings.Builder
	done := 0
	for start, end := range inventedIn(text) {
		out.WriteString(text[done:start] + replace(text[start:end]))
		done = end
	}
	return out.String() + text[done:]
}
