package store

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const seasonPlayers = 7

// randomSeason has wins, draws, forfeits and matches in rooms, a day or so apart so that the queue's are all rated.
func randomSeason(count int) (matches []Match) {
	random := rand.New(rand.NewPCG(1, 1))
	for number := range count {
		players := random.Perm(seasonPlayers)
		match := win(number, players[0], players[1]).earlier(time.Duration(count-number) * 30 * time.Hour)
		switch number % 6 {
		case 1:
			match.Verdict, match.Blame = Forfeit, 2
		case 2:
			match.Winner = 0
		case 4:
			match.Verdict, match.Blame, match.Queued = Desync, 2, false
		}
		matches = append(matches, match)
	}
	return matches
}

func finishAll(t *testing.T, s *Store, matches ...Match) *Store {
	t.Helper()
	for _, match := range matches {
		must(s.Finish(t.Context(), match))(t)
	}
	return s
}

func void(t *testing.T, s *Store, numbers ...int) {
	t.Helper()
	for _, number := range numbers {
		must(s.As(FromCommand).Void(t.Context(), id(number), ""))(t)
	}
}

// requireSameRatings compares those players' standings, and every match that both have.
func requireSameRatings(t *testing.T, want, got *Store, players ...int) {
	t.Helper()
	figures := func(e Entry) []float64 {
		return []float64{
			e.rating.Value, e.rating.Deviation, e.rating.Volatility, e.Conduct, float64(e.LastRated.Unix()), float64(e.tier),
			float64(e.Wins), float64(e.Losses), float64(e.Draws), float64(e.Quits), float64(e.Desyncs),
		}
	}
	for _, player := range players {
		require.InDeltaSlice(t, figures(entryOf(t, want, player)), figures(entryOf(t, got, player)), 1e-6, "player %d", player)
	}
	for _, match := range must(got.Matches(t.Context(), Filter{}, 1000))(t) {
		_, outcome, _ := want.Result(t.Context(), match.ID) // one that was never played has no rating
		require.Equal(t, outcome.Rated, match.Rated, match.ID)
		require.InDeltaSlice(t, append(outcome.Rating[:], outcome.Change[:]...), append(match.Rating[:], match.Change[:]...), 1e-6, match.ID)
	}
}

func without(matches []Match, numbers ...int) []Match {
	return slices.DeleteFunc(slices.Clone(matches), func(m Match) bool {
		return slices.ContainsFunc(numbers, func(number int) bool { return m.ID == id(number) })
	})
}

func voidingLeavesWhatWouldBeWithoutTheMatch(t *testing.T, source string) {
	matches, voided := randomSeason(24), []int{13, 0, 8, 4, 23}
	matches[10], matches[15] = matches[15], matches[10] // as from the spool of a relay that was down
	s := finishAll(t, opened(t, source), matches...)
	void(t, s, voided...)
	requireSameRatings(t, finishAll(t, opened(t, emptyFile(t)), without(matches, voided...)...), s, 0, 1, 2, 3, 4, 5, 6)
	assert.True(t, result(t, s, 13).Voided)
}

func voidingIsExactAfterOlderMatchesAreDeleted(t *testing.T, source string) {
	matches := randomSeason(18)
	s := finishAll(t, opened(t, source), matches...)
	require.Equal(t, 9, must(s.Prune(t.Context(), time.Since(matches[9].Started)+time.Hour))(t))
	void(t, s, 9)
	requireSameRatings(t, finishAll(t, opened(t, emptyFile(t)), without(matches, 9)...), s, 0, 1, 2, 3, 4, 5, 6)
}

// The first release kept no priors.
func aReleasedMatchCanBeVoided(t *testing.T, source string) {
	s := opened(t, source)
	must(golden(t).CopyTo(t.Context(), s, key(9), quietly))(t)
	only := func(numbers ...int) *Store {
		fresh := opened(t, emptyFile(t))
		for _, number := range numbers {
			finishAll(t, fresh, result(t, s, number).Match)
		}
		return fresh
	}
	withoutSecond, withoutLast := only(1, 3, 4), only(1, 2, 3)
	void(t, s, 2)
	requireSameRatings(t, withoutSecond, s, 1, 2)

	s = golden(t)
	must(s.As(FromCommand).Forget(t.Context(), key(2)))(t)
	void(t, s, 4)
	requireSameRatings(t, withoutLast, s, 1)
}

func aVoidedMatchStaysVoid(t *testing.T, source string) {
	s := finishAll(t, opened(t, source), win(1, 1, 2).timedOut(), win(2, 1, 2).unverified())
	require.NoError(t, s.Begin(t.Context(), win(3, 1, 2)))
	void(t, s, 1, 2)
	finishAll(t, s, win(1, 1, 2), win(2, 1, 2))
	assert.Equal(t, Standing{Rating: 1500, Deviation: 350, Provisional: true}, standing(t, s, 1))
	assert.Empty(t, must(s.Ladder(t.Context(), game, LadderCursor{}, 10))(t))
	for number, want := range map[int]error{1: ErrAlreadyVoid, 3: ErrStillLive, 4: ErrNotFound} {
		_, err := s.As(FromCommand).Void(t.Context(), id(number), "")
		require.ErrorIs(t, err, want)
	}
	assert.Len(t, must(s.Acts(t.Context(), Selection{Limit: 10}))(t), 2, "only what was done is logged")
}

func aForfeitCanBeReplacedAfterAnEarlierMatchIsVoided(t *testing.T, source string) {
	first, second := win(1, 1, 3).earlier(time.Hour), win(2, 1, 2)
	s := finishAll(t, opened(t, source), first, second.timedOut())
	void(t, s, 1)
	requireSameRatings(t, finishAll(t, opened(t, emptyFile(t)), second), finishAll(t, s, second), 1, 2)
}

func actsAndResultsMayComeAtOnce(t *testing.T, source string) {
	s := finishAll(t, opened(t, source), win(100, 0, 1), win(101, 1, 2), win(102, 2, 7))
	moderator := s.As(FromCommand)
	together(12, func(index int) {
		var err error
		switch index {
		case 3, 6:
			_, err = moderator.Void(t.Context(), id(99+index/3), "")
		case 9:
			_, err = moderator.Forget(t.Context(), key(theirNumber))
		default:
			match := win(index, index%3, []int{3 + index%4, theirNumber}[index%2])
			_, err = s.Finish(t.Context(), match)
		}
		assert.NoError(t, err)
	})
	assert.Empty(t, tablesWithTraces(t, s))
	for player := range 3 {
		rating, matches := 1500.0, 0
		for _, match := range must(s.Matches(t.Context(), Filter{Player: new(key(player))}, 99))(t) {
			if match.Rated {
				rating, matches = rating+match.Change[0], matches+1
			}
		}
		assert.Equal(t, matches, standing(t, s, player).Matches)
		assert.InDelta(t, rating, standing(t, s, player).Rating, 1e-6)
	}
}

func aSeasonKeepsItsLadderAndStartsAnew(t *testing.T, source string) {
	quit := win(2, 1, 3)
	quit.Verdict, quit.Blame = Forfeit, 2
	s := finishAll(t, opened(t, source), win(1, 1, 2), quit)
	ladder := must(s.Ladder(t.Context(), game, LadderCursor{}, 10))(t)
	require.Equal(t, 2, must(s.As(FromCommand).StartSeason(t.Context(), "Spring"))(t))

	final := must(s.FinalStandings(t.Context(), 1, 10))(t)
	require.Len(t, final, 3)
	assert.Equal(t, FinalStanding{Label{key(1), "P1"}, game, 1, 1, ladder[0].Rating, 2, 0, 0}, final[0])
	assert.Empty(t, must(s.Ladder(t.Context(), game, LadderCursor{}, 10))(t))
	assert.Equal(t, Standing{Rating: 1500, Deviation: 350, Provisional: true, Quits: 1, Conduct: conductStep}, standing(t, s, 3))
	_, err := s.As(FromCommand).Void(t.Context(), id(1), "")
	require.ErrorIs(t, err, ErrPastSeason)

	finishAll(t, s, win(3, 2, 1))
	assert.Equal(t, result(t, s, 1).Rating, result(t, s, 3).Rating, "both were between new players")
	void(t, s, 3)
	assert.Zero(t, standing(t, s, 2).Matches)
	assert.Equal(t, "Spring", must(s.Seasons(t.Context()))(t)[0].Name)
}
