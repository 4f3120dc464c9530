package main

import (
	"sync"
	"sync/atomic"
	"time"

	resources "github.com/rummage-test/rummage/internal/usage"
)

// A memoryMeter finds the peak of a process tree's proportional set size.
type memoryMeter struct {
	root    atomic.Int64
	quit    chan struct{}
	running sync.WaitGroup
	peakMB  float64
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
			case <-time.After(resources.Interval):
				m.peakMB = max(m.peakMB, resources.Trees(int(m.root.Load())).MB)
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
	return m.peakMB
}
