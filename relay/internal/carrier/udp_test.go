package carrier

import (
	"bytes"
	"net"
	"net/netip"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/netplay/wire"
)

// echo answers each datagram with its sender's address and itself, after a try at an address that the
// system refuses.
type echo struct {
	*Outbox
	// before, if set, is called first.
	before func()
}

func (e echo) Receive(_ time.Time, datagram []byte, from Path) bool {
	if e.before != nil {
		e.before()
	}
	e.Send(datagram, Path{Remote: netip.AddrPortFrom(from.Remote.Addr(), 0)})
	e.Send([]byte(from.Remote.String()), from)
	e.Send(datagram, from)
	return true
}

func serveEcho(t *testing.T, conn net.PacketConn, readers int, before func()) {
	t.Helper()
	socket, done := NewSocket(conn), make(chan struct{})
	go func() {
		defer close(done)
		socket.system.serve(readers, func() Handler { return echo{socket.NewOutbox(), before} })
	}()
	t.Cleanup(func() {
		assert.NoError(t, socket.Close())
		<-done
		again, err := net.ListenPacket("udp", conn.LocalAddr().String())
		require.NoError(t, err, "the port is free")
		assert.NoError(t, again.Close())
	})
}

// client is a connected socket, so it takes replies only from the address that it dialled.
type client struct {
	*net.UDPConn
	t *testing.T
}

func dial(t *testing.T, from, to string, server net.PacketConn) client {
	t.Helper()
	conn, err := net.DialUDP("udp", &net.UDPAddr{IP: net.ParseIP(from)}, &net.UDPAddr{IP: net.ParseIP(to), Port: server.LocalAddr().(*net.UDPAddr).Port})
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	require.NoError(t, conn.SetDeadline(time.Now().Add(time.Minute)))
	return client{conn, t}
}

func (c client) send(sizes ...int) (sent [][]byte) {
	for _, size := range sizes {
		sent = append(sent, bytes.Repeat([]byte{byte(len(sent))}, size))
		_, err := c.Write(sent[len(sent)-1])
		require.NoError(c.t, err)
	}
	return sent
}

func (c client) expect(sent [][]byte) {
	buffer := make([]byte, 2*wire.MaxDatagramBytes)
	for _, datagram := range sent {
		for _, want := range [][]byte{[]byte(c.LocalAddr().String()), datagram} {
			size, err := c.Read(buffer)
			require.NoError(c.t, err)
			require.Equal(c.t, want, buffer[:size])
		}
	}
}

func TestABurstComesBackWholeInOrderAndToItsSender(t *testing.T) {
	type opaque struct{ net.PacketConn }
	for name, c := range map[string]struct {
		listen, dial string
		opaque       bool
	}{
		"IPv4":                   {listen: "127.0.0.1:0", dial: "127.0.0.1"},
		"IPv6":                   {listen: "[::1]:0", dial: "::1"},
		"IPv4 to an IPv6 socket": {listen: ":0", dial: "127.0.0.1"},
		"not the system's":       {listen: "127.0.0.1:0", dial: "127.0.0.1", opaque: true},
	} {
		t.Run(name, func(t *testing.T) {
			conn, err := net.ListenPacket("udp", c.listen)
			if err != nil && name == "IPv6" {
				t.Skip("this machine has no IPv6 loopback")
			}
			require.NoError(t, err)
			client := dial(t, c.dial, c.dial, conn)
			sizes := []int{0, wire.MaxDatagramBytes}
			for len(sizes) < 70 { // over a batch
				sizes = append(sizes, len(sizes))
			}
			waiting := client.send(sizes...)
			if c.opaque {
				conn = opaque{conn}
			}
			serveEcho(t, conn, 1, nil)
			client.expect(waiting)
			for size := range 200 { // each must wake the reader
				client.expect(client.send(size))
			}
		})
	}
}
