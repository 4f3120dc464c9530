// Package finding merges sightings of faults into findings, keeps them in the
// store, and writes them out for people and for CI. It assumes no browser.
package finding

import (
	"path"

	"github.com/rummage-test/rummage/internal/oracle"
	"github.com/rummage-test/rummage/ui"
)

// A Status says how a finding fared when its trace was replayed.
type Status string

// The statuses.
const (
	// Reproduced showed in every replay, and Flaky in some.
	Reproduced Status = "reproduced"
	Flaky      Status = "flaky"
	// Unconfirmed has not been replayed, showed in no replay, or showed only on data that its trace does not make.
	Unconfirmed Status = "unconfirmed"
)

// A Finding is one cause, however often it was seen.
type Finding struct {
	ID        string `json:"id"`
	Oracle    string `json:"oracle"`
	Signature string `json:"signature"`
	Evidence
	Verdict
	// Count is the number of steps at which exploring met the fault.
	Count  int    `json:"count,omitempty"`
	Status Status `json:"status,omitempty"`
	// Trace is the best known way to the fault. It is never nil.
	Trace *Trace `json:"trace"`
	// Accepted is set if the baseline lists the finding.
	Accepted bool `json:"accepted,omitempty"`
	// Sightings are the first few steps at which it was met. For an entry in a log, the likeliest cause comes first.
	Sightings []StepID `json:"sightings,omitempty"`
}

// Evidence is what one sighting showed.
type Evidence struct {
	Message  string            `json:"message"`
	Location string            `json:"location,omitempty"`
	Event    *ui.Event         `json:"event,omitempty"`
	Details  map[string]string `json:"details,omitempty"`
	Symptoms []Symptom         `json:"symptoms,omitempty"`
}

// A Symptom is something else that a finding's cause did.
type Symptom struct {
	Oracle  string    `json:"oracle"`
	Message string    `json:"message"`
	Event   *ui.Event `json:"event,omitempty"`
}

// A Verdict is what replaying has shown so far.
type Verdict struct {
	// Hits of Tries replays of the trace, each in a fresh client in real time, showed the fault.
	Hits  int `json:"hits,omitempty"`
	Tries int `json:"tries,omitempty"`
	// Shrunk is set once no step of the trace can be left out.
	Shrunk bool `json:"shrunk,omitempty"`
	// FastClock marks a fault that shows only while the client's clock runs fast.
	FastClock bool `json:"fastClock,omitempty"`
	// Why says what kept the last replay from the fault.
	Why string `json:"why,omitempty"`
	// Pictures are the store's keys of screenshots: one before each step, and one at the end.
	Pictures []string `json:"pictures,omitempty"`
	// Settled is set once there is nothing left to do for the finding.
	Settled bool `json:"settled,omitempty"`
}

// A StepID names a step of the run.
type StepID struct{ Worker, Seq int }

func (f *Finding) status() Status {
	switch {
	case f.Hits == 0 || f.Trace.Lacks != nil:
		return Unconfirmed
	case f.Hits < f.Tries:
		return Flaky
	}
	return Reproduced
}

// Folder returns the finding's folder inside a run's, with forward slashes.
func (f *Finding) Folder() string { return path.Join("findings", f.ID) }

// TracePath returns the trace's file inside a run's folder, with forward slashes.
func (f *Finding) TracePath() string { return path.Join(f.Folder(), TraceFile) }

// refuted reports whether replays have shown that exploring caused the fault.
func (f *Finding) refuted() bool {
	return oracle.Circumstantial(f.Oracle) && f.Tries > 0 && f.Hits == 0 && !f.FastClock
}
