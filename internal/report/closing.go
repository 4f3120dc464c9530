package report

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rummage-test/rummage/internal/coverage"
)

const (
	// More than these fill several screens, and summary.json has them all.
	maxDescribed = 20
	maxBlocked   = 8
	// A message of this length fits one line of a wide terminal.
	lineWidth = 110
)

var stopReasons = map[string]string{
	"time":        "the time was up",
	"actions":     "the action budget was spent",
	"complete":    "nothing was left to try",
	"interrupted": "it was interrupted",
	"target-lost": "it could not go on",
	"finding":     "of a finding, as --fail-fast asks",
}

// Stopped says why the run ended, in words that follow "because".
func (s *Summary) Stopped() string {
	if w := s.Walk; w != nil {
		return cmp.Or(walkStops[w.Stop], stopReasons[w.Stop], w.Stop)
	}
	return cmp.Or(stopReasons[s.StopReason], s.StopReason)
}

// Closing is what a person reads when a run has ended. The verdict comes last,
// where it stays on the screen. dir is the run's folder, if it has one.
func Closing(s *Summary, dir string) string {
	var b strings.Builder
	for i := range s.Findings[:min(len(s.Findings), maxDescribed)] {
		writeFinding(&b, &s.Findings[i], s.ReplayFlags)
	}
	writeBlocked(&b, s.Blocked)
	if s.Walk != nil {
		writeWalk(&b, s)
	} else {
		writeExplored(&b, s)
	}
	if dir != "" {
		fmt.Fprintf(&b, "  Results are in %s\n", note(Text(dir)))
		fmt.Fprintf(&b, "  The report is %s\n", note(Text(filepath.Join(dir, PageFile))))
	}
	writeVerdict(&b, s)
	return b.String()
}

func writeExplored(b *strings.Builder, s *Summary) {
	fmt.Fprintf(b, "\n%s", bold("Explored "+Line(s.Target, lineWidth)))
	if s.Seconds > 0 {
		fmt.Fprintf(b, " for %.0f s with %s (%s, seed %d)", s.Seconds, Count(s.Workers, "worker"), s.Strategy, s.Seed)
	}
	fmt.Fprintf(b, "\n  %s, %s, %s\n", actions(s), Count(s.States, "state"), Count(s.Transitions, "transition"))
	writeCoverage(b, s.Coverage)
	writeUnvisited(b, s.UnvisitedReasons)
	if s.StopReason != "" {
		fmt.Fprintf(b, "  Stopped because %s.\n", s.Stopped())
	}
}

func writeCoverage(b *strings.Builder, figures []coverage.Figure) {
	for _, f := range figures {
		if f.Total == 0 {
			fmt.Fprintf(b, "  Coverage of %s: no %s were seen\n", Line(f.Source, 40), Line(f.Unit, 40))
		} else {
			fmt.Fprintf(b, "  Coverage of %s: %d of %d %s (%.1f%%)\n", Line(f.Source, 40), f.Covered, f.Total, Line(f.Unit, 40), 100*float64(f.Covered)/float64(f.Total))
		}
		for _, text := range f.Notes {
			fmt.Fprintf(b, "    %s\n", warn(Line(text, 3*lineWidth)))
		}
	}
}

func writeFinding(b *strings.Builder, f *Finding, replayFlags string) {
	mark := bad("✗")
	if !f.Fails {
		mark = warn("!")
	}
	fmt.Fprintf(b, "\n%s %s\n", mark, bold(Line(f.Message, 3*lineWidth)))
	fmt.Fprintf(b, "  %s\n", faint(Line(fmt.Sprintf("%s at %s; seen %s; %s", f.Oracle, Line(f.URL, lineWidth), Count(f.Count, "time"), f.Reliability), 3*lineWidth)))
	for line := range strings.SplitSeq(Text(f.Description), "\n") {
		if strings.HasPrefix(line, "$ ") {
			line = note(line + Text(replayFlags))
		}
		fmt.Fprintf(b, "    %s\n", line)
	}
}

func actions(s *Summary) string {
	text := Count(s.Actions, "action")
	if s.Seconds > 0 {
		text += " (" + perSecond(s.Actions, s.Seconds) + ")"
	}
	if s.TotalActions > s.Actions {
		text += " of the run's " + Count(s.TotalActions, "action")
	}
	return text
}

func writeBlocked(b *strings.Builder, blocked []Blocked) {
	if len(blocked) == 0 {
		return
	}
	fmt.Fprintf(b, "\n%s\n", warn("Blocked requests"))
	for _, entry := range blocked[:min(len(blocked), maxBlocked)] {
		fmt.Fprintf(b, "  %s to %s, such as %s\n    %s\n", Count(entry.Count, "request"), Line(cmp.Or(entry.Host, "the app"), 60),
			Line(entry.Example, 50), faint(Line(entry.Rule, 2*lineWidth)))
	}
	if more := len(blocked) - maxBlocked; more > 0 {
		fmt.Fprintf(b, "  and %d more in %s\n", more, SummaryFile)
	}
}

func writeUnvisited(b *strings.Builder, reasons map[string]int) {
	var parts []string
	for _, reason := range slices.SortedFunc(maps.Keys(reasons), func(x, y string) int {
		return cmp.Or(reasons[y]-reasons[x], strings.Compare(x, y))
	}) {
		if reasons[reason] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", reasons[reason], Line(reason, 60)))
		}
	}
	if len(parts) > 0 {
		fmt.Fprintf(b, "  Not tried: %s\n", strings.Join(parts, ", "))
	}
}

func writeVerdict(b *strings.Builder, s *Summary) {
	failing := s.Failing()
	for i := range s.Findings {
		if f := &s.Findings[i]; !f.Fails {
			fmt.Fprintf(b, "  Not counted: %s %s (%s)\n", faint(f.ID), Line(f.Message, 50), f.Excuse)
		}
	}
	switch {
	case failing > 0:
		fmt.Fprintf(b, "\n%s\n", bad(Count(failing, "finding")))
	case len(s.Problems) > 0:
		b.WriteString("\n")
	case len(s.Findings) > 0:
		fmt.Fprintf(b, "\n%s\n", good("No findings that fail the run."))
	default:
		fmt.Fprintf(b, "\n%s\n", good("No findings."))
	}
	needsData := false
	for i := range s.Findings {
		if f := &s.Findings[i]; f.Fails {
			needsData = needsData || f.NeedsData
			fmt.Fprintf(b, "  %s  %-11s %-8s  %s\n", faint(f.ID), f.Status, Count(f.Steps, "step"), Line(f.Message, 60))
		}
	}
	if needsData {
		fmt.Fprintln(b, faint("  A trace may depend on data that the app already had. With `reset:` it is checked on fresh data."))
	}
}
