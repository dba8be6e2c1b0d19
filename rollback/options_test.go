package rollback_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/rollback"
)

func TestRunaheadShowsAPressSoonerAndChangesNothingForThePeer(t *testing.T) {
	everyWay(t, func(t *testing.T, hold way) {
		var peerStats []rollback.Stats
		for _, runahead := range []int{0, 1, 2, 5, 8} {
			tb := newTestMatch(t, "rtt=100ms,jitter=20ms,loss=5%", 1, 400).holding(hold)
			a, b := tb.pair()
			a.config.Runahead = runahead
			a.after = func(now time.Duration) {
				if now < 6*second {
					require.Equal(t, len(a.reads)+runahead, int(a.session.Frame()))
				}
			}
			tb.runUntil(6 * second)
			peerStats = append(peerStats, b.session.Stats())
			tb.finish()
			assert.Equal(t, a.reads[:398], b.played(0)[2:])
			assert.Equal(t, peerStats[0], peerStats[len(peerStats)-1])
			requireReplayVerifies(t, a, offlineGame(t, hold))
		}
	})
}

func TestRunaheadPlaysEachEffectOnceAndWithdrawsWrongOnes(t *testing.T) {
	everyWay(t, func(t *testing.T, hold way) {
		tb := newTestMatch(t, "", 1, 300, 0).holding(hold)
		m := tb.machines[0]
		m.config.Runahead = 5
		type sound struct {
			frame rollback.Frame
			input rollback.Input
		}
		var effects rollback.Effects[sound]
		playing, withdrawn := map[sound]bool{}, 0
		m.step = func(w *world, tick *rollback.Tick) {
			stepWorld(w, tick)
			effects.Emit(tick, sound{tick.Frame, tick.Inputs[0]})
		}
		m.after = func(time.Duration) {
			effects.Flush(func(_ rollback.Frame, heard sound) {
				require.False(t, playing[heard])
				playing[heard] = true
			}, func(_ rollback.Frame, heard sound) {
				delete(playing, heard)
				withdrawn++
			})
		}
		tb.finish()
		assert.Positive(t, withdrawn)
		assert.Len(t, playing, 300)
		for frame, input := range m.played(0) {
			assert.True(t, playing[sound{rollback.Frame(frame), input}])
		}
	})
}

func TestRunaheadSurvivesStallsRepairsEndingsAndAdoption(t *testing.T) {
	everyWay(t, func(t *testing.T, hold way) {
		for _, window := range []int{0, 8} {
			tb := newTestMatch(t, "rtt=150ms,loss=5%,outage=1s@1s", 2, 500).holding(hold)
			copies := journalled(tb)
			for side, m := range tb.machines {
				m.config.Runahead, m.config.Window = 2+4*side, window
			}
			tb.machines[0].step = markedCorruption(200, 300, 400)
			tb.runUntil(time.Minute)
			for side, m := range tb.machines {
				if m.session.Done() && m.session.Result().Outcome == rollback.OutcomeFinished {
					continue // rollbacks undid the damage
				}
				m.step, m.sums, m.inputs, m.wakeAt = stepWorld, m.sums[:120], m.inputs[:120], tb.now
				require.NoError(t, m.session.Adopt(120, stateAfter(t, 120, copies), copies))
				m.after = func(time.Duration) {
					m.session.Supply(rollback.Player(1-side), copies[1-side])
					m.rejected = 0 // packets speak of frames that the adoption took back
				}
			}
			tb.finish()
		}
	})
}

func TestAGamesOwnPredictorSavesRollbacksAndCannotDesync(t *testing.T) {
	everyWay(t, func(t *testing.T, hold way) {
		tb := newTestMatch(t, "rtt=200ms,jitter=20ms,loss=5%", 1, 600).holding(hold)
		a, b := tb.pair()
		for _, m := range tb.machines {
			m.pad = func(read int) rollback.Input { return rollback.Input(read + 1) }
		}
		a.config.Predict = func(player rollback.Player, last rollback.Input, age int) rollback.Input {
			require.Equal(t, rollback.Player(1), player)
			return last + rollback.Input(age)
		}
		tb.finish()
		assert.Less(t, a.session.Stats().Rollbacks, 5)
		assert.Greater(t, b.session.Stats().Rollbacks, 300)
		assert.Empty(t, a.events)
	})
}

func TestOnePlayerPlaysAndIsRecorded(t *testing.T) {
	everyWay(t, func(t *testing.T, hold way) {
		tb := newTestMatch(t, "", 1, 200, 0).holding(hold)
		m := tb.machines[0]
		m.config.Window = 0
		tb.finish()
		assert.InDelta(t, 199*period, m.session.Stats().Elapsed, float64(ms))
		requireReplayVerifies(t, m, offlineGame(t, hold))
	})
}

func TestPlayAloneOutlivesEveryOtherMachine(t *testing.T) {
	everyWay(t, func(t *testing.T, hold way) {
		for name, lose := range map[string]func(stayer, other *machine, id rollback.Peer){
			"it quits":     func(_, other *machine, _ rollback.Peer) { other.session.Disconnect(rollback.Local) },
			"it times out": func(_, other *machine, _ rollback.Peer) { other.wakeAt = 3 * time.Hour },
			"we drop it":   func(stayer, _ *machine, id rollback.Peer) { stayer.session.Disconnect(id) },
		} {
			for _, owners := range [][]int{{0, 1}, {0, 1, 1}, {0, 1, 2}} {
				tb := newTestMatch(t, "rtt=100ms,jitter=10ms,loss=5%", 1, 400, owners...).holding(hold)
				a, b := tb.pair()
				a.config.PlayAlone, a.config.Timeout = true, 2*second
				tb.runUntil(2 * second)
				for i, other := range tb.machines[1:] {
					lose(a, other, rollback.Peer(i+2))
				}
				tb.runUntil(10 * second)
				tb.requireFinished(a)
				assert.Contains(t, a.events, rollback.Event{Kind: rollback.Disconnected, Peer: 2}, name)
				for player := 1; player < len(owners); player++ {
					from := slices.Index(a.played(player), rollback.Absent)
					require.InDelta(t, 120, from, 15, name)
					assert.Len(t, slices.Compact(a.played(player)[from:]), 1, name)
				}
				assert.Equal(t, name != "it times out", b.session.Done(), name)
			}
		}
	})
}
