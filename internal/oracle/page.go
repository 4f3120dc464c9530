package oracle

import (
	"context"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/rummage-test/rummage/extend"
	"github.com/rummage-test/rummage/internal/phrase"
	"github.com/rummage-test/rummage/ui"
)

// Shows starts the message of each fault that is a line of the page.
const Shows = "The page shows: "

// pageFaults judges what the app shows. It reports a thing when it appears, not
// at each step that it stays.
func (j *judge) pageFaults(ctx context.Context, s *scene) []extend.Fault {
	if s.After.Has(ui.Crash, ui.Freeze, ui.Quit) {
		return nil
	}
	var faults []extend.Fault
	for _, line := range s.newLines(suspects) {
		if f, match := j.lineFault(s, line); f.Oracle != "" && !j.set.echoed(line, match) && !quotedCode(ctx, s, line, match) {
			faults = append(faults, f)
		}
	}
	if s.blocked || s.interrupted || len(j.withheld) > 0 && s.After.Text == "" {
		return faults
	}
	here := s.After.Observation.Location
	if s.After.Busy && (!s.Before.Busy || s.arrived()) && !s.refusedWrong() {
		cause := j.typed.trigger(s)
		if s.arrived() {
			cause = j.typed.place(here)
		}
		faults = append(faults, fault(Spinner, "A loading indicator never goes away on "+brief(here), nil, Spinner, cause))
	} else if blank(s.After) && (s.Before.Observation == nil || !blank(s.Before)) && !s.refused && !s.After.Busy && drawsNothing(ctx, s) {
		faults = append(faults, fault(Blank, "The page is blank at "+brief(here), nil, Blank, j.typed.place(here)))
	}
	return faults
}

func (s *scene) refusedWrong() bool { return s.refused && s.wrong }

// suspects are plain substrings, one of which each reportable line holds. Nearly
// all lines hold none, and so meet no regular expression.
var suspects = slices.Concat(errorWords, badValues, []string{"went wrong", "Went Wrong", ".java:", ".kt:", "js:", ".ts:"})

var errorWords = []string{
	"rror", "xception", "Warning: ", "Notice: ", "Traceback", "panic: ", "goroutine ", "SQL", "ORA-", "ERROR",
	"constraint failed", "no such ", "Unclosed quot",
}

// The first few bad lines of a page say all that the rest would.
const maxSuspectLines = 200

// newLines returns the lines that hold one of parts and were not shown before the step.
func (s *scene) newLines(parts []string) []string {
	if s.After.Text == s.Before.Text && s.Action.Verb != ui.Restart {
		return nil
	}
	var lines []string
	for line := range strings.Lines(s.After.Text) {
		line = strings.TrimSpace(line)
		if len(lines) < maxSuspectLines && containsAny(line, parts) && (s.Action.Verb == ui.Restart || !hasLine(s.Before.Text, line)) {
			lines = append(lines, phrase.Cut(line, 2*maxMessage))
		}
	}
	return lines
}

func hasLine(text, line string) bool {
	for other := range strings.Lines(text) {
		if len(other) >= len(line) && strings.TrimSpace(other) == line {
			return true
		}
	}
	return false
}

// lineFault returns the fault that a line shows, and the text that gave it away.
func (j *judge) lineFault(s *scene, line string) (extend.Fault, string) {
	here := s.After.Observation.Location
	if match := shownError(line); match != "" && !j.askedForIt(s, match) {
		cause := j.typed.mask(shortPaths(match))
		if at := phpPlace.FindStringSubmatch(match); at != nil {
			cause = sourceLine(at)
		} else if stackLine.MatchString(match) {
			cause = j.typed.place(here)
		}
		return fault(ErrorText, Shows+shortPaths(match), nil, ErrorText, cause), match
	}
	if len(line) < maxMessage && errorScreen.MatchString(line) && !s.wrong && !s.refused && !s.blocked && !s.interrupted && !s.isLabel(line) {
		return j.screenFault(s, line), line
	}
	if value, label := shownValue(line); value != "" {
		if label == "" {
			label = j.typed.place(here)
		}
		return fault(BadValue, Shows+line, nil, BadValue, value, j.typed.mask(label)), value
	}
	return extend.Fault{}, ""
}

var pageForErrors = regexp.MustCompile(`(?i)\b(?:error|oops)\b`)

// screenFault names an error screen by its page. Where many causes share that, as they
// do a page for errors or a boundary that a click brings up, it also names the control.
func (j *judge) screenFault(s *scene, line string) extend.Fault {
	place, cause := j.typed.place(s.After.Observation.Location), ""
	shared := pageForErrors.MatchString(place)
	switch {
	case s.Action.Target != nil && (shared || !s.arrived()):
		cause = j.typed.trigger(s)
	case shared && s.Action.Verb == ui.Open:
		cause = j.typed.place(s.Action.Text)
	}
	if shared && (cause == place || s.Action.Verb == ui.Back || s.Action.Verb == ui.Reload) {
		return extend.Fault{} // The page for errors was itself asked for.
	}
	return fault(ErrorScreen, Shows+line, nil, ErrorScreen, place, cause)
}

func (s *scene) isLabel(line string) bool {
	return slices.ContainsFunc(s.After.Observation.Widgets, func(w ui.Widget) bool { return w.Label == line })
}

var (
	// thrownError matches the first line of an error of JavaScript, Python, Ruby, Java or .NET.
	thrownError = regexp.MustCompile(`^(?:Uncaught |Unhandled |Error: |Caused by: )?(?:(?:[a-zA-Z]\w*\.)+[A-Z]\w*(?:Exception|Error)(?::|$)|` +
		`(?:Type|Reference|Range|Syntax|Key|Index|Attribute|Name|Value|ZeroDivision|NoMethod|Runtime|Operational|Integrity|Programming)Error(?:: \S| at /| in \w+#))`)
	runtimeError = regexp.MustCompile(`(?:Fatal error|Parse error|Warning|Notice): .* in \S+\.php(?: on line |:)\d+|^Traceback \(most recent call last\)|` +
		`^panic: \S.*|^goroutine \d+ \[running\]|runtime error: (?:invalid memory|index out of|slice bounds|integer divide).*`)
	stackLine     = regexp.MustCompile(`^at \S.*[(/]\S+\.(?:java|kt|[cm]?js|ts):\d+(?::\d+)?\)?$|^Traceback \(most|^goroutine \d+`)
	databaseError = regexp.MustCompile(`SQLSTATE\[\w+\].*|You have an error in your SQL syntax|\bORA-\d{5}: .*|SQLITE_[A-Z]+: .*|SQL logic error.*|` +
		`(?:ERROR|pq|error): +(?:syntax error at or near|duplicate key value violates|relation "|column "|null value in column|invalid input syntax).*|` +
		`near ".*": syntax error|(?:UNIQUE|NOT NULL|FOREIGN KEY) constraint failed.*|no such (?:table|column): \S+|Unclosed quotation mark after`)
	errorScreen = regexp.MustCompile(`(?i)^(?:(?:oops|sorry|uh.oh)\W+)?(?:something went wrong\W*$|application error: a (?:client|server)-side exception|` +
		`unexpected application error|unhandled runtime error$|an unexpected error has occurred\W*$|(?:500\W+)?internal server error$|whitelabel error page)`)
)

// shownError returns the part of a line that is a program's error, as opposed to
// prose about one.
func shownError(line string) string {
	switch {
	case strings.HasPrefix(line, "at ") && stackLine.MatchString(line):
		return line
	case !containsAny(line, errorWords):
		return ""
	case thrownError.MatchString(line):
		return line
	}
	for _, re := range []*regexp.Regexp{runtimeError, databaseError} {
		// A sentence that leads up to an error talks about it.
		if at := re.FindStringIndex(line); at != nil && len(strings.Fields(line[:at[0]])) <= 5 && !opensQuote(line[:at[0]]) {
			return line[at[0]:at[1]]
		}
	}
	return ""
}

func opensQuote(text string) bool {
	return strings.HasSuffix(text, "“") || strings.HasSuffix(text, "‘") || text != "" && strings.ContainsAny(text[len(text)-1:], "\"'`") && !strings.HasSuffix(text, `":"`)
}

var sqlWord = regexp.MustCompile(`(?i)sql|\bDDL\b`)

// askedForIt reports whether a database's error is shown by a tool for working on
// databases, where it is the right answer to a bad statement.
func (j *judge) askedForIt(s *scene, match string) bool {
	return databaseError.MatchString(match) && s.Before.Observation != nil &&
		slices.ContainsFunc(s.Before.Observation.Widgets, func(w ui.Widget) bool { return sqlWord.MatchString(w.Label + " " + w.Field) })
}

var (
	badValues = []string{"NaN", "undefined", "[object Object]", "Invalid Date"}
	badValue  = regexp.MustCompile(`\bNaN(?:px|kg|ms)?\b|\bundefined\b|\[object Object\]|\bInvalid Date\b`)
	// A word of these next to the value makes it the subject of a sentence.
	leadsProse   = regexp.MustCompile(`(?i)(?:\b(?:an?|the|or|and|not|be|are|was|were|remains?|left|returns?|means?|about|why|what|when|if|shows?|as|vs\.?|fix(?:es|ed)?|handl(?:e|es|ing)|avoid(?:ing)?|understanding|get(?:ting)?|null,?)|[=!]=+)\s+$`)
	followsProse = regexp.MustCompile(`(?i)^(?:\s+(?:is|are|means|and|or|vs|values?|behaviou?r|variables?|index|method|function|errors?|references?|symbol|property|in \p{L}+$)\b|[-_./]\p{L})`)
	// subject is all that comes before "undefined" where that is an adjective, as in "link undefined".
	subject     = regexp.MustCompile(`^\W*(?:\p{Ll}+ ){1,2}$`)
	preposition = regexp.MustCompile(`\b(?:by|to|from|for|of|at|in|on|with|hello|hi) $`)
	currency    = regexp.MustCompile(`(?:\p{Sc}|: )\s*$`)
)

// More words than this make a sentence, not a label with its value.
const maxValueWords = 8

// shownValue returns the non-value that a line shows, and the fixed words that
// label it, if there are any.
func shownValue(line string) (value, label string) {
	at := badValue.FindStringIndex(line)
	if at == nil {
		return "", ""
	}
	before, value, after := line[:at[0]], line[at[0]:at[1]], line[at[1]:]
	if opensQuote(before) || leadsProse.MatchString(before) || followsProse.MatchString(after) ||
		value == "undefined" && (strings.HasSuffix(before, " is ") || subject.MatchString(before) && !preposition.MatchString(before)) ||
		strings.HasSuffix(before, "/") ||
		len(strings.Fields(line)) > maxValueWords && !currency.MatchString(before) {
		return "", ""
	}
	if end := strings.LastIndexAny(before, ":,"); end > 0 {
		words := strings.Fields(before[:end])
		label = strings.Join(words[max(0, len(words)-1):], " ")
	}
	return value, label
}

// quotedCode reports whether the page shows a text only as an example of code.
func quotedCode(ctx context.Context, s *scene, line, match string) bool {
	if s.After.Observation.Status >= 500 {
		return false
	}
	texts, _ := json.Marshal([]string{strings.TrimSuffix(line, "…"), match})
	return holds(ctx, s, false, `(([line, match]) => {
		const shows = (e, text) => e.innerText.replace(/\s+/g, ' ').includes(text.replace(/\s+/g, ' '));
		const introduces = e => /example|e\.g\.|for instance|such as|like this|you (may |might |will )?(see|get)|this (error|means)/i.test(e?.innerText ?? '');
		return [...document.querySelectorAll('code, samp, kbd, blockquote, pre')].some(e =>
			shows(e, match) && shows(e.parentElement, line) &&
			(e.matches(':not(pre), article pre, pre.code, .highlight pre') || introduces(e.previousElementSibling) || introduces(e.nextElementSibling)));
	})(`+string(texts)+`)`)
}

func blank(o ui.Outcome) bool {
	return o.Observation.Status == 200 && len(o.Observation.Widgets) == 0 && strings.TrimSpace(o.Text) == ""
}

// drawsNothing leaves out a pop-up, which its opener may fill, and a page that was
// opened from memory, which may have been one.
func drawsNothing(ctx context.Context, s *scene) bool {
	return s.Action.Verb != ui.Open && holds(ctx, s, true, `document.contentType === 'text/html' && !window.opener && !document.body?.innerText.trim() &&
		!document.querySelector('img, svg, canvas, video, embed, object, iframe, frame')`)
}

// holds evaluates a condition in the app, and returns otherwise if that cannot be done.
func holds(ctx context.Context, s *scene, otherwise bool, condition string) bool {
	if s.Driver == nil {
		return otherwise
	}
	value, err := s.Driver.Evaluate(ctx, condition)
	if err != nil {
		return otherwise
	}
	return string(value) == "true"
}
