package demo_test

import (
	"slices"
	"testing"

	"github.com/rummage-test/rummage/internal/demo"
	"github.com/rummage-test/rummage/internal/driver/chromium/chromiumtest"
	"github.com/rummage-test/rummage/ui"
)

func TestScriptFaults(t *testing.T) {
	recipes := map[string][]string{
		"sort":     {"Top rated"},
		"stock":    {"Spring Rain", "Check store stock"},
		"guide":    {"Spring Rain", "Brewing guide", "Show in Fahrenheit"},
		"wishlist": {"Spring Rain", "Save for later", "Saved"},
	}
	for _, faulty := range []bool{true, false} {
		driver := chromiumtest.Driver(t, serve(t, faulty))
		for _, fault := range demo.Faults {
			labels, ok := recipes[fault.Name]
			if !ok {
				continue
			}
			errs := clickThrough(t, driver, labels)
			if faulty && (len(errs) != 1 || !fault.Matches(errs[0], "") || len(labels) != fault.Steps) || !faulty && errs != nil {
				t.Errorf("%s with faults %v: got %q after %d steps", fault.Name, faulty, errs, len(labels))
			}
		}
	}
}

// clickThrough starts afresh, and returns the script's errors.
func clickThrough(t *testing.T, driver ui.Driver, labels []string) (errs []string) {
	t.Helper()
	do := func(action ui.Action) *ui.Observation {
		outcome, err := driver.Do(t.Context(), action)
		if err != nil {
			t.Fatal(err)
		}
		for _, e := range outcome.Events {
			if e.Kind == ui.Exception || e.Kind == ui.Rejection || e.Kind == ui.ConsoleError {
				errs = append(errs, e.Message)
			}
		}
		return outcome.Observation
	}
	here := do(ui.Action{Verb: ui.Restart})
	for _, label := range labels {
		i := slices.IndexFunc(here.Widgets, func(w ui.Widget) bool { return w.Label == label })
		if i < 0 {
			t.Fatalf("there is no %q at %s", label, here.Location)
		}
		here = do(ui.Action{Verb: ui.Click, Target: here.Target(i)})
	}
	return errs
}
