package store

import (
	"bytes"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func result(t *testing.T, s *Store, number int) Record {
	t.Helper()
	match, outcome, err := s.Result(t.Context(), id(number))
	require.NoError(t, err)
	return Record{match, outcome}
}

func aResultComesBackAsItWasStored(t *testing.T, source string) {
	s, match := opened(t, source), win(0xab, 1, 2)
	_, _, err := s.Result(t.Context(), match.ID)
	require.ErrorIs(t, err, ErrNotFound)

	require.NoError(t, s.Begin(t.Context(), match))
	live := result(t, s, 0xab)
	assert.Equal(t, Live, live.Verdict)
	assert.Zero(t, live.Ended)
	_, err = s.Replay(t.Context(), match.ID)
	require.ErrorIs(t, err, ErrNotFound)

	match.Health, match.Replay, match.Reason = [][2]uint8{{255, 255}, {90, 0}}, recording(t, match.ID, "data"), "why"
	outcome := must(s.Finish(t.Context(), match))(t)
	assert.Equal(t, match.Replay, must(s.Replay(t.Context(), strings.ToUpper(match.ID)))(t))
	match.Replay = nil
	assert.Equal(t, Record{match, outcome}, result(t, opened(t, source), 0xab))
}

func theFirstResultStands(t *testing.T, source string) {
	s, match := opened(t, source), win(1, 1, 2)
	first := must(s.Finish(t.Context(), match))(t)
	match.Winner = 2
	require.NoError(t, s.Begin(t.Context(), match))
	repeat := must(s.Finish(t.Context(), match))(t)
	assert.Equal(t, 1, repeat.Prevailing.Winner)
	repeat.Prevailing = nil
	assert.Equal(t, first, repeat)
	assert.Equal(t, 1, result(t, s, 1).Winner)
	assert.Equal(t, 1, standing(t, s, 1).Matches)
}

func othersCannotTakeOverAnID(t *testing.T, source string) {
	s := opened(t, source)
	require.NoError(t, s.Begin(t.Context(), win(1, 1, 2)))
	_, err := s.Finish(t.Context(), win(1, 2, 3))
	require.ErrorIs(t, err, ErrInvalid)
	assert.True(t, must(s.Finish(t.Context(), win(1, 1, 2)))(t).Rated)
}

func badMatchesAreRefusedForGood(t *testing.T, source string) {
	s := opened(t, source)
	for _, spoil := range []func(*Match){
		func(m *Match) { m.ID = "abc" },
		func(m *Match) { m.ID = "0" + strings.Repeat("z", 30) + "0" },
		func(m *Match) { m.Verdict = Live },
		func(m *Match) { m.Winner = 3 },
		func(m *Match) { m.Blame = -1 },
		func(m *Match) { m.Health = make([][2]uint8, MaxHealthSamples+1) },
	} {
		match := win(1, 1, 2)
		spoil(&match)
		_, err := s.Finish(t.Context(), match)
		require.ErrorIs(t, err, ErrInvalid)
	}
	assert.Zero(t, rowsOf(t, s, "matches"))
}

func anyTextCanBeStored(t *testing.T, source string) {
	s, match := opened(t, source), win(1, 1, 2)
	match.Game, match.Players[0].Name, match.Players[1].Name = "a\x00b\xff", "'); DROP TABLE matches; -- {now} $1", "a"+strings.Repeat("é", 5000)
	match.Players[0].Character = "007"
	must(s.Finish(t.Context(), match))(t)
	stored := result(t, s, 1)
	assert.Equal(t, "a\uFFFDb\uFFFD", stored.Game)
	assert.Equal(t, match.Players[0], stored.Players[0])
	assert.Equal(t, "a"+strings.Repeat("é", maxTextBytes/2-1), stored.Players[1].Name)
	assert.Equal(t, 1, must(s.Standing(t.Context(), match.Game, key(1)))(t).Matches)
}

func replaysShareTheirData(t *testing.T, source string) {
	s := opened(t, source)
	for number, file := range [][]byte{recording(t, id(0), "old"), recording(t, id(1), "old"), recording(t, id(2), "patched"), []byte("not a replay")} {
		match := win(number, 1, 2)
		match.Replay = file
		must(s.Finish(t.Context(), match))(t)
		assert.Equal(t, file, must(s.Replay(t.Context(), match.ID))(t))
	}
	assert.Equal(t, 3, rowsOf(t, s, "contents"))
}

func FuzzSplitLosesNothing(f *testing.F) {
	file := recording(f, id(1), "data")
	for size := range file {
		f.Add(file[:size])
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		head, data, tail := split(file)
		require.Equal(t, string(file), string(bytes.Join([][]byte{head, data, tail}, nil)))
	})
}

func abandonedMatchesAreClosedButCanStillEnd(t *testing.T, source string) {
	s := opened(t, source)
	for number := range 3 {
		require.NoError(t, s.Begin(t.Context(), win(number, 1, 2)))
	}
	assert.Zero(t, must(s.Sweep(t.Context()))(t))
	age(t, s, "matches", "seen", AbandonTime+time.Second)
	require.NoError(t, s.Touch(t.Context(), []string{id(0), id(99)}))
	assert.EqualValues(t, 2, must(s.Sweep(t.Context()))(t))
	assert.Equal(t, Live, result(t, s, 0).Verdict)
	assert.Equal(t, Unverified, result(t, s, 1).Verdict)

	assert.True(t, must(s.Finish(t.Context(), win(1, 1, 2)))(t).Rated)
	require.NoError(t, s.Touch(t.Context(), []string{id(1), id(2)}))
	assert.Equal(t, Valid, result(t, s, 1).Verdict)
	assert.Equal(t, Live, result(t, s, 2).Verdict)
}

func pruningKeepsRatings(t *testing.T, source string) {
	s := opened(t, source)
	const old = batchRows + 10
	for number := range old + 1 {
		match, data := win(number, number, 1000).earlier(48*time.Hour), []string{"kept", "dropped"}[number%2]
		if number == old {
			match = win(number, number, 1000)
		}
		match.Replay = recording(t, match.ID, data)
		must(s.Finish(t.Context(), match))(t)
	}
	require.NoError(t, s.Begin(t.Context(), win(old+1, 1, 2).earlier(48*time.Hour)))
	for _, expected := range []int{batchRows, 10, 0} {
		assert.Equal(t, expected, must(s.Prune(t.Context(), 24*time.Hour))(t))
	}
	assert.Equal(t, []int{2, 1, 1}, []int{rowsOf(t, s, "matches"), rowsOf(t, s, "recordings"), rowsOf(t, s, "contents")})
	assert.Equal(t, recording(t, id(old), "kept"), must(s.Replay(t.Context(), id(old)))(t))
	assert.Equal(t, old+1, standing(t, s, 1000).Matches)
}
