package netplay

import (
	"errors"
	"net"
	"net/netip"
	"slices"
	"sync"
	"time"

	"github.com/backstep/backstep/netplay/internal/hop"
	"github.com/backstep/backstep/netplay/wire"
)

// peerQueuePackets bounds what waits between a relay's reader and its opponent's.
const peerQueuePackets = 512

// route is an address that stands for a way rather than a place.
type route string

const (
	viaRelay  route = "relay"
	viaTunnel route = "websocket"
)

func (r route) Network() string { return "route" }
func (r route) String() string  { return string(r) }

type datagram struct {
	payload []byte
	from    net.Addr
}

// peerSocket is the opponent's share of a Relay's socket, on which viaRelay is one more address.
//
// A Conn writes to it with its own lock held, and so takes the Relay's. The Relay therefore never
// takes a Conn's lock while it holds its own, and passes datagrams through a queue.
type peerSocket struct {
	relay   *Relay
	queue   chan datagram
	closed  chan struct{}
	closing sync.Once
}

func (s *peerSocket) push(payload []byte, from net.Addr) error {
	select {
	case s.queue <- datagram{slices.Clone(payload), from}:
		return nil
	default:
		return errOverflow
	}
}

func (s *peerSocket) ReadFrom(buffer []byte) (int, net.Addr, error) {
	select {
	case <-s.closed:
		return 0, nil, net.ErrClosed
	case received := <-s.queue:
		return copy(buffer, received.payload), received.from, nil
	}
}

func (s *peerSocket) WriteTo(payload []byte, to net.Addr) (int, error) {
	r := s.relay
	r.mu.Lock()
	defer r.mu.Unlock()
	if to != viaRelay {
		r.write(payload, to)
	} else if r.err == nil && r.peerSocket == s {
		r.seal(wire.KindForward, payload)
	}
	return len(payload), nil
}

func (s *peerSocket) Close() error {
	s.closing.Do(func() { close(s.closed) })
	return nil
}

func (s *peerSocket) LocalAddr() net.Addr              { return viaRelay }
func (s *peerSocket) SetDeadline(time.Time) error      { return errors.ErrUnsupported }
func (s *peerSocket) SetReadDeadline(time.Time) error  { return errors.ErrUnsupported }
func (s *peerSocket) SetWriteDeadline(time.Time) error { return errors.ErrUnsupported }

// linkSocket is a Relay's UDP socket, on which viaTunnel is one more address.
type linkSocket struct {
	net.PacketConn
	tunnel *tunnel
}

func (s linkSocket) WriteTo(payload []byte, to net.Addr) (int, error) {
	if to == viaTunnel {
		return len(payload), s.tunnel.push(payload)
	}
	return s.PacketConn.WriteTo(payload, to)
}

func (s linkSocket) Close() error {
	s.tunnel.stop()
	return s.PacketConn.Close()
}

// noUDP stands in for the socket of a Relay that has only its WebSocket.
func noUDP() net.PacketConn { return &peerSocket{closed: make(chan struct{})} }

func (r *Relay) hasUDP() bool { return r.origin.Scheme == "" }

// prime opens our router to an address without reaching it. Where the system cannot do that, the
// probes that follow still get through most routers.
func (r *Relay) prime(payload []byte, to net.Addr) { _ = hop.WriteTo(r.udp, payload, to, primingTTL) }

// mayProbe reports whether an opponent could really be at an address. With a relay on loopback that
// is loopback alone, and otherwise anywhere but.
func (r *Relay) mayProbe(address netip.AddrPort) bool {
	ip := address.Addr()
	if r.onLoopback {
		return ip.IsLoopback() && address.Port() != 0
	}
	return ip.IsGlobalUnicast() && ip.Zone() == "" && address.Port() != 0
}

func (r *Relay) ownAddresses() (addresses []netip.AddrPort) {
	r.locked(func() { addresses = r.addresses })
	return addresses
}

// gatherAddresses lists where an opponent might reach us: where the relay sees us, and our own on
// each network. Without the first UDP is blocked, though it may still work within the LAN.
func (r *Relay) gatherAddresses(seen netip.AddrPort) []netip.AddrPort {
	local := udpAddress(r.udp.LocalAddr())
	all := []netip.AddrPort{seen, local}
	if local.Addr().IsUnspecified() {
		interfaces, _ := net.InterfaceAddrs() // without them there is only no LAN path
		for _, network := range interfaces {
			if prefix, err := netip.ParsePrefix(network.String()); err == nil {
				all = append(all, netip.AddrPortFrom(prefix.Addr(), local.Port()))
			}
		}
	}
	var usable []netip.AddrPort
	for _, address := range all {
		if r.mayProbe(address) && !slices.Contains(usable, address) && len(usable) < maxCandidates-1 {
			usable = append(usable, address)
		}
	}
	return usable
}
