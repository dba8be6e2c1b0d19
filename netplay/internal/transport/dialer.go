package transport

import (
	"fmt"
	"net"
	"time"

	"github.com/backstep/backstep/netplay/internal/carrier"
	"github.com/backstep/backstep/netplay/internal/neterr"
	"github.com/backstep/backstep/netplay/wire"
)

const handshakeRetry = 250 * time.Millisecond

// DialConfig says whom to dial.
type DialConfig struct {
	// Name is the other end's, for errors.
	Name string
	// Targets all get the Init. The first to answer is the other end.
	Targets []net.Addr
	// After Timeout without an answer, the link fails with NoAnswer.
	Timeout  time.Duration
	NoAnswer error
	// Key, unless zero, is the public key that the other end must have. Another one fails the link, or
	// with IgnoreWrongKey counts as no answer, for when the right one may yet come.
	Key            [32]byte
	IgnoreWrongKey bool
}

// dialPhase is what a Dialer repeats:
//
//	sendingInit --a Response--> sendingFinish --an encrypted packet--> sendingNothing
//
// Stop goes to sendingNothing from either.
type dialPhase int

const (
	sendingInit dialPhase = iota
	sendingFinish
	sendingNothing
)

// Dialer is the side that starts a handshake.
type Dialer struct {
	link      *Link
	config    DialConfig
	handshake *wire.Dialer
	phase     dialPhase
	finish    []byte // nil until a Response has come
	remote    net.Addr
	retryAt   time.Duration
	giveUpAt  time.Duration
}

// NewDialer starts a handshake at the next Tick.
func NewDialer(link *Link, config DialConfig) *Dialer {
	handshake, err := wire.NewDialer(link.config.Identity)
	if err != nil {
		link.Fail(err)
	}
	return &Dialer{link: link, config: config, handshake: handshake, giveUpAt: link.now + config.Timeout}
}

// Receive takes a handshake datagram. It returns a channel, once, for the one that ends the handshake.
func (d *Dialer) Receive(datagram []byte, from net.Addr) (*wire.Channel, error) {
	from = carrier.AnySource(from)
	if reason, version, ok := d.handshake.Rejection(datagram); ok {
		d.noteRejection(reason, version)
		return nil, nil
	}
	if d.finish == nil && d.handshake.TakeCookie(datagram) {
		d.link.Write(d.handshake.Init(), from)
		d.retryAt = d.link.now + handshakeRetry
		return nil, nil
	}
	channel, finish, err := d.handshake.Complete(datagram)
	if err != nil {
		return nil, err
	}
	if d.finish != nil {
		return nil, wire.ErrReplayed
	}
	// Finish gives away who we are, so a wrong key gets none.
	if want := d.config.Key; want != ([32]byte{}) && channel.PeerKey != want {
		if !d.config.IgnoreWrongKey {
			d.link.Fail(fmt.Errorf("%w: %s has the key %x, not the expected %x", neterr.ErrKeyChanged, d.config.Name, channel.PeerKey[:8], want[:8]))
		}
		return nil, wire.ErrDamaged
	}
	if d.phase == sendingInit {
		d.phase = sendingFinish
	}
	d.finish, d.remote = finish, from
	d.link.Write(finish, from)
	d.retryAt = d.link.now + handshakeRetry
	return channel, nil
}

// noteRejection only changes the error to give up with, since anyone can forge a Reject.
func (d *Dialer) noteRejection(reason wire.Reason, version int) {
	switch {
	case reason == wire.ReasonBusy:
		d.Explain(fmt.Errorf("%w: %s already has an opponent", neterr.ErrRefused, d.config.Name))
	case reason == wire.ReasonVersion && version != wire.Version:
		d.Explain(fmt.Errorf("%w: the protocol version differs (yours is %d, %s's %d); the older side must update",
			neterr.ErrRefused, wire.Version, d.link.peerName, version))
	}
}

// Tick repeats what has not been answered, and returns when to come again.
func (d *Dialer) Tick() (next time.Duration) {
	if d.phase == sendingFinish && d.link.heard {
		d.phase = sendingNothing
	}
	switch now := d.link.now; {
	case d.phase == sendingNothing:
		return Never
	case now < d.retryAt:
		return d.retryAt
	case d.phase == sendingFinish:
		d.link.Write(d.finish, d.remote)
	case now < d.giveUpAt:
		for _, target := range d.config.Targets {
			d.link.Write(d.handshake.Init(), target)
		}
	default:
		d.link.Fail(d.config.NoAnswer)
	}
	d.retryAt = d.link.now + handshakeRetry
	return d.retryAt
}

// SetTargets changes where the Init goes.
func (d *Dialer) SetTargets(targets []net.Addr) { d.config.Targets = targets }

// Explain replaces the error that the link fails with if nothing answers.
func (d *Dialer) Explain(noAnswer error) { d.config.NoAnswer = noAnswer }

// RetryNow has the next Tick send without waiting.
func (d *Dialer) RetryNow() { d.retryAt = 0 }

// Stop ends the repeats and the timeout.
func (d *Dialer) Stop() { d.phase = sendingNothing }
