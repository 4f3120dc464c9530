package oracle

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/rummage-test/rummage/extend"
	"github.com/rummage-test/rummage/internal/identity"
	"github.com/rummage-test/rummage/internal/input"
	"github.com/rummage-test/rummage/ui"
)

func (j *judge) eventFaults(s *scene) []extend.Fault {
	var faults []extend.Fault
	for i := range s.After.Events {
		if e := &s.After.Events[i]; !e.Foreign {
			if f := j.eventFault(s, e); f.Oracle != "" {
				faults = append(faults, f)
			}
		}
	}
	return faults
}

// eventFault returns the fault that an event shows, or one with no oracle.
func (j *judge) eventFault(s *scene, e *ui.Event) extend.Fault {
	switch e.Kind {
	case ui.Exception, ui.Rejection, ui.ConsoleError:
		return j.scriptFault(s, e)
	case ui.Response:
		return j.responseFault(s, e)
	case ui.Log:
		return j.logFault(e)
	case ui.Alert:
		return j.dialogFault(s, e)
	case ui.Crash:
		return fault(Crash, explain("The app crashed", e), e, Crash, j.typed.trigger(s))
	case ui.Freeze:
		return j.freezeFault(s, e)
	case ui.Markup:
		return j.markupFault(s, e)
	}
	return extend.Fault{}
}

// TypedDetail is the key of a Markup fault's detail that holds the text which came back.
const TypedDetail = "typed"

// A live probe shows its text without its tags.
var beforeProbe = regexp.MustCompile(`(\S+) probe\b`)

func (j *judge) markupFault(s *scene, e *ui.Event) extend.Fault {
	where := e.Message
	if where == "" {
		where = j.typed.place(s.After.Observation.Location)
	}
	f := fault(Markup, "Typed text came back as live markup in "+where, e, Markup, where)
	if m := beforeProbe.FindStringSubmatch(s.After.Text); m != nil && input.Invented(m[1]) != nil {
		f.Details = map[string]string{TypedDetail: m[1] + " " + ui.MarkupProbe}
	}
	return f
}

func (j *judge) freezeFault(s *scene, e *ui.Event) extend.Fault {
	if e.Exchange != nil {
		return extend.Fault{} // The request's own event reports it.
	}
	for _, before := range slices.Backward(s.After.Events) {
		// A page that the server sends without end either times out or chokes the browser first.
		if x := before.Exchange; before.Kind == ui.Response && !before.Foreign && x != nil && x.Resource == "document" {
			return fault(Freeze, "The app stopped responding at the answer to "+request(x), e, Hang, j.typed.endpoint(x))
		}
	}
	return fault(Freeze, explain("The app stopped responding", e), e, Freeze, j.typed.trigger(s))
}

var (
	errorTitle = regexp.MustCompile(`(?i)^(?:(?:fatal|internal|unexpected|application) )?(?:error|exception|fehler|erreur)`)
	// notOurFault matches what a program says of its own trouble, not of its input.
	notOurFault = regexp.MustCompile(`(?i)unexpected|internal|exception|fatal|\bnull\b|assert|\bbug\b|crash`)
)

// dialogFault judges a message box by its text and, on the desktop, its title.
func (j *judge) dialogFault(s *scene, e *ui.Event) extend.Fault {
	text := strings.Join(strings.Fields(e.Message), " ")
	value, _ := shownValue(text)
	titled := !s.wrong && errorTitle.MatchString(e.Location) && notOurFault.MatchString(e.Location+" "+text)
	if !titled && value == "" && shownError(text) == "" || j.set.echoed(text, value) || s.blocked || s.interrupted {
		return extend.Fault{}
	}
	return fault(ErrorDialog, "A dialog says: "+text, e, ErrorDialog, j.typed.mask(text))
}

func explain(what string, e *ui.Event) string {
	if e.Message == "" {
		return what
	}
	return what + ": " + firstLine(e.Message)
}

var (
	uncaught = regexp.MustCompile(`^Uncaught (?:\(in promise\) )?`)
	// harmless errors come from the browser, a dev server or a request given up.
	harmless = regexp.MustCompile(`(?i)ResizeObserver loop|^Script error\.?$|AbortError|CanceledError|(?:was|user|request|signal is) (?:aborted|cancell?ed)|` +
		`^\[(?:vite|hmr|wds|webpack[\w-]*|fast refresh)\]|Outdated Optimize Dep|ERR_BLOCKED_BY_CLIENT|play\(\) (?:request|failed)|` +
		`NavigationDuplicated|Abort fetching component|Transition was skipped|NotAllowedError`)
	// warning matches what frameworks and browsers log as errors but mean as advice.
	warning = regexp.MustCompile(`(?i)^(?:warning\b|warn\b|\[\w+ warn(?:ing)?\]|MUI:|\[antd|Failed to load resource|\[Report Only\]|NG0100)|deprecat|` +
		`unique "key" prop|children with the same key|React does not recognize|Invalid DOM property|validateDOMNesting|non-boolean attribute|` +
		`(?:un)?controlled input|cannot be a (?:child|descendant) of|cannot contain a nested|not wrapped in act|prop to a form field|requires a .DialogTitle|` +
		`^The above error occurred|favicon`)
	// network matches errors that a failed request leads to.
	network = regexp.MustCompile(`(?i)fetch|network|request|status|\bhttp|\bxhr|axios|websocket|\bload|JSON|\b[45]\d\d\b|timeout|socket|connect`)
	// gaveUp matches what an app logs when its server has declined a request.
	gaveUp  = regexp.MustCompile(`(?i)\b(?:failed|unable) to\b|could not`)
	missing = regexp.MustCompile(`([\w$]+)(?:\.[\w$]+|\(\.\.\.\))* is not (?:defined|a function|a constructor)`)
)

func (j *judge) scriptFault(s *scene, e *ui.Event) extend.Fault {
	message := uncaught.ReplaceAllString(firstLine(e.Message), "")
	if harmless.MatchString(message) || foreignStack(e.Stack) || j.starved(s, message) {
		return extend.Fault{}
	}
	if (s.blocked || s.interrupted || s.untracked || s.refused && s.wrong) && network.MatchString(message) && !s.lostAnswer() {
		return extend.Fault{}
	}
	signature := j.typed.thrown(s, message, e.Stack)
	if e.Kind == ui.ConsoleError {
		if warning.MatchString(message) || s.turnedAway() || s.refused && (s.wrong || network.MatchString(message) || gaveUp.MatchString(message)) {
			return extend.Fault{}
		}
		return fault(Console, message, e, append([]string{Console}, signature...)...)
	}
	// One throw is an exception or a rejection according to who called it.
	return fault(string(e.Kind), message, e, append([]string{Exception}, signature...)...)
}

// turnedAway reports whether the app left a location that Rummage opened from
// memory, as it rightly does when the record there has gone.
func (s *scene) turnedAway() bool {
	return s.Action.Verb == ui.Open && identity.Route(s.Action.Text) != identity.Route(s.After.Observation.Location)
}

// lostAnswer reports whether the app's own server dropped a request.
func (s *scene) lostAnswer() bool {
	return slices.ContainsFunc(s.After.Events, func(e ui.Event) bool {
		return e.Kind == ui.Response && !e.Foreign && e.Exchange != nil && dropped(e.Exchange)
	})
}

// foreignStack reports whether a browser extension or Rummage's own script threw.
func foreignStack(stack []ui.Frame) bool {
	return len(stack) > 0 && strings.Contains(stack[0].File, "-extension://")
}

// Globals whose names do not occur in the URL of the script that defines them.
var globalsOf = map[string]string{
	"$": "jquery", "_": "lodash underscore", "ga": "analytics", "gtag": "googletagmanager",
	"dataLayer": "googletagmanager", "fbq": "facebook", "grecaptcha": "recaptcha", "_paq": "matomo piwik", "hljs": "highlight",
}

// starved reports whether an error says that something is missing which a script
// that could not be loaded from outside would have defined.
func (j *judge) starved(s *scene, message string) bool {
	if len(j.withheld) == 0 {
		return false
	}
	m := missing.FindStringSubmatch(message)
	if m == nil {
		return false
	}
	if s.loaded || unicode.IsUpper(rune(m[1][0])) || m[1] == "window" || m[1] == "$" {
		return true
	}
	names := append(strings.Fields(globalsOf[m[1]]), strings.ToLower(m[1]))
	return slices.ContainsFunc(j.withheld, func(url string) bool { return containsAny(strings.ToLower(url), names) })
}
