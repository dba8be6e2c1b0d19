package relayclient

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"

	"github.com/backstep/backstep/netplay/internal/neterr"
	"github.com/backstep/backstep/netplay/wire"
)

// stallTime is how long a download may go without a chunk. It outlasts a reconnection.
const stallTime = wire.RejoinTime

// packs is our own pack, and our download of the opponent's. Both outlast a connection.
type packs struct {
	offer *wire.Pack // nil if we have none
	data  []byte

	download *download // nil if none runs
}

type download struct {
	pack *wire.Pack
	data []byte
}

// maxPackBytes is 0 unless the present relay passes packs on.
func (m *machine) maxPackBytes() int {
	if !m.welcomed() || !m.welcome.Features.Has(wire.FeaturePacks) {
		return 0
	}
	return max(m.welcome.PackBytes, 0)
}

func (m *machine) postAboutPacks(message wire.Message) {
	if m.maxPackBytes() > 0 {
		m.link.Post(message)
	}
}

// resumePacks tells a new connection what the last one knew.
func (m *machine) resumePacks() {
	if m.packs.offer != nil {
		m.postAboutPacks(wire.Message{Pack: m.packs.offer})
	}
	if d := m.packs.download; d != nil {
		m.postAboutPacks(wire.Message{Fetch: &wire.Fetch{Hash: d.pack.Hash, From: len(d.data)}})
	}
}

// sendChunk always answers, since the relay counts the answers that are due.
func (m *machine) sendChunk(fetch *wire.Fetch) {
	chunk := &wire.Chunk{From: fetch.From}
	copy(chunk.Hash[:], fetch.Hash)
	if data := m.packs.data; m.packs.offer.Is(fetch.Hash) && fetch.From < len(data) {
		chunk.Data = data[fetch.From:min(fetch.From+wire.ChunkBytes, len(data))]
	}
	m.postAboutPacks(wire.Message{Chunk: chunk})
}

func (m *machine) takeChunk(chunk *wire.Chunk) {
	if d := m.packs.download; d != nil && chunk.Continues(d.pack, len(d.data)) {
		d.data = append(d.data, chunk.Data...)
	}
}

// MaxPackBytes is the size of the largest pack that the relay passes on, or 0.
func (c *Client) MaxPackBytes() (limit int) {
	c.loop.Do(func(m *machine) { limit = m.maxPackBytes() })
	return limit
}

// OfferPack replaces our pack, and keeps data. A nil offer withdraws it.
func (c *Client) OfferPack(offer *wire.Pack, data []byte) {
	c.loop.Do(func(m *machine) {
		m.packs.offer, m.packs.data = offer, data
		if offer == nil {
			offer = &wire.Pack{}
		}
		m.postAboutPacks(wire.Message{Pack: offer})
	})
}

// FetchPack downloads the opponent's pack, in place of any other download, and checks it against its hash.
func (c *Client) FetchPack(ctx context.Context, pack *wire.Pack, progress func(bytes int)) ([]byte, error) {
	if limit := c.MaxPackBytes(); pack.Bytes > limit {
		return nil, fmt.Errorf("%w: the pack has %d bytes, and this relay passes on %d; ask your opponent for the file", neterr.ErrRefused, pack.Bytes, limit)
	}
	d := &download{pack: pack}
	c.loop.Do(func(m *machine) {
		if ctx.Err() == nil { // or a call that was given up could replace the one after it
			m.packs.download = d
			m.postAboutPacks(wire.Message{Fetch: &wire.Fetch{Hash: pack.Hash}})
		}
	})
	defer c.loop.Do(func(m *machine) {
		if m.packs.download == d {
			m.packs.download = nil
			m.postAboutPacks(wire.Message{Fetch: &wire.Fetch{}})
		}
	})
	var data []byte
	for len(data) < pack.Bytes {
		var err error
		if data, err = c.awaitChunk(ctx, d, len(data)); err != nil {
			return nil, err
		}
		progress(len(data))
	}
	if sum := sha256.Sum256(data); !bytes.Equal(sum[:], pack.Hash) {
		return nil, errors.New("what your opponent sent is not the pack that they offered")
	}
	return data, nil
}

// awaitChunk returns all that has come, once that is more than before.
func (c *Client) awaitChunk(ctx context.Context, d *download, before int) (data []byte, err error) {
	waiting, cancel := context.WithTimeout(ctx, stallTime)
	defer cancel()
	err = c.awaitMember(waiting, func(m *machine) bool {
		data = d.data
		room := m.membership.room
		return len(data) > before || m.packs.download != d || room == nil || !room.Pack.Is(d.pack.Hash)
	})
	if err == nil && len(data) == before {
		err = errors.New("your opponent no longer offers that pack")
	}
	return data, explainTimeout(ctx, err, fmt.Errorf("no more of the pack has come for %v; try again", stallTime))
}
