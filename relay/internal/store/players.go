package store

import (
	"context"
	"errors"
)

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
	return s.reader(ctx).nameOf(key)
}

func (s querier) nameOf(key [32]byte) (string, error) {
	return scanValue[string](s.row(`SELECT coalesce(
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
