package netplay

import (
	"context"
	"fmt"
	"net"
	"time"

	"github.com/backstep/backstep/netplay/wire"
)

const (
	dialTime       = 5 * time.Second
	handshakeRetry = 250 * time.Millisecond
)

// Dial connects to a [Listener] at a host and port, as side 2. The host is a name, an IPv4 address
// or an IPv6 address in brackets. It keeps trying for 5 s.
func Dial(ctx context.Context, address string, options Options) (*Conn, error) {
	c, err := newConn(2, options)
	if err != nil {
		return nil, err
	}
	socket, targets, err := socketTo(ctx, address, c.options)
	if err != nil {
		return nil, err
	}
	c.dialing = newDialing(&c.endpoint, targets, dialTime, c.connected)
	c.dialing.name = address
	c.dialing.silence = fmt.Errorf("%w from %s in %v: check the address, that the opponent is listening, and that their router and firewall let that UDP port in",
		ErrNoAnswer, address, dialTime)
	c.start(socket)
	return c.greeted(ctx)
}

// dialing is the dialer's side of the handshake.
type dialing struct {
	end       *endpoint
	targets   []net.Addr
	connected func(*wire.Channel, net.Addr) error
	name      string   // of the other end, for errors
	wantKey   [32]byte // if not zero
	silence   error    // what to fail with if nothing answers
	// skipsImpostors makes a wrong key count as no answer, where another may yet come.
	skipsImpostors bool

	handshake *wire.Dialer
	finish    []byte
	finishTo  net.Addr
	nextAt    time.Duration
	giveUpAt  time.Duration
	done      bool
}

func newDialing(end *endpoint, targets []net.Addr, patience time.Duration, connected func(*wire.Channel, net.Addr) error) *dialing {
	d := &dialing{end: end, targets: targets, connected: connected, giveUpAt: end.now() + patience}
	var err error
	if d.handshake, err = wire.NewDialer(end.identity); err != nil {
		end.err = err
	}
	return d
}

func (d *dialing) receive(datagram []byte, from net.Addr) error {
	if reason, version, ok := d.handshake.Rejection(datagram); ok {
		if reason == wire.ReasonBusy {
			d.silence = fmt.Errorf("%w: %s already has an opponent", ErrRefused, d.name)
		} else if reason == wire.ReasonVersion && version != wire.Version {
			d.silence = fmt.Errorf("%w: the protocol version differs (yours is %d, %s's %d); the older side must update",
				ErrRefused, wire.Version, d.end.far, version)
		}
		return nil
	}
	if d.finish == nil && d.handshake.TakeCookie(datagram) {
		d.end.write(d.handshake.Init(), from)
		d.nextAt = d.end.now() + handshakeRetry
		return nil
	}
	channel, finish, err := d.handshake.Complete(datagram)
	if err != nil {
		return err
	}
	if d.finish != nil {
		return wire.ErrReplayed
	}
	// Finish gives away who we are, so a wrong key gets none.
	if d.wantKey != ([32]byte{}) && channel.PeerKey != d.wantKey {
		if !d.skipsImpostors {
			d.end.fail(fmt.Errorf("%w: %s has the key %x, not the expected %x", ErrKeyChanged, d.name, channel.PeerKey[:8], d.wantKey[:8]))
		}
		return wire.ErrDamaged
	}
	d.finish, d.finishTo, d.nextAt = finish, from, d.end.now()+handshakeRetry
	d.end.write(finish, from)
	return d.connected(channel, from)
}

func (d *dialing) tick(now time.Duration) (next time.Duration) {
	switch {
	case d.done || d.finish != nil && d.end.heard:
		d.done = true // for good, even if a later handshake starts the channel anew
		return never
	case now < d.nextAt:
		return d.nextAt
	case d.finish != nil:
		d.end.write(d.finish, d.finishTo)
	case now < d.giveUpAt:
		for _, target := range d.targets {
			d.end.write(d.handshake.Init(), target)
		}
	default:
		d.end.fail(d.silence)
	}
	d.nextAt = now + handshakeRetry
	return d.nextAt
}
