package netplay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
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
	// RelayOnly keeps every packet on the relay, so that opponents never learn our address.
	RelayOnly bool
	// Journal is a file in which a running match's inputs are kept, so that another process with
	// the same Options.Key can [Relay.Rejoin] it.
	Journal string
	// DialTCP, if set, opens the WebSocket's connection instead of the system.
	DialTCP func(ctx context.Context, address string) (net.Conn, error)
}

// Relay is a connection to a relay. It is in at most one room, or the queue, at a time. Its methods
// may be called from any goroutine.
type Relay struct {
	endpoint
	config     RelayConfig
	udp        net.PacketConn
	onLoopback bool
	retiring   sync.WaitGroup // connections to former opponents, being closed

	dialing   *dialing
	tunnel    *tunnel
	probeAt   time.Duration
	scoutAt   time.Duration
	welcome   *wire.Welcome
	addresses []netip.AddrPort

	place      place
	peer       *Conn
	peerSocket *peerSocket
}

// DialRelay connects to a relay at a host and port, over UDP or, if that does not get through, a
// WebSocket. It keeps trying for 5 s.
func DialRelay(ctx context.Context, address string, options Options, config RelayConfig) (*Relay, error) {
	r := &Relay{config: config}
	options.Timeout = cmp.Or(options.Timeout, wire.RejoinTime)
	if err := r.init("the relay", options, r); err != nil {
		return nil, err
	}
	udp, targets, err := socketTo(ctx, address, r.options)
	if err != nil {
		return nil, err
	}
	r.udp = udp
	r.onLoopback = slices.ContainsFunc(targets, func(target net.Addr) bool { return udpAddress(target).Addr().IsLoopback() })
	host := strings.TrimSpace(address)
	if r.onLoopback && strings.HasPrefix(host, ":") {
		host = targets[0].String()
	}
	r.tunnel = &tunnel{relay: r, url: (&url.URL{Scheme: "ws", Host: host, Path: wire.SocketPath}).String()}
	r.tunnel.ctx, r.tunnel.stop = context.WithCancel(context.Background())

	r.dialing = newDialing(&r.endpoint, append(targets, viaTunnel), dialTime, r.connected)
	r.dialing.name, r.dialing.wantKey = "the relay at "+address, config.Key
	r.dialing.silence = fmt.Errorf("%w from a relay at %s in %v, over UDP or WebSocket: check the address, and that the relay is running",
		ErrNoAnswer, address, dialTime)
	r.tunnel.retryAt = r.now() + tunnelAfterDial
	r.start(linkSocket{udp, r.tunnel})

	// Another player's Listener completes the handshake too, but never welcomes us.
	welcoming, cancel := context.WithTimeout(ctx, 2*dialTime)
	defer cancel()
	if err := r.await(welcoming, func() bool { return r.welcome != nil }); err != nil {
		_ = r.Close() // the first error is the one that matters
		if ctx.Err() == nil && errors.Is(err, context.DeadlineExceeded) {
			err = r.dialing.silence
		}
		return nil, err
	}
	return r, nil
}

func (r *Relay) connected(channel *wire.Channel, from net.Addr) error {
	r.establish(channel, from)
	return nil
}

func (r *Relay) carry(datagram []byte) { r.write(datagram, r.remote) }

func (r *Relay) receive(datagram []byte, from net.Addr) error {
	kind := wire.KindOf(datagram)
	if kind.IsHandshake() {
		return r.dialing.receive(datagram, from)
	}
	payload, _, err := r.open(datagram)
	switch {
	case errors.Is(err, wire.ErrForeign) && from != viaTunnel && r.peerSocket != nil && !r.config.RelayOnly:
		return r.peerSocket.push(datagram, from)
	case err != nil:
		return err
	case from != viaTunnel && r.remote == viaTunnel && kind == wire.KindEcho:
		r.remote, r.probeAt = from, 0 // UDP works after all
		r.wake()
	case from != viaTunnel && r.remote != viaTunnel && kind != wire.KindChallenge:
		r.tunnel.drop() // the relay sends by UDP, so any WebSocket is spare
	}

	switch kind {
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
	next = r.dialing.tick(now)
	if r.channel == nil {
		r.tunnel.want(now)
		return next
	}
	r.chooseCarrier(now)
	if now >= r.probeAt {
		r.probeAt = now + linkKeepalive
		r.seal(wire.KindProbe, wire.Probe{Sent: now}.Append(nil))
	}
	if r.remote == viaTunnel && now >= r.scoutAt {
		r.scoutAt = now + scoutSpacing
		for _, target := range r.dialing.targets {
			if target != viaTunnel {
				r.write(r.sealFor(wire.KindProbe, wire.Probe{Path: wire.ScoutPath, Sent: now}.Append(nil)), target)
			}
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
	if silent && r.remote != viaTunnel && r.tunnel.queue != nil {
		r.remote, r.probeAt = viaTunnel, now
	}
}

// Key is the relay's public key.
func (r *Relay) Key() [32]byte { return r.channel.PeerKey }

// Err is why the connection to the relay has ended, or nil while it lives. A match that has gone
// direct outlives it.
func (r *Relay) Err() error { return r.failure() }

// Stats describes the connection to the relay. Its counts include all traffic with opponents.
func (r *Relay) Stats() Stats {
	r.mu.Lock()
	defer r.mu.Unlock()
	stats := r.commonStats()
	if stats.Path = PathRelay; r.remote == viaTunnel {
		stats.Path = PathWebSocket
	}
	return stats
}

// Close leaves the relay, and closes the connection to any opponent.
func (r *Relay) Close() error {
	var peer *Conn
	r.locked(func() { peer, r.place = r.peer, place{request: -1} })
	var err error
	if peer != nil {
		err = peer.Close()
	}
	err = errors.Join(err, r.close(wire.Bye{}))
	r.retiring.Wait()
	return err
}
