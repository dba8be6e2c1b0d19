// Package gatetest connects hand-made clients to a gate, in memory. Use it under testing/synctest.
package gatetest

import (
	"net/netip"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay/internal/carrier"
	"github.com/backstep/backstep/relay/internal/gate"
)

// NewGate returns a running gate with generous limits, but for the packets a second of each client.
func NewGate(t *testing.T, packets int) *gate.Gate {
	t.Helper()
	identity, err := wire.NewIdentity([32]byte{})
	require.NoError(t, err)
	g := gate.New(identity, gate.Limits{Clients: 100, ClientsPerAddress: 100, Handshakes: 100, Entries: 100, Packets: packets})
	go g.Run(t.Context(), new(carrier.Outbox))
	return g
}

// Client is the far end of a connection, and the carrier.Conn that leads to it.
type Client struct {
	Channel *wire.Channel
	Stream  *wire.Stream
	worker  *gate.Worker

	mu       sync.Mutex
	received [][]byte
}

// Connect makes the handshake as the player with that number.
func Connect(t *testing.T, g *gate.Gate, player byte) *Client {
	t.Helper()
	identity, err := wire.NewIdentity([32]byte{player})
	require.NoError(t, err)
	dialer, err := wire.NewDialer(identity)
	require.NoError(t, err)
	c := &Client{worker: g.NewWorker(new(carrier.Outbox))}
	c.Write(dialer.Init())
	var finish []byte
	c.Channel, finish, err = dialer.Complete(c.take()[0])
	require.NoError(t, err)
	c.Write(finish)
	c.Stream = wire.NewStream(wire.MaxMessageBytes, func(payload []byte) { c.Write(c.Channel.Encrypt(nil, wire.KindStream, payload)) })
	return c
}

// Write gives the gate a datagram from this client.
func (c *Client) Write(datagram []byte) {
	c.worker.Receive(time.Now(), datagram, carrier.Path{Remote: netip.MustParseAddrPort("192.0.2.1:1"), Conn: c})
	c.worker.Flush()
}

// Send is for the gate to call.
func (c *Client) Send(datagram []byte) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.received = append(c.received, slices.Clone(datagram))
	return true
}

func (c *Client) take() (received [][]byte) {
	synctest.Wait()
	c.mu.Lock()
	defer c.mu.Unlock()
	received, c.received = c.received, nil
	return received
}

// Read returns the payloads of that kind which have come since the last call, and answers any challenge.
func (c *Client) Read(kind wire.Kind) (payloads [][]byte) {
	for _, datagram := range c.take() {
		payload, _, err := c.Channel.Decrypt(nil, datagram)
		switch {
		case err != nil:
		case wire.KindOf(datagram) == kind:
			payloads = append(payloads, payload)
		case wire.KindOf(datagram) == wire.KindChallenge:
			c.Write(c.Channel.Encrypt(nil, wire.KindProof, payload))
		}
	}
	return payloads
}

// Say queues a message on the stream.
func (c *Client) Say(message wire.Message) {
	data, _ := message.Encode() // a test's messages encode, and fit
	_ = c.Stream.Send(data)
}

// Messages moves the stream on, and returns the messages that have come since the last call.
func (c *Client) Messages() (messages []wire.Message) {
	c.Stream.Tick()
	for _, payload := range c.Read(wire.KindStream) {
		_ = c.Stream.Receive(payload, func(data []byte) { // a broken stream shows as missing messages
			message, _ := wire.ParseMessage(data)
			messages = append(messages, message)
		})
	}
	return messages
}
