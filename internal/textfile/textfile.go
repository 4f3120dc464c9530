// Package textfile reads the files that people write, and writes those that they read.
package textfile

import (
	"fmt"
	"io"
	"os"
	"path/filepath"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Read returns a file's content without a byte order mark, and as UTF-8 if the
// mark said UTF-16. It refuses a file of more than limit bytes.
func Read(path string, limit int64) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(f, unicode.BOMOverride(transform.Nop)), limit+1))
	if err != nil {
		return nil, err
	}
	if int64(len(text)) > limit {
		size := fmt.Sprint(limit>>10, " KB")
		if limit >= 1<<20 {
			size = fmt.Sprint(limit>>20, " MB")
		}
		return nil, fmt.Errorf("%s is larger than the limit of %s", path, size)
	}
	return text, nil
}

// Write replaces a file, which no reader ever sees half written, and makes its folder.
func Write(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	draft := path + ".new"
	err := os.WriteFile(draft, data, 0o644)
	if err == nil {
		err = os.Rename(draft, path)
	}
	if err != nil {
		_ = os.Remove(draft) // It may never have been made.
	}
	return err
}
