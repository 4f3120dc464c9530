package desktop

import (
	"strings"
	"testing"

	"github.com/rummage-test/rummage/internal/app"
)

func TestALocationLeavesOutTheDocument(t *testing.T) {
	for _, c := range [][3]string{
		{"*notes - draft.txt — Quill", "quill", "Quill"},
		{"Ledger 2 - march.csv", "java -jar /opt/ledger.jar", "Ledger 2"},
		{"Ledger - march.csv *", "/usr/bin/ledger", "Ledger"},
		{"Sign-up*", "ledger", "Sign-up"},
		{"", "ledger", "untitled window"},
	} {
		if got := locationOf(withoutDocument(c[0], strings.Fields(c[1]))); got != c[2] {
			t.Errorf("%q of %s is at %q, want %q", c[0], c[1], got, c[2])
		}
	}
}

func TestGLibsMessagesLoseTheirStamp(t *testing.T) {
	p := process{output: app.NewOutput("stderr", nil)}
	_, _ = p.output.Write([]byte("\n(quill:2): Gtk-CRITICAL **: 11:28:06.977: assertion 'page' failed\n"))
	if events := p.log(); len(events) != 1 || events[0].Message != "Gtk-CRITICAL **: assertion 'page' failed" {
		t.Errorf("got %+v", events)
	}
}
