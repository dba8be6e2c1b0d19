// Package storetest fills a store with many matches, far faster than finishing each would.
package storetest

import (
	"crypto/sha256"
	"database/sql"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

const (
	// Game is the game of every match.
	Game = "duel"
	// LiveMatches is how many of the newest are live.
	LiveMatches = 60
	// MatchesPerPlayer sets the size of the ladder.
	MatchesPerPlayer = 5
)

// Key is a player's key. Player 0 is in every tenth match.
func Key(player int) [32]byte { return sha256.Sum256(fmt.Append(nil, "player", player)) }

// ID is a match's id. Like real ones, they are in no order.
func ID(match int) string { return fmt.Sprintf("%x", Key(-match))[:32] }

// Started is when a match began.
func Started(match int) time.Time { return time.Unix(1_700_000_000+int64(match), 0) }

// Rating is a player's rating. Even players are settled, and odd ones provisional.
func Rating(player int) float64 { return 1000 + float64(player)/20 }

// Fill adds matches, their recordings and their players to an empty store that has been opened.
func Fill(tb testing.TB, source string, matches int) {
	tb.Helper()
	driver := "sqlite"
	if strings.HasPrefix(source, "postgres://") {
		driver = "pgx"
	}
	db, err := sql.Open(driver, source)
	require.NoError(tb, err)
	defer db.Close() //nolint:errcheck // the commit has reported
	tx, err := db.BeginTx(tb.Context(), nil)
	require.NoError(tb, err)
	exec := func(query string, args ...any) {
		_, err := tx.ExecContext(tb.Context(), query, args...)
		require.NoError(tb, err)
	}
	players, filler := matches/MatchesPerPlayer, make([]byte, 4000)
	exec(`INSERT INTO ladders VALUES ($1)`, Game)
	exec(`INSERT INTO contents VALUES ($1, $2)`, filler[:32], filler)
	for player := range players {
		key := Key(player)
		exec(`INSERT INTO standings VALUES ($1, $2, 'Someone', $3, 80, 0.06, $4, $5, 0, 5, 5, 0, 0, 0, 0)`,
			key[:], Game, Rating(player), time.Now().UnixMicro(), 2-player%2)
	}
	for match := range matches {
		one, two, verdict := Key(1+match%(players-1)), Key(1+(7*match+1)%(players-1)), "valid"
		switch match % 20 {
		case 0:
			one = Key(0)
		case 10:
			two = Key(0)
		}
		if match >= matches-LiveMatches {
			verdict = "live"
		}
		exec(`INSERT INTO matches VALUES ($1, $2, 1, $3, 'One', 'ash', $4, 'Two', 'brick', 'a', $5, $5, 0, true, false, $6, 1, 0, '', 7000, 1, true, 1510, 1490, 10, -10, $7, $5, 2, 1)`,
			ID(match), Game, one[:], two[:], Started(match).UnixMicro(), verdict, verdict != "live")
		exec(`INSERT INTO recordings VALUES ($1, $2, $3, $4, $5)`, ID(match), filler[:32], filler[:400], filler[:250], filler[:1200])
	}
	// Every fourth match has a group beside it, with the same id and players.
	exec(`INSERT INTO group_matches SELECT id, 'arena', 1, 2, relay, started, ended, 0, false, false, verdict, finished, '', 0, frames, 1, seen
		FROM matches WHERE started % 4000000 = 0`)
	for _, seat := range []string{"1", "2"} {
		exec(`INSERT INTO group_players SELECT id, ` + seat + `, ` + seat + `, key` + seat + `, 'Someone', 0, 0, 1, 100, started, true
			FROM matches WHERE started % 4000000 = 0`)
	}
	if driver == "pgx" { // as autovacuum would have; SQLite goes without
		exec(`ANALYZE`)
	}
	require.NoError(tb, tx.Commit())
}
