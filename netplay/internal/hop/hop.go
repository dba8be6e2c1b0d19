// Package hop sends datagrams that die after a few routers.
package hop

import (
	"errors"
	"net"

	"golang.org/x/net/ipv4"
	"golang.org/x/net/ipv6"
)

// Limiter is a socket that can do so itself, as simulated ones can.
type Limiter interface {
	WriteToTTL(datagram []byte, to net.Addr, ttl int) error
}

// WriteTo sends an IPv4 datagram with a time to live. A datagram that another goroutine sends at that
// very moment may get the same, and so be lost; callers bear loss anyway.
func WriteTo(socket net.PacketConn, datagram []byte, to net.Addr, ttl int) error {
	if limiter, ok := socket.(Limiter); ok {
		return limiter.WriteToTTL(datagram, to, ttl)
	}
	udp, ok := socket.(*net.UDPConn)
	if !ok {
		return errors.ErrUnsupported
	}
	v4, v6 := ipv4.NewConn(udp), ipv6.NewConn(udp)
	send := func() error {
		_, err := udp.WriteTo(datagram, to)
		return err
	}
	// On a dual-stack socket macOS refuses the TTL, and applies the hop limit to IPv4 too.
	return withLimit(ttl, send, option{v4.TTL, v4.SetTTL}, option{v6.HopLimit, v6.SetHopLimit})
}

// option is one of a socket's that limit hops.
type option struct {
	get func() (int, error)
	set func(int) error
}

// withLimit sends under the first option that the system takes, and then puts its value back.
func withLimit(hops int, send func() error, options ...option) (refusals error) {
	for _, option := range options {
		usual, err := option.get()
		if err == nil {
			err = option.set(hops)
		}
		if err == nil {
			err = send()
			return errors.Join(err, option.set(usual))
		}
		refusals = errors.Join(refusals, err)
	}
	return refusals
}
