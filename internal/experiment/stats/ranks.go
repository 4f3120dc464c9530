// Package stats has the rank tests that the papers use to compare trials. They
// assume no distribution, handle ties, and are exact for small samples.
package stats

import (
	"cmp"
	"slices"
)

// A Test is the result of a two-sided test.
type Test struct {
	Statistic, P float64
	// Exact is set if P counts permutations, ties included, and is no approximation.
	Exact bool
}

// doubledRanks returns twice the rank of each value, which is whole even for the
// mean rank of a tie, and the sum of t³-t over the groups of t equal values.
func doubledRanks(values []float64) (ranks []int, ties float64) {
	order := make([]int, len(values))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(values[a], values[b]) })
	ranks = make([]int, len(values))
	for first := 0; first < len(order); {
		end := first + 1
		for end < len(order) && values[order[end]] == values[order[first]] {
			end++
		}
		for _, i := range order[first:end] {
			ranks[i] = first + end + 1
		}
		t := float64(end - first)
		ties, first = ties+t*t*t-t, end
	}
	return ranks, ties
}

func sum(ranks []int) (total int) {
	for _, r := range ranks {
		total += r
	}
	return total
}

// twoSided doubles the smaller tail of a distribution, given as the number of ways to get each value.
func twoSided(ways []float64, observed int) float64 {
	var below, above, all float64
	for value, n := range ways {
		if all += n; value <= observed {
			below += n
		}
		if value >= observed {
			above += n
		}
	}
	return min(1, 2*min(below, above)/all)
}
