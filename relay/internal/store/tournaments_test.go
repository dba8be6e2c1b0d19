package store

import (
	"errors"
	"io/fs"
	"os"
	"testing"
	"time"

	"github.com/pressly/goose/v3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/netplay/tournament"
	"github.com/backstep/backstep/relay/internal/bracket"
)

func friday(game string, firstTo int) bracket.Settings {
	return bracket.Settings{Name: `Friday'); DROP TABLE tournaments; --`, Game: game, Format: tournament.Single, FirstTo: firstTo, NoShow: time.Minute}
}

// running starts a tournament that the players with those numbers have entered, in that order.
func running(t *testing.T, s *Store, settings bracket.Settings, players ...int) Tournament {
	t.Helper()
	made := must(s.CreateTournament(t.Context(), FromProgram, settings))(t)
	for _, player := range players {
		must(s.ChangeTournament(t.Context(), made.ID, func(b *bracket.Tournament) error { return b.Enter(key(player), win(0, player, 0).Players[0].Name) }))(t)
	}
	return must(s.StartTournament(t.Context(), FromProgram, made.ID))(t)
}

// setMatch is a match that side 1 has won, of a tournament's call with that index.
func setMatch(b Tournament, call, number int) Match {
	room, match := b.Calls()[call], win(number, 0, 0)
	match.Queued, match.SetRoom = false, room.Code()
	for side, seed := range b.Set(room.Set).Entrants {
		match.Players[side].Key, match.Players[side].Name = b.Entrants[seed-1].Key, b.Entrants[seed-1].Name
	}
	return match
}

func reread(t *testing.T, s *Store, b Tournament) Tournament {
	t.Helper()
	return must(s.Tournament(t.Context(), b.ID))(t)
}

func eachVerdictAdvancesABracketOnce(t *testing.T, source string) {
	s := opened(t, source)
	b := running(t, s, friday(game, 2), 1, 2, 3, 4, 5, 6, 7, 8)
	together(12, func(index int) {
		match := setMatch(b, index%4, index%4)
		beginErr := s.Begin(t.Context(), match)
		_, err := s.Finish(t.Context(), match)
		assert.NoError(t, errors.Join(beginErr, err))
	})
	for _, set := range reread(t, s, b).View().Sets[:4] {
		assert.Equal(t, [2]int{1, 0}, set.Score)
		assert.Equal(t, tournament.Called, set.State)
	}
}

func aBracketHasTheVerdictThatStands(t *testing.T, source string) {
	s := opened(t, source)
	for number, order := range [][]int{{0, 1, 2}, {2, 1, 0}, {1, 2, 0}} {
		b := running(t, s, friday(game, 1), 1, 2, 3, 4)
		unverified := setMatch(b, 0, number)
		timedOut, valid := unverified, unverified
		unverified.Verdict = Unverified
		timedOut.Verdict, timedOut.TimedOut, timedOut.Blame = Forfeit, true, 2
		valid.Winner = 2
		require.NoError(t, s.Suspend(t.Context(), unverified))
		assert.Equal(t, b.Calls(), reread(t, s, b).Calls(), "a suspended match may yet be finished")
		for _, index := range order {
			must(s.Finish(t.Context(), []Match{unverified, timedOut, valid}[index]))(t)
		}
		assert.Equal(t, [2]int{4, 0}, reread(t, s, b).Set(3).Entrants, order)
	}
}

func aDamagedTournamentCostsNoResult(t *testing.T, source string) {
	s := opened(t, source)
	b := running(t, s, friday(game, 1), 1, 2)
	require.NoError(t, s.writer(t.Context()).exec(`UPDATE tournaments SET data = '{', summary = '{'`))
	must(s.Finish(t.Context(), setMatch(b, 0, 1)))(t)
	assert.Equal(t, Valid, result(t, s, 1).Verdict)
	_, err := s.Tournament(t.Context(), b.ID)
	require.ErrorIs(t, err, ErrUnreadable)
	assert.Equal(t, b.ID, must(s.CurrentTournaments(t.Context()))(t)[0].ID)
}

func onlyTournamentsThatAreOverArePrunedOrMakeRoom(t *testing.T, source string) {
	s := opened(t, source)
	b := running(t, s, friday(game, 1), 1, 2)
	for range maxActiveTournaments - 1 {
		must(s.CreateTournament(t.Context(), FromProgram, friday(game, 1)))(t)
	}
	_, err := s.CreateTournament(t.Context(), FromProgram, friday(game, 1))
	require.ErrorContains(t, err, "the limit")
	must(s.Finish(t.Context(), setMatch(b, 0, 1)))(t)
	must(s.CreateTournament(t.Context(), FromProgram, friday(game, 1)))(t)
	age(t, s, "tournaments", "changed", 48*time.Hour)
	must(s.Prune(t.Context(), 24*time.Hour))(t)
	assert.Equal(t, maxActiveTournaments, rowsOf(t, s, "tournaments"))
	_, err = s.Tournament(t.Context(), b.ID)
	assert.ErrorIs(t, err, ErrNotFound)
}

func theReleasedDatabaseMigratesAndSeedsATournament(t *testing.T, source string) {
	s := opened(t, releasedDatabase(t, source))
	requireGolden(t, s)
	ladder := must(s.Ladder(t.Context(), "backstep-fight", LadderCursor{}, 2))(t)
	b := running(t, s, friday("backstep-fight", 1), 3, 2, 1)
	assert.Equal(t, []bracket.Key{ladder[0].Key, key(3), ladder[1].Key}, []bracket.Key{b.Entrants[0].Key, b.Entrants[1].Key, b.Entrants[2].Key})

	backup := opened(t, emptyFile(t))
	must(s.CopyTo(t.Context(), backup, key(9), quietly))(t)
	assert.Equal(t, b, reread(t, backup, b))
	assert.Equal(t, "tournament start", must(backup.Acts(t.Context(), Selection{Limit: 1}))(t)[0].Kind)
}

// releasedDatabase returns a copy of the first release's golden file, or gives an empty PostgreSQL its tables and rows.
func releasedDatabase(t *testing.T, source string) string {
	t.Helper()
	path := emptyFile(t)
	require.NoError(t, os.WriteFile(path, must(os.ReadFile("testdata/v1.db"))(t), 0o600))
	if !IsPostgres(source) {
		return path
	}
	from, to := must(connectSQLite(path, false))(t), must(connectPostgres(source))(t)
	defer func() { require.NoError(t, errors.Join(from.Close(), to.Close())) }()
	provider := must(goose.NewProvider(goose.DialectPostgres, to.writes, must(fs.Sub(migrations, "migrations"))(t), goose.WithTableName(versionTable)))(t)
	must(provider.UpTo(t.Context(), 1))(t)
	for _, table := range []string{"matches", "contents", "recordings", "standings", "ladders", "rivalries", "bans"} {
		require.NoError(t, copyTable(from.reader(t.Context()), to.writer(t.Context()), table, func(int) {}))
	}
	require.Equal(t, 1, must(to.reader(t.Context()).version())(t))
	return source
}
