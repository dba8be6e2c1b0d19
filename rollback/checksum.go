package rollback

import (
	"sync"

	"github.com/cespare/xxhash/v2"

	"github.com/backstep/backstep/rollback/internal/paged"
)

// sparseCheckFrames is the spacing of a sparse game's checksums. It is that of a replay's and a referee's too.
const sparseCheckFrames = 60

// Checksum returns the checksum of a snapshot that [Game.Save] wrote, for any game but a [Tracked]
// one. [SnapshotChecksum] serves them all.
func Checksum(snapshot []byte) uint64 { return xxhash.Sum64(snapshot) }

// SnapshotChecksum returns the checksum that a game has in the state that a snapshot holds. The snapshot
// may be any bytes at all: it is not loaded.
func SnapshotChecksum(game Game, snapshot []byte) uint64 {
	if memoryOf(game) != nil {
		return paged.Checksum(snapshot)
	}
	return Checksum(snapshot)
}

// saveBuffers spares a referee an allocation on each frame of each match.
var saveBuffers = sync.Pool{New: func() any { return new([]byte) }}

// StateChecksum returns the checksum of a game's present state, as a session, a replay and a referee
// have it. For a [Tracked] game it reads only the pages marked since the last call. Any other is saved whole.
func StateChecksum(game Game) uint64 {
	if memory := memoryOf(game); memory != nil {
		return memory.Checksum()
	}
	buffer := saveBuffers.Get().(*[]byte)
	defer saveBuffers.Put(buffer)
	*buffer = game.Save((*buffer)[:0])
	return Checksum(*buffer)
}

// HasChecksum reports whether a session checksums the game's state after that many frames. It does
// after any number, but for a [Sparse] game only after a multiple of 60. A match's last state
// always has a checksum, whatever this reports.
func HasChecksum(game Game, frames Frame) bool {
	return saveEveryOf(game) == 0 || frames%sparseCheckFrames == 0
}

// checkMethod is how a session checksums its game. Checks made by different methods never agree.
type checkMethod uint8

const (
	checkWhole checkMethod = iota
	checkPages
	checkSparse
)

func (m checkMethod) String() string {
	switch m {
	case checkWhole:
		return "saved whole on every frame"
	case checkPages:
		return "Tracked"
	case checkSparse:
		return "Sparse"
	}
	return "held in a way that this release lacks"
}
