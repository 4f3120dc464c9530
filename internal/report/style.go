package report

import (
	"strconv"

	"charm.land/lipgloss/v2"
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
