package coverage

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rummage-test/rummage/internal/coverage/lines"
	"github.com/rummage-test/rummage/internal/store"
	"github.com/rummage-test/rummage/internal/usage"
)

// The kinds of record, and the version of their bodies.
const (
	kindCode, kindSamples = "coverage", "samples"
	format                = 1
)

// A codeRecord is code that was not known to exist or to have run, or a note on its source.
type codeRecord struct {
	Format int    `json:"format"`
	Source string `json:"source"`
	Note   string `json:"note,omitempty"`
	Reading
}

// A batch is some samples of one process. Times are in Unix milliseconds.
type batch struct {
	Format   int                  `json:"format"`
	Began    int64                `json:"began"`
	Measures []Measure            `json:"measures"`
	Used     map[string]usage.Use `json:"used"`
	// Rows have the fixed fields, and then a Count's three for each measure.
	Rows [][]int64 `json:"rows"`
}

const (
	fieldAt = iota
	fieldWorker
	fieldSequence
	fieldActed
	fieldStates
	fieldTransitions
	fieldUnvisited
	fixedFields
)

// noWorker takes a process's last sample.
const noWorker = -1

// A Result is the coverage of a whole run.
type Result struct {
	Measures []Measure
	// Groups name the processes whose use was recorded.
	Groups []string
	// Samples are in order of time.
	Samples []Sample

	ledgers map[string]*lines.Ledger
	notes   map[string][]string
}

// A Sample is where the run stood after one step.
type Sample struct {
	Seconds float64
	// Actions are those of all workers so far.
	Actions int
	// Sequence numbers the sequences of all workers from 1. It is 0 in a process's last sample.
	Worker, Sequence int
	Size
	// Counts has one for each measure.
	Counts []Count
	// Used is summed over the fleet, by group.
	Used map[string]usage.Use
}

func drain(ctx context.Context, reader *store.Reader, use func(store.Record) error) error {
	for {
		records, err := reader.Next(ctx)
		if err != nil || len(records) == 0 {
			return err
		}
		for _, record := range records {
			if err := use(record); err != nil {
				return err
			}
		}
	}
}

// A storedRow is a row with the batch and the process that it came from.
type storedRow struct {
	fields  []int64
	batch   *batch
	process string
}

// Read returns what all processes have committed to a run's store.
func Read(ctx context.Context, st *store.Store) (*Result, error) {
	r := &Result{ledgers: map[string]*lines.Ledger{}, notes: map[string][]string{}}
	var rows []storedRow
	err := drain(ctx, st.Follow(kindCode, kindSamples), func(record store.Record) error {
		if record.Kind == kindCode {
			return r.addCode(record)
		}
		b := new(batch)
		if json.Unmarshal(record.Body, b) != nil || b.Format != format {
			return unreadable(record)
		}
		process, _, _ := strings.Cut(record.Key, "/")
		for _, fields := range b.Rows {
			if len(fields) != fixedFields+3*len(b.Measures) {
				return unreadable(record)
			}
			rows = append(rows, storedRow{fields, b, process})
		}
		r.Measures, r.Groups = union(r.Measures, b.Measures), union(r.Groups, slices.Sorted(maps.Keys(b.Used)))
		return nil
	})
	r.fold(rows)
	return r, err
}

func union[T comparable](list, more []T) []T {
	for _, item := range more {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

func unreadable(record store.Record) error {
	return fmt.Errorf("the store's record %q of coverage is damaged, or not of format %d", record.Key, format)
}

func (r *Result) addCode(record store.Record) error {
	var code codeRecord
	if json.Unmarshal(record.Body, &code) != nil || code.Format != format {
		return unreadable(record)
	}
	r.ledger(code.Source).Add(code.Files)
	if code.Note != "" {
		r.notes[code.Source] = union(r.notes[code.Source], []string{code.Note})
	}
	return nil
}

func (r *Result) ledger(source string) *lines.Ledger {
	if r.ledgers[source] == nil {
		r.ledgers[source] = new(lines.Ledger)
	}
	return r.ledgers[source]
}

// fold makes one series of the rows of all processes.
func (r *Result) fold(rows []storedRow) {
	if len(rows) == 0 {
		return
	}
	slices.SortStableFunc(rows, func(a, b storedRow) int { return cmp.Compare(a.fields[fieldAt], b.fields[fieldAt]) })
	last := Sample{Counts: make([]Count, len(r.Measures))}
	sequences, latest := map[[2]int64]int{}, map[string]*batch{}
	for _, row := range rows {
		f := row.fields
		s := Sample{
			Seconds: float64(f[fieldAt]-rows[0].batch.Began) / 1000, Actions: last.Actions + int(f[fieldActed]), Worker: int(f[fieldWorker]),
			Size: Size{int(f[fieldStates]), int(f[fieldTransitions]), int(f[fieldUnvisited])}, Counts: slices.Clone(last.Counts), Used: last.Used,
		}
		if key := [2]int64{f[fieldWorker], f[fieldSequence]}; s.Worker != noWorker {
			sequences[key] = cmp.Or(sequences[key], len(sequences)+1)
			s.Sequence = sequences[key]
		}
		for i, measure := range row.batch.Measures {
			// A process may be a moment behind the others.
			c, own := &s.Counts[slices.Index(r.Measures, measure)], f[fixedFields+3*i:]
			*c = Count{max(c.Covered, int(own[0])), max(c.Total, int(own[1])), int(own[2])}
		}
		if latest[row.process] != row.batch {
			latest[row.process] = row.batch
			s.Used = sumUse(latest)
		}
		r.Samples, last = append(r.Samples, s), s
	}
	// The union is whole even if no process saw all of it.
	for i, m := range r.Measures {
		if l := r.ledger(m.Source); m.Source != Java {
			last.Counts[i].Covered, last.Counts[i].Total = l.Covered, l.Total
		}
	}
}

func sumUse(latest map[string]*batch) map[string]usage.Use {
	sum := map[string]usage.Use{}
	for _, b := range latest {
		for name, use := range b.Used {
			sum[name] = usage.Use{CPU: sum[name].CPU + use.CPU, MB: sum[name].MB + use.MB}
		}
	}
	return sum
}

// Files returns the lines of a source.
func (r *Result) Files(source string) []lines.File { return r.ledger(source).Files() }

// A Figure is a measure at the end of a run.
type Figure struct {
	Measure
	Covered int `json:"covered"`
	Total   int `json:"total"`
	// Notes say why the figure may be short.
	Notes []string `json:"notes,omitempty"`
}

// Figures returns each measure's last value. A source's notes come with its last one.
func (r *Result) Figures() (figures []Figure) {
	if len(r.Samples) == 0 {
		return nil
	}
	for i, c := range r.Samples[len(r.Samples)-1].Counts {
		f := Figure{Measure: r.Measures[i], Covered: c.Covered, Total: c.Total}
		if i+1 == len(r.Measures) || r.Measures[i+1].Source != f.Source {
			f.Notes = r.notes[f.Source]
		}
		figures = append(figures, f)
	}
	return figures
}
