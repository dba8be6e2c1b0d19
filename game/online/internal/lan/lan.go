// Package lan announces hosts and relays on the local network, and finds them, by DNS-SD over IPv4 multicast
// DNS. An instance of the service _backstep._udp has the TXT keys "kind", which is "host" or "relay", and "name".
//
// Only networks with private or link-local addresses count as local, so that a server on a public
// address says nothing to its neighbours. In a browser the package does nothing, and links no mDNS code.
//
// Concurrency: [Announce] and [Browse] block until their context ends, and share nothing.
package lan

import (
	"errors"
	"net/netip"
)

// ErrNoNetwork says that there is nowhere to look.
var ErrNoNetwork = errors.New("this machine is on no local network")

// Service is a relay, or a game that waits for a guest.
type Service struct {
	Relay bool
	// Name is safe to print, but anyone on the network can claim any.
	Name    string
	Address netip.AddrPort
}
