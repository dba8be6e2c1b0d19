// Package lan announces a game's hosts and relays on the local network, and finds them, by DNS-SD over IPv4
// multicast DNS. An instance of the service _backstep._udp has the TXT keys "game", "kind", which is "host" or
// "relay", and "name".
//
// Only networks with private or link-local addresses count as local, so that a server on a public
// address says nothing to its neighbours. In a browser the package does nothing, and links no mDNS code.
//
// Concurrency: announcements and searches share nothing, and any number may run at once.
package lan

import (
	"context"
	"errors"
	"net/netip"
)

// errNoNetwork says that there is nowhere to look.
var errNoNetwork = errors.New("this machine is on no local network")

// Service is a relay, or a game that waits for a guest.
type Service struct {
	// Relay says that Address is for netplay.DialRelay. Otherwise it is for netplay.Dial.
	Relay bool
	// Name has at most 32 characters. One that was found is safe to print and never empty, but anyone on the
	// network can claim any.
	Name string
	// Address is an IP address and a port.
	Address string
}

// Announce lets a [Search] for that game, which is netplay.Options.Game, find the service. It blocks until ctx ends.
//
// The service's address is the one listened on, as the socket gives it. If that is the wildcard it is announced on
// every local network, and otherwise only on its own. For one on loopback, or one that is no IP address and port,
// and in a browser, Announce returns at once.
func Announce(ctx context.Context, game string, service Service) {
	listening, err := netip.ParseAddrPort(service.Address)
	if err == nil && !listening.Addr().IsLoopback() {
		respond(ctx, game, service, listening)
	}
}
