// Package grouplog holds the closed frames of a group's match, in blocks of wire.BlockFrames. The relay and every
// client keep one. A client that drops in fetches the older blocks as it plays, so that any client can give
// the whole match to a relay that resumes it.
//
// The digest of no blocks is zero, and each block makes it the SHA-256 of the digest so far and the block. So one
// signed digest proves all the blocks before it, whoever delivers them.
//
// It is exported for the relay's sake, and its Go names are not promised. A Log belongs to one goroutine, but
// the bytes of its blocks never change.
package grouplog

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"io"
	"slices"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/framecodec"
	"github.com/backstep/backstep/rollback/replay"
)

const (
	sumBytes = 8
	// blockOverhead is about what a block takes in a message besides its bytes.
	blockOverhead = sumBytes + 3
)

// ErrIncomplete is a log that lacks some of the match.
var ErrIncomplete = errors.New("the match's earlier frames are missing, since no player had them when the relay resumed it")

// Digest stands for a number of blocks from the start of a match.
type Digest [sha256.Size]byte

// Extend returns the digest with those blocks added.
func (d Digest) Extend(blocks ...[]byte) Digest {
	for _, block := range blocks {
		hash := sha256.New()
		hash.Write(d[:])
		hash.Write(block)
		hash.Sum(d[:0])
	}
	return d
}

// Log is the blocks of a match, of which some may be missing. The zero value has none.
type Log struct {
	blocks []block
	// All the blocks before complete are here.
	complete int
	bytes    int
}

type block struct {
	data     []byte // nil if it is missing
	before   Digest
	checksum uint64 // of the state after it, or 0
}

func (l *Log) at(index int) *block {
	l.blocks = append(l.blocks, make([]block, max(index+1-len(l.blocks), 0))...)
	return &l.blocks[index]
}

// Put adds a block, given the digest of those before it, and returns the digest with it.
func (l *Log) Put(index int, before Digest, data []byte) Digest {
	b := l.at(index)
	l.bytes += len(data) - len(b.data)
	b.data, b.before = data, before
	for l.Block(l.complete) != nil {
		l.complete++
	}
	return before.Extend(data)
}

// PutAll adds the blocks of a message, and returns the digest with them.
func (l *Log) PutAll(blocks *wire.GroupBlocks) Digest {
	digest := Digest(blocks.Digest)
	for i, data := range blocks.Data {
		digest = l.Put(blocks.First+i, digest, data)
		if checksum := binary.LittleEndian.Uint64(blocks.Sums[i*sumBytes:]); checksum != 0 {
			l.SetChecksum(blocks.First+i+1, checksum)
		}
	}
	return digest
}

// Block returns nil for one that is missing.
func (l *Log) Block(index int) []byte {
	if index < 0 || index >= len(l.blocks) {
		return nil
	}
	return l.blocks[index].data
}

// Before returns the digest of the blocks before one that is here.
func (l *Log) Before(index int) Digest { return l.blocks[index].before }

// Complete counts the blocks from the start that are all here.
func (l *Log) Complete() int { return l.complete }

// Bytes is the size of the blocks that are here.
func (l *Log) Bytes() int { return l.bytes }

// SetChecksum notes that of the state after one or more blocks.
func (l *Log) SetChecksum(blocks int, checksum uint64) { l.at(blocks - 1).checksum = checksum }

// Checksum is that of the state after that many blocks, or 0 if it is not known.
func (l *Log) Checksum(blocks int) uint64 {
	if blocks < 1 || blocks > len(l.blocks) {
		return 0
	}
	return l.blocks[blocks-1].checksum
}

// Truncate forgets all but the first blocks.
func (l *Log) Truncate(blocks int) {
	for len(l.blocks) > blocks {
		l.bytes -= len(l.blocks[len(l.blocks)-1].data)
		l.blocks = l.blocks[:len(l.blocks)-1]
	}
	l.complete = min(l.complete, blocks)
}

// LastGap returns the last run of missing blocks among the first so many. Both results are equal if there is none.
func (l *Log) LastGap(blocks int) (from, to int) {
	to = blocks
	for to > l.complete && l.Block(to-1) != nil {
		to--
	}
	from = to
	for from > l.complete && l.Block(from-1) == nil {
		from--
	}
	return from, to
}

// Answer returns as much of what is wanted as is here without a gap, counting back from its end.
func (l *Log) Answer(want wire.GroupWant) *wire.GroupBlocks {
	first, size := want.To, 0
	for first > max(want.From, want.To-wire.MaxWantedBlocks) && l.Block(first-1) != nil {
		size += len(l.Block(first-1)) + blockOverhead
		if size > want.Bytes && first < want.To {
			break
		}
		first--
	}
	answer := &wire.GroupBlocks{First: first}
	if first == want.To {
		return answer
	}
	answer.Digest = slices.Clone(l.blocks[first].before[:])
	for _, b := range l.blocks[first:want.To] {
		answer.Data, answer.Sums = append(answer.Data, b.data), binary.LittleEndian.AppendUint64(answer.Sums, b.checksum)
	}
	return answer
}

// Clone returns a copy for another goroutine.
func (l *Log) Clone() *Log { return &Log{slices.Clone(l.blocks), l.complete, l.bytes} }

// Walk visits that many frames from the start: those of the whole blocks, and then those in rest.
func (l *Log) Walk(seats int, frames rollback.Frame, rest []byte, visit func(rollback.Frame, rollback.GroupFrame)) error {
	for frame := rollback.Frame(0); frame < frames; {
		data, count := l.Block(int(frame/wire.BlockFrames)), min(frames-frame, wire.BlockFrames)
		if count < wire.BlockFrames {
			data = rest
		}
		decoded, err := framecodec.Parse(data, seats, wire.BlockFrames)
		if err != nil {
			return err
		}
		if len(decoded) < int(count) {
			return ErrIncomplete
		}
		for _, closed := range decoded[:count] {
			visit(frame, closed)
			frame++
		}
	}
	return nil
}

// WriteReplay writes the match up to its end, which may have OutcomeNone for one that is cut short.
func (l *Log) WriteReplay(out io.Writer, header replay.Header, rest []byte, end *wire.GroupEnd) error {
	result := end.Result()
	if l.complete < int(result.Frames/wire.BlockFrames) {
		return ErrIncomplete
	}
	writer, err := replay.NewWriter(out, header)
	if err != nil {
		return err
	}
	err = l.Walk(len(header.Players), result.Frames, rest, func(frame rollback.Frame, closed rollback.GroupFrame) {
		checksum := l.Checksum(int((frame + 1) / wire.BlockFrames))
		if frame+1 == result.Frames {
			checksum = result.Checksum
		}
		writer.RecordGroup(frame, closed, checksum)
	})
	if err != nil {
		return err
	}
	return writer.FinishGroup(result, end.Standings)
}
