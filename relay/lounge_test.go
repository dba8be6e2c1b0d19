package relay_test

import (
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

// lounge has that many players enter the lounge DOJO, by turns at each of that many relays. Side 2 wins every match.
func (w *internet) lounge(count, relays int, rules netplay.LoungeRules) (players []*player) {
	for i := range count {
		p := w.player(public)
		p.home, p.last = relayAt(i%relays), 60
		require.NoError(w.t, p.dial().relay.EnterLounge(w.t.Context(), "dojo", rules))
		players = append(players, p)
	}
	time.Sleep(second)
	return players
}

// order is the lounge's as the player sees it: a star for the host, and the side of one who is seated.
func (p *player) order() string {
	lounge, _ := p.relay.Lounge()
	var names []string
	for _, m := range lounge.Members {
		name := m.Name + [...]string{"", ":1", ":2"}[m.Player+1]
		if m.Host {
			name += "*"
		}
		if m.SittingOut {
			name += "(out)"
		}
		if m.Away {
			name += "(away)"
		}
		names = append(names, name)
	}
	return strings.Join(names, " ")
}

func (p *player) requireToHaveSeen(played *player) {
	broadcast, err := p.relay.LoungeMatch()
	require.NoError(p.w.t, err)
	require.NotNil(p.w.t, broadcast)
	for game := newGame(nil, played.last); !broadcast.Done(); time.Sleep(time.Until(broadcast.Next())) {
		broadcast.Update(game)
	}
	require.Equal(p.w.t, played.playing.Result(), broadcast.Result())
}

func TestThreePlayersRotateInALoungeAndWhoeverWaitsWatches(t *testing.T) {
	inBubble(t, relay.Config{}, func(t *testing.T, w *internet) {
		p := w.lounge(3, 1, netplay.LoungeRules{})
		assert.Equal(t, "p1:1* p2:2 p3", p[2].order())
		require.NoError(t, p[2].relay.Say("next!"))
		finish(p[:2])
		p[2].requireToHaveSeen(p[0])
		assert.Equal(t, "next!", p[0].relay.Room().Chat[0].Text)

		finish(p[1:]) // they are ready before they are seated
		p[0].requireToHaveSeen(p[1])
		finish(p[:2])
		p[2].requireToHaveSeen(p[1])
		time.Sleep(4 * second)
		assert.Equal(t, "p2:2 p3:1 p1*", p[0].order())
		lounge, _ := p[1].relay.Lounge()
		assert.Equal(t, netplay.LoungeMember{PublicKey: p[1].publicKey(), Name: "p2", Player: 1, Local: true, Sets: 3}, lounge.Members[0])
	})
}

func TestABlindChoiceReachesNobodyUntilBothAreReady(t *testing.T) {
	inBubble(t, relay.Config{}, func(t *testing.T, w *internet) {
		p := w.lounge(3, 1, netplay.LoungeRules{Blind: true})
		require.NoError(t, p[0].relay.OfferPack("mine", []byte("zip"), nil))
		require.NoError(t, p[0].relay.Choose([]byte("secret"), true))
		time.Sleep(second)
		for _, other := range p[1:] {
			assert.True(t, other.relay.Room().Seats[0].Ready)
			assert.Empty(t, other.relay.Room().Seats[0].Choice)
		}
		_, offered := p[1].relay.OpponentPack()
		assert.False(t, offered)
		require.NoError(t, p[1].relay.Choose([]byte("guess"), true))
		_, choices, err := p[1].relay.Await(t.Context())
		require.NoError(t, err)
		assert.Equal(t, [2][]byte{[]byte("secret"), []byte("guess")}, choices)
	})
}

func TestTheHostRemovesAPlayerForGoodAndTheRolePassesOn(t *testing.T) {
	inBubble(t, relay.Config{}, func(t *testing.T, w *internet) {
		p := w.lounge(4, 1, netplay.LoungeRules{})
		p[2].relay.RemoveFromLounge(p[3].publicKey())
		p[0].atFrames(map[rollback.Frame]func(){10: func() { p[0].relay.RemoveFromLounge(p[1].publicKey()) }})
		finish(p[:2]) // a host cannot win by removing the opponent
		_, _, err := p[1].relay.Await(t.Context())
		require.ErrorContains(t, err, "the host has removed you")
		require.ErrorContains(t, p[1].relay.EnterLounge(t.Context(), "dojo", netplay.LoungeRules{}), "removed")
		require.ErrorContains(t, p[1].relay.Spectate(t.Context(), "dojo"), "removed")
		p[0].close()
		time.Sleep(4 * second)
		assert.Equal(t, "p3:1* p4:2", p[3].order())
	})
}

func TestNeitherAnIdleNorACrashedPlayerHoldsALoungeUp(t *testing.T) {
	inBubble(t, relay.Config{}, func(t *testing.T, w *internet) {
		p := w.lounge(4, 1, netplay.LoungeRules{})
		p[2].silent.Store(true)
		finish([]*player{p[1], p[3]})
		assert.Contains(t, p[0].relay.Room().Notice, "not ready in time")
		time.Sleep(10 * second)
		assert.Equal(t, "p2:2 p4:1 p1*(out)", p[1].order())
	})
}

func TestAPlayerWhoCrashesInALoungesMatchComesBackToBoth(t *testing.T) {
	inBubble(t, relay.Config{}, func(t *testing.T, w *internet) {
		victim := w.player(public).withJournal()
		require.NoError(t, victim.dial().relay.EnterLounge(t.Context(), "dojo", netplay.LoungeRules{}))
		p := w.lounge(2, 1, netplay.LoungeRules{})
		again := w.player(public)
		again.options.Key, again.options.Name, again.config.Journal = victim.options.Key, victim.options.Name, victim.config.Journal
		victim.last, again.last, p[0].last = 200, 200, 200
		during([]*player{victim, p[0]}, 3*second, func() {
			victim.silent.Store(true)
			time.Sleep(15 * second)
			again.rejoin()
		})
		requireAgreement([]*player{again, p[0]})
		time.Sleep(4 * second)
		assert.Equal(t, "p2:2 p3:1 p1*", again.order())
	})
}

func TestALoungeKeepsItsOrderScoreAndHostWhenItsRelayGoes(t *testing.T) {
	kill := func(w *internet) { w.kill(relayAddress) }
	restart := func(w *internet) { kill(w); w.start(relayAddress) }
	drain := func(w *internet) { w.drain(relayAddress, time.Minute) }
	for _, c := range []struct {
		name     string
		relays   int
		stop     func(*internet)
		midMatch bool
	}{
		{"restart", 1, restart, false}, {"restart in a match", 1, restart, true},
		{"drain", 2, drain, false}, {"drain in a match", 2, drain, true}, {"death in a match", 2, kill, true},
	} {
		t.Run(c.name, func(t *testing.T) {
			withRelays(t, relay.Config{}, c.relays, func(t *testing.T, w *internet) {
				p := w.lounge(4, c.relays, netplay.LoungeRules{FirstTo: 2, Title: "Weekly"})
				p[2].relay.SitOut(true)
				p[0].relay.MakeHost(p[3].publicKey())
				finish(p[:2])
				if c.midMatch {
					p[0].last, p[1].last = 480, 480
					setFrames(p, 0)
					during(p[:2], 2*second, func() { c.stop(w) })
					requireAgreement(p[:2])
				} else {
					c.stop(w)
					time.Sleep(8 * second)
					assert.Equal(t, 1, p[0].relay.Room().Seats[1].Wins)
					finish(p[:2])
				}
				time.Sleep(6 * second)
				p[2].requireToHaveSeen(p[0])
				for _, member := range p {
					assert.Equal(t, "p2:2 p4:1* p3(out) p1", member.order())
				}
			})
		})
	}
}

func TestAReleasedClientMayWatchALoungeAndIsToldWhyItCannotPlay(t *testing.T) {
	inBubble(t, relay.Config{}, func(t *testing.T, w *internet) {
		p := w.lounge(3, 1, netplay.LoungeRules{})
		require.ErrorIs(t, w.player(public).dial().relay.Enter(t.Context(), "dojo"), netplay.ErrLounge)
		released := w.rawClientWithKey(netplay.NewKey(), wire.Hello{Game: "test", Rules: 1})
		released.say(wire.Message{Enter: &wire.Enter{Request: 1, Code: "dojo"}})
		denied := released.last(func(m wire.Message) bool { return m.Denied != nil }).Denied
		assert.Equal(t, wire.CauseRoomFull, denied.Cause)
		assert.Contains(t, denied.Text, "is a lounge, which your game is too old to play in")

		released.say(wire.Message{Enter: &wire.Enter{Request: 2, Code: "dojo", Watch: true}})
		require.NoError(t, p[2].relay.Say("hello"))
		finish(p[:2])
		released.say(wire.Message{Chat: &wire.Chat{Text: "unheard"}})
		assert.Equal(t, &wire.Chat{From: "p3", Text: "hello"}, released.last(func(m wire.Message) bool { return m.Chat != nil }).Chat)
		assert.Equal(t, p[0].playing.Result(), released.last(func(m wire.Message) bool { return m.End != nil }).End.Result())
		assert.Zero(t, released.last(func(m wire.Message) bool { return m.Lounge != nil }))
	})
}

func TestALoungeTakesSixteenAndNeverReplacesARoomForTwo(t *testing.T) {
	inBubble(t, relay.Config{}, func(t *testing.T, w *internet) {
		w.lounge(wire.MaxLoungeMembers, 1, netplay.LoungeRules{})
		late := w.player(public).dial()
		require.ErrorIs(t, late.relay.EnterLounge(t.Context(), "dojo", netplay.LoungeRules{}), netplay.ErrFull)
		enter("two", []*player{w.player(public)})
		require.ErrorContains(t, late.relay.EnterLounge(t.Context(), "two", netplay.LoungeRules{}), "a room for two")
	})
}

func TestTheOverviewCountsPlayersAndListsOnlyPublicLoungesAcrossAService(t *testing.T) {
	withRelays(t, relay.Config{}, 2, func(t *testing.T, w *internet) {
		rules := netplay.LoungeRules{Title: "<b>Weekly</b>", Public: true, FirstTo: 2}
		p := w.lounge(3, 1, rules)
		require.NoError(t, w.player(public).dial().relay.EnterLounge(t.Context(), "private", netplay.LoungeRules{}))
		queueUp([]*player{w.player(public).at(1)})
		browser := w.player(public).at(1).dial()
		_, known := browser.relay.Overview()
		assert.False(t, known)
		p[0].last, p[1].last = winningFrame, winningFrame
		during(p[:2], 4500*ms, func() {
			overview, _ := browser.relay.Overview()
			assert.Equal(t, netplay.Overview{Online: 6, Playing: 2, Queued: 1, Lounges: []netplay.PublicLounge{{Code: "DOJO", Rules: rules, Members: 3}}}, overview)
		})
		each(p, (*player).close)
		time.Sleep(6 * second)
		overview, _ := browser.relay.Overview()
		assert.Equal(t, netplay.Overview{Online: 3, Queued: 1}, overview)
	})
}
