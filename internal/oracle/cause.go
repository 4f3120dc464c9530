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
	Crash, Freeze, HTTP, GraphQL, BrokenLink, BrokenAsset, Exception, Rejection,
	Log, Console, ErrorDialog, ErrorText, ErrorScreen, Blank, Spinner, BadValue, Markup,
}

// byCause leaves one fault for each cause in a step, with the rest as its symptoms.
func byCause(faults []extend.Fault) []extend.Fault {
	slices.SortStableFunc(faults, func(a, b extend.Fault) int {
		return slices.Index(nearness, a.Oracle) - slices.Index(nearness, b.Oracle)
	})
	var causes []extend.Fault
	seen := map[string]bool{}
	for _, f := range faults {
		if seen[f.Signature] {
			continue
		}
		seen[f.Signature] = true
		if i := slices.IndexFunc(causes, func(cause extend.Fault) bool { return explains(cause, f) }); i >= 0 {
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
	case Crash, Freeze:
		return shown || f.Oracle == Freeze || f.Oracle == Log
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
		return f.Oracle == ErrorDialog || f.Oracle == ErrorText || f.Oracle == ErrorScreen || f.Oracle == Blank || f.Oracle == Log && neighbours(cause, f)
	case ErrorDialog, ErrorText, ErrorScreen:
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

// One missing value makes warnings over about a function's length of code.
const cascadeLines = 25

func neighbours(a, b extend.Fault) bool {
	p, q := phpPlace.FindStringSubmatch(a.Message), phpPlace.FindStringSubmatch(b.Message)
	if p == nil || q == nil {
		return false
	}
	m, _ := strconv.Atoi(p[2])
	n, _ := strconv.Atoi(q[2])
	return p[1] == q[1] && max(m-n, n-m) <= cascadeLines
}
