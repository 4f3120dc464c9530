package oracle

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/rummage-test/rummage/internal/identity"
	"github.com/rummage-test/rummage/internal/input"
	"github.com/rummage-test/rummage/internal/phrase"
	"github.com/rummage-test/rummage/ui"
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
	minifiedInCode    = regexp.MustCompile(`[A-Za-z_$][\w$]*`)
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

var startsVerb = regexp.MustCompile(`^(?:add|apply|bulk|by|change|check|create|delete|edit|export|get|import|list|mark|new|print|remove|reset|save|send|set|sign|update)[-_A-Z]`)

// place reduces a location to the part that chooses code and not data: its route,
// with no host. A model learns which segments name records, but a signature must
// not depend on what a run has learned, so these are guessed.
func (t *typedTexts) place(location string) string {
	u, err := url.Parse(location)
	if err != nil || u.Opaque != "" || !identity.IsAddress(location) {
		return identity.Mask(location)
	}
	route, query, _ := strings.Cut(u.Fragment, "?")
	plain := url.URL{Path: t.withoutRecords(cmp.Or(u.Path, "/")), RawQuery: u.RawQuery}
	return identity.Route(plain.String() + "#" + t.withoutRecords(route) + "?" + query)
}

// withoutRecords puts a number, which a route masks, for each segment of a path
// that names a record, and takes the hashes out of the names of built files.
func (t *typedTexts) withoutRecords(route string) string {
	segments := strings.Split(route, "/")
	plain := slices.Clone(segments)
	for i, segment := range segments {
		slug := i > 0 && collection(segments[i-1]) && strings.ContainsAny(segment, "- ") && !startsVerb.MatchString(segment)
		if isScript(segment) || path.Ext(segment) == ".css" {
			plain[i] = unhashed(segment)
		} else if slug || t.is(segment) || input.Invented(segment) != nil {
			plain[i] = "0" + path.Ext(segment)
		}
	}
	return strings.Join(plain, "/")
}

// collection reports whether the path segment after this one usually names a record.
func collection(segment string) bool {
	if slices.Contains([]string{"settings", "tools", "utils", "js", "css", "assets", "images", "status"}, segment) {
		return false
	}
	return strings.HasSuffix(segment, "s") ||
		slices.Contains([]string{"product", "item", "post", "article", "user", "blog", "wiki", "category", "tag", "p"}, segment)
}

func isScript(file string) bool {
	return slices.Contains([]string{".js", ".mjs", ".cjs", ".jsx", ".ts", ".tsx", ".vue", ".svelte"}, path.Ext(file))
}

var (
	buildHash = regexp.MustCompile(`(?:^|[.~_-])(?:[0-9a-f]{6,}|v?\d+)(\.|$)`)
	// Vite and Rollup write eight characters of base64, esbuild of base32.
	shortHash = regexp.MustCompile(`[.-][\w-]{8}\.`)
)

// unhashed takes the content hash or version out of a built file's name.
func unhashed(name string) string {
	name = shortHash.ReplaceAllStringFunc(name, func(hash string) string {
		if strings.ContainsFunc(hash, func(r rune) bool { return unicode.IsUpper(r) || unicode.IsDigit(r) }) {
			return "."
		}
		return hash
	})
	for buildHash.MatchString(name) {
		name = buildHash.ReplaceAllString(name, "$1")
	}
	return name
}

// site names the place of a frame in a way that outlasts a rebuild: with no line
// number, hash or minified name.
// Control names what the step acted on.
func site(f ui.Frame, control string) string {
	file, _, _ := strings.Cut(f.File, "?")
	name, within := functionName(f), statement(f.Code)
	if file = path.Base(file); isScript(file) {
		return strings.Join(strings.Fields(unhashed(file)+" "+name+" "+within), " ")
	}
	// An inline script is the same on each page that holds it, at whatever line.
	switch {
	case within != "":
	case handlerName.MatchString(name):
		within = control
	case name == "" && f.Column < maxWrittenColumn:
		within = "column " + strconv.Itoa(f.Column)
	}
	return strings.TrimSpace(name + " " + within)
}

// handlerName matches the function that an attribute such as onclick makes.
var handlerName = regexp.MustCompile(`^on[a-z]+$`)

// A longer line was not written by a person.
const maxWrittenColumn = 200

func functionName(f ui.Frame) string {
	name, _, _ := strings.Cut(strings.TrimPrefix(f.Function, "async "), " [")
	name = name[strings.LastIndexAny(name, ". ")+1:]
	minified := len(name) <= 3 && name != "get" && name != "set" && (f.Code != "" || len(name) < 3)
	if minified || strings.HasPrefix(name, "<") {
		return ""
	}
	return name
}

// statement cuts code at the end of its first statement, and takes out what a
// minifier or a server-side template varies.
func statement(code string) string {
	depth := 0
	for i, r := range code {
		if strings.ContainsRune("([{", r) {
			depth++
		} else if strings.ContainsRune(")]}", r) {
			depth--
		}
		if depth < 0 || depth == 0 && (r == ';' || r == ',') {
			code = code[:i]
			break
		}
	}
	code = minifiedInCode.ReplaceAllStringFunc(code, func(name string) string {
		if len(name) <= 2 {
			return "_"
		}
		return name
	})
	code = strings.NewReplacer(" ", "", "\t", "", "'", `"`, "`", `"`).Replace(number.ReplaceAllString(code, "0"))
	// Shorter than ui.Frame.Code, so that longer names do not move the cut.
	return phrase.Cut(code, 60)
}

var (
	helperName = regexp.MustCompile(`(?i)^_*(?:assert|invariant|fail|throw|raise|panic|die$|check$|ensure|require|must|expect|unwrap|error|report|log|warn|handleError|onError|request$|api$|get$|set$|call$)`)
	vague      = regexp.MustCompile(`(?i)assert|invariant|went wrong|unexpected error|unknown error|an error|internal error|not implemented|unreachable|^\w*error:? ?(?:\w+)?$`)
	// throwsArgument matches code that raises a message it was handed.
	throwsArgument = regexp.MustCompile(`^(?:throw )?(?:new )?(?:\w*Error|error)\([\w$.]+\)`)
	// throwsSentence matches code that raises a message of its own.
	throwsSentence = regexp.MustCompile("^(?:throw )?(?:new )?(?:\\w*Error|error)\\([\"'`](?:[\\w']+:? ){2}\\w")
	engineError    = regexp.MustCompile(`^(?:Type|Reference|Range|Syntax|URI)Error\b`)
)

// thrown returns the signature of an error with a stack. It is the message and
// the innermost place in the app's code. Where that is a helper that throws for
// others, its caller is part of it.
func (t *typedTexts) thrown(message string, stack []ui.Frame, control string) []string {
	text := t.mask(message)
	own := slices.DeleteFunc(slices.Clone(stack), func(f ui.Frame) bool { return f.Library })
	if len(own) == 0 || strings.Contains(text, "Maximum call stack") {
		// Which call of a cycle overflows the stack is chance.
		return []string{text, firstByName(own)}
	}
	top := own[0]
	if unparsable(message, own) && top.Line == 1 && top.Column < maxWrittenColumn {
		// The script is a link's javascript: address, on whichever page holds the link.
		return []string{"SyntaxError", control}
	} else if unparsable(message, own) {
		// Where the parser trips, and on what, depends on the data that the server put in.
		return []string{"SyntaxError", t.place(top.File)}
	}
	helper := helperName.MatchString(functionName(top)) || throwsArgument.MatchString(top.Code) ||
		vague.MatchString(text) && !engineError.MatchString(text)
	switch {
	case helper && len(own) > 1:
		callers := own[1:]
		for len(callers) > 1 && helperName.MatchString(functionName(callers[0])) {
			callers = callers[1:]
		}
		return []string{text, site(top, control), site(callers[0], control)}
	case throwsSentence.MatchString(top.Code):
		// The code holds the message without the data that was put into it.
		return []string{site(top, control)}
	}
	return []string{text, site(top, control)}
}

// unparsable reports whether an error is that of a page's inline script that does not parse.
func unparsable(message string, stack []ui.Frame) bool {
	file, _, _ := strings.Cut(stack[0].File, "?")
	return len(stack) == 1 && functionName(stack[0]) == "" && strings.HasPrefix(file, "/") && !isScript(file) &&
		strings.Contains(message, "SyntaxError") && !strings.Contains(message, "JSON")
}

func firstByName(stack []ui.Frame) string {
	first := ""
	for _, f := range stack {
		if name := functionName(f); name != "" && (first == "" || name < first) {
			first = name
		}
	}
	return first
}

// trigger names the action of a step, for faults that leave no other mark.
func (t *typedTexts) trigger(s *scene) string {
	target := s.Action.Target
	switch {
	case target != nil && target.Link != "" && !strings.HasSuffix(target.Link, "#"):
		return t.place(target.Link)
	case target != nil:
		return target.Role + " " + t.mask(target.Label+" "+target.TestID)
	case s.After.Observation.Location != "":
		return t.place(s.After.Observation.Location)
	}
	return t.place(s.from())
}
