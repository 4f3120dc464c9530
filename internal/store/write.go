package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/klauspost/compress/zstd"
)

const (
	// Writes gather this long before a commit. It bounds what a kill -9 loses, and
	// how stale the other processes' models are.
	commitEvery = 100 * time.Millisecond
	// This holds all that 100 steps a second produce while the store's patience lasts.
	queueBytes = 64 << 20
	// blobKind sets blobs apart from records, whose kinds are words.
	blobKind = "~"
)

// A Record is one entry of the log. Of those with one Kind and Key, only the
// first is kept.
type Record struct {
	Kind, Key string
	// Body must not be changed once the store has it.
	Body []byte
	// Lease, if set, is the key of a claim that ends in the transaction that writes
	// the record. It is not stored.
	Lease string
}

// size is roughly the memory that a queued record takes.
func (r Record) size() int { return len(r.Kind) + len(r.Key) + len(r.Body) + 128 }

// An entry is a record or blob to write, a lease to end, or both.
type entry struct {
	record *Record
	ends   *lease
}

func (e entry) size() int {
	if e.record == nil {
		return Record{}.size()
	}
	return e.record.size()
}

// The queue holds entries until they are committed.
type queue struct {
	mu        sync.Mutex
	changed   signal
	entries   []entry
	bytes     int
	committed int64 // entries so far
	awaited   int64 // how many of them Flush wants committed
	// moved is when the queue last had a commit, or stopped being empty.
	moved time.Time
}

// Append queues records for the log, and they are committed in order within a
// moment. It waits only while the queue is full. A failure shows in Flush and Err.
func (s *Store) Append(records ...Record) {
	entries := make([]entry, len(records))
	for i, r := range records {
		entries[i].record = &r
		if r.Lease != "" {
			entries[i].ends = s.leases.forget(nameOf(targetLease, r.Lease))
		}
	}
	s.enqueue(entries...)
}

// PutBlob queues data that is read by its key and not as part of the log. It is
// committed no later than the records appended after it. The first write of a key
// wins, and data must not be changed afterwards.
func (s *Store) PutBlob(key string, data []byte) {
	s.enqueue(entry{record: &Record{Kind: blobKind, Key: key, Body: data}})
}

func (s *Store) enqueue(entries ...entry) {
	if s.readOnly {
		s.end(ErrReadOnly)
		return
	}
	size := 0
	for _, e := range entries {
		if e.size() > MaxBody {
			s.end(fmt.Errorf("cannot store %q: it has %d bytes, and the limit is %d", e.record.Key, len(e.record.Body), MaxBody))
		}
		size += e.size()
	}
	q := &s.queue
	_ = s.await(s.life, &q.mu, &q.changed, func() bool { // an error is in Err
		if s.Err() != nil || q.bytes >= queueBytes {
			return false
		}
		if len(q.entries) == 0 {
			q.moved = time.Now()
		}
		q.entries = append(q.entries, entries...)
		q.bytes += size
		q.changed.raise()
		return true
	})
}

// Flush waits until all that was queued before the call is committed.
func (s *Store) Flush(ctx context.Context) error {
	if err := s.Err(); err != nil {
		return err
	}
	q := &s.queue
	q.mu.Lock()
	goal := q.committed + int64(len(q.entries))
	q.awaited = goal
	q.changed.raise()
	q.mu.Unlock()
	err := s.await(ctx, &q.mu, &q.changed, func() bool { return q.committed >= goal })
	if errors.Is(err, context.DeadlineExceeded) {
		_, remedy := s.diagnose(err)
		return fmt.Errorf("the store %s has not taken the last writes: %w\n%s", s, err, remedy)
	}
	return err
}

// Decide commits a record now unless one with its kind and key exists, and returns
// whichever was first. Every process gets the same answer.
func (s *Store) Decide(ctx context.Context, record Record) (Record, error) {
	if s.readOnly {
		return Record{}, ErrReadOnly
	}
	s.Append(record)
	if err := s.Flush(ctx); err != nil {
		return Record{}, err
	}
	bodies, err := s.lookUp(ctx, record.Kind, []string{record.Key})
	if err != nil {
		return Record{}, err
	}
	return Record{Kind: record.Kind, Key: record.Key, Body: bodies[record.Key]}, nil
}

// writeQueue commits the queue, batch by batch, until the store ends.
func (s *Store) writeQueue() {
	q := &s.queue
	for s.await(s.life, &q.mu, &q.changed, func() bool { return len(q.entries) > 0 }) == nil {
		gather, cancel := context.WithTimeout(s.life, commitEvery)
		_ = s.await(gather, &q.mu, &q.changed, func() bool { return q.awaited > q.committed || q.bytes >= packBytes })
		cancel()
		batch, size := q.peek()
		if s.write(s.life, func(ctx context.Context) error { return s.commit(ctx, batch) }) != nil {
			return
		}
		due := s.packer.remember(batch)
		if q.drop(len(batch), size); due && s.renewDictionary() != nil {
			return
		}
	}
}

// endIfStalled gives the store up once the queue has not moved for closePatience.
// That includes the time before Close, which always allows one round of tries.
func (s *Store) endIfStalled() {
	q := &s.queue
	for s.sleep(s.life, 2*longestPause) == nil {
		q.mu.Lock()
		stalled := len(q.entries) > 0 && time.Since(q.moved) > closePatience
		q.mu.Unlock()
		if stalled {
			s.end(s.explain("lost", errors.New("it did not take the last writes")))
		}
	}
}

// peek returns as many of the oldest entries as fill a pack.
func (q *queue) peek() (batch []entry, size int) {
	q.mu.Lock()
	defer q.mu.Unlock()
	n := 0
	for ; n < len(q.entries) && size < packBytes; n++ {
		size += q.entries[n].size()
	}
	return q.entries[:n:n], size
}

func (q *queue) drop(n, size int) {
	q.mu.Lock()
	defer q.mu.Unlock()
	clear(q.entries[:n])
	q.entries = q.entries[n:]
	q.bytes -= size
	q.moved = time.Now()
	q.committed += int64(n)
	q.changed.raise()
}

// commit writes a batch in one transaction. If an earlier try went through
// unnoticed, every name is taken and nothing is written twice.
func (s *Store) commit(ctx context.Context, batch []entry) error {
	var records, blobs []Record
	var closed, released []string
	for _, e := range batch {
		switch {
		case e.record == nil:
			released = append(released, e.ends.token)
			continue
		case e.record.Kind == blobKind:
			blobs = append(blobs, *e.record)
		default:
			records = append(records, *e.record)
		}
		if e.ends != nil {
			closed = append(closed, e.ends.token)
		}
	}
	return s.transact(ctx, func(tx *sql.Tx) error {
		if _, err := s.insert(ctx, tx, s.packer.encoder, blobs, insertBlobs); err != nil {
			return err
		}
		if err := s.endLeases(ctx, tx, closed, released); err != nil {
			return err
		}
		// Last, because other processes wait from here to the commit.
		_, err := s.insert(ctx, tx, s.packer.encoder, records, s.appendPack)
		return err
	})
}

// insertBlobs is appendPack for a pack that is no part of the log.
const insertBlobs = `INSERT INTO rummage_packs (id, run, data) VALUES ($1, $2, $3)`

// insert takes the names that are still free, packs the records that won them, and counts those.
func (s *Store) insert(ctx context.Context, tx *sql.Tx, encoder *zstd.Encoder, records []Record, insertPack string) (int, error) {
	if len(records) == 0 {
		return 0, nil
	}
	names := make([]string, len(records))
	for i, r := range records {
		names[i] = nameOf(r.Kind, r.Key)
	}
	id := rand.Int64()
	var name string
	won := make(map[string]bool, len(names))
	// Sorted, so that two processes with names in common cannot deadlock.
	err := s.each(ctx, tx, `INSERT INTO rummage_names (run, name, pack) SELECT $1, value, $3 FROM {list} WHERE true
		ON CONFLICT DO NOTHING RETURNING name`,
		[]any{s.run, list(slices.Sorted(slices.Values(names))), id}, []any{&name}, func() { won[name] = true })
	if err != nil || len(won) == 0 {
		return 0, err
	}
	winners := make([]Record, 0, len(won))
	for i, r := range records {
		if won[names[i]] {
			delete(won, names[i])
			winners = append(winners, r)
		}
	}
	return len(winners), s.exec(ctx, tx, insertPack, id, s.run, pack(encoder, winners))
}
