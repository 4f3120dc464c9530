package report

import (
	"regexp"
	"strconv"
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"
	"github.com/dustin/go-humanize"
)

// The terminal's own palette suits light and dark themes alike. Writers that are
// no terminal get the text without styles.
var (
	bold  = lipgloss.NewStyle().Bold(true).Render
	faint = lipgloss.NewStyle().Faint(true).Render
	bad   = lipgloss.NewStyle().Bold(true).Foreground(lipgloss.Red).Render
	good  = lipgloss.NewStyle().Bold(true).Foreground(lipgloss.Green).Render
	warn  = lipgloss.NewStyle().Bold(true).Foreground(lipgloss.Yellow).Render
	note  = lipgloss.NewStyle().Foreground(lipgloss.Cyan).Render
)

// Count puts a number before a noun, in the plural unless it is one.
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return humanize.Comma(int64(n)) + " " + noun
}

// perSecond has a decimal only where it matters.
func perSecond(actions int, seconds float64) string {
	rate, decimals := float64(actions)/max(seconds, 0.001), 0
	if rate < 10 {
		decimals = 1
	}
	return strconv.FormatFloat(rate, 'f', decimals, 64) + "/s"
}

// hanging matches the indent of a line, and the number of a step.
var hanging = regexp.MustCompile(`^ *(\d+\. |✗ )?`)

// Wrap breaks lines between words and indents what follows. Commands stay on one
// line, so that they can be copied.
func Wrap(text string, width int) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		plain := ansi.Strip(line)
		indent := ansi.StringWidth(hanging.FindString(plain))
		if ansi.StringWidth(plain) <= width || 2*indent > width || strings.HasPrefix(strings.TrimSpace(plain), "$ ") {
			continue
		}
		rest := lipgloss.Wrap(ansi.TruncateLeft(line, indent, ""), width-indent, "")
		lines[i] = ansi.Truncate(line, indent, "") + strings.ReplaceAll(rest, "\n", "\n"+strings.Repeat(" ", indent))
	}
	return strings.Join(lines, "\n")
}
