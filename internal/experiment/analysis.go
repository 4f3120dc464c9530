package experiment

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/rummage-test/rummage/internal/experiment/stats"
	"github.com/rummage-test/rummage/internal/hint"
)

const (
	// The level of significance in both papers.
	alpha = 0.05
	// A growth curve has a point every few pixels.
	curvePoints = 100
)

// An analysis has the results of the trials that finished.
type analysis struct {
	*Plan
	journal *journal
	planned []trial
	results []result
	// byGroup has the same results, for each group.
	byGroup [][]result
	// columns are those of all time series, and compared those that are tested.
	columns, compared []string
	comparisons       []comparison
}

type result struct {
	trial
	*series
}

// A comparison is of all groups, on one measure at one checkpoint.
type comparison struct {
	measure string
	share   float64
	overall stats.Test
	pairs   []pair
}

// A pair is two groups, of which a is not behind b.
type pair struct {
	a, b            int
	ranks, signed   stats.Test
	ranksP, signedP float64 // after Holm's correction
	delta           float64
	magnitude       string
}

func curveShares() (shares []float64) {
	for i := range curvePoints + 1 {
		shares = append(shares, float64(i)/curvePoints)
	}
	return shares
}

func analyse(p *Plan, j *journal, dir string) (*analysis, error) {
	a := &analysis{Plan: p, journal: j, planned: p.trials(j.Seed), compared: p.measures, byGroup: make([][]result, len(p.groups))}
	shares := slices.Sorted(slices.Values(append(curveShares(), p.checkpoints...)))
	done := map[string]bool{}
	for _, name := range j.Done {
		done[name] = true
	}
	for _, t := range a.planned {
		if !done[t.name] {
			continue
		}
		s, err := readSeries(trialDir(dir, t), p.budget, shares)
		if err != nil {
			return nil, err
		}
		a.results, a.byGroup[t.group] = append(a.results, result{t, s}), append(a.byGroup[t.group], result{t, s})
		for _, column := range s.columns {
			if !slices.Contains(a.columns, column) && column != "worker" && !strings.HasSuffix(column, "sequence") {
				a.columns = append(a.columns, column)
			}
		}
	}
	if err := a.chooseMeasures(); err != nil {
		return nil, err
	}
	for _, measure := range a.compared {
		for _, share := range p.checkpoints {
			a.comparisons = append(a.comparisons, a.compare(measure, share))
		}
	}
	return a, nil
}

// chooseMeasures takes the app's code where that was measured, and otherwise the model.
func (a *analysis) chooseMeasures() error {
	for _, measure := range a.measures {
		if !slices.Contains(a.columns, measure) {
			return invalid("measures", hint.Add(fmt.Errorf("the trials have no measure %.40q", measure), "They have %s.", strings.Join(a.columns, ", ")))
		}
	}
	for _, column := range a.columns {
		if code, ok := strings.CutSuffix(column, "_total"); ok && len(a.measures) == 0 {
			a.compared = append(a.compared, code)
		}
	}
	if len(a.compared) == 0 {
		a.compared = []string{"states", "transitions"}
	}
	return nil
}

// of returns a figure for each of a group's trials.
func (a *analysis) of(group int, figure func(result) float64) (values []float64) {
	for _, r := range a.byGroup[group] {
		values = append(values, figure(r))
	}
	return values
}

// find returns the place of a repetition among a group's results, or -1 if it did not finish.
func (a *analysis) find(group, repetition int) int {
	return slices.IndexFunc(a.byGroup[group], func(r result) bool { return r.repetition == repetition })
}

func (a *analysis) values(group int, measure string, share float64) []float64 {
	return a.of(group, func(r result) float64 { return r.value(measure, share) })
}

// present lists the groups of which a trial has finished.
func (a *analysis) present() (groups []int) {
	for g := range a.groups {
		if len(a.byGroup[g]) > 0 {
			groups = append(groups, g)
		}
	}
	return groups
}

func (a *analysis) compare(measure string, share float64) comparison {
	c, groups := comparison{measure: measure, share: share}, a.present()
	if len(groups) < 2 {
		return c
	}
	var samples [][]float64
	var ranksP, signedP []float64
	for i, g := range groups {
		samples = append(samples, a.values(g, measure, share))
		for _, other := range groups[:i] {
			p := a.pair(other, g, measure, share)
			c.pairs, ranksP, signedP = append(c.pairs, p), append(ranksP, p.ranks.P), append(signedP, p.signed.P)
		}
	}
	c.overall, ranksP, signedP = stats.KruskalWallis(samples...), stats.Holm(ranksP), stats.Holm(signedP)
	for i := range c.pairs {
		c.pairs[i].ranksP, c.pairs[i].signedP = ranksP[i], signedP[i]
	}
	return c
}

func (a *analysis) pair(first, second int, measure string, share float64) pair {
	x, y, p := a.values(first, measure, share), a.values(second, measure, share), pair{a: first, b: second}
	if p.delta, p.magnitude = stats.CliffsDelta(x, y); p.delta < 0 {
		x, y, p.a, p.b, p.delta = y, x, second, first, -p.delta
	}
	// The signed-rank test pairs the trials of one repetition, where both finished.
	var pairedX, pairedY []float64
	for i, r := range a.byGroup[p.a] {
		if k := a.find(p.b, r.repetition); k >= 0 {
			pairedX, pairedY = append(pairedX, x[i]), append(pairedY, y[k])
		}
	}
	p.ranks, p.signed = stats.MannWhitney(x, y), stats.Wilcoxon(pairedX, pairedY)
	return p
}

// quantile interpolates between values, as R does by default.
func quantile(values []float64, q float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	whole, part := math.Modf(q * float64(len(sorted)-1))
	i := int(whole)
	return sorted[i] + part*(sorted[min(i+1, len(sorted)-1)]-sorted[i])
}

func median(values []float64) float64 { return quantile(values, 0.5) }
