package yamltree

import (
	"slices"

	"github.com/goccy/go-yaml/token"
)

const (
	// The parser's time grows with the square of the depth. A chart's states, nested
	// to their limit, need less than this.
	maxDepth = 200
	// Its time also grows with the square of the keys in one map. These take two seconds.
	maxKeys = 20_000
)

// stringTag makes a number or a boolean text.
const stringTag = "!!str"

// Anything else that YAML takes for a tag is a password or JavaScript, such as !!user.
var scalarTags = []string{stringTag, "!!int", "!!float", "!!bool"}

// A level is a block of the file, with the number of keys that it has so far.
type level struct{ column, keys int }

// checkTokens refuses what the parser would misread, or take long over.
func checkTokens(tokens token.Tokens) error {
	flow := 0
	var levels []level
	for _, t := range tokens {
		switch t.Type {
		case token.TagType:
			if !slices.Contains(scalarTags, t.Value) {
				return errorf(t.Position.Line, "a value that starts with an exclamation mark must be in quotes")
			}
		case token.SequenceStartType, token.MappingStartType:
			flow++
		case token.SequenceEndType, token.MappingEndType:
			flow = max(0, flow-1)
		case token.SequenceEntryType, token.MappingKeyType, token.MappingValueType:
			if flow == 0 {
				levels = enter(levels, t)
			}
		}
		if flow+len(levels) > maxDepth {
			return errorf(t.Position.Line, "nested more than %d deep", maxDepth)
		}
		if len(levels) > 0 && levels[len(levels)-1].keys > maxKeys {
			return errorf(t.Position.Line, "more than %d keys in one place", maxKeys)
		}
	}
	return nil
}

// enter returns the blocks that are open at a key or a list's entry.
func enter(levels []level, t *token.Token) []level {
	next := level{column: t.Position.Column}
	if t.Type == token.MappingValueType && t.Prev != nil {
		next = level{t.Prev.Position.Column, 1}
	}
	for ; len(levels) > 0 && levels[len(levels)-1].column >= next.column; levels = levels[:len(levels)-1] {
		if closed := levels[len(levels)-1]; closed.column == next.column {
			next.keys += closed.keys
		}
	}
	return append(levels, next)
}
