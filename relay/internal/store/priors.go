package store

import (
	"errors"
	"math"
	"time"

	"github.com/backstep/backstep/relay/internal/glicko"
)

// sameRating is the largest difference that is only rounding.
const sameRating = 1e-9

// prior is as much of a standing as decides what the next match does to it.
type prior struct {
	rating  glicko.Rating
	ratedAt time.Time
	conduct float64
}

func (e *Entry) prior() prior { return prior{e.rating, e.LastRated, e.Conduct} }

func (p prior) entry() Entry {
	return Entry{rating: p.rating, LastRated: p.ratedAt, Standing: Standing{Conduct: p.conduct}}
}

// countedMatch is one that went into its players' standings. It is smaller than a Record, since a whole season's may be read.
type countedMatch struct {
	id            string
	keys          [2][32]byte
	ended         time.Time
	queued        bool
	verdict       Verdict
	winner, blame int
	outcome       Outcome
	// counted is when, and before the standings that it found. Unless known, they are its end and zero.
	counted time.Time
	before  [2]prior
	known   bool
}

// apply returns the standings after the match. Their wins and the like count only this match.
func (c *countedMatch) apply(before [2]prior) ([2]Entry, Outcome) {
	entries := [2]Entry{before[0].entry(), before[1].entry()}
	match := Match{Ended: c.ended, Queued: c.queued, Verdict: c.verdict, Winner: c.winner, Blame: c.blame}
	outcome := apply(&entries, &match, c.outcome.Rated)
	return entries, outcome
}

const (
	priorColumns = `value1, deviation1, volatility1, rated_at1, conduct1, value2, deviation2, volatility2, rated_at2, conduct2`
	// countedMatches has those of the game $1 that Match.counts, or did before a player was forgotten.
	countedMatches = ` FROM matches LEFT JOIN prior_standings USING (id) WHERE game = $1 AND id NOT IN (SELECT id FROM voided)
		AND (counted IS NOT NULL OR verdict IN ('valid', 'forfeit', 'desync') AND NOT modded AND (queued OR blame <> 0)
		AND key1 <> key2 AND key1 <> ` + noKey + ` AND key2 <> ` + noKey + `)`
	seasonStart = `(SELECT coalesce(max(started), 0) FROM seasons)`
)

// countedSince returns a game's matches from that time on, in the order in which they were counted.
func (s querier) countedSince(game string, since time.Time) ([]countedMatch, error) {
	return list(s, scanCounted, `SELECT id, key1, key2, ended, queued, verdict, winner, blame, rated, rating1, rating2, change1, change2,
		coalesce(counted, ended) AS turn, counted IS NOT NULL,
		coalesce(value1, 0), coalesce(deviation1, 0), coalesce(volatility1, 0), coalesce(rated_at1, 0), coalesce(conduct1, 0),
		coalesce(value2, 0), coalesce(deviation2, 0), coalesce(volatility2, 0), coalesce(rated_at2, 0), coalesce(conduct2, 0)`+
		countedMatches+` AND coalesce(counted, ended) >= $2 ORDER BY turn, ended, id`, game, micros(since))
}

func scanCounted(row scanner) (c countedMatch, err error) {
	o := &c.outcome
	into := []any{
		&c.id, (*keyColumn)(&c.keys[0]), (*keyColumn)(&c.keys[1]), (*timeColumn)(&c.ended), &c.queued, &c.verdict, &c.winner, &c.blame,
		&o.Rated, &o.Rating[0], &o.Rating[1], &o.Change[0], &o.Change[1], (*timeColumn)(&c.counted), &c.known,
	}
	for side := range c.before {
		p := &c.before[side]
		into = append(into, &p.rating.Value, &p.rating.Deviation, &p.rating.Volatility, (*timeColumn)(&p.ratedAt), &p.conduct)
	}
	err = row.Scan(into...)
	return c, err
}

// savePriors keeps the standings from before a match. Unless it has some already, counted is when; zero is now.
func (s querier) savePriors(id string, counted time.Time, before [2]prior) error {
	args := []any{id, micros(counted)}
	for _, p := range before {
		args = append(args, p.rating.Value, p.rating.Deviation, p.rating.Volatility, micros(p.ratedAt), p.conduct)
	}
	return s.exec(`INSERT INTO prior_standings (id, counted, `+priorColumns+`) VALUES ($1, coalesce(nullif(CAST($2 AS BIGINT), 0), {now}), `+parameters(3, 10)+`)
		ON CONFLICT (id) DO UPDATE SET (`+priorColumns+`) = (`+parameters(3, 10)+`)`, args...)
}

// completePriors works out the priors of this season's matches that an earlier release stored, by rating them all again.
func (s querier) completePriors(game string) error {
	started, err := scanValue[timeColumn](s.row(`SELECT ` + seasonStart))
	if err != nil {
		return err
	}
	missing, err := scanValue[int](s.row(`SELECT count(*)`+countedMatches+` AND counted IS NULL AND ended >= $2`, game, micros(time.Time(started))))
	if err != nil || missing == 0 {
		return err
	}
	matches, err := s.countedSince(game, time.Time(started))
	if err != nil {
		return err
	}
	latest := map[[32]byte]prior{}
	for _, match := range matches {
		if !match.known {
			if err := s.inferPriors(game, &match, latest); err != nil {
				return err
			}
		}
		after, _ := match.apply(match.before)
		for side, key := range match.keys {
			latest[key] = after[side].prior()
		}
	}
	return nil
}

// inferPriors is exact unless some of a player's matches have been deleted. The rating itself is then still
// known, and the player's present deviation stands in for the one that they had.
func (s querier) inferPriors(game string, match *countedMatch, latest map[[32]byte]prior) error {
	for side, key := range match.keys {
		before, seen := latest[key]
		if !seen {
			before.rating = glicko.Unrated()
		}
		value := match.outcome.Rating[side] - match.outcome.Change[side]
		if match.outcome.Rated && math.Abs(value-before.rating.Value) > sameRating {
			if before.ratedAt.IsZero() {
				present, err := s.entry(game, key)
				if err != nil && !errors.Is(err, ErrNotFound) {
					return err
				} else if err == nil {
					before.rating, before.ratedAt = present.rating, match.ended
				}
			}
			before.rating.Value = value
		}
		match.before[side] = before
	}
	return s.savePriors(match.id, match.counted, match.before)
}

func (s querier) entry(game string, key [32]byte) (Entry, error) {
	return scanEntry(s.row(`SELECT `+entryColumns+` FROM standings WHERE player = $1 AND game = $2`, key[:], clean(game)))
}
