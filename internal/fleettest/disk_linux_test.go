package fleettest

import (
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"
)

// A limit on the size of its files fills the disk for one process, with no privileges.
func TestAFullDiskEndsInAClearErrorAndTheRunResumes(t *testing.T) {
	t.Parallel()
	location, house := filepath.Join(t.TempDir(), "run.db"), &site{}
	url := house.serve(t)
	p := explore(t, "a", location, url)
	house.awaitMore(t, "a", 3)
	eventually(t, "steps are committed", func() bool { return steps(t, location)[0] > 2 })
	committed := steps(t, location)[0]
	size := uint64(must(os.Stat(location + "-wal")).Size())
	if err := unix.Prlimit(p.cmd.Process.Pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: size, Max: size}, nil); err != nil {
		t.Fatal(err)
	}
	p.exits(2, "The disk is full", "--resume")
	resumed := explore(t, "b", location, url, "--resume", "--actions", "3").exits(0).summary()
	if counts := steps(t, location); counts[0] < committed || resumed.TotalActions <= resumed.Actions {
		t.Errorf("%d steps were committed, and the log has %v", committed, counts)
	}
}
