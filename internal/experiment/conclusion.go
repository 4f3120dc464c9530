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

func words(column string) string { return strings.ReplaceAll(column, "_", " ") }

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
		fmt.Fprintf(&b, "\nMedian %s after so many %s (at the end: lowest to highest)\n", words(measure), a.budget.axis())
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
		most = max(most, len(a.values(g, "", 1)))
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
		header = append(header, number(a.budget.at(share)))
	}
	a.writeTable(w, append(header, ""), func(g int) (cells []string) {
		for _, share := range a.checkpoints {
			cells = append(cells, number(median(a.values(g, measure, share))))
		}
		last := a.values(g, measure, 1)
		return append(cells, fmt.Sprintf("(%s to %s)", number(slices.Min(last)), number(slices.Max(last))))
	})
}

func (a *analysis) writeVerdict(w io.Writer, c comparison) {
	var found []string
	for _, p := range c.pairs {
		if p.ranksP < alpha {
			found = append(found, fmt.Sprintf("    %s has significantly more than %s (p = %.2g; a %s effect, Cliff's delta %.2f).\n",
				a.groups[p.a].name, a.groups[p.b].name, p.ranksP, p.magnitude, p.delta))
		}
	}
	fmt.Fprintf(w, "  After %s", a.budget.say(c.share))
	if len(c.pairs) > 1 {
		fmt.Fprintf(w, " (Kruskal-Wallis over all groups: p = %.2g)", c.overall.P)
	}
	switch rest := len(c.pairs) - len(found); {
	case found == nil:
		fmt.Fprint(w, ", no difference between two groups is significant.\n")
	case rest > 0:
		fmt.Fprintf(w, ":\n%s    The difference is not significant in %s.\n", strings.Join(found, ""), report.Count(rest, "other pair"))
	default:
		fmt.Fprintf(w, ":\n%s", strings.Join(found, ""))
	}
}

func (a *analysis) writeResources(w io.Writer) {
	columns := slices.DeleteFunc(slices.Clone(a.columns), func(column string) bool {
		return column != "actions" && column != "seconds" && !strings.HasSuffix(column, "_cpu") && !strings.HasSuffix(column, "_mb")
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
