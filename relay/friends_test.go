package relay_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/relay"
)

func (p *player) keyList() [][32]byte { return [][32]byte{p.publicKey()} }

func (p *player) setContacts(contacts netplay.Contacts) {
	require.NoError(p.w.t, p.relay.SetContacts(contacts))
}

// friends waits for any change to have crossed a service.
func (p *player) friends() []netplay.Friend {
	time.Sleep(4 * second)
	online, _ := p.relay.Friends()
	return online
}

func TestFriendsSeeAndInviteEachOtherOnlyWhileBothAgree(t *testing.T) {
	for relays := 1; relays <= 2; relays++ {
		withRelays(t, relay.Config{}, relays, func(t *testing.T, w *internet) {
			ann, bo := w.player(public).dial(), w.player(public).at(relays-1).dial()
			bo.setContacts(netplay.Contacts{})
			ann.setContacts(netplay.Contacts{Friends: bo.keyList()})
			require.Error(t, ann.relay.Invite(bo.publicKey()), "she is in no room")
			require.NoError(t, ann.relay.EnterLounge(t.Context(), "dojo", netplay.LoungeRules{}))
			assert.Empty(t, ann.friends())
			online, asking := bo.relay.Friends()
			assert.Empty(t, online)
			assert.Equal(t, ann.keyList(), asking)

			bo.setContacts(netplay.Contacts{Friends: ann.keyList()})
			assert.Equal(t, []netplay.Friend{{PublicKey: bo.publicKey(), Name: "p2", Activity: "idle"}}, ann.friends())
			require.NoError(t, ann.relay.Invite(bo.publicKey()))
			assert.Equal(t, "DOJO", bo.friends()[0].Invitation.Code)
			assert.Equal(t, "lounge", bo.friends()[0].Activity)

			bo.setContacts(netplay.Contacts{Friends: ann.keyList(), Blocked: ann.keyList()})
			assert.Empty(t, bo.friends())
			assert.Empty(t, ann.friends())
			bo.setContacts(netplay.Contacts{Friends: ann.keyList()})
			ann.relay.Exit()
			assert.Zero(t, bo.friends()[0].Invitation, "it ends when she leaves the room")

			ann.silent.Store(true)
			time.Sleep(5 * second)
			assert.Empty(t, bo.friends())
		})
	}
}

func TestFriendsFindEachOtherAgainAfterARelayDies(t *testing.T) {
	withRelays(t, relay.Config{}, 2, func(t *testing.T, w *internet) {
		ann, bo := w.player(public).dial(), w.player(public).at(1).dial()
		ann.setContacts(netplay.Contacts{Friends: bo.keyList()})
		bo.setContacts(netplay.Contacts{Friends: ann.keyList()})
		require.Len(t, bo.friends(), 1)
		w.kill(relayAddress)
		time.Sleep(6 * second)
		require.NoError(t, ann.relay.Enter(t.Context(), "dojo"))
		assert.Equal(t, "room", bo.friends()[0].Activity)
		assert.Len(t, ann.friends(), 1)
	})
}

func TestABlockedPlayerIsNotHeardAndGetsNoSeatOppositeOrPlaceInTheHostsLounge(t *testing.T) {
	inBubble(t, relay.Config{}, func(t *testing.T, w *internet) {
		p := w.lounge(3, 1, netplay.LoungeRules{})
		host, pest := p[0], p[2]
		require.NoError(t, pest.relay.Say("boo"))
		time.Sleep(second)
		host.setContacts(netplay.Contacts{Blocked: pest.keyList()})
		assert.Empty(t, host.relay.Room().Chat)
		assert.Len(t, p[1].relay.Room().Chat, 1)
		time.Sleep(second)
		require.ErrorContains(t, pest.relay.EnterLounge(t.Context(), "dojo", netplay.LoungeRules{}), "its host has blocked you")
		require.NoError(t, host.relay.Enter(t.Context(), "two"))
		require.ErrorContains(t, pest.relay.Enter(t.Context(), "two"), "has blocked you")
	})
}

func TestABlockKeepsTwoApartInTheQueueForOnlyAMinute(t *testing.T) {
	inBubble(t, relay.Config{}, func(t *testing.T, w *internet) {
		p := w.pair(public, public)
		p[0].dial().setContacts(netplay.Contacts{Blocked: p[1].keyList()})
		queueUp(p)
		time.Sleep(50 * second)
		assert.True(t, p[0].relay.Room().Queued)
		queueUp(p[:1]) // starting again gains the one who blocks nothing
		time.Sleep(12 * second)
		assert.False(t, p[0].relay.Room().Queued)
	})
}
