package wire

import (
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/binary"
	"hash"
	"slices"

	"github.com/backstep/backstep/rollback"
)

// Digester hashes a side's inputs, 8 bytes each, with SHA-256. The zero value is ready.
type Digester struct {
	hash   hash.Hash
	frames int
}

// Digest returns the hash of the inputs, which start at frame 0. It goes on from the last call if
// there are no fewer of them, so they must not have changed.
func (d *Digester) Digest(inputs []rollback.Input) []byte {
	if d.hash == nil || len(inputs) < d.frames {
		d.hash, d.frames = sha256.New(), 0
	}
	d.add(inputs[d.frames:])
	return d.hash.Sum(nil)
}

func (d *Digester) add(more []rollback.Input) {
	var word [8]byte
	for _, input := range more {
		binary.LittleEndian.PutUint64(word[:], uint64(input))
		d.hash.Write(word[:])
	}
	d.frames += len(more)
}

// With returns a digester that has had more inputs, and leaves this one as it is.
func (d Digester) With(more []rollback.Input) Digester {
	if d.hash == nil {
		d.hash = sha256.New()
	} else {
		d.hash, _ = d.hash.(hash.Cloner).Clone() // SHA-256 always can
	}
	d.add(more)
	return d
}

// Sum returns the hash of the inputs so far.
func (d Digester) Sum() []byte { return d.With(nil).hash.Sum(nil) }

// SignedInputs is a player's signature on all their inputs up to a frame. Between the players it is the
// payload of KindSignature: Frames in 4 bytes, then Signature. The receiver works out the digests.
type SignedInputs struct {
	Frames int32  `json:"frames"`
	Digest []byte `json:"digest"`
	// Seen is the digest of the opponent's first SeenFrames inputs, as the signer played with them. It is
	// set only in a match with Began.SignSeen.
	Seen      []byte `json:"seen,omitempty"`
	Signature []byte `json:"signature"`
}

// SeenFrames is how many inputs Seen covers. It trails Frames by more than any delay and window, so that
// the signer has all of them.
func (s *SignedInputs) SeenFrames() int32 { return max(s.Frames-SumFrames, 0) }

func (s *SignedInputs) statement(matchID string, side int) []byte {
	label := "backstep seal "
	if len(s.Seen) > 0 {
		label = "backstep seen "
	}
	text := append([]byte(label+matchID), byte(side))
	return slices.Concat(binary.LittleEndian.AppendUint32(text, uint32(s.Frames)), s.Digest, s.Seen)
}

// SigningKey is the public key that the identity's signatures are checked with.
func (i Identity) SigningKey() []byte { return i.signer[ed25519.SeedSize:] }

// Sign fills in the signature, as side 1 or 2.
func (s *SignedInputs) Sign(identity Identity, matchID string, side int) {
	s.Signature = ed25519.Sign(identity.signer, s.statement(matchID, side))
}

// Verify reports whether the holder of the key signed these inputs as that side of that match.
func (s *SignedInputs) Verify(key []byte, matchID string, side int) bool {
	// A digest of another length would let bytes move between Digest and Seen under the same signature.
	return len(key) == ed25519.PublicKeySize && len(s.Digest) == sha256.Size && ed25519.Verify(key, s.statement(matchID, side), s.Signature)
}

// Append encodes the signature as a payload.
func (s *SignedInputs) Append(out []byte) []byte {
	return append(binary.LittleEndian.AppendUint32(out, uint32(s.Frames)), s.Signature...)
}

// ParseSignedInputs decodes a payload.
func ParseSignedInputs(payload []byte) (SignedInputs, error) {
	if len(payload) < 4+ed25519.SignatureSize {
		return SignedInputs{}, ErrDamaged
	}
	signature := [ed25519.SignatureSize]byte(payload[4:])
	return SignedInputs{Frames: int32(binary.LittleEndian.Uint32(payload)), Signature: signature[:]}, nil
}
