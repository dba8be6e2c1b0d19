// Package carrier moves a relay's datagrams: over its UDP socket, in batches where the system can, over
// WebSockets, and over WebRTC's data channels. What is above it sees only a Path, so another carrier needs just
// a Conn and a loop that feeds a Handler, as in websocket.go.
//
// Nothing here waits in order to send. Like the network, it drops what it cannot send at once, and counts
// that. Each goroutine that reads has a Handler of its own, and each that sends has an Outbox of its own.
package carrier

import (
	"net/netip"
	"time"
)

// flushDatagrams is how many an Outbox holds before it sends them by itself.
const flushDatagrams = 256

// Path is a way to a client.
type Path struct {
	Remote netip.AddrPort
	// Local is the address that the client sent to, if the socket listens on several. Replies come from it.
	Local netip.Addr
	// Conn is nil for UDP.
	Conn Conn
}

// Proven reports whether the carrier has shown that the client is at the Remote address. Over UDP anyone
// can claim any address.
func (p Path) Proven() bool { return p.Conn != nil }

// Conn is a carrier's connection to one client.
type Conn interface {
	// Send neither waits nor keeps the datagram. It reports false if it dropped it.
	Send(datagram []byte) bool
}

// Handler takes the datagrams that one goroutine reads.
type Handler interface {
	// Receive does not keep the datagram. It reports whether a connected client sent it.
	Receive(now time.Time, datagram []byte, from Path) (authentic bool)
	// Flush follows each batch.
	Flush()
}

// Outbox collects datagrams so that they leave in one system call. The zero value can send only to a Conn.
type Outbox struct {
	socket  *Socket
	data    []byte
	waiting []outgoing
	scratch sendScratch
}

type outgoing struct {
	data []byte
	to   Path
}

// Send adds a copy of the datagram.
func (o *Outbox) Send(datagram []byte, to Path) {
	start := len(o.data)
	o.data = append(o.data, datagram...)
	o.waiting = append(o.waiting, outgoing{o.data[start:], to})
	if len(o.waiting) == flushDatagrams {
		o.Flush()
	}
}

// Flush sends what has been collected.
func (o *Outbox) Flush() {
	overUDP, unsent := o.waiting[:0], 0
	for _, next := range o.waiting {
		if next.to.Conn == nil {
			overUDP = append(overUDP, next)
		} else if !next.to.Conn.Send(next.data) {
			unsent++
		}
	}
	if len(overUDP) > 0 {
		unsent += o.socket.system.send(overUDP, &o.scratch)
	}
	if unsent > 0 && o.socket != nil {
		o.socket.unsent.Add(int64(unsent))
	}
	clear(o.waiting)
	o.data, o.waiting = o.data[:0], o.waiting[:0]
}
