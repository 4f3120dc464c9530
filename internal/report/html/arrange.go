package html

import (
	"context"
	"math"

	"github.com/rummage-test/rummage/internal/report/layout"
)

// The measures of the map, in pixels at full size.
const (
	cardWidth, cardHeight = 200, 150
	groupPad              = 16
)

var stateGaps, groupGaps = layout.Gaps{Across: 48, Down: 20}, layout.Gaps{Across: 90, Down: 32}

// arrange lays out the states of each route, and then the routes.
func (s *surveyor) arrange(ctx context.Context) {
	places := s.Map.States
	// A larger map is seen from further off, where a route's name needs more room.
	band := math.Round(min(max(28, 5*math.Sqrt(float64(len(places)))), 110))
	var members [][]layout.Node
	var groups []layout.Node
	byRoute, within := map[string]int{}, make([]int, len(places))
	for i := range places {
		p, route := &places[i], s.states[i].Route
		if _, known := byRoute[route]; !known {
			byRoute[route] = len(groups)
			next := layout.Node{Parent: -1}
			if p.Parent >= 0 {
				next.Parent = places[p.Parent].Group
			}
			groups, members, s.Map.Groups = append(groups, next), append(members, nil), append(s.Map.Groups, group{Route: route})
		}
		p.Group = byRoute[route]
		card := layout.Node{Box: &layout.Box{W: cardWidth, H: cardHeight}, Parent: -1}
		if p.Parent >= 0 && places[p.Parent].Group == p.Group {
			card.Parent = within[p.Parent]
		}
		within[i], members[p.Group] = len(members[p.Group]), append(members[p.Group], card)
	}
	for g := range groups {
		inner := layout.Arrange(ctx, members[g], stateGaps)
		groups[g].Box = &layout.Box{W: inner.W + 2*groupPad, H: inner.H + 2*groupPad + band}
	}
	all := layout.Arrange(ctx, groups, groupGaps)
	s.Map.Width, s.Map.Height, s.Map.Card, s.Map.Band = all.W, all.H, [2]int{cardWidth, cardHeight}, band+groupPad
	for g, box := range groups {
		s.Map.Groups[g].Box = [4]int{int(box.X), int(box.Y), int(box.W), int(box.H)}
	}
	for i := range places {
		p := &places[i]
		card, box := members[p.Group][within[i]], groups[p.Group]
		p.X, p.Y = int(box.X+card.X)+groupPad, int(box.Y+card.Y+band)+groupPad
	}
}
