package store

import (
	"context"
	"embed"
	"io/fs"

	"github.com/pressly/goose/v3"
)

// Format is the version of the stored format: the number of the last migration.
const Format = 1

const versionTable = "rummage_format"

//go:embed migrations
var migrations embed.FS

// migrate brings the schema to Format. Processes may race to do so: a migration
// is one transaction that fails if it has been applied, so a loser finds on
// looking again that the winner has done the work.
func (s *Store) migrate(ctx context.Context) error {
	// A process may lose the race for the version table and for each migration.
	const tries = Format + 2
	var failure error
	for range tries {
		format, err := s.storedFormat(ctx)
		switch {
		case err != nil:
			return err
		case format == Format:
			return nil
		case format > Format:
			return refuse("the store %s has format %d, and this Rummage reads up to format %d\nUpgrade Rummage", s, format, Format)
		case s.readOnly && format == 0:
			return refuse("the store %s holds no runs\nCheck its address", s)
		case s.readOnly:
			return refuse("the store %s has the older format %d\nExplore with it once to bring it to format %d", s, format, Format)
		}
		if failure = s.applyMigrations(ctx); failure == nil {
			break
		}
	}
	return failure
}

func (s *Store) storedFormat(ctx context.Context) (int, error) {
	tables, err := column[int](ctx, s.database, s.writes, s.countSchemas)
	if err != nil || tables[0] == 0 {
		return 0, err
	}
	versions, err := column[int](ctx, s.database, s.writes, `SELECT coalesce(max(version_id), 0) FROM `+versionTable)
	if err != nil {
		return 0, err
	}
	return versions[0], nil
}

func (s *Store) applyMigrations(ctx context.Context) error {
	files, err := fs.Sub(migrations, "migrations/"+s.dialect)
	if err != nil {
		return err
	}
	dialect := goose.DialectPostgres
	if s.dialect == "sqlite" {
		dialect = goose.DialectSQLite3
	}
	provider, err := goose.NewProvider(dialect, s.writes, files,
		goose.WithTableName(versionTable), goose.WithDisableGlobalRegistry(true))
	if err != nil {
		return err
	}
	_, err = provider.Up(ctx)
	return err
}
