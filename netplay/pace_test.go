package netplay_test

import (
	"bytes"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
)

func TestASlowMachineIsNamedOnBothSidesOfAConnection(t *testing.T) {
	inBubble(t, "rtt=100ms,jitter=5ms", 1, func(t *testing.T, p *pair) {
		p.guest.step = func(w *world, tick *rollback.Tick) {
			stepWorld(w, tick)
			time.Sleep(30 * ms)
		}
		p.host.atFrame(200, func() { assert.True(t, p.host.match.PeerStats().Slow && !p.host.match.Stats().Slow) })
		p.guest.atFrame(200, func() { assert.True(t, p.guest.match.Stats().Slow && !p.guest.match.PeerStats().Slow) })
		p.connect()
		p.finish()
		assert.Less(t, p.host.match.Stats().StalledFrames, 50)
	})
}

func TestRunaheadAndAPredictorAreOneSidesOwnChoice(t *testing.T) {
	inBubble(t, "rtt=100ms", 1, func(t *testing.T, p *pair) {
		guesses := 0
		p.host.config.Runahead = 4
		p.guest.config.Predict = func(rollback.Player, rollback.Input, int) rollback.Input {
			guesses++
			return 0
		}
		p.connect()
		p.finish()
		assert.Positive(t, guesses)
		assert.InDelta(t, 4*rollback.DefaultPeriod, p.guest.newAt[200].Sub(p.host.newAt[200]), float64(10*ms))
	})
}

func TestPlayAloneFinishesADirectMatchThatTheOpponentLeft(t *testing.T) {
	inBubble(t, "rtt=100ms", 1, func(t *testing.T, p *pair) {
		p.host.config.PlayAlone = true
		p.guest.atFrame(100, func() { p.guest.match.Leave() })
		p.connect()
		p.play()
		require.NoError(t, p.host.match.Err())
		assert.Equal(t, []rollback.EventKind{rollback.Disconnected}, p.host.events)
		recording, err := replay.Read(bytes.NewReader(p.host.replay.Bytes()))
		require.NoError(t, err)
		assert.Equal(t, rollback.OutcomeFinished, recording.Result.Outcome)
		assert.Equal(t, rollback.Absent, recording.Input(299, p.guest.conn.Player()))
		_, err = recording.Verify(p.host.newGame())
		assert.NoError(t, err)
	})
}

func TestLeaveAfterTheStepPanicsWritesAReplayThatPanicsToo(t *testing.T) {
	for _, frame := range []rollback.Frame{0, 30, 121} {
		inBubble(t, "rtt=200ms", 1, func(t *testing.T, p *pair) {
			p.host.step = func(w *world, tick *rollback.Tick) {
				stepWorld(w, tick)
				if tick.Frame == frame {
					panic("bug")
				}
			}
			p.connect()
			p.both(func(side *player) {
				defer func() {
					if recover() != nil {
						side.match.Leave()
					}
				}()
				side.play(t.Context(), side.newGame())
			})
			require.True(t, p.host.match.Done())
			require.ErrorContains(t, p.host.match.Err(), "the game panicked on frame")
			require.NoError(t, p.host.match.ReplayErr())
			require.EqualError(t, p.guest.match.Err(), "disconnected: the opponent left")
			recording, err := replay.Read(bytes.NewReader(p.host.replay.Bytes()))
			require.NoError(t, err)
			assert.PanicsWithValue(t, "bug", func() { _, err = recording.Verify(p.host.newGame()) })
			assert.NoError(t, err)
		})
	}
}
