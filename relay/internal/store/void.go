package store

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/backstep/backstep/relay/internal/glicko"
)

// Errors of Void, for errors.Is.
var (
	ErrStillLive   = errors.New("the match is still being played")
	ErrAlreadyVoid = errors.New("the match is void already")
	ErrPastSeason  = errors.New("the match is of a season that has ended")
)

// Repair counts what voiding a match has changed.
type Repair struct {
	// Matches counts the later ones that were rated again, and Players the standings.
	Matches, Players int
}

// Void takes a match out of the standings, and rates again every later match that it had an effect on.
func (m Moderator) Void(ctx context.Context, id, reason string) (repair Repair, err error) {
	id = clean(strings.ToLower(id))
	err = m.do(ctx, &Act{Kind: "void", Target: id, Detail: reason}, func(tx querier) error {
		if err := tx.lockResults(); err != nil {
			return err
		}
		record, err := scanRecord(tx.row(`SELECT `+recordColumns+` FROM matches WHERE id = $1`, id))
		if err == nil {
			repair, err = tx.void(&record)
		}
		return err
	})
	return repair, err
}

func (s querier) isVoid(id string) (bool, error) {
	return scanValue[bool](s.row(`SELECT count(*) > 0 FROM voided WHERE id = $1`, id))
}

func (s querier) void(record *Record) (repair Repair, err error) {
	switch void, err := s.isVoid(record.ID); {
	case err != nil:
		return repair, err
	case void:
		return repair, ErrAlreadyVoid
	case record.Verdict == Live:
		return repair, ErrStillLive
	}
	if repair, err = s.uncount(record); err != nil {
		return repair, err
	}
	if err := s.voidInTournament(record.ID); err != nil {
		return repair, err
	}
	return repair, s.execEach([]string{
		`INSERT INTO voided (id) VALUES ($1)`,
		`DELETE FROM prior_standings WHERE id = $1`,
		`DELETE FROM timeouts WHERE id = $1`,
		`UPDATE matches SET rated = false, rating1 = 0, rating2 = 0, change1 = 0, change2 = 0, finished = true WHERE id = $1`,
	}, record.ID)
}

// OfPastSeason reports whether a match went into a ladder that is final, so that it cannot be voided.
func (s *Store) OfPastSeason(ctx context.Context, game, id string) (bool, error) {
	_, err := s.reader(ctx).countedThisSeason(game, id)
	if errors.Is(err, ErrPastSeason) || errors.Is(err, ErrNotFound) {
		return errors.Is(err, ErrPastSeason), nil
	}
	return false, err
}

// countedThisSeason returns when a match went into the standings. It gives ErrNotFound if it never did, or ErrPastSeason.
func (s querier) countedThisSeason(game, id string) (counted time.Time, err error) {
	var seasonStarted time.Time
	err = s.row(`SELECT coalesce(counted, ended), `+seasonStart+countedMatches+` AND id = $2`, game, id).
		Scan((*timeColumn)(&counted), (*timeColumn)(&seasonStarted))
	if err == nil && counted.Before(seasonStarted) {
		err = ErrPastSeason
	}
	return counted, err
}

// uncount does nothing for a match that never went into the standings.
func (s querier) uncount(record *Record) (Repair, error) {
	counted, err := s.countedThisSeason(record.Game, record.ID)
	switch {
	case errors.Is(err, ErrNotFound):
		return Repair{}, nil
	case err != nil:
		return Repair{}, err
	}
	if err := s.completePriors(record.Game); err != nil {
		return Repair{}, err
	}
	matches, err := s.countedSince(record.Game, counted)
	if err != nil {
		return Repair{}, err
	}
	matches = matches[slices.IndexFunc(matches, func(c countedMatch) bool { return c.id == record.ID }):]
	if record.Rated { // the two get back one of the matches that they may have rated
		low, high := record.Players[record.lowSide()].Key, record.Players[1-record.lowSide()].Key
		err := s.exec(`UPDATE rivalries SET forgotten_at = forgotten_at - $4 WHERE game = $1 AND low = $2 AND high = $3`,
			record.Game, low[:], high[:], rivalryInterval.Microseconds())
		if err != nil {
			return Repair{}, err
		}
	}
	return s.rateWithout(record.Game, matches[0], matches[1:])
}

// correction is how a player's standing differs for the lack of a voided match, as of their latest match so far.
type correction struct {
	wrong, right prior
	// voided has the win, loss or quit to take back.
	voided Entry
}

// applyTo gives the right prior in place of the wrong one. Any other is moved by their difference, which keeps
// what else has changed it, such as a replaced forfeit.
func (c correction) applyTo(p prior) prior {
	move := func(value, wrong, right, lowest, highest float64) float64 {
		if math.Abs(value-wrong) <= sameRating {
			return right
		}
		return min(max(value+right-wrong, lowest), highest)
	}
	was, wrong, right := p.rating, c.wrong.rating, c.right.rating
	p.rating = glicko.Rating{
		Value:      move(was.Value, wrong.Value, right.Value, math.Inf(-1), math.Inf(1)),
		Deviation:  move(was.Deviation, wrong.Deviation, right.Deviation, min(was.Deviation, right.Deviation), glicko.Unrated().Deviation),
		Volatility: move(was.Volatility, wrong.Volatility, right.Volatility, min(was.Volatility, right.Volatility), max(was.Volatility, right.Volatility)),
	}
	p.conduct = move(p.conduct, c.wrong.conduct, c.right.conduct, 0, 1)
	if p.ratedAt.Equal(c.wrong.ratedAt) {
		p.ratedAt = c.right.ratedAt
	}
	return p
}

// corrections has no entry for a forgotten player, since all of those have the same key.
type corrections map[[32]byte]correction

func (s querier) rateWithout(game string, voided countedMatch, later []countedMatch) (repair Repair, err error) {
	all := corrections{}
	after, _ := voided.apply(voided.before)
	for side, key := range voided.keys {
		if voided.outcome.Rated { // which is exact even if the priors were inferred
			after[side].rating.Value = voided.outcome.Rating[side]
		}
		all[key] = correction{after[side].prior(), voided.before[side], after[side]}
	}
	for _, match := range later {
		delete(all, [32]byte{})
		changed, err := s.rateAgain(match, all)
		if err != nil {
			return repair, err
		}
		if changed {
			repair.Matches++
		}
	}
	delete(all, [32]byte{})
	for key, correction := range all {
		if err := s.correctEntry(game, key, correction); err != nil {
			return repair, err
		}
	}
	repair.Players = len(all)
	return repair, nil
}

// rateAgain reports whether it has changed the ratings of the match.
func (s querier) rateAgain(match countedMatch, all corrections) (changed bool, err error) {
	before, affected := match.before, false
	for side, key := range match.keys {
		if c, found := all[key]; found {
			before[side], affected = c.applyTo(before[side]), true
		}
	}
	if !affected {
		return false, nil
	}
	wrong, wrongOutcome := match.apply(match.before)
	right, rightOutcome := match.apply(before)
	o := &match.outcome
	for side, key := range match.keys {
		c, found := all[key]
		if found || o.Rated {
			all[key] = correction{wrong[side].prior(), right[side].prior(), c.voided}
		}
		o.Rating[side] += rightOutcome.Rating[side] - wrongOutcome.Rating[side]
		o.Change[side] += rightOutcome.Change[side] - wrongOutcome.Change[side]
		if err := s.correctTimeout(match, side, before[side].entry(), c.voided); err != nil {
			return false, err
		}
	}
	if err := s.savePriors(match.id, match.counted, before); err != nil || !o.Rated {
		return false, err
	}
	return true, s.exec(`UPDATE matches SET (rating1, rating2, change1, change2) = (`+parameters(2, 4)+`) WHERE id = $1`,
		match.id, o.Rating[0], o.Rating[1], o.Change[0], o.Change[1])
}

// correctTimeout keeps a forfeit by the clock fit to be replaced.
func (s querier) correctTimeout(match countedMatch, side int, before, voided Entry) error {
	if match.verdict != Forfeit {
		return nil
	}
	return s.exec(`UPDATE timeouts SET rating = $3, deviation = $4, volatility = $5, rated_at = $6, tier = $7, played = played - $8 WHERE id = $1 AND side = $2`,
		match.id, side+1, before.rating.Value, before.rating.Deviation, before.rating.Volatility, micros(before.LastRated), before.earnedTier(),
		voided.Wins+voided.Losses+voided.Draws)
}

func (s querier) correctEntry(game string, key [32]byte, c correction) error {
	e, err := s.entry(game, key)
	if err != nil {
		return err
	}
	right := c.applyTo(e.prior())
	e.rating, e.LastRated, e.Conduct = right.rating, right.ratedAt, right.conduct
	e.tier = e.earnedTier()
	e.Wins -= c.voided.Wins
	e.Losses -= c.voided.Losses
	e.Draws -= c.voided.Draws
	e.Quits -= c.voided.Quits
	e.Desyncs -= c.voided.Desyncs
	return s.saveEntry(&e)
}
