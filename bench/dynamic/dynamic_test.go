package dynamic

import (
	"net/http/httptest"
	"path/filepath"
	"testing"
	"time"

	"github.com/rummage-test/rummage"
)

func TestModelStaysCloseToTheTruth(t *testing.T) {
	for _, app := range Apps {
		t.Run(app.Name, func(t *testing.T) {
			server := httptest.NewServer(app.New())
			defer server.Close()
			result, err := rummage.Explore(t.Context(), rummage.Options{
				Target: server.URL, Offline: true, Workers: 1, Actions: 250, Time: 5 * time.Minute, Seed: 1, Out: filepath.Join(t.TempDir(), "run"),
				Oracles: rummage.OracleSettings{Off: []string{"broken-link"}},
			})
			if err != nil {
				t.Fatal(err)
			}
			verdict, err := Judge(t.Context(), result.Dir)
			if err != nil {
				t.Fatal(err)
			}
			if len(verdict.Merged) > 0 || result.States*2 > app.Screens*3 || len(verdict.States)*3 < app.Screens*2 {
				t.Errorf("%d states for %d true screens: %+v", result.States, app.Screens, verdict)
			}
		})
	}
}
