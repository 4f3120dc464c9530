package report

import (
	"cmp"
	"fmt"
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/rummage-test/rummage/internal/spy"
)

// Together these leave room for a selector on a line of a wide terminal.
const labelWidth, actionsWidth = 32, 40

// View lists the controls that spy saw, one to a line.
func View(v *spy.View) string {
	rows := [][]string{{faint("#"), faint("role"), faint("label"), faint("actions"), faint("selector")}}
	used := 0
	for i, c := range v.Controls {
		actions := strings.Join(c.Actions, ", ")
		switch {
		case c.Filtered != "":
			actions = bad("none: ") + Line(c.Filtered, lineWidth)
		case actions == "":
			actions = faint("none: " + cmp.Or(c.Obstacle, "it offers nothing"))
		default:
			used++
			actions = Line(actions, 4*lineWidth)
		}
		for j, line := range strings.Split(lipgloss.Wrap(actions, actionsWidth, ""), "\n") {
			if j == 0 {
				rows = append(rows, []string{fmt.Sprint(i + 1), Line(c.Role, labelWidth), Line(c.Label, labelWidth), line, note(Text(c.Selector))})
			} else {
				rows = append(rows, []string{"", "", "", line, ""})
			}
		}
	}
	var b strings.Builder
	fmt.Fprintf(&b, "%s  %s\n\n", bold(Line(v.Location, lineWidth)), Line(v.Title, lineWidth))
	writeTable(&b, rows)
	fmt.Fprintf(&b, "\n%s, %d in use.", Count(len(v.Controls), "control"), used)
	if len(v.Actions) > 0 {
		fmt.Fprintf(&b, " On the page itself: %s.", Line(strings.Join(v.Actions, ", "), 4*lineWidth))
	}
	return b.String() + "\n"
}

// writeTable aligns cells by the room that they take on a terminal.
func writeTable(b *strings.Builder, rows [][]string) {
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], ansi.StringWidth(cell))
		}
	}
	for _, row := range rows {
		var line strings.Builder
		for i, cell := range row {
			line.WriteString(cell + strings.Repeat(" ", widths[i]+2-ansi.StringWidth(cell)))
		}
		fmt.Fprintln(b, strings.TrimRight(line.String(), " "))
	}
}
