package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"
)

const (
	// In WAL mode, synchronous=NORMAL loses no commit when a process is killed, and
	// spares each claim an fsync. Transactions take the write lock at once, since
	// SQLite cannot wait for it halfway through one.
	sqliteWriting = "_pragma=busy_timeout(2000)&_pragma=journal_mode(WAL)&_pragma=synchronous(NORMAL)" +
		"&_pragma=journal_size_limit(8388608)&_txlock=immediate"
	// Unlike mode=ro, this lets the last reader remove the -wal and -shm files.
	sqliteReading = "mode=rw&_pragma=busy_timeout(2000)&_pragma=query_only(1)"
	// A file in a folder that cannot be written to can be read only without locks. One that
	// is itself read-only would be left with -wal and -shm files that keep later writers out.
	sqliteArchived = "mode=ro&immutable=1"
	// A store may come from anyone, so its schema is not trusted with functions. Without
	// _error_rc, a file that cannot be opened may be reported as "out of memory".
	sqliteAlways = "&_defensive=1&_pragma=trusted_schema(0)&_error_rc=1"
	// A process has a few log readers, and seldom reads blobs.
	sqliteReaders = 4
	// On Unix, SQLite has 512 bytes for a path, with the "-journal" that it may add.
	longestUnixPath = 504
)

func connectSQLite(ctx context.Context, path string, readOnly bool) (*database, error) {
	absolute, err := filepath.Abs(path)
	if err == nil {
		err = checkFile(absolute, readOnly)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot open the store %s: %w\nCheck the path and its permissions", path, err)
	}
	writing, reading := sqliteWriting, sqliteReading
	if readOnly {
		if isArchived(ctx, absolute) {
			reading = sqliteArchived
		}
		writing = reading
	}
	// One connection writes, so that this process's writers queue in Go and do not
	// sleep in SQLite's busy handler.
	writes, err := sqlitePool(absolute, writing, 1)
	if err != nil {
		return nil, err
	}
	reads, err := sqlitePool(absolute, reading, sqliteReaders)
	if err != nil {
		return nil, errors.Join(err, writes.Close())
	}
	return &database{
		reads: reads, writes: writes, label: path, dialect: "sqlite", diagnose: diagnoseSQLite,
		macros: strings.NewReplacer(
			"{now}", "CAST(unixepoch('subsec') * 1000000 AS INTEGER)",
			"{greatest}", "max",
			"{list}", "json_each($2)",
			"{unsynced}", "''",
			"{unlocked}", "",
		),
		appendPack: `INSERT INTO rummage_packs (id, run, seq, data)
			SELECT $1, $2, coalesce(max(seq), 0) + 1, $3 FROM rummage_packs WHERE run = $2 AND seq IS NOT NULL`,
		countSchemas: `SELECT count(*) FROM sqlite_schema WHERE name = '` + versionTable + `'`,
	}, nil
}

// checkFile finds the causes that SQLite would report only as "unable to open".
func checkFile(path string, readOnly bool) error {
	info, err := os.Stat(path)
	switch {
	case runtime.GOOS != "windows" && len(path) > longestUnixPath:
		return fmt.Errorf("its whole path has %d bytes, and SQLite takes at most %d", len(path), longestUnixPath)
	case err == nil && info.IsDir():
		return errors.New("it is a folder, not a file")
	case errors.Is(err, fs.ErrNotExist) && readOnly:
		return fs.ErrNotExist
	case errors.Is(err, fs.ErrNotExist):
		return os.MkdirAll(filepath.Dir(path), 0o777)
	}
	return err
}

// isArchived reports whether a store is complete in one file, and either that or its folder cannot be written to.
func isArchived(ctx context.Context, path string) bool {
	// The -wal file lies beside the file itself, and not beside a link to it.
	file, err := filepath.EvalSymlinks(path)
	if err != nil {
		return false
	}
	if _, err := os.Stat(file + "-wal"); err == nil {
		return false
	}
	// SQLite is asked, since closing any descriptor of our own would drop this process's locks on the file.
	probe, err := sqlitePool(path, sqliteReading, 1)
	if err != nil {
		return false
	}
	defer func() { _ = probe.Close() }()
	if isReadOnly(ctx, probe) {
		return true
	}
	_, err = probe.ExecContext(ctx, "SELECT count(*) FROM sqlite_schema")
	return sqliteCode(err) == codes.SQLITE_READONLY || sqliteCode(err) == codes.SQLITE_CANTOPEN
}

// isReadOnly reports whether SQLite could open a pool's file only for reading.
func isReadOnly(ctx context.Context, pool *sql.DB) (readOnly bool) {
	conn, err := pool.Conn(ctx)
	if err != nil {
		return false
	}
	defer func() { _ = conn.Close() }()
	return conn.Raw(func(raw any) (err error) {
		if file, ok := raw.(interface{ IsReadOnly(string) (bool, error) }); ok {
			readOnly, err = file.IsReadOnly("main")
		}
		return err
	}) == nil && readOnly
}

func sqlitePool(path, query string, size int) (*sql.DB, error) {
	uri := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: query + sqliteAlways}
	pool, err := sql.Open("sqlite", uri.String())
	if err != nil {
		return nil, fmt.Errorf("cannot open the store %s: %w", path, err)
	}
	pool.SetMaxOpenConns(size)
	pool.SetMaxIdleConns(size)
	return pool, nil
}

// sqliteCode returns the primary result code in err, or 0.
func sqliteCode(err error) int {
	var failure *sqlite.Error
	if errors.As(err, &failure) {
		return failure.Code() & 0xff
	}
	return 0
}

func diagnoseSQLite(err error) (passing bool, remedy string) {
	switch sqliteCode(err) {
	case 0, codes.SQLITE_BUSY, codes.SQLITE_LOCKED, codes.SQLITE_INTERRUPT, codes.SQLITE_PROTOCOL:
		return true, "Another program may be keeping the file locked. Close it and try again"
	case codes.SQLITE_FULL:
		return false, "The disk is full. Free some space, then continue with --resume"
	case codes.SQLITE_IOERR:
		return false, "The disk is full, over its quota or failing. Free some space, then continue with --resume. " +
			"On a network or shared folder, which may lack the locks that SQLite needs, choose a local one"
	case codes.SQLITE_NOTADB, codes.SQLITE_CORRUPT, codes.SQLITE_ERROR: // The last is for a missing table or column.
		return false, "The file is damaged or is not a Rummage store. Name another one"
	}
	return false, "Check that you may write to the file and to its folder"
}
