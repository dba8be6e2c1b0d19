// Package carrier moves datagrams between machines, over [UDP], a WebSocket or, from a browser, a WebRTC
// data channel. It does not look inside them, and may lose them.
//
// To add a carrier, implement [Carrier] here and give it a [Via] address. Package relayclient decides
// when each one is used.
//
// Concurrency: one goroutine runs a carrier's Receive, and any may call Send and Close. This package
// has no lock, and Send never waits for the other end, so it may be called with a lock held.
package carrier

import (
	"context"
	"errors"
	"net"
	"time"
)

// DialTimeout is how long a name is looked up for, and a new connection is tried for.
const DialTimeout = 5 * time.Second

const webSocketQueuePackets = 256

var errQueueFull = errors.New("the carrier's queue is full")

// DialTCP opens a WebSocket's connection. Nil stands for the system's.
type DialTCP func(ctx context.Context, address string) (net.Conn, error)

// Carrier is one way to send and receive datagrams.
type Carrier interface {
	// Send does not keep the datagram. A carrier with only one other end ignores the address.
	Send(datagram []byte, to net.Addr) error
	// Receive calls deliver for each datagram until the carrier fails or is closed, and returns why.
	// A datagram is valid until deliver returns. Its address may be kept.
	Receive(deliver func(datagram []byte, from net.Addr)) error
	Close() error
}

// Via is the address of the other end of a carrier that has only one.
type Via string

const (
	// ViaWebSocket is the relay, reached over a WebSocket.
	ViaWebSocket Via = "websocket"
	// ViaWebRTC is the relay, reached over a data channel.
	ViaWebRTC Via = "webrtc"
	// ViaRelay is the opponent, reached through the relay.
	ViaRelay Via = "relay"
)

// Network implements net.Addr.
func (v Via) Network() string { return "via" }

func (v Via) String() string { return string(v) }
