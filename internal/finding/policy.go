package finding

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rummage-test/rummage/internal/hint"
)

// A Policy says which findings fail a run.
type Policy struct {
	// Baseline is the file of accepted findings.
	Baseline string `yaml:"baseline,omitempty" config:"path"`
	// FailFast stops exploring at the first finding that fails the run.
	FailFast bool `yaml:"fail-fast,omitempty"`
	// FailOn is "any", which is the default, or "reproduced".
	FailOn string `yaml:"fail-on,omitempty"`
}

// Load checks the policy and reads its baseline, which is nil if it has none.
func (p Policy) Load() (*Baseline, error) {
	if !slices.Contains([]string{"", "any", string(Reproduced)}, strings.ToLower(p.FailOn)) {
		return nil, hint.Add(fmt.Errorf("cannot fail on %q", p.FailOn), "Set --fail-on or `fail-on:` to any or reproduced.")
	}
	if p.Baseline == "" {
		return nil, nil
	}
	return ReadBaseline(p.Baseline)
}

// Fails reports whether a finding fails the run.
func (p Policy) Fails(f Finding) bool { return p.Excuse(f) == "" }

// Excuse says why a finding does not fail the run, or returns "" if it does.
func (p Policy) Excuse(f Finding) string {
	switch {
	case f.Accepted:
		return "accepted in the baseline"
	case f.FastClock:
		return f.Reliability()
	case strings.EqualFold(p.FailOn, string(Reproduced)) && f.Status != Reproduced:
		return string(f.Status) + ", and only reproduced findings fail"
	}
	return ""
}

const (
	baselineFormat = 1
	// Room for about 50,000 findings.
	maxBaselineSize = 16 << 20
)

// A Baseline lists the findings that are known and accepted.
type Baseline struct {
	Format   int          `json:"format"`
	Findings []Acceptance `json:"findings"`
}

// An Acceptance is one accepted finding. Only its id is compared.
type Acceptance struct {
	ID      string `json:"id"`
	Oracle  string `json:"oracle,omitempty"`
	Message string `json:"message,omitempty"`
	Reason  string `json:"reason,omitempty"`
}

// ReadBaseline reads and checks a baseline's file.
func ReadBaseline(file string) (*Baseline, error) {
	b := new(Baseline)
	if err := readJSON(file, "baseline", maxBaselineSize, baselineFormat, b); err != nil {
		return nil, err
	}
	if b.Findings == nil {
		return nil, damaged(file, "baseline", errors.New(`it has no "findings"`))
	}
	for i := range b.Findings {
		if b.Findings[i].ID = strings.ToLower(strings.TrimSpace(b.Findings[i].ID)); b.Findings[i].ID == "" {
			return nil, damaged(file, "baseline", fmt.Errorf(`finding %d has no "id"`, i+1))
		}
	}
	b.sort()
	return b, nil
}

func (b *Baseline) sort() {
	slices.SortStableFunc(b.Findings, func(x, y Acceptance) int { return cmp.Compare(x.ID, y.ID) })
}

func (b *Baseline) find(id string) (int, bool) {
	return slices.BinarySearchFunc(b.Findings, id, func(a Acceptance, id string) int { return cmp.Compare(a.ID, id) })
}

// Accepts reports whether the baseline, which may be nil, holds a finding.
func (b *Baseline) Accepts(id string) bool {
	if b == nil {
		return false
	}
	_, found := b.find(id)
	return found
}

// Accept adds a finding, and reports whether it is new.
func (b *Baseline) Accept(a Acceptance) bool {
	i, found := b.find(a.ID)
	if !found {
		b.Findings = slices.Insert(b.Findings, i, a)
	}
	return !found
}

// Save writes the baseline, sorted by id so that its changes are easy to review.
func (b *Baseline) Save(file string) error {
	return writeJSON(file, Baseline{Format: baselineFormat, Findings: append([]Acceptance{}, b.Findings...)})
}
