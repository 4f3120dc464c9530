package input

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// invented matches what word returns, in any letter case and inside any other text.
var invented = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(?:` + strings.Join(nouns, "|") + `)[1-9]{3}`)
})

// Invented returns the words in a text that Rummage made up for fields, such as
// "heron688", in lower case. Data that has one in its name was made by a run.
func Invented(text string) (words []string) {
	if !strings.ContainsAny(text, "123456789") {
		return nil
	}
	for _, word := range invented().FindAllString(text, -1) {
		if word = strings.ToLower(word); !slices.Contains(words, word) {
			words = append(words, word)
		}
	}
	return words
}

// ReplaceInvented replaces each word that Invented finds, which it passes on as it is written.
func ReplaceInvented(text string, replace func(word string) string) string {
	return invented().ReplaceAllStringFunc(text, replace)
}
