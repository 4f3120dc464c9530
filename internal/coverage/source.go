package coverage

import (
	"context"
	"sync"

	"github.com/rummage-test/rummage/internal/coverage/jacoco"
	"github.com/rummage-test/rummage/internal/coverage/lines"
)

// A Probe asks what code has run. It may repeat what it has said before.
type Probe func(ctx context.Context) (Reading, error)

// A Reading is a probe's answer: lines, or JaCoCo's probes.
type Reading struct {
	Files   []lines.File   `json:"files,omitempty"`
	Classes []jacoco.Class `json:"classes,omitempty"`
	// Unlisted is code that counts as new when it first runs, but is in no figure.
	Unlisted []lines.File `json:"-"`
}

// A Measure is one figure of a source, such as the browser's lines.
type Measure struct {
	Source string `json:"source"`
	Unit   string `json:"unit"`
}

// Column is the measure's name in the time series.
func (m Measure) Column() string { return m.Source + "_" + m.Unit }

// A Count is a measure's value. Sequence is what the current sequence alone has covered.
type Count struct{ Covered, Total, Sequence int }

// A source adds up the readings of one body of code.
type source struct {
	name string
	// meter is set for Java.
	meter *jacoco.Meter

	mu               sync.Mutex
	listed, unlisted lines.Ledger
	// told has the problems that have been reported.
	told map[string]bool
	// polled is the number of lines that had run at the latest poll in the background.
	polled int
}

// A stretch is what one source has said during one sequence.
type stretch struct {
	ledger lines.Ledger
	dump   []jacoco.Class
}

func (s *stretch) add(reading Reading) {
	s.ledger.Add(reading.Files)
	if reading.Classes != nil {
		s.dump = reading.Classes
	}
}

func (s *source) measures() []Measure {
	if s.meter != nil {
		return []Measure{{s.name, "instructions"}, {s.name, "branches"}}
	}
	return []Measure{{s.name, "lines"}}
}

// add merges a reading, and returns how much code ran for the first time and all that was not known.
func (s *source) add(reading Reading) (fresh int, news Reading) {
	s.mu.Lock()
	defer s.mu.Unlock()
	fresh, news.Files = s.listed.Add(reading.Files)
	unlisted, _ := s.unlisted.Add(reading.Unlisted)
	for i := 0; i < len(reading.Classes) && s.meter != nil; i++ {
		if n := s.meter.Add(reading.Classes[i : i+1]); n > 0 {
			fresh, news.Classes = fresh+n, append(news.Classes, reading.Classes[i])
		}
	}
	return fresh + unlisted, news
}

// counts has a value for each measure, even after an error.
func (s *source) counts(sequence *stretch) ([]Count, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.meter == nil {
		return []Count{{s.listed.Covered, s.listed.Total, max(s.polled, sequence.ledger.Covered)}}, nil
	}
	all, err := s.meter.Counts()
	var part jacoco.Counts
	if err == nil {
		part, err = s.meter.CountsOf(sequence.dump)
	}
	return []Count{
		{all.Instructions.Covered, all.Instructions.Total, part.Instructions.Covered},
		{all.Branches.Covered, all.Branches.Total, part.Branches.Covered},
	}, err
}

// javaLines is a probe of the meter's lines, so that a reader of the store needs no Java.
func (s *source) javaLines(context.Context) (reading Reading, err error) {
	files, err := s.meter.Files()
	for _, f := range files {
		file := lines.File{Name: f.Path}
		for _, l := range f.Lines {
			file.Lines = append(file.Lines, lines.Line{Number: l.Number, Ran: l.Instructions.Covered > 0, Branches: l.Branches.Total, Taken: l.Branches.Covered})
		}
		reading.Files = append(reading.Files, file)
	}
	return reading, err
}
