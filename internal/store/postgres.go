package store

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
)

const (
	// One each for the writer, the log's reader and claims, and one to spare: 24
	// processes fit PostgreSQL's default of 100 connections.
	postgresConnections = 4
	// An unreachable store must be reported within 5 s of starting.
	connectTimeout = 3 * time.Second
	// A process that freezes or is cut off halfway through a commit holds the lock
	// on the log's end. The server ends its session long before the others give up.
	sessionSetup = "SET idle_in_transaction_session_timeout = '5s'; SET default_transaction_isolation = 'read committed'"
)

func connectPostgres(location string, readOnly bool) (*database, error) {
	config, err := parsePostgres(location)
	if err != nil {
		return nil, err
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = connectTimeout
	}
	if config.ValidateConnect == nil && !readOnly {
		// After a failover the first of several hosts may be a standby, which would take the connection and no write.
		config.ValidateConnect = pgconn.ValidateConnectTargetSessionAttrsReadWrite
	}
	if config.RuntimeParams["application_name"] == "" {
		config.RuntimeParams["application_name"] = "rummage"
	}
	pool := stdlib.OpenDB(*config, stdlib.OptionAfterConnect(func(ctx context.Context, conn *pgx.Conn) error {
		_, err := conn.Exec(ctx, sessionSetup)
		return err
	}))
	pool.SetMaxOpenConns(postgresConnections)
	pool.SetMaxIdleConns(postgresConnections)
	return &database{
		reads: pool, writes: pool, dialect: "postgres", diagnose: diagnosePostgres,
		label: "postgres://" + net.JoinHostPort(config.Host, strconv.Itoa(int(config.Port))) + "/" + config.Database,
		macros: strings.NewReplacer(
			"{now}", "(extract(epoch FROM clock_timestamp()) * 1000000)::bigint",
			"{greatest}", "greatest",
			"{list}", "unnest(ARRAY(SELECT json_array_elements_text($2::json))) AS value",
			// What a crash of the server may forget need not wait for its disk.
			"{unsynced}", "set_config('synchronous_commit', 'off', true)",
			// Upkeep passes over rows that a commit is changing, and so cannot deadlock with it.
			"{unlocked}", "FOR UPDATE SKIP LOCKED",
		),
		// Numbers from a sequence do not commit in order, so a reader that asks for
		// those above its last would lose rows. The run's row stays locked until the
		// commit, which makes seq order the commit order.
		appendPack: `WITH run AS (UPDATE rummage_runs SET head = head + 1 WHERE id = $2 RETURNING head)
			INSERT INTO rummage_packs (id, run, seq, data) SELECT $1, $2, head, $3 FROM run`,
		countSchemas: `SELECT count(to_regclass('` + versionTable + `'))`,
	}, nil
}

// postgresHost is a name, an address or a socket's encoded folder, and a port. Either may be missing.
const postgresHost = `(\[[^]@/]*\]|[^@/?#:,]*)(:\d*)?`

// postgresURL is libpq's form, which unlike that of other URLs may list several hosts.
var postgresURL = regexp.MustCompile(`^postgres://([^@/?#]*@)?` + postgresHost + `(,` + postgresHost + `)*([/?][^@#]*)?$`)

// parsePostgres keeps the URL out of its errors. It refuses a stray @, which
// means that part of the password would be taken for a host or a database, and
// printed as one.
func parsePostgres(location string) (*pgx.ConnConfig, error) {
	if _, err := url.PathUnescape(location); err != nil || !postgresURL.MatchString(location) {
		return nil, errors.New("the store's URL is malformed\n" +
			"Write it as postgres://USER@HOST:PORT/DATABASE and put the password in PGPASSWORD, " +
			"or percent-encode characters such as @ / ? # and % in it")
	}
	config, err := pgx.ParseConfig(location)
	if err != nil {
		cause := errors.Unwrap(err)
		if cause == nil {
			cause = errors.New("a parameter has a wrong value")
		}
		return nil, fmt.Errorf("the store's URL cannot be used: %w\nCheck its parameters and the PG* environment variables", cause)
	}
	return config, nil
}

func diagnosePostgres(err error) (passing bool, remedy string) {
	const away = "Check that PostgreSQL is running and can be reached from here. What was committed is safe"
	if errors.Is(err, pgconn.ErrReadOnlyConnection) {
		return true, "This is a standby, or is set to read only. Name the primary, or list all the hosts with commas"
	}
	var failure *pgconn.PgError
	if !errors.As(err, &failure) {
		return true, away
	}
	switch failure.Code {
	case "53100": // disk_full
		return false, "The database's disk is full. Free some space, then continue with --resume"
	case "53300": // too_many_connections
		return true, fmt.Sprintf("Raise max_connections: each Rummage process uses up to %d", postgresConnections)
	case "28000", "28P01": // invalid_authorization_specification, invalid_password
		return false, "Check the user and the password, which may be in the URL or in PGPASSWORD"
	case "3D000": // invalid_catalog_name
		return false, "Create the database first: Rummage creates only its tables"
	case "3F000", "42P01": // invalid_schema_name, undefined_table
		return false, "Create the schema that search_path names if it is missing, and let this user use it"
	case "42501": // insufficient_privilege
		return false, "Let this user create tables in the database, and read and write the rummage_* tables"
	case "25P03", "25006", "55P03": // an idle transaction was ended; a standby, during a failover; a lock timed out
		return true, away
	}
	// The classes for connections, rollbacks, resources and shutdowns.
	for _, class := range []string{"08", "40", "53", "57"} {
		if strings.HasPrefix(failure.Code, class) {
			return true, away
		}
	}
	return false, "See the PostgreSQL server's log"
}
