// Package replay writes, reads, plays and verifies recordings of matches, for any game.
//
// A match is its inputs: a replay holds those, the gameplay data that they were played with, and a
// checksum for each second. It holds no states. The file is written as the match goes, so a crash
// leaves one that plays up to its last whole second. docs/replay-format.md specifies the bytes.
package replay

import (
	"errors"
	"fmt"
	"hash/crc32"
	"time"

	"github.com/backstep/backstep/rollback"
)

// The formats. Only a group needs the second, so that the first release still reads every other replay.
const (
	matchVersion = 1
	groupVersion = 2
)

// Limits of a replay.
const (
	MaxFileBytes = 64 << 20
	// MaxFrames is six hours at 60 Hz.
	MaxFrames = 6 * 60 * 60 * 60
	// MaxDataBytes bounds Header.Data before compression.
	MaxDataBytes = 8 << 20

	maxHeaderBytes = 64 << 10
)

// The newline and the Ctrl-Z show when a transfer has treated the file as text.
const magic = "BSREPLAY\r\n\x1a"

// Kinds of chunk, in their order in a file. Readers skip chunks named by a lower-case letter that
// they do not know, so such chunks can be added without a new version.
const (
	chunkHeader = 'H'
	chunkData   = 'D'
	chunkInputs = 'I'
	chunkFrames = 'G'
	chunkEnd    = 'E'
	chunkAward  = 'w'
)

const (
	chunkHeadBytes = 5
	crcBytes       = 4
	checksumBytes  = 8
	// blockFrames is the most frames in a chunk of inputs.
	blockFrames = 60
)

// Errors of Read and Verify, for errors.Is.
var (
	ErrForeign  = errors.New("not a Backstep replay")
	ErrNewer    = errors.New("replay is from a newer release")
	ErrDamaged  = errors.New("replay is damaged")
	ErrTooLarge = errors.New("replay is too large")
	ErrMismatch = errors.New("replay does not match the simulation")
)

// Header is all that is needed, besides the inputs, to play a match again.
type Header struct {
	// Game and Rules name the game and the version of its logic.
	Game  string `json:"game"`
	Rules int    `json:"rules"`
	// Players has each player's name, which may be empty. Treat the names as untrusted text. In a group it has
	// an empty name for each seat, and the names come with the frames on which players join.
	Players []string `json:"players"`
	// Group marks a match that players may join and leave.
	Group   bool      `json:"group,omitempty"`
	MatchID string    `json:"match_id,omitempty"`
	Started time.Time `json:"started,omitzero"`
	// Period is the length of a frame; 0 stands for rollback.DefaultPeriod.
	Period time.Duration `json:"period_ns,omitempty"`
	// Layout is the game's rollback.Fingerprint.
	Layout uint64 `json:"layout,string"`
	// Setup is the game's own note of what was chosen for this match, such as a seed. With the
	// other fields it must fit in 64 KiB.
	Setup []byte `json:"setup,omitempty"`
	// Data is the gameplay data, in the game's own encoding. Because it travels inside, a balance
	// patch breaks no replay.
	Data []byte `json:"-"`
}

func (h *Header) check() error {
	most := rollback.MaxPlayers
	if h.Group {
		most = rollback.MaxGroupSeats
	}
	if count := len(h.Players); count == 0 || count > most {
		return fmt.Errorf("it has %d players, not 1 to %d", count, most)
	}
	if h.Period < 0 || h.Period > time.Second {
		return fmt.Errorf("its frames last %v", h.Period)
	}
	return nil
}

func (h *Header) version() uint16 {
	if h.Group {
		return groupVersion
	}
	return matchVersion
}

// headCheck guards a chunk's length, so that a damaged one is not taken for a file cut short.
func headCheck(head []byte) byte { return ^(head[0] ^ head[1] ^ head[2] ^ head[3]) }

// extendCRC continues the file's running CRC, which also catches chunks that are moved or missing.
func extendCRC(crc uint32, data []byte) uint32 { return crc32.Update(crc, crc32.IEEETable, data) }
