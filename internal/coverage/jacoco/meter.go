package jacoco

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"math/bits"
	"slices"
	"strings"
	"sync"
)

// A Counter says how many of some items were covered.
type Counter struct{ Covered, Total int }

// Counts are JaCoCo's counters for a line or for all classes.
type Counts struct{ Instructions, Branches Counter }

func (c *Counts) add(d Counts) {
	c.Instructions.Covered += d.Instructions.Covered
	c.Instructions.Total += d.Instructions.Total
	c.Branches.Covered += d.Branches.Covered
	c.Branches.Total += d.Branches.Total
}

// A Line is a line of source that has code. It has run if any instruction has.
type Line struct {
	Number int
	Counts
}

// A File is a source file, named by its package's folders, with its lines in order.
type File struct {
	Path  string
	Lines []Line
}

// A class is a record with the probes that it was made from, or is to be.
type class struct {
	*record
	probes []byte
}

// A Meter adds up the dumps of any number of runs of a program. It is safe for concurrent use.
type Meter struct {
	mu      sync.Mutex
	analyst analyst
	classes map[uint64]*class
	names   map[string]bool
	// stale has the classes whose probes are newer than their records, of which total is the sum.
	stale map[uint64]*class
	total Counts
	// alone has what CountsOf last found for each class.
	alone map[uint64]class
}

// NewMeter reads the classes under paths, which are jars, folders or class files.
// The caller must Close the result.
func NewMeter(ctx context.Context, paths []string) (*Meter, error) {
	m := &Meter{classes: map[uint64]*class{}, names: map[string]bool{}, stale: map[uint64]*class{}, alone: map[uint64]class{}}
	if err := m.index(ctx, paths); err != nil {
		m.Close()
		return nil, cmp.Or(ctx.Err(), err)
	}
	return m, nil
}

func (m *Meter) index(ctx context.Context, paths []string) error {
	if err := m.analyst.start(paths); err != nil {
		return err
	}
	defer context.AfterFunc(ctx, m.analyst.process.Kill)()
	r, err := m.analyst.next()
	for ; r != nil; r, err = m.analyst.next() {
		m.classes[r.id], m.names[r.name] = &class{record: r}, true
		m.total.add(r.counts)
	}
	if err == nil && len(m.classes) == 0 {
		return fmt.Errorf("there is no Java class to measure in %s", strings.Join(paths, ", "))
	}
	return err
}

// Add merges a dump, and returns how many of its probes were never hit before.
// Classes that are not under the meter's paths are left out.
func (m *Meter) Add(dump []Class) (fresh int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, d := range dump {
		c := m.classes[d.ID]
		if c == nil {
			continue
		}
		c.probes = append(c.probes, make([]byte, max(0, len(d.Probes)-len(c.probes)))...)
		for i, hit := range d.Probes {
			if added := hit &^ c.probes[i]; added != 0 {
				fresh += bits.OnesCount8(added)
				c.probes[i], m.stale[d.ID] = c.probes[i]|added, c
			}
		}
	}
	return fresh
}

// Mismatch names a class of a dump that the meter knows by other bytes, if there is
// one. Its probes cannot be counted, so it looks as if it had never run.
func (m *Meter) Mismatch(dump []Class) string {
	for _, d := range dump {
		if m.classes[d.ID] == nil && m.names[d.Name] {
			return strings.ReplaceAll(d.Name, "/", ".")
		}
	}
	return ""
}

// refresh has the classes with new probes analysed again.
func (m *Meter) refresh() error {
	for id, c := range m.stale {
		r, err := m.analyst.analyse(id, c.probes)
		if err != nil {
			return err
		}
		m.total.Instructions.Covered += r.counts.Instructions.Covered - c.counts.Instructions.Covered
		m.total.Branches.Covered += r.counts.Branches.Covered - c.counts.Branches.Covered
		c.record = r
		delete(m.stale, id)
	}
	return nil
}

// Counts returns the coverage of all that was added.
func (m *Meter) Counts() (Counts, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	err := m.refresh()
	return m.total, err
}

// CountsOf returns the coverage of the classes in one dump, by that dump alone.
func (m *Meter) CountsOf(dump []Class) (total Counts, err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, d := range dump {
		if m.classes[d.ID] == nil || len(d.Probes) == 0 {
			continue
		}
		if !bytes.Equal(m.alone[d.ID].probes, d.Probes) {
			r, err := m.analyst.analyse(d.ID, d.Probes)
			if err != nil {
				return total, err
			}
			m.alone[d.ID] = class{r, d.Probes}
		}
		total.add(m.alone[d.ID].counts)
	}
	return total, nil
}

// Files returns the coverage of each line, with the files in order of their paths.
func (m *Meter) Files() ([]File, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if err := m.refresh(); err != nil {
		return nil, err
	}
	lines := map[string][]Line{}
	for _, c := range m.classes {
		lines[c.file] = append(lines[c.file], c.lines...)
	}
	var files []File
	for _, path := range slices.Sorted(maps.Keys(lines)) {
		files = append(files, File{path, mergeLines(lines[path])})
	}
	return files, nil
}

// mergeLines adds up the lines that several classes share, as an inner class does with its outer one.
func mergeLines(lines []Line) []Line {
	slices.SortFunc(lines, func(a, b Line) int { return a.Number - b.Number })
	var merged []Line
	for _, line := range lines {
		if last := len(merged) - 1; last >= 0 && merged[last].Number == line.Number {
			merged[last].add(line.Counts)
		} else {
			merged = append(merged, line)
		}
	}
	return merged
}

// Close ends the meter's Java process.
func (m *Meter) Close() { m.analyst.close() }
