package report

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"
)

// Progress is where a run stands.
type Progress struct {
	Elapsed, Limit                          time.Duration
	Actions, States, Transitions, Unvisited int
	Findings                                []Finding
}

const (
	// In a CI log, a line this often shows life without burying the findings.
	plainEvery = 10 * time.Second
	barWidth   = 24
)

// A Display shows progress: in place on a terminal, and as plain lines elsewhere.
type Display struct {
	out io.Writer
	// width returns the terminal's columns, and is nil without a terminal.
	width     func() int
	announced map[string]bool
	lastPlain time.Duration
	drawn     bool
}

// NewDisplay returns a display on out. width is nil unless out is a terminal.
func NewDisplay(out io.Writer, width func() int) *Display {
	return &Display{out: out, width: width, announced: map[string]bool{}}
}

// Show announces new findings and brings the figures up to date.
func (d *Display) Show(p Progress) {
	var b strings.Builder
	b.WriteString(d.erase())
	for i := range p.Findings {
		if f := &p.Findings[i]; !d.announced[f.ID] {
			d.announced[f.ID] = true
			b.WriteString(d.fit(fmt.Sprintf("%s %s %s  %s", faint(clock(p.Elapsed)), bad("found"), faint(f.Oracle), Line(f.Message, lineWidth))) + "\n")
		}
	}
	counts := fmt.Sprintf("%s (%s), %s, %s, %d unvisited", Count(p.Actions, "action"), perSecond(p.Actions, p.Elapsed.Seconds()),
		Count(p.States, "state"), Count(p.Transitions, "transition"), p.Unvisited)
	found := Count(len(p.Findings), "finding")
	if d.width != nil {
		done := min(barWidth, int(barWidth*p.Elapsed/max(p.Limit, 1)))
		bar := note(strings.Repeat("━", done)) + faint(strings.Repeat("─", barWidth-done))
		b.WriteString(d.fit(fmt.Sprintf("%s %s of %s  %s  %s", bar, clock(p.Elapsed), clock(p.Limit), bold(found), faint("Ctrl-C stops"))) + "\n")
		b.WriteString(d.fit(counts) + "\n")
		d.drawn = true
	} else if p.Elapsed-d.lastPlain >= plainEvery {
		d.lastPlain = p.Elapsed.Truncate(plainEvery)
		fmt.Fprintf(&b, "%s %s, %s\n", clock(p.Elapsed), counts, found)
	}
	_, _ = io.WriteString(d.out, b.String())
}

// Clear removes the figures from a terminal.
func (d *Display) Clear() { _, _ = io.WriteString(d.out, d.erase()) }

func (d *Display) erase() string {
	if !d.drawn {
		return ""
	}
	d.drawn = false
	return "\r" + ansi.CursorUp(2) + ansi.EraseScreenBelow
}

// fit keeps a line from wrapping, after which it could not be erased.
func (d *Display) fit(line string) string {
	if d.width == nil {
		return line
	}
	return ansi.Truncate(line, d.width()-1, "…")
}

func clock(d time.Duration) string {
	seconds := int(d.Seconds())
	return fmt.Sprintf("%d:%02d", seconds/60, seconds%60)
}
