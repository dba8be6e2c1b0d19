package relay_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/netplay/netsim"
	"github.com/backstep/backstep/relay"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
)

func TestARelayCarries250FramesASecondAndAFasterGameIsRefusedAtOnce(t *testing.T) {
	inBubble(t, relay.Config{}, func(t *testing.T, w *internet) {
		players := enter("dojo", setFrames(setLinks(w.pair(netsim.Symmetric, netsim.Symmetric), "", "rtt=20ms"), 7500))
		for _, p := range players {
			p.match.Period = second / 300
		}
		each(players, (*player).play)
		for _, p := range players {
			require.ErrorContains(t, p.err, "a relay takes at most 250 frames a second")
			p.match.Period = second / 250
		}
		finish(players)
		assert.Equal(t, "valid", players[0].verdict().Kind)
		assert.Zero(t, players[0].playing.Stats().StalledFrames)
		assert.Zero(t, w.server.Stats().Dropped["rate"])
	})
}

func TestAWinnerWhoDoesNotExistIsAnErrorThatCostsNoOneTheRelay(t *testing.T) {
	mistaken := func() rollback.Game {
		return watchedGame(func(tick *rollback.Tick) {
			if tick.Frame == 100 {
				tick.End(2)
			}
		}, winningFrame)
	}
	open := func(replay.Header) (relay.Simulation, error) { return relay.Simulation{Game: mistaken()}, nil }
	for _, games := range [][]relay.Game{{}, {{Name: "test", Rules: 1, Open: open}}} {
		inBubble(t, relay.Config{Games: games}, func(t *testing.T, w *internet) {
			players := w.pair(public, public)
			players[0].game, players[1].game = mistaken, mistaken
			each(enter("dojo", players), (*player).play)
			for _, p := range players {
				require.ErrorContains(t, p.playing.Err(), "on frame 100 the game called Tick.End(2), but its players are 0 to 1")
				assert.Equal(t, rollback.NoPlayer, p.playing.Result().Winner)
				assert.NoError(t, p.relay.Enter(t.Context(), "elsewhere"))
			}
		})
	}
}
