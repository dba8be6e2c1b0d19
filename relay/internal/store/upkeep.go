package store

import (
	"context"
	"slices"
	"strings"
	"time"
)

const (
	// AbandonTime is how long a live match may go without a Touch, and a relay be found without a
	// lease, before a Sweep gives it up.
	AbandonTime = 3 * time.Minute
	// batchRows keeps each transaction of upkeep short, since results wait behind it.
	batchRows = 200

	abandonedReason = "the relay stopped, and the players did not come back"
	// markLive makes a match with no result live, even one that was given up.
	markLive = `verdict = 'live', reason = '', ended = 0, winner = 0, seen = {now}`
)

// matchTables names the tables of one kind of match.
type matchTables struct {
	matches, recordings string
	// touchable picks the rows that Touch may make live.
	touchable string
}

func allMatchTables() []matchTables {
	return []matchTables{
		{"matches", "recordings", `NOT finished`},
		// A group that everyone left is not finished, and may have ended since the caller listed it. So a row that has
		// ended is made live only after 30 seconds.
		{"group_matches", "group_recordings", `NOT finished AND (verdict = 'live' OR seen < {now} - 30000000)`},
	}
}

// Touch notes that a relay still serves these matches, which may be 1v1 or of groups.
func (s *Store) Touch(ctx context.Context, ids []string) error {
	for batch := range slices.Chunk(ids, batchRows) {
		for _, t := range allMatchTables() {
			err := s.writer(ctx).exec(`UPDATE `+t.matches+` SET `+markLive+` WHERE id IN (SELECT id FROM `+t.matches+`
				WHERE `+t.touchable+` AND id IN (`+parameters(1, len(batch))+`) {lock or skip})`, idArguments(batch)...)
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func idArguments(ids []string) []any {
	args := make([]any, len(ids))
	for i, id := range ids {
		args[i] = clean(strings.ToLower(id))
	}
	return args
}

// Sweep closes the matches that no relay serves and returns their number. It also removes what
// has expired, and what dead relays left.
func (s *Store) Sweep(ctx context.Context) (abandoned int64, err error) {
	db, grace := s.writer(ctx), AbandonTime.Microseconds()
	for _, t := range allMatchTables() {
		closed, err := db.change(`UPDATE `+t.matches+` SET verdict = 'unverified', reason = $1, ended = seen WHERE id IN
			(SELECT id FROM `+t.matches+` WHERE verdict = 'live' AND seen < {now} - $2 {lock or skip})`, abandonedReason, grace)
		if err != nil {
			return abandoned, err
		}
		abandoned += closed
	}
	for _, query := range []string{
		`DELETE FROM bans WHERE expires <> 0 AND expires <= {trusted}`,
		`DELETE FROM rivalries WHERE (game, low, high) IN
			(SELECT game, low, high FROM rivalries WHERE forgotten_at < {trusted} LIMIT 20000 {lock or skip})`,
		`UPDATE standings SET tier = 1 WHERE (player, game) IN
			(SELECT player, game FROM standings WHERE tier = 2 AND settled_until < {now} LIMIT 2000 {lock or skip})`,
		// After an outage of the database every lease has ended, so the grace runs from when that is seen.
		`UPDATE relays SET missed = {now} WHERE missed IS NULL AND expires <= {now}`,
	} {
		if err := db.exec(query); err != nil {
			return abandoned, err
		}
	}
	if err := db.exec(`DELETE FROM relays WHERE missed < {now} - $1`, grace); err != nil {
		return abandoned, err
	}
	for _, table := range relayTables() {
		if err := db.exec(`DELETE FROM `+table+` WHERE created < {now} - $1 AND relay NOT IN (SELECT name FROM relays)`, grace); err != nil {
			return abandoned, err
		}
	}
	return abandoned, db.expireModeration()
}

// Prune deletes one small batch of the matches that started more than age ago, and returns their
// number. Standings stay. The database uses the space again.
func (s *Store) Prune(ctx context.Context, age time.Duration) (deleted int, err error) {
	err = s.transact(ctx, func(tx querier) error {
		if s.Shared() { // two relays at once could each leave shared data for the other to delete
			if alone, err := scanValue[bool](tx.row(`SELECT pg_try_advisory_xact_lock($1)`, pruneLock)); !alone {
				return err
			}
		}
		if err := tx.exec(`DELETE FROM tournaments WHERE NOT active AND changed < {trusted} - $1`, age.Microseconds()); err != nil {
			return err
		}
		for _, t := range allMatchTables() {
			ids, err := list(tx, scanValue[string], `SELECT id FROM `+t.matches+` WHERE started < {trusted} - $1 AND verdict <> 'live'
				ORDER BY started LIMIT $2 {lock or skip}`, age.Microseconds(), batchRows-deleted)
			if err == nil && len(ids) > 0 {
				err = tx.deleteMatches(t, ids)
			}
			if err != nil {
				return err
			}
			deleted += len(ids)
		}
		return nil
	})
	if err != nil {
		return 0, err
	}
	return deleted, nil
}

func (s querier) deleteMatches(t matchTables, ids []string) error {
	among, args := ` WHERE id IN (`+parameters(1, len(ids))+`)`, idArguments(ids)
	hashes, err := list(s, scanValue[[]byte], `SELECT DISTINCT content FROM `+t.recordings+among, args...)
	if err != nil {
		return err
	}
	if err := s.exec(`DELETE FROM `+t.matches+among, args...); err != nil {
		return err
	}
	for _, hash := range hashes {
		err := s.exec(`DELETE FROM contents WHERE hash = $1 AND NOT EXISTS (SELECT 1 FROM recordings WHERE content = $1)
			AND NOT EXISTS (SELECT 1 FROM group_recordings WHERE content = $1)`, hash)
		if err != nil {
			return err
		}
	}
	return nil
}
