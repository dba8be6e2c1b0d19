package netsim

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"sync"
	"syscall"
	"time"
)

const (
	socketQueuePackets = 1024
	usualTTL           = 64
	firstFreePort      = 49152
)

// Network is an internet of UDP sockets in memory that reach each other at once and without loss,
// unless a [Router] is in the way. Put [Shape] on a socket for anything worse. The zero value is
// ready, and safe for concurrent use.
type Network struct {
	mu      sync.Mutex
	public  sockets
	routers map[netip.Addr]*Router
}

// sockets are those of one network: the public one, or a router's LAN.
type sockets map[netip.AddrPort]*socket

// ListenPacket opens a socket at a public address such as "192.0.2.1:7000". Port 0 picks a free
// one. The socket has no deadlines.
func (n *Network) ListenPacket(address string) (net.PacketConn, error) {
	return n.listen(&n.public, nil, address)
}

func (n *Network) listen(among *sockets, router *Router, address string) (net.PacketConn, error) {
	at, err := netip.ParseAddrPort(address)
	if err != nil {
		return nil, fmt.Errorf("netsim: %w", err)
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	if *among == nil {
		*among = sockets{}
	}
	home := *among
	for port := uint16(firstFreePort); at.Port() == 0 && port != 0; port++ {
		if free := netip.AddrPortFrom(at.Addr(), port); home[free] == nil {
			at = free
		}
	}
	if home[at] != nil || at.Port() == 0 {
		return nil, fmt.Errorf("netsim: %s: %w", at, syscall.EADDRINUSE)
	}
	home[at] = &socket{
		network: n, home: home, router: router, at: at,
		queue: make(chan datagram, socketQueuePackets), closed: make(chan struct{}),
	}
	return home[at], nil
}

type datagram struct {
	from    netip.AddrPort
	payload []byte
}

type socket struct {
	network *Network
	home    sockets
	router  *Router // nil for a public socket
	at      netip.AddrPort
	queue   chan datagram
	closed  chan struct{}
}

func (s *socket) ReadFrom(buffer []byte) (int, net.Addr, error) {
	select {
	case <-s.closed:
		return 0, nil, net.ErrClosed
	case received := <-s.queue:
		return copy(buffer, received.payload), net.UDPAddrFromAddrPort(received.from), nil
	}
}

func (s *socket) WriteTo(payload []byte, to net.Addr) (int, error) {
	return len(payload), s.WriteToTTL(payload, to, usualTTL)
}

// WriteToTTL counts a hop for each Router, and one for the internet between them.
func (s *socket) WriteToTTL(payload []byte, to net.Addr, ttl int) error {
	target, err := netip.ParseAddrPort(to.String())
	if err != nil {
		return fmt.Errorf("netsim: %w", err)
	}
	n := s.network
	n.mu.Lock()
	defer n.mu.Unlock()
	if s.home[s.at] != s {
		return net.ErrClosed
	}
	source, receiver := s.at, s.home[target]
	if receiver == nil && s.router != nil {
		source, ttl = s.router.outbound(s.at, target, ttl)
		receiver = n.public[target]
		if ttl <= 1 {
			return nil
		}
	}
	if router := n.routers[target.Addr()]; receiver == nil && router != nil && router != s.router {
		receiver = router.inbound(source, target.Port(), ttl-1)
	}
	if receiver != nil {
		select {
		case receiver.queue <- datagram{from: source, payload: slices.Clone(payload)}:
		default:
		}
	}
	return nil
}

func (s *socket) Close() error {
	s.network.mu.Lock()
	defer s.network.mu.Unlock()
	if s.home[s.at] != s {
		return net.ErrClosed
	}
	delete(s.home, s.at)
	close(s.closed)
	return nil
}

func (s *socket) LocalAddr() net.Addr              { return net.UDPAddrFromAddrPort(s.at) }
func (s *socket) SetDeadline(time.Time) error      { return errors.ErrUnsupported }
func (s *socket) SetReadDeadline(time.Time) error  { return errors.ErrUnsupported }
func (s *socket) SetWriteDeadline(time.Time) error { return errors.ErrUnsupported }
