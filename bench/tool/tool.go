// Package tool runs Rummage and its peers on a copy of an app.
package tool

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/rummage-test/rummage/bench/subject"
	"github.com/rummage-test/rummage/internal/proc"
)

// A tool that runs this much past its time is taken to hang.
const overtime = 20 * time.Second

// A Job is one run of a tool.
type Job struct {
	App  *subject.Copy
	Time time.Duration
	// Seed is ignored by Bombadil, which takes none.
	Seed int
	// Dir exists, and receives the tool's output.
	Dir string
	// Started, if set, is given the id of the process at the top of the tool's tree.
	Started func(pid int)
}

// A Result is what a tool says that it did.
type Result struct {
	// Actions is 0 for gremlins.js, whose synthetic events are not comparable.
	Actions int
	// Faults are distinct. LogFaults showed only in the server's log.
	Faults, LogFaults []string
	// Summary is Rummage's alone.
	Summary Summary
}

// A Tool explores an app.
type Tool interface {
	// Fetch downloads the tool, unless it is cached.
	Fetch() error
	Run(ctx context.Context, job Job) (Result, error)
}

// execute runs cmd to its end with its output in the named file of the job's
// folder, and returns its exit code.
func (j Job) execute(ctx context.Context, cmd *exec.Cmd, logName string) (int, error) {
	log, err := os.Create(filepath.Join(j.Dir, logName))
	if err != nil {
		return 0, err
	}
	defer func() { _ = log.Close() }()
	cmd.Stdout, cmd.Stderr = log, log
	p, err := j.start(cmd)
	if err != nil {
		return 0, err
	}
	defer p.Stop()
	select {
	case <-p.Done():
		return cmd.ProcessState.ExitCode(), nil
	case <-ctx.Done():
		return 0, ctx.Err()
	case <-time.After(j.Time + overtime):
		return 0, fmt.Errorf("%s did not end in time; see %s", filepath.Base(cmd.Path), log.Name())
	}
}

func (j Job) start(cmd *exec.Cmd) (*proc.Process, error) {
	p, err := proc.Start(cmd)
	if err == nil && j.Started != nil {
		j.Started(p.Pid())
	}
	return p, err
}

func (j Job) cookieFlags() (flags []string) {
	for _, cookie := range j.App.Cookies {
		flags = append(flags, "--cookie", cookie)
	}
	return flags
}

var (
	origin     = regexp.MustCompile(`https?://[^/\s]+`)
	queryValue = regexp.MustCompile(`=[^&\s)]*`)
	number     = regexp.MustCompile(`\d+`)
	frame      = regexp.MustCompile(`\n\s+at ([\w$.]+) `)
)

// The peers do not merge duplicates, so these two give each fault one name.

// errorFault names an error by its first line and its first named function.
func errorFault(text string) string {
	name, _, _ := strings.Cut(text, "\n")
	name = number.ReplaceAllString(origin.ReplaceAllString(name, ""), "N")
	if at := frame.FindStringSubmatch(text); at != nil {
		name += " in " + at[1]
	}
	return name
}

// statusFault names an answer by its status, its path and the names in its query.
func statusFault(status int, url string) string {
	url, _, _ = strings.Cut(origin.ReplaceAllString(url, ""), "#")
	return fmt.Sprintf("HTTP %d %s", status, queryValue.ReplaceAllString(url, ""))
}

func distinct(names []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(names)))
}
