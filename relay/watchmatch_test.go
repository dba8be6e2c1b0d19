package relay_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/netplay/netsim"
	"github.com/backstep/backstep/relay"
	"github.com/backstep/backstep/rollback"
)

// watchByID has the spectator join on frame 120 of the players' match.
func (p *player) watchByID(players []*player) <-chan audience {
	seen := make(chan audience, 1)
	players[0].atFrames(map[rollback.Frame]func(){120: func() {
		id := players[0].playing.ID()
		go func() { seen <- p.watchBy((*netplay.Relay).SpectateMatch, strings.ToUpper(id)) }()
	}})
	return seen
}

func TestWhoeverWatchesByAMatchsIDGetsNeitherTheRoomsCodeNorItsChat(t *testing.T) {
	inBubble(t, relay.Config{}, func(t *testing.T, w *internet) {
		players, spectator := setFrames(w.pair(public, public), 300), w.player(public)
		seen := spectator.watchByID(players)
		finish(enter("secret", players))
		a := <-seen
		require.NoError(t, a.err)
		assert.Equal(t, players[0].playing.Result(), a.broadcast.Result())

		require.NoError(t, players[0].relay.Say("between us"))
		require.NoError(t, spectator.relay.Say("let me in"))
		time.Sleep(second)
		assert.Empty(t, spectator.relay.Room().Code)
		assert.Empty(t, spectator.relay.Room().Chat)
		require.Len(t, players[1].relay.Room().Chat, 1)
		assert.Equal(t, "between us", players[1].relay.Room().Chat[0].Text)

		require.ErrorIs(t, spectator.relay.SpectateMatch(t.Context(), a.broadcast.Header.MatchID), netplay.ErrNoRoom, "it has ended")
		require.ErrorContains(t, spectator.relay.SpectateMatch(t.Context(), "secret"), "32 hex digits")
		require.NoError(t, spectator.relay.Spectate(t.Context(), "secret"))
		assert.Equal(t, "SECRET", spectator.relay.Room().Code)
	})
}

func TestAQueuedMatchIsWatchedByItsIDFromAnyRelayAndThroughItsRelaysDeath(t *testing.T) {
	withRelays(t, relay.Config{}, 3, func(t *testing.T, w *internet) {
		players := w.nearMiddle(netsim.Symmetric)
		seen := w.player(public).at(1).watchByID(players)
		during(queueUp(players), 8*second, func() {
			assert.Equal(t, [3]int{0, 0, 1}, w.matchesAt())
			w.kill(relayAt(2))
		})
		a := <-seen
		require.NoError(t, a.err)
		assert.Equal(t, players[0].playing.Result(), a.broadcast.Result())
	})
}
