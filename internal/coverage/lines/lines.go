// Package lines holds coverage by line of source, and reads and writes its common formats.
package lines

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// A File is some or all of the lines of one source file that have code.
type File struct {
	Name  string `json:"name"`
	Lines []Line `json:"lines"`
}

// A Line is a line that has code. It has Branches ways out, of which Taken were.
type Line struct {
	Number   int  `json:"n"`
	Ran      bool `json:"r,omitempty"`
	Branches int  `json:"b,omitempty"`
	Taken    int  `json:"t,omitempty"`
}

// Covered counts the lines that have run.
func (f File) Covered() (n int) {
	for _, line := range f.Lines {
		if line.Ran {
			n++
		}
	}
	return n
}

// Generated names a script that is no file of the app's source, by where it came from and by its text.
func Generated(origin, text string) string {
	return fmt.Sprintf("%s@%.4x", origin, sha256.Sum256([]byte(text)))
}

var generatedName = regexp.MustCompile(`@[0-9a-f]{8}$`)

// IsGenerated reports whether the file's name came from Generated.
func (f File) IsGenerated() bool { return generatedName.MatchString(f.Name) }

// A Ledger is the union of all that was added to it. The zero value is empty.
type Ledger struct {
	Covered, Total int
	files          map[string]map[int]Line
}

// Add merges files. It returns how many lines ran for the first time, and all
// that the ledger did not know.
func (l *Ledger) Add(files []File) (fresh int, news []File) {
	if l.files == nil {
		l.files = map[string]map[int]Line{}
	}
	for _, file := range files {
		if l.files[file.Name] == nil && len(file.Lines) > 0 {
			l.files[file.Name] = map[int]Line{}
		}
		known := l.files[file.Name]
		var changed []Line
		for _, line := range file.Lines {
			old, seen := known[line.Number]
			line = Line{line.Number, line.Ran || old.Ran, max(line.Branches, old.Branches), max(line.Taken, old.Taken)}
			if seen && line == old {
				continue
			}
			if !seen {
				l.Total++
			}
			if line.Ran && !old.Ran {
				fresh++
			}
			known[line.Number], changed = line, append(changed, line)
		}
		if changed != nil {
			news = append(news, File{file.Name, changed})
		}
	}
	l.Covered += fresh
	return fresh, news
}

// Files returns the files and their lines in order.
func (l *Ledger) Files() []File {
	var files []File
	for _, name := range slices.Sorted(maps.Keys(l.files)) {
		files = append(files, File{name, slices.SortedFunc(maps.Values(l.files[name]), func(a, b Line) int { return a.Number - b.Number })})
	}
	return files
}

var oneLine = strings.NewReplacer("\n", " ", "\r", " ")

// LCOV returns files as a tracefile. A line's count is 1 if it ran, however often.
func LCOV(files []File) []byte {
	var b bytes.Buffer
	digit := map[bool]int{true: 1}
	for _, file := range files {
		fmt.Fprintf(&b, "TN:\nSF:%s\n", oneLine.Replace(file.Name))
		var branches, taken int
		for _, line := range file.Lines {
			for i := range line.Branches {
				fmt.Fprintf(&b, "BRDA:%d,0,%d,%d\n", line.Number, i, digit[i < line.Taken])
			}
			branches, taken = branches+line.Branches, taken+line.Taken
		}
		if branches > 0 {
			fmt.Fprintf(&b, "BRF:%d\nBRH:%d\n", branches, taken)
		}
		for _, line := range file.Lines {
			fmt.Fprintf(&b, "DA:%d,%d\n", line.Number, digit[line.Ran])
		}
		fmt.Fprintf(&b, "LF:%d\nLH:%d\nend_of_record\n", len(file.Lines), file.Covered())
	}
	return b.Bytes()
}
