package desync

import (
	"encoding/binary"
	"slices"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/rollback"
)

const (
	checksumBytes = 8
	// maxChangedBytes leaves room in a message for wire.Changes.Differing.
	maxChangedBytes = wire.MaxStateBytes - 64<<10
)

// describe returns the checksums of a state's blocks.
func describe(state []byte) *wire.Blocks {
	blocks, size := &wire.Blocks{Bytes: len(state)}, wire.BlockBytes(len(state))
	for block := range slices.Chunk(state, size) {
		blocks.FromStart = binary.LittleEndian.AppendUint64(blocks.FromStart, rollback.Checksum(block))
	}
	for end := len(state); end >= size; end -= size {
		blocks.FromEnd = binary.LittleEndian.AppendUint64(blocks.FromEnd, rollback.Checksum(state[end-size:end]))
	}
	return blocks
}

func matches(block, checksums []byte, index int) bool {
	return (index+1)*checksumBytes <= len(checksums) && binary.LittleEndian.Uint64(checksums[index*checksumBytes:]) == rollback.Checksum(block)
}

// changesFrom returns what the opponent lacks of our state. If that is too much, a state of the same size still
// gives its first differences, and any other gives nil.
func changesFrom(theirs *wire.Blocks, state []byte) *wire.Changes {
	changes, size := &wire.Changes{Bytes: len(state)}, wire.BlockBytes(theirs.Bytes)
	for end := len(state); end >= size && matches(state[end-size:end], theirs.FromEnd, changes.SharedEnd/size); end -= size {
		changes.SharedEnd += size
	}
	for index := 0; index*size < len(state)-changes.SharedEnd; index++ {
		block := state[index*size : min((index+1)*size, len(state))]
		switch {
		case matches(block, theirs.FromStart, index):
		case len(changes.Data)+len(block) <= maxChangedBytes:
			changes.Differing = append(changes.Differing, make([]byte, index/8+1-len(changes.Differing))...)
			changes.Differing[index/8] |= 1 << (index % 8)
			changes.Data = append(changes.Data, block...)
		case len(state) == theirs.Bytes:
			return changes
		default:
			return nil
		}
	}
	return changes
}

// apply returns the opponent's state, or nil if the changes do not fit ours.
func apply(changes *wire.Changes, ours []byte) []byte {
	if changes.SharedEnd < 0 || changes.SharedEnd > min(changes.Bytes, len(ours)) {
		return nil
	}
	theirs, size, data := make([]byte, changes.Bytes), wire.BlockBytes(len(ours)), changes.Data
	copy(theirs, ours)
	copy(theirs[len(theirs)-changes.SharedEnd:], ours[len(ours)-changes.SharedEnd:])
	for index := 0; index/8 < len(changes.Differing) && index*size < len(theirs); index++ {
		if changes.Differing[index/8]&(1<<(index%8)) != 0 {
			data = data[copy(theirs[index*size:min((index+1)*size, len(theirs))], data):]
		}
	}
	return theirs
}
