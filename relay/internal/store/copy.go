package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
)

// copyBatchRows saves round trips, and keeps few replays in memory.
const copyBatchRows = 16

// copiedTables are all but the clock and those that coordinate relays, each after those that it refers to.
func copiedTables() []string {
	return []string{
		"matches", "contents", "recordings", "timeouts", "group_matches", "group_players", "group_recordings",
		"standings", "ladders", "rivalries", "bans",
		"acts", "orders", "address_bans", "reports", "report_lines", "prior_standings", "voided", "seasons", "final_standings", "forgotten",
		"tournaments",
	}
}

// CopyTo copies one moment of this database into an empty one of either kind, all or nothing, and
// returns each table's number of rows, which it has checked. A shared target gets the key too.
func (s *Store) CopyTo(ctx context.Context, target *Store, key [32]byte, progress func(done, total int)) (map[string]int, error) {
	snapshot, err := s.reads.BeginTx(ctx, &sql.TxOptions{Isolation: sql.LevelRepeatableRead, ReadOnly: true})
	if err != nil {
		return nil, err
	}
	defer snapshot.Rollback() //nolint:errcheck // it only read
	from := querier{s, ctx, snapshot}
	counts, total, err := from.countRows()
	if err != nil {
		return nil, err
	}
	done := 0
	return counts, target.transact(ctx, func(to querier) error {
		if err := to.admitCopy(key); err != nil {
			return err
		}
		for _, table := range copiedTables() {
			err := copyTable(from, to, table, func(rows int) {
				done += rows
				progress(done, total)
			})
			if err != nil {
				return fmt.Errorf("copying %s: %w", table, err)
			}
		}
		copied, _, err := to.countRows()
		for table, count := range copied {
			if count != counts[table] {
				return fmt.Errorf("%s has %d rows, but its copy %d; is a relay writing to the target?", table, counts[table], count)
			}
		}
		return err
	})
}

func (s querier) countRows() (counts map[string]int, total int, err error) {
	counts = map[string]int{}
	for _, table := range copiedTables() {
		if counts[table], err = scanValue[int](s.row(`SELECT count(*) FROM ` + table)); err != nil {
			return nil, 0, err
		}
		total += counts[table]
	}
	return counts, total, nil
}

func (s querier) admitCopy(key [32]byte) error {
	if _, total, err := s.countRows(); err != nil {
		return err
	} else if total > 0 {
		return errors.New("the target has matches, ratings or bans already; make a new, empty database for this")
	}
	if !s.Shared() {
		return nil
	}
	stored, err := scanValue[keyColumn](s.row(`INSERT INTO service (id, secret) VALUES (1, $1)
		ON CONFLICT (id) DO UPDATE SET secret = service.secret RETURNING secret`, key[:]))
	if err == nil && stored != key {
		return errors.New("a relay with another key has used the target; make a new, empty database for this")
	}
	return err
}

func copyTable(from, to querier, table string, copied func(rows int)) error {
	rows, err := from.on.QueryContext(from.ctx, `SELECT * FROM `+table)
	if err != nil {
		return err
	}
	defer rows.Close() //nolint:errcheck // Err reports the same
	columns, err := rows.ColumnTypes()
	if err != nil {
		return err
	}
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = column.Name()
	}
	for {
		var tuples []string
		var values []any
		for len(tuples) < copyBatchRows && rows.Next() {
			row, err := scanUntyped(rows, columns)
			if err != nil {
				return err
			}
			tuples, values = append(tuples, "("+parameters(len(values)+1, len(row))+")"), append(values, row...)
		}
		if len(tuples) == 0 {
			return rows.Err()
		}
		if err := to.exec(`INSERT INTO `+table+` (`+strings.Join(names, ", ")+`) VALUES `+strings.Join(tuples, ", "), values...); err != nil {
			return err
		}
		copied(len(tuples))
	}
}

func scanUntyped(row scanner, columns []*sql.ColumnType) ([]any, error) {
	values, into := make([]any, len(columns)), make([]any, len(columns))
	for i := range values {
		into[i] = &values[i]
	}
	err := row.Scan(into...)
	for i, column := range columns {
		if number, ok := values[i].(int64); ok && column.DatabaseTypeName() == "BOOLEAN" { // SQLite has only numbers
			values[i] = number != 0
		}
	}
	return values, err
}
