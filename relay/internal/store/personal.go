package store

import (
	"context"
	"encoding/hex"
	"errors"
	"slices"
	"strings"
	"time"
)

// personalData is one kind of record about a player. In each statement $1 is the player's key.
type personalData struct {
	// name is the section's in an export.
	name string
	// export selects what the player may know. A column whose name ends in _at is a time, and one named name is theirs.
	export string
	// erase runs when the player is forgotten, and rename when they are given the name $2.
	erase, rename []string
}

// noKey is a forgotten player's, in SQL.
const noKey = `{no key}`

// allPersonalData lists every place in which a player's key or name is stored, but for tournaments. Relabelling sees to the matches
// themselves, since their replays must change too.
func allPersonalData() []personalData {
	return slices.Concat(personalResults(), personalPresence(), personalModeration())
}

func personalResults() []personalData {
	const rest = `, started AS started_at, ended AS ended_at, verdict, winner, blame, reason, frames, queued, modded, rated`
	return []personalData{{
		name: "matches",
		export: `SELECT id, game, 1 AS side, name1 AS name, character1 AS character, rating1 AS rating, change1 AS rating_change` + rest + `
			FROM matches WHERE key1 = $1 UNION ALL SELECT id, game, 2, name2, character2, rating2, change2` + rest + `
			FROM matches WHERE key2 = $1 ORDER BY started_at, id`,
		erase: []string{
			`DELETE FROM timeouts WHERE id IN (SELECT id FROM matches WHERE key1 = $1 OR key2 = $1)`,
			`DELETE FROM tickets WHERE player = $1`,
		},
	}, {
		name: "groups",
		export: `SELECT id, game, started AS started_at, ended AS ended_at, verdict, seat, name, joined_frame, left_frame, place, score
			FROM group_players JOIN group_matches USING (id) WHERE id IN (SELECT id FROM group_players WHERE player = $1 AND listed)
			AND player = $1 ORDER BY started, id, number`,
	}, {
		name: "standings",
		export: `SELECT game, name, rating, deviation, volatility, rated_at, wins, losses, draws, quits, desyncs, conduct
			FROM standings WHERE player = $1 ORDER BY game`,
		erase:  []string{`DELETE FROM standings WHERE player = $1`, `DELETE FROM rivalries WHERE low = $1 OR high = $1`},
		rename: []string{`UPDATE standings SET name = $2 WHERE player = $1`},
	}, {
		name:   "seasons",
		export: `SELECT season, game, place, name, rating, wins, losses, draws FROM final_standings WHERE player = $1 ORDER BY season, game`,
		erase:  []string{`DELETE FROM final_standings WHERE player = $1`},
		rename: []string{`UPDATE final_standings SET name = $2 WHERE player = $1`},
	}}
}

// personalModeration leaves the names in reports as they were when a player is renamed, since a name may be the complaint.
func personalModeration() []personalData {
	return []personalData{{
		name:   "connections",
		export: `SELECT name, game, platform, address, started AS started_at, seen AS seen_at FROM connections WHERE player = $1`,
		erase:  []string{`DELETE FROM connections WHERE player = $1`},
		rename: []string{`UPDATE connections SET name = $2 WHERE player = $1`},
	}, {
		name:   "reports_made",
		export: `SELECT created AS created_at, reporter_name AS name, match_id, text, closed AS closed_at FROM reports WHERE reporter = $1 ORDER BY created`,
		erase:  []string{`UPDATE reports SET reporter = ` + noKey + `, reporter_name = '', text = '' WHERE reporter = $1`},
	}, {
		// The match and the text would tell the player who reported them.
		name:   "reports_received",
		export: `SELECT player_name AS name, closed AS closed_at FROM reports WHERE player = $1 ORDER BY created`,
		erase:  []string{`DELETE FROM reports WHERE player = $1`},
	}, {
		name:   "chat_in_reports",
		export: `SELECT DISTINCT said AS said_at, name, text FROM report_lines WHERE player = $1 ORDER BY said_at`,
		erase:  []string{`DELETE FROM report_lines WHERE player = $1`},
	}, {
		name: "bans",
		export: `SELECT reason, created AS created_at, expires AS expires_at, coalesce(address, '') AS address
			FROM bans LEFT JOIN address_bans USING (subject) WHERE subject = ` + hexOf("$1"),
		erase: []string{`DELETE FROM bans WHERE subject = ` + hexOf("$1")},
	}, {
		name:   "orders",
		export: `SELECT kind, text, created AS created_at, expires AS expires_at FROM orders WHERE player = $1 ORDER BY created`,
		erase:  []string{`DELETE FROM orders WHERE player = $1`},
	}, {
		// So might the note on a report.
		name:   "acts",
		export: `SELECT created AS created_at, kind, CASE WHEN kind = 'close' THEN '' ELSE detail END AS detail FROM acts WHERE player = $1 ORDER BY created`,
		erase:  []string{`UPDATE acts SET player = ` + noKey + `, target = '', detail = '' WHERE player = $1`},
	}}
}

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

// Knows reports whether anything is stored about a player.
func (s *Store) Knows(ctx context.Context, key [32]byte) (bool, error) {
	for _, kind := range allPersonalData() {
		_, err := scanValue[int](s.reader(ctx).row(`SELECT 1 FROM (`+kind.export+`) AS records LIMIT 1`, key[:]))
		if !errors.Is(err, ErrNotFound) {
			return err == nil, err
		}
	}
	entries, err := s.reader(ctx).entriesOf(key)
	return len(entries) > 0, err
}

// NameOf returns a player's latest name, which is empty if there is none.
func (s *Store) NameOf(ctx context.Context, key [32]byte) (string, error) {
	return scanValue[string](s.reader(ctx).row(`SELECT coalesce(
		(SELECT text FROM orders WHERE player = $1 AND kind = 'rename'),
		(SELECT name FROM connections WHERE player = $1),
		(SELECT name FROM standings WHERE player = $1 ORDER BY rated_at DESC LIMIT 1),
		(SELECT name1 FROM matches WHERE key1 = $1 ORDER BY started DESC LIMIT 1),
		(SELECT name2 FROM matches WHERE key2 = $1 ORDER BY started DESC LIMIT 1),
		(SELECT name FROM group_players WHERE player = $1 AND listed ORDER BY match_start DESC LIMIT 1), '')`, key[:]))
}

// contains is true where a column has the text $1, whatever its letter case. Unlike LIKE, it has no wildcards.
func contains(column string) string {
	return `replace(lower(` + column + `), lower($1), '') <> lower(` + column + `)`
}

// KnownPlayers returns the players who are rated or were lately connected, once for each name that they have there.
func (s *Store) KnownPlayers(ctx context.Context) ([]Label, error) {
	return list(s.reader(ctx), scanLabel, `SELECT player, name FROM connections UNION SELECT player, name FROM standings`)
}
