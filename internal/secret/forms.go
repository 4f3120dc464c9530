package secret

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"html"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

const (
	// A value shorter than this occurs in any text by chance, and masking it there
	// would give it away. It is also the length of the index's keys.
	shortest = 3
	// A part of a secret counts from this length on: fewer bytes match by chance.
	shortestPart = 6
)

// An index finds the written forms of any number of secrets in one pass.
type index struct {
	// starts has a bit for each hash of a key, and spares most bytes the map.
	starts [1 << 10]uint64
	byKey  map[string][]string
}

func hashKey(s string) uint16 {
	return uint16((uint32(s[0]) | uint32(s[1])<<8 | uint32(s[2])<<16) * 2654435761 >> 16)
}

func (x *index) add(value string) {
	if len(value) < shortest {
		return
	}
	if x.byKey == nil {
		x.byKey = map[string][]string{}
	}
	inHex := hex.EncodeToString([]byte(value))
	forms := append(base64Forms(value), value, inHex, strings.ToUpper(inHex),
		strings.Join(strings.Fields(value), " "), strings.ReplaceAll(value, " ", "+"))
	// A secret may itself hold what looks like an escape, which the search undoes too.
	for plain, layer := value, 0; layer < escapeDepth; layer++ {
		plain, _ = unescape(plain, nil)
		forms = append(forms, plain, strings.ReplaceAll(plain, " ", "+"))
	}
	slices.Sort(forms)
	for _, form := range slices.Compact(forms) {
		if len(form) >= shortest {
			h := hashKey(form)
			x.starts[h/64] |= 1 << (h % 64)
			x.byKey[form[:shortest]] = append(x.byKey[form[:shortest]], form)
		}
	}
}

// base64Forms returns the characters that depend on the value alone, for each of
// the three places at which it can begin inside longer encoded data.
func base64Forms(value string) []string {
	var forms []string
	for _, encoding := range []*base64.Encoding{base64.StdEncoding, base64.RawURLEncoding} {
		forms = append(forms, encoding.EncodeToString([]byte(value)))
		for lead := range 3 {
			all := encoding.EncodeToString(append(make([]byte, lead), value...))
			if form := all[(lead*8+5)/6 : (lead+len(value))*8/6]; len(form) >= shortestPart {
				forms = append(forms, form)
			}
		}
	}
	return forms
}

// A span is the bytes of a text from start up to end.
type span struct{ start, end int }

// find returns where secrets stand in text, in order.
func (x *index) find(text string) []span {
	var found []span
	uncut, cut := strings.CutSuffix(text, "…")
	for i := 0; i+shortest <= len(text); i++ {
		if h := hashKey(text[i:]); x.starts[h/64]&(1<<(h%64)) == 0 {
			continue
		}
		end := i
		for _, form := range x.byKey[text[i:i+shortest]] {
			if strings.HasPrefix(text[i:], form) && !isPartOfName(text, span{i, i + len(form)}) {
				end = max(end, i+len(form))
			} else if cut && len(uncut)-i >= shortestPart && strings.HasPrefix(form, uncut[i:]) {
				end = max(end, len(uncut))
			}
		}
		if end > i {
			found = append(found, span{i, end})
		}
	}
	return found
}

// isPartOfName reports whether a match is a short plain word inside a longer word or
// a path. With the password "admin", masking "/admin/" would only give it away.
func isPartOfName(text string, s span) bool {
	const longestPlainWord = 8
	letter := func(c byte) bool { return c|0x20 >= 'a' && c|0x20 <= 'z' }
	if s.end-s.start > longestPlainWord || strings.Trim(text[s.start:s.end], "abcdefghijklmnopqrstuvwxyz") != "" {
		return false
	}
	return s.start > 0 && (letter(text[s.start-1]) || text[s.start-1] == '/') || s.end < len(text) && letter(text[s.end])
}

// Escapes nest: a URL in a URL's query, inside JSON.
const escapeDepth = 3

// replace masks the secrets in text.
func (x *index) replace(text string) string {
	if x.byKey == nil {
		return text
	}
	return maskLayers(text, x.find)
}

// maskLayers masks what find finds. Encoders disagree on which characters they
// escape, so it searches the unescaped text too and maps the places back.
func maskLayers(text string, find func(string) []span) string {
	found := find(text)
	plain, origin := text, []int(nil)
	for range escapeDepth {
		if plain, origin = unescape(plain, origin); origin == nil {
			break
		}
		for _, s := range find(plain) {
			found = append(found, span{origin[s.start], origin[s.end]})
		}
	}
	slices.SortFunc(found, func(a, b span) int { return a.start - b.start })
	return mask(text, found)
}

// mask replaces the spans, joining those that overlap. A Mask stays as it is, so
// that redacting twice changes nothing.
func mask(text string, spans []span) string {
	if len(spans) == 0 {
		return text
	}
	var out strings.Builder
	done := 0
	for _, s := range spans {
		if insideMask(text, s) {
			continue
		}
		if s.start >= done {
			out.WriteString(text[done:s.start])
			out.WriteString(Mask)
		}
		done = max(done, s.end)
	}
	return out.String() + text[done:]
}

func insideMask(text string, s span) bool {
	from, to := max(0, s.end-len(Mask)), min(len(text), s.start+len(Mask))
	return from < to && strings.Contains(text[from:to], Mask)
}

// unescape undoes one layer of percent, backslash and HTML escapes. It returns,
// for each byte of the result and for its end, the place in the first text, or nil
// if nothing was escaped. origin is that table for text itself.
func unescape(text string, origin []int) (string, []int) {
	if !strings.ContainsAny(text, `%\&`) {
		return text, nil
	}
	out := make([]byte, 0, len(text))
	at := make([]int, 0, len(text)+1)
	place := func(i int) int {
		if origin == nil {
			return i
		}
		return origin[i]
	}
	for i := 0; i < len(text); {
		plain, size := unescapeOne(text[i:])
		out = append(out, plain...)
		for range len(plain) {
			at = append(at, place(i))
		}
		i += size
	}
	if len(out) == len(text) {
		return text, nil
	}
	return string(out), append(at, place(len(text)))
}

// unescapeOne decodes the escape that s begins with, or else returns its first byte.
func unescapeOne(s string) (plain string, size int) {
	switch s[0] {
	case '%':
		if plain, err := url.PathUnescape(s[:min(3, len(s))]); err == nil {
			return plain, 3
		}
	case '&':
		const longestEntity = len("&#x10FFFF;")
		if end := strings.IndexByte(s[:min(longestEntity, len(s))], ';') + 1; end > 0 {
			if plain := html.UnescapeString(s[:end]); utf8.RuneCountInString(plain) == 1 {
				return plain, end
			}
		}
	case '\\':
		return unescapeBackslash(s)
	}
	return s[:1], 1
}

func unescapeBackslash(s string) (plain string, size int) {
	size = 2
	if len(s) >= 6 && s[1] == 'u' {
		size = 6
		if unit, err := strconv.ParseUint(s[2:6], 16, 16); err == nil && utf16.IsSurrogate(rune(unit)) {
			size = 12
		}
	}
	switch {
	case size > len(s):
	case s[1] == '\'':
		return "'", size
	case json.Unmarshal([]byte(`"`+s[:size]+`"`), &plain) == nil:
		return plain, size
	}
	return s[:1], 1
}
