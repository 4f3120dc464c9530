package identity

import (
	"iter"
	"net/url"
	"path"
	"slices"
	"strings"
	"unicode"
)

// routingKeys choose the page in apps that route by query.
var routingKeys = set(`action act do op cmd command task page view tab step mode route module mod section
	controller method screen pane panel option layout func fn call`)

// freeKeys carry data, however short their values are.
var freeKeys = set(`id pk key uid uuid slug name title q s query search term keyword keywords text tag token
	csrf nonce sectok hash sid session ref return returnto returnurl redirect next back continue from to url uri
	path file filename user username email date time ts rev offset cursor`)

// A template is a location with its data masked. The path runs on through a hash
// route, whose first segment is "#".
type template struct {
	segments []string
	query    []parameter
}

type parameter struct{ key, value string }

const masked = "*"

func parseTemplate(location string) template {
	rest, fragment, _ := strings.Cut(location, "#")
	rest, query, _ := strings.Cut(rest, "?")
	t := template{segments: maskSegments(rest)}
	if route := strings.TrimPrefix(fragment, "!"); strings.HasPrefix(route, "/") && route != "/" {
		route, hashQuery, _ := strings.Cut(route, "?")
		t.segments = append(append(t.segments, "#"), maskSegments(route)...)
		query += "&" + hashQuery
	}
	for pair := range strings.SplitSeq(query, "&") {
		if key, value, _ := strings.Cut(pair, "="); key != "" {
			key = maskName(unescape(key))
			t.query = append(t.query, parameter{key, maskValue(key, unescape(value))})
		}
	}
	slices.SortFunc(t.query, func(a, b parameter) int { return strings.Compare(a.key+"="+a.value, b.key+"="+b.value) })
	t.query = slices.Compact(t.query)
	return t
}

func unescape(text string) string {
	if plain, err := url.QueryUnescape(text); err == nil {
		return plain
	}
	return text
}

func maskSegments(route string) []string {
	var segments []string
	for segment := range strings.SplitSeq(route, "/") {
		// A session id may follow a semicolon.
		if segment, _, _ = strings.Cut(segment, ";"); segment == "" {
			continue
		}
		if plain := unescape(segment); holdsData(plain) || strings.ContainsAny(plain, "?&=#") {
			segment = masked
			if extension := path.Ext(plain); len(extension) <= 5 && !hasDigit(extension) {
				segment += extension
			}
		}
		segments = append(segments, segment)
	}
	return segments
}

// maxSlugWords is the most words in the name of a page; more make a title.
const maxSlugWords = 4

func holdsData(text string) bool {
	all := words(text)
	return len(all) > maxSlugWords || slices.ContainsFunc(all, func(word string) bool {
		return isNumber(word) && !hasUnit(word) || madeUp(word) || len(word) >= 6 && isHex(word)
	})
}

// hasUnit tells the page "2fa" from the record 2.
func hasUnit(word string) bool { return len(word) <= 3 && word[len(word)-1] > '9' }

// maxEnumerated is the longest value that still reads as one of a few choices.
const maxEnumerated = 24

func maskValue(key, value string) string {
	switch {
	case key == "step" && len(value) == 1:
		return value
	case freeKeys[key] || strings.HasSuffix(key, " id") || len(value) > maxEnumerated || holdsData(value):
		return masked
	case strings.ContainsFunc(value, func(r rune) bool { return r > unicode.MaxASCII || !isWordRune(r) && !strings.ContainsRune("_-./", r) }):
		return masked
	}
	return value
}

func (t template) path() string { return "/" + strings.Join(t.segments, "/") }

func (t template) String() string {
	var b strings.Builder
	b.WriteString(t.path())
	for i, p := range t.query {
		b.WriteString([]string{"?", "&"}[min(i, 1)] + p.key + "=" + p.value)
	}
	return b.String()
}

// route drops the parameters that do not choose the page.
func (t template) route() template {
	t.query = slices.DeleteFunc(slices.Clone(t.query), func(p parameter) bool { return !routingKeys[p.key] || p.value == masked || p.value == "" })
	return t
}

// variables lists the parts of the template that may turn out to be data, each
// as the subject of a Free rule, with its value. A first segment is never one:
// masking it would merge all of an app's top pages.
func (t template) variables() []parameter {
	var found []parameter
	for i := 1; i < len(t.segments); i++ {
		if segment := t.segments[i]; segment != "#" && t.segments[i-1] != "#" && segment != masked {
			found = append(found, parameter{t.segmentVariable(i), segment})
		}
	}
	for _, p := range t.query {
		if !routingKeys[p.key] && p.value != masked {
			found = append(found, parameter{"?" + p.key, p.value})
		}
	}
	return found
}

func (t template) segmentVariable(i int) string {
	return "/" + strings.Join(t.segments[:i], "/") + "/" + masked
}

// free masks the given variables.
func (t template) free(variables map[string]bool) template {
	if len(variables) == 0 {
		return t
	}
	given := t
	t = template{slices.Clone(t.segments), slices.Clone(t.query)}
	for i := 1; i < len(t.segments); i++ {
		// A variable may have been found before one further left was.
		if variables[t.segmentVariable(i)] || variables[given.segmentVariable(i)] {
			t.segments[i] = masked
		}
	}
	for i, p := range t.query {
		if variables["?"+p.key] {
			t.query[i].value = masked
		}
	}
	return t
}

// Route returns a location's route: its path, hash route and routing parameters,
// with numbers, dates and tokens masked.
func Route(location string) string {
	if !IsAddress(location) {
		return Mask(location)
	}
	return parseTemplate(location).route().String()
}

// IsAddress tells a web location from the name of a window.
func IsAddress(location string) bool {
	return strings.HasPrefix(location, "/") || strings.Contains(location, "://")
}

// Leaves reports whether a link leads to another page than the one at location,
// and does not only run script or jump within it.
func Leaves(link, location string) bool {
	page, fragment, hashed := strings.Cut(link, "#")
	here, _, _ := strings.Cut(location, "#")
	return IsAddress(link) && (!hashed || page != here || isHashRoute(fragment))
}

func isHashRoute(fragment string) bool {
	return strings.HasPrefix(strings.TrimPrefix(fragment, "!"), "/")
}

// linkTemplate returns the template of a link that Leaves, or else nothing.
func linkTemplate(link, location string) string {
	if !Leaves(link, location) {
		return ""
	}
	return parseTemplate(link).String()
}

// Parts yields what an address is made of, data included: each segment of its
// path and hash route with its position, and each parameter with position -1.
func Parts(address string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		page, fragment, _ := strings.Cut(address, "#")
		if !isHashRoute(fragment) {
			fragment = ""
		}
		position := 0
		for _, half := range []string{page, fragment} {
			route, query, _ := strings.Cut(half, "?")
			for segment := range strings.SplitSeq(route, "/") {
				if position++; segment != "" && !yield(position, unescape(segment)) {
					return
				}
			}
			for pair := range strings.SplitSeq(query, "&") {
				if _, value, _ := strings.Cut(pair, "="); value != "" && !yield(-1, unescape(pair)) {
					return
				}
			}
		}
	}
}
