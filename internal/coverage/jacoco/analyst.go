package jacoco

import (
	"bufio"
	"bytes"
	_ "embed" // for the analyst's source
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/rummage-test/rummage/internal/hint"
	"github.com/rummage-test/rummage/internal/proc"
)

//go:embed Analyst.java
var analystSource []byte

// An analyst is the Java process that turns probes into counts.
type analyst struct {
	dir     string
	process *proc.Process
	in      io.Writer
	out     *bufio.Reader
	pipe    *os.File
	stderr  bytes.Buffer
}

// A record is what the analyst says of one class.
type record struct {
	id         uint64
	name, file string
	counts     Counts
	lines      []Line
}

func (a *analyst) start(paths []string) (err error) {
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
	if a.dir, err = os.MkdirTemp("", "rummage-jacoco-"); err != nil {
		return err
	}
	source := filepath.Join(a.dir, "Analyst.java")
	if err := os.WriteFile(source, analystSource, 0o600); err != nil {
		return err
	}
	flags := []string{"-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp", strings.Join(jars, string(os.PathListSeparator)), source}
	cmd := exec.Command("java", append(flags, paths...)...)
	// The user's options are meant for the app, and may load an agent.
	cmd.Env = append(os.Environ(), "JAVA_TOOL_OPTIONS=")
	var records *os.File
	if a.pipe, records, err = os.Pipe(); err != nil {
		return err
	}
	defer func() { _ = records.Close() }()
	cmd.Stdout, cmd.Stderr, a.out = records, &a.stderr, bufio.NewReader(a.pipe)
	if a.in, err = cmd.StdinPipe(); err == nil {
		a.process, err = proc.Start(cmd, a.dir)
	}
	return hint.Add(err, needsJDK)
}

const needsJDK = "Java coverage needs a JDK, version 11 or later, such as the package default-jdk-headless."

// next returns the analyst's next record, or nil at the end of its first list.
func (a *analyst) next() (*record, error) {
	for {
		text, err := a.out.ReadString('\n')
		if err != nil {
			return nil, a.failure()
		}
		if strings.TrimSpace(text) == "" {
			return nil, nil
		}
		// The Java runtime prints its warnings here too.
		if r := parseRecord(text); r != nil {
			return r, nil
		}
	}
}

func parseRecord(text string) *record {
	parts := strings.Split(text, "\t")
	id, err := strconv.ParseUint(parts[0], 16, 64)
	if err != nil || len(parts) != 4 {
		return nil
	}
	var n []int
	for field := range strings.FieldsSeq(parts[3]) {
		number, _ := strconv.Atoi(field) // The analyst prints only numbers here.
		n = append(n, number)
	}
	r := &record{id: id, name: parts[1], file: parts[2]}
	for ; len(n) >= 5; n = n[5:] {
		// Line 0 is the whole class.
		if counts := (Counts{Counter{n[1], n[2]}, Counter{n[3], n[4]}}); n[0] == 0 {
			r.counts = counts
		} else {
			r.lines = append(r.lines, Line{n[0], counts})
		}
	}
	return r
}

// analyse returns the record of a class that has hit the probes.
func (a *analyst) analyse(id uint64, probes []byte) (r *record, err error) {
	if _, err := fmt.Fprintf(a.in, "%x %x\n", id, probes); err != nil {
		return nil, a.failure()
	}
	for r == nil && err == nil {
		r, err = a.next()
	}
	return r, err
}

// failure explains why the analyst has ended.
func (a *analyst) failure() error {
	a.process.Kill()
	var said []string
	for line := range strings.Lines(a.stderr.String()) {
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

func (a *analyst) close() {
	if a.process != nil {
		a.process.Kill()
	}
	_ = a.pipe.Close()      // It was only read from.
	_ = os.RemoveAll(a.dir) // The system clears its temporary folder in the end.
}
