// Package relayclient is a player's connection to a relay. It connects, falls back from UDP to a
// WebSocket, reconnects after a silence, moves between the relays of a service, and asks again for
// whatever it had. It keeps the relay's latest word on our room, our match, or the match that we watch,
// and gives what concerns a group to package groupclient.
//
// It does not talk to the opponent. It gives out an [Event] when the relay pairs us with one, and a
// [Forwarder] then carries that connection's datagrams without looking inside.
//
// A new message from the relay gets a case in machine.Handle, and a new carrier goes in carriers.go.
//
// Concurrency: all state is in machine, which has no goroutine, lock, socket or clock. A [Client] runs
// one in a transport.Loop, and adds a goroutine for each name lookup, the WebSocket and a data channel.
// Every exported method may be called from any goroutine. No other lock is taken while the client's is held.
package relayclient

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/backstep/backstep/netplay/internal/carrier"
	"github.com/backstep/backstep/netplay/internal/neterr"
	"github.com/backstep/backstep/netplay/internal/paths"
	"github.com/backstep/backstep/netplay/internal/transport"
	"github.com/backstep/backstep/netplay/wire"
)

// measureTime is how long AwaitRTTs waits for every relay of a service to have answered.
const measureTime = 700 * time.Millisecond

// Config sets up a client. netplay.RelayConfig describes Key, Others and RelayOnly.
type Config struct {
	transport.Config
	Key          [32]byte
	Others       []string
	RelayOnly    bool
	ListenPacket carrier.ListenPacket
	DialTCP      carrier.DialTCP
	// DialWebRTC is nil outside a browser.
	DialWebRTC carrier.DialWebRTC
}

// Client is a running connection to a relay.
type Client struct {
	loop       *transport.Loop[*machine]
	clock      transport.Clock
	udp        *carrier.UDP // nil if there is only the WebSocket
	dialTCP    carrier.DialTCP
	dialWebRTC carrier.DialWebRTC
	onLoopback bool
	hasEvents  chan struct{}
}

// Dial connects to a relay at a host and port, or at a ws:// or wss:// address, and waits for its welcome.
func Dial(ctx context.Context, address string, config Config) (*Client, error) {
	c := &Client{dialTCP: config.DialTCP, dialWebRTC: config.DialWebRTC, hasEvents: make(chan struct{}, 1)}
	origin, first, err := c.open(ctx, strings.TrimSpace(address), config.ListenPacket)
	if err != nil {
		return nil, err
	}
	var udp carrier.Carrier
	if c.udp != nil {
		udp = c.udp
	}
	config.Others = config.Others[:min(len(config.Others), wire.MaxRelays)]
	timeout := carrier.DialTimeout + time.Duration(len(config.Others))*attemptTime
	noAnswer := fmt.Errorf("%w from a relay at %s in %v, over UDP or WebSocket: check the address, and that the relay is running",
		neterr.ErrNoAnswer, address, timeout)
	m := newMachine(config, c, udp, origin)
	c.clock = transport.NewClock(c.ClockDrift())
	c.loop = transport.NewLoop(c.clock, m.link, m)
	c.loop.Do(func(m *machine) { m.connect(first, timeout, noAnswer) })
	c.loop.Start(udp)

	// Another player's Listener completes the handshake too, but never welcomes us.
	welcoming, cancel := context.WithTimeout(ctx, timeout+carrier.DialTimeout)
	defer cancel()
	if err := c.loop.Await(welcoming, (*machine).welcomed); err != nil {
		_ = c.Close() // the first error is the one that matters
		return nil, explainTimeout(ctx, err, noAnswer)
	}
	return c, nil
}

// explainTimeout replaces the error of a deadline that we added to the caller's context.
func explainTimeout(caller context.Context, err, explanation error) error {
	if caller.Err() == nil && errors.Is(err, context.DeadlineExceeded) {
		return explanation
	}
	return err
}

// open opens the UDP socket, if one is to be used, and returns the relay that the player named.
// Origin is zero unless that was by a URL.
func (c *Client) open(ctx context.Context, address string, listen carrier.ListenPacket) (origin url.URL, first *relayAddr, err error) {
	if runtime.GOOS == "js" && !strings.Contains(address, "://") {
		address = "ws://" + address
	}
	if strings.Contains(address, "://") {
		parsed, err := url.Parse(address)
		if err != nil || parsed.Scheme != "ws" && parsed.Scheme != "wss" || parsed.Host == "" {
			return origin, nil, fmt.Errorf("%w %q: give a host and a port, or a ws:// or wss:// address", neterr.ErrAddress, address)
		}
		if strings.Trim(parsed.Path, "/") == "" {
			parsed.Path = wire.SocketPath
		}
		return *parsed, &relayAddr{address: parsed.Host, url: parsed.String()}, nil
	}
	first = &relayAddr{address: address}
	c.udp, first.targets, err = carrier.DialUDP(ctx, address, listen)
	if err != nil {
		return origin, nil, err
	}
	c.onLoopback = slices.ContainsFunc(first.targets, func(target net.Addr) bool { return carrier.AddrPort(target).Addr().IsLoopback() })
	if c.onLoopback && strings.HasPrefix(address, ":") {
		first.address = first.targets[0].String()
	}
	first.url = webSocketURL(origin, first.address)
	return origin, first, nil
}

func (c *Client) resolve(relay *relayAddr) {
	c.loop.Go(func(ctx context.Context) {
		targets, _ := carrier.Resolve(ctx, relay.address) // without any, that relay is left to its WebSocket
		c.loop.Do(func(m *machine) { m.resolved(relay, targets) })
	})
}

// runCarrier runs work until hangUp is called or the client is closed.
func (c *Client) runCarrier(work func(context.Context)) (hangUp func()) {
	attempt, hangUp := context.WithCancel(context.Background())
	c.loop.Go(func(ctx context.Context) {
		defer hangUp()
		stop := context.AfterFunc(ctx, hangUp)
		defer stop()
		work(attempt)
	})
	return hangUp
}

func (c *Client) openWebSocket(address string) (hangUp func()) {
	return c.runCarrier(func(ctx context.Context) {
		socket, err := carrier.DialWebSocket(ctx, address, c.dialTCP)
		if err == nil {
			c.loop.Do(func(m *machine) { m.webSocketOpened(address, socket) })
			_ = socket.Receive(c.loop.Deliver) // the link's timeout is what reports a lasting failure
			_ = socket.Close()                 // it has failed already
		}
		c.loop.Do(func(m *machine) { m.webSocketEnded(address, err) })
	})
}

func (c *Client) candidates(seenAt netip.AddrPort) []netip.AddrPort {
	if c.udp == nil {
		return nil
	}
	// Where UDP to the relay is blocked it sees no address, but UDP may still work within the LAN.
	return paths.Candidates(append([]netip.AddrPort{seenAt}, c.udp.LocalAddresses()...), c.onLoopback)
}

func (c *Client) signalEvents() {
	select {
	case c.hasEvents <- struct{}{}:
	default:
	}
}

// AwaitRTTs waits a little for the RTT to every relay of the service. Those that come later count too.
func (c *Client) AwaitRTTs(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, measureTime)
	defer cancel()
	_ = c.loop.Await(ctx, func(m *machine) bool { return m.measured() || m.membership.unfinished }) // the caller goes on either way
}

// ClockDrift is that of carrier.UDP.
func (c *Client) ClockDrift() float64 {
	if c.udp == nil {
		return 0
	}
	return c.udp.ClockDrift()
}

// Key is the relay's public key.
func (c *Client) Key() (key [32]byte) {
	c.loop.Do(func(m *machine) { key = m.config.Key })
	return key
}

// Service returns the addresses of the relays that work as one with this one, itself first.
func (c *Client) Service() (addresses []string) {
	c.loop.Do(func(m *machine) { addresses = slices.Clone(m.service) })
	return addresses
}

// Stats describe a connection. netplay.Stats describes the fields.
type Stats struct {
	transport.Stats
	RTT          time.Duration
	Reconnecting bool
	OnWebSocket  bool
	OnWebRTC     bool
}

// Stats describes the connection so far.
func (c *Client) Stats() (stats Stats) {
	c.loop.Do(func(m *machine) {
		stats = Stats{
			Stats: m.link.Stats(), RTT: m.rtt, Reconnecting: m.phase != connected && m.link.Err() == nil,
			OnWebSocket: m.onWebSocket(), OnWebRTC: m.onWebRTC(),
		}
	})
	return stats
}

// Err is why the connection has ended, or nil while it lives.
func (c *Client) Err() error { return c.loop.Err() }

// Close says goodbye, waits a little for that to arrive, and closes the carriers.
func (c *Client) Close() error { return c.loop.Close(wire.Bye{}) }
