package desktop

import (
	"bytes"
	"fmt"
	"os"
	"strings"
)

// The names of Java's threads, as far as Linux keeps them.
const javaCompiler, javaInput = "CompilerThre", "AWT-XAWT"

// threads watches whether a process is computing. Silence on the display says
// little on a busy machine, but a thread that waits for a core is still runnable.
type threads struct {
	folder string
	known  map[string]*thread
	// suspect was busy when last asked, and so is asked first.
	suspect *thread
}

type thread struct {
	stat *os.File
	// restless is set from when the thread ran through a whole wait until it is seen asleep.
	restless bool
}

func watchThreads(pid int) threads {
	return threads{folder: fmt.Sprintf("/proc/%d/task/", pid), known: map[string]*thread{}}
}

// busy reports whether a thread is running for the app, and not for its runtime.
func (t *threads) busy() bool {
	if t.suspect != nil && t.suspect.busy() {
		return true
	}
	t.list()
	for _, t.suspect = range t.known {
		if t.suspect.busy() {
			return true
		}
	}
	return false
}

func (t *threads) list() {
	entries, _ := os.ReadDir(t.folder) // A process that has gone has no threads.
	now := make(map[string]*thread, len(entries))
	for _, entry := range entries {
		id := entry.Name()
		if known := t.known[id]; known != nil {
			now[id] = known
			delete(t.known, id)
		} else if stat, err := os.Open(t.folder + id + "/stat"); err == nil {
			now[id] = &thread{stat: stat}
		}
	}
	t.close()
	t.known = now
}

// running returns the thread's name if it has a core or waits for one.
func (t *thread) running() (name string, ok bool) {
	// The line starts with the id, the name in brackets and the state.
	var line [48]byte
	n, _ := t.stat.ReadAt(line[:], 0)
	end := bytes.LastIndex(line[:max(0, n-1)], []byte(") "))
	if end < 0 || line[end+2] != 'R' && line[end+2] != 'D' {
		return "", false
	}
	return string(line[bytes.IndexByte(line[:], '(')+1 : end]), true
}

func (t *thread) busy() bool {
	if name, ok := t.running(); !ok || strings.Contains(name, javaCompiler) {
		t.restless = false
		return false
	}
	return !t.restless
}

// fetchingInput reports whether Java is still passing input from the display to Swing.
func (t *threads) fetchingInput() bool {
	for _, thread := range t.known {
		if name, _ := thread.running(); name == javaInput {
			return true
		}
	}
	return false
}

// ignoreBusy stops waiting for the threads that are running now.
func (t *threads) ignoreBusy() {
	for _, thread := range t.known {
		if thread.busy() {
			thread.restless = true
		}
	}
}

func (t *threads) close() {
	for _, thread := range t.known {
		_ = thread.stat.Close() // It was only read.
	}
	t.known = nil
}
