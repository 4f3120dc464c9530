package main

import (
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/rummage-test/rummage/internal/report"
)

// A table prints results in columns.
type table struct{ w *tabwriter.Writer }

func newTable(title string, header ...any) table {
	fmt.Printf("\n%s\n", title)
	t := table{tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)}
	t.row(header...)
	return t
}

// row prints a float64 as a whole number. See also decimal and ratio.
func (t table) row(cells ...any) {
	var texts []string
	for _, cell := range cells {
		if number, ok := cell.(float64); ok {
			cell = format("%.0f", number)
		}
		texts = append(texts, report.Line(fmt.Sprint(cell), 200))
	}
	fmt.Fprintln(t.w, "  "+strings.Join(texts, "\t"))
}

func (t table) print() { _ = t.w.Flush() }

// format shows a missing number as a dash.
func format(verb string, number float64) string {
	if math.IsNaN(number) || math.IsInf(number, 0) {
		return "-"
	}
	return fmt.Sprintf(verb, number)
}

func decimal(number float64) string { return format("%.1f", number) }
func ratio(a, b float64) string     { return format("%.2fx", a/b) }
func percent(a, b float64) string   { return format("%.2f%%", 100*a/b) }

func median(values []float64) float64 {
	if len(values) == 0 {
		return math.NaN()
	}
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// printGrowth prints the median lines of each app and tool over time.
func (b *bench) printGrowth(all trials) {
	header := []any{"app", "tool", "start page"}
	checkpoints := []time.Duration{0}
	for _, seconds := range []time.Duration{2, 5, 12, 30, 60, 120} {
		if at := seconds * time.Second; at < b.time {
			checkpoints = append(checkpoints, at)
		}
	}
	checkpoints = append(checkpoints, b.time)
	for _, at := range checkpoints[1:] {
		header = append(header, fmt.Sprintf("%.0f s", at.Seconds()))
	}
	t := newTable(fmt.Sprintf("Lines covered since launch (median of %d)", len(b.seeds)), header...)
	for _, app := range b.apps {
		for _, name := range b.tools {
			row := []any{app.Name, name}
			for _, at := range checkpoints {
				row = append(row, all.of(app.Name, name).linesAt(at))
			}
			t.row(row...)
		}
	}
	t.print()
}

// printFaults lists each fault once for each app and tool, with the number of trials that had it.
func (b *bench) printFaults(all trials) {
	t := newTable("Faults reported", "app", "tool", "trials", "fault")
	for _, app := range b.apps {
		for _, name := range b.tools {
			counts := map[string]int{}
			var order []string
			for _, one := range all.of(app.Name, name) {
				for _, fault := range slices.Concat(one.Faults, one.LogFaults) {
					if counts[fault]++; counts[fault] == 1 {
						order = append(order, fault)
					}
				}
			}
			for _, fault := range order {
				t.row(app.Name, name, counts[fault], fault)
			}
		}
	}
	t.print()
}
