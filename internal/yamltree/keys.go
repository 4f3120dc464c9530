package yamltree

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rummage-test/rummage/internal/hint"
)

var separators = strings.NewReplacer("-", "", "_", "")

// Keys returns the key of known that each of a map's entries has, however it is
// spelled: read-only, read_only or readOnly. A mistake is an *Error.
func Keys[T any](n *Node, known map[string]T) ([]string, error) {
	keys := make([]string, len(n.Items))
	for i, item := range n.Items {
		key, err := findKey(item.Key, known)
		if err != nil {
			return nil, &Error{item.Line, err}
		}
		if earlier := slices.Index(keys[:i], key); earlier >= 0 {
			return nil, errorf(item.Line, "%q and %q are the same key\nRemove one.", n.Items[earlier].Key, item.Key)
		}
		keys[i] = key
	}
	return keys, nil
}

func findKey[T any](written string, known map[string]T) (string, error) {
	if _, ok := known[written]; ok {
		return written, nil
	}
	keys := slices.Sorted(maps.Keys(known))
	for _, key := range keys {
		if strings.EqualFold(separators.Replace(key), separators.Replace(written)) {
			return key, nil
		}
	}
	err := fmt.Errorf("unknown key %.60q", written)
	if meant := hint.Closest(written, keys); meant != "" {
		return "", hint.Add(err, "Did you mean %q?", meant)
	}
	return "", hint.Add(err, "The keys here are %s.", strings.Join(keys, ", "))
}
