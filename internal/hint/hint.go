// Package hint attaches a remedy to an error.
package hint

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Add returns an error that reads as err, then the remedy on a line of its own.
// It returns nil if err is nil.
func Add(err error, remedy string, args ...any) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w\n%s", err, fmt.Sprintf(remedy, args...))
}

// Closest returns the known word of which word looks like a misspelling, or "".
func Closest(word string, known []string) string {
	// Two edits cover a swapped pair of letters; long words get one more.
	best, limit := "", min(2+len(word)/10, 3, len(word)-1)
	for _, candidate := range known {
		if edits := levenshtein.ComputeDistance(strings.ToLower(word), candidate); edits <= limit {
			best, limit = candidate, edits-1
		}
	}
	return best
}
