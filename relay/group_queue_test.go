package relay_test

import (
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/relay"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
)

func (m *member) queueGroup() *member {
	m.group, m.err = m.dial().relay.QueueGroup(m.w.t.Context(), m.terms)
	require.NoError(m.w.t, m.err)
	go m.run()
	return m
}

// requireEndsWithin keeps a member who would wait for ever from hanging the test.
func requireEndsWithin(limit time.Duration, members ...*member) {
	timeout := time.After(limit)
	for _, m := range members {
		select {
		case <-m.done:
		case <-timeout:
			require.FailNow(m.w.t, m.options.Name+" is still waiting")
		}
	}
}

func TestQueuedPlayersInSeparateRoomsMeetOnceASeatIsFree(t *testing.T) {
	inBubble(t, relay.Config{}, func(t *testing.T, w *internet) {
		members := w.members(3, "rtt=50ms", 2, 60)
		for _, m := range members {
			m.terms.MinPlayers = 2
		}
		idle, first, moved := members[0], members[1], members[2]
		idle.terms.NotReady = true
		moved.after = func() { assert.Len(t, moved.group.Players(), 1) }
		moved.at(0, func() { assert.NoError(t, moved.group.Command(0, []byte("early"))) })
		for _, m := range members {
			m.queueGroup()
		}
		requireEndsWithin(15*second, members...)
		require.ErrorContains(t, idle.group.Err(), "not ready within 10s")
		assert.Equal(t, []string{"early"}, commandsOf(requireGroupAgrees(netplay.VerdictValid, first, moved), moved.group.Players()[0]))
	})
}

func TestABurstOfQueuedPlayersAllPlayAndTheOddOneMeetsTheNext(t *testing.T) {
	for _, relays := range []int{0, 2} {
		withRelays(t, relay.Config{}, relays, func(t *testing.T, w *internet) {
			var members []*member
			var queueing sync.WaitGroup
			for range 11 {
				members = append(members, w.member("rtt=50ms", 2, 20))
			}
			for _, m := range members {
				queueing.Go(func() { m.queueGroup() })
			}
			queueing.Wait()
			time.Sleep(2 * second)
			last := w.member("rtt=50ms", 2, 20)
			last.home = relayAt(max(relays-1, 0))
			members = append(members, last.queueGroup())
			requireEndsWithin(10*second, members...)
			for _, m := range members {
				assert.Equal(t, netplay.VerdictValid, m.group.Result().Verdict)
			}
		})
	}
}

func TestAnUnreadyPlayerCannotKeepASeatInTheQueueByAskingAgain(t *testing.T) {
	inBubble(t, relay.Config{}, func(t *testing.T, w *internet) {
		members := w.members(3, "rtt=50ms", 2, 20)
		for _, m := range members {
			m.terms.MinPlayers = 2
		}
		idle := members[0]
		idle.dial()
		idle.terms.NotReady = true
		_, err := idle.relay.QueueGroup(t.Context(), idle.terms)
		require.NoError(t, err)
		members[1].queueGroup()
		members[2].queueGroup()
		_, err = idle.relay.QueueGroup(t.Context(), idle.terms)
		require.NoError(t, err)
		requireEndsWithin(5*second, members[1:]...)
		requireGroupAgrees(netplay.VerdictValid, members[1:]...)
	})
}

func TestWithoutARefereeAGameThatDiffersDoesNotCloseTheQueue(t *testing.T) {
	inBubble(t, withoutReferee, func(t *testing.T, w *internet) {
		members := w.members(4, "rtt=50ms", 2, 20)
		modded := []*member{members[0], members[3]}
		for _, m := range modded {
			open := m.terms.Open
			m.terms.Open = func(header replay.Header) (rollback.Game, error) {
				game, err := open(header)
				m.state.Mix++
				return game, err
			}
		}
		for _, m := range members {
			m.terms.MinPlayers = 2
			m.queueGroup()
		}
		requireEndsWithin(5*second, members...)
		requireGroupAgrees(netplay.VerdictUnverified, members[1:3]...)
		assert.Equal(t, modded[0].group.Header().MatchID, modded[1].group.Header().MatchID)
	})
}
