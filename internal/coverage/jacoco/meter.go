package jacoco

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	_ "embed" // for the analyst's source
	"errors"
	"fmt"
	"io"
	"maps"
	"math/bits"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/rummage-test/rummage/internal/hint"
	"github.com/rummage-test/rummage/internal/proc"
)

//go:embed Analyst.java
var analystSource []byte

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

// A class is what is known of one class under the meter's paths.
type class struct {
	file   string
	counts Counts
	lines  []Line
	probes []byte
	// stale is set while the probes are newer than the counts.
	stale bool
}

// A Meter adds up the dumps of any number of runs of a program. It is safe for concurrent use.
type Meter struct {
	dir     string
	analyst *proc.Process
	in      io.Writer
	out     *bufio.Reader
	pipe    *os.File
	stderr  bytes.Buffer

	mu      sync.Mutex
	classes map[uint64]*class
	// alone has the counts that CountsOf last found for each class.
	alone map[uint64]class
}

// NewMeter reads the classes under paths, which are jars, folders or class files.
// The caller must Close the result.
func NewMeter(ctx context.Context, paths []string) (*Meter, error) {
	m := &Meter{classes: map[uint64]*class{}, alone: map[uint64]class{}}
	if err := m.start(paths); err != nil {
		m.Close()
		return nil, err
	}
	stop := context.AfterFunc(ctx, m.analyst.Kill)
	defer stop()
	for more := true; more; {
		var err error
		if more, err = m.readRecord(); err != nil {
			m.Close()
			return nil, cmp.Or(ctx.Err(), err)
		}
	}
	if len(m.classes) == 0 {
		m.Close()
		return nil, fmt.Errorf("there is no Java class to measure in %s", strings.Join(paths, ", "))
	}
	return m, nil
}

func (m *Meter) start(paths []string) (err error) {
	jars := findJars("org.jacoco.core*.jar")
	if len(jars) == 0 {
		return notInstalled()
	}
	jars = append(jars, findJars("asm-[0-9]*.jar", "asm.jar", "asm-commons*.jar", "asm-tree*.jar", "asm-analysis*.jar")...)
	for _, path := range paths {
		if _, err := os.Stat(path); err != nil {
			return fmt.Errorf("cannot read the classes to measure: %w", err)
		}
	}
	if m.dir, err = os.MkdirTemp("", "rummage-jacoco-"); err != nil {
		return err
	}
	source := filepath.Join(m.dir, "Analyst.java")
	if err := os.WriteFile(source, analystSource, 0o600); err != nil {
		return err
	}
	flags := []string{"-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp", strings.Join(jars, string(os.PathListSeparator)), source}
	cmd := exec.Command("java", append(flags, paths...)...)
	// The user's options are meant for the app, and may load an agent.
	cmd.Env = append(os.Environ(), "JAVA_TOOL_OPTIONS=")
	var records *os.File
	if m.pipe, records, err = os.Pipe(); err != nil {
		return err
	}
	defer func() { _ = records.Close() }()
	cmd.Stdout, cmd.Stderr, m.out = records, &m.stderr, bufio.NewReader(m.pipe)
	if m.in, err = cmd.StdinPipe(); err == nil {
		m.analyst, err = proc.Start(cmd, m.dir)
	}
	return hint.Add(err, needsJDK)
}

const needsJDK = "Java coverage needs a JDK, version 11 or later, such as the package default-jdk-headless."

// readRecord takes in one class from the analyst, and reports whether there was one.
func (m *Meter) readRecord() (bool, error) {
	record, err := m.out.ReadString('\n')
	if err != nil {
		return false, m.failure()
	}
	if strings.TrimSpace(record) == "" {
		return false, nil
	}
	parts := strings.Split(record, "\t")
	id, err := strconv.ParseUint(parts[0], 16, 64)
	if err != nil || len(parts) != 3 {
		return true, nil // The Java runtime prints its warnings here too.
	}
	c := cmp.Or(m.classes[id], &class{file: parts[1]})
	var n []int
	for field := range strings.FieldsSeq(parts[2]) {
		number, _ := strconv.Atoi(field) // The analyst prints only numbers here.
		n = append(n, number)
	}
	var lines []Line
	for ; len(n) >= 5; n = n[5:] {
		lines = append(lines, Line{n[0], Counts{Counter{n[1], n[2]}, Counter{n[3], n[4]}}})
	}
	if len(lines) == 0 {
		return false, m.failure()
	}
	m.classes[id], c.counts, c.lines, c.stale = c, lines[0].Counts, lines[1:], false
	return true, nil
}

// failure explains why the analyst has ended.
func (m *Meter) failure() error {
	m.analyst.Kill()
	var said []string
	for line := range strings.Lines(m.stderr.String()) {
		if !strings.HasPrefix(line, "\t") && !strings.HasPrefix(line, "Picked up") && len(said) < 4 {
			said = append(said, line)
		}
	}
	err := errors.New(strings.TrimSpace("JaCoCo cannot analyse the classes: " + strings.Join(said, "")))
	switch text := err.Error(); {
	case strings.Contains(text, "Unsupported class file"):
		return hint.Add(err, "They are newer than this JaCoCo. Set %s to the folder of a later one.", HomeVariable)
	case strings.Contains(text, "jdk.compiler"):
		return hint.Add(err, needsJDK)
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
				c.probes[i], c.stale = c.probes[i]|added, true
			}
		}
	}
	return fresh
}

// refresh has the classes with new probes analysed again.
func (m *Meter) refresh() error {
	for id, c := range m.classes {
		if !c.stale {
			continue
		}
		if _, err := fmt.Fprintf(m.in, "%x %x\n", id, c.probes); err != nil {
			return m.failure()
		}
		for c.stale {
			if _, err := m.readRecord(); err != nil {
				return err
			}
		}
	}
	return nil
}

// Counts returns the coverage of all that was added.
func (m *Meter) Counts() (total Counts, err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if err := m.refresh(); err != nil {
		return total, err
	}
	for _, c := range m.classes {
		total.add(c.counts)
	}
	return total, nil
}

// CountsOf returns the coverage of the classes in one dump, by that dump alone.
func (m *Meter) CountsOf(dump []Class) (total Counts, err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, d := range dump {
		c := m.classes[d.ID]
		if c == nil {
			continue
		}
		if !bytes.Equal(m.alone[d.ID].probes, d.Probes) {
			merged := *c
			c.probes, c.stale = slices.Clone(d.Probes), true
			err := m.refresh()
			if m.alone[d.ID], *c = *c, merged; err != nil {
				return total, err
			}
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
func (m *Meter) Close() {
	if m.analyst != nil {
		m.analyst.Kill()
	}
	_ = m.pipe.Close()      // It was only read from.
	_ = os.RemoveAll(m.dir) // The system clears its temporary folder in the end.
}
