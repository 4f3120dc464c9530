package secret

import (
	"regexp"
	"strings"
)

const tokenNames = `token|secret|passw(?:or)?d|_pass|pwd|(?:api|access|secret|private)[_-]?key|signature|credential|sess(?:ion)?[_-]?id|jwt|authorization|[cx]srf|(?:\b|_|wp)nonce|sectok|sesskey`

var (
	// Parameters whose name says that they are secret, and those that are when the value is long.
	namedParameter = regexp.MustCompile(`(?i)((?:^|[?&#;\s"'(])[\w.\[\]-]*(?:` + tokenNames + `)\]?=)[^&#\s"'<>]+`)
	// A quote before a comma or the like ends a JSON string, and begins no value.
	quotedVariable = regexp.MustCompile(`(?i)((?:^|[\s"'])[\w.-]*(?:` + tokenNames + `)=(?:'\\''|\\?["']))[^"',:}\]\s\\](?:[^"'\\\n]|\\[^"'])*`)
	// A command's option, with its value after a space.
	namedOption   = regexp.MustCompile(`(?i)((?:^|[\s"'])--[\w-]*(?:` + tokenNames + `) +["']?)[^\s"'-][^\s"']*`)
	longParameter = regexp.MustCompile(`(?i)([?&#;](?:code|key|sig|sid|auth|ticket|session|state|otp)=)[\w.~%+/=-]{16,}`)
	namedMember   = regexp.MustCompile(`(?i)("[\w-]*(?:` + tokenNames + `)"\s*:\s*")(?:[^"\\]|\\.)+`)
	// A field of a multipart body, a member of an object in a script, and a hidden field or meta tag of a page.
	namedPart    = regexp.MustCompile(`(?i)(name="[\w.\[\]-]*(?:` + tokenNames + `)\]?"\r?\n\r?\n)[^\r\n]+`)
	scriptMember = regexp.MustCompile(`(?i)((?:` + tokenNames + `)'?\s*[:=]\s*["'])[\w.~+/=:-]{16,}`)
	namedElement = regexp.MustCompile(`(?i)(\bname=["']?[\w.\[\]-]*(?:` + tokenNames + `)\]?["'\s][^<>]*?\b(?:value|content)=["']?)[^\s"'<>]+`)
	valueFirst   = regexp.MustCompile(`(?i)(\b(?:value|content)=["']?)[^\s"'<>]+([^<>]*?\bname=["']?[\w.\[\]-]*(?:` + tokenNames + `)\]?["'\s/>])`)
	userInfo     = regexp.MustCompile(`(://[^/\s:@]*:)[^/\s@]+(@)`)
	webToken     = regexp.MustCompile(`eyJ[\w-]{8,}\.[\w-]{8,}(?:\.[\w-]*)?`)
	bearer       = regexp.MustCompile(`(Bearer )[\w.~+/=-]{12,}`)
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
	{containing("form-data"), namedPart},
	{hasQuotedMember, scriptMember},
	{isMarkup, namedElement},
	{isMarkup, valueFirst},
	{func(s string) bool { return strings.Contains(s, "@") && strings.Contains(s, "://") }, userInfo},
	{containing("eyJ"), webToken},
	{containing("Bearer "), bearer},
}

func containing(part string) func(string) bool {
	return func(s string) bool { return strings.Contains(s, part) }
}

func isMarkup(s string) bool {
	return strings.Contains(s, "<input") || strings.Contains(s, "<meta") || strings.Contains(s, "<script")
}

// endsLikeToken tests the last three letters of a name against those that the patterns know.
func endsLikeToken(name string) bool {
	switch strings.ToLower(name[max(0, len(name)-3):]) {
	case "ken", "ret", "ord", "swd", "ass", "pwd", "key", "ure", "ial", "sid", "nid", "_id", "-id", "jwt",
		"ode", "sig", "uth", "ket", "ate", "nce", "otp", "srf", "tok":
		return true
	case "ion":
		return !strings.HasSuffix(name, "action")
	}
	return false
}

func hasTokenParameter(s string) bool {
	for {
		name, rest, ok := strings.Cut(s, "=")
		if !ok || endsLikeToken(strings.TrimSuffix(name, "]")) {
			return ok
		}
		s = rest
	}
}

// hasQuotedMember reports whether a quote follows such a name and a colon or an equals sign.
func hasQuotedMember(s string) bool {
	const space = " \t\r\n"
	for i := range len(s) {
		if s[i] != '"' && s[i] != '\'' {
			continue
		}
		before := strings.TrimRight(s[:i], space)
		if n := len(before) - 1; n > 0 && (before[n] == ':' || before[n] == '=') && endsLikeToken(strings.TrimRight(before[:n], space+"'")) {
			return true
		}
	}
	return false
}

var tokenName = regexp.MustCompile(`(?i)(?:` + tokenNames + `)$`)

// NamesToken reports whether the name of a value says that it is secret.
func NamesToken(name string) bool { return tokenName.MatchString(name) }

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
	if IsLocation(value) {
		return false
	}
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

// location matches a path or URL made of words and small numbers, which leaves no room for a token.
var location = regexp.MustCompile(`^(?:https?://[\w.:-]+)?(?:/|(?:/[/?&=#._-]*(?:(?:[A-Z]?[a-z]{1,19}\d{0,4}|\d{1,9})(?:[/?&=#._-]+|$))+))$`)

// IsLocation reports whether a value is the address of a page, as in a cookie that
// says where to go after a login. Hiding that would hide where the run has been.
func IsLocation(value string) bool {
	plain, _ := unescape(value, nil)
	return location.MatchString(plain)
}
