package relayclient

import (
	"cmp"
	"net"
	"net/url"
	"slices"
	"time"

	"github.com/backstep/backstep/netplay/internal/carrier"
	"github.com/backstep/backstep/netplay/internal/transport"
	"github.com/backstep/backstep/netplay/wire"
)

const (
	// The RTT to a relay is the least of a few Inits, which it answers without keeping anything.
	rttProbes  = 3
	rttSpacing = 100 * time.Millisecond
	// rttLife keeps one busy moment from counting for a whole evening.
	rttLife = 30 * time.Second
)

// relayAddr is one relay that we know of, and how far away it is.
type relayAddr struct {
	address string // a host and port
	url     string
	targets []net.Addr // nil until resolved, and where there is no UDP

	rtt      time.Duration // 0 until measured
	rttStale bool          // the next answer replaces it
	probes   []rttProbe
}

type rttProbe struct {
	handshake *wire.Dialer
	sentAt    time.Duration
}

// webSocketURL gives all of a service's relays the scheme of the one dialled and, with TLS, its port.
func webSocketURL(origin url.URL, address string) string {
	if host, _, err := net.SplitHostPort(address); err == nil && origin.Scheme == "wss" {
		address = net.JoinHostPort(host, cmp.Or(origin.Port(), "443"))
	}
	return (&url.URL{Scheme: cmp.Or(origin.Scheme, "ws"), Host: address, Path: wire.SocketPath}).String()
}

// addRelay returns the relay at an address, which it adds if it is new.
func (m *machine) addRelay(address string) *relayAddr {
	if at := slices.IndexFunc(m.relays, func(relay *relayAddr) bool { return relay.address == address }); at >= 0 {
		return m.relays[at]
	}
	relay := &relayAddr{address: address, url: webSocketURL(m.origin, address)}
	m.relays = append(m.relays, relay)
	if m.udp != nil {
		m.system.resolve(relay)
	}
	return relay
}

func (m *machine) addRelays(addresses []string) {
	for _, address := range addresses {
		if carrier.CheckAddress(address) == nil {
			m.addRelay(address)
		}
	}
}

func (m *machine) resolved(relay *relayAddr, targets []net.Addr) {
	relay.targets = targets
	m.link.Wake()
}

func (m *machine) handleService(service *wire.Service) {
	m.service = append([]string{service.Self}, service.Others...)
	m.relays = slices.DeleteFunc(m.relays, func(relay *relayAddr) bool {
		return relay != m.current && !slices.Contains(m.service, relay.address)
	})
	m.addRelays(m.service)
	m.link.Wake()
}

// measureRTTs probes the relays of a service, and returns when to come again.
func (m *machine) measureRTTs() (next time.Duration) {
	now := m.link.Now()
	next = transport.Never
	for _, relay := range m.relays {
		if len(relay.probes) == rttProbes && now-relay.probes[0].sentAt > rttLife && !m.membership.match.running() {
			relay.probes, relay.rttStale = nil, true
		}
		if len(relay.probes) == rttProbes || len(relay.targets) == 0 || len(m.service) < 2 {
			continue
		}
		next = now + rttSpacing
		if len(relay.probes) > 0 && now-relay.probes[len(relay.probes)-1].sentAt < rttSpacing {
			continue
		}
		if handshake, err := wire.NewDialer(m.config.Identity); err == nil {
			relay.probes = append(relay.probes, rttProbe{handshake, now})
			for _, target := range relay.targets {
				m.link.Write(handshake.Init(), target)
			}
		}
	}
	return next
}

// receiveRTTAnswer reports whether a Cookie answers one of measureRTTs' probes.
func (m *machine) receiveRTTAnswer(cookie []byte) bool {
	for _, relay := range m.relays {
		for _, probe := range relay.probes {
			if !probe.handshake.TakeCookie(cookie) {
				continue
			}
			if rtt := max(m.link.Now()-probe.sentAt, 1); relay.rtt == 0 || relay.rttStale || rtt < relay.rtt {
				relay.rtt, relay.rttStale = rtt, false
			}
			m.link.Notify()
			return true
		}
	}
	return false
}

func (m *machine) rtts() wire.RTTs {
	rtts := wire.RTTs{}
	for _, relay := range m.relays {
		if relay.rtt > 0 && slices.Contains(m.service, relay.address) {
			rtts[relay.address] = relay.rtt
		}
	}
	return rtts
}

// measured reports that no RTT is worth waiting for.
func (m *machine) measured() bool {
	return len(m.service) < 2 || m.udp == nil || m.onWebSocket() || len(m.rtts()) == len(m.service)
}
