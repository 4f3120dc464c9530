package layout

import (
	"math"
	"slices"
)

// A layout may be this much larger if that has all of its arrows point ahead.
const backwardCost = 0.5

// bestColumns tries columns of several heights and numbers, and returns those
// that a window shows largest.
func bestColumns(nodes []Node, gaps Gaps) (best [][]int) {
	var area, tallest float64
	for _, n := range nodes {
		area, tallest = area+(n.W+gaps.Across)*(n.H+gaps.Down), max(tallest, n.H+gaps.Down)
	}
	least := math.Inf(1)
	for _, slack := range []float64{1, 1.15, 1.3, 1.5, 1.75, 2, 2.5} {
		room := max(tallest, slack*math.Sqrt(area/aspect))
		for most := 1; most <= len(nodes); most += 1 + most/10 {
			columns, backward := intoColumns(nodes, gaps, room, most)
			all := stack(nodes, columns, gaps)
			if cost := max(all.W/aspect, all.H) * (1 + backwardCost*float64(backward)/float64(len(nodes))); cost < least {
				best, least = columns, cost
			}
			if len(columns) < most {
				break
			}
		}
	}
	return best
}

// intoColumns puts each node into the first column after its parent's that has
// room, so that a page with fifty links does not make a map fifty boxes high. Past
// the most columns it takes the emptiest, and counts the nodes that are not ahead of their parents.
func intoColumns(nodes []Node, gaps Gaps, room float64, most int) (columns [][]int, backward int) {
	at, heights := make([]int, len(nodes)), []float64{}
	for i, n := range nodes {
		if n.Parent >= 0 {
			at[i] = at[n.Parent] + 1
		}
		for at[i] < len(columns) && heights[at[i]]+n.H+gaps.Down > room {
			at[i]++
		}
		switch {
		case at[i] < len(columns):
		case at[i] < most:
			columns, heights = append(columns, nil), append(heights, 0)
		case heights[most-1]+n.H+gaps.Down <= room:
			at[i] = most - 1
		default:
			at[i] = slices.Index(heights, slices.Min(heights))
		}
		if n.Parent >= 0 && at[i] <= at[n.Parent] {
			backward++
		}
		columns[at[i]] = append(columns[at[i]], i)
		heights[at[i]] += n.H + gaps.Down
	}
	return columns, backward
}

// stack places the columns side by side, each centred, and returns the box around them.
func stack(nodes []Node, columns [][]int, gaps Gaps) (all Box) {
	heights := make([]float64, len(columns))
	for c, column := range columns {
		box := shelve(nodes, column, all.W, gaps)
		heights[c], all.W, all.H = box.H, all.W+box.W+gaps.Across, max(all.H, box.H)
	}
	for c, column := range columns {
		for _, i := range column {
			nodes[i].Y += (all.H - heights[c]) / 2
		}
	}
	all.W = max(0, all.W-gaps.Across)
	return all
}

// shelve places one column's nodes from the top down. Narrow ones share a shelf
// where the column is wide.
func shelve(nodes []Node, column []int, left float64, gaps Gaps) (box Box) {
	for _, i := range column {
		box.W = max(box.W, nodes[i].W)
	}
	var x, y float64
	for _, i := range column {
		if x+nodes[i].W > box.W {
			x, y = 0, box.H+gaps.Down
		}
		nodes[i].X, nodes[i].Y = left+x, y
		x, box.H = x+nodes[i].W+gaps.Across, max(box.H, y+nodes[i].H)
	}
	return box
}
