// Package report presents a run to people and to programs.
package report

import (
	"regexp"
	"strings"

	"github.com/rummage-test/rummage/internal/phrase"
)

// Text makes text from an app safe for a terminal, and breaks up what a CI
// service would take for a command in its log.
func Text(s string) string {
	return ciCommand.ReplaceAllStringFunc(phrase.Printable(s), func(start string) string {
		return start[:len(start)-1] + " " + start[len(start)-1:]
	})
}

var ciCommand = regexp.MustCompile(`(?m)^[ \t]*::|##(vso|teamcity)?\[`)

// Line is Text on one line of at most limit characters.
func Line(s string, limit int) string {
	line := strings.Join(strings.Fields(Text(s)), " ")
	if phrase.Head(line, limit) == line {
		return line
	}
	return phrase.Cut(line, limit-1)
}
