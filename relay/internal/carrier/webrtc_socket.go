package carrier

import (
	"net"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/pion/transport/v5/deadline"
)

// channelSocket is the share of the relay's Socket that one data channel's DTLS uses. It is a net.PacketConn.
type channelSocket struct {
	incoming     chan []byte
	readDeadline *deadline.Deadline
	closed       chan struct{}
	closing      sync.Once

	// These are set by connect, before DTLS starts.
	path    Path
	remote  net.Addr
	writing sync.Mutex // guards the outbox
	outbox  *Outbox
}

func newChannelSocket() *channelSocket {
	return &channelSocket{incoming: make(chan []byte, channelQueueDatagrams), readDeadline: deadline.New(), closed: make(chan struct{})}
}

func (s *channelSocket) connect(outbox *Outbox, path Path) {
	s.outbox, s.path, s.remote = outbox, path, net.UDPAddrFromAddrPort(path.Remote)
}

// deliver neither waits nor keeps the datagram. It reports false if it dropped it.
func (s *channelSocket) deliver(datagram []byte) bool {
	select {
	case s.incoming <- slices.Clone(datagram):
		return true
	default:
		return false
	}
}

func (s *channelSocket) ReadFrom(buffer []byte) (int, net.Addr, error) {
	select {
	case datagram := <-s.incoming:
		return copy(buffer, datagram), s.remote, nil
	case <-s.readDeadline.Done():
		return 0, nil, os.ErrDeadlineExceeded
	case <-s.closed:
		return 0, nil, net.ErrClosed
	}
}

func (s *channelSocket) WriteTo(datagram []byte, _ net.Addr) (int, error) {
	s.writing.Lock()
	defer s.writing.Unlock()
	s.outbox.Send(datagram, s.path)
	s.outbox.Flush()
	return len(datagram), nil
}

func (s *channelSocket) Close() error {
	s.closing.Do(func() { close(s.closed) })
	return nil
}

func (s *channelSocket) LocalAddr() net.Addr { return &net.UDPAddr{IP: s.path.Local.AsSlice()} }

func (s *channelSocket) SetDeadline(at time.Time) error { return s.SetReadDeadline(at) }

func (s *channelSocket) SetReadDeadline(at time.Time) error {
	s.readDeadline.Set(at)
	return nil
}

// SetWriteDeadline has nothing to do, as a write never waits.
func (*channelSocket) SetWriteDeadline(time.Time) error { return nil }

// forwardTSNLimiter is the connection under SCTP. It lets a FORWARD-TSN chunk, which tells the browser not to wait
// for lost messages, through only now and then. Pion answers every acknowledgement with one while any message
// is on its way, and a browser acknowledges every one at once, so the two would keep each other sending.
type forwardTSNLimiter struct {
	net.Conn
	nextAt time.Time // only SCTP's one writer uses it
}

func (l *forwardTSNLimiter) Write(packet []byte) (int, error) {
	const (
		spacing                 = 200 * time.Millisecond
		headerBytes             = 12 // pion gives these chunks a packet of their own
		forwardTSN, iForwardTSN = 192, 194
	)
	if len(packet) > headerBytes && (packet[headerBytes] == forwardTSN || packet[headerBytes] == iForwardTSN) {
		now := time.Now()
		if now.Before(l.nextAt) {
			return len(packet), nil
		}
		l.nextAt = now.Add(spacing)
	}
	return l.Conn.Write(packet)
}
