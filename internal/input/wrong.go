package input

import (
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/rummage-test/rummage/ui"
)

// A flaw is a way for a value to be wrong. Its name is part of a variant.
type flaw string

const (
	zero      flaw = "zero"
	negative  flaw = "negative"
	huge      flaw = "huge"
	letter    flaw = "letters"
	markup    flaw = "markup"
	quotes    flaw = "quotes"
	long      flaw = "long"
	nonLatin  flaw = "non-latin"
	blank     flaw = "blank"
	malformed flaw = "malformed"
)

// longText passes the usual column widths of 255, 1,024 and 4,096.
const longText = 5000

const quotedText, nonLatinText = `o'clock "(50%" \ [&`, "日本語 Привет مرحبا é 🌿"

// flawed recognises the start of a text that a flaw has left in a field.
func flawed(value string) bool {
	const mark, longestWord = 9, 40
	first, _, _ := strings.Cut(value, " ")
	return Invented(first) != nil && len(first) > longestWord ||
		slices.ContainsFunc([]string{ui.MarkupProbe, quotedText, nonLatinText}, func(flaw string) bool { return strings.Contains(value, flaw[:mark]) })
}

// flawsOf lists the flaws that are likely to matter in a field, likeliest first.
func flawsOf(f *field) []flaw {
	switch {
	case f.input.Type == "number":
		return []flaw{zero, negative, huge}
	case f.kind.numeric():
		return []flaw{zero, negative, huge, letter}
	case f.kind.free():
		return []flaw{markup, quotes, long, nonLatin, blank}
	case f.kind.typed() && f.input.Type != "color", f.kind == file:
		return []flaw{malformed}
	}
	return nil
}

// farDates are all that can be wrong in fields that take nothing but a date or time.
var farDates = map[string][]string{
	"date":           {"1900-01-01", "9999-12-31", "2024-02-29"},
	"datetime-local": {"1900-01-01T00:00", "9999-12-31T23:59"},
	"month":          {"1900-01", "9999-12"},
	"week":           {"1900-W01", "2020-W53"},
	"time":           {"00:00", "23:59"},
}

// tagged puts a word in front of s, where the field has room for both.
func tagged(s string, f *field, rng *rand.Rand) string {
	if both := word(rng) + " " + s; both == clipped(both, f.input.MaxLength) {
		return both
	}
	return clipped(s, f.input.MaxLength)
}

func wrongValue(f *field, how flaw, rng *rand.Rand) string {
	switch how {
	case zero:
		return "0"
	case negative:
		return pick(rng, []string{"-1", "-7", "-250"})
	case huge:
		// The first is past 32 bits; the second past 64, and past what a float holds exactly.
		return pick(rng, []string{"99999999999", "99999999999999999999"})
	case letter:
		return pick(rng, nouns)
	case markup:
		return tagged(ui.MarkupProbe, f, rng)
	case quotes:
		return tagged(quotedText, f, rng)
	case long:
		return clipped(strings.Repeat(word(rng), longText)[:longText], f.input.MaxLength)
	case nonLatin:
		return tagged(nonLatinText, f, rng)
	case blank:
		return pick(rng, []string{"", "   "})
	}
	if dates, ok := farDates[f.input.Type]; ok {
		return pick(rng, dates)
	}
	// The first two get past the browser's own check, and so reach the app's.
	switch f.kind {
	case email:
		return pick(rng, []string{"o'" + word(rng) + "+tag@invalid", word(rng) + "@invalid", word(rng)})
	case link:
		return pick(rng, []string{"rummage:" + word(rng), "https://example.com/%'\"", word(rng)})
	case host:
		return "-'" + word(rng) + "..invalid"
	case date, birthday:
		return pick(rng, []string{"2023-02-31", "31/31/2023", pick(rng, nouns)})
	}
	return clipped(pick(rng, []string{"x", "0", "x'\"-1"}), f.input.MaxLength)
}
