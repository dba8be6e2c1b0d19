package store

import (
	"net/netip"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func standing(t *testing.T, s *Store, player int) Standing {
	t.Helper()
	return must(s.Standing(t.Context(), game, key(player)))(t)
}

func onlyRefereedQueueMatchesAreRated(t *testing.T, source string) {
	s := opened(t, source)
	assert.Equal(t, Standing{Rating: 1500, Deviation: 350, Provisional: true}, standing(t, s, 1))
	for number, c := range []struct {
		name  string
		edit  func(*Match)
		rated bool
		gain  int // the sign of side 1's change
	}{
		{"a win", func(*Match) {}, true, 1},
		{"a loss", func(m *Match) { m.Winner = 2 }, true, -1},
		{"a draw", func(m *Match) { m.Winner = 0 }, true, 0},
		{"a forfeit", func(m *Match) { m.Verdict, m.Blame = Forfeit, 2 }, true, 1},
		{"blame alone", func(m *Match) { m.Verdict, m.Winner, m.Blame = Desync, 0, 1 }, true, -1},
		{"both left", func(m *Match) { m.Verdict, m.Winner = Forfeit, 0 }, false, 0},
		{"a room", func(m *Match) { m.Queued = false }, false, 0},
		{"a mod", func(m *Match) { m.Modded = true }, false, 0},
		{"unverified", func(m *Match) { m.Verdict = Unverified }, false, 0},
		{"against oneself", func(m *Match) { m.Players[1] = m.Players[0] }, false, 0},
	} {
		match := win(number, 2*number+1, 2*number)
		c.edit(&match)
		outcome := must(s.Finish(t.Context(), match))(t)
		assert.Equal(t, c.rated, outcome.Rated, c.name)
		assert.InDelta(t, 22.3*float64(c.gain), outcome.Change[0], 0.1, c.name)
		assert.InDelta(t, -outcome.Change[0], outcome.Change[1], 1e-9, c.name)
		assert.InDelta(t, 1500+outcome.Change[0], standing(t, s, 2*number+1).Rating, 1e-9, c.name)
	}
	assert.Zero(t, must(s.Standing(t.Context(), "another game", key(1)))(t).Matches)
}

func repeatedPairingsStopCounting(t *testing.T, source string) {
	s := opened(t, source)
	var rated []bool
	for number, days := range []int{30, 30, 30, 30, 30, 30, 29, 29, 0, 0, 0, 0, 0, 0} {
		rated = append(rated, must(s.Finish(t.Context(), win(number, number%2, 1-number%2).earlier(time.Duration(days)*day)))(t).Rated)
	}
	assert.Equal(t, []bool{true, true, true, true, true, false, true, false, true, true, true, true, true, false}, rated)
	assert.True(t, must(s.Finish(t.Context(), win(99, 0, 2)))(t).Rated)
}

// settle plays rounds among players 0 to 5, in which everyone wins about half.
func settle(t *testing.T, s *Store, ago time.Duration) {
	t.Helper()
	for number := range 180 {
		one := number % 6
		must(s.Finish(t.Context(), win(1000+number, one, (one+1+number/6%5)%6).earlier(ago+time.Duration(180-number)*2*time.Hour)))(t)
	}
	require.Equal(t, 60, standing(t, s, 0).Matches)
}

func aThrowawayIsWorthLittle(t *testing.T, source string) {
	s := opened(t, source)
	settle(t, s, 0)
	require.False(t, standing(t, s, 0).Provisional)
	earned, farmed := must(s.Finish(t.Context(), win(1, 0, 1)))(t), must(s.Finish(t.Context(), win(2, 2, 100)))(t)
	assert.Positive(t, farmed.Change[0])
	assert.Less(t, farmed.Change[0], earned.Change[0]/10)

	for number := range 40 {
		must(s.Finish(t.Context(), win(200+number, 50, 200+number)))(t)
	}
	assert.True(t, standing(t, s, 50).Provisional, "forty wins over new keys prove nothing")
}

func idlenessMakesARatingProvisional(t *testing.T, source string) {
	s := opened(t, source)
	settle(t, s, 200*day)
	assert.True(t, standing(t, s, 0).Provisional)
	require.Equal(t, 6, rowsOf(t, s, "standings WHERE tier = 2"))
	must(s.Sweep(t.Context()))(t)
	assert.Zero(t, rowsOf(t, s, "standings WHERE tier = 2"))
	assert.Zero(t, rowsOf(t, s, "rivalries"))
}

func conductRecordsBlameAndFades(t *testing.T, source string) {
	s, number := opened(t, source), 0
	play := func(verdict Verdict, blame int, queued bool) Standing {
		number++
		match := win(number, 1, 2)
		match.Verdict, match.Blame, match.Queued = verdict, blame, queued
		must(s.Finish(t.Context(), match))(t)
		return standing(t, s, 2)
	}
	play(Forfeit, 2, true)
	blamed := play(Desync, 2, true)
	assert.Equal(t, []int{1, 1}, []int{blamed.Quits, blamed.Desyncs})
	assert.InDelta(t, 0.19, blamed.Conduct, 1e-9)
	assert.Zero(t, standing(t, s, 1).Conduct)

	play(Valid, 0, false)
	inRoom := play(Forfeit, 2, false)
	assert.Equal(t, 2, inRoom.Quits)
	assert.InDelta(t, 0.19, inRoom.Conduct, 1e-9)
	assert.InDelta(t, 0.171, play(Valid, 0, true).Conduct, 1e-9)
}

func concurrentResultsAreRatedOnce(t *testing.T, source string) {
	const relays, players = 4, 6
	var matches []Match
	for one := range players {
		for two := range players {
			if match := win(len(matches), one, two); one != two {
				match.Replay = recording(t, match.ID, "data")
				matches = append(matches, match)
			}
		}
	}
	var stores [relays]*Store
	var outcomes [relays]map[string]Outcome
	for relay := range relays {
		stores[relay], outcomes[relay] = opened(t, source), map[string]Outcome{}
	}
	together(relays, func(relay int) {
		for i := range matches {
			match := matches[(i+relay/2*len(matches)/2)%len(matches)]
			outcome, err := stores[relay].Finish(t.Context(), match)
			assert.NoError(t, err)
			outcomes[relay][match.ID] = outcome
		}
	})
	for relay := range relays {
		assert.Equal(t, outcomes[0], outcomes[relay])
	}
	ratings := map[[32]byte]float64{}
	for _, match := range matches {
		for side, player := range match.Players {
			ratings[player.Key] += outcomes[0][match.ID].Change[side]
		}
	}
	for player := range players {
		now := standing(t, stores[0], player)
		assert.Equal(t, 2*(players-1), now.Matches)
		assert.InDelta(t, 1500+ratings[key(player)], now.Rating, 1e-6)
	}
}

func bansComeAndGo(t *testing.T, source string) {
	s := opened(t, source)
	player, network := Subject{Key: key(1)}, Subject{Prefix: netip.MustParsePrefix("203.0.113.0/24")}
	tomorrow := time.Now().Add(day).UTC().Truncate(time.Second)
	for _, ban := range []Ban{
		{Subject: player, Reason: "first"}, {Subject: player, Reason: "second"},
		{Subject: network, Expires: tomorrow}, {Subject: Subject{Key: key(2)}, Expires: time.Now().Add(-time.Minute)},
	} {
		require.NoError(t, s.Ban(t.Context(), ban))
	}
	bans := must(s.Bans(t.Context()))(t)
	require.Len(t, bans, 2)
	assert.Equal(t, []Ban{{player, "second", bans[0].Created, time.Time{}}, {network, "", bans[1].Created, tomorrow}}, bans)

	require.NoError(t, s.Unban(t.Context(), player))
	require.ErrorIs(t, s.Unban(t.Context(), player), ErrNotFound)
	must(s.Sweep(t.Context()))(t)
	assert.Equal(t, 1, rowsOf(t, s, "bans"))
}

func TestSubjectsAreReadInAnyUsualForm(t *testing.T) {
	for text, expected := range map[string]string{
		"203.0.113.9\r\n": "203.0.113.9/32", "203.0.113.9/24": "203.0.113.0/24", "::ffff:203.0.113.9": "203.0.113.9/32",
		"::ffff:203.0.113.9/120": "203.0.113.0/24", "[2001:DB8::7]": "2001:db8::/64", "2001:db8::7/128": "2001:db8::7/128",
		id(0) + "000000000000000000000000000000AB": id(0) + id(0xab),
	} {
		assert.Equal(t, expected, must(ParseSubject(text))(t).String())
	}
	for _, text := range []string{"", "alice", id(1), "203.0.113.9:7777", "203.0.113.0/33", "::ffff:1.2.3.4/8"} {
		_, err := ParseSubject(text)
		require.ErrorContains(t, err, "64 hex digits", text)
	}
}

func aNamelessMatchKeepsTheLastName(t *testing.T, source string) {
	s := opened(t, source)
	for number, c := range []struct{ given, kept string }{{"Ann", "Ann"}, {"", "Ann"}, {"Anne", "Anne"}} {
		match := win(number, 1, 2)
		match.Players[0].Name = c.given
		must(s.Finish(t.Context(), match))(t)
		assert.Equal(t, c.kept, must(scanValue[string](s.reader(t.Context()).row(`SELECT name FROM standings WHERE wins > 0`)))(t))
	}
}
