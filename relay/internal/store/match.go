package store

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/backstep/backstep/rollback/replay"
)

// Verdict is what the referee made of a match.
type Verdict string

// The verdicts.
const (
	Live       Verdict = "live"
	Valid      Verdict = "valid"
	Forfeit    Verdict = "forfeit"
	Desync     Verdict = "desync"
	Unverified Verdict = "unverified"
)

// MaxHealthSamples bounds Match.Health.
const MaxHealthSamples = 512

// Player is one side of a match.
type Player struct {
	Key             [32]byte
	Name, Character string
}

// Forgotten reports that the player's key and name have been erased.
func (p Player) Forgotten() bool { return p.Key == [32]byte{} }

// Match is a match and its result.
type Match struct {
	// ID is 32 hex digits.
	ID      string
	Game    string
	Rules   int
	Players [2]Player
	// Relay is the serving relay's name.
	Relay          string
	Started, Ended time.Time
	Period         time.Duration
	// Only a match that is queued and not modded can be rated.
	Queued, Modded bool
	// SetRoom is the code of a tournament's room, or empty. Begin and Finish take it, and reads leave it empty.
	SetRoom string

	Verdict Verdict
	// TimedOut marks a forfeit by the clock. Finish takes it, and reads leave it false.
	TimedOut bool
	// Winner and Blame are a side, 1 or 2, or else 0. Valid with no winner is a draw. A forfeit or
	// desync with neither a winner nor blame is not rated.
	Winner, Blame int
	Reason        string
	Frames        int32
	Checksum      uint64
	// Rounds are those that each side won. Both are 0 if that is not known.
	Rounds [2]uint8
	// Health runs from 0 to 255, evenly spaced from frame 0 to the end. It may be empty.
	Health [][2]uint8
	// Replay may be nil.
	Replay []byte
}

// Outcome is what a match did to its players' ratings. It is zero for one that was not rated.
type Outcome struct {
	Rated bool
	// Rating is after the match.
	Rating, Change [2]float64
	// Prevailing is set by Finish if the match has another verdict, which stands. The ratings are then that one's.
	Prevailing *Match
	// Voided is set by Detail and Matches for a match that a moderator has taken out of the standings.
	Voided bool
}

// Record is a stored match, without its replay.
type Record struct {
	Match
	Outcome
}

// IsID reports whether text has the form of a match's id, in lower case.
func IsID(text string) bool { return len(text) == 32 && strings.Trim(text, "0123456789abcdef") == "" }

// normalize puts the match in the form in which it is stored.
func (m *Match) normalize() error {
	m.ID = strings.ToLower(m.ID)
	if !IsID(m.ID) {
		return fmt.Errorf("match %.40q %w: its id is not 32 hex digits", m.ID, ErrInvalid)
	}
	if m.Started.IsZero() {
		m.Started = time.Now()
	}
	for _, text := range []*string{&m.Game, &m.Relay, &m.Reason, &m.Players[0].Name, &m.Players[0].Character, &m.Players[1].Name, &m.Players[1].Character} {
		*text = clean(*text)
	}
	return nil
}

func (m *Match) checkResult() error {
	var fault string
	switch {
	case !m.refereed() && m.Verdict != Unverified:
		fault = fmt.Sprintf("%.20q is not a final verdict", m.Verdict)
	case min(m.Winner, m.Blame) < 0 || max(m.Winner, m.Blame) > 2:
		fault = "its winner and blame must be 0, 1 or 2"
	case len(m.Health) > MaxHealthSamples || len(m.Replay) > replay.MaxFileBytes:
		fault = "its health samples or replay are too large"
	default:
		return nil
	}
	return fmt.Errorf("match %s %w: %s", m.ID, ErrInvalid, fault)
}

func (m *Match) refereed() bool {
	return m.Verdict == Valid || m.Verdict == Forfeit || m.Verdict == Desync
}

const recordColumns = `id, game, rules, key1, name1, character1, key2, name2, character2, relay, started, ended, period_ns,
	queued, modded, verdict, winner, blame, reason, frames, checksum, rated, rating1, rating2, change1, change2, rounds1, rounds2`

// values are in the order of recordColumns.
func (r *Record) values() []any {
	one, two := &r.Players[0], &r.Players[1]
	return []any{
		r.ID, r.Game, r.Rules, one.Key[:], one.Name, one.Character, two.Key[:], two.Name, two.Character,
		r.Relay, micros(r.Started), micros(r.Ended), int64(r.Period), r.Queued, r.Modded, string(r.Verdict),
		r.Winner, r.Blame, r.Reason, r.Frames, int64(r.Checksum), r.Rated, r.Rating[0], r.Rating[1], r.Change[0], r.Change[1],
		int(r.Rounds[0]), int(r.Rounds[1]),
	}
}

// scan reads recordColumns, and any that follow into more.
func (r *Record) scan(row scanner, more ...any) error {
	one, two := &r.Players[0], &r.Players[1]
	var checksum int64
	err := row.Scan(append([]any{
		&r.ID, &r.Game, &r.Rules, (*keyColumn)(&one.Key), &one.Name, &one.Character, (*keyColumn)(&two.Key), &two.Name, &two.Character,
		&r.Relay, (*timeColumn)(&r.Started), (*timeColumn)(&r.Ended), &r.Period, &r.Queued, &r.Modded, &r.Verdict,
		&r.Winner, &r.Blame, &r.Reason, &r.Frames, &checksum, &r.Rated, &r.Rating[0], &r.Rating[1], &r.Change[0], &r.Change[1],
		&r.Rounds[0], &r.Rounds[1],
	}, more...)...)
	r.Checksum = uint64(checksum)
	return err
}

func scanRecord(row scanner) (record Record, err error) {
	err = record.scan(row)
	return record, err
}

// Begin stores a match as live, unless its id is known already, and gives the ladder its players' present names.
func (s *Store) Begin(ctx context.Context, match Match) error {
	if err := match.normalize(); err != nil {
		return err
	}
	return s.transact(ctx, func(tx querier) error {
		if err := tx.applyMatchLabels(&match); err != nil {
			return err
		}
		if err := tx.begin(match); err != nil {
			return err
		}
		if err := tx.updateNames(match.Players); err != nil {
			return err
		}
		match.Verdict = Live
		return tx.recordInTournament(&match)
	})
}

func (s querier) begin(match Match) error {
	match.Verdict, match.Ended, match.Winner, match.Blame, match.Rounds = Live, time.Time{}, 0, 0, [2]uint8{}
	values := (&Record{Match: match}).values()
	return s.exec(`INSERT INTO matches (`+recordColumns+`, finished, seen)
		VALUES (`+parameters(1, len(values))+`, false, {now}) ON CONFLICT DO NOTHING`, values...)
}

// Finish stores a result and rates it, with or without a Begin before. A stronger result replaces a weaker
// one, in the standings too. Otherwise the first stands, and a repeat gets the stored outcome and counts for
// nothing. The start stays as Begin gave it. Players other than those who began the match get ErrInvalid, so
// that no one can take over another's id.
func (s *Store) Finish(ctx context.Context, match Match) (Outcome, error) {
	return s.end(ctx, match, true)
}

// Suspend stores what there is of a match that its relay has had to leave. The match shows as unverified,
// but can be claimed and finished.
func (s *Store) Suspend(ctx context.Context, match Match) error {
	match.Verdict = Unverified
	_, err := s.end(ctx, match, false)
	return err
}

func (s *Store) end(ctx context.Context, match Match, final bool) (Outcome, error) {
	if err := match.normalize(); err != nil {
		return Outcome{}, err
	}
	if err := match.checkResult(); err != nil {
		return Outcome{}, err
	}
	if match.Ended.IsZero() {
		match.Ended = time.Now()
	}
	var outcome Outcome
	err := s.transact(ctx, func(tx querier) (err error) {
		if err := tx.applyMatchLabels(&match); err != nil {
			return err
		}
		outcome, err = tx.finish(match, final)
		return err
	})
	if err != nil {
		return Outcome{}, err
	}
	return outcome, nil
}

// lockMatch stores the match as live if it is new.
func (s querier) lockMatch(match *Match) (stored Record, finished bool, err error) {
	lock := func() error {
		return stored.scan(s.row(`SELECT `+recordColumns+`, finished FROM matches WHERE id = $1 {lock}`, match.ID), &finished)
	}
	err = lock()
	if errors.Is(err, ErrNotFound) {
		if err = s.begin(*match); err == nil {
			err = lock()
		}
	}
	if err == nil {
		keepForgotten(&stored.Match, match)
	}
	if err == nil && (stored.Players[0].Key != match.Players[0].Key || stored.Players[1].Key != match.Players[1].Key) {
		err = fmt.Errorf("match %s %w: other players have that id", match.ID, ErrInvalid)
	}
	return stored, finished, err
}

// finish locks the match, then its players, then shared rows. With one order there is no deadlock.
func (s querier) finish(match Match, final bool) (outcome Outcome, err error) {
	stored, finished, err := s.lockMatch(&match)
	var beforeTimeout []Entry
	if err == nil && stored.Verdict == Forfeit {
		beforeTimeout, err = s.loadTimeout(match.ID)
	} else if err == nil && stored.Verdict == Unverified {
		stored.Voided, err = s.isVoid(match.ID)
	}
	if err != nil {
		return Outcome{}, err
	}
	stored.TimedOut, match.Started = len(beforeTimeout) == len(stored.Players), stored.Started
	switch {
	case stored.Voided, finished && match.strength() <= stored.strength():
		return stored.against(&match), nil
	case stored.TimedOut:
		outcome, err = s.recount(&stored, [2]Entry(beforeTimeout), &match)
	default:
		var before [2]Entry
		outcome, before, err = s.count(&match)
		if err == nil && match.strength() == byTheClock {
			err = s.saveTimeout(match.ID, before)
		}
	}
	if err != nil {
		return Outcome{}, err
	}
	values := append((&Record{match, outcome}).values(), final)
	err = s.exec(`UPDATE matches SET (`+strings.TrimPrefix(recordColumns, "id, ")+`, finished) = (`+parameters(2, len(values)-1)+`) WHERE id = $1`, values...)
	if err != nil {
		return Outcome{}, err
	}
	if err := s.record(&match); err != nil || !final {
		return outcome, err
	}
	return outcome, s.recordInTournament(&match)
}

// Result returns a match without its replay, or ErrNotFound.
func (s *Store) Result(ctx context.Context, id string) (Match, Outcome, error) {
	record, _, err := s.Detail(ctx, id)
	return record.Match, record.Outcome, err
}

const detailQuery = `SELECT ` + recordColumns + `, health, coalesce(length(head), 0) > 0, EXISTS (SELECT 1 FROM voided WHERE voided.id = $1)
	FROM matches LEFT JOIN recordings USING (id) WHERE id = $1`

// Detail is like Result, and says whether there is a replay.
func (s *Store) Detail(ctx context.Context, id string) (record Record, recorded bool, err error) {
	var health []byte
	if err := record.scan(s.reader(ctx).row(detailQuery, clean(strings.ToLower(id))), &health, &recorded, &record.Voided); err != nil {
		return Record{}, false, err
	}
	for ; len(health) >= 2; health = health[2:] {
		record.Health = append(record.Health, [2]uint8(health))
	}
	return record, recorded, nil
}
