package webconn

import (
	"context"
	"net/http"
	"net/netip"
	"slices"
	"strings"
)

// Proxies are the addresses whose word on a client's address is believed.
type Proxies []netip.Prefix

func (p Proxies) has(address netip.Addr) bool {
	address = address.Unmap().WithZone("")
	return slices.ContainsFunc(p, func(prefix netip.Prefix) bool { return prefix.Contains(address) })
}

// client reads X-Forwarded-For from its end, since each proxy adds the address that it heard from. It stops at the
// first that is not a proxy's: whatever comes before that is the client's own word.
func (p Proxies) client(peer netip.Addr, header http.Header) netip.Addr {
	hops := strings.Split(strings.Join(header.Values("X-Forwarded-For"), ","), ",")
	for _, hop := range slices.Backward(hops) {
		address := parseHop(strings.TrimSpace(hop))
		if !p.has(peer) || !address.IsValid() {
			break
		}
		peer = address
	}
	return peer
}

// parseHop allows a port, which some proxies add.
func parseHop(text string) netip.Addr {
	if withPort, err := netip.ParseAddrPort(text); err == nil {
		return withPort.Addr().Unmap()
	}
	address, _ := netip.ParseAddr(strings.Trim(text, "[]")) // the caller checks validity
	return address.Unmap()
}

type secureKey struct{}

// Unproxy gives next each request with the client's own address as its RemoteAddr.
func (p Proxies) Unproxy(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		peer, err := netip.ParseAddrPort(r.RemoteAddr)
		if err == nil && p.has(peer.Addr()) {
			secure := strings.HasPrefix(strings.ToLower(r.Header.Get("X-Forwarded-Proto")), "https")
			r = r.WithContext(context.WithValue(r.Context(), secureKey{}, secure))
			r.RemoteAddr = netip.AddrPortFrom(p.client(peer.Addr(), r.Header), peer.Port()).String()
		}
		next.ServeHTTP(w, r)
	})
}

// Address is that of a request's client, or zero if its network has no addresses.
func Address(r *http.Request) netip.Addr {
	address, _ := netip.ParseAddrPort(r.RemoteAddr)
	return address.Addr()
}

// Secure reports whether the client uses TLS, to us or to a trusted proxy.
func Secure(r *http.Request) bool {
	if secure, proxied := r.Context().Value(secureKey{}).(bool); proxied {
		return secure
	}
	c := connOf(r)
	return c != nil && c.secure
}
