package relay_test

import (
	"bytes"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/relay"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
)

func TestCallsOutOfOrderNameTheMistake(t *testing.T) {
	inBubble(t, relay.Config{}, func(t *testing.T, w *internet) {
		ctx, r := t.Context(), w.player(public).dial().relay
		requireNotAPlayer := func(want string) {
			require.ErrorContains(t, r.Choose(nil, true), "Choose "+want)
			_, _, err := r.Await(ctx)
			require.ErrorContains(t, err, "Await "+want)
		}
		requireNotASpectator := func() {
			_, err := r.Watch(ctx)
			require.ErrorContains(t, err, "call Spectate")
		}
		requireNotAPlayer("was called while not in a room")
		requireNotASpectator()
		require.ErrorContains(t, r.Say("hello"), "not in a room")

		require.NoError(t, r.Enter(ctx, "mine"))
		requireNotASpectator()
		r.Exit()
		requireNotAPlayer("was called while not in a room")

		enter("dojo", w.pair(public, public))
		require.NoError(t, r.Spectate(ctx, "dojo"))
		requireNotAPlayer("is for a player, not a spectator")
		require.NoError(t, r.Say("hello"))
	})
}

func TestAPanicInARefereedMatchLeavesAReplayThatPanicsToo(t *testing.T) {
	for _, frame := range []rollback.Frame{5, 121, 700} {
		inBubble(t, relay.Config{}, func(t *testing.T, w *internet) {
			players := setFrames(setLinks(w.pair(public, public), "rtt=200ms", "rtt=200ms"), 900)
			buggy := players[0]
			buggy.match.Runahead = 4
			buggy.game = func() rollback.Game {
				return watchedGame(func(tick *rollback.Tick) {
					if tick.Frame == frame {
						panic("bug")
					}
				}, buggy.last)
			}
			each(enter("dojo", players), func(p *player) {
				defer func() {
					if recover() != nil {
						p.playing.Leave()
					}
				}()
				p.play()
			})
			require.True(t, buggy.playing.Done())
			require.NoError(t, buggy.playing.ReplayErr())
			assert.Equal(t, buggy.conn.Player(), players[1].verdict().Blame)
			recording, err := replay.Read(bytes.NewReader(buggy.replay.Bytes()))
			require.NoError(t, err)
			assert.PanicsWithValue(t, "bug", func() { _, err = recording.Verify(buggy.game()) })
			assert.NoError(t, err)
		})
	}
}

// Each match lasts longer than the forfeit clock.
func TestASlowButHonestMachineIsNotBlamed(t *testing.T) {
	for cost, frames := range map[time.Duration]rollback.Frame{30 * ms: 1500, 58 * ms: 800} {
		inBubble(t, relay.Config{}, func(t *testing.T, w *internet) {
			players := setFrames(w.pair(public, public), frames)
			fast, slow := players[0], players[1]
			fast.match.Runahead = 3
			slow.game = func() rollback.Game { return watchedGame(func(*rollback.Tick) { time.Sleep(cost) }, slow.last) }
			finish(enter("dojo", players))
			assert.Equal(t, "valid", slow.verdict().Kind)
			assert.Equal(t, rollback.NoPlayer, slow.verdict().Blame)
			assert.Less(t, fast.playing.Stats().StalledFrames, int(frames)/5)
		})
	}
}
