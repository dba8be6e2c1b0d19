package wire

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
)

const (
	// MaxPackBytes is the most that any relay may allow for a pack.
	MaxPackBytes = 64 << 20
	// ChunkBytes is the size of every Chunk but a pack's last.
	ChunkBytes = 24 << 10
	// ChunkPackets is how many packets a whole Chunk fills.
	ChunkPackets = (chunkHeaderBytes+ChunkBytes)/segmentBytes + 1

	chunkHeaderBytes = 1 + sha256.Size + 4
)

// Pack describes a file that a player would send to an opponent who lacks some of Contents. To a relay, one
// with no Hash withdraws the last.
type Pack struct {
	Name     string    `json:"name,omitempty"`
	Hash     []byte    `json:"hash,omitempty"`
	Bytes    int       `json:"bytes,omitempty"`
	Contents []Content `json:"contents,omitempty"`
}

// Is reports whether there is a pack, and it has that hash.
func (p *Pack) Is(hash []byte) bool { return p != nil && len(hash) > 0 && bytes.Equal(p.Hash, hash) }

func (p *Pack) withinLimits() bool {
	return p == nil || len(p.Contents) <= MaxContents &&
		(len(p.Hash) == 0 || len(p.Hash) == sha256.Size && p.Bytes > 0 && p.Bytes <= MaxPackBytes)
}

func (p *Pack) clean() {
	if p == nil {
		return
	}
	p.Name = CleanText(p.Name, MaxNameRunes)
	for i := range p.Contents {
		p.Contents[i].Name = CleanText(p.Contents[i].Name, MaxLabelRunes)
	}
}

// Fetch asks a relay for the opponent's pack from a byte on, or with no Hash for no more. From a relay, it
// asks the owner for the one Chunk that starts there.
type Fetch struct {
	Hash []byte `json:"hash,omitempty"`
	From int    `json:"from,omitempty"`
}

func (f *Fetch) withinLimits() bool {
	return f == nil || (len(f.Hash) == 0 || len(f.Hash) == sha256.Size) && f.From >= 0 && f.From <= MaxPackBytes
}

// Chunk is a part of a pack. An owner who no longer has that pack answers with no Data.
type Chunk struct {
	Hash [sha256.Size]byte
	From int
	Data []byte
}

// Continues reports whether the chunk is exactly the one of that pack which starts at from.
func (c *Chunk) Continues(pack *Pack, from int) bool {
	return pack.Is(c.Hash[:]) && c.From == from && len(c.Data) > 0 && len(c.Data) == min(ChunkBytes, pack.Bytes-from)
}

func (c *Chunk) encode() []byte {
	data := append(append(make([]byte, 0, chunkHeaderBytes+len(c.Data)), chunkTag), c.Hash[:]...)
	return append(binary.LittleEndian.AppendUint32(data, uint32(c.From)), c.Data...)
}

func parseChunk(data []byte) (Message, error) {
	if len(data) < chunkHeaderBytes || len(data) > chunkHeaderBytes+ChunkBytes {
		return Message{}, ErrDamaged
	}
	from := binary.LittleEndian.Uint32(data[1+sha256.Size:])
	if from > MaxPackBytes {
		return Message{}, ErrDamaged
	}
	return Message{Chunk: &Chunk{Hash: [sha256.Size]byte(data[1:]), From: int(from), Data: bytes.Clone(data[chunkHeaderBytes:])}}, nil
}
