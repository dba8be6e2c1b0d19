package carrier

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"strings"
	"syscall"

	"github.com/backstep/backstep/netplay/internal/hop"
	"github.com/backstep/backstep/netplay/wire"
)

const (
	// maxReadFailures is how many errors in a row mean a dead socket. Single ones are routine: some
	// systems report an ICMP message that way.
	maxReadFailures = 1000
	// errTooLong is WSAEMSGSIZE. Windows fails the read of a datagram that other systems cut short.
	errTooLong = syscall.Errno(10040)
)

// ListenPacket opens a socket, the system's or a simulated one, at a local address.
type ListenPacket func(address string) (net.PacketConn, error)

// UDP is a Carrier on one socket. What is sent to an address that Receive gave leaves from the local
// address that the datagram came to, where the system allows it.
type UDP struct {
	socket   net.PacketConn
	wildcard *wildcardSocket // nil if the socket has one local address, or the system cannot tell which was used
}

func newUDP(socket net.PacketConn) *UDP {
	return &UDP{socket: socket, wildcard: newWildcardSocket(socket)}
}

// ListenUDP opens a port for others to dial.
func ListenUDP(address string, listen ListenPacket) (*UDP, error) {
	socket, err := listen(strings.TrimSpace(address))
	if err != nil {
		return nil, explainListen(address, err)
	}
	return newUDP(socket), nil
}

// DialUDP resolves an address, and opens a socket that can reach it. It sends nothing.
func DialUDP(ctx context.Context, address string, listen ListenPacket) (udp *UDP, targets []net.Addr, err error) {
	targets, err = Resolve(ctx, address)
	if err != nil {
		return nil, nil, cmp.Or(ctx.Err(), err)
	}
	local := ":0"
	if len(targets) == 1 && AddrPort(targets[0]).Addr().IsLoopback() {
		local = netip.AddrPortFrom(AddrPort(targets[0]).Addr(), 0).String() // so no firewall asks about a port
	}
	socket, err := listen(local)
	if err != nil {
		return nil, nil, fmt.Errorf("cannot open a socket to reach %s: %w", address, err)
	}
	return newUDP(socket), targets, nil
}

// Send implements Carrier.
func (u *UDP) Send(datagram []byte, to net.Addr) error {
	// If the local address has gone since, as when a cable is pulled, the system picks another.
	if reply, ok := to.(*replyAddr); ok && u.wildcard.writeTo(datagram, reply) == nil {
		return nil
	}
	_, err := u.socket.WriteTo(datagram, AnySource(to))
	return err
}

// SendWithTTL sends an IPv4 datagram that dies after that many hops.
func (u *UDP) SendWithTTL(datagram []byte, to netip.AddrPort, ttl int) error {
	return hop.WriteTo(u.socket, datagram, net.UDPAddrFromAddrPort(to), ttl)
}

// Receive implements Carrier.
func (u *UDP) Receive(deliver func(datagram []byte, from net.Addr)) error {
	read := u.socket.ReadFrom
	if u.wildcard != nil {
		read = u.wildcard.readFrom
	}
	buffer := make([]byte, wire.MaxDatagramBytes+1) // one byte more shows that it was too long
	for failures := 0; ; {
		size, from, err := read(buffer)
		if errors.Is(err, errTooLong) {
			size, from, err = 0, &net.UDPAddr{}, nil // an empty datagram is dropped and counted like any other garbage
		}
		if err == nil {
			failures = 0
			deliver(buffer[:size], from)
			continue
		}
		failures++
		if errors.Is(err, net.ErrClosed) || failures == maxReadFailures {
			return err
		}
	}
}

// Close implements Carrier.
func (u *UDP) Close() error { return u.socket.Close() }

// LocalAddr is the address listened on.
func (u *UDP) LocalAddr() net.Addr { return u.socket.LocalAddr() }

// LocalAddresses lists the socket's address and, if that is the wildcard, its port on each network.
func (u *UDP) LocalAddresses() []netip.AddrPort {
	local := AddrPort(u.LocalAddr())
	all := []netip.AddrPort{local}
	if !local.Addr().IsUnspecified() {
		return all
	}
	networks, _ := net.InterfaceAddrs() // without them there is only no LAN path
	for _, network := range networks {
		if prefix, err := netip.ParsePrefix(network.String()); err == nil {
			all = append(all, netip.AddrPortFrom(prefix.Addr(), local.Port()))
		}
	}
	return all
}

// ClockDrift is the share by which a simulated machine's clock runs fast. It is 0 on a real one.
func (u *UDP) ClockDrift() float64 {
	if simulated, ok := u.socket.(interface{ ClockDrift() float64 }); ok {
		return simulated.ClockDrift()
	}
	return 0
}
