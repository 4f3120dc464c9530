package stats

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"
)

// maxSplits is how many divisions of the values into groups are counted in about 50 ms.
const maxSplits = 1e6

// KruskalWallis tests whether any of several independent samples, none of them
// empty, differs from the others. The statistic is H, corrected for ties.
func KruskalWallis(groups ...[]float64) Test {
	ranks, ties := doubledRanks(slices.Concat(groups...))
	n := float64(len(ranks))
	correction := 1 - ties/(n*n*n-n)
	if len(groups) < 2 || correction <= 0 {
		return Test{0, 1, true}
	}
	s := splitter{ranks: ranks, sums: make([]int, len(groups))}
	logSplits, _ := math.Lgamma(n + 1)
	rest := ranks
	for i, group := range groups {
		s.sizes, s.sums[i], rest = append(s.sizes, len(group)), sum(rest[:len(group)]), rest[len(group):]
		logOrders, _ := math.Lgamma(float64(len(group) + 1))
		logSplits -= logOrders
	}
	s.observed = s.spread()
	h := (3*s.observed/(n*(n+1)) - 3*(n+1)) / correction
	if logSplits > math.Log(maxSplits) {
		return Test{h, distuv.ChiSquared{K: float64(len(groups) - 1)}.Survival(h), false}
	}
	clear(s.sums)
	s.room = slices.Clone(s.sizes)
	s.deal(0)
	return Test{h, s.extreme / s.all, true}
}

// A splitter deals ranks to groups in every way, and counts those as extreme as the one observed.
type splitter struct {
	ranks, sizes, room, sums []int
	observed, extreme, all   float64
}

func (s *splitter) spread() (total float64) {
	for i, sum := range s.sums {
		total += float64(sum*sum) / float64(s.sizes[i])
	}
	return total
}

func (s *splitter) deal(next int) {
	const rounding = 1e-9
	if next == len(s.ranks) {
		if s.all++; s.spread() >= s.observed-rounding {
			s.extreme++
		}
		return
	}
	for i := range s.room {
		if s.room[i] > 0 {
			s.room[i], s.sums[i] = s.room[i]-1, s.sums[i]+s.ranks[next]
			s.deal(next + 1)
			s.room[i], s.sums[i] = s.room[i]+1, s.sums[i]-s.ranks[next]
		}
	}
}

// Holm adjusts the p-values of several tests, so that the chance of any false
// result stays below the level at which each is read.
func Holm(p []float64) []float64 {
	order := make([]int, len(p))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(p[a], p[b]) })
	adjusted, highest := make([]float64, len(p)), 0.0
	for rank, i := range order {
		highest = max(highest, min(1, p[i]*float64(len(p)-rank)))
		adjusted[i] = highest
	}
	return adjusted
}
