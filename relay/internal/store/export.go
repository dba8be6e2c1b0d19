package store

import (
	"context"
	"encoding/hex"
	"errors"
	"slices"
	"strings"
	"time"
)

// Row is a record in an export, by column. Each value is a string, a number, a bool, a time or nil.
type Row map[string]any

// PersonalData is all that is stored about one player, by section.
type PersonalData map[string][]Row

// Names returns every name under which the player is recorded.
func (d PersonalData) Names() (names []string) {
	for _, rows := range d {
		for _, row := range rows {
			if name, _ := row["name"].(string); name != "" {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Export returns what is stored about a player, but for their replays.
func (m Moderator) Export(ctx context.Context, key [32]byte) (PersonalData, error) {
	data, err := m.store.reader(ctx).personalData(key)
	if err != nil {
		return nil, err
	}
	return data, m.store.LogAct(ctx, Act{Source: m.source, Kind: "export", Player: key})
}

func (s querier) personalData(key [32]byte) (PersonalData, error) {
	entries, err := s.entriesOf(key)
	if err != nil {
		return nil, err
	}
	data := PersonalData{"tournaments": entries}
	for _, kind := range allPersonalData() {
		rows, err := s.exportRows(kind.export, key)
		if err != nil {
			return nil, err
		}
		data[kind.name] = rows
	}
	return data, nil
}

func (s querier) exportRows(query string, key [32]byte) ([]Row, error) {
	rows, err := s.on.QueryContext(s.ctx, s.dialect(query), key[:])
	if err != nil {
		return nil, err
	}
	defer rows.Close() //nolint:errcheck // Err reports the same
	columns, err := rows.ColumnTypes()
	all := []Row{}
	for err == nil && rows.Next() {
		var values []any
		values, err = scanUntyped(rows, columns)
		row := Row{}
		for i, column := range columns {
			row[column.Name()] = exportedValue(column.Name(), values[i])
		}
		all = append(all, row)
	}
	return all, errors.Join(err, rows.Err())
}

func exportedValue(column string, value any) any {
	if data, isBytes := value.([]byte); isBytes {
		return hex.EncodeToString(data)
	}
	count, isNumber := value.(int64)
	switch {
	case !isNumber || !strings.HasSuffix(column, "_at"):
		return value
	case count == 0:
		return nil
	}
	return time.UnixMicro(count).UTC()
}
