package store

import (
	"context"
	"database/sql"
	"math/rand/v2"
	"slices"
	"strconv"
	"sync"
	"time"
)

const (
	// Long enough for a stall or a quick restart of the database, and short enough
	// that a dead worker's target is soon taken up.
	defaultLeaseTime = 8 * time.Second
	// A lease survives three renewals that fail or come late.
	renewalsPerLease = 4
	// A lease that ended with its step keeps other processes off for this long, so
	// that they read the step before they could repeat it.
	lingerTime = time.Second
)

// The kinds of lease.
const (
	targetLease    = "target"
	exclusiveLease = "exclusive"
	steppingLease  = "stepping"
)

// A lease is one claim by this process. Its token tells it from a later claim of
// the same key, which may reach the database before this one's end does.
type lease struct {
	kind, key string
	worker    int
	token     string
}

// leases are the ones that this process holds or is claiming, by name. The
// database keeps processes apart, and this keeps a process's workers apart.
type leases struct {
	mu   sync.Mutex
	held map[string]*lease
}

// forget stops the renewal of a lease and returns it, or nil if it is not held.
func (l *leases) forget(name string) *lease {
	l.mu.Lock()
	defer l.mu.Unlock()
	held := l.held[name]
	delete(l.held, name)
	return held
}

func (l *leases) all() []*lease {
	l.mu.Lock()
	defer l.mu.Unlock()
	all := make([]*lease, 0, len(l.held))
	for _, held := range l.held {
		all = append(all, held)
	}
	return all
}

// Claim reports whether the worker now holds the key, which no other worker in the
// fleet then does. The lease lasts until Release, a record that names it, or the
// end of this process.
func (s *Store) Claim(ctx context.Context, key string, worker int) (bool, error) {
	return s.claim(ctx, targetLease, key, worker)
}

func (s *Store) claim(ctx context.Context, kind, key string, worker int) (bool, error) {
	name := nameOf(kind, key)
	s.leases.mu.Lock()
	claim := s.leases.held[name]
	if claim == nil {
		claim = &lease{kind: kind, key: key, worker: worker, token: strconv.FormatUint(rand.Uint64(), 36)}
		s.leases.held[name] = claim
	}
	s.leases.mu.Unlock()
	if claim.worker != worker {
		return false, nil
	}
	var won []string
	err := s.write(ctx, func(ctx context.Context) (err error) {
		won, err = column[string](ctx, s.database, s.writes, `INSERT INTO rummage_leases AS l (run, name, kind, key, owner, token, expires)
			VALUES ($1, $2, $3, $4, $5, $6, {now} + $7)
			ON CONFLICT (run, name) DO UPDATE SET owner = excluded.owner, token = excluded.token, expires = excluded.expires
			WHERE l.owner = excluded.owner OR l.expires <= {now} RETURNING {unsynced}`,
			s.run, name, kind, append([]byte{}, key...), s.process, claim.token, s.leaseTime.Microseconds())
		return err
	})
	switch {
	case err != nil && !s.readOnly:
		s.release(kind, key) // the claim may have gone through
		return false, err
	case len(won) == 0:
		s.leases.forget(name)
		return false, err
	}
	return true, nil
}

// Release gives up a claim: at once for this process's workers, and within a
// moment for the others.
func (s *Store) Release(key string) { s.release(targetLease, key) }

func (s *Store) release(kind, key string) {
	if held := s.leases.forget(nameOf(kind, key)); held != nil {
		s.enqueue(entry{ends: held})
	}
}

func (s *Store) releaseAll() {
	for _, held := range s.leases.all() {
		s.release(held.kind, held.key)
	}
}

// Held returns, in order, the keys that this process's workers hold and those
// that they could not claim now because of another process.
func (s *Store) Held(ctx context.Context) ([]string, error) {
	keys, err := s.heldElsewhere(ctx, targetLease)
	if err != nil {
		return nil, err
	}
	for _, held := range s.leases.all() {
		if held.kind == targetLease {
			keys = append(keys, held.key)
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys), nil
}

func (s *Store) heldElsewhere(ctx context.Context, kind string) (keys []string, err error) {
	err = s.read(ctx, func(ctx context.Context) (err error) {
		keys, err = column[string](ctx, s.database, s.reads,
			`SELECT key FROM rummage_leases WHERE run = $1 AND kind = $2 AND owner <> $3 AND expires > {now}`, s.run, kind, s.process)
		return err
	})
	return keys, err
}

// endLeases ends claims by their tokens: closed ones linger, released ones go.
func (s *Store) endLeases(ctx context.Context, tx *sql.Tx, closed, released []string) error {
	if len(closed) > 0 {
		err := s.exec(ctx, tx, `UPDATE rummage_leases SET token = '', expires = {now} + $3
			WHERE run = $1 AND token IN (SELECT value FROM {list})`, s.run, list(closed), lingerTime.Microseconds())
		if err != nil {
			return err
		}
	}
	if len(released) == 0 {
		return nil
	}
	return s.exec(ctx, tx, `DELETE FROM rummage_leases WHERE run = $1 AND token IN (SELECT value FROM {list})`, s.run, list(released))
}

// keepLeases renews this process's leases until the store ends. As it always asks
// the database something, it also notices the loss of an idle store.
func (s *Store) keepLeases() {
	for s.sleep(s.life, s.leaseTime/renewalsPerLease) == nil {
		if s.write(s.life, s.renew) != nil {
			return
		}
	}
}

// renew also revives a lease that expired while the database was away, unless it
// has been taken, and sweeps up the run's closed leases.
func (s *Store) renew(ctx context.Context) error {
	var tokens []string
	for _, held := range s.leases.all() {
		tokens = append(tokens, held.token)
	}
	err := s.exec(ctx, s.writes, `UPDATE rummage_leases SET expires = {now} + $3 WHERE run = $1 AND token IN (SELECT value FROM {list})
		AND name IN (SELECT name FROM rummage_leases WHERE run = $1 AND owner = $4 {unlocked})`,
		s.run, list(tokens), s.leaseTime.Microseconds(), s.process)
	if err != nil {
		return err
	}
	return s.exec(ctx, s.writes, `DELETE FROM rummage_leases WHERE run = $1
		AND name IN (SELECT name FROM rummage_leases WHERE run = $1 AND token = '' AND expires <= {now} {unlocked})`, s.run)
}
