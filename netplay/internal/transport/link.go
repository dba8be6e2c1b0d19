// Package transport makes an encrypted connection out of datagrams. A player has one to the
// opponent and one to the relay, and both are made alike.
//
// A [Dialer] and a [Listener] are the two sides of the handshake. A [Link] is the connection itself:
// the encrypted channel, the reliable stream of messages inside it, the timeout and the counters. What
// the packets mean is up to the link's [Protocol], which packages peer and relayclient implement.
//
// Concurrency: Link, Dialer and Listener are state machines with no goroutine, lock or socket. Time is
// given to them, except that the stream's retransmissions read the clock (see wire.Stream). A [Loop]
// runs them: it owns the one lock over a link and its protocol, and the goroutines that feed them.
package transport

import (
	"fmt"
	"math"
	"net"
	"time"

	"github.com/backstep/backstep/netplay/internal/neterr"
	"github.com/backstep/backstep/netplay/wire"
)

// Never is the time of a tick that is not needed.
const Never time.Duration = math.MaxInt64

// Protocol is what runs on a Link.
type Protocol interface {
	// Receive takes any datagram, and returns why it dropped it, if it did.
	Receive(datagram []byte, from net.Addr) error
	// Handle takes a message from the stream. An error ends the connection.
	Handle(message wire.Message) error
	// Route picks where an encrypted datagram goes, and passes it to Link.Write.
	Route(datagram []byte)
	// Tick does what is due, and returns when to come again.
	Tick() (next time.Duration)
}

// Config is our end of a connection.
type Config struct {
	Identity wire.Identity
	// Hello is the first message after each handshake.
	Hello *wire.Hello
	// Password, unless nil, is proved in each Hello.
	Password wire.PasswordKey
	// Timeout is how long the other end may be silent.
	Timeout time.Duration
}

// Link is one connection. It has no channel until Establish, which a later handshake may call again,
// and it ends for good with Fail.
type Link struct {
	config   Config
	peerName string // "the opponent" or "the relay"
	protocol Protocol
	send     func(datagram []byte, to net.Addr) error

	now     time.Duration
	err     error
	channel *wire.Channel
	stream  *wire.Stream
	heard   bool // an authentic packet has come on this channel
	heardAt time.Duration
	stats   Stats

	encrypted, decrypted []byte // buffers that are used again

	// Requests to the Loop, which clears them.
	wantsTick, changed bool
}

// NewLink returns a link that calls send for each datagram. Its errors call the other end peerName.
func NewLink(config Config, peerName string, protocol Protocol, send func(datagram []byte, to net.Addr) error) *Link {
	return &Link{config: config, peerName: peerName, protocol: protocol, send: send, decrypted: make([]byte, 0, wire.MaxDatagramBytes)}
}

// SetTime gives the time for the calls that follow.
func (l *Link) SetTime(now time.Duration) { l.now = now }

// Now is the time last set.
func (l *Link) Now() time.Duration { return l.now }

// Establish starts a stream on the channel that a handshake has made, and says hello.
func (l *Link) Establish(channel *wire.Channel) {
	l.channel, l.heard, l.heardAt = channel, false, l.now
	l.stream = wire.NewStream(wire.MaxMessageBytes, func(payload []byte) { l.Send(wire.KindStream, payload) })
	l.stream.DelayAcks()
	hello := *l.config.Hello
	hello.Password = l.config.Password.Proof(channel.Binding)
	l.Post(wire.Message{Hello: &hello})
}

// Established reports whether a handshake has ended.
func (l *Link) Established() bool { return l.channel != nil }

// HeardAt is when the last authentic packet came, or else when the handshake ended.
func (l *Link) HeardAt() time.Duration { return l.heardAt }

// Deliver counts a datagram, and gives it to the protocol.
func (l *Link) Deliver(datagram []byte, from net.Addr) {
	l.stats.PacketsReceived++
	l.stats.BytesReceived += int64(len(datagram))
	l.CountDrop(l.protocol.Receive(datagram, from))
}

// Decrypt returns a datagram's payload, which is valid until the next call. See wire.Channel for newest.
func (l *Link) Decrypt(datagram []byte) (payload []byte, newest bool, err error) {
	if l.channel == nil {
		return nil, false, wire.ErrForeign
	}
	payload, newest, err = l.channel.Decrypt(l.decrypted, datagram)
	if err == nil {
		l.heard, l.heardAt = true, l.now
	}
	return payload, newest, err
}

// ReceiveStream takes the payload of a stream packet, and gives the protocol each message that it completes.
func (l *Link) ReceiveStream(payload []byte) error {
	l.Notify()
	wasBusy := l.stream.Busy()
	err := l.stream.Receive(payload, func(data []byte) {
		message, err := wire.ParseMessage(data)
		if err == nil && l.err == nil {
			err = l.protocol.Handle(message)
		}
		l.failIfBroken(err)
	})
	l.failIfBroken(err)
	if !wasBusy && l.stream.Busy() {
		l.Wake()
	}
	return err
}

func (l *Link) failIfBroken(err error) {
	if err != nil {
		l.Fail(fmt.Errorf("%w: %s broke the protocol: %w", neterr.ErrDisconnected, l.peerName, err))
	}
}

// Post sends a message reliably. A failure ends the connection, which is where callers see it.
func (l *Link) Post(message wire.Message) {
	if l.err != nil || l.stream == nil {
		return
	}
	data, err := message.Encode()
	if err == nil {
		err = l.stream.Send(data)
	}
	if err != nil {
		l.Fail(fmt.Errorf("%w: %w", neterr.ErrDisconnected, err))
	}
	l.Wake()
}

// Delivered reports whether every message that was posted on this channel has been acknowledged.
func (l *Link) Delivered() bool { return l.stream == nil || !l.stream.Busy() }

// Send encrypts one packet and has the protocol route it. Before the handshake it does nothing.
func (l *Link) Send(kind wire.Kind, payload []byte) {
	if l.channel != nil {
		l.protocol.Route(l.Encrypt(kind, payload))
	}
}

// Encrypt returns a datagram that is valid until the next call. The link must be Established.
func (l *Link) Encrypt(kind wire.Kind, payload []byte) []byte {
	l.encrypted = l.channel.Encrypt(l.encrypted[:0], kind, payload)
	return l.encrypted
}

// Write sends a datagram as it is. A failure counts as a lost packet, since a network that is down
// may come back before the timeout.
func (l *Link) Write(datagram []byte, to net.Addr) {
	if len(datagram) > 0 && l.send(datagram, to) == nil {
		l.stats.PacketsSent++
		l.stats.BytesSent += int64(len(datagram))
	}
}

// Tick does what is due in the link and its protocol, and returns when to come again.
func (l *Link) Tick() (next time.Duration) {
	if l.channel != nil && l.now-l.heardAt >= l.config.Timeout {
		l.Fail(fmt.Errorf("%w: nothing has come from %s for %v", neterr.ErrDisconnected, l.peerName, l.config.Timeout))
	}
	if l.err != nil {
		return Never
	}
	next = l.protocol.Tick()
	if l.channel == nil {
		return next
	}
	if l.stream.Busy() {
		l.stream.Tick()
		next = min(next, l.now+wire.StreamTick)
	}
	return min(next, l.heardAt+l.config.Timeout)
}

// Wake asks for a Tick at once.
func (l *Link) Wake() { l.wantsTick = true }

// Notify has every Loop.Await look again. Messages and failures do so by themselves.
func (l *Link) Notify() { l.changed = true }

// Fail ends the connection. Only the first error counts.
func (l *Link) Fail(err error) {
	if l.err == nil {
		l.err = err
		l.Notify()
	}
}

// Err is why the connection has ended, or nil while it lives.
func (l *Link) Err() error { return l.err }
