package report

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/rummage-test/rummage/internal/coverage"
	"github.com/rummage-test/rummage/internal/hint"
	"github.com/rummage-test/rummage/internal/textfile"
)

const (
	// SummaryFile is the summary's name in a run's folder.
	SummaryFile = "summary.json"
	// PageFile is the name there of the report for a browser.
	PageFile = "report.html"
	// Format is the version of the summary's layout.
	Format = 1
	// Holds tens of thousands of findings.
	maxSummary = 32 << 20
)

// A Summary is what a run did and found. Actions and Seconds are one process's
// own; the model and the findings are those of the whole run.
type Summary struct {
	Format      int     `json:"format"`
	Target      string  `json:"target"`
	Strategy    string  `json:"strategy"`
	Seed        uint64  `json:"seed"`
	Workers     int     `json:"workers"`
	Seconds     float64 `json:"seconds"`
	Actions     int     `json:"actions"`
	States      int     `json:"states"`
	Transitions int     `json:"transitions"`
	Unvisited   int     `json:"unvisited"`
	// StopReason is time, actions, complete, interrupted, target-lost or finding.
	StopReason string    `json:"stop_reason"`
	Findings   []Finding `json:"findings"`
	// TotalActions includes those of earlier and other processes.
	TotalActions int `json:"total_actions"`
	// UnvisitedReasons counts the actions that were not tried, by why not.
	UnvisitedReasons map[string]int `json:"unvisited_reasons,omitempty"`
	Blocked          []Blocked      `json:"blocked,omitempty"`
	// Coverage is how much of the app's code has run, where that was measured.
	Coverage []coverage.Figure `json:"coverage,omitempty"`
	// Problems say why the run did not test what it should have, each with its remedy.
	Problems []string `json:"problems,omitempty"`
	// FailOn says which findings fail the run, if not all do.
	FailOn string `json:"fail_on,omitempty"`
	// ReplayFlags is what a replay needs on its command line, with a space in front.
	ReplayFlags string `json:"replay_flags,omitempty"`
	// Origin is that of the run's traces: its viewport and locale, and whether it logged in.
	Origin map[string]string `json:"origin,omitempty"`
	// Walk is set for a run against a chart.
	Walk *Walk `json:"walk,omitempty"`
}

// A Finding is one fault, however often it was seen.
type Finding struct {
	ID      string `json:"id"`
	Oracle  string `json:"oracle"`
	Message string `json:"message"`
	URL     string `json:"url"`
	Count   int    `json:"count"`
	// Status is reproduced, flaky or unconfirmed.
	Status string `json:"status"`
	Steps  int    `json:"steps"`
	// Trace is relative to the run's folder.
	Trace string `json:"trace"`
	// Fails is false for a finding that does not fail the run, such as one in the baseline.
	Fails bool `json:"fails"`
	// Excuse says why it does not.
	Excuse string `json:"excuse,omitempty"`
	// Accepted is set if the baseline lists it.
	Accepted bool `json:"accepted,omitempty"`
	// NeedsData is set if the trace may depend on data that the app had before.
	NeedsData bool `json:"may_need_data,omitempty"`
	// Details are further facts, such as a type, a severity, and the expected and actual values.
	Details map[string]string `json:"details,omitempty"`
	// Reliability says in words what replaying has shown.
	Reliability string `json:"-"`
	// Description is the finding in full for a terminal: its steps, evidence and replay command.
	Description string `json:"-"`
}

// Blocked counts the requests to one host that Rummage refused by one rule.
type Blocked struct {
	// Host is empty for the target itself.
	Host  string `json:"host"`
	Rule  string `json:"rule"`
	Count int    `json:"count"`
	// Example is the first request's method and path.
	Example string `json:"example"`
}

// Failing counts the findings that fail the run.
func (s *Summary) Failing() int {
	n := 0
	for i := range s.Findings {
		if s.Findings[i].Fails {
			n++
		}
	}
	return n
}

// ErrUntested is wrapped by the error of a run with problems.
var ErrUntested = errors.New("the app was not fully tested")

// Err returns the run's problems as an error, or nil if it has none.
func (s *Summary) Err() error {
	if len(s.Problems) == 0 {
		return nil
	}
	return fmt.Errorf("%w: %s", ErrUntested, strings.Join(s.Problems, "\nAlso, "))
}

// Read returns the summary in a run's folder.
func Read(dir string) (s Summary, err error) {
	path := filepath.Join(dir, SummaryFile)
	data, err := textfile.Read(path, maxSummary)
	if err != nil {
		return s, err
	}
	if err := json.Unmarshal(data, &s); err != nil || s.Format != Format {
		return s, hint.Add(fmt.Errorf("%s is damaged, or not of format %d", path, Format), "Delete it, and `rummage report` writes it again.")
	}
	return s, nil
}

// Write saves the summary in a run's folder. A reader never sees half of it.
func (s Summary) Write(dir string) error {
	s.Format = Format
	if s.Findings == nil {
		s.Findings = []Finding{}
	}
	data, err := json.MarshalIndent(s, "", "  ")
	if err != nil {
		return err
	}
	if err := textfile.Write(filepath.Join(dir, SummaryFile), append(data, '\n')); err != nil {
		return hint.Add(fmt.Errorf("cannot write the summary: %w", err), "Once the folder can be written to, `rummage report` writes it from the store.")
	}
	return nil
}
