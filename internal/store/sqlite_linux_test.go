package store_test

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/rummage-test/rummage/internal/store"
)

// obeyPermissions has the files of the calling goroutine opened as by an ordinary user.
func obeyPermissions(t *testing.T, dir string) {
	check(t, os.Chmod(filepath.Dir(dir), 0o755))
	if os.Geteuid() == 0 {
		const nobody = 65534
		runtime.LockOSThread()
		check(t, unix.Setfsuid(nobody))
		t.Cleanup(func() {
			check(t, unix.Setfsuid(0))
			runtime.UnlockOSThread()
		})
	}
}

func TestAStoreThatCannotBeWrittenToIsReadAndLeftAsItWas(t *testing.T) {
	for name, modes := range map[string][2]os.FileMode{"folder": {0o555, 0o666}, "file": {0o777, 0o444}, "both": {0o555, 0o444}} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			path := filepath.Join(dir, "run.db")
			st := open(t, path)
			st.Append(step(0, 0))
			check(t, st.Close())
			check(t, os.Chmod(path, modes[1]))
			check(t, os.Chmod(dir, modes[0]))
			t.Cleanup(func() { check(t, os.Chmod(dir, 0o755)) })
			obeyPermissions(t, dir)
			read := must(store.OpenReadOnly(t.Context(), path, ""))
			wantSteps(t, drain(t, read.Follow()), 1, 1)
			check(t, read.Close())
			if files := must(os.ReadDir(dir)); len(files) > 1 {
				t.Errorf("left behind: %v", files)
			}
			_, err := store.Open(t.Context(), path, "run")
			wantError(t, err, "Check that you may write")
		})
	}
}

func TestWhatIsStillInTheWALIsReadThroughALink(t *testing.T) {
	dir := t.TempDir()
	path, link := filepath.Join(dir, "run.db"), filepath.Join(dir, "link.db")
	st := open(t, path)
	st.Append(step(0, 0))
	check(t, st.Flush(t.Context()))
	check(t, os.Symlink(path, link))
	check(t, os.Chmod(path, 0o444))
	check(t, os.Chmod(dir, 0o755))
	obeyPermissions(t, dir)
	read := must(store.OpenReadOnly(t.Context(), link, ""))
	wantSteps(t, drain(t, read.Follow()), 1, 1)
	check(t, read.Close())
}

func TestTheLongestPathIsTakenAndALongerOneExplained(t *testing.T) {
	dir := filepath.Join(t.TempDir(), strings.Repeat("d", 200), strings.Repeat("e", 150))
	longest := filepath.Join(dir, strings.Repeat("f", 504-len(dir)-1))
	check(t, open(t, longest).Close())
	_, err := store.Open(t.Context(), longest+"f", "run")
	wantError(t, err, "has 505 bytes", "at most 504")
}

func TestAStoreWithoutATableIsCalledDamaged(t *testing.T) {
	path := filepath.Join(t.TempDir(), "run.db")
	check(t, open(t, path).Exec("DROP TABLE rummage_pace"))
	_, err := store.Open(t.Context(), path, "run")
	wantError(t, err, "is damaged")
}
