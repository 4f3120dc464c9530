//go:build unix

package proc

import (
	"bufio"
	"errors"
	"io"
	"os"
	"os/exec"
	"testing"
	"time"
)

// startShell runs a script once it has printed a line. The reader ends when every
// process of the tree has.
func startShell(t *testing.T, script string) (*Process, io.Reader) {
	t.Helper()
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command("sh", "-c", script)
	cmd.Stdout = w
	p, err := Start(cmd)
	if err = errors.Join(err, w.Close(), r.SetReadDeadline(time.Now().Add(30*time.Second))); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(p.Kill)
	out := bufio.NewReader(r)
	if _, err := out.ReadString('\n'); err != nil {
		t.Fatal(err)
	}
	return p, out
}

func TestStopAsksFirstAndEndsTheWholeTree(t *testing.T) {
	p, out := startShell(t, `trap 'echo bye; exit' TERM; (trap '' TERM; echo ready; sleep 60) & wait`)
	p.Stop()
	if rest, err := io.ReadAll(out); err != nil || string(rest) != "bye\n" {
		t.Errorf("output = %q, %v", rest, err)
	}
}

func TestTheTreeEndsWhenItsParentsPipeCloses(t *testing.T) {
	p, out := startShell(t, `sleep 60 & echo ready; wait`)
	if err := p.tree.leash.Close(); err != nil {
		t.Fatal(err)
	}
	if _, err := io.ReadAll(out); err != nil {
		t.Error(err)
	}
}

func TestErrTellsTheExitCode(t *testing.T) {
	p, _ := startShell(t, `echo ready; exit 3`)
	if exit, ok := errors.AsType[*exec.ExitError](p.Err()); !ok || exit.ExitCode() != 3 {
		t.Errorf("error = %v", p.Err())
	}
}
