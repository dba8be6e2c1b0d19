package synctest_test

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
	"github.com/backstep/backstep/rollback/synctest"
)

func TestDependenceOnPassRebuiltIsCaught(t *testing.T) {
	game := flatGame(t, func(w *world, tick *rollback.Tick) {
		if tick.Frame == bugFrame && tick.Pass != rollback.PassRebuilt {
			w.Ships[0].Serial++
		}
	})
	assertPlace(t, failureOf(t, game), synctest.StepDiffers, bugFrame, "Ships[0].Serial")
}

func TestAWinnerMustExist(t *testing.T) {
	for winner, exists := range map[rollback.Player]bool{-2: false, rollback.NoPlayer: true, 0: true, 1: true, 2: false} {
		game := flatGame(t, func(_ *world, tick *rollback.Tick) {
			if tick.Frame == bugFrame {
				tick.End(winner)
			}
		})
		config := synctest.Config{ReplayFile: filepath.Join(t.TempDir(), "failure.bsr")}
		_, err := synctest.Run(game, 200, synctest.Random(1, 0xf), config)
		if exists {
			require.NoError(t, err)
			continue
		}
		var failure *synctest.Error
		require.ErrorAs(t, err, &failure)
		assertPlace(t, failure, synctest.NoSuchWinner, bugFrame, "Tick.End")
		assert.Contains(t, failure.Error(), "NoPlayer or 0 to 1 != End(")
		assert.FileExists(t, config.ReplayFile)
	}
}

func TestAPanicLeavesAReplayThatRepeatsIt(t *testing.T) {
	for _, pass := range []rollback.Pass{rollback.PassNew, rollback.PassResimulated} {
		step := func(_ *world, tick *rollback.Tick) {
			if tick.Frame == bugFrame && tick.Pass == pass {
				panic("no such ship")
			}
		}
		config := synctest.Config{ReplayFile: filepath.Join(t.TempDir(), "failure.bsr")}
		require.PanicsWithValue(t, "no such ship", func() { _, _ = synctest.Run(flatGame(t, step), 200, synctest.Random(1, 0xf), config) })
		file, err := os.ReadFile(config.ReplayFile)
		require.NoError(t, err)
		r, err := replay.Read(bytes.NewReader(file))
		require.NoError(t, err)
		assert.EqualValues(t, bugFrame+1, r.Result.Frames)
		assert.Panics(t, func() { _, _ = synctest.Run(flatGame(t, step), r.Result.Frames, r.Input, synctest.Config{}) })
	}
}

func TestAGameCannotBeItsOwnTwin(t *testing.T) {
	game := flatGame(t, func(*world, *rollback.Tick) {})
	_, err := synctest.New(game, synctest.Config{Twin: game})
	require.ErrorContains(t, err, "the twin is the game itself")
}
