package carrier

import (
	"net"
	"net/netip"
	"os"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

func TestOnTheWildcardRepliesComeFromTheAddressThatWasDialled(t *testing.T) {
	for _, network := range []string{"udp4", "udp"} {
		conn, err := net.ListenPacket(network, ":0")
		require.NoError(t, err)
		clients := []client{dial(t, "127.0.0.1", "127.0.0.2", conn), dial(t, "127.0.0.1", "127.0.0.3", conn)}
		serveEcho(t, conn, 1, nil)
		for _, c := range clients {
			c.expect(c.send(10))
		}
	}
}

func TestASecondReaderTakesTheBacklogWhileTheFirstIsBusy(t *testing.T) {
	conn, err := net.ListenPacket("udp", "127.0.0.1:0")
	require.NoError(t, err)
	c := dial(t, "127.0.0.1", "127.0.0.1", conn)
	c.send(make([]int, batchSize+1)...)
	var calls atomic.Int32
	second := make(chan struct{})
	serveEcho(t, conn, 2, func() {
		switch calls.Add(1) {
		case 1:
			select {
			case <-second:
			case <-time.After(time.Minute):
				t.Error("no other reader came")
			}
		case 2:
			close(second)
		}
	})
	<-second
}

// Loopback never fills a UDP socket's send buffer, but a Unix socket that nobody reads fills in the same way.
func TestAFullSendBufferDropsTheRestAndDoesNotWait(t *testing.T) {
	ends, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	require.NoError(t, err)
	for _, fd := range ends {
		t.Cleanup(func() { _ = os.NewFile(uintptr(fd), "").Close() })
	}
	headers, parts := make([]messageHeader, 1000), make([]messageParts, 1000)
	for i := range headers {
		headers[i].prepareSend(&parts[i], make([]byte, 1000), Path{Remote: netip.MustParseAddrPort("127.0.0.1:1")}, true)
		headers[i].Name, headers[i].Namelen = nil, 0
	}
	unsent := sendAll(uintptr(ends[0]), headers)
	assert.Positive(t, unsent)
	assert.Less(t, unsent, len(headers))
}
