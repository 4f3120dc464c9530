package layout

import (
	"context"
	"math/rand/v2"
	"testing"
)

func TestBoxesNeverOverlapAndFillAWindow(t *testing.T) {
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	rng := rand.New(rand.NewPCG(1, 1))
	for shape, parent := range map[string]func(i int) int{
		"chain": func(i int) int { return i - 1 },
		"star":  func(i int) int { return min(i-1, 0) },
		"loose": func(int) int { return -1 },
		"tree":  func(i int) int { return rng.IntN(i+1) - 1 },
	} {
		for _, ctx := range []context.Context{t.Context(), ended} {
			for _, n := range []int{1, 30, 2*MaxGroup + 1} {
				nodes := make([]Node, n)
				for i := range nodes {
					nodes[i] = Node{&Box{W: 100 + 100*rng.Float64(), H: 100 + 50*rng.Float64()}, parent(i)}
				}
				all := Arrange(ctx, nodes, Gaps{40, 20})
				if ratio := all.W / all.H; n > 1 && (ratio < 0.8 || ratio > 2.2) {
					t.Errorf("a %s of %d is %.0f by %.0f", shape, n, all.W, all.H)
				}
				for i, a := range nodes {
					if a.X < 0 || a.Y < 0 || a.X+a.W > all.W+0.01 || a.Y+a.H > all.H+0.01 {
						t.Fatalf("in a %s of %d, %v is outside %v", shape, n, a.Box, all)
					}
					for _, b := range nodes[:i] {
						if a.X < b.X+b.W && b.X < a.X+a.W && a.Y < b.Y+b.H && b.Y < a.Y+a.H {
							t.Fatalf("in a %s of %d, %v overlaps %v", shape, n, a.Box, b.Box)
						}
					}
				}
			}
		}
	}
}

func TestGraphvizUncrossesLines(t *testing.T) {
	// In their given order, the children of the two roots would cross.
	var nodes []Node
	for _, parent := range []int{-1, -1, 1, 0} {
		nodes = append(nodes, Node{&Box{W: 200, H: 100}, parent})
	}
	Arrange(t.Context(), nodes, Gaps{40, 20})
	if nodes[2].Y != nodes[1].Y || nodes[3].Y != nodes[0].Y || nodes[2].X <= nodes[1].X {
		t.Errorf("children do not stand beside their parents: %v %v %v %v", nodes[0].Box, nodes[1].Box, nodes[2].Box, nodes[3].Box)
	}
}
