package store

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
)

// ErrDamaged marks a database that cannot be read whole.
var ErrDamaged = errors.New("the database is damaged")

// Check reads all of the database, and not only what some query needs.
func (s *Store) Check(ctx context.Context) error {
	check := s.reader(ctx).checkSQLite
	if s.Shared() {
		check = s.reader(ctx).checkPostgres
	}
	err := check()
	if err == nil || ctx.Err() != nil || IsAway(err) {
		return err
	}
	return fmt.Errorf("%w, so restore it from a backup: %w", ErrDamaged, err)
}

func (s querier) checkSQLite() error {
	findings, err := list(s, scanValue[string], `PRAGMA integrity_check(3)`)
	if err != nil {
		return err
	}
	if found := strings.Join(strings.Fields(strings.Join(findings, "; ")), " "); found != "ok" {
		return errors.New(found)
	}
	orphans, err := scanValue[int](s.row(`SELECT count(*) FROM pragma_foreign_key_check`))
	if orphans > 0 {
		return fmt.Errorf("%d rows refer to rows that are missing", orphans)
	}
	return err
}

// checkPostgres turns each row into text, for which PostgreSQL must read all of it.
func (s querier) checkPostgres() error {
	for _, table := range copiedTables() {
		if _, err := scanValue[int64](s.row(`SELECT coalesce(sum(length(whole::text)), 0) FROM ` + table + ` AS whole`)); err != nil {
			return fmt.Errorf("table %s: %w", table, err)
		}
	}
	return nil
}

// sqliteFile is a file as it was when it was opened.
type sqliteFile struct {
	path string
	info os.FileInfo
}

// CheckFile fails if a SQLite file has been deleted or replaced. Writes to it still succeed then, but are lost.
func (s *Store) CheckFile() error {
	if s.Shared() {
		return nil
	}
	info, err := os.Stat(s.file.path)
	if err == nil && !os.SameFile(info, s.file.info) {
		return fmt.Errorf("%s has been replaced", s.file.path)
	}
	return err
}
