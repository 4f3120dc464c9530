package tool

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Rummage runs the built program as a user would.
type Rummage struct {
	Binary string
	// Flags are added to those of `rummage explore`.
	Flags []string
	// WatchLog names the app's log file in the config, which is otherwise empty.
	WatchLog bool
}

// A Summary holds the fixed fields of summary.json.
type Summary struct {
	Workers     int
	Seconds     float64
	Actions     int
	States      int
	Transitions int
	Unvisited   int
	StopReason  string `json:"stop_reason"`
	Findings    []Finding
}

// A Finding is one of a Summary's.
type Finding struct {
	ID, Oracle, Message, URL, Status string
	Steps                            int
	// Trace is the absolute path of the trace.
	Trace string
}

// String leaves out the port, so that a fault reads alike in every trial.
func (f Finding) String() string {
	message, _, _ := strings.Cut(f.Message, "\n")
	return fmt.Sprintf("%s: %.110s, at %.60s", f.Oracle, origin.ReplaceAllString(message, ""), origin.ReplaceAllString(f.URL, ""))
}

// ReplayLog names the file in the job's folder that holds the output of Replay.
func (f Finding) ReplayLog() string { return "replay-" + f.ID + ".log" }

// With returns the tool with flags that come before its own, which therefore win.
func (r Rummage) With(flags ...string) Rummage {
	r.Flags = slices.Concat(flags, r.Flags)
	return r
}

// Fetch has nothing to download.
func (Rummage) Fetch() error { return nil }

// Run explores. The run's own folder is "run" in the job's.
func (r Rummage) Run(ctx context.Context, job Job) (Result, error) {
	out := filepath.Join(job.Dir, "run")
	args := []string{"explore", job.App.URL, "--offline", "--out", out, "--time", job.Time.String(), "--seed", strconv.Itoa(job.Seed)}
	if r.WatchLog && job.App.Log != "" {
		config := filepath.Join(job.Dir, "logs.yaml")
		if err := os.WriteFile(config, fmt.Appendf(nil, "logs: [%q]\n", job.App.Log), 0o644); err != nil {
			return Result{}, err
		}
		args = append(args, "--config", config)
	}
	code, err := job.execute(ctx, exec.Command(r.Binary, slices.Concat(args, job.cookieFlags(), r.Flags)...), "output.log")
	if err != nil {
		return Result{}, err
	}
	if code != 0 && code != 1 {
		output, _ := os.ReadFile(filepath.Join(job.Dir, "output.log"))
		return Result{}, fmt.Errorf("rummage exited with %d:\n%s", code, output[max(0, len(output)-1500):])
	}
	summary, err := ReadSummary(out)
	result := Result{Actions: summary.Actions, Summary: summary}
	for _, f := range summary.Findings {
		if f.Oracle == "log" {
			result.LogFaults = append(result.LogFaults, f.String())
		} else {
			result.Faults = append(result.Faults, f.String())
		}
	}
	return result, err
}

// ReadSummary reads the summary in a run's folder.
func ReadSummary(dir string) (Summary, error) {
	var summary Summary
	data, err := os.ReadFile(filepath.Join(dir, "summary.json"))
	if err == nil {
		err = json.Unmarshal(data, &summary)
	}
	for i, f := range summary.Findings {
		summary.Findings[i].Trace = filepath.Join(dir, f.Trace)
	}
	return summary, err
}

// Replay reports whether a finding's fault shows again on the job's app.
func (r Rummage) Replay(ctx context.Context, job Job, f Finding) (bool, error) {
	job.Time = time.Minute
	args := append([]string{"replay", f.Trace, "--offline", "--target", job.App.URL}, job.cookieFlags()...)
	code, err := job.execute(ctx, exec.Command(r.Binary, args...), f.ReplayLog())
	return code == 1, err
}
