package store

import (
	"bytes"
	"context"
	"fmt"
	"slices"
)

const (
	// Packs fetched by one query: enough to hide the round trip, and at most 32 MB
	// once unpacked.
	packsPerRead = 32
	// Keys looked up by one query, which bounds the packs that it holds at once.
	keysPerRead = 256
)

// A Reader follows the log. Every reader of a run, in any process, sees the same
// records in the same order. One goroutine uses it at a time.
type Reader struct {
	store *Store
	kinds []string
	seq   int64
}

// Follow returns a reader of the given kinds of record, or of all if none is
// given, from the start of the log.
func (s *Store) Follow(kinds ...string) *Reader {
	return &Reader{store: s, kinds: kinds}
}

// Next returns a bounded number of the committed records that it has not yet
// returned, this process's own included, or none if it has caught up. The bodies
// share large arrays, so copy the few that are kept for long.
func (r *Reader) Next(ctx context.Context) ([]Record, error) {
	for {
		packs, last, err := r.fetch(ctx)
		if err != nil || len(packs) == 0 {
			return nil, err
		}
		records, err := r.decode(ctx, packs)
		if err != nil {
			return nil, err
		}
		r.seq = last
		if len(records) > 0 {
			return records, nil
		}
	}
}

func (r *Reader) fetch(ctx context.Context) (packs [][]byte, last int64, err error) {
	s := r.store
	err = s.read(ctx, func(ctx context.Context) error {
		packs = nil
		var data []byte
		return s.each(ctx, s.reads, `SELECT seq, data FROM rummage_packs WHERE run = $1 AND seq > $2 ORDER BY seq LIMIT $3`,
			[]any{s.run, r.seq, packsPerRead}, []any{&last, &data}, func() { packs = append(packs, data) })
	})
	return packs, last, err
}

func (r *Reader) decode(ctx context.Context, packs [][]byte) (records []Record, err error) {
	for i, data := range packs {
		// The packs of one stretch of a log hold about as many records each.
		if i == 1 {
			records = slices.Grow(records, len(records)*len(packs))
		}
		err := r.store.unpack(ctx, data, func(kind, key, body []byte) {
			if len(r.kinds) == 0 {
				records = append(records, Record{Kind: string(kind), Key: string(key), Body: body})
			} else if i := slices.Index(r.kinds, string(kind)); i >= 0 {
				records = append(records, Record{Kind: r.kinds[i], Key: string(key), Body: body})
			}
		})
		if err != nil {
			return nil, err
		}
	}
	return records, nil
}

// Blob returns the data under a key, or an error that wraps ErrNotFound.
func (s *Store) Blob(ctx context.Context, key string) ([]byte, error) {
	blobs, err := s.Blobs(ctx, []string{key})
	if err != nil {
		return nil, err
	}
	data, ok := blobs[key]
	if !ok {
		return nil, fmt.Errorf("%q is %w", key, ErrNotFound)
	}
	return data, nil
}

// Blobs returns the data under those of the keys that exist, including what this
// process has only queued. It is much faster than a call of Blob for each.
func (s *Store) Blobs(ctx context.Context, keys []string) (map[string][]byte, error) {
	blobs, err := s.lookUp(ctx, blobKind, keys)
	if err != nil {
		return nil, err
	}
	missing := slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return blobs[key] != nil })
	if len(missing) == 0 {
		return blobs, nil
	}
	if err := s.Flush(ctx); err != nil {
		return nil, err
	}
	late, err := s.lookUp(ctx, blobKind, missing)
	for key, data := range late {
		blobs[key] = data
	}
	return blobs, err
}

// lookUp returns the committed bodies of one kind by their keys.
func (s *Store) lookUp(ctx context.Context, kind string, keys []string) (map[string][]byte, error) {
	wanted := make(map[string]bool, len(keys))
	for _, key := range keys {
		wanted[key] = true
	}
	bodies := make(map[string][]byte, len(keys))
	keep := func(itsKind, key, body []byte) {
		if string(itsKind) == kind && wanted[string(key)] {
			delete(wanted, string(key))
			bodies[string(key)] = bytes.Clone(body)
		}
	}
	for some := range slices.Chunk(keys, keysPerRead) {
		var names []string
		for _, key := range some {
			if wanted[key] { // or else it came in an earlier key's pack
				names = append(names, nameOf(kind, key))
			}
		}
		packs, err := s.packsOf(ctx, names)
		if err != nil {
			return nil, err
		}
		for _, data := range packs {
			if err := s.unpack(ctx, data, keep); err != nil {
				return nil, err
			}
		}
	}
	return bodies, nil
}

func (s *Store) packsOf(ctx context.Context, names []string) (packs [][]byte, err error) {
	err = s.read(ctx, func(ctx context.Context) (err error) {
		// Each name is its own subquery, so that no planner prefers to scan the run.
		packs, err = column[[]byte](ctx, s.database, s.reads, `SELECT data FROM rummage_packs WHERE id IN
			(SELECT (SELECT pack FROM rummage_names WHERE run = $1 AND name = value) FROM {list})`, s.run, list(names))
		return err
	})
	return packs, err
}
