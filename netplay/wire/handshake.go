package wire

import (
	"bytes"
	"crypto/ecdh"
	"crypto/ed25519"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"slices"

	"github.com/flynn/noise"
)

const (
	magic         = "BSTP"
	versionAt     = 1 + len(magic)
	prologueBytes = versionAt + 1 + idBytes
	keyBytes      = 32
	// CookieBytes is the size of the proof of address that a relay asks for.
	CookieBytes = 16
	// initBytes is more than any answer, so that a forged source address amplifies nothing.
	initBytes   = 112
	rejectBytes = 1 + idBytes + 2
)

// Reason is why a listener rejects an Init.
type Reason byte

// The reasons.
const (
	ReasonVersion Reason = 1
	ReasonBusy    Reason = 2
)

// ErrVersion is Answer's error for an Init of another protocol version.
var ErrVersion = errors.New("wire: another protocol version")

// Identity is a long-term key pair for handshakes, and another for signing inputs.
type Identity struct {
	key    *ecdh.PrivateKey
	signer ed25519.PrivateKey
}

// NewIdentity derives both from a secret, from which keys for other uses can come too.
func NewIdentity(secret [keyBytes]byte) (Identity, error) {
	private, err := hkdf.Key(sha256.New, secret[:], nil, "backstep noise static key", keyBytes)
	if err != nil {
		return Identity{}, err
	}
	seed, err := hkdf.Key(sha256.New, secret[:], nil, "backstep signing key", ed25519.SeedSize)
	if err != nil {
		return Identity{}, err
	}
	key, err := ecdh.X25519().NewPrivateKey(private)
	return Identity{key, ed25519.NewKeyFromSeed(seed)}, err
}

// PublicKey is what the other side sees as Channel.PeerKey.
func (i Identity) PublicKey() [keyBytes]byte { return [keyBytes]byte(i.key.PublicKey().Bytes()) }

// attempt is one side of one handshake. Noise's state does not survive every kind of bad message,
// so each message is tried on a state made afresh, and a damaged one costs nothing but itself.
type attempt struct {
	identity  Identity
	ephemeral [keyBytes]byte
	id        ID
	init      []byte
}

func newAttempt(identity Identity) attempt {
	a := attempt{identity: identity, id: newID()}
	_, _ = rand.Read(a.ephemeral[:]) // never fails
	return a
}

func (a *attempt) state(initiator bool) (*noise.HandshakeState, error) {
	return noise.NewHandshakeState(noise.Config{
		CipherSuite: noise.NewCipherSuite(&x25519{static: a.identity.key}, noise.CipherChaChaPoly, noise.HashBLAKE2s),
		Pattern:     noise.HandshakeXX, Initiator: initiator, Prologue: a.init[:prologueBytes],
		StaticKeypair: dhKey(a.identity.key), Random: bytes.NewReader(a.ephemeral[:]),
	})
}

// Dialer is the side that starts a handshake.
type Dialer struct {
	attempt
	cookie [CookieBytes]byte
}

// NewDialer starts a handshake.
func NewDialer(identity Identity) (*Dialer, error) {
	d := &Dialer{attempt: newAttempt(identity)}
	return d, d.prepare()
}

func (d *Dialer) prepare() (err error) {
	d.init = slices.Concat([]byte{byte(KindInit)}, []byte(magic), []byte{Version}, d.id[:])
	_, d.init, err = d.begin()
	return err
}

func (d *Dialer) begin() (state *noise.HandshakeState, init []byte, err error) {
	if state, err = d.state(true); err == nil {
		padding := make([]byte, initBytes-prologueBytes-keyBytes)
		copy(padding, d.cookie[:])
		init, _, _, err = state.WriteMessage(slices.Clone(d.init[:prologueBytes]), padding)
	}
	return state, init, err
}

// Init is the datagram to send until a Response comes.
func (d *Dialer) Init() []byte { return d.init }

// Complete takes a Response. It returns the channel, and the Finish to send until the listener is
// heard on that channel.
func (d *Dialer) Complete(response []byte) (channel *Channel, finish []byte, err error) {
	if KindOf(response) != KindResponse || !addressedTo(response, d.id) {
		return nil, nil, ErrForeign
	}
	state, _, err := d.begin()
	if err != nil {
		return nil, nil, err
	}
	remote, _, _, err := state.ReadMessage(nil, response[1+idBytes:])
	if err != nil || len(remote) != idBytes {
		return nil, nil, ErrDamaged
	}
	finish, send, receive, err := state.WriteMessage(append([]byte{byte(KindFinish)}, remote...), nil)
	if err != nil {
		return nil, nil, ErrDamaged
	}
	return newChannel(state, send, receive, d.id, ID(remote)), finish, nil
}

// Rejection reads a Reject of this handshake. Nothing authenticates it, so it may explain a failure
// but must not cause one.
func (d *Dialer) Rejection(datagram []byte) (reason Reason, version int, ok bool) {
	if KindOf(datagram) != KindReject || len(datagram) < rejectBytes || !addressedTo(datagram, d.id) {
		return 0, 0, false
	}
	return Reason(datagram[1+idBytes]), int(datagram[2+idBytes]), true
}

// TakeCookie reads a Cookie of this handshake, and reports whether Init has changed.
func (d *Dialer) TakeCookie(datagram []byte) bool {
	if KindOf(datagram) != KindCookie || len(datagram) != 1+idBytes+CookieBytes || !addressedTo(datagram, d.id) {
		return false
	}
	previous := d.cookie
	d.cookie = [CookieBytes]byte(datagram[1+idBytes:])
	return d.cookie != previous && d.prepare() == nil
}

// CookieOf returns the cookie in an Init of this version.
func CookieOf(init []byte) (cookie []byte, err error) {
	switch {
	case !isInit(init):
		return nil, ErrForeign
	case init[versionAt] != Version:
		return nil, ErrVersion
	case len(init) != initBytes:
		return nil, ErrDamaged
	}
	return init[prologueBytes+keyBytes:][:CookieBytes], nil
}

// AskForCookie returns the Cookie for an Init that CookieOf accepted.
func AskForCookie(init, cookie []byte) []byte {
	return slices.Concat([]byte{byte(KindCookie)}, init[versionAt+1:prologueBytes], cookie)
}

func isInit(datagram []byte) bool {
	return KindOf(datagram) == KindInit && len(datagram) >= prologueBytes && string(datagram[1:versionAt]) == magic
}

// Reject returns the Reject for an Init of any version, or nil for anything else.
func Reject(init []byte, reason Reason) []byte {
	if !isInit(init) {
		return nil
	}
	return slices.Concat([]byte{byte(KindReject)}, init[versionAt+1:prologueBytes], []byte{byte(reason), Version})
}

// Answerer is the listener's side of a handshake.
type Answerer struct {
	attempt
	response []byte
	// unused is the state that made the response, which spares the first Finish making another.
	unused *noise.HandshakeState
}

// Answer takes an Init.
func Answer(identity Identity, init []byte) (*Answerer, error) {
	if _, err := CookieOf(init); err != nil {
		return nil, err
	}
	a := &Answerer{attempt: newAttempt(identity)}
	a.init = slices.Clone(init)
	var err error
	if a.unused, a.response, err = a.begin(); err != nil {
		return nil, ErrDamaged
	}
	return a, nil
}

func (a *Answerer) dialerID() ID { return ID(a.init[versionAt+1:]) }

func (a *Answerer) begin() (state *noise.HandshakeState, response []byte, err error) {
	if state, err = a.state(false); err != nil {
		return nil, nil, err
	}
	if _, _, _, err = state.ReadMessage(nil, a.init[prologueBytes:]); err != nil {
		return nil, nil, err
	}
	dialer := a.dialerID()
	response, _, _, err = state.WriteMessage(append([]byte{byte(KindResponse)}, dialer[:]...), a.id[:])
	return state, response, err
}

// ID is what the Finish, and all that follows it, will be addressed to.
func (a *Answerer) ID() ID { return a.id }

// Answers reports whether init is a repeat of the one that this answers.
func (a *Answerer) Answers(init []byte) bool { return bytes.Equal(init, a.init) }

// Response is the datagram to send for the Init and for each repeat of it.
func (a *Answerer) Response() []byte { return a.response }

// Complete takes a Finish.
func (a *Answerer) Complete(finish []byte) (*Channel, error) {
	if KindOf(finish) != KindFinish || !addressedTo(finish, a.id) {
		return nil, ErrForeign
	}
	state := a.unused
	a.unused = nil
	if state == nil {
		var err error
		if state, _, err = a.begin(); err != nil {
			return nil, err
		}
	}
	_, receive, send, err := state.ReadMessage(nil, finish[1+idBytes:])
	if err != nil {
		return nil, ErrDamaged
	}
	return newChannel(state, send, receive, a.id, a.dialerID()), nil
}
