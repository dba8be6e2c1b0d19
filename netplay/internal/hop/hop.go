// Package hop sends datagrams that die after a few routers.
package hop

import (
	"errors"
	"net"

	"golang.org/x/net/ipv4"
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
	options := ipv4.NewConn(udp)
	usual, err := options.TTL()
	if err == nil {
		err = options.SetTTL(ttl)
	}
	if err != nil {
		return err
	}
	_, err = udp.WriteTo(datagram, to)
	return errors.Join(err, options.SetTTL(usual))
}
