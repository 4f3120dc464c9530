package identity

import (
	"maps"
	"math/big"
	"slices"
	"strings"
)

const (
	// CrowdedRoute is more states than the dialogs, tabs and errors of one page make.
	CrowdedRoute = 32
	// minCrossings is how many other parts a panel must vary independently of. A
	// screen of its own may cross an error flag and an open menu, but seldom more.
	minCrossings = 3
	// A panel shows, and is hidden, in at least one in this many of its route's states.
	rarestPanel = 12
)

// Panels looks at the screens of a crowded route. A workbench with ten panels that
// open and shut by themselves has a thousand screens, and none is worth telling
// from the next. The rule that it returns drops the controls of such panels from
// the key. They remain actions.
func (rs *Rules) Panels(screens []*Screen) []Rule {
	shownIn := map[string]*big.Int{}
	counts := map[string]int{}
	for i, s := range screens {
		for _, fact := range s.Facts {
			counts[fact]++
			if shownIn[fact] == nil {
				shownIn[fact] = new(big.Int)
			}
			shownIn[fact].SetBit(shownIn[fact], i, 1)
		}
	}
	// The facts that always come together are one part.
	parts, members := map[string]*big.Int{}, map[string][]string{}
	for fact, n := range counts {
		if min(n, len(screens)-n)*rarestPanel >= len(screens) && !strings.HasPrefix(fact, "layer ") {
			key := shownIn[fact].Text(big.MaxBase)
			parts[key], members[key] = shownIn[fact], append(members[key], fact)
		}
	}
	var facts []string
	all := slices.Collect(maps.Values(parts))
	for key, part := range parts {
		if crossings(part, all, len(screens)) >= minCrossings {
			facts = append(facts, members[key]...)
		}
	}
	if len(facts) == 0 {
		return nil
	}
	route := screens[0].Route
	return []Rule{{Kind: Panel, Route: route, Generation: rs.panels[route], Fact: strings.Join(sorted(facts), "\n")}}
}

// crossings counts the parts that were seen with a part and without it, both shown and hidden.
func crossings(part *big.Int, parts []*big.Int, screens int) (n int) {
	all := new(big.Int).Lsh(big.NewInt(1), uint(screens))
	all.Sub(all, big.NewInt(1))
	var both, either big.Int
	for _, other := range parts {
		both.And(part, other)
		if both.Sign() != 0 && both.Cmp(part) != 0 && both.Cmp(other) != 0 && either.Or(part, other).Cmp(all) != 0 {
			n++
		}
	}
	return n
}
