package oracle

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rummage-test/rummage/internal/phrase"
	"github.com/rummage-test/rummage/ui"
)

// site names the place of a frame in a way that outlasts a rebuild: with no line
// number, hash or minified name. Control names what the step acted on.
func site(f ui.Frame, control string) string {
	name, within := functionName(f), statement(f.Code)
	if file := scriptName(f); file != "" {
		return strings.Join(strings.Fields(file+" "+name+" "+within), " ")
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

// scriptName returns the lasting name of a frame's file, or nothing for a script within a page.
func scriptName(f ui.Frame) string {
	file, _, _ := strings.Cut(f.File, "?")
	if file = path.Base(file); isScript(file) {
		return unhashed(file)
	}
	return ""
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

var identifier = regexp.MustCompile(`[A-Za-z_$][\w$]*`)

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
	code = identifier.ReplaceAllStringFunc(code, func(name string) string {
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
	missingValue   = regexp.MustCompile(`^TypeError: Cannot (?:read|set) properties of `)
	// listener matches the function that an element calls for an event, if that has no name.
	listener     = regexp.MustCompile(`^HTML\w+\.<anonymous>$`)
	compoundName = regexp.MustCompile(`[a-z]{3}(?:[A-Z]|_)[a-z]{2}`)
	usualName    = regexp.MustCompile(`^_*(?:on|handle|component|ng)[A-Z]|Callback$`)
	engineError  = regexp.MustCompile(`^(?:Type|Reference|Range|Syntax|URI)Error\b`)
)

// thrown returns the signature of an error with a stack. It is the message and
// the innermost place in the app's code. Where that is a helper that throws for
// others, its caller is part of it.
func (t *typedTexts) thrown(s *scene, message string, stack []ui.Frame) []string {
	text, control := t.mask(message), t.trigger(s)
	own := slices.DeleteFunc(slices.Clone(stack), func(f ui.Frame) bool { return f.Library })
	if len(own) == 0 || strings.Contains(text, "Maximum call stack") {
		// Which call of a cycle overflows the stack is chance.
		return []string{text, firstByName(own)}
	}
	top := own[0]
	if inline := strings.HasPrefix(top.File, "/") && scriptName(top) == ""; inline && ui.Unparsed(message, own) {
		if top.Line == 1 && top.Column < maxWrittenColumn {
			// The script is a link's javascript: address, on whichever page holds the link.
			return []string{"SyntaxError", control}
		}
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
	case missingValue.MatchString(text) && ownName(functionName(top)):
		// A function may use one missing value in each of its branches.
		return []string{text, scriptName(top), functionName(top)}
	case missingValue.MatchString(text) && len(own) == 1 && listener.MatchString(top.Function) && onlyKey(s.Action):
		return []string{text, scriptName(top), "key listener"}
	}
	return []string{text, site(top, control)}
}

// ownName reports whether a name is likely that of one function in a bundle, unlike render or handleClick.
func ownName(name string) bool { return compoundName.MatchString(name) && !usualName.MatchString(name) }

// onlyKey reports whether an action is a key that neither clicks nor sends a form.
func onlyKey(a ui.Action) bool {
	return a.Verb == ui.Press && (a.Text != "Enter" && a.Text != "Space" || a.Target != nil && a.Target.Role == "generic")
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
