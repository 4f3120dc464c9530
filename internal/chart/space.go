package chart

import (
	"math/rand/v2"
	"slices"
)

// Orthogonal regions multiply configurations. This many beyond one for each
// node are searched in about a second.
const maxPlaces = 50_000

// Many regions or inherited transitions make each place costly as well. This is a
// second or so of work, in active nodes copied, with an arc costing arcWork more.
const maxWork, arcWork = 30_000_000, 20

// Variables cost a script run for each arc and a counter never runs out of
// values, so a search with them gives up sooner, and much sooner once it has
// made every move.
const (
	maxDataPlaces     = 10_000
	settledDataPlaces = 500
)

// Data follows the variables of a chart whose guards can be decided offline.
// Their values are passed as text, which is empty at the start.
type Data interface {
	// After returns the values once a move is made, and whether its guards allow it.
	After(values string, m *Move) (string, bool, error)
}

// A Space holds the configurations that can be reached, nearest first.
type Space struct {
	Places []Place
	// Complete is false if there were too many to visit them all.
	Complete bool
}

// A Place is one reachable configuration.
type Place struct {
	Config
	Arcs []Arc
	// Parent is the place from which this one was first reached, by its arc
	// number Via. The start is its own parent.
	Parent, Via int

	values   string
	expanded bool
}

// An Arc is a way from one place to another.
type Arc struct {
	Move *Move
	// Made holds Move and those that the same event makes in other regions.
	Made []*Move
	To   int
}

type search struct {
	Space
	graph *Graph
	data  Data
	index map[string]int
	made  map[*Move]int
	key   []byte
	work  int
}

// Explore finds what can be reached. With nil data it takes any guard to be
// able to hold.
func (g *Graph) Explore(data Data) (*Space, error) {
	s := &search{graph: g, data: data, index: map[string]int{}, made: map[*Move]int{}}
	s.place(Place{Config: g.Start})
	limit := len(g.Nodes) + maxPlaces
	if data != nil {
		limit = len(g.Nodes) + maxDataPlaces
	}
	for i := 0; i < len(s.Places); i++ {
		if data != nil && len(s.made) == len(g.Moves) && i > len(g.Nodes)+settledDataPlaces {
			return &s.Space, nil
		}
		if len(s.Places) > limit || s.work > maxWork {
			return &s.Space, s.dive(2 * limit)
		}
		if err := s.expand(i); err != nil {
			return nil, err
		}
	}
	s.Complete = s.work <= 2*maxWork
	return &s.Space, nil
}

// dive looks for the moves that lie too deep for a search by breadth, with
// walks that prefer the moves they have made least.
func (s *search) dive(limit int) error {
	rng := rand.New(rand.NewPCG(1, 1))
	used := map[*Move]int{}
	for at, steps := 0, 0; steps < limit && s.work < 2*maxWork && len(s.Places) < limit && len(s.made) < len(s.graph.Moves); steps++ {
		if err := s.expand(at); err != nil {
			return err
		}
		arcs := s.Places[at].Arcs
		if len(arcs) == 0 {
			at = 0
			continue
		}
		a, b := arcs[rng.IntN(len(arcs))], arcs[rng.IntN(len(arcs))]
		if used[b.Move] < used[a.Move] {
			a = b
		}
		used[a.Move]++
		at = a.To
	}
	return nil
}

func (s *search) place(p Place) int {
	s.key = append(p.key(s.key[:0]), p.values...)
	i, ok := s.index[string(s.key)]
	if !ok {
		i = len(s.Places)
		s.index[string(s.key)], s.Places = i, append(s.Places, p)
	}
	return i
}

func (s *search) expand(i int) error {
	from := s.Places[i]
	if from.expanded {
		return nil
	}
	var arcs []Arc
	for _, m := range from.Moves(nil) {
		if s.work += len(from.Active) + arcWork; s.work > 2*maxWork {
			break
		}
		made := s.graph.Dispatch(from.Config, m, func(other *Move) bool {
			return other == m || other.Sources[0] != m.Sources[0] && !other.conditional()
		})
		next, allowed := Place{Config: from.Config, Parent: i, Via: len(arcs)}, slices.Contains(made, m)
		if allowed && s.data != nil {
			var err error
			if next.values, allowed, err = s.data.After(from.values, m); err != nil {
				return err
			}
		}
		if !allowed {
			continue
		}
		for _, one := range made {
			next.Config, _ = next.Fire(one, nil)
			s.made[one]++
			s.work += len(from.Active) * len(made)
		}
		arcs = append(arcs, Arc{m, made, s.place(next)})
	}
	s.Places[i].Arcs, s.Places[i].expanded = arcs, s.work <= 2*maxWork
	return nil
}
