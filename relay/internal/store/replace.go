package store

import "math"

// strength orders the verdicts of one match, for when two relays have judged it.
type strength int

const (
	noEvidence strength = iota // unverified
	byTheClock                 // a forfeit that only says who was silent at one relay
	byEvidence                 // any other
)

func (m *Match) strength() strength {
	switch {
	case !m.refereed():
		return noEvidence
	case m.Verdict == Forfeit && m.TimedOut:
		return byTheClock
	}
	return byEvidence
}

// against is what a later result for the same match gets, if it does not replace this one.
func (r *Record) against(later *Match) Outcome {
	outcome := r.Outcome
	if r.Verdict != later.Verdict || r.Winner != later.Winner || r.Blame != later.Blame {
		outcome.Prevailing = &r.Match
	}
	return outcome
}

// saveTimeout marks a forfeit by the clock, and keeps the standings from before it.
func (s querier) saveTimeout(id string, before [2]Entry) error {
	for side, e := range before {
		err := s.exec(`INSERT INTO timeouts (id, side, rating, deviation, volatility, rated_at, tier, played) VALUES (`+parameters(1, 8)+`)`,
			id, side+1, e.rating.Value, e.rating.Deviation, e.rating.Volatility, micros(e.LastRated), e.tier, e.Matches)
		if err != nil {
			return err
		}
	}
	return nil
}

// loadTimeout returns the two standings that saveTimeout kept, or none if the match has another verdict.
func (s querier) loadTimeout(id string) ([]Entry, error) {
	return list(s, func(row scanner) (e Entry, err error) {
		err = row.Scan(&e.rating.Value, &e.rating.Deviation, &e.rating.Volatility, (*timeColumn)(&e.LastRated), &e.tier, &e.Matches)
		return e, err
	}, `SELECT rating, deviation, volatility, rated_at, tier, played FROM timeouts WHERE id = $1 ORDER BY side`, id)
}

// recount takes a forfeit by the clock out of its players' standings, and puts the stronger verdict in. It
// applies each verdict to the standings from before the match, and moves the present ones by the difference.
func (s querier) recount(forfeit *Record, before [2]Entry, stronger *Match) (Outcome, error) {
	if err := s.exec(`DELETE FROM timeouts WHERE id = $1`, forfeit.ID); err != nil || !forfeit.counts() {
		return Outcome{}, err
	}
	entries, err := s.lockEntries(stronger)
	if err != nil {
		return Outcome{}, err
	}
	wrong, right := before, before
	apply(&wrong, &forfeit.Match, forfeit.Rated)
	outcome := apply(&right, stronger, forfeit.Rated) // the pairing has been counted, and is the same one
	for side := range entries {
		ratedSince := entries[side].Matches - before[side].Matches
		if forfeit.Rated {
			ratedSince--
		}
		entries[side].correct(&wrong[side], &right[side], ratedSince)
		if err := s.saveEntry(&entries[side]); err != nil {
			return Outcome{}, err
		}
	}
	return outcome, nil
}

// correct is exact for a player who has not played since. Later matches are not rated again.
func (e *Entry) correct(wrong, right *Entry, ratedSince int) {
	if ratedSince == 0 {
		e.rating, e.LastRated, e.tier = right.rating, right.LastRated, right.tier
	} else {
		e.rating.Value += right.rating.Value - wrong.rating.Value
	}
	e.Wins += right.Wins - wrong.Wins
	e.Losses += right.Losses - wrong.Losses
	e.Draws += right.Draws - wrong.Draws
	e.Quits += right.Quits - wrong.Quits
	e.Desyncs += right.Desyncs - wrong.Desyncs
	remaining := math.Pow(1-conductStep, float64(ratedSince)) // each match since has faded the mistake
	e.Conduct = min(max(e.Conduct+remaining*(right.Conduct-wrong.Conduct), 0), 1)
}
