package store

import (
	"crypto/sha256"
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// golden opens a copy of a relay's database of version 1. Its matches are the four replays of
// game/duel/testdata, a live one and an unverified one.
func golden(t *testing.T) *Store {
	t.Helper()
	return goldenFile(t, "v1.db")
}

func goldenFile(t *testing.T, name string) *Store {
	t.Helper()
	path := emptyFile(t)
	require.NoError(t, os.WriteFile(path, must(os.ReadFile("testdata/"+name))(t), 0o600))
	return opened(t, path)
}

func requireGolden(t *testing.T, s *Store) {
	t.Helper()
	require.Len(t, must(s.Matches(t.Context(), Filter{}, 10))(t), 6)
	first, started := result(t, s, 1), time.Date(2026, 1, 2, 3, 1, 0, 0, time.UTC)
	assert.Equal(t, [2]Player{{key(1), "Mika", "ash"}, {key(2), "Tomás", "brick"}}, first.Players)
	assert.Equal(t, []time.Time{started, started.Add(time.Minute)}, []time.Time{first.Started, first.Ended})
	assert.Equal(t, [][2]uint8{{255, 255}, {40, 0}}, first.Health)
	assert.True(t, first.Rated && first.Queued && !first.Modded)
	assert.Equal(t, must(os.ReadFile("../../../game/duel/testdata/v1-ash-brick.bsr"))(t), must(s.Replay(t.Context(), id(1)))(t))
	assert.Equal(t, []Verdict{Valid, Live, Unverified}, []Verdict{first.Verdict, result(t, s, 5).Verdict, result(t, s, 6).Verdict})

	ladder := must(s.Ladder(t.Context(), "backstep-fight", LadderCursor{}, 10))(t)
	require.Len(t, ladder, 2)
	assert.Equal(t, 4, ladder[0].Matches)
	assert.InDelta(t, max(result(t, s, 4).Rating[0], result(t, s, 4).Rating[1]), ladder[0].Rating, 1e-9)
	assert.Equal(t, []string{"backstep-fight"}, must(s.Games(t.Context()))(t))
	bans := must(s.Bans(t.Context()))(t)
	require.Len(t, bans, 1)
	assert.Equal(t, "203.0.113.0/24 flooding", bans[0].Subject.String()+" "+bans[0].Reason)
}

func TestVersion1Opens(t *testing.T) { requireGolden(t, golden(t)) }

// Databases that have run a migration never run it again, so a change to it would reach only new ones.
func TestAReleasedMigrationNeverChanges(t *testing.T) {
	text := must(migrations.ReadFile("migrations/00001_first.sql"))(t)
	assert.Equal(t, "9efb545da08af040432eff5497f4ed0ec232ae45ba6ef7ab55e2d25bdcc8576b", fmt.Sprintf("%x", sha256.Sum256(text)), "put the change in a new migration")
}

func quietly(int, int) {}

func theGoldenFileCopiesThereAndBack(t *testing.T, source string) {
	there, back := opened(t, source), opened(t, emptyFile(t))
	counts := must(golden(t).CopyTo(t.Context(), there, key(9), quietly))(t)
	requireGolden(t, there)
	assert.Equal(t, counts, must(there.CopyTo(t.Context(), back, key(9), quietly))(t))
	requireGolden(t, back)
	if there.Shared() {
		assert.Equal(t, key(9), must(there.ServiceKey(t.Context(), key(8)))(t))
	}
	_, err := back.CopyTo(t.Context(), there, key(9), quietly)
	require.ErrorContains(t, err, "already")
}

func aCopyIsOfOneMoment(t *testing.T, source string) {
	s, backup, number := opened(t, source), opened(t, emptyFile(t)), 0
	play := func(int, int) {
		number++
		must(s.Finish(t.Context(), win(number, 0, number)))(t)
	}
	for range 2*copyBatchRows + 1 {
		play(0, 0)
	}
	must(s.CopyTo(t.Context(), backup, key(9), play))(t)
	require.Greater(t, number, 2*copyBatchRows+3)
	assert.Equal(t, 2*copyBatchRows+1, rowsOf(t, backup, "matches"))
	assert.Equal(t, 2*copyBatchRows+1, standing(t, backup, 0).Matches)
}

func TestEveryTableIsCopiedOrCoordinates(t *testing.T) {
	tables := must(list(opened(t, emptyFile(t)).reader(t.Context()), scanValue[string], `SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'`))(t)
	assert.ElementsMatch(t, tables, append(append(copiedTables(), relayTables()...), "connections", "relays", "service", "clock", versionTable))
}
