package store

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func beat(t *testing.T, s *Store, lease time.Duration, names ...string) {
	t.Helper()
	for _, name := range names {
		must(s.Heartbeat(t.Context(), Relay{Name: name}, lease))(t)
	}
}

func leasesEnd(t *testing.T, source string) {
	s := opened(t, source)
	beat(t, s, time.Hour, "a", "b", "c")
	beat(t, s, -time.Second, "b")
	require.NoError(t, s.Retire(t.Context(), "c"))
	relay := Relay{"a", "a.example:7777", "eu", 12, true, 2, "id"}
	assert.Equal(t, []Relay{relay}, must(s.Heartbeat(t.Context(), relay, time.Hour))(t))
	assert.Equal(t, Relay{Name: "c", Beat: 2}, must(s.Heartbeat(t.Context(), Relay{Name: "c"}, time.Hour))(t)[1])
}

// race has relays b to e claim something at once, and returns the one owner that all were told.
func race(t *testing.T, claim func(relay string) (string, error)) string {
	t.Helper()
	owners := make([]string, 4)
	together(len(owners), func(index int) {
		var err error
		owners[index], err = claim(string(rune('b' + index)))
		assert.NoError(t, err)
	})
	require.Len(t, slices.Compact(slices.Clone(owners)), 1, owners)
	return owners[0]
}

func aRoomHasOneOwner(t *testing.T, source string) {
	s, ctx := opened(t, source), t.Context()
	claim := func(relay string) (string, error) { return s.ClaimRoom(ctx, "dojo", relay) }
	beat(t, s, time.Hour, "b", "c", "d", "e")
	assert.Empty(t, must(s.FindRoom(ctx, "dojo"))(t))
	for range 10 {
		beat(t, s, time.Hour, "a")
		require.NoError(t, s.GiveRoom(ctx, "dojo", race(t, claim), "a"))
		require.NoError(t, s.GiveRoom(ctx, "dojo", "b", "c"))
		require.NoError(t, s.ReleaseRoom(ctx, "dojo", "b"))
		require.Equal(t, "a", race(t, claim))

		beat(t, s, -time.Second, "a")
		require.Empty(t, must(s.FindRoom(ctx, "dojo"))(t))
		heir := race(t, claim)
		require.NotEqual(t, "a", heir)
		require.Equal(t, heir, must(s.FindRoom(ctx, "dojo"))(t))
		require.NoError(t, s.ReleaseRoom(ctx, "dojo", heir))
		require.Zero(t, rowsOf(t, s, "rooms"))
	}
}

func aMatchMovesOnlyFromARelayThatIsLeaving(t *testing.T, source string) {
	s, ctx := opened(t, source), t.Context()
	beat(t, s, time.Hour, "b", "c", "d", "e")
	for number, leave := range []func(){
		func() { beat(t, s, -time.Second, "a") },
		func() { must(s.Heartbeat(ctx, Relay{Name: "a", Draining: true}, time.Hour))(t) },
		func() { require.NoError(t, s.Retire(ctx, "a")) },
		func() { age(t, s, "matches", "seen", time.Hour); must(s.Sweep(ctx))(t) },
	} {
		claim := func(relay string) (string, error) { return s.ClaimMatch(ctx, id(number), relay) }
		_, err := claim("b")
		require.ErrorIs(t, err, ErrNotFound)
		beat(t, s, time.Hour, "a")
		require.NoError(t, s.Begin(ctx, win(number, 1, 2)))
		assert.Equal(t, "a", race(t, claim))
		leave()
		assert.NotEqual(t, "a", race(t, claim))
		assert.Equal(t, Live, result(t, s, number).Verdict)
		must(s.Finish(ctx, win(number, 1, 2)))(t)
		_, err = claim("b")
		require.ErrorIs(t, err, ErrFinished)
	}
}

func ticket(player int, relay string) QueueEntry {
	return QueueEntry{fmt.Sprint("t", player), key(player), relay, []byte{byte(player)}}
}

func inOrder(tickets []QueueEntry) (pairings []Pairing) {
	for ; len(tickets) >= 2; tickets = tickets[2:] {
		pairings = append(pairings, Pairing{[2]QueueEntry(tickets), []byte(tickets[0].ID + tickets[1].ID)})
	}
	return pairings
}

func deadRelaysAreSweptAway(t *testing.T, source string) {
	s, ctx := opened(t, source), t.Context()
	for index, relay := range []string{"alive", "retired", "dead"} {
		beat(t, s, time.Hour, relay)
		must(s.ClaimRoom(ctx, relay, relay))(t)
		require.NoError(t, s.Enqueue(ctx, ticket(index, relay)))
	}
	require.NoError(t, s.Retire(ctx, "retired"))
	left := func() []int {
		must(s.Sweep(ctx))(t)
		return []int{rowsOf(t, s, "relays"), rowsOf(t, s, "rooms"), rowsOf(t, s, "tickets")}
	}
	age(t, s, "rooms", "created", day)
	age(t, s, "tickets", "created", day)
	beat(t, s, -day, "alive", "dead")
	assert.Equal(t, []int{3, 2, 2}, left(), "it may be the database that was away")
	beat(t, s, time.Hour, "alive")
	age(t, s, "relays", "missed", AbandonTime+time.Second)
	assert.Equal(t, []int{1, 1, 1}, left())
}

func theQueueOffersOldestFirst(t *testing.T, source string) {
	s, ctx := opened(t, source), t.Context()
	beat(t, s, time.Hour, "a", "b")
	again := QueueEntry{"again", key(8), "b", []byte("new")}
	for _, one := range []QueueEntry{ticket(9, "a"), ticket(8, "a"), ticket(7, "dead"), ticket(6, "a"), ticket(5, "b"), again, ticket(4, "a"), ticket(9, "a")} {
		require.NoError(t, s.Enqueue(ctx, one))
	}
	require.NoError(t, s.Dequeue(ctx, "t6"))
	require.ErrorIs(t, s.Enqueue(ctx, QueueEntry{Data: make([]byte, maxEntryBytes+1)}), ErrInvalid)
	require.ErrorIs(t, s.Pair(ctx, 3, func(offered []QueueEntry) []Pairing { return append(inOrder(offered), inOrder(offered[1:])...) }), ErrInvalid)
	require.NoError(t, s.Pair(ctx, 3, func(offered []QueueEntry) []Pairing {
		assert.Equal(t, []QueueEntry{ticket(9, "a"), ticket(5, "b"), again}, offered)
		return inOrder(offered)
	}))
	assert.Equal(t, []Paired{{"t9", 0, []byte("t9t5")}}, must(s.TakePaired(ctx, "a"))(t))
	assert.Equal(t, []Paired{{"t5", 1, []byte("t9t5")}}, must(s.TakePaired(ctx, "b"))(t))
	assert.Empty(t, must(s.TakePaired(ctx, "a"))(t))
}

func eachTicketIsPairedOnce(t *testing.T, source string) {
	const relays, players = 4, 200
	var stores [relays]*Store
	for relay := range stores {
		stores[relay] = opened(t, source)
		beat(t, stores[relay], time.Hour, fmt.Sprint(relay))
	}
	var mu sync.Mutex
	tickets, pairings := map[string]int{}, map[string]int{}
	work := func(relay int) error {
		pairErr := stores[relay].Pair(t.Context(), 7, inOrder)
		notices, err := stores[relay].TakePaired(t.Context(), fmt.Sprint(relay))
		mu.Lock()
		defer mu.Unlock()
		for _, notice := range notices {
			tickets[notice.EntryID]++
			pairings[string(notice.Data)] += 1 + notice.Side
		}
		return errors.Join(pairErr, err)
	}
	together(2*relays, func(index int) {
		for player := index; player < players; player += 2 * relays {
			err := stores[index%relays].Enqueue(t.Context(), ticket(player, fmt.Sprint(index%relays)))
			assert.NoError(t, errors.Join(err, work(index%relays)))
		}
	})
	for round := range players / 2 {
		require.NoError(t, work(round%relays))
	}
	assert.Len(t, pairings, players/2)
	for player := range players {
		assert.Equal(t, 1, tickets[fmt.Sprint("t", player)], player)
	}
	for pairing, sides := range pairings {
		assert.Equal(t, 1+2, sides, pairing)
	}
}
