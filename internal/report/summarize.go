package report

import (
	"context"
	"regexp"
	"strings"

	"github.com/rummage-test/rummage/internal/app"
	"github.com/rummage-test/rummage/internal/coverage"
	"github.com/rummage-test/rummage/internal/explore"
	"github.com/rummage-test/rummage/internal/finding"
	"github.com/rummage-test/rummage/internal/store"
)

// Summarize returns the part of a summary that the store holds, for the run's folder dir.
func Summarize(target string, run *explore.Run, findings []finding.Finding, policy finding.Policy, dir string) Summary {
	if !app.IsDesktop(target) {
		target, _, _ = strings.Cut(target, " ")
	}
	size := run.Model().Size()
	s := Summary{
		Format: Format, Target: target, Actions: size.Actions, TotalActions: size.Actions,
		States: size.States, Transitions: size.Transitions, Unvisited: size.Unvisited,
		UnvisitedReasons: map[string]int{}, Findings: Findings(target, findings, policy, dir),
	}
	for _, left := range run.Unvisited() {
		s.UnvisitedReasons[left.Reason]++
	}
	return s
}

// AddCoverage adds the figures of a stored run, and writes its time series and LCOV to dir.
func (s *Summary) AddCoverage(ctx context.Context, st *store.Store, dir string) error {
	measured, err := coverage.Read(ctx, st)
	if err != nil || len(measured.Samples) == 0 {
		return err
	}
	s.Coverage = measured.Figures()
	return measured.Write(dir)
}

// Findings returns findings in the form of a summary.
func Findings(target string, findings []finding.Finding, policy finding.Policy, dir string) []Finding {
	list := make([]Finding, len(findings))
	for i, f := range findings {
		list[i] = Finding{
			ID: f.ID, Oracle: f.Oracle, Message: f.Message, URL: absolute(target, f.Location), Count: f.Count, Details: f.Details,
			Status: string(f.Status), Steps: f.Trace.Len(), Trace: f.TracePath(),
			Fails: policy.Fails(f), Excuse: policy.Excuse(f), Accepted: f.Accepted,
			NeedsData: f.Trace.NeedsData, Reliability: f.Reliability(), Description: f.Describe(dir),
		}
	}
	return list
}

// origin also matches a target with a placeholder for its port, which is no URL.
var origin = regexp.MustCompile(`(?i)^https?://[^/?#]*`)

// absolute puts the target's origin in front of a location that has none.
func absolute(target, location string) string {
	if !strings.HasPrefix(location, "/") {
		return location
	}
	return origin.FindString(target) + location
}
