package netplay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/backstep/backstep/netplay/wire"
)

const (
	linkKeepalive = 500 * time.Millisecond
	// A WebSocket is tried when UDP has brought no handshake for the first of these times, or nothing
	// at all for the second.
	tunnelAfterDial    = time.Second
	tunnelAfterSilence = 2 * time.Second
	// scoutSpacing is how often UDP is tried again from a WebSocket.
	scoutSpacing = 2 * time.Second
)

// RelayConfig sets up a connection to a relay. The zero value is ready.
type RelayConfig struct {
	// Key, unless zero, is the public key that the relay must have. Keep [Relay.Key] from the first
	// connection and give it here ever after.
	Key [32]byte
	// Others are tried if the relay does not answer. Keep them from [Relay.Others], with the Key.
	Others []string
	// RelayOnly keeps every packet on the relay, so that opponents never learn our address.
	RelayOnly bool
	// Journal is a file in which a running match's inputs are kept, so that another process with
	// the same Options.Key can [Relay.Rejoin] it.
	Journal string
	// DialTCP, if set, opens the WebSocket's connection instead of the system.
	DialTCP func(ctx context.Context, address string) (net.Conn, error)
}

// Relay is a connection to a relay. It is in at most one room, or the queue, at a time. It keeps its
// place if the relay starts anew, and moves between the relays of a service as they ask. Its methods
// may be called from any goroutine.
type Relay struct {
	endpoint
	config     RelayConfig
	origin     url.URL // what was dialled, if that was a WebSocket
	udp        net.PacketConn
	onLoopback bool
	silence    error
	retiring   sync.WaitGroup // connections to former opponents, being closed

	stations []*station
	current  *station
	service  []string // the current relay first
	search   *search

	dialing   *dialing
	tunnel    *tunnel
	probeAt   time.Duration
	scoutAt   time.Duration
	welcomed  bool
	features  wire.Features // the relay's; none until this connection's welcome
	addresses []netip.AddrPort

	place      place
	peer       *Conn
	peerSocket *peerSocket
}

// DialRelay connects to a relay at a host and port, over UDP or, if that does not get through, a
// WebSocket. With a ws:// or wss:// address, and in a browser, it uses the WebSocket alone. It keeps
// trying for 5 s, and a little longer for each of RelayConfig.Others. If the journal has an unfinished
// match, it waits up to 33 s more to learn whether that still runs.
func DialRelay(ctx context.Context, address string, options Options, config RelayConfig) (*Relay, error) {
	r := &Relay{config: config}
	options.Timeout = cmp.Or(options.Timeout, wire.RejoinTime)
	if err := r.init("the relay", options, r); err != nil {
		return nil, err
	}
	first, err := r.locate(ctx, strings.TrimSpace(address))
	if err != nil {
		return nil, err
	}
	if simulated, ok := r.udp.(interface{ ClockDrift() float64 }); ok {
		r.drift = simulated.ClockDrift()
	}
	r.signingKey, r.tunnel = r.identity.SigningKey(), &tunnel{relay: r}
	r.tunnel.ctx, r.tunnel.stop = context.WithCancel(context.Background())
	others := config.Others[:min(len(config.Others), wire.MaxRelays)]
	patience := dialTime + time.Duration(len(others))*attemptTime
	r.silence = fmt.Errorf("%w from a relay at %s in %v, over UDP or WebSocket: check the address, and that the relay is running",
		ErrNoAnswer, address, patience)
	r.locked(func() {
		r.stations = []*station{first}
		for _, other := range others {
			if CheckAddress(other) == nil {
				r.station(other)
			}
		}
		r.seek(first, patience, nil)
	})
	r.start(linkSocket{r.udp, r.tunnel})

	// Another player's Listener completes the handshake too, but never welcomes us.
	welcoming, cancel := context.WithTimeout(ctx, patience+dialTime)
	defer cancel()
	if err := r.await(welcoming, func() bool { return r.welcomed }); err != nil {
		_ = r.Close() // the first error is the one that matters
		if ctx.Err() == nil && errors.Is(err, context.DeadlineExceeded) {
			err = r.silence
		}
		return nil, err
	}
	if err := r.reclaim(ctx); err != nil {
		r.locked(func() { r.fail(err) }) // a goodbye would give the match up
		_ = r.Close()                    // as above
		return nil, err
	}
	measuring, stop := context.WithTimeout(ctx, measureTime)
	defer stop()
	_ = r.await(measuring, func() bool { return r.measured() || r.place.past != nil }) // those that answer later count too
	return r, nil
}

// locate opens the socket, and returns the relay that the player named.
func (r *Relay) locate(ctx context.Context, address string) (first *station, err error) {
	if runtime.GOOS == "js" && !strings.Contains(address, "://") {
		address = "ws://" + address
	}
	if strings.Contains(address, "://") {
		origin, err := url.Parse(address)
		if err != nil || origin.Scheme != "ws" && origin.Scheme != "wss" || origin.Host == "" {
			return nil, fmt.Errorf("%w %q: give a host and a port, or a ws:// or wss:// address", ErrAddress, address)
		}
		if strings.Trim(origin.Path, "/") == "" {
			origin.Path = wire.SocketPath
		}
		r.origin, r.udp, r.config.RelayOnly = *origin, noUDP(), true
		return &station{address: origin.Host, url: origin.String()}, nil
	}
	first = &station{address: address}
	if r.udp, first.targets, err = socketTo(ctx, address, r.options); err != nil {
		return nil, err
	}
	r.onLoopback = slices.ContainsFunc(first.targets, func(target net.Addr) bool { return udpAddress(target).Addr().IsLoopback() })
	if r.onLoopback && strings.HasPrefix(address, ":") {
		first.address = first.targets[0].String()
	}
	first.url = r.socketURL(first.address)
	return first, nil
}

func (r *Relay) carry(datagram []byte) { r.write(datagram, r.remote) }

func (r *Relay) receive(datagram []byte, from net.Addr) error {
	kind := wire.KindOf(datagram)
	if kind == wire.KindCookie && r.takeTrip(datagram) {
		return nil
	}
	if kind.IsHandshake() {
		return r.dialing.receive(datagram, from)
	}
	payload, _, err := r.open(datagram)
	switch {
	case errors.Is(err, wire.ErrForeign) && from != viaTunnel && r.peerSocket != nil && !r.config.RelayOnly:
		return r.peerSocket.push(datagram, from)
	case err != nil:
		return err
	case r.err != nil: // an answer would make us seem present, and so to blame for our missing inputs
		return errStale
	case r.search != nil && r.search.move != nil:
		return errStale
	case from != viaTunnel && r.remote == viaTunnel && kind == wire.KindEcho:
		r.remote, r.probeAt = from, 0 // UDP works after all
		r.wake()
	case from != viaTunnel && r.remote != viaTunnel && kind != wire.KindChallenge:
		r.tunnel.drop() // the relay sends by UDP, so any WebSocket is spare
	}

	r.stayConnected()
	switch kind {
	case wire.KindLive:
		return r.takeLive(payload)
	case wire.KindForward:
		if r.peerSocket == nil {
			return errStale
		}
		return r.peerSocket.push(payload, viaRelay)
	case wire.KindStream:
		return r.takeStream(payload)
	case wire.KindChallenge:
		r.write(r.sealFor(wire.KindProof, payload), from)
	case wire.KindEcho:
		probe, err := wire.ParseProbe(payload)
		if err == nil && probe.Sent >= 0 && probe.Sent <= r.heardAt {
			r.stats.RoundTrip = r.heardAt - probe.Sent
		}
		return err
	}
	return nil
}

func (r *Relay) tick(now time.Duration) (next time.Duration) {
	next = min(r.keepConnected(now), r.measure(now))
	if r.channel == nil || r.search != nil && r.search.move != nil {
		return next
	}
	r.chooseCarrier(now)
	worried := now-r.heardAt >= worrySilence+r.stats.RoundTrip
	if now >= r.probeAt || worried && r.probeAt-now <= linkKeepalive-worrySpacing {
		r.probeAt = now + linkKeepalive
		r.seal(wire.KindProbe, wire.Probe{Sent: now}.Append(nil))
	}
	next = min(next, max(now+worrySpacing, r.heardAt+worrySilence+r.stats.RoundTrip))
	if r.remote == viaTunnel && now >= r.scoutAt {
		r.scoutAt = now + scoutSpacing
		for _, target := range r.current.targets {
			r.write(r.sealFor(wire.KindProbe, wire.Probe{Path: wire.ScoutPath, Sent: now}.Append(nil)), target)
		}
	}
	return min(next, r.probeAt)
}

// chooseCarrier moves to a WebSocket when UDP falls silent. The channel is the same on both.
func (r *Relay) chooseCarrier(now time.Duration) {
	silent := now-r.heardAt > tunnelAfterSilence
	if silent || r.remote == viaTunnel {
		r.tunnel.want(now)
	}
	if silent && r.tunnel.queue != nil && now-r.tunnel.openedAt > 2*tunnelAfterSilence {
		r.tunnel.drop() // TCP may never notice that its address has changed
	}
	if silent && r.remote != viaTunnel && r.tunnel.queue != nil && r.tunnel.url == r.current.url {
		r.remote, r.probeAt = viaTunnel, now
	}
}

// Key is the relay's public key.
func (r *Relay) Key() (key [32]byte) {
	r.locked(func() { key = r.config.Key })
	return key
}

// Err is why the connection to the relay has ended, or nil while it lives. A match that has gone
// direct outlives it.
func (r *Relay) Err() error { return r.failure() }

// Stats describes the connection to the relay. Its counts include all traffic with opponents.
func (r *Relay) Stats() Stats {
	r.mu.Lock()
	defer r.mu.Unlock()
	stats := r.commonStats()
	stats.Reconnecting = r.search != nil && r.err == nil
	if stats.Path = PathRelay; r.remote == viaTunnel {
		stats.Path = PathWebSocket
	}
	return stats
}

// Close leaves the relay, and closes the connection to any opponent.
func (r *Relay) Close() error {
	var peer *Conn
	r.locked(func() {
		r.place.match.close()
		peer, r.place = r.peer, place{request: -1, denied: net.ErrClosed}
	})
	var err error
	if peer != nil {
		err = peer.Close()
	}
	err = errors.Join(err, r.close(wire.Bye{}))
	r.retiring.Wait()
	return err
}
