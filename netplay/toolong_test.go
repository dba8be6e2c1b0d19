package netplay_test

import (
	"net"
	"os"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/netplay/netsim"
)

// windowsSocket fails some reads as Windows does for a datagram that is longer than the buffer.
type windowsSocket struct {
	net.PacketConn
	tooLong *atomic.Int64
}

func (s windowsSocket) ReadFrom(buffer []byte) (int, net.Addr, error) {
	if s.tooLong.Load() == 0 {
		return s.PacketConn.ReadFrom(buffer)
	}
	s.tooLong.Add(-1)
	const wsaemsgsize = syscall.Errno(10040)
	return len(buffer), nil, &net.OpError{Op: "read", Net: "udp", Err: os.NewSyscallError("wsarecvfrom", wsaemsgsize)}
}

func TestDatagramsTooLongForWindowsAreCountedAndEndNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var network netsim.Network
		var tooLong atomic.Int64
		listener, err := netplay.Listen("192.0.2.1:7000", netplay.Options{Game: "test", ListenPacket: network.ListenPacket})
		require.NoError(t, err)
		go func() {
			if host, err := listener.Accept(t.Context()); err == nil {
				time.Sleep(5 * time.Second)
				_ = host.Close()
			}
		}()
		guest, err := netplay.Dial(t.Context(), "192.0.2.1:7000", netplay.Options{Game: "test", ListenPacket: func(string) (net.PacketConn, error) {
			socket, err := network.ListenPacket("198.51.100.1:0")
			return windowsSocket{socket, &tooLong}, err
		}})
		require.NoError(t, err)
		tooLong.Store(5000)
		time.Sleep(2 * time.Second)
		assert.Equal(t, 5000, guest.Stats().Dropped.Foreign)
		require.NoError(t, guest.Err())
		require.NoError(t, guest.Close())
		time.Sleep(time.Minute) // for the host to close
	})
}
