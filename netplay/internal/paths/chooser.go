// Package paths finds the ways to an opponent who was met through a relay, and picks among them.
//
// The relay always works, so packets start there while the opponent's addresses are probed, which
// also opens both NATs. The quickest live direct path then carries every packet, and the relay carries
// them too whenever that path is in doubt. "Paths" in docs/protocol.md gives the steps.
//
// Concurrency: a [Chooser] is a state machine with no goroutine, lock, socket or clock. Its owner
// makes one call at a time.
package paths

import (
	"net"
	"net/netip"
	"slices"
	"time"

	"github.com/backstep/backstep/netplay/internal/carrier"
	"github.com/backstep/backstep/netplay/wire"
)

const (
	// lostInARow is how many of a Flow's intervals without a direct packet mean that the path is
	// lossy. The relay is then used as well, for lossyTime.
	lostInARow = 3.3
	lossyTime  = 10 * time.Second
	// flowGrace lets the last of the sparse packets that are sent before a Flow's start arrive.
	flowGrace = 500 * time.Millisecond
	// requestTime is how long the opponent's request for the relay holds, unless a later probe repeats it.
	requestTime = 4 * time.Second
	// switchMargin keeps two paths with about the same RTT from taking turns.
	switchMargin = 10 * time.Millisecond
)

// Link is the connection whose packets are routed. See transport.Link.
type Link interface {
	Now() time.Duration
	Encrypt(kind wire.Kind, payload []byte) []byte
	Write(datagram []byte, to net.Addr)
	Post(message wire.Message)
	Wake()
	Err() error
}

// Network is the socket that direct paths share with the connection to the relay.
type Network interface {
	// OwnAddresses are where the opponent might reach us.
	OwnAddresses() []netip.AddrPort
	// MayProbe reports whether an opponent could really be at an address.
	MayProbe(address netip.AddrPort) bool
	// SendWithTTL sends a datagram that dies after that many hops, where the system can.
	SendWithTTL(datagram []byte, to netip.AddrPort, ttl int)
}

// Flow is a run of packets that the opponent sends at a steady rate, so that a gap in it shows loss
// much sooner than probes would. The zero value is no flow.
type Flow struct {
	// ID tells one flow from the next, and is not 0.
	ID              int
	Start, Interval time.Duration
}

// Chooser probes paths and routes datagrams.
type Chooser struct {
	link      Link
	network   Network
	relayOnly bool
	flow      Flow
	knowledge
}

// knowledge is what holds only for one run of the opponent's program.
type knowledge struct {
	paths     []*path // the relay's first; a probe names its path by the index
	direct    *path   // the best, which may have died; nil if none has worked
	added     int
	announced []netip.AddrPort

	seenFlow       int // the flow whose last direct packet came at seenFlowAt
	seenFlowAt     time.Duration
	lossyUntil     time.Duration
	requestedUntil time.Duration // the opponent has asked us to use the relay too
}

// New returns a chooser that knows only the relay. With relayOnly it never tries or reveals an address.
func New(link Link, network Network, relayOnly bool) *Chooser {
	c := &Chooser{link: link, network: network, relayOnly: relayOnly}
	c.Reset()
	return c
}

// Reset forgets every direct path, after a new handshake.
func (c *Chooser) Reset() {
	c.knowledge = knowledge{
		paths: []*path{{to: carrier.ViaRelay, enabled: true, probedAt: probeAtOnce}},
		added: c.added / 2, // an opponent who rejoins has new addresses, but gets no fresh allowance
	}
}

func (c *Chooser) relay() *path { return c.paths[0] }

// HasDirect reports whether a direct path is alive.
func (c *Chooser) HasDirect() bool { return c.direct != nil && c.direct.alive(c.link.Now()) }

// IsDirect reports whether a direct path is alive and the relay is no quicker.
func (c *Chooser) IsDirect() bool { return c.HasDirect() && !c.relayIsQuicker() }

func (c *Chooser) relayIsQuicker() bool {
	return c.relay().alive(c.link.Now()) && c.relay().rtt+switchMargin < slices.Min(c.direct.recent[:])
}

// Route sends an encrypted datagram directly, through the relay, or both ways.
func (c *Chooser) Route(datagram []byte) {
	if c.HasDirect() {
		c.link.Write(datagram, c.direct.to)
		c.checkFlow()
		if !c.needsRelayToo(wire.KindOf(datagram)) {
			return
		}
	}
	c.link.Write(datagram, carrier.ViaRelay)
}

func (c *Chooser) needsRelayToo(kind wire.Kind) bool {
	now := c.link.Now()
	// Without a flow nothing shows that the path is lossy, and a message that is lost twice comes very late.
	unwatched := c.flow.ID == 0 && kind == wire.KindStream
	return unwatched || now < max(c.lossyUntil, c.requestedUntil) || c.direct.echoOverdue(now) || c.relayIsQuicker()
}

// SetFlow says what the opponent is sending from now on.
func (c *Chooser) SetFlow(flow Flow) { c.flow = flow }

// ObserveFlow notes an authentic packet of the flow, or a copy of one.
func (c *Chooser) ObserveFlow(from net.Addr) {
	if from != carrier.ViaRelay && c.flow.ID != 0 {
		c.checkFlow()
		c.seenFlow, c.seenFlowAt = c.flow.ID, c.link.Now()
	}
}

// checkFlow notices a direct path that has dropped a few packets in a row. The loss may be in that
// direction alone, so a probe tells the opponent at once.
func (c *Chooser) checkFlow() {
	now := c.link.Now()
	watched := c.flow.ID != 0 && c.flow.ID == c.seenFlow && now >= c.flow.Start+flowGrace
	if !watched || float64(now-c.seenFlowAt) < lostInARow*float64(c.flow.Interval) {
		return
	}
	if now >= c.lossyUntil {
		c.relay().probedAt = probeAtOnce
		c.link.Wake()
	}
	c.lossyUntil = now + lossyTime
}

// Tick sends the probes that are due, and returns when to come again.
func (c *Chooser) Tick() (next time.Duration) {
	c.announce()
	now := c.link.Now()
	next = now + probeSpacing
	for index, p := range c.paths {
		if !p.enabled {
			continue
		}
		if now >= p.nextProbeAt(now) {
			p.recordProbe(now)
			probe := wire.Probe{WantRelay: now < c.lossyUntil, Path: byte(index), Sent: now}
			c.link.Write(c.link.Encrypt(wire.KindProbe, probe.Append(nil)), p.to)
		}
		next = min(next, p.nextProbeAt(now))
		if p.unanswered > 0 && p.unanswered < burstProbes {
			next = min(next, now+burstSpacing) // to see whether the echo becomes overdue
		}
	}
	return next
}

// ReceiveProbe answers the payload of a probe, the way that it came.
func (c *Chooser) ReceiveProbe(payload []byte, from net.Addr) error {
	probe, err := wire.ParseProbe(payload)
	if err != nil {
		return err
	}
	if probe.WantRelay {
		c.requestedUntil = c.link.Now() + requestTime
	}
	if c.link.Err() == nil {
		c.link.Write(c.link.Encrypt(wire.KindEcho, probe.Append(nil)), from)
	}
	return nil
}

// ReceiveEcho takes the payload of an answer to one of our probes.
func (c *Chooser) ReceiveEcho(payload []byte) error {
	now := c.link.Now()
	probe, err := wire.ParseProbe(payload)
	if err != nil || probe.Sent < 0 || probe.Sent > now || int(probe.Path) >= len(c.paths) {
		return err
	}
	p := c.paths[probe.Path]
	p.recordEcho(now, max(now-probe.Sent, 1))
	if p != c.relay() && (!c.HasDirect() || c.direct.echoOverdue(now) || p.rtt+switchMargin/5 < c.direct.rtt) {
		c.direct = p
	}
	return nil
}
