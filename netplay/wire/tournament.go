package wire

import (
	"fmt"
	"slices"
	"strings"

	"github.com/backstep/backstep/netplay/tournament"
)

// Limits of a tournament and its messages.
const (
	MaxTournamentRunes = 60
	MaxEntrants        = 256
	MaxSets            = 2 * MaxEntrants
	MaxSetMatches      = 48
	// MaxListedTournaments bounds a TournamentAnswer's list.
	MaxListedTournaments = 48
	// A Bracket has up to BracketEntrants entrants and BracketSets sets, which keeps it within maxPlainBytes.
	BracketEntrants = 64
	BracketSets     = 16
)

// TournamentAct is what a player asks of a relay's tournaments.
type TournamentAct string

// The acts. All but ListTournaments name a tournament, and have the relay send its Bracket in place of any other's.
const (
	ListTournaments  TournamentAct = "list"
	FollowTournament TournamentAct = "follow"
	// EnterTournament also checks in.
	EnterTournament TournamentAct = "enter"
	LeaveTournament TournamentAct = "withdraw"
)

// TournamentRequest may be repeated without harm. It does not affect the sender's room or place in the queue.
type TournamentRequest struct {
	// Number comes back in the TournamentAnswer.
	Number int           `json:"number"`
	Act    TournamentAct `json:"act"`
	ID     string        `json:"id,omitempty"`
}

// TournamentAnswer follows the Brackets that show the request's effect. With a Cause it is a refusal.
type TournamentAnswer struct {
	Number int                  `json:"number"`
	Cause  Cause                `json:"cause,omitempty"`
	Text   string               `json:"text,omitempty"`
	List   []tournament.Summary `json:"list,omitempty"`
}

// Bracket is the state of the tournament that a client follows. It has only the entrants and sets that have changed
// since the last Bracket of that tournament on this connection.
type Bracket struct {
	Summary  tournament.Summary `json:"summary"`
	SetCount int                `json:"set_count,omitempty"`
	Entrants []NumberedEntrant  `json:"entrants,omitempty"`
	Sets     []tournament.Set   `json:"sets,omitempty"`
	You      int                `json:"you,omitempty"`
	Call     tournament.Call    `json:"call,omitzero"`
	// More is set if the next Bracket continues this one.
	More bool `json:"more,omitempty"`
}

// NumberedEntrant is one of a Bracket's.
type NumberedEntrant struct {
	Number int `json:"number"`
	tournament.Entrant
}

// SetRoom names the place of one match of a tournament.
type SetRoom struct {
	Tournament string
	// Call tells the rooms of one set apart.
	Set, Call int
}

// Code is not one that NormalCode gives, so no player can make a room that has it.
func (r SetRoom) Code() string { return fmt.Sprintf("set:%s:%d:%d", r.Tournament, r.Set, r.Call) }

// ParseSetRoom reads a Code.
func ParseSetRoom(code string) (room SetRoom, ok bool) {
	if !strings.HasPrefix(code, "set:") {
		return room, false
	}
	_, err := fmt.Sscanf(code, "set:%8s:%d:%d", &room.Tournament, &room.Set, &room.Call)
	return room, err == nil && room.Code() == code
}

func between(low, high int, numbers ...int) bool {
	return slices.Min(numbers) >= low && slices.Max(numbers) <= high
}

func (m *Message) tournamentWithinLimits() bool {
	return (m.TournamentAnswer == nil || len(m.TournamentAnswer.List) <= MaxListedTournaments) && m.Bracket.withinLimits()
}

func (b *Bracket) withinLimits() bool {
	if b == nil {
		return true
	}
	entrants := b.Summary.EntrantCount
	badEntrant := func(e NumberedEntrant) bool { return !between(1, entrants, e.Number) }
	badSet := func(s tournament.Set) bool {
		return !between(1, b.SetCount, s.Number) || !between(0, entrants, s.Entrants[:]...) || !isSide(s.Winner) ||
			!between(1, MaxSets, s.Round, s.Row, s.Rows) || !between(0, s.Number-1, s.From[0].Set, s.From[1].Set) ||
			len(s.Matches) > MaxSetMatches || slices.ContainsFunc(s.Matches, func(id string) bool { return !IsMatchID(id) })
	}
	return between(0, MaxEntrants, entrants, b.You) && between(0, MaxSets, b.SetCount, b.Call.Set) &&
		!slices.ContainsFunc(b.Entrants, badEntrant) && !slices.ContainsFunc(b.Sets, badSet)
}

func cleanWord[T ~string](word *T) { *word = T(CleanText(string(*word), MaxNameRunes)) }

func cleanSummary(s *tournament.Summary) {
	s.Name, s.Game = CleanText(s.Name, MaxTournamentRunes), CleanText(s.Game, MaxLabelRunes)
	cleanWord(&s.ID)
	cleanWord(&s.Format)
	cleanWord(&s.State)
}

func (m *Message) cleanTournament() {
	if answer := m.TournamentAnswer; answer != nil {
		answer.Text = CleanText(answer.Text, maxReasonRunes)
		for i := range answer.List {
			cleanSummary(&answer.List[i])
		}
	}
	b := m.Bracket
	if b == nil {
		return
	}
	cleanSummary(&b.Summary)
	cleanWord(&b.Call.Room)
	for i := range b.Entrants {
		cleanWord(&b.Entrants[i].Name)
		cleanWord(&b.Entrants[i].Status)
	}
	for i := range b.Sets {
		set := &b.Sets[i]
		cleanWord(&set.RoundName)
		cleanWord(&set.Section)
		cleanWord(&set.State)
		cleanWord(&set.Decision)
	}
}
