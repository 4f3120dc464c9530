package game_test

import (
	"context"
	"net/http/httptest"
	"slices"
	"testing"
	"time"

	"github.com/rummage-test/rummage"
	"github.com/rummage-test/rummage/examples/game"
)

func walk(ctx context.Context, t *testing.T, faulty bool, options rummage.Options) *rummage.Result {
	server := httptest.NewServer(game.Handler(faulty))
	defer server.Close()
	options.Out, options.Seed, options.Time = t.TempDir(), 1, 2*time.Minute
	result, err := rummage.Walk(ctx, options, rummage.ChartOptions{File: "game.yaml", Target: server.URL, Players: 20, Until: []string{"time"}})
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestTheSoundGameIsCoveredWithNoFinding(t *testing.T) {
	if result := walk(t.Context(), t, false, rummage.Options{Actions: 10_000}); len(result.Findings) > 0 || result.Unvisited > 0 {
		t.Errorf("findings %+v\nwalk %+v", result.Findings, result.Walk)
	}
}

func TestWalkingFindsEachDefectOnceWithItsTypeAndSeverity(t *testing.T) {
	ctx, enough := context.WithCancel(t.Context())
	defer enough()
	result := walk(ctx, t, true, rummage.Options{Progress: func(p rummage.Progress) {
		if len(p.Findings) >= len(game.Defects) {
			enough()
		}
	}})
	for _, d := range game.Defects {
		if !slices.ContainsFunc(result.Findings, func(f rummage.Finding) bool {
			return d.Explains(f.Message) && f.Details["type"] == d.Type && f.Details["severity"] == d.Severity
		}) {
			t.Errorf("not found: %s", d.Description)
		}
	}
	if len(result.Findings) != len(game.Defects) {
		t.Errorf("found %+v", result.Findings)
	}
}
