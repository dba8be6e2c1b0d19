// Package udp moves a relay's datagrams, in batches where the system can. System calls and waking up
// are most of what a relay costs.
package udp

import (
	"errors"
	"net"
	"net/netip"
	"sync/atomic"

	"github.com/backstep/backstep/netplay/wire"
)

// bufferBytes lets a datagram that is too long be seen to be.
const bufferBytes = wire.MaxDatagramBytes + 1

// Datagram is one that was received.
type Datagram struct {
	Data []byte
	From netip.AddrPort
}

// Socket loses what it cannot send, as the network might. Serve and Close may run beside the other
// methods, which need a lock of the caller's.
type Socket interface {
	// Serve passes on what arrives, until Close. A batch is valid until take returns.
	Serve(take func(batch []Datagram))
	// Send does not keep the datagram.
	Send(datagram []byte, to netip.AddrPort)
	// Hold lets what is sent wait for Flush.
	Hold()
	Flush()
	// Close frees the port by the time that Serve has returned.
	Close() error
}

// New takes over a socket, which the caller must no longer use.
func New(conn net.PacketConn) Socket {
	if system, ok := conn.(*net.UDPConn); ok {
		if socket := newBatched(system); socket != nil {
			return socket
		}
	}
	return &single{conn: conn}
}

// single moves one datagram at a time.
type single struct {
	conn   net.PacketConn
	closed atomic.Bool
}

func (s *single) Close() error {
	s.closed.Store(true)
	return s.conn.Close()
}

func (*single) Hold()  {}
func (*single) Flush() {}

func (s *single) Send(datagram []byte, to netip.AddrPort) {
	if system, ok := s.conn.(*net.UDPConn); ok {
		_, _ = system.WriteToUDPAddrPort(datagram, to) // allocates nothing
	} else {
		_, _ = s.conn.WriteTo(datagram, net.UDPAddrFromAddrPort(to))
	}
}

func (s *single) Serve(take func([]Datagram)) {
	buffer, batch := make([]byte, bufferBytes), make([]Datagram, 1)
	for {
		// Other errors are about one datagram: some systems report a long one or an ICMP message so.
		if size, from, err := s.read(buffer); err == nil {
			batch[0] = Datagram{buffer[:size], from}
			take(batch)
		} else if errors.Is(err, net.ErrClosed) || s.closed.Load() {
			return
		}
	}
}

func (s *single) read(buffer []byte) (size int, from netip.AddrPort, err error) {
	if system, ok := s.conn.(*net.UDPConn); ok {
		size, from, err = system.ReadFromUDPAddrPort(buffer)
		return size, netip.AddrPortFrom(from.Addr().Unmap(), from.Port()), err
	}
	size, address, err := s.conn.ReadFrom(buffer)
	if err == nil {
		from, err = netip.ParseAddrPort(address.String())
	}
	return size, from, err
}
