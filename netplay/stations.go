package netplay

import (
	"cmp"
	"context"
	"net"
	"net/url"
	"slices"
	"time"

	"github.com/backstep/backstep/netplay/wire"
)

const (
	// The round trip to a relay is the least of a few Inits, which it answers without keeping anything.
	tripProbes  = 3
	tripSpacing = 100 * time.Millisecond
	// tripLife keeps one busy moment from counting for a whole evening.
	tripLife = 30 * time.Second
	// measureTime is how long DialRelay waits for every relay of a service to have answered one.
	measureTime = 700 * time.Millisecond
)

// station is one relay that we know of.
type station struct {
	address string // a host and port
	url     string
	targets []net.Addr // nil until resolved, and where there is no UDP
	trip    time.Duration
	stale   bool // the next answer replaces trip
	probes  []tripProbe
}

type tripProbe struct {
	dialer *wire.Dialer
	sentAt time.Duration
}

// station finds or adds the relay at an address.
func (r *Relay) station(address string) *station {
	if at := slices.IndexFunc(r.stations, func(s *station) bool { return s.address == address }); at >= 0 {
		return r.stations[at]
	}
	s := &station{address: address, url: r.socketURL(address)}
	r.stations = append(r.stations, s)
	if r.hasUDP() {
		r.workers.Go(func() {
			lookup, cancel := context.WithTimeout(r.tunnel.ctx, dialTime)
			defer cancel()
			resolved, _ := resolve(lookup, address) // such a relay is left to its WebSocket
			r.locked(func() { s.targets = udpTargets(resolved) })
			r.wake()
		})
	}
	return s
}

// socketURL gives all of a service's relays the scheme of the first and, with TLS, its port.
func (r *Relay) socketURL(address string) string {
	if host, _, err := net.SplitHostPort(address); err == nil && r.origin.Scheme == "wss" {
		address = net.JoinHostPort(host, cmp.Or(r.origin.Port(), "443"))
	}
	return (&url.URL{Scheme: cmp.Or(r.origin.Scheme, "ws"), Host: address, Path: wire.SocketPath}).String()
}

func (r *Relay) takeService(service *wire.Service) {
	r.service = append([]string{service.Self}, service.Others...)
	r.stations = slices.DeleteFunc(r.stations, func(s *station) bool { return s != r.current && !slices.Contains(r.service, s.address) })
	for _, address := range r.service {
		if CheckAddress(address) == nil {
			r.station(address)
		}
	}
	r.wake()
}

func (r *Relay) measure(now time.Duration) (next time.Duration) {
	next = never
	for _, s := range r.stations {
		if len(s.probes) == tripProbes && now-s.probes[0].sentAt > tripLife && !r.place.match.running() {
			s.probes, s.stale = nil, true
		}
		if len(s.probes) == tripProbes || len(s.targets) == 0 || len(r.service) < 2 {
			continue
		}
		if next = now + tripSpacing; len(s.probes) > 0 && now-s.probes[len(s.probes)-1].sentAt < tripSpacing {
			continue
		}
		if dialer, err := wire.NewDialer(r.identity); err == nil {
			s.probes = append(s.probes, tripProbe{dialer, now})
			for _, target := range s.targets {
				r.write(dialer.Init(), target)
			}
		}
	}
	return next
}

// takeTrip reports whether the datagram answers one of measure's.
func (r *Relay) takeTrip(datagram []byte) bool {
	for _, s := range r.stations {
		for _, probe := range s.probes {
			if probe.dialer.TakeCookie(datagram) {
				if trip := max(r.now()-probe.sentAt, 1); s.trip == 0 || s.stale || trip < s.trip {
					s.trip, s.stale = trip, false
				}
				r.notify()
				return true
			}
		}
	}
	return false
}

func (r *Relay) trips() wire.Trips {
	trips := wire.Trips{}
	for _, s := range r.stations {
		if s.trip > 0 && slices.Contains(r.service, s.address) {
			trips[s.address] = s.trip
		}
	}
	return trips
}

func (r *Relay) measured() bool {
	return len(r.service) < 2 || r.remote == viaTunnel || len(r.trips()) == len(r.service)
}

// Others returns the addresses of the relays that work as one with this one, itself included. Keep
// them for RelayConfig.Others. A relay on its own has none.
func (r *Relay) Others() (addresses []string) {
	r.locked(func() { addresses = slices.Clone(r.service) })
	return addresses
}
