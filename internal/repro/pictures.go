package repro

import (
	"context"
	"sync"

	"github.com/rummage-test/rummage/ui"
)

// snap adds a picture to the replay's, which is finished while the replay goes on.
// A finding stands without it.
func (r *replay) snap(ctx context.Context, outline *ui.Target) {
	if !r.manner.pictures {
		return
	}
	picture := func() ([]byte, error) { return nil, nil }
	if !r.ended() {
		if taken, err := r.driver.Screenshot(ctx, outline); err == nil {
			picture = sync.OnceValues(taken)
			go func() { _, _ = picture() }()
		}
	}
	r.Result.pictures = append(r.Result.pictures, picture)
}

// finish waits for pictures. It returns nil only for nil, and one that failed is nil.
func finish(pictures []ui.Picture) [][]byte {
	if pictures == nil {
		return nil
	}
	finished := make([][]byte, len(pictures))
	for i, picture := range pictures {
		if jpeg, err := picture(); err == nil {
			finished[i] = jpeg
		}
	}
	return finished
}
