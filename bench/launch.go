package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// A launched is what one command of the program cost and printed.
type launched struct {
	took time.Duration
	// peakMB is the most resident memory of the program itself, without a browser.
	peakMB float64
	output string
}

// The kernel keeps the peak, so all that a pause can miss is the command's last moment.
const peakEvery = 5 * time.Millisecond

var peakLine = regexp.MustCompile(`VmHWM:\s*(\d+)`)

// launch runs a command in a folder, or in this one if dir is empty. Findings are no error.
func (b *bench) launch(ctx context.Context, dir string, args ...string) (l launched, err error) {
	binary, err := filepath.Abs(b.rummage.Binary)
	if err != nil {
		return l, err
	}
	var output strings.Builder
	cmd := exec.CommandContext(ctx, binary, args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &output, &output
	began, done := time.Now(), make(chan error)
	if err := cmd.Start(); err != nil {
		return l, err
	}
	go func() { done <- cmd.Wait() }()
	// The figure that comes with the exit status would include this process's own peak.
	for ticks := time.Tick(peakEvery); l.took == 0; {
		select {
		case err = <-done:
			l.took, l.output = time.Since(began), output.String()
		case <-ticks:
			status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid))
			if match := peakLine.FindSubmatch(status); match != nil {
				kB, _ := strconv.ParseFloat(string(match[1]), 64)
				l.peakMB = kB / 1024
			}
		}
	}
	if err != nil && cmd.ProcessState.ExitCode() != 1 {
		return l, fmt.Errorf("rummage %s: %w\n%s", strings.Join(args, " "), err, l.output)
	}
	return l, nil
}
