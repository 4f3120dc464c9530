package input

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/rummage-test/rummage/internal/phrase"
	"github.com/rummage-test/rummage/ui"
)

// pools hold the latest values of each kind that the app showed or accepted.
// Those of kind search are the words of rows; texts, user names and mail addresses were typed.
type pools map[kind][]string

const (
	// poolSize keeps to recent values, which are likelier to still exist.
	poolSize = 32
	// scanned bounds the text read at each step.
	scanned = 4096
)

var (
	reservedMail = regexp.MustCompile(`(?i)^[\w.+-]+@([\w-]+\.)*(example\.(com|org|net)|example|test)$`)
	// alarming words would be taken for the app's own if it showed them back.
	alarming = phrase.NewSet("*error, *exception, *warning, *fatal, *fail, *traceback, *sqlstate, undefined, null, nan, na n, nil, none, object, notice, deprecated, invalid, infinity, redacted, secret, panic, ora")
)

func (p pools) add(k kind, value string) {
	pool := p[k]
	if slices.Contains(pool, value) || alarming.In(phrase.Of(value)) {
		return
	}
	if len(pool) == poolSize {
		pool = slices.Delete(pool, 0, 1)
	}
	p[k] = append(pool, strings.Clone(value))
}

// A sighting is a value in the app's text.
type sighting struct {
	kind  kind
	value string
}

// sightings finds codes, reference numbers and the words of rows.
func sightings(after ui.Outcome) []sighting {
	var found []sighting
	previous := ""
	for token := range strings.FieldsSeq(after.Text[:min(len(after.Text), scanned)]) {
		token = strings.Trim(token, `.,:;!?()#"'“”`)
		if k, ok := kindOfToken(token, previous); ok && len(found) < poolSize {
			found = append(found, sighting{k, token})
		}
		previous = token
	}
	row, rows := "", 0
	for i := range after.Observation.Widgets {
		const maxRows = 4 // leaves room in the pool for other screens
		if w := &after.Observation.Widgets[i]; w.Context != row && w.Context != "" && rows < maxRows && !strings.HasPrefix(w.Scope, "navigation") {
			row, rows = w.Context, rows+1
			if first, _, _ := strings.Cut(row, " "); len(first) > 2 && !strings.ContainsFunc(first, func(r rune) bool { return !unicode.IsLetter(r) }) {
				found = append(found, sighting{search, first})
			}
		}
	}
	return found
}

func kindOfToken(token, previous string) (kind, bool) {
	const shortest, longest = 4, 40
	if len(token) < shortest || len(token) > longest {
		return 0, false
	}
	var capitals, numerals, others int
	for i := range len(token) {
		switch c := token[i]; {
		case c >= 'A' && c <= 'Z':
			capitals++
		case c >= '0' && c <= '9':
			numerals++
		case c != '-':
			others++
		}
	}
	// From ten digits on, a number may be a telephone's or a card's.
	if numerals == len(token) {
		return reference, numerals < 10
	}
	return coupon, others == 0 && capitals > 1 && (numerals > 0 || strings.EqualFold(previous, "code"))
}

// reuse returns a value from the pools, or nothing if a new one is to be made.
func (p *plan) reuse(d *draw) string {
	var from []string
	switch {
	case d.unique:
	case p.logsIn:
		if p.rng.IntN(4) > 0 && (d.kind == email || d.kind == username) {
			from = p.seen[d.kind]
		}
	case d.kind == search && p.rng.IntN(4) > 0:
		from = slices.Concat(p.seen[search], p.seen[text], p.seen[text])
	case (d.kind == coupon || d.kind == reference) && p.rng.IntN(4) > 0:
		from = p.seen[d.kind]
	case d.kind.free() && d.attempt%4 == 3 && d.example == "" && !p.memory.accepted:
		// Nothing made up has worked, so the field may want something that exists.
		from = slices.Concat(p.seen[coupon], p.seen[reference], p.seen[search], p.seen[text])
	case d.kind == text && d.attempt == 0 && !p.wrong && p.memory.accepted && p.rng.IntN(10) == 0:
		from = p.seen[text] // a duplicate
	}
	if len(from) == 0 {
		return ""
	}
	v := pick(p.rng, from)
	if re, _ := compile(d.pattern); p.avoids(v) || v != d.fit(v) || d.pattern != "" && re != nil && !re.MatchString(v) {
		return ""
	}
	return v
}

func shapedLikeLogin(fields []field) bool {
	passwords, typed := 0, 0
	for i := range fields {
		if f := &fields[i]; f.kind == password && f.input.Autocomplete != "new-password" {
			passwords++
		} else if f.kind.typed() {
			typed++
		}
	}
	return passwords == 1 && typed == 1
}
