package store

import (
	"bytes"
	"context"
	"errors"
	"time"

	"github.com/backstep/backstep/relay/internal/glicko"
)

const (
	// ratingPeriod is the unit in which idleness raises a deviation. Each match is a period too.
	ratingPeriod = 24 * time.Hour
	// settledDeviation is the highest of a rating that is not provisional.
	settledDeviation = 110

	// Two players' first rivalryBurst matches are rated, and after those one each rivalryInterval.
	rivalryBurst    = 5
	rivalryInterval = 24 * time.Hour

	// conductStep is how far one queue match moves conduct towards 0 or 1.
	conductStep = 0.1
)

// The ladder's tiers. Players who were never rated have 0.
const (
	tierProvisional = 1
	tierSettled     = 2
)

// Standing is a player's rating and record in one game.
type Standing struct {
	Rating, Deviation float64
	Provisional       bool
	// Matches counts rated matches. Quits and Desyncs count blame in any refereed match with no mod.
	Matches, Quits, Desyncs int
	// Conduct runs from 0, clean, to 1. It is the recent share of queue matches in which the player
	// was blamed. Rooms do not move it: friends may walk out, and could otherwise wash it clean.
	Conduct float64
}

// Entry is a line of a ladder.
type Entry struct {
	Standing
	Key                 [32]byte
	Game, Name          string
	Wins, Losses, Draws int
	// LastRated is when the last rated match ended.
	LastRated time.Time

	// rating is as of LastRated.
	rating glicko.Rating
	tier   int
}

const entryColumns = `player, game, name, rating, deviation, volatility, rated_at, tier, wins, losses, draws, quits, desyncs, conduct`

func scanEntry(row scanner) (e Entry, err error) {
	err = row.Scan((*keyColumn)(&e.Key), &e.Game, &e.Name, &e.rating.Value, &e.rating.Deviation, &e.rating.Volatility,
		(*timeColumn)(&e.LastRated), &e.tier, &e.Wins, &e.Losses, &e.Draws, &e.Quits, &e.Desyncs, &e.Conduct)
	now := e.ratingAt(time.Now())
	e.Rating, e.Deviation, e.Provisional, e.Matches = now.Value, now.Deviation, now.Deviation > settledDeviation, e.Wins+e.Losses+e.Draws
	return e, err
}

func (e *Entry) ratingAt(when time.Time) glicko.Rating {
	return e.rating.Idle(float64(when.Sub(e.LastRated)) / float64(ratingPeriod))
}

// Standing returns a player's standing now. An unknown key has a new player's.
func (s *Store) Standing(ctx context.Context, game string, key [32]byte) (Standing, error) {
	entry, err := s.reader(ctx).entry(game, key)
	if errors.Is(err, ErrNotFound) {
		return Standing{Rating: glicko.Unrated().Value, Deviation: glicko.Unrated().Deviation, Provisional: true}, nil
	}
	return entry.Standing, err
}

// counts reports whether a result goes into its players' standings.
func (m *Match) counts() bool {
	one, two := m.Players[0], m.Players[1]
	return m.refereed() && !m.Modded && one.Key != two.Key && !one.Forgotten() && !two.Forgotten() && (m.Queued || m.Blame != 0)
}

// lowSide is the index of the player with the lower key.
func (m *Match) lowSide() int { return max(bytes.Compare(m.Players[0].Key[:], m.Players[1].Key[:]), 0) }

func (s querier) lockEntries(match *Match) (entries [2]Entry, err error) {
	for _, side := range []int{match.lowSide(), 1 - match.lowSide()} {
		if entries[side], err = s.lockEntry(match.Game, match.Players[side]); err != nil {
			break
		}
	}
	return entries, err
}

// count adds a result to its players' standings, and also returns those as they were.
func (s querier) count(match *Match) (outcome Outcome, before [2]Entry, err error) {
	if !match.counts() {
		return Outcome{}, before, nil
	}
	before, err = s.lockEntries(match)
	fresh := false
	if _, decided := match.score(); err == nil && decided && match.Queued {
		fresh, err = s.countPairing(match, before[match.lowSide()].Key, before[1-match.lowSide()].Key)
	}
	if err != nil {
		return Outcome{}, before, err
	}
	entries := before
	outcome = apply(&entries, match, fresh)
	for side := range entries {
		if err := s.saveEntry(&entries[side]); err != nil {
			return Outcome{}, before, err
		}
	}
	err = s.savePriors(match.ID, time.Time{}, [2]prior{before[0].prior(), before[1].prior()})
	if err == nil && outcome.Rated && entries[0].Matches == 0 {
		err = s.exec(`INSERT INTO ladders (game) VALUES ($1) ON CONFLICT DO NOTHING`, match.Game)
	}
	return outcome, before, err
}

func apply(entries *[2]Entry, match *Match, mayRate bool) (outcome Outcome) {
	if score, decided := match.score(); decided && mayRate {
		outcome = rate(entries, score, match.Ended)
	}
	for side := range entries {
		entries[side].updateConduct(match, match.Blame == side+1)
	}
	return outcome
}

// score is side 1's.
func (m *Match) score() (score float64, decided bool) {
	switch {
	case m.Winner != 0:
		return float64(2 - m.Winner), true
	case m.Verdict == Valid:
		return 0.5, true
	}
	return float64(m.Blame - 1), m.Blame != 0
}

func rate(entries *[2]Entry, score float64, when time.Time) Outcome {
	outcome := Outcome{Rated: true}
	before := [2]glicko.Rating{entries[0].ratingAt(when), entries[1].ratingAt(when)}
	for side, score := range []float64{score, 1 - score} {
		entry, opponent := &entries[side], before[1-side]
		// Keys are free, so a result against a new one counts as a tenth of a game.
		trust := min(settledDeviation/opponent.Deviation, 1)
		entry.rating = before[side].Update(glicko.Game{Opponent: opponent, Score: score, Weight: trust * trust})
		outcome.Rating[side], outcome.Change[side] = entry.rating.Value, entry.rating.Value-before[side].Value
		if when.After(entry.LastRated) {
			entry.LastRated = when
		}
		entry.tier = entry.earnedTier()
		switch score {
		case 1:
			entry.Wins++
		case 0:
			entry.Losses++
		default:
			entry.Draws++
		}
	}
	return outcome
}

// earnedTier is as of the last rated match.
func (e *Entry) earnedTier() int {
	switch {
	case e.LastRated.IsZero():
		return 0
	case e.rating.Deviation > settledDeviation:
		return tierProvisional
	}
	return tierSettled
}

func (e *Entry) updateConduct(match *Match, blamed bool) {
	target := 0.0
	switch {
	case blamed && match.Verdict == Forfeit:
		e.Quits, target = e.Quits+1, 1
	case blamed && match.Verdict == Desync:
		e.Desyncs, target = e.Desyncs+1, 1
	}
	if match.Queued {
		e.Conduct += conductStep * (target - e.Conduct)
	}
}

// lockEntry also makes the entry of a new player, and keeps the name current. Playing once with no name does not erase it.
func (s querier) lockEntry(game string, player Player) (Entry, error) {
	first := glicko.Unrated()
	return scanEntry(s.row(`INSERT INTO standings (player, game, name, rating, deviation, volatility) VALUES ($1, $2, $3, $4, $5, $6)
		ON CONFLICT (player, game) DO UPDATE SET name = COALESCE(NULLIF(excluded.name, ''), standings.name) RETURNING `+entryColumns,
		player.Key[:], game, player.Name, first.Value, first.Deviation, first.Volatility))
}

// updateNames skips a locked entry rather than risk a deadlock. The player's next match names it.
func (s querier) updateNames(players [2]Player) error {
	return s.exec(`UPDATE standings SET name = CASE WHEN player = $1 THEN $2 ELSE $4 END WHERE (player, game) IN (SELECT player, game
		FROM standings WHERE player = $1 AND $2 NOT IN (name, '') OR player = $3 AND $4 NOT IN (name, '') {lock or skip})`,
		players[0].Key[:], players[0].Name, players[1].Key[:], players[1].Name)
}

func (s querier) saveEntry(e *Entry) error {
	const mostPeriods = 36500 // keeps the product within a Duration
	periods := min(max(e.rating.PeriodsUntil(settledDeviation), 0), mostPeriods)
	settledUntil := e.LastRated.Add(time.Duration(periods * float64(ratingPeriod)))
	return s.exec(`UPDATE standings SET (rating, deviation, volatility, rated_at, tier, settled_until, wins, losses, draws, quits, desyncs, conduct)
		= (`+parameters(3, 12)+`) WHERE player = $1 AND game = $2`,
		e.Key[:], e.Game, e.rating.Value, e.rating.Deviation, e.rating.Volatility, micros(e.LastRated), e.tier, micros(settledUntil),
		e.Wins, e.Losses, e.Draws, e.Quits, e.Desyncs, e.Conduct)
}

// countPairing reports whether the two have met seldom enough for this match to be rated.
func (s querier) countPairing(match *Match, low, high [32]byte) (bool, error) {
	now, interval := micros(match.Ended), rivalryInterval.Microseconds()
	changed, err := s.change(`INSERT INTO rivalries (game, low, high, forgotten_at) VALUES ($1, $2, $3, $4)
		ON CONFLICT (game, low, high) DO UPDATE
		SET forgotten_at = CASE WHEN rivalries.forgotten_at + $5 > $4 THEN rivalries.forgotten_at + $5 ELSE $4 END
		WHERE rivalries.forgotten_at <= $6`,
		match.Game, low[:], high[:], now+interval, interval, now+(rivalryBurst-1)*interval)
	return changed > 0, err
}
