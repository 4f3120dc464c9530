// Package layout places the boxes of a graph of any size. Graphviz gets them in
// groups that it can lay out quickly, and then places the groups.
package layout

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rummage-test/rummage/internal/graphviz"
)

// MaxGroup is the most boxes that Graphviz gets at once. Its time grows faster than their square.
const MaxGroup = 200

const (
	// aspect is that of a window beside its list, which a layout should fill.
	aspect = 1.4
	// Graphviz counts in inches.
	pointsPerInch = 72
)

// A Box has its top left corner at X and Y.
type Box struct{ X, Y, W, H float64 }

// A Node is a box to place.
type Node struct {
	*Box
	// Parent is the index of the earlier node from which it is reached, or -1.
	Parent int
}

// Gaps are the room between columns and between the boxes of one column.
type Gaps struct{ Across, Down float64 }

// Arrange sets the nodes' positions, from left to right in their order, and returns
// the box around them, which starts at the origin. Once the context has ended,
// Graphviz is no longer asked, and nodes stand in plain columns.
func Arrange(ctx context.Context, nodes []Node, gaps Gaps) Box {
	if len(nodes) > MaxGroup {
		return arrangeGroups(ctx, nodes, gaps)
	}
	columns := bestColumns(nodes, gaps)
	plain := stack(nodes, columns, gaps)
	if len(columns) < 2 || len(columns) == len(nodes) || ctx.Err() != nil {
		return plain
	}
	if err := order(ctx, nodes, columns, gaps); err != nil {
		return plain // A map in plain columns is still a map.
	}
	return stack(nodes, columns, gaps)
}

func arrangeGroups(ctx context.Context, nodes []Node, gaps Gaps) Box {
	var groups []Node
	// A square number of equal groups has the shape of one.
	side := math.Ceil(math.Sqrt(float64(len(nodes)) / MaxGroup))
	size := int(math.Ceil(float64(len(nodes)) / (side * side)))
	for part := range slices.Chunk(nodes, size) {
		first, own := len(groups)*size, slices.Clone(part)
		for i := range own {
			own[i].Parent = max(-1, own[i].Parent-first)
		}
		box, parent := Arrange(ctx, own, gaps), -1
		if part[0].Parent >= 0 {
			parent = part[0].Parent / size
		}
		groups = append(groups, Node{&box, parent})
	}
	all := Arrange(ctx, groups, gaps)
	for i, n := range nodes {
		n.X, n.Y = n.X+groups[i/size].X, n.Y+groups[i/size].Y
	}
	return all
}

// order sorts each column as Graphviz does, which keeps lines from crossing.
func order(ctx context.Context, nodes []Node, columns [][]int, gaps Gaps) error {
	laid, err := graphviz.Render(ctx, source(nodes, columns, gaps), "dot")
	if err != nil {
		return err
	}
	heights := make([]float64, len(nodes))
	for _, match := range position.FindAllSubmatch(laid, -1) {
		i, _ := strconv.Atoi(string(match[1]))
		if heights[i], err = strconv.ParseFloat(string(match[2]), 64); err != nil {
			return err
		}
	}
	// Upside down is as good, so the first node is put in the upper half, where readers start.
	way := 1
	if 2*heights[0] < slices.Min(heights)+slices.Max(heights) {
		way = -1
	}
	for _, column := range columns {
		slices.SortStableFunc(column, func(a, b int) int { return way * cmp.Compare(heights[b], heights[a]) })
	}
	return nil
}

// position matches a node's statement in Graphviz's answer.
var position = regexp.MustCompile(`(?m)^\s*n(\d+)\s*\[[^\]]*?\bpos="[^,"]+,([^"]+)"`)

func source(nodes []Node, columns [][]int, gaps Gaps) string {
	var b strings.Builder
	fmt.Fprintf(&b, "digraph {\nrankdir=LR; splines=false; nslimit=1; nodesep=%.2f; node [shape=box fixedsize=true label=\"\"]\n", gaps.Down/pointsPerInch)
	for c, column := range columns {
		for k, i := range column {
			fmt.Fprintf(&b, "n%d [width=%.2f height=%.2f]\n", i, nodes[i].W/pointsPerInch, nodes[i].H/pointsPerInch)
			if c == 0 {
				continue
			}
			// A node whose parent is further off hangs on one of the column before.
			before, parent := columns[c-1], nodes[i].Parent
			if !slices.Contains(before, parent) {
				parent = before[k*len(before)/len(column)]
			}
			fmt.Fprintf(&b, "n%d -> n%d\n", parent, i)
		}
	}
	return b.String() + "}"
}
