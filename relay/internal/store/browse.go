package store

import (
	"context"
	"math"
	"time"
)

// The queries here go by index from a cursor, so each costs the same however much is stored and
// however deep the page.

// MaxRank is the lowest place that Rank counts to.
const MaxRank = 1000

// Filter picks matches. The zero value picks all, from the newest.
type Filter struct {
	// Live picks only live matches, and Over only the others.
	Live, Over bool
	Player     *[32]byte
	// Before and BeforeID are the start and the id of the previous page's last match.
	Before   time.Time
	BeforeID string
}

// clauses has all of the filter but its player, for a table with that column for a match's start.
func (f Filter) clauses(started string, limit int) (where, order string, args []any) {
	args = []any{micros(f.Before), f.BeforeID, limit}
	if f.BeforeID == "" {
		args[0] = int64(math.MaxInt64)
	}
	where = ` WHERE (` + started + `, id) < ($1, $2)`
	if f.Live {
		where += ` AND verdict = 'live'`
	}
	if f.Over {
		where += ` AND verdict <> 'live'`
	}
	return where, ` ORDER BY ` + started + ` DESC, id DESC LIMIT $3`, args
}

func (f Filter) query(limit int) (string, []any) {
	where, order, args := f.clauses("started", limit)
	query := `SELECT ` + recordColumns + `, EXISTS (SELECT 1 FROM voided WHERE voided.id = matches.id) AS is_void FROM matches` + where
	if f.Player == nil {
		return query + order, args
	}
	return `SELECT * FROM (` + query + ` AND key1 = $4` + order + `) AS side1 UNION ALL
		SELECT * FROM (` + query + ` AND key2 = $4 AND key1 <> $4` + order + `) AS side2` + order, append(args, f.Player[:])
}

// Matches returns a page of matches, newest first, without their health.
func (s *Store) Matches(ctx context.Context, filter Filter, limit int) ([]Record, error) {
	query, args := filter.query(limit)
	return list(s.reader(ctx), func(row scanner) (record Record, err error) {
		err = record.scan(row, &record.Voided)
		return record, err
	}, query, args...)
}

// CountOver returns the number of matches, 1v1 or of groups, that are not live. It reads them all, so no page uses it.
func (s *Store) CountOver(ctx context.Context) (int, error) {
	return scanValue[int](s.reader(ctx).row(`SELECT (SELECT count(*) FROM matches WHERE verdict <> 'live') +
		(SELECT count(*) FROM group_matches WHERE verdict <> 'live')`))
}

// LadderCursor is where an entry stands in its ladder. The zero value is above the top.
type LadderCursor struct {
	Tier   int
	Rating float64
	Key    [32]byte
}

// Cursor returns the cursor for the entries below this one.
func (e *Entry) Cursor() LadderCursor { return LadderCursor{e.tier, e.Rating, e.Key} }

const (
	// Within a tier the cursor is a range of the index. Across tiers SQLite would not see that.
	ladderQuery = `SELECT ` + entryColumns + ` FROM standings WHERE game = $1 AND tier = $2 AND (rating, player) < ($3, $4)
		AND ` + notBanned + ` ORDER BY rating DESC, player DESC LIMIT $5`
	rankQuery = `SELECT count(*) FROM (SELECT 1 FROM standings WHERE game = $1 AND tier = $5 AND (rating, player) > ($2, $3)
		AND ` + notBanned + ` ORDER BY rating, player LIMIT $4) AS above`
	entriesQuery = `SELECT ` + entryColumns + ` FROM standings WHERE player = $1 ORDER BY game LIMIT 32`
)

// Ladder returns a page of a game's rated players who are not banned: the settled by rating, and then the provisional.
func (s *Store) Ladder(ctx context.Context, game string, below LadderCursor, limit int) (entries []Entry, err error) {
	if below.Tier != tierSettled && below.Tier != tierProvisional {
		below = LadderCursor{Tier: tierSettled, Rating: math.MaxFloat64}
	}
	for ; below.Tier > 0 && len(entries) < limit; below = (LadderCursor{Tier: below.Tier - 1, Rating: math.MaxFloat64}) {
		more, err := list(s.reader(ctx), scanEntry, ladderQuery, clean(game), below.Tier, below.Rating, below.Key[:], limit-len(entries))
		if err != nil {
			return nil, err
		}
		entries = append(entries, more...)
	}
	return entries, nil
}

// Rank returns a player's place on the ladder, or 0 if they are unrated, banned or below MaxRank.
func (s *Store) Rank(ctx context.Context, entry Entry) (int, error) {
	if entry.tier == 0 {
		return 0, nil
	}
	if banned, err := s.IsBanned(ctx, entry.Key); err != nil || banned {
		return 0, err
	}
	above, err := scanValue[int](s.reader(ctx).row(rankQuery, entry.Game, entry.Rating, entry.Key[:], MaxRank, entry.tier))
	if err == nil && entry.tier == tierProvisional {
		var settled int
		settled, err = scanValue[int](s.reader(ctx).row(rankQuery, entry.Game, -math.MaxFloat64, entry.Key[:], MaxRank, tierSettled))
		above += settled
	}
	if err != nil || above >= MaxRank {
		return 0, err
	}
	return above + 1, nil
}

// Entries returns a player's standing in each game in which they have one.
func (s *Store) Entries(ctx context.Context, key [32]byte) ([]Entry, error) {
	return list(s.reader(ctx), scanEntry, entriesQuery, key[:])
}

// Games returns the games that have a ladder.
func (s *Store) Games(ctx context.Context) ([]string, error) {
	return list(s.reader(ctx), scanValue[string], `SELECT game FROM ladders ORDER BY game LIMIT 32`)
}
