package html

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/rummage-test/rummage/internal/finding"
	"github.com/rummage-test/rummage/internal/identity"
	"github.com/rummage-test/rummage/internal/model"
)

// An atlas is the model, laid out.
type atlas struct {
	Width  float64 `json:"width"`
	Height float64 `json:"height"`
	// Card is a state's width and height.
	Card [2]int `json:"card"`
	// Band is the height that a group keeps free for its route's name.
	Band   float64 `json:"band"`
	Groups []group `json:"groups"`
	// States are in the order of their distance from the start.
	States []place `json:"states"`
	// Edges has three numbers for each pair of states that an action joins: from, to and an edgeKind.
	Edges []int32 `json:"edges"`
}

// A group holds the states of one route.
type group struct {
	Route string `json:"route"`
	Box   [4]int `json:"box"`
}

type place struct {
	ID    string `json:"id"`
	Title string `json:"title"`
	// Label names the control that leads to it, if others on its route have its title.
	Label    string `json:"label,omitzero"`
	Location string `json:"location"`
	Layer    string `json:"layer,omitzero"`
	Group    int    `json:"group"`
	X        int    `json:"x"`
	Y        int    `json:"y"`
	Picture  string `json:"picture,omitzero"`
	Visits   int    `json:"visits"`
	Start    bool   `json:"start,omitzero"`
	// Parent is the state before it on the shortest way, or -1, and Via the step from there.
	Parent int    `json:"parent"`
	Via    string `json:"via,omitzero"`
	// Findings are indexes of findings, and Forks counts the actions with several outcomes.
	Findings []int `json:"findings"`
	Forks    int   `json:"forks"`
}

type edgeKind = int32

// The kinds of edge. Where several actions join two states, the highest holds.
const (
	plainEdge edgeKind = iota
	wayEdge
	forkEdge
	faultEdge
)

// detail is what the page shows of a state once it is chosen.
type detail struct {
	Facts   []string `json:"facts"`
	Actions []deed   `json:"actions"`
}

type deed struct {
	Name string `json:"name"`
	// To has a state's index and a count for each outcome.
	To    [][2]int `json:"to,omitzero"`
	Tries int      `json:"tries,omitzero"`
	// Left says why the action was not tried.
	Left string `json:"left,omitzero"`
}

// A surveyor draws a model's atlas.
type surveyor struct {
	*content
	Source
	states []model.State
	index  map[string]int
	// faulty holds the pairs of states between which a fault showed.
	faulty map[[2]int]bool
}

// survey places the states and the findings among them. After that the model is no longer read.
func (c *content) survey(src Source) *surveyor {
	s := &surveyor{content: c, Source: src, states: src.Run.Model().States(), index: map[string]int{}, faulty: map[[2]int]bool{}}
	s.placeStates()
	s.markFindings()
	return s
}

// finish adds the layout, the states' details and what was left untried.
func (s *surveyor) finish(ctx context.Context) error {
	if err := s.nameStates(ctx); err != nil {
		return err
	}
	laying, cancel := context.WithTimeout(ctx, s.LayoutTime)
	defer cancel()
	s.arrange(laying)
	left := leftovers{}
	for i := range s.states {
		if err := s.detail(i, left); err != nil {
			return err
		}
	}
	err := s.nameOutsideLinks(ctx, left)
	s.Gaps = append(s.Gaps, left.gaps(s.Source.Summary)...)
	slices.SortStableFunc(s.Gaps, func(a, b gap) int { return b.Count - a.Count })
	return err
}

func (s *surveyor) placeStates() {
	ways := s.Run.Model().Ways()
	distance := func(state *model.State) int { return cmp.Or(len(ways[state.ID]), math.MaxInt) }
	slices.SortStableFunc(s.states, func(a, b model.State) int { return cmp.Compare(distance(&a), distance(&b)) })
	for i, state := range s.states {
		// An identity that the user chose has no routes.
		s.index[state.ID], s.states[i].Route = i, cmp.Or(state.Route, identity.Route(state.Location))
		p := place{ID: state.ID, Location: state.Location, Visits: state.Visits, Start: state.Starts > 0, Parent: -1}
		if way := ways[state.ID]; len(way) > 1 {
			p.Parent, p.Via = s.index[way[len(way)-2].To], finding.Say(way[len(way)-1].Action)
			if target := way[len(way)-1].Action.Target; target != nil {
				p.Label = target.Label
			}
		}
		p.Picture = s.album.add(s.Run.PictureKey(state.Observations))
		s.Map.States = append(s.Map.States, p)
	}
}

// nameStates calls each state what its first observation calls itself.
func (s *surveyor) nameStates(ctx context.Context) error {
	hashes := make([]string, len(s.states))
	for i, state := range s.states {
		hashes[i] = state.Observations[0]
	}
	captions, err := s.Run.Captions(ctx, hashes)
	uses := map[[2]string]int{}
	for i, caption := range captions {
		uses[[2]string{s.states[i].Route, caption.Title}]++
	}
	for i, caption := range captions {
		p := &s.Map.States[i]
		p.Title, p.Layer = cmp.Or(caption.Title, p.ID), caption.Layer
		if uses[[2]string{s.states[i].Route, caption.Title}] == 1 || p.Label == p.Title {
			p.Label = ""
		}
	}
	return err
}

func (s *surveyor) markFindings() {
	for i, f := range s.Source.Findings {
		s.illustrate(&s.content.Findings[i], &f)
		for _, id := range f.Sightings {
			past, _ := s.Run.Model().Past(model.StepID(id))
			at, known := s.index[cmp.Or(past.To, past.From)]
			// One arrow is enough for a fault that shows on every way into its state.
			if !known || slices.Contains(s.Map.States[at].Findings, i) {
				continue
			}
			s.Map.States[at].Findings = append(s.Map.States[at].Findings, i)
			if s.content.Findings[i].State < 0 {
				s.content.Findings[i].State = at
			}
			if past.From != "" {
				s.faulty[[2]int{s.index[past.From], at}] = true
			}
		}
	}
}

// illustrate gives a film that no replay has taken the pictures of the states in
// which the run took those steps.
func (s *surveyor) illustrate(d *shownFinding, f *finding.Finding) {
	if len(f.Sightings) == 0 || slices.ContainsFunc(d.Film, func(one frame) bool { return one.Picture != "" }) {
		return
	}
	picture := func(id string) string {
		if at, known := s.index[id]; known {
			return s.Map.States[at].Picture
		}
		return ""
	}
	m, sighting := s.Run.Model(), model.StepID(f.Sightings[0])
	end, _ := m.Past(sighting)
	d.Film[len(d.Film)-1].Picture, d.Borrowed = picture(end.To), true
	// A trace is what shrinking has left of the way that a worker took, or of the shortest.
	taken := m.Trail(sighting)
	for i := len(d.Film) - 2; i >= 0; i-- {
		words := finding.Say(f.Trace.Steps[d.Skipped+i].Action)
		at := len(taken) - 1
		for at >= 0 && finding.Say(taken[at].Action) != words {
			at--
		}
		if at >= 0 {
			d.Film[i].Picture, taken = picture(taken[at].From), taken[:at]
		} else if to := slices.IndexFunc(s.Map.States, func(p place) bool { return p.Via == words }); to >= 0 {
			d.Film[i].Picture = s.Map.States[s.Map.States[to].Parent].Picture
		}
	}
}

// detail adds a state's line of details, its edges and its untried actions.
func (s *surveyor) detail(i int, left leftovers) error {
	state, reasons, kinds := &s.states[i], map[string]string{}, map[int]edgeKind{}
	for _, l := range s.Run.UnvisitedIn(*state) {
		reasons[l.Action] = l.Reason
		left.add(l, i)
	}
	d := detail{Facts: state.Facts}
	for _, a := range state.Actions {
		next, kind := deed{Name: a.Name, Tries: a.Tries, Left: reasons[a.Name]}, plainEdge
		if len(a.Edges) > 1 {
			kind = forkEdge
			s.Map.States[i].Forks++
		}
		for _, e := range a.Edges {
			to := s.index[e.To]
			next.To, kinds[to] = append(next.To, [2]int{to, e.Count}), max(kinds[to], kind)
		}
		d.Actions = append(d.Actions, next)
	}
	for _, to := range slices.Sorted(maps.Keys(kinds)) {
		kind := kinds[to]
		if s.faulty[[2]int{i, to}] {
			kind = faultEdge
		} else if s.Map.States[to].Parent == i {
			kind = max(kind, wayEdge)
		}
		if to != i {
			s.Map.Edges = append(s.Map.Edges, int32(i), int32(to), kind)
		}
	}
	line, err := json.Marshal(d, inPage)
	s.details = append(append(s.details, line...), '\n')
	return err
}
