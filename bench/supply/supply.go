// Package supply downloads the packages that the benchmarks run, into a cache
// that all clones share.
package supply

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// Debian returns a folder with the files of the packages, which are unpacked and
// not installed, so that no web server comes with them.
func Debian(packages ...string) (string, error) {
	return cached(packages, func(dir string) error {
		script := `apt-get -qq download "$@" || { apt-get -qq update && apt-get -qq download "$@"; }
			for deb in *.deb; do dpkg -x "$deb" .; rm "$deb"; done`
		return Run(dir, "sh", append([]string{"-ec", script, "sh"}, packages...)...)
	})
}

// Npm returns the folder of a package, installed with its dependencies.
func Npm(name, version string) (string, error) {
	dir, err := cached([]string{filepath.Base(name), version}, func(dir string) error {
		return Run(dir, "npm", "install", "--prefix", ".", "--ignore-scripts", "--no-audit", "--no-fund", name+"@"+version)
	})
	return filepath.Join(dir, "node_modules", name), err
}

// Clone returns the top folder of the clone that holds the working directory.
func Clone() (string, error) {
	module, err := exec.Command("go", "env", "GOMOD").Output()
	if err != nil || !strings.HasSuffix(string(module), "go.mod\n") {
		return "", fmt.Errorf("cannot find go.mod: run this inside a clone of Rummage")
	}
	return filepath.Dir(string(module)), nil
}

// Run runs a program in dir. Its output is shown only in the error.
func Run(dir, program string, args ...string) error {
	cmd := exec.Command(program, args...)
	cmd.Dir = dir
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s failed: %w\n%s", program, err, output)
	}
	return nil
}

// cached fills a folder once for a key. The folder appears whole or not at all.
func cached(key []string, fill func(dir string) error) (string, error) {
	root, err := cacheRoot()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(root, fmt.Sprintf("%s-%.4x", key[0], sha256.Sum256([]byte(strings.Join(key, " ")))))
	if exists(dir) {
		return dir, nil
	}
	fmt.Fprintln(os.Stderr, "Downloading", strings.Join(key, " "))
	draft, err := os.MkdirTemp(root, "draft-")
	if err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(draft) }()
	if err := os.Chmod(draft, 0o755); err != nil {
		return "", err
	}
	if err := fill(draft); err != nil {
		return "", err
	}
	if err := os.Rename(draft, dir); err != nil && !exists(dir) {
		return "", err
	}
	return dir, nil
}

func cacheRoot() (string, error) {
	root, err := os.UserCacheDir()
	if os.Geteuid() == 0 {
		root, err = "/var/cache", nil // The apps run as nobody, who cannot read root's home.
	}
	if err != nil {
		return "", err
	}
	root = filepath.Join(root, "rummage-bench")
	return root, os.MkdirAll(root, 0o755)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
