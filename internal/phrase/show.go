package phrase

import (
	"strings"
	"unicode"
)

// Head returns the first limit characters of a text.
func Head(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	for i := range text {
		if limit--; limit < 0 {
			return text[:i]
		}
	}
	return text
}

// Cut returns a text of up to limit characters as it is, and a longer one as its
// Head and "…".
func Cut(text string, limit int) string {
	if head := Head(text, limit); len(head) < len(text) {
		return strings.TrimRight(head, " ") + "…"
	}
	return text
}

// Printable keeps a text from steering a terminal: control characters other than
// line feeds and tabs, and marks that reorder text, become a replacement character.
func Printable(text string) string {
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
	}, text)
}
