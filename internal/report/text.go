// Package report presents a run to people and to programs.
package report

import (
	"regexp"
	"strings"
	"unicode"
)

// Text makes text from an app safe for a terminal: control characters other than
// line feeds and tabs, and marks that reorder text, become a replacement character.
// What a CI service would take for a command in its log is broken up.
func Text(s string) string {
	return ciCommand.ReplaceAllStringFunc(printable(s), func(start string) string {
		return start[:len(start)-1] + " " + start[len(start)-1:]
	})
}

var ciCommand = regexp.MustCompile(`(?m)^[ \t]*::|##(vso|teamcity)?\[`)

func printable(s string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\r':
			return -1
		case r == '\n' || r == '\t':
			return r
		case unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r):
			return unicode.ReplacementChar
		}
		return r
	}, s)
}

// Line is Text on one line of at most limit characters.
func Line(s string, limit int) string {
	runes := []rune(strings.Join(strings.Fields(Text(s)), " "))
	if len(runes) > limit {
		return string(runes[:limit-1]) + "…"
	}
	return string(runes)
}
