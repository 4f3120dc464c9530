package audit

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// wildcard matches what stands for any text in a route: *, :name or {name}.
var wildcard = regexp.MustCompile(`\*+|:[A-Za-z_]\w*|\{\w+\}`)

// routePattern matches the locations of a route. A location may have a trailing
// slash, and a query or fragment beyond what the route gives.
func routePattern(route string) *regexp.Regexp {
	var pattern strings.Builder
	route = strings.TrimSuffix("/"+strings.TrimPrefix(route, "/"), "/")
	rest := 0
	for _, at := range wildcard.FindAllStringIndex(route, -1) {
		pattern.WriteString(regexp.QuoteMeta(route[rest:at[0]]))
		if route[at[0]] == '*' {
			pattern.WriteString(`.*`)
		} else {
			pattern.WriteString(`[^/?#&]+`)
		}
		rest = at[1]
	}
	return regexp.MustCompile(`^` + pattern.String() + regexp.QuoteMeta(route[rest:]) + `/?([?#&].*)?$`)
}

type route struct {
	text    string
	pattern *regexp.Regexp
}

// Reach takes note of a location at which the run has been.
func (a *Audit) Reach(location string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.missed = slices.DeleteFunc(a.missed, func(r route) bool { return r.pattern.MatchString(location) })
}

// MissedRoutes returns a problem for each required route that was not reached.
func (a *Audit) MissedRoutes() []string {
	a.mu.Lock()
	defer a.mu.Unlock()
	var problems []string
	for _, r := range a.missed {
		problems = append(problems, fmt.Sprintf("the required route %s was not reached\n"+
			"Check the login and the filters, or give the run more time.", r.text))
	}
	return problems
}
