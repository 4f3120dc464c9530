package experiment

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/rummage-test/rummage/internal/experiment/stats"
	"github.com/rummage-test/rummage/internal/report"
)

func number(x float64) string { return strconv.FormatFloat(math.Round(x*100)/100, 'f', -1, 64) }

var spoken = strings.NewReplacer("_cpu", " CPU", "_mb", " MB", "_", " ")

func words(column string) string { return spoken.Replace(column) }

func title(column string) string { return strings.ToUpper(column[:1]) + words(column[1:]) }

// conclusion says in plain words what the trials show.
func (a *analysis) conclusion() string {
	var b strings.Builder
	fmt.Fprintf(&b, "%d of %s finished, in %s. The budget of each was %s, and the first seed %d.\n",
		len(a.results), report.Count(len(a.planned), "trial"), report.Count(len(a.groups), "group"), a.budget.say(1), a.journal.Seed)
	for _, f := range a.journal.Failures {
		fate := "is left out"
		if slices.Contains(a.journal.Done, f.Trial) {
			fate = "was run again"
		}
		fmt.Fprintf(&b, "  Trial %s (seed %d) failed, and %s: %s\n", f.Trial, f.Seed, fate, report.Line(f.Error, 200))
	}
	for _, measure := range a.compared {
		fmt.Fprintf(&b, "\n%s, as the median of each group's trials\n", title(measure))
		a.writeMedians(&b, measure)
		for _, c := range a.comparisons {
			if c.measure == measure && len(c.pairs) > 0 {
				a.writeVerdict(&b, c)
			}
		}
	}
	a.writeResources(&b)
	fmt.Fprintf(&b, "\nSignificant means p < %v in the Mann-Whitney U test, after Holm's correction over the pairs at one\n"+
		"checkpoint. A difference that is not significant may still be real.\n", alpha)
	if a.tooFew() {
		b.WriteString("These are too few trials for any difference to be significant. Raise the repetitions.\n")
	}
	return b.String()
}

// tooFew reports whether even groups that do not overlap would fail the test.
func (a *analysis) tooFew() bool {
	most := 0
	for _, g := range a.present() {
		most = max(most, len(a.byGroup[g]))
	}
	low, high := make([]float64, most), slices.Repeat([]float64{1}, most)
	return stats.MannWhitney(low, high).P*float64(max(1, len(a.comparisons[0].pairs))) >= alpha
}

// writeTable writes a row for each group.
func (a *analysis) writeTable(w io.Writer, header []string, row func(group int) []string) {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintf(table, "\t%s\t\n", strings.Join(header, "\t"))
	for _, g := range a.present() {
		fmt.Fprintf(table, "%s\t%s\t\n", a.groups[g].name, strings.Join(row(g), "\t"))
	}
	_ = table.Flush() // It writes to memory.
}

func (a *analysis) writeMedians(w io.Writer, measure string) {
	var header []string
	for _, share := range a.checkpoints {
		header = append(header, a.budget.say(share))
	}
	a.writeTable(w, append(header, "range at the end"), func(g int) (cells []string) {
		for _, share := range a.checkpoints {
			cells = append(cells, number(median(a.values(g, measure, share))))
		}
		last := a.values(g, measure, 1)
		return append(cells, fmt.Sprintf("%s to %s", number(slices.Min(last)), number(slices.Max(last))))
	})
}

func (a *analysis) writeVerdict(w io.Writer, c comparison) {
	var found []string
	rest := len(c.pairs)
	for g := range a.groups {
		won := slices.DeleteFunc(slices.Clone(c.pairs), func(p pair) bool { return p.a != g || p.ranksP >= alpha })
		if len(won) > 0 {
			found, rest = append(found, a.lead(won)), rest-len(won)
		}
	}
	fmt.Fprintf(w, "  After %s", a.budget.say(c.share))
	if len(c.pairs) > 1 {
		fmt.Fprintf(w, " (Kruskal-Wallis over all groups: p = %.2g)", c.overall.P)
	}
	switch {
	case found == nil:
		fmt.Fprint(w, ", no difference between two groups is significant.\n")
	case rest > 0:
		fmt.Fprintf(w, ":\n%s    The difference is not significant in %s.\n", strings.Join(found, ""), report.Count(rest, "other pair"))
	default:
		fmt.Fprintf(w, ":\n%s", strings.Join(found, ""))
	}
}

// lead says which groups one group is ahead of. Of several, it gives the weakest figures.
func (a *analysis) lead(won []pair) string {
	var behind []string
	least, p := won[0], 0.0
	for _, w := range won {
		behind, p = append(behind, a.groups[w.b].name), max(p, w.ranksP)
		if w.delta < least.delta {
			least = w
		}
	}
	names, figures := behind[0], "p = %.2g; a %s effect, Cliff's delta %.2f"
	if last := len(behind) - 1; last > 0 {
		names, figures = strings.Join(behind[:last], ", ")+" and "+behind[last], "each p ≤ %.2g; %s effects, Cliff's delta ≥ %.2f"
	}
	return fmt.Sprintf("    %s: significantly more than %s (%s).\n", a.groups[least.a].name, names, fmt.Sprintf(figures, p, least.magnitude, least.delta))
}

func isResource(column string) bool {
	return strings.HasSuffix(column, "_cpu") || strings.HasSuffix(column, "_mb")
}

func (a *analysis) writeResources(w io.Writer) {
	columns := slices.DeleteFunc(slices.Clone(a.columns), func(column string) bool {
		return column != "actions" && column != "seconds" && !isResource(column)
	})
	var header []string
	for _, column := range columns {
		header = append(header, words(column))
	}
	fmt.Fprint(w, "\nMedian use of a trial (CPU in seconds, memory at its peak)\n")
	a.writeTable(w, header, func(g int) (cells []string) {
		for _, column := range columns {
			cells = append(cells, number(math.Round(10*median(a.of(g, func(r result) float64 { return r.pick(column, r.peak) })))/10))
		}
		return cells
	})
}
