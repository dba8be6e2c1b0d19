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
	firstFreePort      = 49152
)

// Network is a set of UDP sockets in memory that reach each other at once and without loss. Put
// [Shape] on a socket for anything worse. The zero value is ready, and safe for concurrent use.
type Network struct {
	mu      sync.Mutex
	sockets map[netip.AddrPort]*socket
}

// ListenPacket opens a socket at an address such as "192.0.2.1:7000". Port 0 picks a free one. The
// socket has no deadlines.
func (n *Network) ListenPacket(address string) (net.PacketConn, error) {
	at, err := netip.ParseAddrPort(address)
	if err != nil {
		return nil, fmt.Errorf("netsim: %w", err)
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	for port := uint16(firstFreePort); at.Port() == 0 && port != 0; port++ {
		if free := netip.AddrPortFrom(at.Addr(), port); n.sockets[free] == nil {
			at = free
		}
	}
	if n.sockets[at] != nil || at.Port() == 0 {
		return nil, fmt.Errorf("netsim: %s: %w", at, syscall.EADDRINUSE)
	}
	if n.sockets == nil {
		n.sockets = map[netip.AddrPort]*socket{}
	}
	opened := &socket{network: n, at: at, queue: make(chan datagram, socketQueuePackets), closed: make(chan struct{})}
	n.sockets[at] = opened
	return opened, nil
}

type datagram struct {
	from    netip.AddrPort
	payload []byte
}

type socket struct {
	network *Network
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
	target, err := netip.ParseAddrPort(to.String())
	if err != nil {
		return 0, fmt.Errorf("netsim: %w", err)
	}
	s.network.mu.Lock()
	defer s.network.mu.Unlock()
	if s.network.sockets[s.at] != s {
		return 0, net.ErrClosed
	}
	if receiver := s.network.sockets[target]; receiver != nil {
		select {
		case receiver.queue <- datagram{from: s.at, payload: slices.Clone(payload)}:
		default:
		}
	}
	return len(payload), nil
}

func (s *socket) Close() error {
	s.network.mu.Lock()
	defer s.network.mu.Unlock()
	if s.network.sockets[s.at] != s {
		return net.ErrClosed
	}
	delete(s.network.sockets, s.at)
	close(s.closed)
	return nil
}

func (s *socket) LocalAddr() net.Addr              { return net.UDPAddrFromAddrPort(s.at) }
func (s *socket) SetDeadline(time.Time) error      { return errors.ErrUnsupported }
func (s *socket) SetReadDeadline(time.Time) error  { return errors.ErrUnsupported }
func (s *socket) SetWriteDeadline(time.Time) error { return errors.ErrUnsupported }
