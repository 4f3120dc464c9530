package outdir

import (
	"errors"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"
)

func TestNoTwoRunsShareAFolder(t *testing.T) {
	t.Chdir(t.TempDir())
	var taken sync.Map
	var wg sync.WaitGroup
	for range 8 {
		wg.Go(func() {
			d, err := Create("")
			if err != nil {
				t.Error(err)
			} else if _, twice := taken.LoadOrStore(d.Path, true); twice {
				t.Errorf("%s was given out twice", d.Path)
			} else if _, err := Create(d.Path); !errors.Is(err, errOccupied) {
				t.Errorf("taking %s again: %v", d.Path, err)
			}
		})
	}
	wg.Wait()
}

func TestReadingAnOldRunDoesNotMakeItTheLatest(t *testing.T) {
	t.Chdir(t.TempDir())
	for i, file := range []string{"b/" + marker, "a/" + marker, "a/" + StoreFile, "b/" + StoreFile} {
		path, at := filepath.Join(Parent, file), time.Unix(int64(1000+i), 0)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, nil, 0o666), os.Chtimes(path, at, at)); err != nil {
			t.Fatal(err)
		}
	}
	if dir, err := Find(""); err != nil || dir.Path != filepath.Join(Parent, "a") {
		t.Errorf("found %+v, %v", dir, err)
	}
}

func TestAbandonRemovesOnlyWhatCreateMade(t *testing.T) {
	parent := t.TempDir()
	if err := os.WriteFile(filepath.Join(parent, "notes"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	for _, path := range []string{parent, filepath.Join(parent, "a", "b")} {
		d, err := Create(path)
		if err != nil {
			t.Fatal(err)
		}
		d.Abandon()
		if left, _ := os.ReadDir(parent); len(left) != 1 || left[0].Name() != "notes" {
			t.Errorf("abandoning %s left %v", path, left)
		}
	}
}
