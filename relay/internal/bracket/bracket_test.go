package bracket

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/netplay/tournament"
	"github.com/backstep/backstep/netplay/wire"
)

func key(player int) Key { return Key{byte(player), byte(player >> 8), 31: 1} }

func settings(format tournament.Format, firstTo int) Settings {
	return Settings{Name: "Friday", Game: "tug", Rules: 1, Format: format, FirstTo: firstTo, NoShow: time.Minute}
}

// fixture is a tournament whose entrant N has key(N), and the name PN.
type fixture struct {
	*Tournament
	t       require.TestingT
	matches int
}

func opened(t require.TestingT, format tournament.Format, firstTo, entrants int) *fixture {
	made, err := New("3fa9c2d1", settings(format, firstTo))
	require.NoError(t, err)
	made.MaxEntrants = max(made.MaxEntrants, entrants) // the rules hold beyond the limit of a round robin
	for player := 1; player <= entrants; player++ {
		require.NoError(t, made.Enter(key(player), fmt.Sprint("P", player)))
	}
	return &fixture{Tournament: made, t: t}
}

func started(t require.TestingT, format tournament.Format, firstTo, entrants int) *fixture {
	f := opened(t, format, firstTo, entrants)
	require.NoError(t, f.Start(nil))
	return f
}

func (f *fixture) room(set int) wire.SetRoom {
	return wire.SetRoom{Tournament: f.ID, Set: set, Call: f.Set(set).Call}
}

// played is a match that has been recorded, and can be recorded again.
type played struct {
	f       *fixture
	room    wire.SetRoom
	players [2]Key
	id      string
}

func (f *fixture) begin(set int) played {
	f.matches++
	require.True(f.t, f.Set(set).Called, "set %d is not called", set)
	return played{f, f.room(set), f.Keys(f.Set(set)), fmt.Sprintf("%032x", f.matches)}.end(Live, 0)
}

func (p played) end(outcome Outcome, winner int) played {
	p.f.Record(p.room, p.players, Match{p.id, outcome, winner})
	return p
}

func (f *fixture) win(set, side int) played { return f.begin(set).end(Won, side) }

func (f *fixture) places() (places []int) {
	for _, e := range f.View().Entrants {
		places = append(places, e.Place)
	}
	return places
}

func TestSettingsOutsideTheLimitsAreRefused(t *testing.T) {
	for complaint, change := range map[string]func(*Settings){
		"1 to 60 characters": func(s *Settings) { s.Name = " \t" },
		"characters, and":    func(s *Settings) { s.Name = strings.Repeat("é", 61) },
		"control character":  func(s *Settings) { s.Name = "a\x1b[2J" },
		"name is":            func(s *Settings) { s.Name = "a\xff" },
		"round-robin, not":   func(s *Settings) { s.Format = "swiss" },
		"first to 1 to 10":   func(s *Settings) { s.FirstTo = 0 },
		"10s to 1h":          func(s *Settings) { s.NoShow = time.Second },
		"2 to 256":           func(s *Settings) { s.MaxEntrants = 257 },
		"2 to 32":            func(s *Settings) { s.Format, s.MaxEntrants = tournament.RoundRobin, 33 },
	} {
		s := settings(tournament.Single, 1)
		change(&s)
		_, err := New("3fa9c2d1", s)
		require.ErrorContains(t, err, complaint)
	}
	assert.LessOrEqual(t, len(draw(tournament.RoundRobin, maxRoundRobin)), wire.MaxSets)
	assert.LessOrEqual(t, len(draw(tournament.Double, wire.MaxEntrants)), wire.MaxSets)
}

func TestOnlyThoseWhoCheckInAreDrawnAndTheyAreSeededByRating(t *testing.T) {
	f := opened(t, tournament.Single, 1, 5)
	f.MaxEntrants = 5
	require.ErrorContains(t, f.Enter(key(6), "P6"), "full")
	require.NoError(t, f.Withdraw(key(5)))
	require.NoError(t, f.Disqualify(key(4)))
	require.ErrorContains(t, f.Enter(key(4), "P4"), "disqualified")
	require.NoError(t, f.OpenCheckIn())
	require.NoError(t, f.Enter(key(1), "another name"))
	require.ErrorContains(t, f.Start(nil), "who have checked in")
	require.NoError(t, f.Enter(key(3), "P3"))
	require.NoError(t, f.Enter(key(6), "P6"))
	require.NoError(t, f.Start(map[Key]float64{key(6): 1}))

	in := tournament.CheckedIn
	assert.Equal(t, []Entrant{{key(6), "P6", in}, {key(1), "P1", in}, {key(3), "P3", in}}, f.Entrants)
	assert.Equal(t, [2]int{2, 3}, f.Set(1).Entrants, "the best seed has the bye")
	require.ErrorContains(t, f.Enter(key(2), "P2"), "entries are closed")
	require.NoError(t, f.Enter(key(1), "P1"), "an entrant may come back")
	require.ErrorContains(t, f.Start(nil), "has started")
}

func TestAMatchCountsOnceAndOnlyForItsOwnPlayers(t *testing.T) {
	f := started(t, tournament.Single, 2, 2)
	first := f.win(1, 2)
	after := f.Encode()
	first.end(Won, 2).end(Live, 0)
	played{f, f.room(1), [2]Key{key(1), key(9)}, strings.Repeat("f", 32)}.end(Won, 1)
	assert.Equal(t, after, f.Encode())
	assert.NotEqual(t, first.room, f.room(1), "each match has a room of its own")
}

func TestUnverifiedMatchesNeverDecideASetAndTheThirdDrawDoes(t *testing.T) {
	for leader, want := range [][]int{{1, 2}, {1, 2}, {2, 1}} {
		f := started(t, tournament.Single, 2, 2)
		if leader > 0 {
			f.win(1, leader)
		}
		for range 2 * wire.MaxSetMatches {
			f.begin(1).end(Unverified, 0)
		}
		for range maxDraws {
			f.begin(1).end(Drawn, 0)
		}
		assert.Equal(t, want, f.places())
		assert.Equal(t, tournament.ByDraws, f.Set(1).Result.By)
		assert.Len(t, f.Set(1).Matches, wire.MaxSetMatches)
	}
}

func TestTheGrandFinalIsResetOnlyIfItsUnbeatenEntrantLoses(t *testing.T) {
	f := started(t, tournament.Double, 1, 2)
	f.win(1, 1)
	f.win(2, 2)
	assert.Equal(t, []int{0, 0}, f.places())
	f.win(3, 2)
	assert.Equal(t, []int{2, 1}, f.places())

	_, err := f.Correct(Correction{Set: 2, Winner: 1, UndoLater: true})
	require.NoError(t, err)
	assert.Equal(t, []int{1, 2}, f.places())
	assert.Equal(t, tournament.Skipped, f.View().Sets[2].State)
}

func TestALateVerdictChangesASetUntilALaterOneHasBegun(t *testing.T) {
	f := started(t, tournament.Single, 1, 4)
	forfeit := f.win(1, 1)
	f.win(2, 1)
	stale := f.room(3)
	forfeit.end(Won, 2)
	assert.Equal(t, [2]int{4, 2}, f.Set(3).Entrants)
	assert.NotEqual(t, stale, f.room(3))

	final := f.begin(3)
	forfeit.end(Won, 1)
	assert.Equal(t, [2]int{4, 2}, f.Set(3).Entrants)
	assert.True(t, f.Set(1).Disputed)

	final.end(Won, 1).end(Won, 2)
	assert.Equal(t, []int{3, 2, 3, 1}, f.places(), "only the organiser changes a finished tournament")
	assert.True(t, f.Set(3).Disputed)
}

func TestTheLateVerdictOfAMatchThatWasPlayedAgainDoesNotStopItsReplacement(t *testing.T) {
	f := started(t, tournament.Single, 2, 2)
	open, again := f.begin(1), f.begin(1)
	open.end(Won, 1)
	assert.Equal(t, again.room, f.room(1))
	again.end(Won, 1)
	assert.Equal(t, []int{1, 2}, f.places())
}

func TestAVoidedMatchIsPlayedAgainWhateverVerdictFollows(t *testing.T) {
	f := started(t, tournament.Single, 1, 4)
	match := f.win(1, 1)
	f.Void(match.id)
	match.end(Won, 2)
	assert.True(t, f.Set(1).Called)
	assert.Equal(t, [2]int{}, f.Set(3).Entrants)
}

func TestACorrectionUndoesWhatFollowedOnlyWhenAskedTo(t *testing.T) {
	f := started(t, tournament.Single, 2, 4)
	for set := 1; set <= 3; set++ {
		f.win(set, 1)
		f.win(set, 1)
	}
	finished, oldFinal := f.Encode(), played{f, f.room(3), f.Keys(f.Set(3)), strings.Repeat("f", 32)}
	for complaint, c := range map[string]Correction{
		"--undo-later": {Set: 1, Winner: 4}, "no set 4": {Set: 4}, "not in set 1": {Set: 1, Winner: 2}, "cannot have 2 wins": {Set: 1, Winner: 1, LoserScore: 2},
	} {
		_, err := f.Correct(c)
		require.ErrorContains(t, err, complaint)
		require.Equal(t, finished, f.Encode())
	}
	undone, err := f.Correct(Correction{Set: 1, Winner: 1, LoserScore: 1})
	require.NoError(t, err)
	assert.Empty(t, undone, "the winner is the same")

	undone, err = f.Correct(Correction{Set: 1, UndoLater: true})
	require.NoError(t, err)
	assert.Equal(t, []int{3}, undone)
	assert.Equal(t, tournament.Running, f.State)
	f.win(1, 1)
	f.win(1, 1)
	oldFinal.end(Won, 1)
	assert.Empty(t, f.Set(3).Matches, "a match of the meeting that was undone does not count")
}

func TestNoShowsLoseTheirSetsAndAreNotCalledAThirdTime(t *testing.T) {
	f := started(t, tournament.RoundRobin, 1, 4)
	timeouts := 0
	for calls := f.Calls(); len(calls) > 0; calls = f.Calls() {
		s := f.Set(calls[0].Set)
		if absent := [2]bool{s.Entrants[0] <= 2, s.Entrants[1] <= 2}; absent != [2]bool{} {
			f.TimeOut(calls[0], absent)
			f.TimeOut(calls[0], [2]bool{!absent[0], !absent[1]})
			timeouts++
		} else {
			f.win(calls[0].Set, 1)
		}
	}
	assert.Equal(t, 4, timeouts)
	assert.Equal(t, []int{4, 3}, f.places()[:2], "P2 had a walkover, since P1 was gone first")
	assert.Equal(t, tournament.Entrant{Name: "P1", Status: tournament.Entered, Place: 4, Lost: 3}, f.View().Entrants[0])
}

func TestARoundRobinsTiesGoBySetsAmongTheTiedThenMatchesThenSeed(t *testing.T) {
	for name, c := range map[string]struct {
		// Each result is a winner, a loser, and the loser's score.
		results [][3]int
		places  []int
	}{
		"among the tied": {[][3]int{{2, 1, 1}, {1, 3, 0}, {1, 4, 0}, {2, 3, 1}, {4, 2, 0}, {3, 4, 1}}, []int{2, 1, 3, 4}},
		"matches":        {[][3]int{{1, 2, 1}, {2, 3, 1}, {3, 1, 0}}, []int{3, 2, 1}},
		"seed":           {[][3]int{{2, 1, 0}, {3, 2, 0}, {1, 3, 0}}, []int{1, 2, 3}},
	} {
		f := started(t, tournament.RoundRobin, 2, len(c.places))
		for _, r := range c.results {
			for i, s := range f.Sets {
				if s.Entrants == [2]int{r[0], r[1]} || s.Entrants == [2]int{r[1], r[0]} {
					_, err := f.Correct(Correction{Set: i + 1, Winner: r[0], LoserScore: r[2]})
					require.NoError(t, err)
				}
			}
		}
		assert.Equal(t, c.places, f.places(), name)
	}
}

func TestAForgottenEntrantLeavesNoTraceButTheResults(t *testing.T) {
	f := started(t, tournament.Double, 1, 4)
	f.win(1, 2)
	f.Forget(key(4))
	assert.NotContains(t, f.Encode(), "P4")
	assert.NotContains(t, f.Encode(), key(4).String())
	f.win(2, 1)
	assert.Equal(t, Result{By: tournament.ByWalkover, Winner: 2}, f.Set(4).Result)
	assert.Equal(t, 2, f.Set(1).Result.Winner)
}

func TestACancelledTournamentCallsNobodyAndHasNoPlaces(t *testing.T) {
	f := started(t, tournament.Single, 1, 4)
	f.win(1, 1)
	running := f.begin(2)
	require.NoError(t, f.Cancel())
	running.end(Won, 1)
	f.Forget(key(1))
	assert.Equal(t, tournament.Cancelled, f.State)
	assert.Empty(t, f.Calls())
	assert.Empty(t, f.Report().Standings)
}

func TestAnEntrantIsFoundByNameOrKeyUnlessThatIsAmbiguous(t *testing.T) {
	f := opened(t, tournament.Single, 1, 3)
	f.Rename(key(3), key(1).String()[:6])
	for text, want := range map[string]int{"p2": 2, "020000": 2, strings.ToUpper(key(1).String()): 1, "010000": 0, "02": 0, "": 0} {
		number, err := f.Find(text)
		assert.Equal(t, want, number, text)
		assert.Equal(t, want == 0, err != nil, text)
	}
}

func golden(t *testing.T) *fixture {
	t.Helper()
	f := started(t, tournament.Double, 1, 4)
	first := f.win(1, 1)
	f.TimeOut(f.room(2), [2]bool{true, false})
	f.begin(4).end(Drawn, 0)
	first.end(Won, 2)
	require.NoError(t, f.Withdraw(key(4)))
	f.CheckIn, f.Barred = true, []Key{key(9)}
	return f
}

func TestVersion1OfAStoredTournamentOpensWhole(t *testing.T) {
	file, err := os.ReadFile("testdata/v1.json")
	require.NoError(t, err)
	decoded, err := Decode(string(file))
	require.NoError(t, err)
	assert.Equal(t, golden(t).Tournament, decoded)
	for _, damage := range [][2]string{
		{`"version":1`, `"version":2`}, {`"entrants":[1,4]`, `"entrants":[1,5]`}, {`{"set":1}`, `{"set":7}`}, {`"winner":2`, `"winner":3`}, {`"row":2`, `"row":3`}, {`}`, ``},
	} {
		_, err := Decode(strings.Replace(string(file), damage[0], damage[1], 1))
		assert.Error(t, err, damage)
	}
}
