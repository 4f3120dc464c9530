//go:build linux

package desktop

import (
	"os"
	"runtime"
	"testing"
)

func TestJavasInputThreadIsToldFromTheOthers(t *testing.T) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	watched := watchThreads(os.Getpid())
	defer watched.close()
	watched.list()
	// The thread that asks is running.
	for _, name := range []string{"AWT-XAWT", "AWT-EventQueue-", "a (b) c"} {
		if err := os.WriteFile("/proc/thread-self/comm", []byte(name), 0); err != nil {
			t.Fatal(err)
		}
		if got := watched.fetchingInput(); got != (name == "AWT-XAWT") {
			t.Errorf("with a running thread %q, fetchingInput() = %v", name, got)
		}
	}
}
