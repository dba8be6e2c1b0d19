package relay_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay"
	"github.com/backstep/backstep/rollback"
)

func TestMadeUpCodeIsEnteredInAnyCaseAndSpacing(t *testing.T) {
	inBubble(t, relay.Config{}, func(t *testing.T, w *internet) {
		host := enter("", []*player{w.player(public)})[0]
		code := host.relay.Room().Code
		require.Regexp(t, `^[B-Z3-9]{7}$`, code)
		guest := enter(" "+strings.ToLower(code[:3])+" - "+code[3:]+"\t", []*player{w.player(public)})[0]
		room := guest.relay.Room()
		assert.Equal(t, rollback.Player(1), room.Player)
		assert.Equal(t, []string{code, "p1", "p2"}, []string{room.Code, room.Seats[0].Name, room.Seats[1].Name})
		assert.ErrorContains(t, guest.relay.Enter(t.Context(), "café"), "letters from A to Z and digits")
	})
}

func TestChoicesShowAndNothingStartsUntilBothAreReady(t *testing.T) {
	inBubble(t, relay.Config{}, func(t *testing.T, w *internet) {
		players := enter("dojo", w.pair(public, public))
		a, b := players[0].relay, players[1].relay
		require.NoError(t, a.Choose([]byte("first"), true))
		time.Sleep(second)
		assert.True(t, b.Room().Seats[0].Ready)
		require.NoError(t, a.Choose([]byte("second"), false))
		time.Sleep(second)
		require.NoError(t, b.Choose([]byte("theirs"), true))
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		_, _, err := b.Await(ctx)
		require.ErrorIs(t, err, context.DeadlineExceeded)
		assert.Equal(t, "second", string(b.Room().Seats[0].Choice))

		require.NoError(t, a.Choose([]byte("third"), true))
		conn, choices, err := b.Await(t.Context())
		require.NoError(t, err)
		assert.Equal(t, [2][]byte{[]byte("third"), []byte("theirs")}, choices)
		assert.Equal(t, b.Room().Seats[0].PublicKey, conn.Opponent().PublicKey)
	})
}

func TestRematchesKeepAScoreUntilTheOpponentChanges(t *testing.T) {
	inBubble(t, relay.Config{}, func(t *testing.T, w *internet) {
		players := enter("dojo", w.pair(public, public))
		players[0].last, players[1].last = 100, 100
		for range 3 {
			finish(players)
		}
		seats := players[0].relay.Room().Seats
		assert.Equal(t, []int{0, 3}, []int{seats[0].Wins, seats[1].Wins})

		players[0].relay.Exit()
		time.Sleep(second)
		assert.Equal(t, "Your opponent left.", players[1].relay.Room().Notice)
		players[0] = enter("dojo", []*player{w.player(public)})[0]
		players[0].last = 100
		finish(players)
		assert.Equal(t, 1, players[0].relay.Room().Seats[1].Wins)
	})
}

func TestChatReachesTheRoomAndIsLimited(t *testing.T) {
	inBubble(t, relay.Config{}, func(t *testing.T, w *internet) {
		players := enter("dojo", w.pair(public, public))
		outsider, spectator := enter("other", []*player{w.player(public)})[0], w.player(public).dial()
		require.NoError(t, spectator.relay.Spectate(t.Context(), "dojo"))
		require.NoError(t, spectator.relay.Say("<b>hi</b>"))
		time.Sleep(second)
		for range 20 {
			require.NoError(t, players[1].relay.Say("gg"))
		}
		require.ErrorContains(t, players[1].relay.Say("a\x1b[2J"), "control character")
		require.ErrorContains(t, players[1].relay.Say(strings.Repeat("a", 201)), "at most 200")
		time.Sleep(second)

		room := players[0].relay.Room()
		require.Len(t, room.Chat, 6)
		assert.Equal(t, []netplay.ChatLine{{From: "p4", Player: rollback.NoPlayer, Text: "<b>hi</b>"}, {From: "p2", Player: 1, Text: "gg"}}, room.Chat[:2])
		assert.Equal(t, 1, room.Spectators)
		assert.Contains(t, players[1].relay.Room().Notice, "too fast")
		assert.Empty(t, outsider.relay.Room().Chat)
	})
}

func TestEachWayOfBeingTurnedAwayHasItsOwnMessage(t *testing.T) {
	inBubble(t, relay.Config{Limits: relay.Limits{Clients: 4, Rooms: 1, Spectators: 1}}, func(t *testing.T, w *internet) {
		ctx := t.Context()
		refused := func(err, kind error, text string) {
			t.Helper()
			require.ErrorIs(t, err, kind)
			assert.ErrorContains(t, err, text)
		}
		stranger := w.player(public)
		start := time.Now()
		_, err := netplay.DialRelay(ctx, "192.0.2.99:7777", stranger.options, stranger.config)
		refused(err, netplay.ErrNoAnswer, "no answer from a relay at 192.0.2.99:7777 in 5s")
		assert.Less(t, time.Since(start), 6*second)
		stranger.config.Key = [32]byte{0xAB}
		refused(stranger.tryDial(), netplay.ErrKeyChanged, "not the expected ab00")

		players := enter("dojo", w.pair(public, public))
		assert.Equal(t, w.server.Key(), players[0].relay.Key())
		third, old := w.player(public), w.player(public)
		third.config.Key, old.options.Rules = w.server.Key(), 0
		refused(third.dial().relay.Enter(ctx, "dojo"), netplay.ErrFull, "room DOJO is full: it has two players")
		refused(third.relay.Enter(ctx, "another"), netplay.ErrFull, "the relay is full: it has no space for another room")
		refused(third.relay.Spectate(ctx, "typo"), netplay.ErrNoRoom, "there is no room TYPO")
		refused(old.dial().relay.Enter(ctx, "dojo"), netplay.ErrRefused, "the rules version differs (yours is 0, the room's 1)")
		refused(w.player(public).tryDial(), netplay.ErrFull, "the relay is full; try again later")
		finish(players)
	})
}

func TestListenerIsNotTakenForARelay(t *testing.T) {
	inBubble(t, relay.Config{}, func(t *testing.T, w *internet) {
		players := w.pair(public, public)
		listener, err := netplay.Listen(":0", players[0].options)
		require.NoError(t, err)
		_, err = netplay.DialRelay(t.Context(), listener.Addr().String(), players[1].options, players[1].config)
		require.ErrorContains(t, err, "a player is listening at that address")
		require.NoError(t, listener.Close())

		_, err = netplay.Dial(t.Context(), relayAddress, players[1].options)
		assert.ErrorContains(t, err, "that address is a relay")
	})
}

func queue(p *player, config netplay.QueueConfig) *player {
	require.NoError(p.w.t, p.dial().relay.Queue(p.w.t.Context(), config))
	return p
}

func (p *player) opponentName() string {
	room := p.relay.Room()
	if room.Queued {
		return ""
	}
	return room.Seats[1-room.Player].Name
}

func (p *player) publicKey() [32]byte {
	identity, err := wire.NewIdentity(p.options.Key)
	require.NoError(p.w.t, err)
	return identity.PublicKey()
}

func TestQueuePairsNearRatingsFirstAndWidensWithWaiting(t *testing.T) {
	ratings := map[[32]byte]float64{}
	inBubble(t, relay.Config{Rating: func(key [32]byte) float64 { return ratings[key] }}, func(t *testing.T, w *internet) {
		var players []*player
		for _, rating := range []float64{1000, 2000, 1400, 2050} {
			p := w.player(public)
			ratings[p.publicKey()], players = rating, append(players, p)
		}
		for _, p := range players {
			queue(p, netplay.QueueConfig{})
		}
		time.Sleep(second)
		assert.Equal(t, "p4", players[1].opponentName())
		finish([]*player{players[1], players[3]})
		assert.Empty(t, players[0].opponentName())
		time.Sleep(10 * second)
		assert.Equal(t, "p3", players[0].opponentName())
	})
}

func TestQueuePrefersTheNearerPlayer(t *testing.T) {
	inBubble(t, relay.Config{}, func(t *testing.T, w *internet) {
		near, far := w.pair(public, public), w.player(public)
		far.relayedLink = "rtt=400ms"
		queue(near[0], netplay.QueueConfig{})
		queue(far, netplay.QueueConfig{})
		queue(near[1], netplay.QueueConfig{})
		time.Sleep(second)
		assert.Equal(t, "p2", near[0].opponentName())
	})
}

func TestQueueHonoursPingLimitBlockListVersionAndContent(t *testing.T) {
	ash, editedAsh, extra := netplay.Content{Name: "fighter ash"}, netplay.Content{Name: "fighter ash", Hash: [32]byte{1}}, netplay.Content{Name: "fighter kite"}
	using := func(has ...netplay.Content) netplay.QueueConfig { return netplay.QueueConfig{Has: has, Needs: has[:1]} }
	for name, c := range map[string]struct {
		wish         netplay.QueueConfig
		block, older bool
		meet         bool
		notice       string
	}{
		"an extra fighter":  {wish: using(ash, extra), meet: true},
		"a bearable ping":   {wish: netplay.QueueConfig{Has: using(ash).Has, MaxPing: 110 * ms}, meet: true},
		"too high a ping":   {wish: netplay.QueueConfig{Has: using(ash).Has, MaxPing: 90 * ms}},
		"blocked":           {wish: using(ash), block: true},
		"older rules":       {wish: using(ash), older: true, notice: "the rules version differs"},
		"an edited fighter": {wish: using(editedAsh), notice: "do not have the same fighter ash"},
		"an unknown choice": {wish: using(extra, ash), notice: "do not have the same fighter kite"},
	} {
		inBubble(t, relay.Config{}, func(t *testing.T, w *internet) {
			players := w.pair(public, public)
			if c.block {
				c.wish.Blocked = [][32]byte{players[0].publicKey()}
			}
			if c.older {
				players[1].options.Rules = 0
			}
			queue(players[0], using(ash))
			queue(players[1], c.wish)
			time.Sleep(20 * second)
			for _, p := range players {
				assert.Equal(t, c.meet, p.opponentName() != "", name)
				assert.Contains(t, p.relay.Room().Notice, c.notice, name)
			}
		})
	}
}

func TestPlayerWhoQuitsJustAfterPairingPutsTheOtherBackInTheQueue(t *testing.T) {
	for name, quit := range map[string]func(*player){
		"leaves": (*player).close, "crashes": func(p *player) { p.silent.Store(true) }, "dawdles": func(*player) {},
	} {
		inBubble(t, relay.Config{}, func(t *testing.T, w *internet) {
			patient, quitter := queue(w.player(public), netplay.QueueConfig{}), queue(w.player(public), netplay.QueueConfig{})
			require.NoError(t, patient.relay.Choose(nil, true))
			time.Sleep(second)
			require.Equal(t, "p2", patient.opponentName())
			quit(quitter)
			time.Sleep(map[string]time.Duration{"leaves": second, "crashes": 6 * second, "dawdles": 31 * second}[name])
			assert.True(t, patient.relay.Room().Queued, name)
			assert.Contains(t, patient.relay.Room().Notice, "you are back in the queue")
			finish([]*player{patient, queue(w.player(public), netplay.QueueConfig{})})
		})
	}
}
