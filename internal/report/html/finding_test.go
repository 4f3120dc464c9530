package html

import (
	"strings"
	"testing"

	"github.com/rummage-test/rummage/internal/finding"
	"github.com/rummage-test/rummage/internal/report"
	"github.com/rummage-test/rummage/ui"
)

func TestOnlyTheEndOfALongTraceIsInThePage(t *testing.T) {
	for steps, want := range map[int]string{49: "\n50. `Reload", 2000: "2. Take the first 1,951 steps of the trace\n3. `Reload"} {
		f := finding.Finding{Oracle: "exception", Trace: &finding.Trace{Target: "http://localhost"}}
		for range steps {
			f.Trace.Steps = append(f.Trace.Steps, finding.Step{Action: ui.Action{Verb: ui.Reload}})
		}
		shown := new(content).describe(&f, new(report.Finding), Source{Summary: new(report.Summary)})
		if !strings.Contains(shown.Ticket, want) || strings.Count(shown.Ticket, "Reload") != 49 || (shown.Test != "") != (steps == 49) {
			t.Errorf("%d steps gave a test of %d bytes, and this ticket:\n%s", steps, len(shown.Test), shown.Ticket)
		}
	}
}
