package tool

import (
	"context"
	_ "embed" // for the specification
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/rummage-test/rummage/bench/supply"
)

//go:embed bombadil.js
var specification []byte

// Bombadil is Antithesis's property-based tester.
type Bombadil struct{}

func bombadilBinary() (string, error) {
	dir, err := supply.Npm("@antithesishq/bombadil", "0.7.0")
	return filepath.Join(dir, "binaries", "bombadil-linux-"+strings.Replace(runtime.GOARCH, "amd64", "x64", 1)), err
}

// Fetch downloads it.
func (Bombadil) Fetch() error {
	_, err := bombadilBinary()
	return err
}

// Run explores, and starts Bombadil again if it gives up before its time.
func (b Bombadil) Run(ctx context.Context, job Job) (Result, error) {
	var result Result
	end := time.Now().Add(job.Time)
	for launch := 1; time.Until(end) > time.Second; launch++ {
		job.Time = time.Until(end).Round(time.Second)
		name := fmt.Sprint("launch-", launch)
		if err := b.launch(ctx, job, name); err != nil && ctx.Err() != nil {
			return result, err
		} else if err = errors.Join(err, readTrace(filepath.Join(job.Dir, name), &result)); err != nil && result.Actions == 0 {
			return result, fmt.Errorf("%w; see %s.log", err, filepath.Join(job.Dir, name))
		}
	}
	result.Faults = distinct(result.Faults)
	return result, nil
}

func (Bombadil) launch(ctx context.Context, job Job, name string) error {
	binary, err := bombadilBinary()
	if err != nil {
		return err
	}
	browser, err := exec.LookPath(browserName)
	if err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "rummage-bench-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	if err := os.WriteFile(filepath.Join(job.Dir, "specification.js"), specification, 0o644); err != nil {
		return err
	}
	// Its own instrumentation of the app's scripts is off, which only makes it faster.
	args := []string{"browser", "test", "--headless", "--no-sandbox", "--instrument-javascript", "", "--width", "1280", "--height", "800",
		"--time-limit", fmt.Sprintf("%.0fs", job.Time.Seconds()), "--output-path", name, job.App.URL, "specification.js"}
	cmd := exec.Command(binary, append(args, job.cookieFlags()...)...)
	cmd.Dir, cmd.Env = job.Dir, append(os.Environ(), "CHROME="+browser, "TMPDIR="+scratch)
	_, err = job.execute(ctx, cmd, name+".log")
	return err
}

// A traceEntry is one step of Bombadil's trace.
type traceEntry struct {
	Action    any
	State     struct{ URL string }
	Snapshots []struct {
		Name  string
		Value json.RawMessage
	}
}

// readTrace adds a launch's actions, and the faults that its properties looked at.
func readTrace(dir string, result *Result) error {
	if err := os.RemoveAll(filepath.Join(dir, "screenshots")); err != nil {
		return err
	}
	file, err := os.Open(filepath.Join(dir, "trace.jsonl"))
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	for decoder := json.NewDecoder(file); ; {
		var entry traceEntry
		if err := decoder.Decode(&entry); errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return nil
		} else if err != nil {
			return err
		}
		if entry.Action != nil {
			result.Actions++
		}
		result.Faults = append(result.Faults, entry.faults()...)
	}
}

func (e traceEntry) faults() (faults []string) {
	for _, snapshot := range e.Snapshots {
		var status int
		var exceptions []string
		var logged []struct{ Args []any }
		switch {
		case snapshot.Name == "responseStatus" && json.Unmarshal(snapshot.Value, &status) == nil && status >= 400:
			faults = append(faults, statusFault(status, e.State.URL))
		case snapshot.Name == "uncaughtExceptions" && json.Unmarshal(snapshot.Value, &exceptions) == nil:
			for _, text := range exceptions {
				faults = append(faults, errorFault(text))
			}
		case snapshot.Name == "consoleErrors" && json.Unmarshal(snapshot.Value, &logged) == nil:
			for _, entry := range logged {
				faults = append(faults, errorFault(fmt.Sprint("console: ", entry.Args)))
			}
		}
	}
	return faults
}
