package store

import "errors"

// Die ends the store as a kill would: nothing is flushed, renewed or released.
func (s *Store) Die() { s.end(errors.New("killed")) }

// Exec runs SQL on the connection that writes.
func (s *Store) Exec(query string) error { return s.exec(s.life, s.writes, query) }

// Sizes runs a query of one column of numbers.
func (s *Store) Sizes(query string) ([]int, error) {
	return column[int](s.life, s.database, s.reads, query)
}

const CommitsPerDictionary = commitsPerDictionary
