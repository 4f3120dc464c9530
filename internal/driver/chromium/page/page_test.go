package page

import (
	"io/fs"
	"regexp"
	"testing"
)

func TestModulesShareOneScope(t *testing.T) {
	if all, _ := fs.Glob(files, "*.js"); len(all) != len(order) {
		t.Errorf("the files are %v, but the order has %v", all, order)
	}
	seen := map[string]bool{}
	for _, m := range regexp.MustCompile(`(?m)^(?:async function|function|const|let) (\w+)`).FindAllStringSubmatch(joined(), -1) {
		if seen[m[1]] {
			t.Errorf("%s is declared twice", m[1])
		}
		seen[m[1]] = true
	}
}
