package wire

import (
	"crypto/ecdh"
	"crypto/subtle"
	"io"

	"github.com/flynn/noise"
)

// x25519 is noise.DH25519 for one handshake. It keeps its two keys parsed, because parsing a key works out its
// public half, which would double the cost of a handshake.
type x25519 struct{ static, ephemeral *ecdh.PrivateKey }

func dhKey(key *ecdh.PrivateKey) noise.DHKey {
	return noise.DHKey{Private: key.Bytes(), Public: key.PublicKey().Bytes()}
}

func (x *x25519) GenerateKeypair(random io.Reader) (noise.DHKey, error) {
	private := make([]byte, keyBytes)
	_, err := io.ReadFull(random, private)
	if err == nil {
		x.ephemeral, err = ecdh.X25519().NewPrivateKey(private)
	}
	if err != nil {
		return noise.DHKey{}, err
	}
	return dhKey(x.ephemeral), nil
}

func (x *x25519) DH(private, public []byte) ([]byte, error) {
	ours := x.ephemeral
	if subtle.ConstantTimeCompare(private, x.static.Bytes()) == 1 {
		ours = x.static
	}
	theirs, err := ecdh.X25519().NewPublicKey(public)
	if err != nil {
		return nil, err
	}
	return ours.ECDH(theirs)
}

func (*x25519) DHLen() int     { return keyBytes }
func (*x25519) DHName() string { return noise.DH25519.DHName() }
