// Package outdir gives a run its folder, and never one that holds another run.
package outdir

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/rummage-test/rummage/internal/coverage"
	"github.com/rummage-test/rummage/internal/hint"
	"github.com/rummage-test/rummage/internal/report"
	"github.com/rummage-test/rummage/internal/store"
	"github.com/rummage-test/rummage/internal/textfile"
)

const (
	// Parent holds the folders of runs that were given none.
	Parent = "rummage-out"
	// StoreFile is the run's store, unless that is elsewhere.
	StoreFile = "run.db"
	// marker is made first and exclusively, so of two runs only one gets a folder.
	// It then names the run.
	marker = ".rummage"
)

// written are the names that a run writes, or would write over.
var written = []string{marker, StoreFile, report.SummaryFile, "findings", "junit.xml", "findings.sarif", report.PageFile, coverage.SeriesFile}

// A Dir is a run's folder.
type Dir struct {
	Path string
	// made lists what Create made, innermost first.
	made []string
}

// Create takes the folder at path for a new run, or a new folder in Parent.
func Create(path string) (*Dir, error) {
	if path != "" {
		return take(path)
	}
	stamp := filepath.Join(Parent, time.Now().Format("20060102-150405"))
	for n, path := 2, stamp; ; n, path = n+1, fmt.Sprintf("%s-%d", stamp, n) {
		if d, err := take(path); !errors.Is(err, errOccupied) {
			return d, err
		}
	}
}

var errOccupied = errors.New("already holds a run")

func take(path string) (*Dir, error) {
	occupied := func(name string) error {
		return hint.Add(fmt.Errorf("%s %w (it has %s)", path, errOccupied, name), "Pass --resume to continue that run, or choose another --out.")
	}
	for _, name := range written[1:] {
		if _, err := os.Lstat(filepath.Join(path, name)); err == nil {
			return nil, occupied(name)
		}
	}
	d := &Dir{Path: path}
	for dir := filepath.Clean(path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Lstat(dir); err == nil {
			break
		}
		d.made = append(d.made, dir)
	}
	if err := os.MkdirAll(path, 0o777); err != nil {
		return nil, Unwritable(path, err)
	}
	file, err := os.OpenFile(filepath.Join(path, marker), os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return nil, occupied(marker)
	} else if err != nil {
		return nil, Unwritable(path, err)
	}
	var files []string
	for _, name := range []string{StoreFile, StoreFile + "-wal", StoreFile + "-shm", marker} {
		files = append(files, filepath.Join(path, name))
	}
	d.made = append(files, d.made...)
	return d, file.Close()
}

// Unwritable explains an error from writing in a folder.
func Unwritable(path string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return hint.Add(fmt.Errorf("cannot write to %s: %w", path, err), "Choose a folder that you can write to with --out.")
}

// Find returns the folder of an earlier run: the one at path, or the one in Parent that was last begun or resumed.
func Find(path string) (*Dir, error) {
	if path != "" {
		if _, err := os.Stat(filepath.Join(path, StoreFile)); err == nil {
			return &Dir{Path: path}, nil
		}
		if _, err := os.Stat(filepath.Join(path, marker)); err == nil {
			return nil, hint.Add(fmt.Errorf("the run in %s has no %s", path, StoreFile), "If it used a shared store, pass its --store and --run.")
		}
		return nil, hint.Add(fmt.Errorf("%s holds no run", path), "Name a folder that `rummage explore` wrote; it has a %s.", StoreFile)
	}
	stores, _ := filepath.Glob(filepath.Join(Parent, "*", StoreFile)) // The pattern is well formed.
	var latest time.Time
	for _, file := range stores {
		// The store's own time will not do: reading a killed run's store writes its log into it.
		var began time.Time
		if info, err := os.Stat(filepath.Join(filepath.Dir(file), marker)); err == nil {
			began = info.ModTime()
		}
		if !began.Before(latest) {
			path, latest = filepath.Dir(file), began
		}
	}
	if path == "" {
		return nil, hint.Add(fmt.Errorf("there is no run in %s", Parent), "Name the run's folder, or start a run with `rummage explore URL`.")
	}
	return &Dir{Path: path}, nil
}

// Store is the path of the folder's own store.
func (d *Dir) Store() string {
	path := filepath.Join(d.Path, StoreFile)
	if !filepath.IsAbs(path) && (strings.Contains(path, ":") || path != strings.TrimSpace(path)) {
		return "." + string(filepath.Separator) + path // It must not read as a URL, or lose a space at its start.
	}
	return path
}

// Abandon removes what Create made, for a run that never began.
func (d *Dir) Abandon() {
	for _, path := range d.made {
		_ = os.Remove(path) // A folder that another run uses by now is not empty, and stays.
	}
}

// Existing returns the folder at path if a run has taken it, or else nil.
func Existing(path string) *Dir {
	if _, err := os.Stat(filepath.Join(path, marker)); path == "" || err != nil {
		return nil
	}
	return &Dir{Path: path}
}

// A marker holds a line with a run's name and a path.
const maxMarker = 1 << 16

// signature names a run, without the store's password. A store inside the folder
// is named from there, so that the folder can be moved.
func (d *Dir) signature(st *store.Store) string {
	location := st.String()
	if !strings.HasPrefix(location, "postgres://") {
		folder, _ := filepath.Abs(d.Path)
		location, _ = filepath.Abs(location)
		if inside, err := filepath.Rel(folder, location); err == nil && filepath.IsLocal(inside) {
			location = inside
		}
	}
	return fmt.Sprintf("format 1: run %q in %q\n", st.Run(), location)
}

// Mark records which run the folder belongs to.
func (d *Dir) Mark(st *store.Store) error {
	if err := os.WriteFile(filepath.Join(d.Path, marker), []byte(d.signature(st)), 0o666); err != nil {
		return Unwritable(d.Path, err)
	}
	return nil
}

// Check refuses a folder that is not marked as the run's.
func (d *Dir) Check(st *store.Store) error {
	marked, err := textfile.Read(filepath.Join(d.Path, marker), maxMarker)
	if err != nil || string(marked) == d.signature(st) {
		return err
	}
	return hint.Add(fmt.Errorf("%s is not the folder of the run %q in %s", d.Path, st.Run(), st),
		"Choose another --out, or pass the --store and --run that %s names.", filepath.Join(d.Path, marker))
}
