package wire

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/netplay/tournament"
)

func sampleBracket() *Bracket {
	return &Bracket{
		Summary: tournament.Summary{
			ID: "3fa9c2d1", Name: "Friday", Game: "tug", Format: tournament.Double, FirstTo: 2, State: tournament.Running,
			CheckIn: true, EntrantCount: 2, MaxEntrants: 8,
		},
		SetCount: 3, You: 1, More: true, Call: tournament.Call{Set: 3, Room: SetRoom{"3fa9c2d1", 3, 1}.Code(), TimeLeft: time.Minute},
		Entrants: []NumberedEntrant{{2, tournament.Entrant{Name: "Bo", Status: tournament.CheckedIn, Place: 2, Won: 1, Lost: 2}}},
		Sets: []tournament.Set{{
			Number: 2, State: tournament.Decided, Entrants: [2]int{1, 2}, Score: [2]int{0, 2}, Winner: 2, Decision: tournament.ByPlay, Stalled: true,
			Matches: []string{strings.Repeat("ab", 16)},
			Position: tournament.Position{
				Section: tournament.GrandFinal, Round: 1, RoundName: "Grand final", Row: 1, Rows: 1, From: [2]tournament.Source{{Set: 1}, {Set: 1, Loser: true}},
			},
		}},
	}
}

func reparse(t *testing.T, message Message) (Message, error) {
	t.Helper()
	data, err := message.Encode()
	require.NoError(t, err)
	return ParseMessage(data)
}

func TestTournamentMessagesArePinned(t *testing.T) {
	requirePinned(t, "v1-tournaments.jsonl", []Message{
		{Tournament: &TournamentRequest{Number: 1, Act: EnterTournament, ID: "3fa9c2d1"}},
		{TournamentAnswer: &TournamentAnswer{Number: 1, Cause: CauseLimit, Text: "no"}},
		{TournamentAnswer: &TournamentAnswer{Number: 2, List: []tournament.Summary{sampleBracket().Summary}}},
		{Bracket: sampleBracket()},
	})
}

func TestABracketThatPointsOutsideItselfIsDamaged(t *testing.T) {
	for name, damage := range map[string]func(*Bracket){
		"entrants": func(b *Bracket) { b.Summary.EntrantCount = MaxEntrants + 1 },
		"sets":     func(b *Bracket) { b.SetCount = -1 },
		"entrant":  func(b *Bracket) { b.Entrants[0].Number = 3 },
		"set":      func(b *Bracket) { b.Sets[0].Number = 0 },
		"side":     func(b *Bracket) { b.Sets[0].Entrants[1] = 3 },
		"winner":   func(b *Bracket) { b.Sets[0].Winner = 3 },
		"rows":     func(b *Bracket) { b.Sets[0].Rows = 0 },
		"source":   func(b *Bracket) { b.Sets[0].From[0].Set = 2 },
		"match":    func(b *Bracket) { b.Sets[0].Matches[0] = "../../healthz" },
	} {
		b := sampleBracket()
		damage(b)
		_, err := reparse(t, Message{Bracket: b})
		assert.ErrorIs(t, err, ErrDamaged, name)
	}
}

func TestTheLargestBracketFitsAndItsTextIsSafeToShow(t *testing.T) {
	b := sampleBracket()
	b.Summary.Name = "\x1b" + strings.Repeat("<", MaxTournamentRunes)
	b.Entrants[0].Name = "\u202e" + strings.Repeat("<", MaxNameRunes-1)
	b.Sets[0].Matches = slices.Repeat(b.Sets[0].Matches, MaxSetMatches)
	b.Entrants, b.Sets = slices.Repeat(b.Entrants, BracketEntrants), slices.Repeat(b.Sets, BracketSets)
	parsed, err := reparse(t, Message{Bracket: b})
	require.NoError(t, err)
	require.NotNil(t, parsed.Bracket)
	assert.Equal(t, "\uFFFD"+strings.Repeat("<", MaxTournamentRunes-1), parsed.Bracket.Summary.Name)
	assert.Equal(t, "\uFFFD"+strings.Repeat("<", MaxNameRunes-1), parsed.Bracket.Entrants[0].Name)
}

func TestNoPlayerCanNameASetsRoom(t *testing.T) {
	room := SetRoom{"3fa9c2d1", MaxSets, 1_000_000}
	parsed, ok := ParseSetRoom(CleanText(room.Code(), MaxCodeRunes))
	assert.True(t, ok)
	assert.Equal(t, room, parsed)
	_, err := NormalCode(room.Code())
	require.Error(t, err)
	for _, code := range []string{"", "DOJO", "set:", "set:3fa9c2d1:01:1", "set:3fa9c2d1:1:1:1"} {
		_, ok := ParseSetRoom(code)
		assert.False(t, ok, code)
	}
}

func TestATournamentIsNamedByItsIDOrItsPage(t *testing.T) {
	for _, text := range []string{" 3FA9c2d1\n", "http://example.org:7777/tournaments/3fa9c2d1", "example.org/tournaments/3fa9c2d1/?a=b#set-2"} {
		id, err := ParseTournamentID(text)
		require.NoError(t, err)
		assert.Equal(t, "3fa9c2d1", id)
	}
	for _, text := range []string{"", "3fa9c2d", "3fa9x2d1", "http://example.org/tournaments/", "http://example.org/matches/3fa9c2d1"} {
		_, err := ParseTournamentID(text)
		require.ErrorContains(t, err, "8 hex digits", text)
	}
}
