package netsim

import (
	"net"
	"sync"
	"time"

	"github.com/backstep/backstep/netplay/internal/hop"
)

// drainTime is how long Close lets packets in flight arrive, as they would on a real link.
const drainTime = time.Second

// Shape returns a socket that sends through the pipe, which it takes over. What it receives is
// untouched. The link's time starts with the first packet sent.
func Shape(socket net.PacketConn, pipe *Pipe) net.PacketConn {
	s := &shaped{PacketConn: socket, pipe: pipe, wake: make(chan struct{}, 1), drained: make(chan struct{})}
	go s.deliver()
	return s
}

type shaped struct {
	net.PacketConn
	wake    chan struct{}
	drained chan struct{}

	mu       sync.Mutex
	pipe     *Pipe
	start    time.Time
	closed   bool
	closedAt time.Duration
}

func (s *shaped) WriteTo(packet []byte, to net.Addr) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return 0, net.ErrClosed
	}
	if s.start.IsZero() {
		s.start = time.Now()
	}
	s.pipe.send(time.Since(s.start), packet, to)
	s.nudge()
	return len(packet), nil
}

// WriteToTTL skips the link: such a packet dies before the link's far end anyway.
func (s *shaped) WriteToTTL(packet []byte, to net.Addr, ttl int) error {
	return hop.WriteTo(s.PacketConn, packet, to, ttl)
}

func (s *shaped) nudge() {
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

func (s *shaped) deliver() {
	defer close(s.drained)
	timer := time.NewTimer(time.Hour)
	defer timer.Stop()
	for {
		landed, wait, finished := s.next()
		switch {
		case finished:
			return
		case wait == 0:
			_, _ = s.PacketConn.WriteTo(landed.packet, landed.to) // a failure is one more lost packet
		default:
			timer.Reset(wait)
			select {
			case <-timer.C:
			case <-s.wake:
			}
		}
	}
}

// next returns a packet that is due, or else how long to wait for one.
func (s *shaped) next() (landed flight, wait time.Duration, finished bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := time.Since(s.start)
	if landed, ok := s.pipe.land(now); ok {
		return landed, 0, false
	}
	if len(s.pipe.inFlight) == 0 {
		return flight{}, time.Hour, s.closed
	}
	arrival := s.pipe.inFlight[0].arrival
	return flight{}, arrival - now, s.closed && arrival-s.closedAt > drainTime
}

func (s *shaped) Close() error {
	s.mu.Lock()
	if !s.closed {
		s.closed, s.closedAt = true, time.Since(s.start)
	}
	s.nudge()
	s.mu.Unlock()
	<-s.drained
	return s.PacketConn.Close()
}
