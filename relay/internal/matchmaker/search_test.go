package matchmaker_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay/internal/matchmaker"
)

const ms = time.Millisecond

var start = time.Unix(1000, 0)

func entry(player byte, rating float64, request wire.Queue) *matchmaker.Entry {
	e := matchmaker.NewEntry(start, [32]byte{player}, &wire.Hello{Game: "tug"}, &request)
	e.Rating = rating
	return e
}

func search(waited time.Duration, entries ...*matchmaker.Entry) []matchmaker.Pair {
	return matchmaker.Search(start.Add(waited), entries, []string{""}, len(entries), len(entries))
}

func TestTheNearestRatingsMeetAndTheRangeWidensWithWaiting(t *testing.T) {
	low, near, far := entry(1, 1000, wire.Queue{}), entry(2, 1050, wire.Queue{}), entry(3, 1300, wire.Queue{})
	assert.Equal(t, []matchmaker.Pair{{Entries: [2]*matchmaker.Entry{low, near}}}, search(time.Minute, far, near, low))
	assert.Empty(t, search(9*time.Second, low, far))
	assert.Len(t, search(10*time.Second, low, far), 1)
}

func TestABlockOrMissingContentKeepsTwoApartAndOnlyTheContentIsNamed(t *testing.T) {
	blocker, plain := entry(1, 0, wire.Queue{}), entry(2, 0, wire.Queue{})
	blocker.Block(plain.Key)
	assert.Empty(t, search(time.Hour, blocker, plain))
	assert.Empty(t, plain.Notice)

	modder := entry(3, 0, wire.Queue{Needs: []wire.Content{{Name: "fighter kite"}}})
	assert.Empty(t, search(time.Hour, modder, plain))
	assert.Contains(t, plain.Notice, "do not have the same fighter kite")
}

func TestAPairMeetsWhereItsRoundTripsAddUpToTheLeast(t *testing.T) {
	west := matchmaker.Latency{Home: "west", RTT: 10 * ms, RTTs: wire.RTTs{"middle": 40 * ms, "east": 200 * ms}}
	east := matchmaker.Latency{Home: "east", RTT: 10 * ms, RTTs: wire.RTTs{"middle": 50 * ms}}
	relay, total := matchmaker.NearestRelay([]string{"west", "middle", "east"}, west, east)
	assert.Equal(t, "middle", relay)
	assert.Equal(t, 90*ms, total)
}

func TestAQueuePassesOverWhoIsSilentAndVoidsAnOldID(t *testing.T) {
	var queue matchmaker.Queue
	ann, bo := entry(1, 0, wire.Queue{}), entry(2, 0, wire.Queue{})
	queue.Add(ann)
	queue.Add(bo)
	old := ann.ID
	queue.Add(ann)
	assert.Nil(t, queue.Find(old))
	require.Equal(t, 2, queue.Len())

	rtts := map[*matchmaker.Entry]time.Duration{ann: 20 * ms}
	rtt := func(e *matchmaker.Entry) time.Duration { return rtts[e] }
	assert.Empty(t, queue.Search(start, 1, rtt))
	rtts[bo] = 20 * ms
	assert.Empty(t, queue.Search(start, 0, rtt), "there is no room")
	assert.Len(t, queue.Search(start, 1, rtt), 1)
}
