package report

import (
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"
)

func TestTextFromTheAppStaysText(t *testing.T) {
	const hostile = "a\x1b]0;title\x07\x1b[2J\u009b1m\u202eb\r\n::error::c"
	findings := []Finding{{ID: "1", Message: hostile, Description: hostile}}
	var out strings.Builder
	out.WriteString(Closing(&Summary{Target: hostile, Findings: findings, Blocked: []Blocked{{Host: hostile, Example: hostile}}}, "out"))
	NewDisplay(&out, nil).Show(Progress{Findings: findings})
	for _, live := range []string{"\x1b]", "\x07", "\x1b[2J", "\u009b", "\u202e", "\r", "\n::"} {
		if strings.Contains(out.String(), live) {
			t.Errorf("the output holds %q", live)
		}
	}
}

func TestPlainProgress(t *testing.T) {
	var out strings.Builder
	display := NewDisplay(&out, nil)
	for s := 1; s <= 21; s++ {
		display.Show(Progress{Elapsed: time.Duration(s) * time.Second, Actions: 100 * s, States: 1, Findings: []Finding{{ID: "1", Oracle: "http", Message: "500"}}})
	}
	want := `0:01 found http  500
0:10 1,000 actions (100/s), 1 state, 0 transitions, 0 unvisited, 1 finding
0:20 2,000 actions (100/s), 1 state, 0 transitions, 0 unvisited, 1 finding
`
	if got := ansi.Strip(out.String()); got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestLiveProgressNeverWraps(t *testing.T) {
	var out strings.Builder
	NewDisplay(&out, func() int { return 30 }).Show(Progress{Elapsed: 2 * time.Minute, Limit: time.Minute})
	for line := range strings.Lines(out.String()) {
		if ansi.StringWidth(line) >= 30 {
			t.Errorf("%q is too wide", line)
		}
	}
}

func TestWrap(t *testing.T) {
	got := ansi.Strip(Wrap("  12. Click "+bold("the long button")+"\n  "+note("$ rummage replay a long path"), 20))
	if want := "  12. Click the long\n      button\n  $ rummage replay a long path"; got != want {
		t.Errorf("got\n%s", got)
	}
}
