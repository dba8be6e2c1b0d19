package carrier

import (
	"errors"
	"net"
	"net/netip"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

const (
	// bufferBytes is more than our longest datagram, so that a longer one can be told from it, and holds a browser's
	// packet with the headers of DTLS and SCTP.
	bufferBytes = 1500
	// maxReaders is about where the kernel's lock on one socket leaves nothing to gain.
	maxReaders = 8
	// sendQueueDatagrams is how many may wait for a portable socket whose writes are blocked.
	sendQueueDatagrams = 4096
	// errTooLong is WSAEMSGSIZE. Windows fails the read of a datagram that other systems cut short.
	errTooLong = syscall.Errno(10040)
)

// Socket is a relay's UDP socket. Its methods may be called from any goroutine.
type Socket struct {
	system systemSocket
	unsent atomic.Int64
}

// systemSocket is what differs between Linux and other systems.
type systemSocket interface {
	serve(readers int, newHandler func() Handler)
	// send does not wait, and returns how many datagrams it dropped.
	send(datagrams []outgoing, scratch *sendScratch) (unsent int)
	close() error
}

// NewSocket takes over a socket, which the caller must no longer use.
func NewSocket(conn net.PacketConn) *Socket {
	if udp, ok := conn.(*net.UDPConn); ok {
		if batched := newBatchedSocket(udp); batched != nil {
			return &Socket{system: batched}
		}
	}
	return &Socket{system: &portableSocket{conn: conn, queue: make(chan outgoing, sendQueueDatagrams), closed: make(chan struct{})}}
}

// Serve reads until Close, on as many cores as the load needs.
func (s *Socket) Serve(newHandler func() Handler) {
	s.system.serve(min(runtime.NumCPU(), runtime.GOMAXPROCS(0), maxReaders), newHandler)
}

// NewOutbox returns an outbox for one goroutine.
func (s *Socket) NewOutbox() *Outbox { return &Outbox{socket: s} }

// Unsent counts the datagrams that its outboxes have dropped, on any carrier.
func (s *Socket) Unsent() int64 { return s.unsent.Load() }

// Close frees the port by the time that Serve has returned. Call it once.
func (s *Socket) Close() error { return s.system.close() }

// portableSocket moves one datagram at a time. A write may block, so writes have a goroutine of their own.
type portableSocket struct {
	conn   net.PacketConn
	queue  chan outgoing
	closed chan struct{}
}

func (s *portableSocket) close() error {
	close(s.closed)
	return s.conn.Close()
}

func (s *portableSocket) send(datagrams []outgoing, _ *sendScratch) (unsent int) {
	for _, next := range datagrams {
		select {
		case s.queue <- outgoing{slices.Clone(next.data), next.to}:
		default:
			unsent++
		}
	}
	return unsent
}

func (s *portableSocket) serve(readers int, newHandler func() Handler) {
	if _, system := s.conn.(*net.UDPConn); !system {
		readers = 1 // a simulated network keeps its order
	}
	var running sync.WaitGroup
	for range readers {
		running.Go(func() { s.read(newHandler()) })
	}
	s.write()
	running.Wait()
}

func (s *portableSocket) write() {
	for {
		select {
		case <-s.closed:
			return
		case next := <-s.queue:
			_, _ = s.conn.WriteTo(next.data, net.UDPAddrFromAddrPort(next.to.Remote)) // as if the network had lost it
		}
	}
}

func (s *portableSocket) read(handler Handler) {
	buffer := make([]byte, bufferBytes)
	for {
		size, from, err := s.conn.ReadFrom(buffer)
		if err == nil {
			remote, _ := netip.ParseAddrPort(from.String()) // all others count as one address
			handler.Receive(time.Now(), buffer[:size], Path{Remote: remote})
			handler.Flush()
		} else if errors.Is(err, errTooLong) {
			handler.Receive(time.Now(), nil, Path{}) // an empty datagram is dropped and counted like any other garbage
		}
		select {
		case <-s.closed:
			return
		default:
		}
		// Other errors are about one datagram: some systems report an ICMP message so.
		if errors.Is(err, net.ErrClosed) {
			return
		}
	}
}
