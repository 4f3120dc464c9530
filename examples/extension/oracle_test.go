package extension

import (
	"context"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rummage-test/rummage"
	"github.com/rummage-test/rummage/extend"
)

type unfinished struct{}

func (unfinished) Check(_ context.Context, step extend.Step) ([]extend.Fault, error) {
	if !strings.Contains(step.After.Text, "Lorem ipsum") {
		return nil, nil
	}
	return []extend.Fault{{Oracle: "unfinished", Message: "placeholder text", Signature: "unfinished"}}, nil
}

func TestAnOracleOfOurOwn(t *testing.T) {
	server := httptest.NewServer(Handler())
	defer server.Close()
	options := rummage.Options{Target: server.URL, Out: t.ArtifactDir(), Offline: true, Workers: 1, StopAtComplete: true}
	options.NewOracles = append(options.NewOracles, func() extend.Oracle { return unfinished{} })
	result, err := rummage.Explore(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	if f := result.Findings; len(f) != 1 || f[0].Oracle != "unfinished" || f[0].Status != "reproduced" || f[0].Steps != 1 {
		t.Fatalf("found %+v", f)
	}

	trace, err := rummage.ReadTrace(filepath.Join(result.Dir, result.Findings[0].Trace))
	if err != nil {
		t.Fatal(err)
	}
	replayer := rummage.NewReplayer(options)
	defer func() { _ = replayer.Close() }()
	replayed, err := replayer.Replay(t.Context(), trace, nil)
	if err != nil || !replayed.Hit {
		t.Errorf("the replay gave %+v, %v", replayed, err)
	}
}
