// Command bareforwarder is the least that a relay could do, for the relay's benchmark to compare with: no
// handshake, no encryption and no recording. With -batched it uses the relay's own socket code, and otherwise
// it moves one datagram at a time. It listens on loopback, and prints its address.
//
// A datagram starts with its sender's number in four bytes, and goes to the sender whose number differs in the
// lowest bit. A sender's first datagram only tells where it is.
package main

import (
	"encoding/binary"
	"flag"
	"fmt"
	"log"
	"net"
	"net/netip"
	"sync/atomic"
	"time"

	"github.com/backstep/backstep/relay"
	"github.com/backstep/backstep/relay/internal/carrier"
)

// senders has each one's address, by its number.
type senders [1 << 16]atomic.Pointer[netip.AddrPort]

func (s *senders) destination(datagram []byte, from netip.AddrPort) *netip.AddrPort {
	if len(datagram) < 4 {
		return nil
	}
	number := binary.LittleEndian.Uint16(datagram)
	if known := s[number].Load(); known == nil || *known != from {
		s[number].Store(new(from))
		return nil
	}
	return s[number^1].Load()
}

type handler struct {
	*senders
	*carrier.Outbox
}

func (h handler) Receive(_ time.Time, datagram []byte, from carrier.Path) bool {
	if to := h.destination(datagram, from.Remote); to != nil {
		h.Send(datagram, carrier.Path{Remote: *to})
	}
	return true
}

func main() {
	batched := flag.Bool("batched", false, "read and write as the relay does")
	flag.Parse()
	conn, _, err := relay.Listen("127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(conn.LocalAddr())
	known := new(senders)
	if *batched {
		socket := carrier.NewSocket(conn)
		socket.Serve(func() carrier.Handler { return handler{known, socket.NewOutbox()} })
		return
	}
	udp, buffer := conn.(*net.UDPConn), make([]byte, 1500)
	for {
		size, from, err := udp.ReadFromUDPAddrPort(buffer)
		if to := known.destination(buffer[:size], from); err == nil && to != nil {
			_, _ = udp.WriteToUDPAddrPort(buffer[:size], *to) // as if lost
		}
	}
}
