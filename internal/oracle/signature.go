package oracle

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"slices"
	"strings"

	"github.com/rummage-test/rummage/internal/input"
	"github.com/rummage-test/rummage/internal/phrase"
)

// Two lines of a terminal say what broke; the rest is in the evidence.
const maxMessage = 200

// ID returns the id of the finding with this signature. With 40 bits, two of a
// thousand findings collide once in two million runs.
func ID(signature string) string {
	sum := sha256.Sum256([]byte(signature))
	return hex.EncodeToString(sum[:5])
}

func sign(parts ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(parts), func(p string) bool { return p == "" }), " | ")
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return strings.TrimSpace(line)
}

var (
	urlInText = regexp.MustCompile(`\b(?:https?|wss?|file|blob)://[^\s"'<>)]+|(?:^|\s)/[\w.-]+/[^\s"'<>)]*`)
	quoted    = regexp.MustCompile("(?:\\w+[ :(]+)?(?:\"[^\"]*\"|\\B'[^']*'|`[^`]*`|“[^”]*”)")
	// What is quoted after one of these words is a name in the code, not data.
	namesCode = regexp.MustCompile(`(?i)^(?:reading|setting|property|key|index|column|table|function|method|variable|attribute|field|module|class|execute|construct|on|of|access|constraint|relation)[ :(]+`)
	mail      = regexp.MustCompile(`\S+@\S+\.\w+`)
	number    = regexp.MustCompile(`(?i)-?\b(?:0x[0-9a-f]+|[0-9a-f]{8}-[0-9a-f-]{27}|[0-9a-f]*\d[0-9a-f]*|\d+[a-z]{1,2}|[a-z0-9]*\d[a-z]+\d[a-z0-9]*)\b(?:[.,:/T-]\d+)*`)
	// Minifiers name variables with one or two letters, anew in each build.
	minifiedInMessage = regexp.MustCompile(`(^|[\s('])[A-Za-z_$][\w$]?(\.\w|\[|\(| is not| is undefined| is null|' before)`)
)

// mask takes out of a message what differs between sightings of one cause.
func (t *typedTexts) mask(message string) string {
	text := t.blank(phrase.Cut(firstLine(message), 2*maxMessage))
	text = urlInText.ReplaceAllStringFunc(text, func(u string) string { return " " + t.place(strings.TrimSpace(u)) })
	text = quoted.ReplaceAllStringFunc(text, func(q string) string {
		if namesCode.MatchString(q) {
			return q
		}
		return q[:strings.IndexAny(q, "\"'`“")] + "…"
	})
	text = mail.ReplaceAllString(text, "…")
	// Another worker, or another run, may have typed it.
	text = input.ReplaceInvented(text, func(string) string { return "…" })
	text = number.ReplaceAllString(text, "…")
	text = minifiedInMessage.ReplaceAllString(text, "${1}_$2")
	// An empty value must give what any other value gives.
	return strings.Join(strings.Fields(strings.ReplaceAll(text, "…", " ")), " ")
}

// trigger names the action of a step, for faults that leave no other mark.
func (t *typedTexts) trigger(s *scene) string {
	target := s.Action.Target
	switch {
	case target != nil && target.Link != "" && !strings.HasSuffix(target.Link, "#"):
		return t.place(target.Link)
	case target != nil:
		// One control may be seen as a menu's item and as the element within that.
		return cmp.Or(t.mask(target.Label+" "+target.TestID), target.Role)
	case s.After.Observation.Location != "":
		return t.place(s.After.Observation.Location)
	}
	return t.place(s.from())
}
