package gate_test

import (
	"net"
	"os"
	"syscall"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/netplay/netsim"
	"github.com/backstep/backstep/relay/internal/carrier"
	"github.com/backstep/backstep/relay/internal/gate/gatetest"
)

// windowsSocket fails its first reads as Windows does for a datagram that is longer than the buffer.
type windowsSocket struct {
	net.PacketConn
	tooLong int
}

func (s *windowsSocket) ReadFrom(buffer []byte) (int, net.Addr, error) {
	if s.tooLong == 0 {
		return s.PacketConn.ReadFrom(buffer)
	}
	s.tooLong--
	return len(buffer), nil, os.NewSyscallError("wsarecvfrom", syscall.Errno(10040))
}

func TestDatagramsTooLongForWindowsAreCountedAndTheNextIsRead(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := gatetest.NewGate(t, 100)
		conn, err := new(netsim.Network).ListenPacket("192.0.2.1:7777")
		require.NoError(t, err)
		socket := carrier.NewSocket(&windowsSocket{conn, 5000})
		go socket.Serve(func() carrier.Handler { return g.NewWorker(socket.NewOutbox()) })
		_, err = conn.WriteTo([]byte("garbage"), conn.LocalAddr())
		require.NoError(t, err)
		synctest.Wait()
		assert.EqualValues(t, 5001, g.Stats().Dropped["foreign"])
		assert.NoError(t, socket.Close())
	})
}
