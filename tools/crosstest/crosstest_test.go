package crosstest_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/synctest"
	"github.com/backstep/backstep/tools/crosstest"
)

type bank struct {
	Gold     int32
	Interest int64
}

func newBank(t *testing.T, first bank, step func(*bank, *rollback.Tick)) rollback.Game {
	t.Helper()
	game, err := rollback.Flat(&first, step)
	require.NoError(t, err)
	return game
}

func compare(t *testing.T, game rollback.Game, platforms ...crosstest.Platform) error {
	t.Helper()
	return crosstest.Compare(t, game, 100, synctest.Random(1, 3), synctest.Config{}, platforms...)
}

func TestAFailedSyncTestIsReportedAsItIs(t *testing.T) {
	outside := int32(0)
	game := newBank(t, bank{}, func(b *bank, _ *rollback.Tick) { outside++; b.Gold = outside })
	require.ErrorAs(t, compare(t, game), new(*synctest.Error))
}

func TestWhatCannotBeComparedIsAnError(t *testing.T) {
	game := newBank(t, bank{}, func(*bank, *rollback.Tick) {})
	require.ErrorContains(t, compare(t, nil), "needs a game")
	require.ErrorContains(t, compare(t, game, "z80"), "z80: no such platform")
	t.Setenv("PATH", t.TempDir())
	require.ErrorContains(t, compare(t, game, crosstest.Wasm), "install Node.js")
}
