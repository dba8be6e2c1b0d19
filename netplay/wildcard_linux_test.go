package netplay_test

import (
	"fmt"
	"net"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/relay"
)

// These tests use real sockets. Linux has all of 127.0.0.0/8 on loopback, so a wildcard socket there
// has a second address, from which the system never sends by itself.
var secondAddress = net.IPv4(127, 0, 0, 2)

// strictNAT is a socket that reaches every port but the relay's at secondAddress, and drops what comes
// back from any other address.
type strictNAT struct {
	net.PacketConn
	relayPort int
}

func behindStrictNAT(relayPort int) netplay.Options {
	return netplay.Options{Game: "test", ListenPacket: func(string) (net.PacketConn, error) {
		socket, err := net.ListenPacket("udp", "127.0.0.1:0")
		return strictNAT{socket, relayPort}, err
	}}
}

func portOf(address net.Addr) int { return int(netip.MustParseAddrPort(address.String()).Port()) }

func (n strictNAT) WriteTo(datagram []byte, to net.Addr) (int, error) {
	if portOf(to) != n.relayPort {
		to = &net.UDPAddr{IP: secondAddress, Port: portOf(to)}
	}
	return n.PacketConn.WriteTo(datagram, to)
}

func (n strictNAT) ReadFrom(buffer []byte) (int, net.Addr, error) {
	for {
		size, from, err := n.PacketConn.ReadFrom(buffer)
		if err != nil || portOf(from) == n.relayPort || strings.HasPrefix(from.String(), secondAddress.String()+":") {
			return size, from, err
		}
	}
}

func TestAHostWithTwoAddressesAnswersFromTheOneThatWasDialled(t *testing.T) {
	listener, err := netplay.Listen(":0", netplay.Options{Game: "test"})
	require.NoError(t, err)
	defer listener.Close() //nolint:errcheck // in case Accept is not reached
	guest, err := netplay.Dial(t.Context(), fmt.Sprint(secondAddress, ":", portOf(listener.Addr())), behindStrictNAT(0))
	require.NoError(t, err)
	defer guest.Close() //nolint:errcheck // the test is over
	host, err := listener.Accept(t.Context())
	require.NoError(t, err)
	require.NoError(t, host.Refuse("goodbye"))
	_, err = guest.Exchange(t.Context(), nil)
	assert.ErrorContains(t, err, "goodbye")
}

func TestAPlayerWithTwoAddressesGoesDirectFromTheOneThatWasProbed(t *testing.T) {
	udp, tcp, err := relay.Listen("127.0.0.1:0")
	require.NoError(t, err)
	server, err := relay.Start(relay.Config{Key: netplay.NewKey()}, udp, tcp)
	require.NoError(t, err)
	defer server.Shutdown(t.Context()) //nolint:errcheck // the test is over

	onWildcard := netplay.Options{Game: "test", ListenPacket: func(string) (net.PacketConn, error) { return net.ListenPacket("udp", ":0") }}
	var players []*netplay.Relay
	for _, options := range []netplay.Options{onWildcard, behindStrictNAT(portOf(udp.LocalAddr()))} {
		player, err := netplay.DialRelay(t.Context(), udp.LocalAddr().String(), options, netplay.RelayConfig{})
		require.NoError(t, err)
		defer player.Close() //nolint:errcheck // as above
		require.NoError(t, player.Enter(t.Context(), "room"))
		require.NoError(t, player.Choose(nil, true))
		players = append(players, player)
	}
	for _, player := range players {
		conn, _, err := player.Await(t.Context())
		require.NoError(t, err)
		require.Eventually(t, func() bool { return conn.Stats().Path == netplay.PathDirect }, time.Minute, 10*ms)
	}
}
