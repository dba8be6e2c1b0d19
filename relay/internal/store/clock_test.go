package store

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// jumpClock has the effect of moving the clock, which PostgreSQL's cannot be.
func jumpClock(t *testing.T, s *Store, by time.Duration) {
	t.Helper()
	for table, columns := range map[string][]string{
		"clock": {"seen"}, "matches": {"started"}, "bans": {"created", "expires"}, "rivalries": {"forgotten_at"}, "standings": {"rated_at", "settled_until"},
	} {
		for _, column := range columns {
			age(t, s, table, column, by)
		}
	}
}

func keepUp(t *testing.T, s *Store) (behind time.Duration) {
	t.Helper()
	behind = must(s.ReadClock(t.Context()))(t)
	must(s.Sweep(t.Context()))(t)
	must(s.Prune(t.Context(), 90*day))(t)
	return behind
}

func aClockThatJumpsAheadAndBackLosesNothing(t *testing.T, source string) {
	s := opened(t, source)
	must(s.Finish(t.Context(), win(1, 1, 2)))(t)
	require.NoError(t, s.Ban(t.Context(), Ban{Subject: Subject{Key: key(3)}, Expires: time.Now().Add(7 * day)}))
	require.NoError(t, s.writer(t.Context()).exec(`UPDATE standings SET tier = 2, deviation = 60, settled_until = {now} + $1`, (30*day).Microseconds()))
	for range 2 { // the first time, as in a restored backup, the clock has never been read
		jumpClock(t, s, 400*day)
		assert.InDelta(t, 400*day, keepUp(t, s), float64(time.Hour))
		jumpClock(t, s, -400*day)
		assert.Less(t, keepUp(t, s), time.Hour)
		assert.Len(t, must(s.Bans(t.Context()))(t), 1)
		assert.Equal(t, []int{1, 1, 2}, []int{rowsOf(t, s, "matches"), rowsOf(t, s, "rivalries"), rowsOf(t, s, "standings WHERE tier = 2")})
	}

	jumpClock(t, s, 400*day)
	for ran := time.Duration(0); ran < ClockTrustTime+time.Hour; ran += 59 * time.Minute {
		keepUp(t, s)
		jumpClock(t, s, 59*time.Minute)
	}
	assert.Zero(t, rowsOf(t, s, "matches")+rowsOf(t, s, "bans"), "a clock that stays ahead is believed in the end")
}

func TestARelayThatIsOffEachNightStillComesToTrustItsClock(t *testing.T) {
	var c clock
	var now, mostAhead int64
	for range 365 {
		now += (20 * time.Hour).Microseconds()
		for range 4 * 60 {
			now += time.Minute.Microseconds()
			c.advance(now)
		}
		mostAhead = max(mostAhead, c.ahead)
	}
	assert.Less(t, mostAhead, (20 * day).Microseconds())
}

func aSoundDatabasePassesItsCheck(t *testing.T, source string) {
	s := opened(t, source)
	match := win(1, 1, 2)
	match.Replay, match.Rounds = recording(t, match.ID, "data"), [2]uint8{2, 1}
	must(s.Finish(t.Context(), match))(t)
	require.NoError(t, s.Check(t.Context()))
	require.NoError(t, s.CheckFile())
	assert.Equal(t, match.Rounds, must(s.Matches(t.Context(), Filter{}, 1))(t)[0].Rounds)
}

func anyMatchGivesTheLadderANewName(t *testing.T, source string) {
	s := opened(t, source)
	rated, friendly := win(1, 1, 2), win(2, 2, 1)
	rated.Players[0].Name, rated.Players[1].Name = "Before", "Kept"
	friendly.Queued, friendly.Players[0].Name, friendly.Players[1].Name = false, "", "After"
	must(s.Finish(t.Context(), rated))(t)
	require.NoError(t, s.Begin(t.Context(), friendly))
	ladder := must(s.Ladder(t.Context(), game, LadderCursor{}, 2))(t)
	assert.Equal(t, []string{"After", "Kept"}, []string{ladder[0].Name, ladder[1].Name})
}
