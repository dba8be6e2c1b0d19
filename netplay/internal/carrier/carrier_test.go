package carrier

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/ipv4"

	"github.com/backstep/backstep/netplay/wire"
)

func listenSystem(network string) ListenPacket {
	return func(address string) (net.PacketConn, error) { return net.ListenPacket(network, address) }
}

// echoServer answers every datagram on a wildcard socket, until the test ends.
func echoServer(t *testing.T, network string) *UDP {
	t.Helper()
	udp, err := ListenUDP(":0", listenSystem(network))
	require.NoError(t, err)
	var reader sync.WaitGroup
	reader.Go(func() { _ = udp.Receive(func(datagram []byte, from net.Addr) { _ = udp.Send(datagram, from) }) })
	t.Cleanup(func() {
		_ = udp.Close()
		reader.Wait()
	})
	return udp
}

// replySourceOf sends to the server at one of its addresses, and returns where the answer comes from.
func replySourceOf(t *testing.T, client *net.UDPConn, server *UDP, dialled string) string {
	t.Helper()
	_, err := client.WriteToUDPAddrPort([]byte("x"), netip.AddrPortFrom(netip.MustParseAddr(dialled), AddrPort(server.LocalAddr()).Port()))
	require.NoError(t, err)
	require.NoError(t, client.SetReadDeadline(time.Now().Add(time.Minute))) // only to end a hang
	_, from, err := client.ReadFromUDPAddrPort(make([]byte, 8))
	require.NoError(t, err)
	return from.Addr().String()
}

func clientAt(t *testing.T, ip string) *net.UDPConn {
	t.Helper()
	client, err := net.ListenUDP("udp", &net.UDPAddr{IP: net.ParseIP(ip)})
	require.NoError(t, err)
	t.Cleanup(func() { _ = client.Close() })
	return client
}

func needLinux(t *testing.T) {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("only Linux has all of 127.0.0.0/8 on loopback")
	}
}

func TestRepliesComeFromTheAddressThatWasDialled(t *testing.T) {
	needLinux(t)
	for _, network := range []string{"udp", "udp4"} {
		server := echoServer(t, network)
		for range 2 * cachedSenders { // more senders than the cache holds
			client := clientAt(t, "127.0.0.1")
			for _, dialled := range []string{"127.0.0.2", "127.0.0.1", "127.0.0.2"} {
				assert.Equal(t, dialled, replySourceOf(t, client, server, dialled), network)
			}
		}
	}
}

func TestAReplyStillLeavesWhenItsSourceAddressHasGone(t *testing.T) {
	needLinux(t)
	server, client := echoServer(t, "udp4"), clientAt(t, "127.0.0.1")
	remote := AddrPort(client.LocalAddr())
	gone := &replyAddr{UDPAddr: net.UDPAddrFromAddrPort(remote), remote: remote, source: (&ipv4.ControlMessage{Src: net.ParseIP("192.0.2.99")}).Marshal()}
	require.NoError(t, server.Send([]byte("x"), gone))
	require.NoError(t, client.SetReadDeadline(time.Now().Add(time.Minute))) // only to end a hang
	size, err := client.Read(make([]byte, 8))
	require.NoError(t, err)
	assert.Equal(t, 1, size)
}

func TestAKnownSenderCostsNoAllocation(t *testing.T) {
	needLinux(t)
	server, client := echoServer(t, "udp"), clientAt(t, "127.0.0.1")
	to, buffer := netip.AddrPortFrom(netip.MustParseAddr("127.0.0.2"), AddrPort(server.LocalAddr()).Port()), make([]byte, 8)
	require.NoError(t, client.SetReadDeadline(time.Now().Add(time.Minute))) // only to end a hang
	assert.Zero(t, testing.AllocsPerRun(200, func() {
		_, _ = client.WriteToUDPAddrPort(buffer, to)
		if _, err := client.Read(buffer); err != nil {
			t.Error(err)
		}
	}))
}

func TestAListenersOwnAddressMeansThisMachine(t *testing.T) {
	for _, address := range []string{":7000", "0.0.0.0:7000", " [::]:7000 "} {
		targets, err := Resolve(t.Context(), address)
		require.NoError(t, err)
		assert.Equal(t, "[127.0.0.1:7000 [::1]:7000]", fmt.Sprint(targets))
	}
}

func TestWebSocketCarriesOneDatagramAMessageUntilOneIsTooLong(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		conn, err := websocket.Accept(w, r, nil)
		if !assert.NoError(t, err) {
			return
		}
		defer conn.CloseNow() //nolint:errcheck // the test is over
		for {
			kind, message, err := conn.Read(t.Context())
			if err != nil || conn.Write(t.Context(), kind, message) != nil {
				return
			}
		}
	}))
	defer server.Close()
	socket, err := DialWebSocket(t.Context(), "ws://"+server.Listener.Addr().String(), nil)
	require.NoError(t, err)
	defer socket.Close() //nolint:errcheck // it has failed by then
	for _, size := range []int{1, wire.MaxDatagramBytes, wire.MaxDatagramBytes + 2} {
		require.NoError(t, socket.Send(make([]byte, size), ViaWebSocket))
	}
	var sizes []int
	require.Error(t, socket.Receive(func(datagram []byte, from net.Addr) {
		assert.Equal(t, ViaWebSocket, from)
		sizes = append(sizes, len(datagram))
	}))
	assert.Equal(t, []int{1, wire.MaxDatagramBytes}, sizes)
}
