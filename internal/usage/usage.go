// Package usage reads how much CPU and memory processes use. It needs Linux's
// /proc, and finds no process elsewhere.
package usage

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Interval is how often it is worth measuring. Reading a browser's memory takes
// tens of milliseconds, and at this pace that is about a hundredth of a core.
const Interval = 2 * time.Second

// Linux reports times in hundredths of a second on every architecture that Go runs on.
const ticksPerSecond = 100

// A Use is what some processes have used.
type Use struct {
	// CPU is in seconds since they started.
	CPU float64 `json:"cpu"`
	// MB is their proportional set size, or the resident size of another user's process.
	MB float64 `json:"mb"`
}

var pssLine = regexp.MustCompile(`(?m)^Pss:\s+(\d+)`)

// Self measures this process alone.
func Self() Use { return Alone(os.Getpid()) }

// Alone measures a process without its descendants.
func Alone(pid int) Use { return read(pid, false) }

// Trees measures processes with all their descendants, each once.
func Trees(roots ...int) (total Use) {
	seen := map[int]bool{}
	for queue := slices.Clone(roots); len(queue) > 0; queue = queue[1:] {
		if pid := queue[0]; !seen[pid] {
			use := read(pid, true)
			total, seen[pid] = Use{total.CPU + use.CPU, total.MB + use.MB}, true
			queue = append(queue, Children(pid)...)
		}
	}
	return total
}

// read counts a process that has ended as nothing. Its parent has its CPU time, as reaped.
func read(pid int, reaped bool) (use Use) {
	const userTime, residentPages = 11, 21 // among the fields after the name
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if len(fields) <= residentPages {
		return use
	}
	ticks := number(fields[userTime]) + number(fields[userTime+1])
	if reaped {
		ticks += number(fields[userTime+2]) + number(fields[userTime+3])
	}
	size := number(fields[residentPages]) * os.Getpagesize()
	rollup, _ := os.ReadFile(fmt.Sprintf("/proc/%d/smaps_rollup", pid))
	if match := pssLine.FindSubmatch(rollup); match != nil {
		size = number(string(match[1])) << 10
	}
	return Use{float64(ticks) / ticksPerSecond, float64(size) / (1 << 20)}
}

// Children returns the processes that one has started.
func Children(pid int) (children []int) {
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid))
	for _, list := range lists {
		text, _ := os.ReadFile(list)
		for child := range strings.FieldsSeq(string(text)) {
			children = append(children, number(child))
		}
	}
	return children
}

// Named returns the processes of a program, such as postgres.
func Named(program string) (pids []int) {
	const longestName = 15 // The kernel cuts the rest.
	files, _ := filepath.Glob("/proc/[0-9]*/comm")
	for _, file := range files {
		if name, _ := os.ReadFile(file); strings.TrimSpace(string(name)) == program[:min(len(program), longestName)] {
			pids = append(pids, number(filepath.Base(filepath.Dir(file))))
		}
	}
	return pids
}

func number(text string) int {
	n, _ := strconv.Atoi(text) // The kernel wrote it.
	return n
}
