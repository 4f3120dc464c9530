package extension

import (
	"net/http/httptest"
	"testing"

	"github.com/rummage-test/rummage"
)

func TestExplore(t *testing.T) {
	server := httptest.NewServer(Handler())
	defer server.Close()
	result, err := rummage.Explore(t.Context(), rummage.Options{
		Target:         server.URL,
		Out:            t.ArtifactDir(),
		Offline:        true,
		StopAtComplete: true,
		Require:        []string{"/bread", "/about"},
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range result.Findings {
		t.Errorf("%s at %s: %s", f.Oracle, f.URL, f.Message)
	}
}
