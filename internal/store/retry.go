package store

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"
)

const (
	// A restart or a failover of PostgreSQL takes seconds, seldom half a minute.
	defaultPatience = 30 * time.Second
	// A wrong address must be reported within 5 s, and a run must end within 5 s
	// of its time limit.
	openPatience  = 2 * time.Second
	closePatience = 4 * time.Second
	// No statement takes this long, so the connection has gone silent.
	attemptTimeout = 10 * time.Second
	// Pauses between tries double up to a length that spares a recovering server,
	// yet leaves several tries within a lease's time.
	firstPause   = 5 * time.Millisecond
	longestPause = 500 * time.Millisecond
)

// retry repeats attempt while it fails in a way that may pass, for as long as
// patience says. An attempt may have taken effect although it failed, so it must
// be harmless to repeat.
func (s *Store) retry(ctx context.Context, patience time.Duration, attempt func(context.Context) error) error {
	start := time.Now()
	for pause := firstPause; ; pause = min(2*pause, longestPause) {
		err := s.try(ctx, attempt)
		if err == nil {
			return nil
		}
		if passing, _ := s.diagnose(err); !passing || errors.As(err, new(refusal)) || time.Since(start) > patience {
			return err
		}
		if err := s.sleep(ctx, pause/2+rand.N(pause/2)); err != nil {
			return err
		}
	}
}

func (s *Store) try(ctx context.Context, attempt func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, attemptTimeout)
	defer cancel()
	defer context.AfterFunc(s.life, cancel)()
	return attempt(ctx)
}

// read retries attempt, and ends the store if that does not help.
func (s *Store) read(ctx context.Context, attempt func(context.Context) error) error {
	if err := s.Err(); err != nil {
		return err
	}
	err := s.retry(ctx, s.patience, attempt)
	if err == nil {
		return nil
	}
	if ctx.Err() != nil && s.Err() == nil {
		return ctx.Err()
	}
	s.end(s.explain("lost", err))
	return s.Err()
}

// write is read for an attempt that changes something.
func (s *Store) write(ctx context.Context, attempt func(context.Context) error) error {
	if s.readOnly {
		return ErrReadOnly
	}
	return s.read(ctx, attempt)
}
