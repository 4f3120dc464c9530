package experiment

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rummage-test/rummage/internal/textfile"
)

// write saves the conclusion, the data and the plots. The CSV needs no quoting, as
// it has only numbers and plain names.
func (a *analysis) write(dir string) error {
	files := map[string]string{"conclusion.txt": a.conclusion(), "trials.csv": a.trialsCSV(), "tests.csv": a.testsCSV()}
	for _, c := range a.comparisons {
		files[fmt.Sprintf("box-%s-%s.svg", c.measure, number(a.budget.at(c.share)))] = a.boxes(c.measure, c.share)
	}
	for _, column := range a.columns {
		if slices.Contains(a.compared, column) || isResource(column) {
			files["growth-"+column+".svg"] = a.growth(column)
		}
	}
	for name, text := range files {
		if err := textfile.Write(filepath.Join(dir, name), []byte(text)); err != nil {
			return err
		}
	}
	return nil
}

// trialsCSV has a row for each checkpoint of a finished trial, and an empty one for any other trial.
func (a *analysis) trialsCSV() string {
	var b strings.Builder
	fmt.Fprintf(&b, "trial,group,repetition,seed,status,checkpoint,%s\n", strings.Join(a.columns, ","))
	for _, t := range a.planned {
		start := fmt.Sprintf("%s,%s,%d,%d", t.name, a.groups[t.group].name, t.repetition, t.seed)
		i := a.find(t.group, t.repetition)
		if i < 0 {
			status := "not run"
			if slices.ContainsFunc(a.journal.Failures, func(f failure) bool { return f.Trial == t.name }) {
				status = "failed"
			}
			fmt.Fprintf(&b, "%s,%s,%s\n", start, status, strings.Repeat(",", len(a.columns)))
			continue
		}
		for _, share := range a.checkpoints {
			fmt.Fprintf(&b, "%s,done,%s", start, number(a.budget.at(share)))
			for _, column := range a.columns {
				b.WriteString("," + number(a.byGroup[t.group][i].value(column, share)))
			}
			b.WriteString("\n")
		}
	}
	return b.String()
}

func (a *analysis) testsCSV() string {
	var b strings.Builder
	b.WriteString("measure,checkpoint,a,b,a_median,b_median,cliffs_delta,magnitude,mann_whitney_u,mann_whitney_p,mann_whitney_holm,wilcoxon_v,wilcoxon_p,wilcoxon_holm,kruskal_wallis_h,kruskal_wallis_p\n")
	for _, c := range a.comparisons {
		for _, p := range c.pairs {
			fmt.Fprintf(&b, "%s,%s,%s,%s,%s,%s,%.4g,%s,%v,%.4g,%.4g,%v,%.4g,%.4g,%.4g,%.4g\n", c.measure, number(a.budget.at(c.share)), a.groups[p.a].name, a.groups[p.b].name,
				number(median(a.values(p.a, c.measure, c.share))), number(median(a.values(p.b, c.measure, c.share))), p.delta, p.magnitude,
				p.ranks.Statistic, p.ranks.P, p.ranksP, p.signed.Statistic, p.signed.P, p.signedP, c.overall.Statistic, c.overall.P)
		}
	}
	return b.String()
}
