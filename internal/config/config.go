// Package config reads rummage.yaml into a yaml-tagged struct. Every mistake is
// reported with its line and a remedy.
//
// A field tagged config:"path" is taken relative to the file's folder. A struct
// with a method Validate() error is checked as soon as it is filled.
package config

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"reflect"
	"strings"

	"github.com/rummage-test/rummage/internal/hint"
	"github.com/rummage-test/rummage/internal/textfile"
	"github.com/rummage-test/rummage/internal/yamltree"
)

// Name is the file that commands read when no other is named.
const Name = "rummage.yaml"

// MaxBytes is the size that a file may have. A config with a thousand rules has about 100 KB.
const MaxBytes = 256 << 10

// A File is what is known about a loaded file beyond its settings.
type File struct {
	Path string
	// Secrets holds the environment variables that the file used and whose names
	// say that they are secret.
	Secrets map[string]string
	lines   map[string]int
}

// Invalid is a setting with a wrong value. Key is its dotted path.
type Invalid struct {
	Key string
	Err error
}

func (e *Invalid) Error() string { return e.Key + ": " + e.Err.Error() }

// Unwrap returns what is wrong with the value.
func (e *Invalid) Unwrap() error { return e.Err }

// Load sets the fields of the struct that into points to for which the file has
// a key, and leaves the others alone.
func Load(path string, lookupEnv func(string) (string, bool), into any) (*File, error) {
	text, err := textfile.Read(path, MaxBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, hint.Add(fmt.Errorf("there is no config file %s", path), "`rummage init URL` writes one.")
	} else if err != nil {
		return nil, fmt.Errorf("cannot read the config: %w", err)
	}
	f := &File{Path: path, Secrets: map[string]string{}, lines: map[string]int{}}
	root, err := yamltree.Parse(text)
	if err == nil {
		d := &decoder{file: f, dir: filepath.Dir(path), lookupEnv: lookupEnv}
		err = d.decode(root, reflect.ValueOf(into).Elem(), place{})
	}
	if mistake, ok := errors.AsType[*yamltree.Error](err); ok {
		return f, f.errorAt(mistake.Line, mistake.Err)
	} else if err != nil {
		return f, fmt.Errorf("%s: %w", path, err)
	}
	return f, nil
}

// Locate puts the file and line in front of an Invalid error whose key, or a key
// around it, the file set.
func (f *File) Locate(err error) error {
	invalid, ok := errors.AsType[*Invalid](err)
	if !ok || f == nil {
		return err
	}
	for key := invalid.Key; key != ""; key = key[:max(0, strings.LastIndexAny(key, ".["))] {
		if line := f.lines[key]; line > 0 {
			return f.errorAt(line, err)
		}
	}
	return err
}

func (f *File) errorAt(line int, err error) error {
	return fmt.Errorf("%s:%d: %w", f.Path, line, err)
}
