// Package replaynames changes the players' names in a replay file, and leaves the rest of it as it is.
// docs/replay-format.md specifies the bytes.
package replaynames

import (
	"encoding/binary"
	"encoding/json"
	"hash/crc32"
	"slices"

	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/framecodec"
	"github.com/backstep/backstep/rollback/replay"
)

const (
	prefixBytes, chunkHeadBytes, crcBytes, checksumBytes = 13, 5, 4, 8
	// endChecksumAt is where the checksum is in the chunk that ends a replay.
	endChecksumAt = 6
	blockFrames   = 60
)

// Rename returns a copy of a replay in which each player has the name that nameOf gives. It returns nil for a file
// that is damaged, since that may hold a name anywhere.
//
// A group's game is told its players' names, and may keep them in its state. So the checksums from the first
// changed name on become 0, which stands for unknown, and lostChecksums is set.
func Rename(file []byte, nameOf func(seat rollback.Player, name string) string) (renamed []byte, lostChecksums bool) {
	if len(file) < prefixBytes {
		return nil, false
	}
	e := editor{nameOf: nameOf}
	out, rest := slices.Clone(file[:prefixBytes]), file[prefixBytes:]
	crcBefore := crc32.ChecksumIEEE(out)
	crcAfter := crcBefore
	for len(rest) > 0 {
		if len(rest) < chunkHeadBytes {
			return nil, false
		}
		end := chunkHeadBytes + (int(rest[1]) | int(rest[2])<<8 | int(rest[3])<<16)
		if len(rest) < end+crcBytes {
			return nil, false
		}
		crcBefore = crc32.Update(crcBefore, crc32.IEEETable, rest[:end])
		body, ok := e.edit(rest[0], rest[chunkHeadBytes:end])
		if !ok || crcBefore != binary.LittleEndian.Uint32(rest[end:]) {
			return nil, false
		}
		chunk := newChunk(rest[0], body)
		crcAfter = crc32.Update(crcAfter, crc32.IEEETable, chunk)
		out = binary.LittleEndian.AppendUint32(append(out, chunk...), crcAfter)
		rest = rest[end+crcBytes:]
	}
	return out, e.lostChecksums
}

func newChunk(kind byte, body []byte) []byte {
	head := []byte{kind, byte(len(body)), byte(len(body) >> 8), byte(len(body) >> 16)}
	return slices.Concat(head, []byte{^(head[0] ^ head[1] ^ head[2] ^ head[3])}, body)
}

type editor struct {
	nameOf        func(rollback.Player, string) string
	seats         int
	lostChecksums bool
}

func (e *editor) edit(kind byte, body []byte) (edited []byte, ok bool) {
	switch {
	case kind == 'H':
		return e.editHeader(body)
	case kind == 'G':
		return e.editFrames(body)
	case kind == 'E' && e.lostChecksums && len(body) >= endChecksumAt+checksumBytes:
		body = slices.Clone(body)
		clear(body[endChecksumAt:][:checksumBytes])
	}
	return body, true
}

func (e *editor) editHeader(body []byte) (edited []byte, ok bool) {
	var header replay.Header
	if json.Unmarshal(body, &header) != nil || len(header.Players) == 0 || len(header.Players) > rollback.MaxGroupSeats {
		return nil, false
	}
	e.seats = len(header.Players)
	if header.Group { // its names come with its frames
		return body, true
	}
	before := slices.Clone(header.Players)
	for seat, name := range before {
		header.Players[seat] = e.nameOf(rollback.Player(seat), name)
	}
	if slices.Equal(before, header.Players) {
		return body, true
	}
	edited, err := json.Marshal(header)
	return edited, err == nil
}

func (e *editor) editFrames(body []byte) (edited []byte, ok bool) {
	if len(body) < checksumBytes || e.seats == 0 {
		return nil, false
	}
	frames, err := framecodec.Parse(body[checksumBytes:], e.seats, blockFrames)
	for _, frame := range frames {
		for i, join := range frame.Joins {
			frame.Joins[i].Name = e.nameOf(join.Player, join.Name)
			e.lostChecksums = e.lostChecksums || frame.Joins[i].Name != join.Name
		}
	}
	if !e.lostChecksums {
		return body, err == nil
	}
	return framecodec.Append(make([]byte, checksumBytes), frames), err == nil
}
