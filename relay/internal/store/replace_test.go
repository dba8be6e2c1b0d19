package store

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// timedOut is the match as another relay judged it, at which its winner was silent.
func (m Match) timedOut() Match {
	m.Verdict, m.TimedOut, m.Winner, m.Blame, m.Replay = Forfeit, true, 2, 1, []byte("half of it")
	return m
}

func (m Match) unverified() Match {
	m.Verdict, m.Winner, m.Replay = Unverified, 0, nil
	return m
}

// entryOf leaves out whose it is, and what changes with the time of day.
func entryOf(t *testing.T, s *Store, player int) Entry {
	t.Helper()
	k := key(player)
	e := must(scanEntry(s.reader(t.Context()).row(`SELECT `+entryColumns+` FROM standings WHERE player = $1`, k[:])))(t)
	e.Key, e.Name, e.Deviation = [32]byte{}, "", 0
	return e
}

func theStrongerVerdictWinsInAnyOrder(t *testing.T, source string) {
	s, model := opened(t, source), win(0, 0, 0)
	// Each order has a pair of its own, with the same past. The first pair gets the valid result alone.
	var want [2]Entry
	for pair, order := range []string{"v", "vtu", "vut", "tvu", "tuv", "utv", "uvt", "ttvvt"} {
		match := win(2*pair, 2*pair, 2*pair+1)
		match.Started, match.Ended, match.Replay = model.Started, model.Ended, []byte("all of it")
		past := match.earlier(day)
		past.ID, past.Verdict, past.Blame = id(2*pair+1), Forfeit, 2
		must(s.Finish(t.Context(), past))(t)

		verdicts, strongest := map[rune]Match{'v': match, 't': match.timedOut(), 'u': match.unverified()}, match.unverified()
		for _, letter := range order {
			next := verdicts[letter]
			if letter == 'v' || letter == 't' && strongest.Verdict == Unverified {
				strongest = next
			}
			outcome := must(s.Finish(t.Context(), next))(t)
			assert.Equal(t, strongest.Verdict, result(t, s, 2*pair).Verdict, order)
			assert.Equal(t, strongest.Verdict != next.Verdict, outcome.Prevailing != nil, order)
		}
		assert.Equal(t, match.Replay, must(s.Replay(t.Context(), match.ID))(t), order)
		assert.Equal(t, result(t, s, 0).Outcome, result(t, s, 2*pair).Outcome, order)
		for side := range want {
			got := entryOf(t, s, 2*pair+side)
			if pair == 0 {
				want[side] = got
			}
			assert.InDelta(t, want[side].Conduct, got.Conduct, 1e-12, order)
			got.Conduct = want[side].Conduct
			assert.Equal(t, want[side], got, order)
		}
	}
	assert.Zero(t, rowsOf(t, s, "timeouts"))
	assert.Equal(t, 1, must(scanValue[int](s.reader(t.Context()).row(`SELECT count(DISTINCT forgotten_at) FROM rivalries`)))(t), "each pairing counts once")
}

func onlyAForfeitByTheClockIsReplaced(t *testing.T, source string) {
	s := opened(t, source)
	for number, c := range []struct {
		verdict          Verdict
		timedOut, queued bool
	}{{Forfeit, false, true}, {Desync, false, true}, {Forfeit, true, true}, {Forfeit, true, false}} {
		match := win(number, 2*number, 2*number+1)
		match.Queued = c.queued
		first := match.timedOut()
		first.Verdict, first.TimedOut = c.verdict, c.timedOut
		must(s.Finish(t.Context(), first))(t)
		must(s.Finish(t.Context(), match))(t)
		blamed := standing(t, s, 2*number)
		assert.Equal(t, c.timedOut, result(t, s, number).Verdict == Valid, fmt.Sprint(c))
		assert.Equal(t, c.timedOut, blamed.Quits+blamed.Desyncs == 0, fmt.Sprint(c))
		assert.Equal(t, c.queued, blamed.Matches == 1, fmt.Sprint(c))
	}
}

func aReplacedForfeitIsCorrectedAfterLaterMatches(t *testing.T, source string) {
	s, match := opened(t, source), win(1, 1, 2)
	wrong := must(s.Finish(t.Context(), match.timedOut()))(t)
	later := must(s.Finish(t.Context(), win(2, 1, 3)))(t)
	right := must(s.Finish(t.Context(), match))(t)
	e := entryOf(t, s, 1)
	assert.Positive(t, right.Change[0])
	assert.InDelta(t, later.Rating[0]-wrong.Change[0]+right.Change[0], e.Rating, 1e-9)
	assert.Equal(t, []int{2, 0, 0}, []int{e.Wins, e.Losses, e.Quits})
	assert.InDelta(t, 0, e.Conduct, 1e-12)
}

func aSuspendedMatchCanBeFinished(t *testing.T, source string) {
	s, match := opened(t, source), win(1, 1, 2)
	cut := match.unverified()
	cut.Replay = recording(t, match.ID, "data")
	require.NoError(t, s.Suspend(t.Context(), cut))
	assert.Equal(t, Unverified, result(t, s, 1).Verdict)
	assert.Equal(t, cut.Replay, must(s.Replay(t.Context(), match.ID))(t))

	assert.Equal(t, "b", must(s.ClaimMatch(t.Context(), match.ID, "b"))(t))
	assert.True(t, must(s.Finish(t.Context(), match))(t).Rated)
	require.NoError(t, s.Suspend(t.Context(), cut))
	assert.Equal(t, Valid, result(t, s, 1).Verdict)
	_, err := s.Replay(t.Context(), match.ID)
	require.ErrorIs(t, err, ErrNotFound, "the part is not the finished match's replay")
}

// The file has one match, a rated forfeit by the clock of player 1 against player 2.
func TestVersion2OpensAndItsForfeitCanBeReplaced(t *testing.T) {
	s := opened(t, emptyFile(t))
	must(goldenFile(t, "v2.db").CopyTo(t.Context(), s, key(9), quietly))(t)
	assert.Equal(t, 1, standing(t, s, 1).Quits)
	must(s.Finish(t.Context(), win(1, 1, 2)))(t)
	e := entryOf(t, s, 1)
	assert.Equal(t, []int{1, 0, 0}, []int{e.Wins, e.Losses, e.Quits})
	assert.InDelta(t, 1522.3, e.Rating, 0.1)
}
