package input

import (
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/rummage-test/rummage/internal/phrase"
)

// rules are what is known of the values that a field accepts, from its
// attributes and from what the app has said about it.
type rules struct {
	kind                 kind
	low, high, step      float64
	minLength, maxLength int
	pattern              string
	// example is a value or a format that the app showed.
	example string
	// digits is the exact number of digits, if one was asked for.
	digits       int
	unique       bool
	past, future bool
	lettersOnly  bool
}

var (
	mailAddress = regexp.MustCompile(`^[^@\s]+@[^@\s]+\.\w+$`)
	plainNumber = regexp.MustCompile(`^-?\d{1,9}(\.\d+)?$`)
	anyNumber   = regexp.MustCompile(`-?\b\d[\d,]*(\.\d+)?`)
	exampleIn   = regexp.MustCompile(`(?i)(?:\be\.?g\b\.?|\bexample\b|\blike\b|\bsuch as\b|\bformat\b|\bz\. ?b\.)[:,]?\s+(?:(?:is|of|must be)\s+)?["'“‘]?([^\s"'”’)]*[^\s"'”’).,])`)
	quotedIn    = regexp.MustCompile(`(?i)\b(?:type|enter|be|one of)\b:?\s+["'“‘]([^"'”’]{1,40})["'”’]`)
	shapeIn     = regexp.MustCompile(`\b[A-Z]+[-/ ]?[0-9#]{2,}[-A-Z0-9#]*`)
	// sample matches a placeholder that is a value and no prompt, such as "1h 30m" or "v1.2.0".
	sample = regexp.MustCompile(`^(?:[a-z]?\d+(?:[a-z]{1,3}|(?:\.\d+){2,}) ?){1,3}$`)

	atLeast    = phrase.NewSet("at least, minimum, min, or more, too short, no less than, mindestens, au moins, al menos, minstens")
	moreThan   = phrase.NewSet("greater than, more than, longer than, above, over")
	atMost     = phrase.NewSet("at most, maximum, max, or less, or fewer, no more than, up to, exceed, too long, only, höchstens, maximal, au plus")
	lessThan   = phrase.NewSet("less than, fewer than, shorter than, below, under")
	negated    = phrase.NewSet("not, no, cannot, t")
	characters = phrase.NewSet("character, characters, chars, letters, long, length, zeichen, caractères, caracteres, tekens")
	digitWords = phrase.NewSet("digit, digits, ziffern, chiffres, dígitos")
	taken      = phrase.NewSet("already, taken, exists, unique, duplicate, in use, bereits, déjà")
	aNumber    = phrase.NewSet("a number, numeric, integer, whole number, valid number, positive, zahl, un nombre")
	letters    = phrase.NewSet("only letters, letters only, only contain letters, alphabetic, alphanumeric, lowercase, no spaces")
	// verdicts stand where an example might, as in "the format is invalid".
	verdicts  = phrase.NewSet("invalid, incorrect, wrong, not, unknown, unsupported, required, error")
	inThePast = phrase.NewSet("past")
	inFuture  = phrase.NewSet("future")
)

func rulesOf(f *field, complaints []string) rules {
	r := rules{
		kind: f.kind, low: parse(f.input.Min, math.Inf(-1)), high: parse(f.input.Max, math.Inf(1)), step: parse(f.input.Step, 1),
		minLength: f.input.MinLength, maxLength: f.input.MaxLength, pattern: f.input.Pattern,
	}
	r.readExample(f.Label)
	r.readExample(f.input.Placeholder)
	if r.example == "" && (shapeIn.FindString(f.input.Placeholder) == f.input.Placeholder || !f.kind.numeric() && sample.MatchString(f.input.Placeholder)) {
		r.example = f.input.Placeholder
	}
	for _, complaint := range complaints {
		r.read(complaint, f)
	}
	return r
}

func parse(s string, otherwise float64) float64 {
	if n, err := strconv.ParseFloat(strings.ReplaceAll(s, ",", ""), 64); err == nil && !math.IsNaN(n) && !math.IsInf(n, 0) {
		return n
	}
	return otherwise
}

func (r *rules) readExample(s string) bool {
	m := quotedIn.FindStringSubmatch(s)
	if m == nil {
		m = exampleIn.FindStringSubmatch(s)
	}
	if m == nil || verdicts.Is(phrase.Of(m[1])) {
		return false
	}
	r.example = m[1]
	return true
}

// read takes what it can from one of the app's complaints.
func (r *rules) read(complaint string, f *field) {
	words := phrase.Of(complaint)
	r.unique = r.unique || taken.In(words)
	r.lettersOnly = r.lettersOnly || letters.In(words)
	// "Cannot be in the past" asks for the same as "must be in the future".
	if past := inThePast.In(words); past || inFuture.In(words) {
		r.past = past != negated.In(words)
		r.future = !r.past
	}
	if f.kind.free() {
		if k := kindOfWords(words); !k.free() && !k.numeric() && !f.words.Has(words) {
			r.kind = k
		} else if aNumber.In(words) && !characters.In(words) {
			r.kind = number
		}
	}
	if shape := dateShape.FindString(complaint); shape != "" {
		r.kind, r.example = date, shape
		return
	}
	if r.readExample(complaint) {
		return
	}
	if shape := shapeIn.FindString(complaint); shape != "" && !strings.Contains(f.Value, shape) {
		r.example = shape
		return
	}
	r.readBounds(anyNumber.FindAllString(strings.ReplaceAll(complaint, "-", " "), 2), words)
}

func (r *rules) readBounds(numbers []string, words phrase.Text) {
	if len(numbers) == 0 {
		return
	}
	first, last := parse(numbers[0], 0), parse(numbers[len(numbers)-1], 0)
	low, high := math.Inf(-1), math.Inf(1)
	switch not := negated.In(words); {
	case first < last:
		low, high = first, last
	case atLeast.In(words), not && lessThan.In(words):
		low = first
	case not && moreThan.In(words), atMost.In(words):
		high = first
	case moreThan.In(words):
		low = first + 1
	case lessThan.In(words):
		high = first - 1
	case digitWords.In(words) || characters.In(words):
		low, high = first, first
	default:
		return
	}
	switch {
	case characters.In(words) || r.kind == password:
		r.minLength = max(r.minLength, lengthOf(low))
		if !math.IsInf(high, 0) {
			r.maxLength = lengthOf(high)
		}
	case digitWords.In(words):
		r.digits = max(lengthOf(low), 1)
	default:
		r.low, r.high = max(r.low, low), min(r.high, high)
		if r.kind.free() {
			r.kind = number
		}
	}
}

// lengthOf keeps a length that the app names within what is sensible to type.
func lengthOf(n float64) int { return int(min(max(n, 0), longText)) }
