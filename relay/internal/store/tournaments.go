package store

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/backstep/backstep/netplay/tournament"
	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay/internal/bracket"
	"github.com/backstep/backstep/relay/internal/glicko"
)

// maxActiveTournaments is below wire.MaxListedTournaments, so that every relay has all of them in memory.
const maxActiveTournaments = 32

// ErrUnreadable marks a stored tournament that is damaged, or from a newer release.
var ErrUnreadable = errors.New("cannot read the tournament")

// Tournament is a stored one.
type Tournament struct {
	*bracket.Tournament
	Created  time.Time
	Revision int64
}

// CreateTournament stores a new, open tournament.
func (s *Store) CreateTournament(ctx context.Context, source Source, settings bracket.Settings) (*bracket.Tournament, error) {
	const idDigits = 8
	t, err := bracket.New(randomID()[:idDigits], settings)
	if err != nil {
		return nil, err
	}
	return t, s.transact(ctx, func(tx querier) error {
		active, err := scanValue[int](tx.row(`SELECT count(*) FROM tournaments WHERE active`))
		if err != nil {
			return err
		}
		if active >= maxActiveTournaments {
			return bracket.Refuse("%d tournaments are open or running, which is the limit; finish or cancel one", active)
		}
		err = tx.exec(`INSERT INTO tournaments (id, created, changed, active, revision, summary, data) VALUES ($1, {now}, {now}, true, 1, $2, $3)`,
			t.ID, encodeSummary(t), t.Encode())
		if err != nil {
			return err
		}
		return tx.logAct(Act{Source: source, Kind: "tournament create", Target: t.ID, Detail: t.Name})
	})
}

func encodeSummary(t *bracket.Tournament) string {
	data, _ := json.Marshal(t.Summary()) // it always encodes
	return string(data)
}

// Tournament returns the one with that id, or ErrNotFound.
func (s *Store) Tournament(ctx context.Context, id string) (Tournament, error) {
	t, _, err := s.reader(ctx).readTournament(id, "")
	return t, err
}

func (s querier) readTournament(id, lock string) (t Tournament, data string, err error) {
	err = s.row(`SELECT created, revision, data FROM tournaments WHERE id = $1 `+lock, clean(id)).Scan((*timeColumn)(&t.Created), &t.Revision, &data)
	if err != nil {
		return t, "", err
	}
	t.Tournament, err = bracket.Decode(data)
	if err != nil {
		err = fmt.Errorf("%w %s: %w", ErrUnreadable, id, err)
	}
	return t, data, err
}

// ChangeTournament applies a change to the latest state of a tournament, all or nothing, and returns it as it then is.
func (s *Store) ChangeTournament(ctx context.Context, id string, change func(*bracket.Tournament) error) (changed Tournament, err error) {
	err = s.transact(ctx, func(tx querier) (err error) {
		changed, err = tx.changeTournament(id, change)
		return err
	})
	return changed, err
}

// changeTournament takes the tournament's lock, which comes after those of matches and standings.
func (s querier) changeTournament(id string, change func(*bracket.Tournament) error) (Tournament, error) {
	t, before, err := s.readTournament(id, "{lock}")
	if err == nil {
		err = change(t.Tournament)
	}
	if err != nil {
		return Tournament{}, err
	}
	after := t.Encode()
	if after == before {
		return t, nil
	}
	t.Revision++
	return t, s.exec(`UPDATE tournaments SET changed = {now}, active = $2, revision = $3, summary = $4, data = $5 WHERE id = $1`,
		t.ID, !t.State.Over(), t.Revision, encodeSummary(t.Tournament), after)
}

// Organise is ChangeTournament for an organiser's act, which it logs. The change may fill in the act's Player and Detail.
func (s *Store) Organise(ctx context.Context, id string, act Act, change func(*bracket.Tournament, *Act) error) (Tournament, error) {
	return s.organise(ctx, id, act, func(_ querier, t *bracket.Tournament, act *Act) error { return change(t, act) })
}

func (s *Store) organise(ctx context.Context, id string, act Act, change func(querier, *bracket.Tournament, *Act) error) (changed Tournament, err error) {
	act.Target = id
	err = s.transact(ctx, func(tx querier) (err error) {
		changed, err = tx.changeTournament(id, func(t *bracket.Tournament) error { return change(tx, t, &act) })
		if err != nil {
			return err
		}
		return tx.logAct(act)
	})
	return changed, err
}

// StartTournament draws the bracket by the entrants' present ratings.
func (s *Store) StartTournament(ctx context.Context, source Source, id string) (Tournament, error) {
	return s.organise(ctx, id, Act{Source: source, Kind: "tournament start"}, func(tx querier, t *bracket.Tournament, _ *Act) error {
		ratings := map[bracket.Key]float64{}
		for _, e := range t.Entrants {
			rating, err := scanValue[float64](tx.row(`SELECT coalesce((SELECT rating FROM standings WHERE player = $1 AND game = $2), $3)`,
				e.Key[:], t.Game, glicko.Unrated().Value))
			if err != nil {
				return err
			}
			ratings[e.Key] = rating
		}
		return t.Start(ratings)
	})
}

// ListedTournament is a line of a list.
type ListedTournament struct {
	tournament.Summary
	Created  time.Time `json:"created"`
	Revision int64     `json:"-"`
}

func (s querier) listTournaments(clauses string, args ...any) ([]ListedTournament, error) {
	return list(s, func(row scanner) (t ListedTournament, err error) {
		var summary string
		err = row.Scan(&t.ID, (*timeColumn)(&t.Created), &t.Revision, &summary)
		_ = json.Unmarshal([]byte(summary), &t.Summary) // one that is damaged is listed by its id, and hides no other
		return t, err
	}, `SELECT id, created, revision, summary FROM tournaments `+clauses, args...)
}

// Tournaments returns a page of all of them, from the newest. The selection has no Player.
func (s *Store) Tournaments(ctx context.Context, selection Selection) ([]ListedTournament, error) {
	where, args := selection.clauses("tournaments")
	return s.reader(ctx).listTournaments(where+newestFirst, args...)
}

// CurrentTournaments returns those that are open or running, and then those that ended last.
func (s *Store) CurrentTournaments(ctx context.Context) ([]ListedTournament, error) {
	return s.reader(ctx).listTournaments(`ORDER BY active DESC, changed DESC LIMIT $1`, wire.MaxListedTournaments)
}

// recordInTournament counts a match in its set, in the transaction that stores it. So a bracket has each verdict that
// the database has, once.
func (s querier) recordInTournament(match *Match) error {
	room, ok := wire.ParseSetRoom(match.SetRoom)
	if !ok {
		return nil
	}
	result := bracket.Match{ID: match.ID, Outcome: bracket.Unverified}
	switch score, decided := match.score(); {
	case match.Verdict == Live:
		result.Outcome = bracket.Live
	case !match.refereed() || !decided:
	case score == 0.5:
		result.Outcome = bracket.Drawn
	default:
		result.Outcome, result.Winner = bracket.Won, 2-int(score)
	}
	return s.changeIfReadable(room.Tournament, func(t *bracket.Tournament) {
		t.Record(room, [2]bracket.Key{match.Players[0].Key, match.Players[1].Key}, result)
	})
}

// changeIfReadable is for a change that follows from something else, which a missing or damaged tournament must not fail.
func (s querier) changeIfReadable(id string, change func(*bracket.Tournament)) error {
	_, err := s.changeTournament(id, func(t *bracket.Tournament) error {
		change(t)
		return nil
	})
	if errors.Is(err, ErrNotFound) || errors.Is(err, ErrUnreadable) {
		return nil
	}
	return err
}
