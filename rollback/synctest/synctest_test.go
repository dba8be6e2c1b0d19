package synctest_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
	"github.com/backstep/backstep/rollback/synctest"
)

func TestSoundGameEndsAsIfNeverRolledBack(t *testing.T) {
	for _, newGame := range []func() rollback.Game{
		func() rollback.Game { return flatGame(t, nil) },
		func() rollback.Game { return new(newBoard()) },
	} {
		path, input := filepath.Join(t.TempDir(), "failure.bsr"), synctest.Random(7, 0xff)
		report, err := synctest.Run(newGame(), 300, input, synctest.Config{Distance: 3, Twin: newGame(), ReplayFile: path})
		require.NoError(t, err)
		assert.NoFileExists(t, path)

		plain := newGame()
		for frame := range rollback.Frame(300) {
			plain.Step(&rollback.Tick{Frame: frame, Inputs: []rollback.Input{input(frame, 0), input(frame, 1)}})
		}
		assert.Equal(t, synctest.Report{Frames: 300, Rollbacks: 1 + 2 + 298*3, Checksum: rollback.Checksum(plain.Save(nil))}, report)
	}
}

func TestEveryDepthIsSimulatedWronglyAndThenRightly(t *testing.T) {
	const distance, mask = 5, 0b10110
	var steps []rollback.Tick
	game := flatGame(t, func(_ *world, tick *rollback.Tick) {
		steps = append(steps, rollback.Tick{Frame: tick.Frame, Inputs: slices.Clone(tick.Inputs), Pass: tick.Pass})
	})
	test, err := synctest.New(game, synctest.Config{Distance: distance, Header: replay.Header{Players: make([]string, 3)}})
	require.NoError(t, err)
	input := synctest.Random(3, mask)
	held := func(frame rollback.Frame) []rollback.Input {
		return []rollback.Input{input(frame, 0), input(frame, 1), mask}
	}
	for frame := range rollback.Frame(100) {
		require.NoError(t, test.Step(held(frame)...))
		require.Equal(t, rollback.Tick{Frame: frame, Inputs: held(frame), Pass: rollback.PassNew}, steps[0])
		steps = steps[1:]
		for depth := rollback.Frame(1); depth <= min(distance, frame+1); depth++ {
			first := frame + 1 - depth
			require.NotEqual(t, held(first), steps[0].Inputs)
			for i := range depth {
				wrong := steps[i]
				require.Equal(t, first+i, wrong.Frame)
				require.Equal(t, rollback.PassResimulated, wrong.Pass)
				require.Zero(t, (wrong.Inputs[0]|wrong.Inputs[1]|wrong.Inputs[2])&^mask, "a bit that nobody uses")
				require.Equal(t, rollback.Tick{Frame: first + i, Inputs: held(first + i), Pass: rollback.PassResimulated}, steps[depth+i])
			}
			steps = steps[2*depth:]
		}
		require.Equal(t, []rollback.Tick{{Frame: frame, Inputs: held(frame), Pass: rollback.PassRebuilt}}, steps)
		steps = nil
	}
}

func TestEffectsPlayOnce(t *testing.T) {
	var effects rollback.Effects[rollback.Frame]
	_, err := synctest.Run(flatGame(t, func(_ *world, tick *rollback.Tick) { effects.Emit(tick, tick.Frame) }), 4, idle, synctest.Config{})
	require.NoError(t, err)
	var played []rollback.Frame
	effects.Flush(func(_, effect rollback.Frame) { played = append(played, effect) }, nil)
	assert.Equal(t, []rollback.Frame{0, 1, 2, 3}, played)
}

func TestNothingIsSteppedPastAnEnding(t *testing.T) {
	game := flatGame(t, func(w *world, tick *rollback.Tick) {
		require.Zero(t, w.Ships[0].Serial)
		if tick.Frame == 20 || tick.Inputs[0] != 0 { // wrong predictions end it early
			w.Ships[0].Serial = 1
			tick.End(0)
		}
	})
	report, err := synctest.Run(game, 100, idle, synctest.Config{})
	require.NoError(t, err)
	assert.True(t, report.Ended)
	assert.EqualValues(t, 21, report.Frames)
}

func TestReplayReproducesAFailureThatNeedsAParticularPrediction(t *testing.T) {
	rareLeak := func() rollback.Game {
		leaked := uint64(0)
		return flatGame(t, func(w *world, tick *rollback.Tick) {
			if tick.Inputs[0] == 0x1a5 && tick.Inputs[1]&3 == 1 {
				leaked = uint64(tick.Frame)
			}
			w.Ships[1].Serial = leaked
		})
	}
	path := filepath.Join(t.TempDir(), "failure.bsr")
	_, err := synctest.Run(rareLeak(), 10_000, synctest.Random(5, 0x1ff), synctest.Config{ReplayFile: path, Header: replay.Header{Game: "ships"}})
	var first, again *synctest.Error
	require.ErrorAs(t, err, &first)
	require.ErrorContains(t, err, path)

	file, err := os.Open(first.ReplayFile)
	require.NoError(t, err)
	recording, err := replay.Read(file)
	require.NoError(t, err)
	require.NoError(t, file.Close())
	assert.Equal(t, "ships", recording.Game)
	assert.Equal(t, rollback.OutcomeDesync, recording.Result.Outcome)
	verdict, err := recording.Verify(rareLeak())
	require.NoError(t, err, "the real inputs alone are harmless")
	assert.False(t, verdict.LayoutChanged)

	_, err = synctest.Run(rareLeak(), recording.Result.Frames, recording.Input, synctest.Config{Header: recording.Header})
	require.ErrorAs(t, err, &again)
	first.ReplayFile = ""
	assert.Equal(t, first, again)
}

func TestFailureOutlivesAReplayThatCannotBeWritten(t *testing.T) {
	test, err := synctest.New(&keepingLoad{newBoard()}, synctest.Config{ReplayFile: t.TempDir()})
	require.NoError(t, err)
	err = test.Step(0, 0)
	var failure *synctest.Error
	require.ErrorAs(t, err, &failure)
	require.ErrorContains(t, err, "cannot write the replay")
	assert.Empty(t, failure.ReplayFile)
	assert.Equal(t, err, test.Step(0, 0))
	assert.Zero(t, test.Report().Frames)
}

func TestMisuseIsAnError(t *testing.T) {
	game := flatGame(t, nil)
	run := func(game rollback.Game, frames rollback.Frame, input synctest.Inputs, config synctest.Config) error {
		_, err := synctest.Run(game, frames, input, config)
		return err
	}
	require.ErrorContains(t, run(nil, 1, idle, synctest.Config{}), "no game")
	require.ErrorContains(t, run(game, 0, idle, synctest.Config{}), "0 frames")
	require.ErrorContains(t, run(game, 1, nil, synctest.Config{}), "needs inputs")
	require.ErrorContains(t, run(game, 1, idle, synctest.Config{Distance: 31}), "distance 31")
	require.ErrorContains(t, run(game, 1, idle, synctest.Config{Header: replay.Header{Players: make([]string, 5)}}), "5 players")

	test, err := synctest.New(game, synctest.Config{})
	require.NoError(t, err)
	require.ErrorContains(t, test.Step(0), "1 inputs for 2 players")
}

func TestRandomReachesEveryInputOfItsMaskAndHoldsThem(t *testing.T) {
	const frames, mask = 5000, 0b110101
	input, other := synctest.Random(1, mask), synctest.Random(2, mask)
	seen, changes, likeRival, likeOther := map[rollback.Input]bool{}, 0, 0, 0
	for frame := range rollback.Frame(frames) {
		held := input(frame, 0)
		require.Zero(t, held&^mask)
		seen[held] = true
		if held != input(frame+1, 0) {
			changes++
		}
		if held == input(frame, 1) {
			likeRival++
		}
		if held == other(frame, 0) {
			likeOther++
		}
	}
	assert.Len(t, seen, 16)
	assert.Less(t, changes, frames/4)
	assert.Less(t, max(likeRival, likeOther), frames/2)
}
