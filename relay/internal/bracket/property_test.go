package bracket

import (
	"flag"
	"fmt"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/netplay/tournament"
)

var seeds = flag.Int("seeds", 1, "how many random tournaments to play of each format and size")

const mostTested = 128

var formats = []tournament.Format{tournament.Single, tournament.Double, tournament.RoundRobin}

// meeting is a set's result as the test itself saw it.
type meeting struct {
	winner, loser int
	at            tournament.Position
}

// playOut decides all the sets that are called, again and again. It settles once for each such wave, which keeps a
// round robin of 8,128 sets cheap; the test of mishaps goes match by match.
func (f *fixture) playOut(winningSide func(*Set) int) (meetings []meeting) {
	for calls := f.Calls(); len(calls) > 0; calls = f.Calls() {
		busy := make([]bool, len(f.Entrants)+1)
		for _, room := range calls {
			s := f.Set(room.Set)
			if busy[s.Entrants[0]] || busy[s.Entrants[1]] || s.Entrants[0] == s.Entrants[1] {
				require.FailNow(f.t, "an entrant is called twice", "set %d", room.Set)
			}
			busy[s.Entrants[0]], busy[s.Entrants[1]] = true, true
			side := winningSide(s)
			s.Matches = []Match{{Outcome: Won, Winner: side}}
			s.Result = s.tally(1)
			meetings = append(meetings, meeting{s.Entrants[side-1], s.Entrants[2-side], s.Position})
		}
		f.settle()
	}
	require.Equal(f.t, tournament.Finished, f.State)
	return meetings
}

// requireEliminationPlaces checks that all but one entrant lost all their lives, and that each has as its place one more than
// the number who lasted longer.
func requireEliminationPlaces(t require.TestingT, meetings []meeting, places []int, lives int) {
	const never = 1 << 30
	losses, outAt := make([]int, len(places)), slices.Repeat([]int{never}, len(places))
	for _, m := range meetings {
		require.Less(t, max(losses[m.winner-1], losses[m.loser-1]), lives, "someone who was out has played")
		losses[m.loser-1]++
		if losses[m.loser-1] == lives {
			outAt[m.loser-1] = m.at.Round + map[tournament.Section]int{tournament.GrandFinal: 1000}[m.at.Section]
		}
	}
	want := slices.Repeat([]int{1}, len(places))
	for i, own := range outAt {
		for _, other := range outAt {
			if other > own {
				want[i]++
			}
		}
	}
	require.Equal(t, want, places)
	require.Equal(t, []int{1, 2}, slices.Sorted(slices.Values(places))[:2])
}

func requireTablePlaces(t require.TestingT, meetings []meeting, places []int) {
	count := len(places)
	beat, wins := make([]bool, count*count), make([]int, count)
	for _, m := range meetings {
		a, b := m.winner-1, m.loser-1
		if beat[a*count+b] || beat[b*count+a] {
			require.FailNow(t, "two entrants met twice", "%v", m)
		}
		beat[a*count+b] = true
		wins[a]++
	}
	require.Len(t, meetings, count*(count-1)/2)
	// With sets of one match, the difference of matches says no more than the sets won.
	merit := make([]int, count)
	for a := range count {
		merit[a] = wins[a]<<20 - a
		for b := range count {
			if beat[a*count+b] && wins[a] == wins[b] {
				merit[a] += 1 << 10
			}
		}
	}
	ranked := slices.Sorted(slices.Values(merit))
	for a, place := range places {
		require.Equal(t, count-slices.Index(ranked, merit[a]), place, "entrant %d", a+1)
	}
}

func testSizes(t *testing.T, format tournament.Format, fewest, most int) {
	t.Helper()
	for entrants := fewest; entrants <= most; entrants++ {
		t.Run(fmt.Sprint(format, "/", entrants), func(t *testing.T) {
			for seed := range *seeds {
				f, random := started(t, format, 1, entrants), rand.New(rand.NewPCG(uint64(seed), uint64(entrants)))
				meetings := f.playOut(func(*Set) int { return 1 + random.IntN(2) })
				if format == tournament.RoundRobin {
					requireTablePlaces(t, meetings, f.places())
				} else {
					requireEliminationPlaces(t, meetings, f.places(), 1+slices.Index(formats, format))
				}
			}
		})
	}
}

// The system tests have the larger round robins.
func TestEveryFormatAndSizeEndsWithTheRightPlaces(t *testing.T) {
	testSizes(t, tournament.Single, 2, mostTested)
	testSizes(t, tournament.Double, 2, mostTested)
	testSizes(t, tournament.RoundRobin, 2, maxRoundRobin)
}

func TestWithNoUpsetTheSeedsFinishInOrderAndTheByesGoToTheBest(t *testing.T) {
	for _, format := range formats[:2] {
		for entrants := 2; entrants <= mostTested; entrants++ {
			f := started(t, format, 1, entrants)
			byes := 1<<bits.Len(uint(entrants-1)) - entrants
			for _, s := range f.Sets {
				if s.Round == 1 && s.From == [2]tournament.Source{} {
					require.Greater(t, min(s.Entrants[0], s.Entrants[1]), byes)
				}
			}
			f.playOut((*Set).betterSeed)
			require.True(t, slices.IsSorted(f.places()), "%s of %d: %v", format, entrants, f.places())
		}
	}
}

// mishap does something to a called set, or to an earlier match.
func (f *fixture) mishap(random *rand.Rand, past []played) []played {
	calls := f.Calls()
	room, someone := calls[random.IntN(len(calls))], 1+random.IntN(len(f.Entrants))
	switch roll := random.IntN(40); {
	case roll == 0:
		require.NoError(f.t, f.Withdraw(key(someone)))
	case roll == 1:
		f.Forget(key(someone))
	case roll <= 3:
		f.TimeOut(room, [2]bool{random.IntN(2) == 0, random.IntN(2) == 0})
	case roll <= 6:
		set := 1 + random.IntN(len(f.Sets))
		_, _ = f.Correct(Correction{Set: set, Winner: f.Set(set).Entrants[random.IntN(2)] * random.IntN(2), UndoLater: roll == 4}) // it may be refused
	case roll <= 9 && len(past) > 0:
		past[random.IntN(len(past))].end(Won, 1+random.IntN(2))
	case roll == 10 && len(past) > 0:
		f.Void(past[random.IntN(len(past))].id)
	case roll <= 14:
		return append(past, f.begin(room.Set).end([]Outcome{Live, Drawn, Unverified}[random.IntN(3)], 0))
	default:
		return append(past, f.win(room.Set, 1+random.IntN(2)))
	}
	return past
}

func TestNoSeriesOfMishapsStopsATournamentFromEndingWithTheRightPlaces(t *testing.T) {
	for seed := range 150 * *seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			random, format := rand.New(rand.NewPCG(uint64(seed), 0)), formats[seed%3]
			f := started(t, format, 1+random.IntN(2), 2+random.IntN(11))
			var past []played
			for f.State == tournament.Running {
				require.NotEmpty(t, f.Calls(), "nobody is called, so it would never end")
				past = f.mishap(random, past)
			}
			decoded, err := Decode(f.Encode())
			require.NoError(t, err)
			require.Equal(t, f.Report(), decoded.Report())
			require.Len(t, f.Report().Standings, len(f.Entrants))
			if format == tournament.RoundRobin {
				return
			}
			var meetings []meeting
			for _, s := range f.Sets {
				if s.Decided() {
					meetings = append(meetings, meeting{s.Entrants[s.Result.Winner-1], s.Entrants[2-s.Result.Winner], s.Position})
				}
			}
			requireEliminationPlaces(t, meetings, f.places(), 1+slices.Index(formats, format))
		})
	}
}
