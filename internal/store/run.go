package store

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
)

func checkRunName(name string) error {
	if !isPlain(name) {
		return fmt.Errorf("a run's name must be printable text of at most %d bytes\nChoose another --run", longestName)
	}
	return nil
}

func (s *Store) createRun(ctx context.Context) error {
	return s.transact(ctx, func(tx *sql.Tx) error {
		if err := s.exec(ctx, tx, `INSERT INTO rummage_runs (name) VALUES ($1) ON CONFLICT DO NOTHING`, s.name); err != nil {
			return err
		}
		if err := s.each(ctx, tx, `SELECT id FROM rummage_runs WHERE name = $1`, []any{s.name}, []any{&s.run}, nil); err != nil {
			return err
		}
		return s.exec(ctx, tx, `INSERT INTO rummage_pace (run) VALUES ($1) ON CONFLICT DO NOTHING`, s.run)
	})
}

func (s *Store) findRun(ctx context.Context) error {
	var id int64
	var name string
	ids := map[string]int64{}
	if err := s.each(ctx, s.reads, `SELECT id, name FROM rummage_runs`, nil, []any{&id, &name}, func() { ids[name] = id }); err != nil {
		return err
	}
	if s.name == "" && len(ids) == 1 {
		s.name = name
	}
	s.name = cmp.Or(s.name, DefaultRun)
	if s.run = ids[s.name]; s.run == 0 {
		return refuse("the store %s has no run named %q\nPass --run with one of %q", s, s.name, slices.Sorted(maps.Keys(ids)))
	}
	return nil
}

// ErrMismatch is wrapped by the error of a Join that was refused.
var ErrMismatch = errors.New("this process does not match the run")

// Join fixes the run's settings if this is the first process to join. Otherwise
// it refuses settings that differ, and names each difference.
func (s *Store) Join(ctx context.Context, settings map[string]string) error {
	encoded, _ := json.Marshal(settings) // strings always encode
	err := s.write(ctx, func(ctx context.Context) error {
		return s.exec(ctx, s.writes, `UPDATE rummage_runs SET settings = $2 WHERE id = $1 AND settings IS NULL`, s.run, string(encoded))
	})
	if err != nil {
		return err
	}
	fixed, err := s.Settings(ctx)
	if err != nil {
		return err
	}
	all := map[string]string{}
	maps.Copy(all, fixed)
	maps.Copy(all, settings)
	var differences strings.Builder
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if fixed[name] != settings[name] {
			fmt.Fprintf(&differences, "  %s is %q in the run, but %q here\n", name, fixed[name], settings[name])
		}
	}
	if differences.Len() > 0 {
		return fmt.Errorf("%w %q:\n%sUse the run's settings, or start another run with a new --run or --out",
			ErrMismatch, s.name, &differences)
	}
	return nil
}

// Settings returns what the first Join fixed, or nil if no process has joined.
func (s *Store) Settings(ctx context.Context) (settings map[string]string, err error) {
	var encoded string
	err = s.read(ctx, func(ctx context.Context) error {
		return s.each(ctx, s.reads, `SELECT coalesce(settings, 'null') FROM rummage_runs WHERE id = $1`, []any{s.run}, []any{&encoded}, nil)
	})
	if err != nil {
		return nil, err
	}
	if err := json.Unmarshal([]byte(encoded), &settings); err != nil {
		return nil, s.damaged(err)
	}
	return settings, nil
}

// NewWorker returns a number that no other worker of the run has had: 0, 1, 2...
func (s *Store) NewWorker(ctx context.Context) (int, error) {
	token := rand.Int64()
	var numbers []int
	err := s.write(ctx, func(ctx context.Context) error {
		return s.transact(ctx, func(tx *sql.Tx) (err error) {
			// This locks the run's row, so that processes count one at a time.
			if err := s.exec(ctx, tx, `UPDATE rummage_runs SET settings = settings WHERE id = $1`, s.run); err != nil {
				return err
			}
			numbers, err = column[int](ctx, s.database, tx, `SELECT number FROM rummage_workers WHERE run = $1 AND token = $2`, s.run, token)
			if err != nil || len(numbers) > 0 {
				return err
			}
			numbers, err = column[int](ctx, s.database, tx, `INSERT INTO rummage_workers (run, number, token)
				SELECT $1, count(*), $2 FROM rummage_workers WHERE run = $1 RETURNING number`, s.run, token)
			return err
		})
	})
	if err != nil {
		return 0, err
	}
	return numbers[0], nil
}
