package wire

import (
	"crypto/cipher"
	"encoding/binary"

	"github.com/flynn/noise"
	"golang.org/x/crypto/chacha20poly1305"
)

const (
	headerBytes = 1 + idBytes + 2
	tagBytes    = 16
	// MaxPayloadBytes is the most that an encrypted packet carries.
	MaxPayloadBytes = MaxDatagramBytes - headerBytes - tagBytes
	// windowPackets is how far a packet may be overtaken and still be accepted.
	windowPackets = 1024
)

// Channel encrypts and decrypts the packets of one connection. Each direction has its own key, so a
// packet reflected to its sender does not decrypt. It is not safe for concurrent use.
type Channel struct {
	// PeerKey is the public key that the other side proved.
	PeerKey [keyBytes]byte
	// Binding is the same on both sides and unique to this connection.
	Binding [keyBytes]byte

	// The ciphers are Noise's, with its nonces. Calling them through it would allocate for each packet.
	send, receive cipher.AEAD
	nonce         [chacha20poly1305.NonceSize]byte
	local, remote ID
	sent          uint64
	next          uint64 // one past the highest counter decrypted
	opened        uint64
	seen          [windowPackets / 64]uint64 // by counter modulo the window
}

func newChannel(state *noise.HandshakeState, send, receive *noise.CipherState, local, remote ID) *Channel {
	return &Channel{
		PeerKey: [keyBytes]byte(state.PeerStatic()), Binding: [keyBytes]byte(state.ChannelBinding()),
		send: cipherOf(send), receive: cipherOf(receive), local: local, remote: remote,
	}
}

func cipherOf(state *noise.CipherState) cipher.AEAD {
	key := state.UnsafeKey()
	aead, _ := chacha20poly1305.New(key[:]) // the key has the right size
	return aead
}

func (c *Channel) nonceOf(counter uint64) []byte {
	binary.LittleEndian.PutUint64(c.nonce[4:], counter)
	return c.nonce[:]
}

// Encrypt appends an encrypted packet to out.
func (c *Channel) Encrypt(out []byte, kind Kind, payload []byte) []byte {
	out = append(append(out, byte(kind)), c.remote[:]...)
	out = binary.LittleEndian.AppendUint16(out, uint16(c.sent))
	c.sent++
	return c.send.Seal(out, c.nonceOf(c.sent-1), payload, out[len(out)-headerBytes:])
}

// Decrypt appends a packet's payload to out. Newest reports that no later packet has been decrypted;
// only such a packet may move the connection to its source address.
func (c *Channel) Decrypt(out, datagram []byte) (payload []byte, newest bool, err error) {
	if !KindOf(datagram).IsEncrypted() || !addressedTo(datagram, c.local) {
		return nil, false, ErrForeign
	}
	if len(datagram) < headerBytes+tagBytes || len(datagram) > MaxDatagramBytes {
		return nil, false, ErrDamaged
	}
	// The counter is the one with these low bits that lies nearest to the one expected.
	distance := int64(int16(binary.LittleEndian.Uint16(datagram[1+idBytes:]) - uint16(c.next)))
	counter := c.next + uint64(distance)
	if payload, err = c.receive.Open(out, c.nonceOf(counter), datagram[headerBytes:], datagram[:headerBytes]); err != nil {
		return nil, false, ErrDamaged
	}

	word, bit := &c.seen[counter%windowPackets/64], uint64(1)<<(counter%64)
	if distance < -windowPackets || distance < 0 && *word&bit != 0 {
		return nil, false, ErrReplayed
	}
	for ; c.next <= counter; c.next++ {
		c.seen[c.next%windowPackets/64] &^= 1 << (c.next % 64)
	}
	*word |= bit
	c.opened++
	return payload, distance >= 0, nil
}

// Loss is the share of the other side's packets that have not arrived.
func (c *Channel) Loss() float64 {
	if c.next == 0 {
		return 0
	}
	return 1 - float64(c.opened)/float64(c.next)
}
