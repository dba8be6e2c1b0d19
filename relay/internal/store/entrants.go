package store

import (
	"encoding/hex"
	"errors"

	"github.com/backstep/backstep/relay/internal/bracket"
)

// A tournament is one document, so what moderation does to its entrants cannot be said in allPersonalData's SQL.

// tournamentsWith returns the ids of those whose documents have a key or a match's id in them.
func (s querier) tournamentsWith(hexDigits string) ([]string, error) {
	return list(s, scanValue[string], `SELECT id FROM tournaments WHERE data LIKE $1 ORDER BY id`, "%"+hexDigits+"%")
}

func (s querier) changeTournamentsWith(hexDigits string, change func(*bracket.Tournament)) error {
	ids, err := s.tournamentsWith(hexDigits)
	for _, id := range ids {
		if err == nil {
			err = s.changeIfReadable(id, change)
		}
	}
	return err
}

func (s querier) forgetEntrant(key [32]byte) error {
	return s.changeTournamentsWith(hex.EncodeToString(key[:]), func(t *bracket.Tournament) { t.Forget(key) })
}

func (s querier) renameEntrant(key [32]byte, name string) error {
	return s.changeTournamentsWith(hex.EncodeToString(key[:]), func(t *bracket.Tournament) { t.Rename(key, name) })
}

func (s querier) voidInTournament(matchID string) error {
	return s.changeTournamentsWith(matchID, func(t *bracket.Tournament) { t.Void(matchID) })
}

// entriesOf is an export's section for tournaments.
func (s querier) entriesOf(key [32]byte) ([]Row, error) {
	ids, err := s.tournamentsWith(hex.EncodeToString(key[:]))
	if err != nil {
		return nil, err
	}
	rows := []Row{}
	for _, id := range ids {
		t, _, err := s.readTournament(id, "")
		if errors.Is(err, ErrUnreadable) {
			continue
		} else if err != nil {
			return nil, err
		}
		row := Row{"id": id, "title": t.Name, "state": string(t.State), "status": "barred"}
		if number := t.NumberOf(key); number > 0 {
			row["name"], row["status"] = t.Entrants[number-1].Name, string(t.Entrants[number-1].Status)
		}
		rows = append(rows, row)
	}
	return rows, nil
}
