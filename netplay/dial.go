package netplay

import (
	"context"
	"fmt"
	"net"
	"net/netip"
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
	lookup, cancel := context.WithTimeout(ctx, dialTime)
	defer cancel()
	d := &dialing{conn: c, address: address, nextAt: c.now()}
	if d.targets, err = resolve(lookup, address); err != nil {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		return nil, err
	}
	if d.handshake, err = wire.NewDialer(c.identity); err != nil {
		return nil, err
	}
	socket, err := c.options.ListenPacket(localFor(d.targets))
	if err != nil {
		return nil, fmt.Errorf("cannot open a socket to reach %s: %w", address, err)
	}
	d.giveUpAt = c.now() + dialTime
	c.start(socket, d)
	return c.greeted(ctx)
}

// dialing is the dialer's side of the handshake.
type dialing struct {
	conn      *Conn
	address   string
	targets   []netip.AddrPort
	handshake *wire.Dialer
	finish    []byte
	nextAt    time.Duration
	giveUpAt  time.Duration
	rejection error
}

func (d *dialing) receive(datagram []byte, from net.Addr) error {
	if reason, version, ok := d.handshake.Rejection(datagram); ok {
		if reason == wire.ReasonBusy {
			d.rejection = fmt.Errorf("%w: %s already has an opponent", ErrRefused, d.address)
		} else if reason == wire.ReasonVersion && version != wire.Version {
			d.rejection = fmt.Errorf("%w: the protocol version differs (yours is %d, the opponent's %d); the older side must update", ErrRefused, wire.Version, version)
		}
		return nil
	}
	channel, finish, err := d.handshake.Complete(datagram)
	if err != nil {
		return err
	}
	if d.finish != nil {
		return wire.ErrReplayed
	}
	d.finish, d.nextAt = finish, d.conn.now()+handshakeRetry
	d.conn.write(finish, from)
	d.conn.establish(channel, from)
	return nil
}

func (d *dialing) tick(now time.Duration) (next time.Duration) {
	c := d.conn
	switch {
	case c.heard:
		return never
	case now < d.nextAt:
		return d.nextAt
	case d.finish != nil:
		c.write(d.finish, c.remote)
	case now < d.giveUpAt:
		for _, target := range d.targets {
			c.write(d.handshake.Init(), net.UDPAddrFromAddrPort(target))
		}
	case d.rejection != nil:
		c.fail(d.rejection)
	default:
		c.fail(fmt.Errorf("%w from %s in %v: check the address, that the opponent is listening, and that their router and firewall let that UDP port in",
			ErrNoAnswer, d.address, dialTime))
	}
	d.nextAt = now + handshakeRetry
	return d.nextAt
}
