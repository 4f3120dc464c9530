package finding

import (
	"cmp"
	"fmt"
	"html"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rummage-test/rummage/internal/phrase"
	"github.com/rummage-test/rummage/ui"
)

// Words returns each step as a sentence.
func (t *Trace) Words() []string {
	words := make([]string, len(t.Steps))
	for i, step := range t.Steps {
		words[i] = Say(step.Action)
	}
	return words
}

// Say returns an action as a sentence with no full stop.
func Say(a ui.Action) string {
	text := wording(a)
	if a.Dismiss {
		text += ", and cancel the question"
	} else if a.Reply != "" {
		text += ", and answer " + quote(a.Reply)
	}
	if text != "" && text[0] >= 'a' && text[0] <= 'z' {
		text = strings.ToUpper(text[:1]) + text[1:]
	}
	return text
}

var plainPhrases = map[ui.Verb]string{
	ui.Back: "go back", ui.Reload: "reload", ui.Scroll: "scroll to the end", ui.Observe: "wait",
	ui.Restart: "start again as a new visitor",
	ui.Click:   "click", ui.DoubleClick: "double-click", ui.RightClick: "right-click", ui.Hover: "hover over",
}

func wording(a ui.Action) string {
	if a.Payload != nil {
		return cmp.Or(a.Text, string(a.Verb))
	}
	it := Name(a.Target)
	switch a.Verb {
	case ui.Type:
		if a.Secret != "" {
			return "type the secret " + a.Secret + " into " + it
		} else if a.Text == "" {
			return "clear " + it
		} else if a.Append {
			return "add " + quote(a.Text) + " to the end of " + it
		}
		return "type " + quote(a.Text) + " into " + it
	case ui.Press:
		return strings.TrimSuffix("press "+a.Text+" in "+it, " in ")
	case ui.Select:
		return "choose " + quote(a.Text) + " in " + it
	case ui.Check:
		if a.Text == "false" {
			return "untick " + it
		}
		return "tick " + it
	case ui.Slide:
		return "move " + it + " to its " + a.Text + "imum"
	case ui.Upload:
		return "attach " + quote(a.File.Name) + " to " + it
	case ui.Drag:
		return strings.TrimSuffix("drag "+it+" onto "+Name(a.To), " onto ")
	case ui.Open:
		return "open " + a.Text
	case ui.Submit:
		return submitPhrase(a)
	}
	return strings.TrimSpace(cmp.Or(plainPhrases[a.Verb], string(a.Verb)) + " " + it)
}

func submitPhrase(a ui.Action) string {
	var parts []string
	for _, field := range a.Fields {
		parts = append(parts, wording(field))
	}
	last := "click " + Name(a.Target)
	if a.SendsWithEnter() {
		last = "press Enter in " + Name(a.Target)
		if n := len(a.Fields); n > 0 && a.Fields[n-1].Target != nil && a.Fields[n-1].Target.Locator == a.Target.Locator {
			last = "press Enter"
		}
	}
	if len(parts) == 0 {
		return last
	}
	return strings.Join(parts, ", ") + ", then " + last
}

var roleWords = map[string]string{"textbox": "field", "combobox": "list", "listbox": "list", "generic": "element", "file": "file field", "menuitem": "menu item", "radio": "option"}

// Name returns how a person would refer to a target.
func Name(t *ui.Target) string {
	if t == nil {
		return ""
	}
	name := cmp.Or(roleWords[t.Role], t.Role)
	switch label := cmp.Or(t.Label, t.TestID, t.Field); {
	case label != "":
		name = strconv.Quote(phrase.Cut(label, maxQuoted)) + " " + name
	case t.ID != "":
		name += " #" + t.ID
	case t.Class != "":
		// The last class is the most specific, and names the icon if there is one.
		name += " ." + t.Class[strings.LastIndexByte(t.Class, ' ')+1:]
	case t.Link != "":
		name += " to " + t.Link
	}
	switch {
	case t.Context != "" && t.Context != t.Label && (t.Nth > 0 || t.Label+t.Field == ""):
		name += " in the row " + quote(phrase.Cut(t.Context, 30))
	case t.Nth > 0 && t.Label != "":
		name += " (number " + strconv.Itoa(t.Nth+1) + ")"
	}
	return "the " + name
}

// A longer value is of interest for its length, and is in the trace.
const maxQuoted = 60

func quote(text string) string {
	if n := len([]rune(text)); n > maxQuoted {
		return fmt.Sprintf("%q (%d characters)", phrase.Cut(text, maxQuoted/3), n)
	}
	return strconv.Quote(text)
}

// Reliability says in a few words what replaying has shown.
func (f *Finding) Reliability() string {
	switch {
	case f.FastClock:
		return "shows only under the fast clock"
	case f.Tries == 0:
		return "unconfirmed, not replayed"
	case f.Trace.Lacks != nil:
		return fmt.Sprintf("unconfirmed: %d of %d replays, but on data that its steps do not make (%s)", f.Hits, f.Tries, strings.Join(f.Trace.Lacks, ", "))
	}
	return fmt.Sprintf("%s, %d of %d replays", f.Status, f.Hits, f.Tries)
}

const (
	// A trace that is longer than this was not shrunk, and only its end is worth reading.
	maxShownSteps = 15
	// The app's own innermost calls, or the start of a log entry.
	maxShownLines = 5
)

// Describe returns all that a developer needs to act on the finding, as plain
// lines: the steps, the evidence and the replay command. It holds the app's text
// as it came. Dir is the run's folder.
func (f *Finding) Describe(dir string) string {
	var lines []string
	words := f.Trace.Words()
	if len(words) == 0 {
		lines = append(lines, "Open the app. No step is needed.")
	}
	from := max(0, len(words)-maxShownSteps)
	if from > 0 {
		lines = append(lines, fmt.Sprintf("(%d earlier steps are in the trace)", from))
	}
	for i := from; i < len(words); i++ {
		lines = append(lines, fmt.Sprintf("%d. %s", i+1, words[i]))
	}
	lines = append(lines, f.Lines()...)
	if f.Why != "" && f.Hits == 0 {
		lines = append(lines, "Replay:   "+f.Why)
	}
	lines = append(lines, "$ "+f.Command("replay", dir))
	if f.Hits > 0 && !f.Shrunk && len(words) > 1 {
		lines = append(lines, "$ "+f.Command("shrink", dir))
	}
	return strings.Join(lines, "\n")
}

// Command returns the shell command that gives the finding's trace to one of Rummage's commands.
func (f *Finding) Command(name, dir string) string {
	return "rummage " + name + " " + ShellWord(filepath.Join(dir, filepath.FromSlash(f.TracePath())))
}

// Lines returns the evidence apart from its message, for a terminal.
func (e *Evidence) Lines() []string {
	lines := eventLines(e.Event)
	if e.Event != nil && e.Event.Shared {
		lines = append(lines, "Note:     other workers acted at that time too; these steps are the likeliest cause")
	}
	for _, key := range slices.Sorted(maps.Keys(e.Details)) {
		lines = append(lines, fmt.Sprintf("%-9s %s", key+":", oneLine(e.Details[key])))
	}
	for _, s := range e.Symptoms[:min(len(e.Symptoms), maxShownLines)] {
		lines = append(lines, "Also:     "+oneLine(s.Message)+" ("+s.Oracle+")")
	}
	return lines
}

var markup = regexp.MustCompile(`(?is)<(?:head|script|style|nav|header|footer|svg)\b.*?(?:</(?:head|script|style|nav|header|footer|svg)>|$)|<[^>]*(?:>|$)`)

func eventLines(e *ui.Event) (lines []string) {
	if e == nil {
		return nil
	}
	if x := e.Exchange; x != nil {
		body := x.Response
		if strings.HasPrefix(strings.TrimSpace(body), "<") {
			body = html.UnescapeString(markup.ReplaceAllString(body, " "))
		}
		answer := x.Failure
		if x.Status > 0 {
			answer = strconv.Itoa(x.Status)
		}
		lines = append(lines, "Request:  "+oneLine(x.Method+" "+x.URL+" "+x.Request), "Response: "+oneLine(answer+" "+body))
	}
	if e.Kind == ui.Log {
		entry := strings.Split(strings.TrimSpace(e.Message), "\n")
		for _, line := range entry[:min(len(entry), maxShownLines)] {
			lines = append(lines, "Log:      "+oneLine(line))
		}
	}
	if ui.Unparsed(e.Message, e.Stack) && e.Stack[0].Code != "" {
		lines = append(lines, "Code:     "+oneLine(e.Stack[0].Code))
	}
	stack := slices.DeleteFunc(slices.Clone(e.Stack), func(f ui.Frame) bool { return f.Library })
	if len(stack) == 0 {
		stack = e.Stack
	}
	for _, frame := range stack[:min(len(stack), maxShownLines)] {
		lines = append(lines, fmt.Sprintf("at %s (%s:%d:%d)", cmp.Or(frame.Function, "<anonymous>"), phrase.Cut(frame.File, 100), frame.Line, frame.Column))
	}
	return lines
}

func oneLine(text string) string { return phrase.Cut(strings.Join(strings.Fields(text), " "), 200) }

var plainWord = regexp.MustCompile(`^[\w./:@+\\-]+$`)

// ShellWord quotes a word for a command line, if it needs that.
func ShellWord(word string) string {
	if plainWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
