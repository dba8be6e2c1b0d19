//go:build !js

package lan

import (
	"net/netip"
	"strings"
	"testing"

	"github.com/pion/mdns/v2"
	"github.com/stretchr/testify/assert"
)

// These tests open no socket. Those that do are in tools/internal/nattest, in network namespaces.

func read(address, kind, name string) (Service, bool) { return readAs("tug", address, kind, name) }

// readAs reads an answer of the game tug in a search for that game.
func readAs(game, address, kind, name string) (Service, bool) {
	at := netip.MustParseAddrPort(address)
	text := []mdns.TXTEntry{mdns.NewTXTString(gameKey, "tug"), mdns.NewTXTString(kindKey, kind), mdns.NewTXTString(nameKey, name)}
	event := mdns.ServiceEvent{Addr: at.Addr(), Instance: mdns.ServiceInstance{Port: at.Port(), Text: text}}
	return readService(event, game, []network{{prefix: netip.MustParsePrefix("192.168.1.2/24")}})
}

func TestANameFromTheNetworkIsCleanedAndBounded(t *testing.T) {
	for name, want := range map[string]string{
		"やすい": "やすい", " ": "192.168.1.9",
		"\x1b[2J\xff" + strings.Repeat("x", 200): "\ufffd[2J\ufffd" + strings.Repeat("x", 27),
	} {
		service, ok := read("192.168.1.9:7777", kindRelay, name)
		assert.True(t, ok)
		assert.Equal(t, Service{Relay: true, Name: want, Address: "192.168.1.9:7777"}, service)
	}
}

func TestOnlyAKnownKindOfServiceOnOurNetworkIsListed(t *testing.T) {
	for address, kind := range map[string]string{
		"192.0.2.1:7000": kindHost, "127.0.0.1:7000": kindHost, "192.168.1.9:0": kindHost, "192.168.1.9:7000": "printer",
	} {
		_, ok := read(address, kind, "Ann")
		assert.False(t, ok, address)
	}
}

func TestAnotherGamesServiceIsNotListed(t *testing.T) {
	_, ok := readAs("sumo", "192.168.1.9:7777", kindRelay, "Ann")
	assert.False(t, ok)
}

func TestLoopbackIsOnNoLocalNetwork(t *testing.T) {
	assert.Empty(t, localNetworks(netip.MustParseAddr("127.0.0.1")))
	assert.Empty(t, localNetworks(netip.IPv6Loopback()))
}
