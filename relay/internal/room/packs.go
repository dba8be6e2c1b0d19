package room

import (
	"net/netip"
	"time"

	"github.com/backstep/backstep/netplay/wire"
)

// The relay asks for each chunk of a pack, so it alone sets the pace, and never holds more than a few.
const (
	// chunkWindow is how many may be on their way from the owner to the opponent.
	chunkWindow = 3
	// A transfer gets one chunk in a sweep. These are for the whole relay, and for the fetchers at one address.
	chunksPerSweep        = 16
	chunksPerSweepAddress = 4
)

// chunkBudget counts the chunks that have been asked for in the present sweep.
type chunkBudget struct {
	sweep     time.Time
	total     int
	byAddress map[netip.Addr]int
}

func (b *chunkBudget) take(now time.Time, address netip.Addr) bool {
	if b.byAddress == nil || !now.Equal(b.sweep) {
		*b = chunkBudget{sweep: now, byAddress: map[netip.Addr]int{}}
	}
	if address = address.Unmap(); address.Is6() { // one subscriber has a whole /64
		address = netip.PrefixFrom(address, 64).Masked().Addr()
	}
	if b.total == chunksPerSweep || b.byAddress[address] == chunksPerSweepAddress {
		return false
	}
	b.total++
	b.byAddress[address]++
	return true
}

// fetch is a member's wish for the opponent's pack. The zero value is none.
type fetch struct {
	hash []byte
	// The owner has been asked for the bytes before asked, and the member has been sent those before sent.
	asked, sent int
}

// packFor returns the opponent's pack, if the member may be told of it. Its contents would give a blind choice away.
func (r *Room) packFor(m *Member) *wire.Pack {
	if r.Code == "" || r.blind() || r.config.PackBytes <= 0 || !m.Seated() || !m.Hello.Features.Has(wire.FeaturePacks) {
		return nil
	}
	owner := r.Opponent(m)
	if owner == nil || owner.pack == nil || len(owner.pack.Hash) == 0 || !owner.Hello.Features.Has(wire.FeaturePacks) {
		return nil
	}
	return owner.pack
}

// fetchedBy returns the pack that is to be passed to the member now, or nil. None is during a match or its start.
func (r *Room) fetchedBy(m *Member) *wire.Pack {
	if m == nil || r.phase != Paired || len(m.fetch.hash) == 0 {
		return nil
	}
	if pack := r.packFor(m); pack.Is(m.fetch.hash) && pack.Bytes <= r.config.PackBytes {
		return pack
	}
	return nil
}

func (r *Room) sweepPacks(now time.Time) {
	for _, s := range r.seats {
		m := s.member
		pack := r.fetchedBy(m)
		if pack == nil {
			continue
		}
		owner := r.Opponent(m)
		asked, _ := owner.conn.Chunks()
		_, unacknowledged := m.conn.Chunks()
		if asked == 0 { // whatever has not been passed on was dropped, or asked of an earlier connection
			m.fetch.asked = m.fetch.sent
		}
		if m.fetch.asked < pack.Bytes && asked+unacknowledged < chunkWindow && r.config.chunks.take(now, m.conn.Address()) {
			owner.conn.Send(wire.Message{Fetch: &wire.Fetch{Hash: pack.Hash, From: m.fetch.asked}})
			m.fetch.asked += wire.ChunkBytes
		}
	}
}

// passChunk drops any but the next that was asked for.
func (r *Room) passChunk(owner *Member, chunk *wire.Chunk) {
	m := r.Opponent(owner)
	if pack := r.fetchedBy(m); pack != nil && m.fetch.sent < m.fetch.asked && chunk.Continues(pack, m.fetch.sent) {
		m.fetch.sent += len(chunk.Data)
		m.conn.Send(wire.Message{Chunk: chunk})
	}
}
