package oracle

import (
	"slices"
	"strconv"
	"strings"

	"github.com/rummage-test/rummage/extend"
)

// nearness orders oracles from the one that sees a cause most directly to those
// that see only what follows from it.
var nearness = []string{
	Crash, Freeze, Hang, HTTP, GraphQL, BrokenLink, BrokenAsset, Exception, Rejection,
	Log, Console, ErrorDialog, ErrorText, ErrorScreen, Blank, Spinner, BadValue, Markup,
}

// byCause leaves one fault for each cause in a step, with the rest as its symptoms.
func (s *Set) byCause(faults []extend.Fault) []extend.Fault {
	has := func(name string) bool {
		return slices.ContainsFunc(faults, func(f extend.Fault) bool { return f.Oracle == name })
	}
	// An error that the page spells out has the same id whether or not the log is read.
	spelledOut := has(ErrorText) && !has(ErrorDialog)
	rank := func(f extend.Fault) int {
		if f.Oracle == Log && spelledOut {
			return slices.Index(nearness, ErrorScreen)
		}
		return slices.Index(nearness, f.Oracle)
	}
	slices.SortStableFunc(faults, func(a, b extend.Fault) int { return rank(a) - rank(b) })
	var causes []extend.Fault
	seen := map[string]bool{}
	for _, f := range faults {
		if seen[f.Signature] {
			continue
		}
		if seen[f.Signature] = true; f.Oracle == Log {
			s.countEntry(f.Signature)
		}
		if i := slices.IndexFunc(causes, func(cause extend.Fault) bool { return explains(cause, f) || s.cascades(cause, f) }); i >= 0 {
			causes[i].Symptoms = append(causes[i].Symptoms, f)
		} else {
			causes = append(causes, f)
		}
	}
	return causes
}

// explains reports whether a fault of the same step is best taken to follow from cause.
func explains(cause, f extend.Fault) bool {
	shown := slices.Contains([]string{ErrorDialog, ErrorText, ErrorScreen, Blank, Spinner, BadValue}, f.Oracle)
	switch cause.Oracle {
	case Crash:
		return shown || f.Oracle == Freeze || f.Oracle == Log
	case Freeze, Hang:
		// In the seconds that these take, other workers write a lot.
		return shown || f.Oracle == cause.Oracle || f.Oracle == Log && !f.Event.Shared
	case HTTP, GraphQL:
		// Code that handles an answer runs in a promise, or complains of the request.
		return shown || f.Oracle == Rejection || f.Oracle == Console || f.Oracle == Log ||
			f.Oracle == Exception && (network.MatchString(f.Message) || strings.Contains(f.Message, "Unexpected token"))
	case BrokenLink:
		return shown || f.Oracle == Log
	case BrokenAsset:
		script := cause.Event.Exchange.Resource == "script"
		return script && (shown || missing.MatchString(f.Message) || network.MatchString(f.Message) && f.Oracle != BrokenAsset) ||
			f.Oracle == Log && strings.Contains(f.Message, cause.Event.Exchange.URL)
	case Exception, Rejection:
		return shown && f.Oracle != BadValue || f.Oracle == Console && strings.Contains(f.Event.Message, gist(cause.Message))
	case Console:
		return shown && f.Oracle != BadValue
	case Log:
		return f.Oracle == ErrorDialog || f.Oracle == ErrorText || f.Oracle == ErrorScreen || f.Oracle == Blank
	case ErrorText:
		return shown || f.Oracle == Log
	case ErrorDialog, ErrorScreen:
		return shown
	case BadValue:
		value, _, _ := strings.Cut(strings.TrimPrefix(cause.Signature, BadValue+" | "), " | ")
		return f.Oracle == BadValue && strings.Contains(f.Message, value)
	}
	return false
}

// gist returns an error's message without its type.
func gist(message string) string {
	if _, text, found := strings.Cut(message, "Error: "); found {
		message = text
	}
	return strings.TrimSuffix(message, "…")
}

const (
	// One missing value makes warnings over about a function's length of code.
	cascadeLines = 25
	// A warning that has come in more steps than this may come with every request,
	// and so says nothing about the others of its step.
	chatter = 3
)

// failedAssertion marks GLib's report of a call with a bad value.
const failedAssertion = "-CRITICAL **"

// cascades reports whether a warning follows from an earlier one of its step. PHP
// and GLib go on after a bad value, and warn again wherever that is used.
func (s *Set) cascades(cause, f extend.Fault) bool {
	if cause.Oracle != Log || f.Oracle != Log {
		return false
	}
	if strings.Contains(cause.Message, failedAssertion) && strings.Contains(f.Message, failedAssertion) {
		return !s.chatters(cause)
	}
	p, q := phpPlace.FindStringSubmatch(cause.Event.Message), phpPlace.FindStringSubmatch(f.Event.Message)
	if p == nil || q == nil || p[1] != q[1] || strings.Contains(f.Message, "Fatal error") {
		return false
	}
	m, _ := strconv.Atoi(p[2])
	n, _ := strconv.Atoi(q[2])
	return max(m-n, n-m) <= cascadeLines || !s.chatters(cause)
}

func (s *Set) chatters(f extend.Fault) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.entries[f.Signature] > chatter
}

func (s *Set) countEntry(signature string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.entries[signature]++
}
