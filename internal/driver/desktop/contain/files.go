package contain

import (
	"archive/zip"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rummage-test/rummage/internal/hint"
)

var (
	pathListFlags = []string{"-cp", "-classpath", "--class-path", "-p", "--module-path"}
	scriptKinds   = []string{".py", ".rb", ".js", ".pl", ".sh", ".tcl", ".lua"}
	// sharedFolders of a home hold much besides the app.
	sharedFolders = []string{"Desktop", "Documents", "Downloads", ".local", ".config", ".cache"}
)

// Resolve returns a command that works from any folder, with the paths in it taken
// from dir, and the files and folders that make up the app.
func Resolve(command []string, dir string) (resolved, own []string, err error) {
	if len(command) == 0 {
		return nil, nil, errors.New("the command is empty")
	}
	if dir, err = filepath.Abs(dir); err != nil {
		return nil, nil, err
	}
	program := command[0]
	if strings.Contains(program, "/") {
		program = absolute(program, dir)
	}
	if program, err = exec.LookPath(program); err != nil {
		return nil, nil, hint.Add(fmt.Errorf("cannot run %s: %w", command[0], errors.Unwrap(err)), "Give the program's path, or a name that is on PATH.")
	}
	resolved, own = []string{program}, []string{withFolder(program)}
	if target, err := filepath.EvalSymlinks(program); err == nil {
		own = append(own, withFolder(target))
	}
	for i, arg := range command[1:] {
		paths := []string{arg}
		listed := slices.Contains(pathListFlags, command[i])
		if listed {
			paths = filepath.SplitList(arg)
		}
		for j, path := range paths {
			file := absolute(strings.TrimSuffix(path, "*"), dir)
			// A bare word is more likely an option's value than a file of that name.
			if _, err := os.Stat(file); err == nil && (listed || strings.ContainsAny(path, "./")) {
				paths[j], own = absolute(path, dir), append(own, belongings(file)...)
			}
		}
		resolved = append(resolved, strings.Join(paths, ":"))
	}
	own = slices.DeleteFunc(own, func(path string) bool { return inSystem(path) || isShared(path) })
	slices.Sort(own)
	return resolved, slices.Compact(own), nil
}

func absolute(path, dir string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// belongings returns a file with what it needs to run.
func belongings(file string) []string {
	switch kind := strings.ToLower(filepath.Ext(file)); {
	case kind == ".jar":
		return append(ManifestPaths(file), file)
	case slices.Contains(scriptKinds, kind):
		return []string{withFolder(file)}
	}
	return []string{file}
}

// withFolder returns the folder in which a program is installed, or only the
// program where that folder is not its own.
func withFolder(program string) string {
	folder := filepath.Dir(program)
	if filepath.Base(folder) == "bin" {
		folder = filepath.Dir(folder)
	}
	if isShared(folder) {
		return program
	}
	return folder
}

// isShared reports whether a folder is the user's home, holds it, or collects all sorts of files.
func isShared(folder string) bool {
	home, _ := os.UserHomeDir() // Without a home there is none to hide.
	home = filepath.Clean(home)
	for _, top := range []string{"/proc", "/dev", "/run", "/sys"} {
		if Inside(folder, top) {
			return true
		}
	}
	return Inside(home, folder) || Inside(os.TempDir(), folder) || slices.Contains([]string{"/tmp", "/var", "/var/tmp", "/home"}, folder) ||
		filepath.Dir(folder) == home && slices.Contains(sharedFolders, filepath.Base(folder))
}

func inSystem(path string) bool {
	return slices.ContainsFunc(system, func(folder string) bool { return Inside(path, folder) })
}

// Inside reports whether a path is a folder or lies in it.
func Inside(path, folder string) bool {
	relative, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(relative)
}

// ManifestPaths returns what a jar names as its class path, as far as that exists.
func ManifestPaths(jar string) []string {
	archive, err := zip.OpenReader(jar)
	if err != nil {
		return nil // Java says what is wrong with it.
	}
	defer func() { _ = archive.Close() }()
	manifest, _ := fs.ReadFile(archive, "META-INF/MANIFEST.MF")
	unfolded := strings.ReplaceAll(strings.ReplaceAll(string(manifest), "\r", ""), "\n ", "")
	_, list, _ := strings.Cut("\n"+unfolded, "\nClass-Path:")
	list, _, _ = strings.Cut(list, "\n")
	var paths []string
	for entry := range strings.FieldsSeq(list) {
		if u, err := url.Parse(entry); err == nil && u.Path != "" {
			path := absolute(u.Path, filepath.Dir(jar))
			if _, err := os.Stat(path); err == nil {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

// ClassPaths returns the jar or the class path that a Java command names.
func ClassPaths(command []string) []string {
	var paths []string
	for i := 1; i < len(command); i++ {
		if command[i-1] == "-jar" {
			return []string{command[i]}
		}
		if !slices.Contains(pathListFlags, command[i-1]) {
			continue
		}
		for _, path := range filepath.SplitList(command[i]) {
			paths = append(paths, strings.TrimSuffix(path, "*"))
		}
	}
	return paths
}
