// Package wire is the protocol under netplay: the handshake, the secure channel, the reliable
// stream inside it, and the control messages. It has no socket or goroutine.
//
// It is exported for the relay's sake. Its bytes are promised to later releases; its Go names are
// not. docs/protocol.md describes how the parts are used.
//
// The first byte of a datagram is its kind. Numbers are little-endian, and a connection id is
// three random bytes chosen by the side that will receive it.
//
//	Init      0x01 | "BSTP" | version | dialer's id | Noise e | cookie, if any | zeros to 112 bytes
//	Response  0x02 | dialer's id | Noise e, ee, s, es, with the listener's id as payload
//	Finish    0x03 | listener's id | Noise s, se
//	Reject    0x04 | dialer's id | reason | listener's version
//	Cookie    0x05 | dialer's id | 16 bytes for the next Init
//	encrypted 0x80 and up | receiver's id | low 16 bits of a counter | ciphertext | 16-byte tag
//
// The handshake is Noise_XX_25519_ChaChaPoly_BLAKE2s, with Init's first nine bytes as prologue. An
// encrypted packet's nonce is its whole counter, and its six header bytes are the associated data.
package wire

import (
	"crypto/rand"
	"errors"
)

// Version is the protocol's version.
const Version = 1

// MaxDatagramBytes fits any path that can carry IPv6.
const MaxDatagramBytes = 1200

// Kind is a datagram's first byte.
type Kind byte

// The kinds of datagram.
const (
	KindInit     Kind = 0x01
	KindResponse Kind = 0x02
	KindFinish   Kind = 0x03
	KindReject   Kind = 0x04
	KindCookie   Kind = 0x05

	KindPing   Kind = 0x80
	KindPong   Kind = 0x81
	KindStream Kind = 0x82
	// A Probe is answered by an echo of itself, on the path that it came by.
	KindProbe Kind = 0x83
	KindEcho  Kind = 0x84
	// KindForward wraps a datagram that a relay carries to or from the opponent.
	KindForward Kind = 0x85
	// A relay's challenge is answered by a proof with the same payload.
	KindChallenge Kind = 0x86
	KindProof     Kind = 0x87
	KindSignature Kind = 0x88
	// KindLive carries a side's newest inputs to or from a relay, after a Ruling.
	KindLive Kind = 0x89
	// KindGroup carries a GroupInputs to a relay, and a GroupFrames from one.
	KindGroup Kind = 0x8A
	// kindInputs and the 63 kinds after it carry rollback packets.
	kindInputs Kind = 0xC0
)

// KindOf returns a datagram's kind, or 0 for an empty one.
func KindOf(datagram []byte) Kind {
	if len(datagram) == 0 {
		return 0
	}
	return Kind(datagram[0])
}

// InputsKind is the kind of a match's rollback packets. It changes with each match on a connection,
// so that stragglers from the last one are told apart at no cost in bytes.
func InputsKind(match int) Kind { return kindInputs | Kind(match)&^kindInputs }

// IsInputs reports whether the kind carries the rollback packets of some match.
func (k Kind) IsInputs() bool { return k >= kindInputs }

// IsHandshake reports whether the kind belongs to the handshake.
func (k Kind) IsHandshake() bool { return k >= KindInit && k <= KindCookie }

// IsEncrypted reports whether the kind belongs in a Channel.
func (k Kind) IsEncrypted() bool { return k >= KindPing }

// Why a datagram is dropped.
var (
	ErrForeign  = errors.New("wire: datagram is not for this connection")
	ErrDamaged  = errors.New("wire: datagram is damaged or forged")
	ErrReplayed = errors.New("wire: datagram is a repeat or too old")
)

const idBytes = 3

// ID lets a connection outlive a change of address. It is no secret and proves nothing.
type ID [idBytes]byte

// Addressee is the id on any datagram but an Init.
func Addressee(datagram []byte) (id ID, ok bool) {
	if len(datagram) <= idBytes {
		return id, false
	}
	return ID(datagram[1:]), true
}

func newID() (id ID) {
	_, _ = rand.Read(id[:]) // never fails
	return id
}

func addressedTo(datagram []byte, id ID) bool {
	addressee, ok := Addressee(datagram)
	return ok && addressee == id
}
