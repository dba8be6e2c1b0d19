package udp_test

import (
	"bytes"
	"net"
	"net/netip"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay/internal/udp"
)

// echo answers each datagram with its sender's address and itself, after a try at an address that the
// system refuses.
func echo(t *testing.T, conn net.PacketConn) {
	t.Helper()
	socket, done := udp.New(conn), make(chan struct{})
	go func() {
		defer close(done)
		socket.Serve(func(batch []udp.Datagram) {
			socket.Hold()
			for _, datagram := range batch {
				socket.Send(datagram.Data, netip.AddrPortFrom(datagram.From.Addr(), 0))
				socket.Send([]byte(datagram.From.String()), datagram.From)
				socket.Send(datagram.Data, datagram.From)
			}
			socket.Flush()
		})
	}()
	t.Cleanup(func() {
		assert.NoError(t, socket.Close())
		<-done
		again, err := net.ListenPacket("udp", conn.LocalAddr().String())
		require.NoError(t, err, "the port is free")
		assert.NoError(t, again.Close())
	})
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
			client, err := net.DialUDP("udp", nil, &net.UDPAddr{IP: net.ParseIP(c.dial), Port: conn.LocalAddr().(*net.UDPAddr).Port})
			require.NoError(t, err)
			defer client.Close() //nolint:errcheck // only a test's
			require.NoError(t, client.SetDeadline(time.Now().Add(time.Minute)))
			send := func(sizes ...int) (sent [][]byte) {
				for _, size := range sizes {
					sent = append(sent, bytes.Repeat([]byte{byte(len(sent))}, size))
					_, err := client.Write(sent[len(sent)-1])
					require.NoError(t, err)
				}
				return sent
			}
			expect := func(sent [][]byte) {
				buffer := make([]byte, 2*wire.MaxDatagramBytes)
				for _, datagram := range sent {
					for _, want := range [][]byte{[]byte(client.LocalAddr().String()), datagram} {
						size, err := client.Read(buffer)
						require.NoError(t, err)
						require.Equal(t, want, buffer[:size])
					}
				}
			}

			sizes := []int{0, wire.MaxDatagramBytes}
			for len(sizes) < 70 { // over two batches
				sizes = append(sizes, len(sizes))
			}
			waiting := send(sizes...)
			if c.opaque {
				conn = opaque{conn}
			}
			echo(t, conn)
			expect(waiting)
			for size := range 200 { // each must wake the reader
				expect(send(size))
			}
		})
	}
}
