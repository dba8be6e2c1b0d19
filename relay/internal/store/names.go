package store

import (
	"context"
	"slices"
)

// Names reads at most this many standings, and this many of the newest matches of each kind.
const (
	maxNamedStandings = 100_000
	maxNamedMatches   = 20_000
)

// Names returns the players who have a standing or a recent match, each once and by the name that their page has.
// Unlike the queries of other pages it reads many rows, so keep its answer for a while.
func (s *Store) Names(ctx context.Context) (players []Player, err error) {
	scan := func(row scanner) (p Player, err error) {
		err = row.Scan((*keyColumn)(&p.Key), &p.Name)
		return p, err
	}
	rated, err := list(s.reader(ctx), scan, `SELECT player, name FROM standings LIMIT $1`, maxNamedStandings)
	if err != nil {
		return nil, err
	}
	recent, err := list(s.reader(ctx), scan, `WITH
		duels AS (SELECT started, key1, name1, key2, name2 FROM matches ORDER BY started DESC LIMIT $1),
		crowds AS (SELECT id FROM group_matches ORDER BY started DESC LIMIT $1)
		SELECT player, name FROM (
			SELECT started, key1 AS player, name1 AS name FROM duels UNION ALL SELECT started, key2, name2 FROM duels
			UNION ALL SELECT match_start, player, name FROM crowds JOIN group_players USING (id) WHERE listed
		) AS seen ORDER BY started DESC`, maxNamedMatches)
	known := map[[32]byte]bool{{}: true} // a group's player may have no key
	for _, player := range slices.Concat(rated, recent) {
		if !known[player.Key] {
			known[player.Key] = true
			players = append(players, player)
		}
	}
	return players, err
}
