// Package phrase finds words in labels, field names and links, however they are
// spelled: "Log Out", "log_out" and "/user/logOut" hold the same two.
package phrase

import (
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
	var b strings.Builder
	for _, part := range parts {
		last := ' '
		for _, r := range norm.NFD.String(part) {
			switch {
			case r >= utf8.RuneSelf && unicode.Is(unicode.Mn, r):
				continue
			case !unicode.IsLetter(r) && !unicode.IsDigit(r):
				last = ' '
				continue
			}
			if b.Len() > 0 && startsWord(last, r) {
				b.WriteByte(' ')
			}
			b.WriteRune(unicode.ToLower(r))
			last = r
		}
	}
	return Text(b.String())
}

func startsWord(last, r rune) bool {
	return last == ' ' || unicode.IsDigit(last) != unicode.IsDigit(r) || unicode.IsLower(last) && unicode.IsUpper(r)
}

// Has reports whether the words of other appear in t, whole and in order.
func (t Text) Has(other Text) bool {
	return other != "" && strings.Contains(" "+string(t)+" ", " "+string(other)+" ")
}

// A Set is phrases that mean the same.
type Set struct {
	byFirstWord map[string][]string
	fragments   []string
}

// NewSet reads phrases separated by commas. One that starts with * may be part
// of a word, which suits compounds and scripts that are written without spaces.
func NewSet(list string) *Set {
	s := &Set{byFirstWord: map[string][]string{}}
	for item := range strings.SplitSeq(list, ",") {
		words := string(Of(item))
		if strings.HasPrefix(strings.TrimSpace(item), "*") {
			s.fragments = append(s.fragments, words)
		} else if words != "" {
			first, _, _ := strings.Cut(words, " ")
			s.byFirstWord[first] = append(s.byFirstWord[first], words)
		}
	}
	return s
}

// In reports whether t holds one of the phrases.
func (s *Set) In(t Text) bool {
	for rest := string(t); rest != ""; {
		word, next, _ := strings.Cut(rest, " ")
		for _, p := range s.byFirstWord[word] {
			if strings.HasPrefix(rest, p) && (len(rest) == len(p) || rest[len(p)] == ' ') {
				return true
			}
		}
		rest = next
	}
	for _, fragment := range s.fragments {
		if strings.Contains(string(t), fragment) {
			return true
		}
	}
	return false
}

// Is reports whether t is one of the phrases and nothing more.
func (s *Set) Is(t Text) bool {
	first, _, _ := strings.Cut(string(t), " ")
	for _, phrases := range [][]string{s.byFirstWord[first], s.fragments} {
		for _, p := range phrases {
			if p == string(t) {
				return true
			}
		}
	}
	return false
}
