package relay_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/relay"
)

func (p *player) chat() (lines []string) {
	for _, line := range p.relay.Room().Chat {
		lines = append(lines, line.Text)
	}
	return lines
}

// chatThroughOutage cuts the victim off, while both players say something.
func chatThroughOutage(t *testing.T, victim, other *player, outage time.Duration) {
	t.Helper()
	before := victim.relay.Room()
	victim.silent.Store(true)
	victim.deaf.Store(true)
	time.Sleep(second)
	require.NoError(t, victim.relay.Say("still there?"))
	require.NoError(t, other.relay.Say("one more?"))
	time.Sleep(outage - second)
	victim.silent.Store(false)
	victim.deaf.Store(false)
	time.Sleep(10 * second)

	for _, p := range []*player{victim, other} {
		assert.Equal(t, []string{"one more?", "still there?"}, p.chat())
	}
	assert.Equal(t, before.Seats, victim.relay.Room().Seats, "the seats and the score")
	finish([]*player{victim, other})
}

// Whether a new handshake or the old connection is heard first depends on the moment at which the outage ends.
func TestChatArrivesAndTheRoomStaysThroughAnOutageInTheLobby(t *testing.T) {
	for _, relays := range []int{0, 2} {
		for extra := 0 * ms; extra < 250*ms; extra += 50 * ms {
			t.Run(fmt.Sprint(relays, " relays, ", 6*second+extra), func(t *testing.T) {
				withRelays(t, relay.Config{}, relays, func(t *testing.T, w *internet) {
					players := setFrames(setLinks(w.pair(public, public), "rtt=4ms", "rtt=4ms"), 20)
					players[0].last, players[1].last = 10, 10
					time.Sleep(5 * second) // the relays of a service find each other
					finish(enter("dojo", players))
					time.Sleep(second)
					chatThroughOutage(t, players[0], players[1], 6*second+extra)
				})
			})
		}
	}
}

// afterRejoin plays a match in which one player crashes and rejoins.
func afterRejoin(w *internet) (rejoined, survivor *player) {
	players := setLinks(w.pair(public, public), "rtt=4ms", "rtt=4ms")
	victim := players[0].withJournal()
	victim.killAt(100)
	rejoined = victim.successor(public)
	each(enter("dojo", players), func(p *player) {
		p.play()
		if p == victim {
			rejoined.rejoin()
		}
	})
	requireAgreement([]*player{players[1], rejoined})
	time.Sleep(second)
	return rejoined, players[1]
}

func TestTheRoomOfARejoinedMatchStaysThroughAnOutage(t *testing.T) {
	inBubble(t, relay.Config{}, func(t *testing.T, w *internet) {
		rejoined, survivor := afterRejoin(w)
		chatThroughOutage(t, rejoined, survivor, 6*second)
	})
}

func TestTheRoomOfARejoinedMatchAndUnsentChatOutliveTheRelay(t *testing.T) {
	inBubble(t, relay.Config{}, func(t *testing.T, w *internet) {
		rejoined, survivor := afterRejoin(w)
		require.NoError(t, rejoined.relay.Say("gg"))
		time.Sleep(second)
		w.kill(relayAddress)
		require.NoError(t, rejoined.relay.Say("hello?"))
		time.Sleep(6 * second)
		w.start(relayAddress)
		time.Sleep(5 * second)
		assert.Equal(t, []string{"gg", "hello?"}, rejoined.chat())
		finish([]*player{rejoined, survivor})
	})
}
