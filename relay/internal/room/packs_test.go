package room_test

import (
	"bytes"
	"net/netip"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay/internal/room"
)

const packLimit = 1 << 20

var packHash = [32]byte(bytes.Repeat([]byte{7}, 32))

// transfer is a room in which ann offers a pack, and bo has asked for it.
func transfer(t *testing.T, config *room.Config, size int, boHas ...wire.Feature) fixture {
	t.Helper()
	f := fixture{t: t, ann: newClient(1), bo: newClient(2)}
	f.ann.Hello.Features, f.bo.Hello.Features = wire.KnownFeatures(), boHas
	f.Room = room.New(time.Time{}, config, "DOJO", f.ann.Hello)
	f.Sit(f.ann.Member, 0)
	f.Sit(f.bo.Member, 1)
	require.NoError(t, f.ann.Message(time.Time{}, wire.Message{Pack: &wire.Pack{Hash: packHash[:], Bytes: size}}))
	require.NoError(t, f.bo.Message(time.Time{}, wire.Message{Fetch: &wire.Fetch{Hash: packHash[:]}}))
	f.Pair(time.Time{})
	return f
}

// asks sweeps once, and reports whether ann was asked for a chunk.
func (f fixture) asks() bool {
	before := len(f.ann.received)
	f.Sweep(time.Time{})
	asked := len(f.ann.received) > before && f.ann.last().Fetch != nil
	if asked {
		f.ann.asked++
	}
	return asked
}

func (f fixture) passes(from, size int) bool {
	before := len(f.bo.received)
	require.NoError(f.t, f.ann.Message(time.Time{}, wire.Message{Chunk: &wire.Chunk{Hash: packHash, From: from, Data: make([]byte, size)}}))
	return len(f.bo.received) > before
}

func TestOnlyTheChunksThatWereAskedForArePassedOnAndOnlyAFewAtATime(t *testing.T) {
	f := transfer(t, &room.Config{PackBytes: packLimit}, packLimit, wire.FeaturePacks)
	assert.False(t, f.passes(0, wire.ChunkBytes))
	assert.Equal(t, []bool{true, true, true, false}, []bool{f.asks(), f.asks(), f.asks(), f.asks()})
	assert.False(t, f.passes(wire.ChunkBytes, wire.ChunkBytes))
	assert.False(t, f.passes(0, 1))
	assert.True(t, f.passes(0, wire.ChunkBytes))
	assert.False(t, f.passes(0, wire.ChunkBytes))

	f.ann.asked, f.bo.unacknowledged = 0, 3
	assert.False(t, f.asks(), "a slow fetcher must cost no memory")
}

func TestNoChunkMovesOnceAMatchIsStarting(t *testing.T) {
	f := transfer(t, &room.Config{PackBytes: packLimit}, packLimit, wire.FeaturePacks)
	require.True(t, f.asks())
	f.bothSay(wire.Message{Pick: &wire.Pick{Ready: true}})
	require.Equal(t, room.Starting, f.Phase())
	assert.False(t, f.passes(0, wire.ChunkBytes))
	assert.False(t, f.asks())
}

func TestAPackIsNotPassedBeyondTheLimitOrToAReleasedClient(t *testing.T) {
	large := transfer(t, &room.Config{PackBytes: packLimit}, packLimit+1, wire.FeaturePacks)
	assert.NotNil(t, large.bo.last().Room.Pack, "the player is to be told why")
	assert.False(t, large.asks())
	for _, f := range []fixture{transfer(t, &room.Config{PackBytes: packLimit}, 1), transfer(t, &room.Config{PackBytes: -1}, 1, wire.FeaturePacks)} {
		assert.Nil(t, f.bo.last().Room.Pack)
		assert.False(t, f.asks())
	}
}

func TestOneAddressGetsAQuarterOfTheRelaysChunks(t *testing.T) {
	config := &room.Config{PackBytes: packLimit}
	served := func(address func(i byte) netip.Addr) (count int) {
		for i := range byte(20) {
			f := transfer(t, config, packLimit, wire.FeaturePacks)
			f.bo.address = address(i)
			if f.asks() {
				count++
			}
		}
		return count
	}
	assert.Equal(t, 4, served(func(i byte) netip.Addr { return netip.AddrFrom16([16]byte{0x20, 1, 0x0d, 0xb8, 15: i}) }))
	assert.Equal(t, 12, served(func(i byte) netip.Addr { return netip.AddrFrom4([4]byte{192, 0, 2, i}) }))
}
