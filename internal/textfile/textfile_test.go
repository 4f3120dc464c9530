package textfile

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestRead(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	for _, saved := range []string{"é", "\xef\xbb\xbfé", "\xff\xfe\xe9\x00", "\xfe\xff\x00\xe9"} {
		if err := os.WriteFile(path, []byte(saved), 0o600); err != nil {
			t.Fatal(err)
		}
		if got, err := Read(path, 2); string(got) != "é" || err != nil {
			t.Errorf("Read(%q) = %q, %v", saved, got, err)
		}
		if _, err := Read(path, 1); err == nil || !strings.Contains(err.Error(), "limit") {
			t.Errorf("Read(%q) past the limit: %v", saved, err)
		}
	}
}
