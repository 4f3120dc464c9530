package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// A database holds all that differs between SQLite and PostgreSQL.
type database struct {
	// reads and writes are the same pool on PostgreSQL.
	reads, writes *sql.DB
	label         string
	// dialect names the folder of migrations.
	dialect string
	// macros expands the names in braces that queries use for dialects' own words.
	macros *strings.Replacer
	// appendPack inserts ($1 id, $2 run, $3 data) at the end of the log.
	appendPack string
	// countSchemas counts the version tables: 0 or 1.
	countSchemas string
	// diagnose says whether another try may help, and what a person can do.
	diagnose func(error) (passing bool, remedy string)
}

// A scheme has two letters or more, unlike a Windows drive.
var scheme = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9+._-]+:`)

// connect never repeats a location that it refuses, since it may hold a password.
func connect(ctx context.Context, location string, readOnly bool) (*database, error) {
	location = strings.TrimSpace(location)
	prefix := scheme.FindString(location)
	rest := location[len(prefix):]
	switch strings.ToLower(prefix) {
	case "postgres:", "postgresql:":
		return connectPostgres("postgres:"+rest, readOnly)
	case "sqlite:":
		return connectSQLite(ctx, strings.TrimPrefix(rest, "//"), readOnly)
	case "":
		if location != "" && !strings.Contains(location, "://") && !strings.Contains(location, "password=") {
			return connectSQLite(ctx, location, readOnly)
		}
	}
	return nil, errors.New("the store is neither a PostgreSQL URL nor a file name\n" +
		"Write it as postgres://USER@HOST/DATABASE, or as the path of an SQLite file")
}

func (d *database) disconnect() error {
	return errors.Join(d.reads.Close(), d.writes.Close())
}

// explain words a failure for a person.
func (d *database) explain(what string, err error) error {
	var refused refusal
	if errors.As(err, &refused) || errors.Is(err, context.Canceled) {
		return err
	}
	_, remedy := d.diagnose(err)
	// The cause is not wrapped, or a query's timeout would pass for the caller's deadline.
	return fmt.Errorf("%s the store %s: %s\n%s", what, d.label, err.Error(), remedy)
}

// A refusal is an error that is already worded for a person, and that no further
// try would change.
type refusal struct{ error }

func refuse(format string, args ...any) error { return refusal{fmt.Errorf(format, args...)} }

// A querier is a pool or a transaction.
type querier interface {
	ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

func (d *database) exec(ctx context.Context, q querier, query string, args ...any) error {
	_, err := q.ExecContext(ctx, d.macros.Replace(query), args...)
	return err
}

// each scans every row of a query into the pointers in row, and calls visit, if
// there is one, after each.
func (d *database) each(ctx context.Context, q querier, query string, args, row []any, visit func()) error {
	rows, err := q.QueryContext(ctx, d.macros.Replace(query), args...)
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }()
	for rows.Next() {
		if err := rows.Scan(row...); err != nil {
			return err
		}
		if visit != nil {
			visit()
		}
	}
	return rows.Err()
}

// column returns the values of a query's only column.
func column[T any](ctx context.Context, d *database, q querier, query string, args ...any) ([]T, error) {
	var value T
	var values []T
	err := d.each(ctx, q, query, args, []any{&value}, func() { values = append(values, value) })
	return values, err
}

func (d *database) transact(ctx context.Context, body func(*sql.Tx) error) error {
	tx, err := d.writes.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	if err := body(tx); err != nil {
		return err
	}
	return tx.Commit()
}

// list encodes the argument of the macro {list}, which is always $2.
func list(values []string) string {
	if len(values) == 0 {
		return "[]"
	}
	data, _ := json.Marshal(values) // strings always encode
	return string(data)
}
