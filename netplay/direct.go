package netplay

import (
	"context"
	"errors"
	"fmt"
	"net"
	"sync/atomic"

	"github.com/backstep/backstep/netplay/internal/carrier"
	"github.com/backstep/backstep/netplay/internal/peer"
	"github.com/backstep/backstep/netplay/internal/transport"
	"github.com/backstep/backstep/rollback"
)

// The players of a direct match.
const (
	listeningPlayer rollback.Player = 0
	dialingPlayer   rollback.Player = 1
)

// CheckAddress reports why an address could be neither listened on nor dialled. It looks no name up.
func CheckAddress(address string) error { return carrier.CheckAddress(address) }

// Dial connects to a [Listener] at a host and port, as side 2. The host is a name, an IPv4 address
// or an IPv6 address in brackets. It keeps trying for 5 s.
func Dial(ctx context.Context, address string, options Options) (*Conn, error) {
	local, err := newEndpoint(options)
	if err != nil {
		return nil, err
	}
	udp, targets, err := carrier.DialUDP(ctx, address, local.options.ListenPacket)
	if err != nil {
		return nil, err
	}
	noAnswer := fmt.Errorf("%w from %s in %v: check the address, that the opponent is listening, and that their router and firewall let that UDP port in",
		ErrNoAnswer, address, carrier.DialTimeout)
	dial := &transport.DialConfig{Name: address, Targets: targets, Timeout: carrier.DialTimeout, NoAnswer: noAnswer}
	return startConn(local, peer.Config{Player: dialingPlayer, Dial: dial}, transport.NewClock(0), udp).awaitHello(ctx)
}

// Listener waits for one opponent.
type Listener struct {
	conn      *Conn
	udp       *carrier.UDP
	accepting atomic.Bool // Accept has been called
	released  atomic.Bool // the port has been handed over, or closed
}

// Listen opens a UDP port, such as ":7000" for every address of this machine, IPv4 and IPv6.
func Listen(address string, options Options) (*Listener, error) {
	if err := CheckAddress(address); err != nil {
		return nil, err
	}
	local, err := newEndpoint(options)
	if err != nil {
		return nil, err
	}
	udp, err := carrier.ListenUDP(address, local.options.ListenPacket)
	if err != nil {
		return nil, err
	}
	return &Listener{conn: startConn(local, peer.Config{Player: listeningPlayer}, transport.NewClock(0), udp), udp: udp}, nil
}

// Host is Listen and Accept in one, the counterpart of [Dial].
func Host(ctx context.Context, address string, options Options) (*Conn, error) {
	listener, err := Listen(address, options)
	if err != nil {
		return nil, err
	}
	return listener.Accept(ctx)
}

// Addr is the address listened on.
func (l *Listener) Addr() net.Addr { return l.udp.LocalAddr() }

// Accept waits for the first player to dial, and connects as side 1. It can be called once: the
// connection takes the port over, and later callers are told that it is busy. On an error the port
// is closed.
func (l *Listener) Accept(ctx context.Context) (*Conn, error) {
	if l.accepting.Swap(true) {
		return nil, errors.New("netplay: a Listener accepts one opponent")
	}
	conn, err := l.conn.awaitHello(ctx)
	if err == nil && l.released.Swap(true) {
		return nil, fmt.Errorf("netplay: %w", net.ErrClosed)
	}
	return conn, err
}

// Close frees the port and ends a waiting Accept. Once Accept has succeeded it does nothing.
func (l *Listener) Close() error {
	if l.released.Swap(true) {
		return nil
	}
	return l.conn.Close()
}
