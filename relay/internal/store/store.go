// Package store keeps a relay's matches, ratings and bans, and coordinates the relays of one
// service. The same queries run on SQLite and on PostgreSQL.
//
// Every method blocks and is safe for concurrent use. Package dbwriter keeps them off the packet path.
package store

import (
	"context"
	"database/sql"
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
)

// Errors for errors.Is.
var (
	ErrNotFound = errors.New("not found")
	ErrFinished = errors.New("the match has a result")
	ErrNewer    = errors.New("the database is from a newer release")
	// ErrInvalid marks a write that no retry can help.
	ErrInvalid = errors.New("cannot be stored")
)

// Store is an open database.
type Store struct {
	// Reads have connections of their own, so that they never wait behind writes.
	reads, writes *sql.DB
	// postgres is nil for SQLite.
	postgres *pgx.ConnConfig
	file     sqliteFile
}

// Shared reports whether relays on other machines can use this database too.
func (s *Store) Shared() bool { return s.postgres != nil }

// Close waits for the queries under way.
func (s *Store) Close() error { return errors.Join(s.reads.Close(), s.writes.Close()) }

// dialect fills in all that the two databases say differently. SQLite needs no row locks, since it
// has one writer at a time, and its clock is this machine's.
func (s *Store) dialect(query string) string {
	now, lock, skip := "(extract(epoch FROM statement_timestamp()) * 1000000)::bigint", "FOR UPDATE", "FOR UPDATE SKIP LOCKED"
	openHex, closeHex, zeros := "encode(", ", 'hex')", "decode(repeat('00', 32), 'hex')"
	if !s.Shared() {
		now, lock, skip = strconv.FormatInt(time.Now().UnixMicro(), 10), "", ""
		openHex, closeHex, zeros = "lower(hex(", "))", "zeroblob(32)"
	}
	query = strings.ReplaceAll(query, "{trusted}", trustedTime)
	query = strings.ReplaceAll(query, "{hex}", openHex)
	query = strings.ReplaceAll(query, "{/hex}", closeHex)
	query = strings.ReplaceAll(query, noKey, zeros)
	query = strings.ReplaceAll(query, "{now}", now)
	query = strings.ReplaceAll(query, "{lock}", lock)
	return strings.ReplaceAll(query, "{lock or skip}", skip)
}

// hexOf is a key in hex, in SQL.
func hexOf(key string) string { return `{hex}` + key + `{/hex}` }

// querier runs queries for one call, in a transaction or outside any.
type querier struct {
	*Store
	ctx context.Context
	on  interface {
		ExecContext(context.Context, string, ...any) (sql.Result, error)
		QueryContext(context.Context, string, ...any) (*sql.Rows, error)
		QueryRowContext(context.Context, string, ...any) *sql.Row
	}
}

func (s *Store) reader(ctx context.Context) querier { return querier{s, ctx, s.reads} }
func (s *Store) writer(ctx context.Context) querier { return querier{s, ctx, s.writes} }

// transact commits what work does, unless it fails.
func (s *Store) transact(ctx context.Context, work func(querier) error) error {
	tx, err := s.writes.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // it fails after a commit, and otherwise work's error matters more
	if err := work(querier{s, ctx, tx}); err != nil {
		return err
	}
	return tx.Commit()
}

// change returns the number of rows that the statement changed.
func (s querier) change(query string, args ...any) (int64, error) {
	// RowsAffected locks the connection, so keep that until then. Back in the pool, it could go to a statement that
	// waits for another process's write, and this call would wait with it.
	if pool, ok := s.on.(*sql.DB); ok {
		conn, err := pool.Conn(s.ctx)
		if err != nil {
			return 0, err
		}
		defer conn.Close() //nolint:errcheck // this only returns it to the pool
		s.on = conn
	}
	result, err := s.on.ExecContext(s.ctx, s.dialect(query), args...)
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

func (s querier) exec(query string, args ...any) error {
	_, err := s.on.ExecContext(s.ctx, s.dialect(query), args...)
	return err
}

// scanner is a row of a result.
type scanner interface{ Scan(into ...any) error }

// single gives ErrNotFound where there is no row.
type single struct{ row *sql.Row }

func (s single) Scan(into ...any) error {
	err := s.row.Scan(into...)
	if errors.Is(err, sql.ErrNoRows) {
		return ErrNotFound
	}
	return err
}

func (s querier) row(query string, args ...any) scanner {
	return single{s.on.QueryRowContext(s.ctx, s.dialect(query), args...)}
}

// list reads all of a query's rows.
func list[T any](s querier, scan func(scanner) (T, error), query string, args ...any) ([]T, error) {
	rows, err := s.on.QueryContext(s.ctx, s.dialect(query), args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close() //nolint:errcheck // Err reports the same
	var all []T
	for rows.Next() {
		one, err := scan(rows)
		if err != nil {
			return nil, err
		}
		all = append(all, one)
	}
	return all, rows.Err()
}

// scanValue reads a row of one column.
func scanValue[T any](row scanner) (value T, err error) {
	err = row.Scan(&value)
	return value, err
}

// parameters returns "$first, $first+1, ...".
func parameters(first, count int) string {
	names := make([]string, count)
	for i := range names {
		names[i] = "$" + strconv.Itoa(first+i)
	}
	return strings.Join(names, ", ")
}

// keyColumn scans into a key.
type keyColumn [32]byte

func (k *keyColumn) Scan(value any) error {
	data, _ := value.([]byte)
	if len(data) != len(k) {
		return errors.New("a stored key is damaged")
	}
	*k = keyColumn(data)
	return nil
}

// timeColumn scans into a time what micros made of one.
type timeColumn time.Time

func (t *timeColumn) Scan(value any) error {
	count, ok := value.(int64)
	if !ok {
		return errors.New("a stored time is damaged")
	}
	*t = timeColumn{}
	if count != 0 {
		*t = timeColumn(time.UnixMicro(count).UTC())
	}
	return nil
}

func micros(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.UnixMicro()
}

// maxTextBytes bounds names, reasons and lines of chat. Longer ones are cut.
const maxTextBytes = 1024

// clean makes text fit for PostgreSQL, which would refuse a whole result for one NUL in a name.
func clean(text string) string {
	text = strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", "\uFFFD"), "\uFFFD")
	return strings.ToValidUTF8(text[:min(len(text), maxTextBytes)], "")
}
