package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/rummage-test/rummage/internal/hint"
)

// writeFile writes a file that a command was asked for, and makes its folder. It
// writes in place, since the path may be a link or a device.
func writeFile(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o666)
}

// save writes a file, and says so.
func (e *Env) save(path string, data []byte) error {
	if err := writeFile(path, data); err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	e.say("Wrote %s", path)
	return nil
}

// createFile writes a file that must not exist yet.
func createFile(path string, data []byte) error {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o666)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Close())
}

// createEditable writes a file that people go on to edit, and so never replaces one.
func createEditable(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	err := createFile(path, data)
	if errors.Is(err, os.ErrExist) {
		return hint.Add(fmt.Errorf("%s exists already", path), "Remove it, or name another file.")
	}
	return err
}

// stem returns a file's name without its folder and its extension.
func stem(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }
