package html

import (
	"fmt"
	"strings"

	"github.com/rummage-test/rummage/internal/finding"
	"github.com/rummage-test/rummage/internal/playwright"
	"github.com/rummage-test/rummage/internal/report"
	"github.com/rummage-test/rummage/ui"
)

// A shownFinding is a finding with all that the page shows of it.
type shownFinding struct {
	report.Finding
	Reliability string            `json:"reliability"`
	Why         string            `json:"why"`
	Event       *ui.Event         `json:"event"`
	Symptoms    []finding.Symptom `json:"symptoms"`
	// Film has a frame for each step, and one for the fault. Skipped counts the steps before it.
	Film    []frame `json:"film"`
	Skipped int     `json:"skipped"`
	// Borrowed is set if its pictures are those of the map's states, and not of a replay.
	Borrowed bool   `json:"borrowed"`
	Replay   string `json:"replay"`
	Test     string `json:"test"`
	Ticket   string `json:"ticket"`
	// State is the index of one in which the fault showed, or -1.
	State int `json:"state"`
}

type frame struct {
	Words   string `json:"words"`
	Picture string `json:"picture"`
}

// A longer trace was not shrunk, and only its end is worth looking at. Its
// test, of up to half a megabyte, stays in the finding's folder.
const maxFrames = 50

func (c *content) describe(f *finding.Finding, summary *report.Finding, src Source) shownFinding {
	d := shownFinding{
		Finding: *summary, Reliability: f.Reliability(), Event: f.Event, Symptoms: f.Symptoms,
		Replay: f.Command("replay", src.Dir) + src.Summary.ReplayFlags, State: -1,
	}
	if f.Hits == 0 {
		d.Why = f.Why
	}
	words := append(f.Trace.Words(), "The fault shows")
	if d.Skipped = max(0, len(words)-maxFrames); d.Skipped == 0 {
		d.Test = string(playwright.Test(f))
	}
	for i := d.Skipped; i < len(words); i++ {
		next := frame{Words: words[i]}
		if len(f.Pictures) == len(words) {
			next.Picture = c.album.add(f.Pictures[i])
		}
		d.Film = append(d.Film, next)
	}
	d.Ticket = ticket(f, &d)
	return d
}

// ticket returns a finding in Markdown, for a bug tracker.
func ticket(f *finding.Finding, d *shownFinding) string {
	var b strings.Builder
	code := report.MarkdownCode
	fmt.Fprintf(&b, "## %s\n\n- Where: %s\n- Check: %s\n- Reliability: %s; seen %s\n- Finding: %s\n\n### Steps\n\n",
		code(d.Message), code(d.URL), code(d.Oracle), d.Reliability, report.Count(d.Count, "time"), code(d.ID))
	fmt.Fprintf(&b, "1. Open %s\n", code(f.Trace.Target))
	first := 2
	if d.Skipped > 0 {
		fmt.Fprintf(&b, "2. Take the first %s of the trace\n", report.Count(d.Skipped, "step"))
		first++
	}
	for i, step := range d.Film[:len(d.Film)-1] {
		fmt.Fprintf(&b, "%d. %s\n", first+i, code(step.Words))
	}
	if d.NeedsData {
		b.WriteString("\nThe steps may depend on data that was already in the app.\n")
	}
	if lines := f.Lines(); len(lines) > 0 {
		b.WriteString("\n### Evidence\n\n" + report.MarkdownBlock(strings.Join(lines, "\n")))
	}
	return b.String() + "\n### Replay\n\n" + report.MarkdownBlock(d.Replay)
}
