package rollback_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/rollback"
)

// journalled has a referee's copy of each machine's own inputs.
func journalled(tb *testMatch) [][]rollback.Input {
	copies := make([][]rollback.Input, len(tb.machines[0].config.Seats))
	for _, m := range tb.machines {
		m.config.Journal = func(_ rollback.Frame, player rollback.Player, input rollback.Input) {
			copies[player] = append(copies[player], input)
		}
	}
	return copies
}

func stateAfter(t *testing.T, frames int, inputs [][]rollback.Input) []byte {
	t.Helper()
	game, err := rollback.Flat(&world{}, stepWorld)
	require.NoError(t, err)
	for frame := range frames {
		game.Step(&rollback.Tick{Inputs: []rollback.Input{inputs[0][frame], inputs[1][frame]}})
	}
	return game.Save(nil)
}

func TestSuppliedInputsCarryAMatchWhosePeerSendsNothing(t *testing.T) {
	tb := newTestMatch(t, "rtt=60ms", 1, 900)
	copies := journalled(tb)
	a, b := tb.pair()
	b.tamper = dropBetween(second, 12*second)
	a.after = func(time.Duration) { a.session.Supply(1, copies[1]) }
	tb.runUntil(time.Minute)
	require.Equal(t, rollback.OutcomeFinished, a.session.Result().Outcome)
	assert.Equal(t, rollback.Checksum(stateAfter(t, 900, copies)), a.session.Result().Checksum)
	assert.Zero(t, a.session.Stats().StalledFrames)
}

func TestAnAdoptedStateRevivesAMatchThatDesyncsHadEnded(t *testing.T) {
	tb := newTestMatch(t, "rtt=100ms,loss=5%", 2, 900)
	copies := journalled(tb)
	a, b := tb.pair()
	broken := true
	b.step = func(w *world, tick *rollback.Tick) {
		if stepWorld(w, tick); broken && tick.Frame > 200 {
			w.Health[0]++
		}
	}
	tb.runUntil(time.Minute)
	require.Equal(t, rollback.OutcomeDesync, a.session.Result().Outcome)

	broken = false
	const frames = 150 // well behind what both have made, which must stand
	made := [][]rollback.Input{slices.Clone(copies[0]), slices.Clone(copies[1])}
	for side, m := range tb.machines {
		m.sums, m.wakeAt = m.sums[:frames], tb.now
		require.NoError(t, m.session.Adopt(frames, stateAfter(t, frames, copies), copies))
		m.after = func(time.Duration) { m.session.Supply(rollback.Player(1-side), copies[1-side]) }
	}
	tb.runUntil(time.Minute)
	for side, m := range tb.machines {
		require.Equal(t, rollback.OutcomeFinished, m.session.Result().Outcome)
		assert.Equal(t, rollback.Checksum(stateAfter(t, 900, copies)), m.session.Result().Checksum)
		assert.Equal(t, made[side], copies[side][:len(made[side])])
	}
	assert.Error(t, a.session.Adopt(2000, nil, copies))
}
