package relay_test

import (
	"bytes"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/relay"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
)

// afterStep adds to the member's own step.
func (m *member) afterStep(more func(tick *rollback.Tick)) *member {
	open := m.terms.Open
	m.terms.Open = func(header replay.Header) (rollback.Game, error) {
		game, err := open(header)
		return rollback.WithStep(game, func(tick *rollback.Tick) {
			game.Step(tick)
			more(tick)
		}), err
	}
	return m
}

func (m *member) endsAt(frame rollback.Frame, winner rollback.Player) *member {
	return m.afterStep(func(tick *rollback.Tick) {
		if tick.Frame == frame {
			tick.End(winner)
		}
	})
}

func TestTheFirstPlayerBackAfterARestartIsNoMajority(t *testing.T) {
	withRelays(t, withoutReferee, 1, func(t *testing.T, w *internet) {
		members := w.members(3, "rtt=50ms", 3, 500)
		members[0].endsAt(100, 0)
		joinAll("vote", members)
		time.Sleep(4 * second)
		members[1].cut(true)
		members[2].cut(true)
		w.kill(relayAddress)
		w.start(relayAddress)
		time.Sleep(6 * second)
		members[1].cut(false)
		members[2].cut(false)
		assert.Equal(t, rollback.Frame(500), requireGroupAgrees(netplay.VerdictUnverified, members[1:]...).Result.Frames)
		<-members[0].done
	})
}

func TestAPlayerWithAnOldCheckpointCannotEndTheMatchByLeaving(t *testing.T) {
	for verdict, config := range map[string]relay.Config{netplay.VerdictValid: {}, netplay.VerdictUnverified: withoutReferee} {
		withRelays(t, config, 1, func(_ *testing.T, w *internet) {
			early, late := w.member("rtt=50ms", 2, 900), w.member("rtt=50ms", 2, 900)
			away := false
			early.after = func() {
				if away = away || early.group.Phase() == netplay.GroupReconnecting; away && early.group.Phase() != netplay.GroupReconnecting {
					early.group.Leave()
				}
			}
			early.join("old")
			time.Sleep(2 * second)
			early.cut(true)
			late.join("old")
			time.Sleep(4 * second)
			late.cut(true)
			w.kill(relayAddress)
			w.start(relayAddress)
			early.cut(false)
			<-early.done
			time.Sleep(500 * ms)
			late.cut(false)
			requireGroupAgrees(verdict, late)
		})
	}
}

func TestWithoutARefereeResultsThatDifferEndTheMatchAtOnce(t *testing.T) {
	inBubble(t, withoutReferee, func(t *testing.T, w *internet) {
		members := w.members(2, "rtt=50ms", 2, 100)
		members[0].endsAt(70, 0)
		requireEndsWithin(4*second, joinAll("tie", members)...)
		for _, m := range members {
			result := m.group.Result()
			assert.Equal(t, rollback.Result{Outcome: rollback.OutcomeFinished, Winner: rollback.NoPlayer, Frames: 100}, result.Result)
			assert.Contains(t, result.Reason, "results differ")
		}
	})
}

func TestWithoutARefereeTheResultWaitsForAHeldSeat(t *testing.T) {
	inBubble(t, withoutReferee, func(t *testing.T, w *internet) {
		members := w.members(2, "rtt=50ms", 2, 9999)
		stays := members[0]
		stays.terms.Frames, members[1].terms.Frames = 100, 100
		_, notices := stays.notePhases()
		joinAll("held", members)
		time.Sleep(second)
		members[1].crash()
		assert.Len(t, requireGroupAgrees(netplay.VerdictUnverified, stays).Standings, 2)
		assert.Contains(t, notices, "Waiting for the result.")
	})
}

func TestAReplayWithNoVerdictEndsWhereTheGameDid(t *testing.T) {
	inBubble(t, withoutReferee, func(t *testing.T, w *internet) {
		members := w.members(2, "rtt=50ms", 2, 100)
		m := members[0]
		members[1].at(30, func() { members[1].stopped.Store(true) })
		m.after = func() {
			if m.group.Notice() == "Waiting for the result." {
				m.group.Leave()
			}
		}
		requireEndsWithin(10*second, joinAll("own", members)...)
		assert.Equal(t, m.group.Result().Result, m.recording().Result)
	})
}

func TestTheReplayAfterAPanicInTheStepPanicsAgain(t *testing.T) {
	for _, frame := range []rollback.Frame{0, 58, 59, 60, 63, 100} {
		inBubble(t, relay.Config{}, func(t *testing.T, w *internet) {
			m := w.member("rtt=100ms", 1, 999)
			var mixes []uint64
			m.afterStep(func(tick *rollback.Tick) {
				if tick.Frame == frame {
					mixes = append(mixes, m.state.Mix)
					panic("bug")
				}
			})
			require.NoError(t, m.tryJoin(""))
			require.PanicsWithValue(t, "bug", m.analog().run)
			time.Sleep(time.Duration(frame%2) * 2 * second) // the relay closes the frame, with other inputs
			m.group.Update(nil)
			assert.True(t, m.group.Done())
			require.ErrorContains(t, m.group.Err(), "panicked on frame")

			var file bytes.Buffer
			require.NoError(t, m.group.WriteReplay(t.Context(), &file))
			recording, err := replay.Read(&file)
			require.NoError(t, err)
			assert.Equal(t, frame+1, recording.Result.Frames)
			game, err := m.terms.Open(recording.Header)
			require.NoError(t, err)
			require.PanicsWithValue(t, "bug", func() { _, _ = recording.Verify(game) })
			assert.Equal(t, mixes[0], mixes[1])
		})
	}
}

func TestAWinnerWhoIsNotOneOfTheSeatsIsAnError(t *testing.T) {
	inBubble(t, withoutReferee, func(t *testing.T, w *internet) {
		m := w.member("rtt=50ms", 2, 999).endsAt(20, 2).join("")
		<-m.done
		assert.ErrorContains(t, m.group.Err(), "named player 2 as the winner")
	})
}

func TestARefusalIsToldTrulyAndForAWhile(t *testing.T) {
	inBubble(t, relay.Config{}, func(t *testing.T, w *internet) {
		m := w.member("rtt=50ms", 1, 300)
		_, notices := m.at(10, func() { m.group.Pause() }).notePhases()
		requireGroupAgrees(netplay.VerdictValid, m.join(""))
		assert.Contains(t, notices, "This match cannot be paused.")
		assert.Empty(t, m.group.Notice())
	})
}
