package input

import (
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/brianvoe/gofakeit/v7"

	"github.com/rummage-test/rummage/internal/phrase"
)

// validPassword meets the usual rules. It never varies, so that an account that
// was signed up for can be logged in to.
const validPassword = "Quince-47-Harbor!"

// nouns holds no word that an oracle could take for an error, and none that is
// reserved in a query language.
var nouns = strings.Fields(`amber anchor apple aspen badger basil birch bramble canyon cedar clover comet coral daisy
	ember fennel fern garnet ginger harbor hazel heron indigo juniper kestrel lantern lemon linen maple meadow mint
	nutmeg olive otter pebble pepper plum poppy quartz raven river saffron sage spruce thistle tulip velvet walnut willow`)

func pick[T any](rng *rand.Rand, from []T) T { return from[rng.IntN(len(from))] }

func randomOf(rng *rand.Rand, alphabet string, n int) string {
	b := make([]byte, n)
	for i := range b {
		b[i] = alphabet[rng.IntN(len(alphabet))]
	}
	return string(b)
}

func digits(rng *rand.Rand, n int) string { return randomOf(rng, "123456789", n) }

// word is fresh, and passes for a title, a user name, a file name or a column.
// Its digits make identity mask it and what follows it, so text that starts with
// it adds no screen to the model.
func word(rng *rand.Rand) string { return pick(rng, nouns) + digits(rng, 3) }

func capital(s string) string { return strings.ToUpper(s[:1]) + s[1:] }

func sentence(rng *rand.Rand) string {
	return fmt.Sprintf("%s is by the %s and the %s.", capital(word(rng)), pick(rng, nouns), pick(rng, nouns))
}

// A draw is one try at a valid value.
type draw struct {
	rules
	field *field
	rng   *rand.Rand
	// attempt counts the rejections so far, and so moves on to other formats.
	attempt int
	// dates counts the form's earlier date fields, so that a range runs forwards.
	dates int
}

func (d *draw) format(formats ...string) string { return formats[d.attempt%len(formats)] }

// value returns text that fits the rules, as far as they can be met.
func (d *draw) value() string {
	v := d.fit(d.plain())
	if d.pattern == "" {
		return v
	}
	re, source := compile(d.pattern)
	if re == nil {
		return v
	}
	const tries = 8 // more than any kind has formats
	for other, i := *d, 0; i < tries; i++ {
		if candidate := d.fit(other.plain()); re.MatchString(candidate) {
			return candidate
		}
		other.attempt++
	}
	// An invented address or number could be somebody's.
	if d.kind == email || d.kind == link || d.kind == host || d.kind == card {
		return v
	}
	for range tries {
		candidate := gofakeit.NewFaker(d.rng, false).Regex(source)
		if d.kind == phone {
			candidate = asTestPhone(candidate)
		}
		if candidate != "" && re.MatchString(candidate) && candidate == d.fit(candidate) {
			return candidate
		}
	}
	return v
}

var lookaround = regexp.MustCompile(`\(\?<?[=!][^)]*\)`)

// compile drops the lookarounds that Go's expressions lack.
func compile(pattern string) (*regexp.Regexp, string) {
	source := lookaround.ReplaceAllString(pattern, "")
	re, err := regexp.Compile("^(?:" + source + ")$")
	if err != nil {
		return nil, ""
	}
	return re, source
}

// asTestPhone writes a number of the range kept for fiction over the digits of shape.
func asTestPhone(shape string) string {
	const number = "12025550142"
	b, next := []byte(shape), len(number)-1
	for i := len(b) - 1; i >= 0 && next >= 0; i-- {
		if b[i] >= '0' && b[i] <= '9' {
			b[i] = number[next]
			next--
		}
	}
	return string(b)
}

func (d *draw) fit(v string) string {
	if d.kind == email || d.kind == link || d.kind == host {
		return v // cutting or padding would change the domain
	}
	if d.lettersOnly && d.kind.free() {
		v = strings.Map(func(r rune) rune {
			switch {
			case unicode.IsLetter(r):
				return unicode.ToLower(r)
			case unicode.IsDigit(r):
				return r - '0' + 'a'
			}
			return -1
		}, v)
	}
	if short := min(d.minLength, longText) - utf8.RuneCountInString(v); short > 0 {
		if d.kind.free() || d.kind == password {
			v += strings.Repeat("abcde", short)[:short]
		} else if plainNumber.MatchString(v) {
			v += digits(d.rng, short)
		}
	}
	// A browser counts a line break as one character, and sends it as two.
	for v = clipped(v, d.maxLength); d.maxLength > 0 && utf8.RuneCountInString(v)+strings.Count(v, "\n") > d.maxLength; {
		_, size := utf8.DecodeLastRuneInString(v)
		v = v[:len(v)-size]
	}
	return v
}

// clipped cuts a value to a field's length, if it has one.
func clipped(s string, length int) string {
	if length > 0 {
		return phrase.Head(s, length)
	}
	return s
}

func (d *draw) plain() string {
	switch k := d.kind; {
	case k == date || k == birthday:
		return d.date()
	case k == email || k == link || k == host || k == phone || k == card || k == expiry || k == password:
		return d.formatted()
	case d.digits > 0:
		return digits(d.rng, d.digits)
	case d.example != "" && !strings.ContainsAny(d.example, "@:") && (d.attempt > 0 || strings.ContainsAny(d.example, "0123456789#")):
		return d.likeExample()
	case k.numeric():
		return d.number()
	case k.free():
		return d.free()
	}
	return d.formatted()
}

// likeExample keeps an example's letters, which are often a fixed prefix.
func (d *draw) likeExample() string {
	fresh := d.unique || d.attempt%2 == 0 && !d.kind.numeric() && d.kind != coupon
	return strings.Map(func(r rune) rune {
		if r == '#' || fresh && unicode.IsDigit(r) {
			return rune('1' + d.rng.IntN(9))
		}
		return r
	}, d.example)
}

func (d *draw) free() string {
	rng := d.rng
	switch d.kind {
	case prose:
		if d.attempt%2 == 1 || rng.IntN(4) == 0 {
			return sentence(rng)
		}
		return paragraphs(rng)
	case search:
		return pick(rng, nouns)
	case fullName:
		return capital(pick(rng, nouns)) + " " + capital(pick(rng, nouns))
	case firstName, lastName, city:
		return capital(pick(rng, nouns))
	case company:
		return capital(word(rng)) + " Ltd"
	case street:
		return fmt.Sprintf("%d %s Street", 1+rng.IntN(200), capital(pick(rng, nouns)))
	case region:
		return d.format("CA", "California")
	case country:
		return d.format("United States", "US")
	case coupon:
		return strings.ToUpper(word(rng))
	case text:
		// A field that nothing describes is as likely to want a number.
		if !strings.ContainsFunc(d.field.Label+d.field.input.Placeholder, unicode.IsLetter) && rng.IntN(3) == 0 {
			return digits(rng, 1)
		}
		return d.format(word(rng), capital(word(rng))+" "+pick(rng, nouns), digits(rng, 2), pick(rng, nouns)+pick(rng, nouns))
	}
	return word(rng)
}

func (d *draw) formatted() string {
	rng := d.rng
	switch d.kind {
	case password:
		return d.format(validPassword, "Quince47Harbor", validPassword+"-Meadow-93", "Qu1nce!x")
	case email:
		return word(rng) + "@" + d.format("example.com", "example.org")
	case link:
		if d.field.input.Type == "url" {
			return "https://example.com/" + word(rng)
		}
		// A text field may want the address of one of the app's own pages.
		return fmt.Sprintf(d.format("https://example.com/%s", "/%s/"), word(rng))
	case host:
		if d.field.words.Has("ip") {
			return "192.0.2." + digits(rng, 2)
		}
		return d.format(word(rng)+".example.com", "192.0.2."+digits(rng, 2))
	case phone:
		return fmt.Sprintf(d.format("20255501%02d", "+120255501%02d", "202-555-01%02d", "(202) 555-01%02d", "077009001%02d", "555-01%02d"), rng.IntN(100))
	case postcode:
		return d.format("94"+digits(rng, 3), "SW1A 1AA", "1012 AB", "K1A 0B1", digits(rng, 4), digits(rng, 6))
	case card:
		return d.format("4242424242424242", "4111111111111111", "4242 4242 4242 4242", "5555555555554444")
	case expiry:
		if strings.Contains(strings.ToUpper(d.field.input.Placeholder), "YYYY") {
			return "12/2039"
		}
		return d.format("12/39", "12/2039", "1239", "2039-12-01")
	case cvc:
		return digits(rng, 3)
	case iban:
		return "GB82WEST12345698765432"
	case oneTimeCode:
		return d.format(digits(rng, 6), digits(rng, 4))
	case colour:
		return "#" + randomOf(rng, "0123456789abcdef", 6)
	case uuid:
		id := randomOf(rng, "0123456789abcdef", 30)
		return id[:8] + "-" + id[8:12] + "-4" + id[12:15] + "-8" + id[15:18] + "-" + id[18:]
	case jsonText:
		return fmt.Sprintf(`{"name": %q, "count": %s}`, word(rng), digits(rng, 1))
	case query:
		return fmt.Sprintf(pick(rng, []string{
			"SELECT %[2]s AS %[1]s;",
			"CREATE TABLE %[1]s (id INTEGER PRIMARY KEY, title VARCHAR(40));\nINSERT INTO %[1]s VALUES (%[2]s, '%[1]s');\nSELECT * FROM %[1]s;",
			"CREATE VIEW %[1]s AS SELECT %[2]s AS total;",
		}), word(rng), digits(rng, 2))
	}
	return within(fmt.Sprintf("%02d:%02d", 9+rng.IntN(8), 30*rng.IntN(2)), d.field)
}

// usual holds the values that apps take for each kind of number, when they state no bounds.
var usual = map[kind][2]float64{
	number: {1, 20}, quantity: {1, 3}, amount: {5, 60}, age: {21, 64}, year: {2031, 2035}, month: {10, 12},
	port: {40000, 49999}, reference: {10000, 99999},
}

func (d *draw) number() string {
	low, high := usual[d.kind][0], usual[d.kind][1]
	bounded := !math.IsInf(d.low, 0) && !math.IsInf(d.high, 0)
	switch {
	case d.attempt%3 == 1 && d.kind == year:
		low, high = 1990, 2020
	case d.attempt%3 == 1:
		high = low
	case d.attempt%3 == 2:
		low, high = 100, 1000
	case bounded && d.rng.IntN(3) == 0:
		low = pick(d.rng, []float64{d.low, d.high})
		high = low
	}
	n := math.Round(low + d.rng.Float64()*(high-low))
	n = min(max(n, d.low), d.high)
	if d.step > 0 {
		base := parse(d.field.input.Min, 0)
		if n = base + math.Ceil((n-base)/d.step-1e-9)*d.step; n > d.high {
			n -= d.step
		}
	}
	const precision = 1e6 // hides the binary error of steps such as 0.01
	return strconv.FormatFloat(math.Round(n*precision)/precision, 'f', -1, 64)
}

var (
	dateShape  = regexp.MustCompile(`(?i)\b(?:yyyy|dd|mm)[-/.](?:dd|mm)[-/.](?:yyyy|yy|dd|mm)\b`)
	dateLayout = strings.NewReplacer("yyyy", "2006", "yy", "06", "mm", "01", "dd", "02")
)

func (d *draw) date() string {
	year := 2035
	if d.kind == birthday {
		year = 1985
	} else if d.past || !d.future && d.attempt%2 == 1 {
		year = 2020
	}
	// Days up to 12 read as a date whichever of day and month comes first.
	t := time.Date(year, time.Month(3+d.dates), 1+d.rng.IntN(12), 10, 30, 0, 0, time.UTC)
	layout := map[string]string{"date": time.DateOnly, "datetime-local": "2006-01-02T15:04", "month": "2006-01"}[d.field.input.Type]
	switch shape := dateShape.FindString(d.example + " " + d.field.input.Placeholder + " " + d.field.Label); {
	case d.field.input.Type == "week":
		_, week := t.ISOWeek()
		return within(fmt.Sprintf("%d-W%02d", year, week), d.field)
	case layout != "":
		return within(t.Format(layout), d.field)
	case shape != "":
		return t.Format(dateLayout.Replace(strings.ToLower(shape)))
	}
	return t.Format(d.format(time.DateOnly, "01/02/2006", "01-02-2006", "02.01.2006"))
}

// within keeps a date or time between a field's bounds, which sort as text.
func within(v string, f *field) string {
	if f.input.Max != "" && v > f.input.Max {
		return f.input.Max
	}
	return max(v, f.input.Min)
}
