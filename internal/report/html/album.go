package html

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/rummage-test/rummage/internal/identity"
	"github.com/rummage-test/rummage/internal/store"
)

const (
	// PicturesFolder holds the screenshots that the page has no room for.
	PicturesFolder = "pictures"
	// maxEmbedded holds some 300 screenshots, in a page that opens at once and can still be mailed.
	maxEmbedded = 12 << 20
	// picturesAtOnce bounds the memory that they take.
	picturesAtOnce = 200
)

// An album lists the screenshots that a page shows, the most needed first.
type album struct {
	names []string
	// keys gives the store's key for each name.
	keys map[string]string
	// embedded holds the first pictures, in the order of their names.
	embedded [][]byte
}

// add returns the name under which the page finds the picture with a key, or "" for no key.
func (a *album) add(key string) string {
	if key == "" {
		return ""
	}
	name := identity.Hash([]string{key})
	if a.keys == nil {
		a.keys = map[string]string{}
	}
	if a.keys[name] == "" {
		a.keys[name], a.names = key, append(a.names, name)
	}
	return name
}

// collect reads the pictures that the page has room for, and puts the others into dir.
func (a *album) collect(ctx context.Context, st *store.Store, dir string) error {
	room, folder := maxEmbedded, filepath.Join(dir, PicturesFolder)
	for names := range slices.Chunk(a.names, picturesAtOnce) {
		keys := make([]string, len(names))
		for i, name := range names {
			keys[i] = a.keys[name]
		}
		pictures, err := st.Blobs(ctx, keys)
		if err != nil {
			return err
		}
		for i, name := range names {
			picture := pictures[keys[i]]
			if room -= len(picture); room >= 0 {
				a.embedded = append(a.embedded, picture)
			} else if err := os.MkdirAll(folder, 0o755); err != nil {
				return err
			} else if err := os.WriteFile(filepath.Join(folder, name+".jpg"), picture, 0o644); err != nil {
				return err
			}
		}
	}
	return nil
}
