// Package phrase finds words in labels, field names and links, however they are
// spelled: "Log Out", "log_out" and "/user/logOut" hold the same two.
// It also makes an app's text fit to be shown.
package phrase

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// A Text is lower-case words without accents, with one space between them.
type Text string

// Of returns the words of the parts. Words end at punctuation, between letters
// and digits, and where a capital follows a small letter.
func Of(parts ...string) Text {
	b := make([]byte, 0, 128) // most labels and links then need no growing
	for _, part := range parts {
		last := gap
		for _, r := range norm.NFD.String(part) {
			c := classOf(r)
			if c == accent {
				continue
			}
			if c != gap {
				if len(b) > 0 && (last == gap || (last == digit) != (c == digit) || last == small && c == capital) {
					b = append(b, ' ')
				}
				if c == capital {
					r = unicode.ToLower(r)
				}
				b = utf8.AppendRune(b, r)
			}
			last = c
		}
	}
	return Text(b)
}

type class int

const (
	gap class = iota
	accent
	digit
	small
	capital
)

func classOf(r rune) class {
	switch {
	case r >= 'a' && r <= 'z':
		return small
	case unicode.IsUpper(r):
		return capital
	case unicode.IsLetter(r):
		return small
	case unicode.IsDigit(r):
		return digit
	case r >= utf8.RuneSelf && unicode.Is(unicode.Mn, r):
		return accent
	}
	return gap
}

// Has reports whether the words of other appear in t, whole and in order.
func (t Text) Has(other Text) bool {
	return other != "" && strings.Contains(" "+string(t)+" ", " "+string(other)+" ")
}

// A Set is phrases that mean the same.
type Set struct {
	// byStart holds whole phrases, and fragments parts of words, by their first byte.
	byStart, fragments [256][]string
}

// NewSet reads phrases separated by commas. One that starts with * may be part
// of a word, which suits compounds and scripts that are written without spaces.
func NewSet(list string) *Set {
	s := new(Set)
	for item := range strings.SplitSeq(list, ",") {
		words := string(Of(item))
		index := &s.byStart
		if strings.HasPrefix(strings.TrimSpace(item), "*") {
			index = &s.fragments
		}
		if words != "" {
			index[words[0]] = append(index[words[0]], words)
		}
	}
	return s
}

// In reports whether t holds one of the phrases.
func (s *Set) In(t Text) bool {
	for i := range len(t) {
		rest := string(t[i:])
		for _, fragment := range s.fragments[t[i]] {
			if strings.HasPrefix(rest, fragment) {
				return true
			}
		}
		if i > 0 && t[i-1] != ' ' {
			continue
		}
		for _, p := range s.byStart[t[i]] {
			if strings.HasPrefix(rest, p) && (len(rest) == len(p) || rest[len(p)] == ' ') {
				return true
			}
		}
	}
	return false
}

// Is reports whether t is one of the phrases and nothing more.
func (s *Set) Is(t Text) bool {
	return t != "" && (slices.Contains(s.byStart[t[0]], string(t)) || slices.Contains(s.fragments[t[0]], string(t)))
}
