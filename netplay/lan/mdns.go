//go:build !js

package lan

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"net"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/pion/logging"
	"github.com/pion/mdns/v2"
	"golang.org/x/net/ipv4"

	"github.com/backstep/backstep/netplay/wire"
)

const (
	serviceType = "_backstep._udp"
	gameKey     = "game"
	kindKey     = "kind"
	nameKey     = "name"
	kindHost    = "host"
	kindRelay   = "relay"
	// recheckSpacing is how often an announcer looks whether the machine's networks have changed.
	recheckSpacing = 5 * time.Second
	// recordSeconds is how long other programs may cache an answer. It is short, as none is ever withdrawn.
	recordSeconds = 10
)

// respond answers those who browse, until ctx ends.
func respond(ctx context.Context, game string, service Service, socket netip.AddrPort) {
	listening := socket.Addr().Unmap()
	for ctx.Err() == nil {
		networks := localNetworks(listening)
		conn, err := open(networks, responderOptions(game, service, listening, socket.Port())...)
		for unchanged := true; unchanged; {
			select {
			case <-ctx.Done():
				unchanged = false
			case <-time.After(recheckSpacing):
				unchanged = err == nil && slices.EqualFunc(networks, localNetworks(listening), network.equal)
			}
		}
		if err == nil {
			_ = conn.Close() // nothing is waiting to be sent
		}
	}
}

func responderOptions(game string, service Service, listening netip.Addr, port uint16) []mdns.ServerOption {
	kind := kindHost
	if service.Relay {
		kind = kindRelay
	}
	id := "backstep-" + strings.ToLower(rand.Text()[:10]) // random, so that no two need settle a conflict of names
	options := []mdns.ServerOption{
		mdns.WithLocalNames(id + ".local"),
		mdns.WithResponseTTL(recordSeconds),
		mdns.WithService(mdns.ServiceInstance{
			Instance: id, Service: serviceType, Domain: "local", Port: port,
			Text: []mdns.TXTEntry{
				mdns.NewTXTString(gameKey, game), mdns.NewTXTString(kindKey, kind),
				mdns.NewTXTString(nameKey, wire.CleanText(service.Name, wire.MaxNameRunes)),
			},
		}),
	}
	if !listening.IsUnspecified() {
		options = append(options, mdns.WithLocalAddress(listening.AsSlice()))
	}
	return options
}

// browse asks once a second until ctx ends, and calls found, from other goroutines, for each of the game's
// services that answers.
func browse(ctx context.Context, game string, found func(Service)) error {
	networks := localNetworks(netip.IPv4Unspecified())
	conn, err := open(networks)
	if err != nil {
		return err
	}
	defer conn.Close() //nolint:errcheck // nothing is waiting to be sent
	conn.OnServiceDiscovered(func(event mdns.ServiceEvent) {
		if service, ok := readService(event, game, networks); ok {
			found(service)
		}
	})
	if err := conn.Browse(ctx, serviceType); err != nil {
		return err
	}
	<-ctx.Done()
	return nil
}

// readService refuses an address beyond our networks, so that a neighbour cannot send players elsewhere.
func readService(event mdns.ServiceEvent, game string, networks []network) (service Service, ok bool) {
	address := netip.AddrPortFrom(event.Addr.Unmap(), event.Instance.Port)
	kind, itsGame := "", ""
	for _, entry := range event.Instance.Text {
		switch entry.Key {
		case gameKey:
			itsGame = string(entry.Value)
		case kindKey:
			kind = string(entry.Value)
		case nameKey:
			service.Name = strings.TrimSpace(wire.CleanText(string(entry.Value), wire.MaxNameRunes))
		}
	}
	service.Relay = kind == kindRelay
	service.Address = address.String()
	service.Name = cmp.Or(service.Name, address.Addr().String())
	near := slices.ContainsFunc(networks, func(n network) bool { return n.prefix.Contains(address.Addr()) })
	return service, itsGame == game && near && address.Port() != 0 && (kind == kindRelay || kind == kindHost)
}

// network is one address of this machine on a local network.
type network struct {
	device net.Interface
	prefix netip.Prefix
}

func (n network) equal(other network) bool {
	return n.device.Index == other.device.Index && n.prefix == other.prefix
}

// localNetworks returns those on which a socket that listens at that address is reached.
func localNetworks(listening netip.Addr) (networks []network) {
	const needed = net.FlagUp | net.FlagMulticast
	devices, _ := net.Interfaces() // without them there is no local network
	for _, device := range devices {
		if device.Flags&needed != needed || device.Flags&net.FlagLoopback != 0 {
			continue
		}
		addresses, _ := device.Addrs() // likewise
		for _, address := range addresses {
			prefix, _ := netip.ParsePrefix(address.String()) // the zero value is not local
			own := prefix.Addr()
			local := own.Is4() && (own.IsPrivate() || own.IsLinkLocalUnicast())
			if local && (listening.IsUnspecified() || listening == own) {
				networks = append(networks, network{device, prefix})
			}
		}
	}
	return networks
}

func open(networks []network, options ...mdns.ServerOption) (*mdns.Conn, error) {
	if len(networks) == 0 {
		return nil, errNoNetwork
	}
	var devices []net.Interface
	for _, n := range networks {
		devices = append(devices, n.device)
	}
	devices = slices.CompactFunc(devices, func(a, b net.Interface) bool { return a.Index == b.Index })

	// For a multicast address Go shares the port with other programs, such as the system's own responder.
	socket, err := net.ListenPacket("udp4", "224.0.0.251:5353")
	if err != nil {
		return nil, fmt.Errorf("cannot look on the local network: %w", err)
	}
	packets := ipv4.NewPacketConn(socket)
	ignoreUnicast(packets)
	silent := &logging.DefaultLoggerFactory{Writer: io.Discard}
	conn, err := mdns.NewServer(packets, nil, append(options, mdns.WithInterfaces(devices...), mdns.WithLoggerFactory(silent))...)
	if err != nil {
		_ = socket.Close() // the first error is the one that matters
		return nil, fmt.Errorf("cannot look on the local network: %w", err)
	}
	return conn, nil
}
