package v8

import (
	"cmp"
	"encoding/json"
	"path"
	"slices"
	"strings"
)

// A sourceMap has mappings, or as an index map has sections.
type sourceMap struct {
	SourceRoot, Mappings string
	Sources              []string
	IgnoreList           []int
	Sections             []struct {
		Offset struct{ Line, Column int }
		Map    sourceMap
	}
}

// layOutMapped makes a piece of each place that a source map names, and reports
// whether it could read the map. The library that resolves stacks cannot list them.
func (s *Script) layOutMapped(data []byte, starts []int, rename func(string) string) bool {
	var m sourceMap
	if json.Unmarshal(data, &m) != nil || m.Mappings == "" && len(m.Sections) == 0 || !s.addMap(&m, 0, 0, starts, rename) {
		return false
	}
	slices.SortStableFunc(s.pieces, func(a, b piece) int { return cmp.Compare(a.start, b.start) })
	return true
}

// addMap adds the places of a map that begins at a row and a column of the script.
func (s *Script) addMap(m *sourceMap, row, column int, starts []int, rename func(string) string) bool {
	for _, section := range m.Sections {
		at := section.Offset
		if at.Line == 0 {
			at.Column += column
		}
		if !s.addMap(&section.Map, row+at.Line, at.Column, starts, rename) {
			return false
		}
	}
	first := len(s.names)
	s.names = append(s.names, m.names(rename)...)
	file, line := first, 0
	for group := range strings.SplitSeq(m.Mappings, ";") {
		for segment := range strings.SplitSeq(group, ",") {
			fields, n := decodeSegment(segment)
			if column += fields[0]; n < 4 {
				continue
			}
			file, line = file+fields[1], line+fields[2]
			if row < 0 || row >= len(starts) || file < first || file >= len(s.names) || line < 0 || column < 0 {
				return false
			}
			if at := starts[row] + column; s.names[file] != "" {
				s.add(at, at+1, file, line+1)
			}
		}
		row, column = row+1, 0
	}
	return true
}

// names has "" for each source that is left out.
func (m *sourceMap) names(rename func(string) string) (names []string) {
	for _, source := range m.Sources {
		if m.SourceRoot != "" {
			source = path.Join(m.SourceRoot, source)
		}
		names = append(names, rename(source))
	}
	for _, i := range m.IgnoreList {
		if i >= 0 && i < len(names) {
			names[i] = ""
		}
	}
	return names
}

// decodeSegment reads n numbers in base 64: five bits a digit, lowest first, with
// a sixth that says that more follow. A number's lowest bit is its sign.
func decodeSegment(segment string) (fields [5]int, n int) {
	const digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
	var value, shift int
	for i := 0; i < len(segment) && n < len(fields); i++ {
		digit := strings.IndexByte(digits, segment[i])
		value, shift = value|digit&31<<shift, shift+5
		if digit&32 == 0 {
			fields[n] = value >> 1 * (1 - 2*(value&1))
			value, shift, n = 0, 0, n+1
		}
	}
	return fields, n
}
