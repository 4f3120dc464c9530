package audit

import (
	"fmt"
	"iter"
	"regexp"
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

// MissedRoutes returns a problem for each required route that no location matches.
func MissedRoutes(required []string, locations iter.Seq[string]) []string {
	var problems []string
	for _, route := range required {
		pattern, reached := routePattern(route), false
		for location := range locations {
			if reached = pattern.MatchString(location); reached {
				break
			}
		}
		if !reached {
			problems = append(problems, fmt.Sprintf("the required route %s was not reached\n"+
				"Check the login and the filters, or give the run more time.", route))
		}
	}
	return problems
}
