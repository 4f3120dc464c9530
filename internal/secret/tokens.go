package secret

import (
	"regexp"
	"strings"
)

const tokenNames = `token|secret|passw(?:or)?d|_pass|pwd|(?:api|access|secret|private)[_-]?key|signature|credential|sess(?:ion)?[_-]?id|jwt|authorization`

var (
	// Parameters whose name says that they are secret, and those that are when the value is long.
	namedParameter = regexp.MustCompile(`(?i)((?:^|[?&#;\s"'(])[\w.\[\]-]*(?:` + tokenNames + `)\]?=)[^&#\s"'<>]+`)
	// A quote before a comma or the like ends a JSON string, and begins no value.
	quotedVariable = regexp.MustCompile(`(?i)((?:^|[\s"'])[\w.-]*(?:` + tokenNames + `)=(?:'\\''|\\?["']))[^"',:}\]\s\\](?:[^"'\\\n]|\\[^"'])*`)
	// A command's option, with its value after a space.
	namedOption   = regexp.MustCompile(`(?i)((?:^|[\s"'])--[\w-]*(?:` + tokenNames + `) +["']?)[^\s"'-][^\s"']*`)
	longParameter = regexp.MustCompile(`(?i)([?&#;](?:code|key|sig|sid|auth|ticket|session|state|nonce|otp|csrf|sectok)=)[\w.~%+/=-]{16,}`)
	namedMember   = regexp.MustCompile(`(?i)("[\w-]*(?:` + tokenNames + `)"\s*:\s*")(?:[^"\\]|\\.)+`)
	userInfo      = regexp.MustCompile(`(://[^/\s:@]*:)[^/\s@]+(@)`)
	webToken      = regexp.MustCompile(`eyJ[\w-]{8,}\.[\w-]{8,}(?:\.[\w-]*)?`)
	bearer        = regexp.MustCompile(`(Bearer )[\w.~+/=-]{12,}`)
)

// Every label of every observation passes here, so a cheap test guards each pattern.
// The token is the match without its first group before it and its second after it.
var tokenPatterns = []struct {
	likely  func(string) bool
	pattern *regexp.Regexp
}{
	{hasTokenParameter, namedParameter},
	{hasTokenParameter, quotedVariable},
	{hasTokenParameter, longParameter},
	{containing("--"), namedOption},
	{containing(`":`), namedMember},
	{func(s string) bool { return strings.Contains(s, "@") && strings.Contains(s, "://") }, userInfo},
	{containing("eyJ"), webToken},
	{containing("Bearer "), bearer},
}

func containing(part string) func(string) bool {
	return func(s string) bool { return strings.Contains(s, part) }
}

// hasTokenParameter reports whether an equals sign follows the last three letters
// of a name that the parameter patterns know.
func hasTokenParameter(s string) bool {
	for {
		name, rest, ok := strings.Cut(s, "=")
		if !ok {
			return false
		}
		name = strings.TrimSuffix(name, "]")
		switch strings.ToLower(name[max(0, len(name)-3):]) {
		case "ken", "ret", "ord", "swd", "ass", "pwd", "key", "ure", "ial", "sid", "nid", "_id", "-id", "jwt",
			"ode", "sig", "uth", "ket", "ate", "nce", "otp", "srf", "tok":
			return true
		case "ion":
			if !strings.HasSuffix(name, "action") {
				return true
			}
		}
		s = rest
	}
}

// findTokens returns where tokens stand in text.
func findTokens(text string) (found []span) {
	for _, t := range tokenPatterns {
		if !t.likely(text) {
			continue
		}
		for _, match := range t.pattern.FindAllStringSubmatchIndex(text, -1) {
			token := span{match[0], match[1]}
			if t.pattern.NumSubexp() > 0 {
				token.start = match[3]
			}
			if t.pattern.NumSubexp() > 1 {
				token.end = match[4]
			}
			found = append(found, token)
		}
	}
	return found
}

// LooksRandom reports whether a value, such as a cookie's, is likely a token and
// not a setting like "dark" or "en-GB", which must stay readable where it is shown.
func LooksRandom(value string) bool {
	const shortestToken, longestWord = 12, 20
	run, longest, digits := 0, 0, false
	for _, r := range value {
		digit := r >= '0' && r <= '9'
		digits = digits || digit
		if run++; !digit && (r|0x20 < 'a' || r|0x20 > 'z') {
			run = 0
		}
		longest = max(longest, run)
	}
	return longest >= longestWord || digits && len(value) >= shortestToken && longest >= shortestToken/2
}
