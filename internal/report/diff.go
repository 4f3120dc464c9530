package report

import (
	"fmt"
	"strings"

	"github.com/rummage-test/rummage/internal/diff"
)

const (
	// A pull request's comment holds 65,536 characters. The HTML has every item and line.
	maxChanges, maxChangeLines = 25, 8
	maxDoubts                  = 10
)

// DiffVerdict says in a sentence whether the app has changed, and on what evidence.
func DiffVerdict(d *diff.Diff) (verdict, evidence string) {
	if verdict = "No change"; d.Count() > 0 {
		verdict = Count(d.Count(), "change")
	}
	evidence = fmt.Sprintf("Compared %s and %s that both runs reached.", Count(d.Screens, "screen"), Count(d.Actions, "action"))
	if len(d.Doubts) > 0 {
		evidence += " What only one reached is no change; exploring with --from leaves less of that."
	}
	return verdict, evidence
}

// A diffFormat has the ways in which one kind of text writes the parts of a diff.
type diffFormat struct {
	heading func(diff.Section) string
	item    func(diff.Item) string
	line    func(diff.Line) string
	// more follows a list of items or of lines that was cut short.
	moreItems, moreLines string
}

func (f diffFormat) sections(b *strings.Builder, sections []diff.Section, most int) {
	for _, s := range sections {
		b.WriteString(f.heading(s))
		for _, item := range s.Items[:min(len(s.Items), most)] {
			b.WriteString(f.item(item))
			for _, line := range item.Lines[:min(len(item.Lines), maxChangeLines)] {
				b.WriteString(f.line(line))
			}
			if more := len(item.Lines) - maxChangeLines; more > 0 {
				fmt.Fprintf(b, f.moreLines, more)
			}
		}
		if more := len(s.Items) - most; more > 0 {
			fmt.Fprintf(b, f.moreItems, more)
		}
	}
}

var tones = map[diff.Tone]func(...string) string{diff.Added: good, diff.Removed: bad, diff.Changed: warn, diff.Unknown: faint}

// Diff shows a diff in a terminal. The verdict comes last, where it stays on the screen.
func Diff(d *diff.Diff) string {
	f := diffFormat{
		heading: func(s diff.Section) string {
			return tones[s.Tone](fmt.Sprintf("%s (%d)", s.Title, len(s.Items))) + "\n"
		},
		item: func(item diff.Item) string { return "  " + Line(item.Title, 2*lineWidth) + "\n" },
		line: func(l diff.Line) string {
			return "    " + tones[l.Tone](fmt.Sprintf("%-8s", l.Label)) + " " + Line(l.Text, 2*lineWidth) + "\n"
		},
		moreItems: "  and %d more\n", moreLines: "    and %d more\n",
	}
	var b strings.Builder
	for _, part := range []struct {
		sections []diff.Section
		most     int
	}{{d.Doubts, maxDoubts}, {d.Changes, maxChanges}} {
		for _, s := range part.sections {
			f.sections(&b, []diff.Section{s}, part.most)
			b.WriteString("\n")
		}
	}
	verdict, evidence := DiffVerdict(d)
	tone := good
	if d.Count() > 0 {
		tone = warn
	}
	return fmt.Sprintf("%s%s from %s to %s\n%s\n", b.String(), tone(verdict), Line(d.Old.Name, lineWidth), Line(d.New.Name, lineWidth), faint(evidence))
}

// DiffMarkdown shows a diff as a comment for a pull request.
func DiffMarkdown(d *diff.Diff) string {
	f := diffFormat{
		heading:   func(s diff.Section) string { return fmt.Sprintf("\n### %s (%d)\n\n", s.Title, len(s.Items)) },
		item:      func(item diff.Item) string { return "- " + MarkdownCode(item.Title) + "\n" },
		line:      func(l diff.Line) string { return "  - " + l.Label + " " + MarkdownCode(l.Text) + "\n" },
		moreItems: "- and %d more\n", moreLines: "  - and %d more\n",
	}
	var b strings.Builder
	verdict, evidence := DiffVerdict(d)
	fmt.Fprintf(&b, "## Rummage: %s\n\nFrom %s to %s. %s\n", strings.ToLower(verdict), MarkdownCode(d.Old.Name), MarkdownCode(d.New.Name), evidence)
	if f.sections(&b, d.Changes, maxChanges); len(d.Doubts) > 0 {
		b.WriteString("\n<details><summary>Reached by one run only</summary>\n")
		f.sections(&b, d.Doubts, maxDoubts)
		b.WriteString("\n</details>\n")
	}
	return b.String()
}
