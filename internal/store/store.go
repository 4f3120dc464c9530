// Package store keeps a run in SQLite or PostgreSQL: an append-only log of
// records, blobs, and leases. Any number of processes may share a run, and they
// need nothing else to work together.
package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"time"
)

// DefaultRun is the name of a run that was given none.
const DefaultRun = "default"

// Errors that callers may test for.
var (
	// ErrNotFound means that there is no such blob.
	ErrNotFound = errors.New("not in the store")
	// ErrReadOnly comes from writing to a store that was opened by OpenReadOnly.
	ErrReadOnly = errors.New("the store is open for reading only")
	// ErrClosed comes from using a store after Close.
	ErrClosed = errors.New("the store is closed")
)

// A Store is one process's connection to one run. It is safe for concurrent use.
// Its methods wait out a database that is briefly away.
type Store struct {
	*database
	name     string
	run      int64
	process  int64
	readOnly bool

	patience  time.Duration
	leaseTime time.Duration

	// life ends when the store is lost or closed, and its cause says which.
	life       context.Context
	end        context.CancelCauseFunc
	background sync.WaitGroup
	close      func() error
	// stopWatching ends watchGate, which would take a new lease after the last is released.
	stopWatching func()

	queue    queue
	leases   leases
	gate     gate
	packer   packer
	decoders decoders
}

// An Option changes one of a store's time limits.
type Option func(*Store)

// WithPatience sets how long the database may be away before the store is lost.
func WithPatience(d time.Duration) Option {
	return func(s *Store) { s.patience = d }
}

// WithLeaseTime sets how long a dead process's leases outlive it.
func WithLeaseTime(d time.Duration) Option {
	return func(s *Store) { s.leaseTime = d }
}

// Open connects to a postgres:// URL or an SQLite file, and creates the file, the
// tables and the run where they are missing.
func Open(ctx context.Context, location, run string, options ...Option) (*Store, error) {
	s, err := open(ctx, location, cmp.Or(run, DefaultRun), false, options)
	if err != nil {
		return nil, err
	}
	s.packer.encoder = newEncoder()
	s.background.Go(s.writeQueue)
	s.background.Go(s.keepLeases)
	watching, cancel := context.WithCancel(s.life)
	var watcher sync.WaitGroup
	watcher.Go(func() { s.watchGate(watching) })
	s.stopWatching = func() { cancel(); watcher.Wait() }
	return s, nil
}

// OpenReadOnly opens a run that exists, and creates nothing. With no name, it
// opens the store's only run, or else the default one.
func OpenReadOnly(ctx context.Context, location, run string, options ...Option) (*Store, error) {
	return open(ctx, location, run, true, options)
}

func open(ctx context.Context, location, run string, readOnly bool, options []Option) (*Store, error) {
	if err := checkRunName(run); err != nil {
		return nil, err
	}
	db, err := connect(ctx, location, readOnly)
	if err != nil {
		return nil, err
	}
	s := &Store{database: db, name: run, process: rand.Int64(), readOnly: readOnly, patience: defaultPatience, leaseTime: defaultLeaseTime}
	s.life, s.end = context.WithCancelCause(context.Background())
	s.close = sync.OnceValue(s.shutDown)
	s.leases.held = map[string]*lease{}
	for _, option := range options {
		option(s)
	}
	if err := s.prepare(ctx); err != nil {
		s.end(ErrClosed)
		return nil, errors.Join(err, db.disconnect())
	}
	return s, nil
}

// prepare brings the schema up to date and finds the run.
func (s *Store) prepare(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, attemptTimeout)
	defer cancel()
	err := s.retry(ctx, openPatience, func(ctx context.Context) error {
		if err := s.migrate(ctx); err != nil {
			return err
		}
		if s.readOnly {
			return s.findRun(ctx)
		}
		return s.createRun(ctx)
	})
	if err != nil {
		return s.explain("cannot open", err)
	}
	return nil
}

// Run returns the name of the run.
func (s *Store) Run() string { return s.name }

// String says where the store is, without any password.
func (s *Store) String() string { return s.label }

// Err returns nil while the store works, and the reason once it is lost for good
// or closed.
func (s *Store) Err() error { return context.Cause(s.life) }

// Done is closed when Err stops being nil.
func (s *Store) Done() <-chan struct{} { return s.life.Done() }

// Close commits what is queued and gives up this process's leases. It waits only
// a few seconds for a database that is away: call Flush first to wait longer.
func (s *Store) Close() error { return s.close() }

func (s *Store) shutDown() error {
	var err error
	if !s.readOnly {
		s.background.Go(s.endIfStalled)
		s.stopWatching()
		s.releaseAll()
		err = s.Flush(context.Background())
	}
	s.end(ErrClosed)
	s.background.Wait()
	if closeErr := s.disconnect(); err == nil && closeErr != nil {
		err = fmt.Errorf("cannot close the store %s: %w", s, closeErr)
	}
	return err
}

// A signal wakes all that wait for a change in what some mutex guards. Its
// methods are called with that mutex held.
type signal struct{ c chan struct{} }

func (g *signal) next() <-chan struct{} {
	if g.c == nil {
		g.c = make(chan struct{})
	}
	return g.c
}

func (g *signal) raise() {
	if g.c != nil {
		close(g.c)
		g.c = nil
	}
}

// await waits until ready, which it calls with mu held, reports true.
func (s *Store) await(ctx context.Context, mu *sync.Mutex, changed *signal, ready func() bool) error {
	for {
		mu.Lock()
		if ready() {
			mu.Unlock()
			return nil
		}
		wake := changed.next()
		mu.Unlock()
		select {
		case <-wake:
		case <-ctx.Done():
			return ctx.Err()
		case <-s.Done():
			return s.Err()
		}
	}
}

// sleep waits for d, unless ctx or the store ends first.
func (s *Store) sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	case <-s.Done():
		return s.Err()
	}
}
