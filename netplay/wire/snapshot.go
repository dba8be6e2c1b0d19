package wire

import (
	"bytes"
	"compress/flate"
	"crypto/subtle"
	"errors"
	"io"
	"slices"
)

const (
	// MaxSnapshotBytes is the largest state that can be sent to a side with FeatureSnapshots.
	MaxSnapshotBytes = 64 << 20
	// maxDeltaBytes leaves room for a state that does not compress.
	maxDeltaBytes = MaxSnapshotBytes + MaxSnapshotBytes/64

	// PiecePackets is how many packets a whole Piece fills.
	PiecePackets = 7
	// PieceBytes is its size.
	PieceBytes = PiecePackets*segmentBytes - pieceOverhead
	// pieceOverhead is a message's length and tag.
	pieceOverhead = 3

	// unpackBytes takes a few milliseconds, and is more than MaxStateBytes.
	unpackBytes = 2 << 20
)

// Snapshot tells a late spectator to start from the referee's state. Its Delta from the first state follows in
// pieces, and then the inputs from that frame on.
type Snapshot struct {
	Frames     int32  `json:"frames"`
	Checksum   uint64 `json:"checksum,string"`
	DeltaBytes int    `json:"delta_bytes"`
}

// Piece is the next part of the delta that the last Ruling or Snapshot announced.
type Piece struct{ Data []byte }

// Download collects the pieces of a delta. The zero value expects none. What Data points to is never
// overwritten, so a copy may be read on another goroutine.
type Download struct {
	Bytes int
	Data  []byte
}

// Running reports that more pieces are to come.
func (d Download) Running() bool { return len(d.Data) < d.Bytes }

// Progress is from 0 to 1.
func (d Download) Progress() float64 { return float64(len(d.Data)) / float64(max(d.Bytes, 1)) }

// Add takes a piece, and reports whether it was the last. It ignores what goes beyond Bytes.
func (d *Download) Add(piece *Piece) (last bool) {
	if !d.Running() {
		return false
	}
	d.Data = append(d.Data, piece.Data[:min(len(piece.Data), d.Bytes-len(d.Data))]...)
	return !d.Running()
}

// Delta is the state XORed with the base, as far as both go, and compressed with DEFLATE.
func Delta(base, state []byte) []byte {
	mixed := bytes.Clone(state)
	subtle.XORBytes(mixed, mixed, base)
	var packed bytes.Buffer
	packer, _ := flate.NewWriter(&packed, flate.BestSpeed) // the level is valid
	_, _ = packer.Write(mixed)                             // a buffer takes everything
	_ = packer.Close()
	return packed.Bytes()
}

// Unpacker is the inverse of Delta. It works a part at a time, so that a large state holds no frame up for long.
type Unpacker struct {
	base, state []byte
	reader      io.Reader
}

// NewUnpacker returns one that has done nothing yet.
func NewUnpacker(base, delta []byte) *Unpacker {
	return &Unpacker{base: base, state: make([]byte, 0, len(base)+1), reader: flate.NewReader(bytes.NewReader(delta))}
}

// Continue does some of the work, and returns the state once it is done.
func (u *Unpacker) Continue() (state []byte, done bool, err error) {
	for limit := len(u.state) + unpackBytes; len(u.state) < limit; {
		u.state = slices.Grow(u.state, 1)
		had := len(u.state)
		size, err := u.reader.Read(u.state[had:cap(u.state)])
		u.state = u.state[:had+size]
		subtle.XORBytes(u.state[had:], u.state[had:], u.base[min(had, len(u.base)):])
		switch ended := errors.Is(err, io.EOF); {
		case len(u.state) > MaxSnapshotBytes, err != nil && !ended:
			return nil, false, ErrDamaged
		case ended:
			return u.state, true, nil
		}
	}
	return nil, false, nil
}
