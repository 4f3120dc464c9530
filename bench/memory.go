package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// Reading a browser's PSS takes tens of milliseconds. At this pace that is about
// a hundredth of a core.
const memoryInterval = 2 * time.Second

// A memoryMeter finds the peak of a process tree's proportional set size.
type memoryMeter struct {
	root    atomic.Int64
	quit    chan struct{}
	running sync.WaitGroup
	peakKB  int
}

// watch starts measuring the tree under pid, in place of any earlier one.
func (m *memoryMeter) watch(pid int) {
	if m.root.Swap(int64(pid)) != 0 {
		return
	}
	m.quit = make(chan struct{})
	m.running.Go(func() {
		for {
			select {
			case <-m.quit:
				return
			case <-time.After(memoryInterval):
				m.peakKB = max(m.peakKB, treePSS(strconv.FormatInt(m.root.Load(), 10)))
			}
		}
	})
}

// stop returns the peak in MB.
func (m *memoryMeter) stop() float64 {
	if m.quit != nil {
		close(m.quit)
	}
	m.running.Wait()
	return float64(m.peakKB) / 1024
}

var pssLine = regexp.MustCompile(`(?m)^Pss:\s+(\d+)`)

// treePSS is in kB. A process that ends meanwhile counts as nothing.
func treePSS(pid string) (kB int) {
	rollup, _ := os.ReadFile(fmt.Sprintf("/proc/%s/smaps_rollup", pid))
	if match := pssLine.FindSubmatch(rollup); match != nil {
		kB, _ = strconv.Atoi(string(match[1]))
	}
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%s/task/*/children", pid))
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for child := range strings.FieldsSeq(string(children)) {
			kB += treePSS(child)
		}
	}
	return kB
}
