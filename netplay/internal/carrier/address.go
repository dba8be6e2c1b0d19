package carrier

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/backstep/backstep/netplay/internal/neterr"
)

// maxTargets is how many of a host name's addresses are tried.
const maxTargets = 4

// CheckAddress reports why an address could be neither listened on nor dialled. It looks no name up.
func CheckAddress(address string) error {
	_, _, err := splitAddress(address)
	return err
}

func splitAddress(address string) (host string, port uint16, err error) {
	host, portText, err := net.SplitHostPort(strings.TrimSpace(address))
	if err != nil {
		return "", 0, fmt.Errorf("%w %q: give a host and a port, such as 192.0.2.1:7000, [2001:db8::1]:7000 or example.org:7000", neterr.ErrAddress, address)
	}
	number, err := strconv.ParseUint(portText, 10, 16)
	if err != nil {
		return "", 0, fmt.Errorf("%w %q: the port must be a number up to 65535", neterr.ErrAddress, address)
	}
	return host, uint16(number), nil
}

// Resolve returns the UDP addresses to dial for a host and port.
func Resolve(ctx context.Context, address string) ([]net.Addr, error) {
	ctx, cancel := context.WithTimeout(ctx, DialTimeout)
	defer cancel()
	host, port, err := splitAddress(address)
	if err != nil {
		return nil, err
	}
	if port == 0 {
		return nil, fmt.Errorf("%w %q: give the port that is listened on, not 0", neterr.ErrAddress, address)
	}
	var hosts []netip.Addr
	if literal, err := netip.ParseAddr(host); host == "" || literal.IsUnspecified() {
		// A listener's own ":7000" or "0.0.0.0:7000", pasted, means this machine.
		hosts = []netip.Addr{netip.AddrFrom4([4]byte{127, 0, 0, 1}), netip.IPv6Loopback()}
	} else if err == nil {
		hosts = []netip.Addr{literal}
	} else if hosts, err = net.DefaultResolver.LookupNetIP(ctx, "ip", host); err != nil {
		return nil, fmt.Errorf("%w %q: cannot find that host; check its spelling and your connection", neterr.ErrAddress, address)
	}

	// One of each family comes first, so that the cap cannot leave out the one that works.
	other := slices.IndexFunc(hosts, func(ip netip.Addr) bool { return ip.Unmap().Is4() != hosts[0].Unmap().Is4() })
	if other > 1 {
		hosts[1], hosts[other] = hosts[other], hosts[1]
	}
	var targets []net.Addr
	for _, ip := range hosts[:min(len(hosts), maxTargets)] {
		targets = append(targets, net.UDPAddrFromAddrPort(netip.AddrPortFrom(ip.Unmap(), port)))
	}
	return targets, nil
}

// AddrPort returns a UDP address in a form that can be compared. It is invalid for any other address.
func AddrPort(address net.Addr) netip.AddrPort {
	udp, ok := AnySource(address).(*net.UDPAddr)
	if !ok {
		return netip.AddrPort{}
	}
	return netip.AddrPortFrom(udp.AddrPort().Addr().Unmap(), udp.AddrPort().Port())
}

// explainListen turns the system's refusal of an address into advice.
func explainListen(address string, err error) error {
	// Windows has its own numbers, which syscall's constants do not match.
	const windowsInUse, windowsNotAvailable = syscall.Errno(10048), syscall.Errno(10049)
	var lookup *net.DNSError
	switch {
	case errors.Is(err, syscall.EADDRINUSE) || errors.Is(err, windowsInUse):
		return fmt.Errorf("cannot listen on %s: the port is in use; close the program that has it, or choose another", address)
	case errors.Is(err, syscall.EADDRNOTAVAIL) || errors.Is(err, windowsNotAvailable) || errors.As(err, &lookup):
		return fmt.Errorf("%w %q: it is not an address of this machine; leave out the host to listen on all of them", neterr.ErrAddress, address)
	}
	return fmt.Errorf("cannot listen on %s: %w", address, err)
}
