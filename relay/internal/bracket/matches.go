package bracket

import (
	"slices"

	"github.com/backstep/backstep/netplay/tournament"
	"github.com/backstep/backstep/netplay/wire"
)

// maxDraws ends a set whose entrants cannot beat each other.
const maxDraws = 3

// Outcome is what a match means for its set.
type Outcome string

// The outcomes. Only Won and Drawn count. Voided is final.
const (
	Live       Outcome = "live"
	Won        Outcome = "won"
	Drawn      Outcome = "drawn"
	Unverified Outcome = "unverified"
	Voided     Outcome = "voided"
)

// Match is one of a set's.
type Match struct {
	ID      string  `json:"id"`
	Outcome Outcome `json:"outcome"`
	// Winner is a side if the outcome is Won.
	Winner int `json:"winner,omitempty"`
}

func (m Match) counts() bool { return m.Outcome == Won || m.Outcome == Drawn }

// tally is the result that the matches alone give. If they give none, it has only the score so far.
func (s *Set) tally(firstTo int) (result Result) {
	draws := 0
	for _, match := range s.Matches {
		switch match.Outcome {
		case Won:
			result.Score[match.Winner-1]++
		case Drawn:
			draws++
		}
		if max(result.Score[0], result.Score[1]) == firstTo {
			result.By, result.Winner = tournament.ByPlay, match.Winner
			return result
		}
		if draws == maxDraws {
			result.By, result.Winner = tournament.ByDraws, s.leader(result.Score)
			return result
		}
	}
	return result
}

func (s *Set) leader(score [2]int) (side int) {
	switch {
	case score[0] > score[1]:
		return 1
	case score[1] > score[0]:
		return 2
	}
	return s.betterSeed()
}

// Record notes that a match has begun in a room, or has a verdict. A match counts once, by its latest verdict, however
// often it is recorded. One whose players are not the set's, side for side, is ignored.
func (t *Tournament) Record(room wire.SetRoom, players [2]Key, match Match) {
	s := t.Set(room.Set)
	if s == nil || !s.paired() || room.Call < s.FirstCall || room.Call > s.Call || players != t.Keys(s) {
		return
	}
	at := slices.IndexFunc(s.Matches, func(known Match) bool { return known.ID == match.ID })
	switch {
	case at < 0:
		s.add(match)
	case match.Outcome == Live:
		return
	case s.Matches[at].Outcome != Voided:
		s.Matches[at] = match
	}
	// The verdict of a match that was given up and played again must not call the entrants away from its replacement.
	if match.Outcome != Live && room.Call == s.Call && s.Matches[len(s.Matches)-1].ID == match.ID {
		s.Call++
	}
	t.recount(room.Set)
}

func (s *Set) add(match Match) {
	if len(s.Matches) == wire.MaxSetMatches {
		// A set is decided by far fewer, so either one does not count or the last came after the end.
		drop := slices.IndexFunc(s.Matches, func(m Match) bool { return !m.counts() })
		if drop < 0 {
			drop = len(s.Matches) - 1
		}
		s.Matches = slices.Delete(s.Matches, drop, drop+1)
	}
	s.Matches = append(s.Matches, match)
}

// Void stops a match from counting.
func (t *Tournament) Void(matchID string) {
	for i := range t.Sets {
		if at := slices.IndexFunc(t.Sets[i].Matches, func(m Match) bool { return m.ID == matchID }); at >= 0 {
			t.Sets[i].Matches[at] = Match{ID: matchID, Outcome: Voided}
			t.recount(i + 1)
		}
	}
}

// recount brings a set's result into line with its matches. Where that would undo a later set that has begun, or change
// the places of a finished tournament, the result stands and is left to the organiser.
func (t *Tournament) recount(number int) {
	s := t.Set(number)
	tallied := s.tally(t.FirstTo)
	if tallied.By == "" {
		tallied = Result{}
	}
	switch by := s.Result.By; {
	case t.State == tournament.Cancelled, by == tournament.ByOrganiser, by == tournament.ByWalkover:
	case by == tournament.ByNoShow && tallied.By == "":
	case t.State == tournament.Finished:
		s.Disputed = tallied.Winner != s.Result.Winner
	case !s.Decided() || tallied.Winner == s.Result.Winner:
		s.Result, s.Disputed = tallied, false
		t.settle()
	default:
		trial := t.clone()
		changed := trial.Set(number)
		changed.Result, changed.Disputed = tallied, false
		changed.Call++
		if undone := trial.settle(); len(undone) > 0 {
			s.Disputed = true
		} else {
			*t = *trial
		}
	}
}
