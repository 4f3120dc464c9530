package rummage_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

func TestAStrategyAndAnOracleFromAnotherModule(t *testing.T) {
	root, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	dir, work := filepath.Join(root, "testdata", "extension"), filepath.Join(t.TempDir(), "go.work")
	if err := os.WriteFile(work, fmt.Appendf(nil, "go 1.26.8\nuse %q\nuse %q\n", root, dir), 0o600); err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), "go", "run", ".", filepath.Join(t.TempDir(), "out"))
	cmd.Dir, cmd.Env, cmd.Stderr = dir, append(os.Environ(), "GOWORK="+work), t.Output()
	if output, err := cmd.Output(); err != nil || string(output) != "custom 5 unfinished reproduced 1\n" {
		t.Errorf("got %q, %v", output, err)
	}
}
