// Package cachedir keeps Graphviz's compiled code out of the temporary folder,
// where another user could replace it.
//
// The library loads that code from os.TempDir while it initialises, and has no
// setting. Packages initialise in the order of their import paths once their
// imports have, so this one runs before the library's WebAssembly runtime, and
// points the temporary folder at the user's own cache until Restore.
package cachedir

import (
	"os"
	"path/filepath"
)

// saved holds the variables that name the temporary folder on Unix and on
// Windows. One that was not set is nil.
var saved = map[string]*string{"TMPDIR": nil, "TMP": nil}

func init() {
	dir := os.DevNull // nothing can be made in it, so nothing is cached
	if cache, err := os.UserCacheDir(); err == nil && os.MkdirAll(filepath.Join(cache, "rummage"), 0o700) == nil {
		dir = filepath.Join(cache, "rummage")
	}
	for name := range saved {
		if value, set := os.LookupEnv(name); set {
			saved[name] = &value
		}
		_ = os.Setenv(name, dir) // fails only for a malformed name
	}
}

// Restore puts the temporary folder back.
func Restore() {
	for name, value := range saved {
		if _ = os.Unsetenv(name); value != nil {
			_ = os.Setenv(name, *value)
		}
	}
}
