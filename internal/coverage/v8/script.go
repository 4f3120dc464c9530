// Package v8 turns V8's block coverage into lines of source.
package v8

import (
	"slices"
	"sort"
	"strings"
	"unicode/utf16"

	"github.com/rummage-test/rummage/internal/coverage/lines"
)

// People write lines of 40 characters on average, and minifiers of thousands.
const minifiedLine = 250

// A Function is one of those that V8 reports. Its ranges nest, the outer ones first.
type Function struct {
	Ranges []struct {
		Start int `json:"startOffset"`
		End   int `json:"endOffset"`
		Count int `json:"count"`
	} `json:"ranges"`
}

// Whole returns the length of a script that one report shows from its start, and whether
// it has functions or branches. One that only holds data has none.
func Whole(functions []Function) (length int, hasChoices bool) {
	if len(functions) == 0 || len(functions[0].Ranges) == 0 || functions[0].Ranges[0].Start != 0 {
		return 0, false
	}
	return functions[0].Ranges[0].End, len(functions) > 1 || len(functions[0].Ranges) > 1
}

// A Script says which line of source each part of a script stands for.
type Script struct {
	// Minified is set if its lines are only the numbers of its statements, since
	// it is minified and has no source map.
	Minified bool

	names  []string
	pieces []piece
	length int
}

// A piece has run if the innermost range around it has. Offsets count UTF-16 units.
type piece struct{ start, end, file, line int32 }

// NewScript lays out a script by its source map, or under its own name if it has
// no usable one. Rename gives the name for one of the map's sources, or "" to leave it out.
func NewScript(name string, rows []string, sourceMap []byte, rename func(source string) string) *Script {
	s := new(Script)
	starts := make([]int, len(rows))
	for i, row := range rows {
		starts[i] = s.length
		s.length += Units(row) + 1
	}
	if s.layOutMapped(sourceMap, starts, rename) {
		return s
	}
	s.names, s.pieces, s.Minified = []string{name}, nil, s.length > minifiedLine*len(rows)
	for i, row := range rows {
		switch start := starts[i]; {
		case s.Minified:
			for _, r := range row {
				if start += utf16.RuneLen(r); r == '{' || r == ';' {
					s.add(start, start+1, 0, len(s.pieces)+1)
				}
			}
		case strings.TrimSpace(row) != "":
			s.add(start, start+Units(strings.TrimSuffix(row, "\r")), 0, i+1)
		}
	}
	return s
}

func (s *Script) add(start, end, file, line int) {
	s.pieces = append(s.pieces, piece{int32(start), int32(end), int32(file), int32(line)})
}

// Units is the length of a text as V8 counts it.
func Units(text string) (n int) {
	for _, r := range text {
		n += utf16.RuneLen(r)
	}
	return n
}

// All returns all the script's lines, as not run.
func (s *Script) All() []lines.File {
	return s.collect(slices.Repeat([]bool{true}, len(s.pieces)), false)
}

// Ran returns the lines that one report of V8 shows to have run.
func (s *Script) Ran(functions []Function) []lines.File {
	ran := make([]bool, len(s.pieces))
	for _, function := range functions {
		for _, r := range function.Ranges {
			if r.End > s.length {
				return nil // The browser was given another text than this.
			}
			i := sort.Search(len(s.pieces), func(i int) bool { return int(s.pieces[i].start) >= r.Start })
			for ; i < len(s.pieces) && int(s.pieces[i].end) <= r.End; i++ {
				ran[i] = r.Count > 0
			}
		}
	}
	return s.collect(ran, true)
}

func (s *Script) collect(chosen []bool, ran bool) (files []lines.File) {
	last := piece{file: -1}
	for i, p := range s.pieces {
		if !chosen[i] || p.file == last.file && p.line == last.line {
			continue
		}
		if p.file != last.file {
			files = append(files, lines.File{Name: s.names[p.file]})
		}
		file := &files[len(files)-1]
		file.Lines, last = append(file.Lines, lines.Line{Number: int(p.line), Ran: ran}), p
	}
	return files
}
