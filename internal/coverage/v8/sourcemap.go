package v8

import (
	"cmp"
	"encoding/json"
	"path"
	"slices"
	"strings"
)

// layOutMapped makes a piece of each place that a source map names, and reports
// whether it could read the map. The library that resolves stacks cannot list them.
func (s *Script) layOutMapped(data []byte, starts []int, rename func(string) string) bool {
	var m struct {
		SourceRoot, Mappings string
		Sources              []string
		IgnoreList           []int
	}
	if json.Unmarshal(data, &m) != nil || m.Mappings == "" {
		return false
	}
	for _, source := range m.Sources {
		if m.SourceRoot != "" {
			source = path.Join(m.SourceRoot, source)
		}
		s.names = append(s.names, rename(source))
	}
	for _, i := range m.IgnoreList {
		if i >= 0 && i < len(s.names) {
			s.names[i] = ""
		}
	}
	var row, file, line int
	for group := range strings.SplitSeq(m.Mappings, ";") {
		column := 0
		for segment := range strings.SplitSeq(group, ",") {
			fields, n := decodeSegment(segment)
			if column += fields[0]; n < 4 {
				continue
			}
			file, line = file+fields[1], line+fields[2]
			if row >= len(starts) || file < 0 || file >= len(s.names) || line < 0 || column < 0 {
				return false
			}
			if at := starts[row] + column; s.names[file] != "" {
				s.add(at, at+1, file, line+1)
			}
		}
		row++
	}
	slices.SortStableFunc(s.pieces, func(a, b piece) int { return cmp.Compare(a.start, b.start) })
	return true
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
