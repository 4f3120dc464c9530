package rummage_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

func TestTheExamplesOfAnotherModule(t *testing.T) {
	cmd := exec.CommandContext(t.Context(), "go", "test", "-count=1", "-vet=off", "-ldflags=-s", ".")
	cmd.Dir, cmd.Env = filepath.Join("examples", "extension"), append(os.Environ(), "GOWORK=")
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}
