package stats

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

// The values are from R 4.2.2: wilcox.test, kruskal.test and p.adjust. R has no
// exact test with ties, so for those it enumerated the permutations.
func TestAgainstR(t *testing.T) {
	a, b := []float64{61, 74, 58, 80, 69, 72, 66, 77}, []float64{55, 63, 49, 60, 71, 51, 57.5, 65.2}
	x, y := []float64{3, 5, 5, 7, 9}, []float64{1, 3, 3, 5}
	var longA, longB []float64
	for i := 1; i <= 60; i++ {
		longA, longB = append(longA, float64(i*7%23)), append(longB, float64(i*5%19))
	}
	delta := func(a, b []float64) []any {
		d, magnitude := CliffsDelta(a, b)
		return []any{d, magnitude}
	}
	same := []float64{4, 4, 4}
	for name, c := range map[string]struct{ got, want any }{
		"U":               {MannWhitney(a, b), Test{55, 0.014763014763, true}},
		"U with ties":     {MannWhitney(x, y), Test{17, 0.15873015873, true}},
		"U, large":        {MannWhitney(longA, longB), Test{2119, 0.0942295361636, false}},
		"V":               {Wilcoxon(a, b), Test{35, 0.015625, true}},
		"V with ties":     {Wilcoxon([]float64{2, 2, -2, 3, 0, 5, -1}, make([]float64, 7)), Test{17, 0.25, true}},
		"V, large":        {Wilcoxon(longA, longB), Test{1090.5, 0.0692739353451, false}},
		"H":               {KruskalWallis(a, b, []float64{61, 61, 70, 55, 80, 49, 66, 66}), Test{5.91704892966, 0.0518954342453, false}},
		"H, exact":        {KruskalWallis([]float64{1, 2, 2}, []float64{4, 5, 7}, []float64{2, 8}), Test{3.99583333333, 0.160714285714, true}},
		"Holm":            {Holm([]float64{.01, .04, .03, .005, .6}), []float64{.04, .09, .09, .025, .6}},
		"delta":           {delta(a, b), []any{0.71875, "large"}},
		"delta with ties": {delta(y, x), []any{-0.7, "large"}},
		"no difference":   {[]any{MannWhitney(same, same).P, Wilcoxon(same, same).P, KruskalWallis(same, same).P, delta(same, same)}, []any{1.0, 1.0, 1.0, []any{0.0, "negligible"}}},
	} {
		if diff := cmp.Diff(c.want, c.got, cmpopts.EquateApprox(0, 1e-9)); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}
