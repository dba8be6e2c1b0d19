package store

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/pressly/goose/v3"
	"modernc.org/sqlite"
)

//go:embed migrations/*.sql
var migrations embed.FS

const (
	// schemaVersion is the number of the last migration.
	schemaVersion = 7
	versionTable  = "backstep_schema"

	// The pages use four readers at most and the dbwriter three, so that neither starves the other.
	readConnections = 8
	// writeConnections is for PostgreSQL. SQLite has one writer.
	writeConnections = 6
	connectTime      = 5 * time.Second

	// PostgreSQL's advisory locks: "backstp" and a number.
	migrationLock int64 = 0x6261636b73747001
	pruneLock     int64 = 0x6261636b73747002
)

// Open opens a SQLite file, which it makes if the folder has none, or a source that IsPostgres. It brings
// the tables up to date, and leaves a database from a newer release as it is.
func Open(ctx context.Context, source string) (*Store, error) { return open(ctx, source, true) }

// OpenExisting is like Open, but refuses a database that no relay has used.
func OpenExisting(ctx context.Context, source string) (*Store, error) {
	return open(ctx, source, false)
}

func open(ctx context.Context, source string, create bool) (s *Store, err error) {
	name := source
	switch {
	case IsPostgres(source):
		name = "PostgreSQL"
		s, err = connectPostgres(source)
	case strings.Contains(source, "://") || source == "" || strings.Contains(source, "password="):
		return nil, errors.New("a database is a file's path, or a URL such as postgres://user@host/name")
	default:
		s, err = connectSQLite(source, create)
	}
	if err == nil {
		if err = s.prepare(ctx, create); err != nil {
			err = errors.Join(err, s.Close())
		}
	}
	if err != nil {
		return nil, fmt.Errorf("cannot open %s: %w", name, err)
	}
	return s, nil
}

func connectSQLite(path string, create bool) (*Store, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	if _, err = os.Stat(path); create && errors.Is(err, fs.ErrNotExist) {
		// SQLite would make the file readable by all.
		var file *os.File
		if file, err = os.OpenFile(path, os.O_CREATE|os.O_WRONLY, 0o600); err == nil {
			err = file.Close()
		}
	}
	if err != nil {
		return nil, err
	}
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	name := "file:" + (&url.URL{Path: filepath.ToSlash(path)}).EscapedPath() + "?mode=rw&_busy_timeout=5000"
	reads, readErr := sqlite.NewConnector(name + "&_query_only=1")
	writes, writeErr := sqlite.NewConnector(name + "&_txlock=immediate&_foreign_keys=1&_synchronous=FULL&_pragma=journal_size_limit(16777216)")
	if err := errors.Join(readErr, writeErr); err != nil {
		return nil, err
	}
	return &Store{reads: pool(sql.OpenDB(reads), readConnections), writes: pool(sql.OpenDB(writes), 1), file: sqliteFile{path, info}}, nil
}

func pool(db *sql.DB, connections int) *sql.DB {
	db.SetMaxOpenConns(connections)
	db.SetMaxIdleConns(connections)
	return db
}

// prepare writes nothing until it knows that the database is one that it understands.
func (s *Store) prepare(ctx context.Context, create bool) error {
	version, err := s.reader(ctx).version()
	switch {
	case err != nil:
		return err
	case version > schemaVersion:
		return fmt.Errorf("%w: it has version %d and this program knows up to %d, so update this program", ErrNewer, version, schemaVersion)
	case version == 0 && !create:
		return errors.New("no relay has used this database; check its name")
	case !s.Shared():
		return s.migrateSQLite(ctx)
	case version < schemaVersion:
		return s.migratePostgres(ctx)
	}
	return nil
}

// version is 0 for an empty database.
func (s querier) version() (version int, err error) {
	query := `SELECT count(*) > 0, count(*) FILTER (WHERE name = $1) > 0 FROM sqlite_master`
	if s.Shared() {
		query = `SELECT false, to_regclass($1) IS NOT NULL`
	}
	var used, ours bool
	if err := s.row(query, versionTable).Scan(&used, &ours); err != nil {
		return 0, err
	}
	switch {
	case ours:
		return scanValue[int](s.row(`SELECT coalesce(max(version_id), 0) FROM ` + versionTable))
	case used:
		return 0, errors.New("it is another program's database")
	}
	return 0, nil
}

// migrateSQLite tries again, because of two processes that start at once the second finds the
// tables made under its hands.
func (s *Store) migrateSQLite(ctx context.Context) (err error) {
	for range 20 {
		if err = s.writer(ctx).exec(`PRAGMA journal_mode = WAL`); err == nil {
			err = s.migrate(ctx, goose.DialectSQLite3)
		}
		if err == nil || ctx.Err() != nil {
			break
		}
		time.Sleep(20 * time.Millisecond)
	}
	return err
}

// migratePostgres has its own lock, since goose makes its table of versions before it takes one.
func (s *Store) migratePostgres(ctx context.Context) error {
	conn, err := pgx.ConnectConfig(ctx, s.postgres)
	if err != nil {
		return err
	}
	defer conn.Close(ctx) //nolint:errcheck // the lock ends with the connection in any case
	if _, err := conn.Exec(ctx, `SELECT pg_advisory_lock($1)`, migrationLock); err != nil {
		return err
	}
	return s.migrate(ctx, goose.DialectPostgres)
}

func (s *Store) migrate(ctx context.Context, dialect goose.Dialect) error {
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(dialect, s.writes, files, goose.WithTableName(versionTable), goose.WithDisableGlobalRegistry(true))
	if err == nil {
		_, err = provider.Up(ctx)
	}
	return err
}
