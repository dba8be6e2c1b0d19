package online

import (
	"fmt"
	"net"
	"net/netip"
)

// The words of an invitation that is not a link. Whoever is invited may paste them with the address.
const (
	inviteToHost  = "On your network a friend joins "
	inviteToRoom  = "Your friend enters room "
	inviteAtRelay = " at the relay "
)

// Invitation says how a friend gets here. It is empty in the queue, and for a host's guest.
func (f *Flow) Invitation() string {
	page := f.webPage.Load()
	code := f.Room().Code
	switch {
	case f.listener != nil:
		return inviteToHost + f.hostAddress
	case code == "":
		return ""
	case page != nil:
		return *page + "#room=" + code
	}
	return inviteToRoom + code + inviteAtRelay + f.Address
}

// localAddress is where other machines of this network most likely reach a port.
func localAddress(listening net.Addr) string {
	port, _ := netip.ParseAddrPort(listening.String())
	addresses, _ := net.InterfaceAddrs() // with none, loopback is all there is
	for _, address := range addresses {
		if prefix, err := netip.ParsePrefix(address.String()); err == nil && prefix.Addr().Is4() && prefix.Addr().IsGlobalUnicast() {
			return netip.AddrPortFrom(prefix.Addr(), port.Port()).String()
		}
	}
	return fmt.Sprintf("127.0.0.1:%d", port.Port())
}
