package stats

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"
)

// maxExact is the sample size below which R's wilcox.test is exact too.
const maxExact = 50

// MannWhitney tests whether two independent samples differ. The statistic is U of a.
func MannWhitney(a, b []float64) Test {
	ranks, ties := doubledRanks(slices.Concat(a, b))
	observed, m, n := sum(ranks[:len(a)]), float64(len(a)), float64(len(b))
	u := float64(observed)/2 - m*(m+1)/2
	if len(a) >= maxExact || len(b) >= maxExact {
		return Test{u, normal(u-m*n/2, m*n/12*(m+n+1-ties/((m+n)*(m+n-1)))), false}
	}
	slices.Sort(ranks)
	return Test{u, twoSided(sumsOf(len(a), ranks), observed-sum(ranks[:len(a)])), true}
}

// sumsOf counts the sets of size of the rising ranks, by how far their sum is above the least.
func sumsOf(size int, ranks []int) []float64 {
	// ways[k] is for sets of k of the ranks so far, and is no longer than their sums reach.
	ways := make([][]float64, size+1)
	ways[0] = []float64{1}
	for i, rank := range ranks {
		// A set that the remaining ranks cannot fill is not followed.
		for k := min(size, i+1); k > 0 && size-k < len(ranks)-i; k-- {
			above := rank - ranks[k-1]
			ways[k] = append(ways[k], make([]float64, max(0, above+len(ways[k-1])-len(ways[k])))...)
			for s, n := range ways[k-1] {
				ways[k][above+s] += n
			}
		}
	}
	return ways[size]
}

// Wilcoxon is the signed-rank test of two samples that are paired by index. Equal
// pairs are dropped. The statistic is the sum of the ranks where a is greater.
func Wilcoxon(a, b []float64) Test {
	var sizes []float64
	var greater []bool
	for i := range min(len(a), len(b)) {
		if a[i] != b[i] {
			sizes, greater = append(sizes, math.Abs(a[i]-b[i])), append(greater, a[i] > b[i])
		}
	}
	ranks, ties := doubledRanks(sizes)
	observed, n := 0, float64(len(ranks))
	for i, rank := range ranks {
		if greater[i] {
			observed += rank
		}
	}
	v := float64(observed) / 2
	if len(ranks) >= maxExact {
		return Test{v, normal(v-n*(n+1)/4, n*(n+1)*(2*n+1)/24-ties/48), false}
	}
	ways := make([]float64, sum(ranks)+1)
	ways[0] = 1
	for _, rank := range ranks {
		for s := len(ways) - 1; s >= rank; s-- {
			ways[s] += ways[s-rank]
		}
	}
	return Test{v, twoSided(ways, observed), true}
}

// normal is the two-sided p of a deviation from the mean, with a continuity correction.
func normal(deviation, variance float64) float64 {
	if variance <= 0 {
		return 1
	}
	return 2 * distuv.UnitNormal.Survival(max(0, math.Abs(deviation)-0.5)/math.Sqrt(variance))
}

// CliffsDelta is the chance that a value of a is above one of b, less the chance
// that it is below. The magnitude follows the thresholds of Romano et al. (2006).
func CliffsDelta(a, b []float64) (delta float64, magnitude string) {
	ranks, _ := doubledRanks(slices.Concat(a, b))
	m, n := float64(len(a)), float64(len(b))
	delta = (float64(sum(ranks[:len(a)]))-m*(m+1))/(m*n) - 1
	switch size := math.Abs(delta); {
	case size < 0.147:
		return delta, "negligible"
	case size < 0.33:
		return delta, "small"
	case size < 0.474:
		return delta, "medium"
	}
	return delta, "large"
}
