package rollback_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/rollback"
)

// corruptAt changes the state as a memory cheat would: rollbacks keep it, a rebuild does not.
func corruptAt(frames ...rollback.Frame) func(*world, *rollback.Tick) {
	return func(w *world, tick *rollback.Tick) {
		stepWorld(w, tick)
		if tick.Pass != rollback.PassRebuilt && slices.Contains(frames, tick.Frame) {
			w.Health[1] += 60
		}
	}
}

func slowMatch(t *testing.T, seed uint64, frames rollback.Frame) *testMatch {
	t.Helper()
	tb := newTestMatch(t, "rtt=300ms,jitter=30ms,loss=20%", seed, frames)
	for _, m := range tb.machines {
		m.config.Delay, m.config.Window = 0, 15
	}
	return tb
}

func TestSlowLinkWithoutDelayRaisesNoFalseAlarm(t *testing.T) {
	tb := slowMatch(t, 1, 20000)
	tb.finish()
	for _, m := range tb.machines {
		assert.Empty(t, m.events)
		assert.Greater(t, m.meanRollback(), 8.0)
	}
}

func TestPlantedCorruptionIsCaughtLocatedAndRepaired(t *testing.T) {
	for _, frame := range []rollback.Frame{0, 1, 120, 333, 598, 599} {
		tb := slowMatch(t, uint64(frame), 600)
		a, b := tb.pair()
		a.step = corruptAt(frame)
		tb.finish()
		var states [2][]byte
		for i, m := range tb.machines {
			require.Equal(t, []rollback.EventKind{rollback.Desynced}, m.kinds())
			evidence := m.events[0].Desync
			require.Equal(t, 1, evidence.Number)
			states[i] = evidence.States[frame-evidence.First]
		}
		assert.Equal(t, []rollback.Difference{{Path: "Health[1]", A: "60", B: "0"}}, rollback.Diff(b.game, states[0], states[1]))
	}
}

func TestCorruptionThatLastsOneFrameIsCaught(t *testing.T) {
	for frame := rollback.Frame(100); frame < 110; frame++ {
		tb := slowMatch(t, 1, 300)
		a, b := tb.pair()
		a.step = func(w *world, tick *rollback.Tick) {
			w.Health[1] = 0
			corruptAt(frame)(w, tick)
		}
		tb.finish()
		assert.Equal(t, 1, b.session.Stats().Desyncs)
	}
}

func TestEndingThatOnlyCorruptionCausedIsTakenBack(t *testing.T) {
	tb := slowMatch(t, 1, 600)
	a, _ := tb.pair()
	a.step = func(w *world, tick *rollback.Tick) {
		corruptAt(120)(w, tick)
		if w.Health[1] > 0 {
			tick.End(0)
		}
	}
	tb.finish()
	assert.Equal(t, rollback.Frame(600), a.session.Result().Frames)
	assert.Equal(t, rollback.NoPlayer, a.session.Result().Winner)
}

func TestThirdDesyncEndsTheMatchOnAnAgreedState(t *testing.T) {
	tb := slowMatch(t, 1, 900)
	a, b := tb.pair()
	a.step = corruptAt(120, 300, 500)
	tb.runUntil(15 * second)
	for _, m := range tb.machines {
		result := m.session.Result()
		assert.Equal(t, rollback.OutcomeDesync, result.Outcome)
		assert.Equal(t, rollback.NoPlayer, result.Winner)
		assert.InDelta(t, 475, int(result.Frames), 25)
		assert.Zero(t, m.world.Health)
		assert.Len(t, m.events, 3)
	}
	shared := min(len(a.sums), len(b.sums))
	assert.Equal(t, a.sums[:shared], b.sums[:shared])
}

func TestOneCorruptMachineOfFourIsRepaired(t *testing.T) {
	tb := newTestMatch(t, "rtt=100ms,jitter=20ms,loss=10%", 1, 600, 0, 1, 2, 3)
	tb.machines[2].step = corruptAt(120, 400)
	tb.finish()
	for _, m := range tb.machines {
		assert.Equal(t, 2, m.session.Stats().Desyncs)
	}
}
