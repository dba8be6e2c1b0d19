package netplay

import (
	"net"
	"net/netip"
	"slices"
	"time"

	"github.com/backstep/backstep/netplay/wire"
)

const (
	// maxCandidates bounds the addresses that an opponent can aim our probes at, at any one time.
	// maxCandidatesEver bounds them for the connection's life.
	maxCandidates     = 8
	maxCandidatesEver = 32
	// primingTTL gets a packet out through our own router, but not as far as the opponent's.
	primingTTL = 2

	probeSpacing = time.Second
	// A new path gets a volley of probes, and so does one that misses an echo.
	volleySpacing = 100 * time.Millisecond
	volleyProbes  = 25
	// coldSpacing is for paths that never worked. It is well within a router's 30 s of memory.
	coldSpacing = 10 * time.Second
	// deadAfter is the time without an echo after which a path is given up. By then 15 probes have
	// failed in a row.
	deadAfter = 2500 * time.Millisecond

	// quietFrames without a direct input packet call the relay in, for troubleTime.
	quietFrames = 3.3
	troubleTime = 10 * time.Second
	// startGrace lets the last of the sparse packets that are sent before a start arrive.
	startGrace = 500 * time.Millisecond
	// wishTime is how long the opponent's wish for the relay holds, unless a later probe repeats it.
	wishTime = 4 * time.Second
	// switchMargin keeps two paths of about the same length from taking turns.
	switchMargin = 10 * time.Millisecond
	// recentEchoes running must be slow before the relay counts as quicker. One late echo says only
	// that a machine was busy, and would move the average by more than switchMargin.
	recentEchoes = 4
)

// path is one way to the opponent.
type path struct {
	to         net.Addr
	address    netip.AddrPort // invalid for the relay
	open       bool           // it may be probed
	roundTrip  time.Duration  // 0 until it has worked
	recent     [recentEchoes]time.Duration
	echoAt     time.Duration
	probeAt    time.Duration // the last probe
	unanswered int
	askedAt    time.Duration // the first of those
}

func (p *path) alive(now time.Duration) bool { return p.roundTrip > 0 && now-p.echoAt < deadAfter }

// doubtful reports that an echo is overdue.
func (p *path) doubtful(now time.Duration) bool {
	return p.unanswered > 0 && now-p.askedAt > 2*p.roundTrip+volleySpacing
}

func (p *path) spacing(now time.Duration) time.Duration {
	switch {
	case p.unanswered < volleyProbes && (p.roundTrip == 0 || p.doubtful(now)):
		return volleySpacing
	case p.roundTrip == 0:
		return coldSpacing
	}
	return probeSpacing
}

// router picks the paths for a connection that began through a relay. The relay always works, so
// play starts there while direct paths are probed. The quickest live one then carries every packet,
// and the relay carries them too whenever that path is in doubt.
type router struct {
	conn         *Conn
	opponentKey  [32]byte
	opponentName string
	relayOnly    bool

	paths     []*path // the relay first
	added     int
	direct    *path // the best, which may have died; nil if none has worked
	announced []netip.AddrPort

	inputsAt     time.Duration // the opponent's last direct input packet, in inputsMatch
	inputsMatch  int
	troubleUntil time.Duration
	wishUntil    time.Duration
}

func (r *router) reset() {
	*r = router{conn: r.conn, opponentKey: r.opponentKey, opponentName: r.opponentName, relayOnly: r.relayOnly, added: r.added / 2}
	r.paths = []*path{{to: viaRelay, open: true, probeAt: -coldSpacing}}
}

func (r *router) relayIsQuicker(now time.Duration) bool {
	relay := r.paths[0]
	return relay.alive(now) && relay.roundTrip+switchMargin < slices.Min(r.direct.recent[:])
}

func (r *router) hasDirect(now time.Duration) bool { return r.direct != nil && r.direct.alive(now) }

func (r *router) isDirect(now time.Duration) bool { return r.hasDirect(now) && !r.relayIsQuicker(now) }

func (r *router) carry(datagram []byte) {
	c, now := r.conn, r.conn.now()
	if r.hasDirect(now) {
		c.write(datagram, r.direct.to)
		r.watchInputs(now)
		// Before play nothing shows that the path is lossy, and a Start that is lost twice stalls one side.
		arranging := !c.mailbox.running && wire.KindOf(datagram) == wire.KindStream
		if !arranging && now >= max(r.troubleUntil, r.wishUntil) && !r.direct.doubtful(now) && !r.relayIsQuicker(now) {
			return
		}
	}
	c.write(datagram, viaRelay)
}

// watchInputs notices a direct path that has dropped a few packets running. The trouble may be in
// that direction alone, so the opponent is told at once.
func (r *router) watchInputs(now time.Duration) {
	box := &r.conn.mailbox
	if !box.running || now < box.startAt+startGrace || r.inputsMatch != box.match || float64(now-r.inputsAt) < quietFrames*float64(box.period) {
		return
	}
	if now >= r.troubleUntil {
		r.paths[0].probeAt = -coldSpacing
		r.conn.wake()
	}
	r.troubleUntil = now + troubleTime
}

// observe notes an authentic packet, or a copy of one.
func (r *router) observe(kind wire.Kind, from net.Addr, newest bool) {
	if from == viaRelay {
		return
	}
	if now := r.conn.now(); kind.IsInputs() && r.conn.mailbox.running {
		r.watchInputs(now)
		r.inputsAt, r.inputsMatch = now, r.conn.mailbox.match
	}
	// A router may send from a port that neither the relay nor the opponent knows of.
	if newest || kind == wire.KindProbe {
		if p := r.add(udpAddress(from)); p != nil {
			p.open = true
			r.conn.wake()
		}
	}
}

// add returns the path if it is new and allowed. It takes the place of the one longest unheard.
func (r *router) add(address netip.AddrPort) *path {
	if r.relayOnly || r.added == maxCandidatesEver || slices.ContainsFunc(r.paths, func(p *path) bool { return p.address == address }) ||
		!r.conn.relay.mayProbe(address) {
		return nil
	}
	r.added++
	added := &path{to: net.UDPAddrFromAddrPort(address), address: address, probeAt: -coldSpacing}
	if len(r.paths) <= maxCandidates {
		r.paths = append(r.paths, added)
		return added
	}
	stalest := slices.MinFunc(r.paths[1:], func(a, b *path) int { return int(min(max(a.echoAt-b.echoAt, -1), 1)) })
	if stalest == r.direct {
		r.direct = nil
	}
	r.paths[slices.Index(r.paths, stalest)] = added
	return added
}

// takeCandidates primes our router for the opponent's addresses, and probes none until the opponent
// has done the same. A probe that reaches a Linux router first makes it move its host to another port.
func (r *router) takeCandidates(candidates *wire.Candidates) {
	c := r.conn
	if r.relayOnly {
		return
	}
	for _, address := range candidates.Addresses[:min(len(candidates.Addresses), maxCandidates)] {
		if p := r.add(netip.AddrPortFrom(address.Addr().Unmap(), address.Port())); p != nil && p.address.Addr().Is4() {
			c.relay.prime(c.sealFor(wire.KindEcho, wire.Probe{Sent: -1}.Append(nil)), p.to)
		}
	}
	if len(candidates.Addresses) > 0 {
		r.announce()
		c.post(wire.Message{Candidates: &wire.Candidates{Primed: true}})
	}
	if candidates.Primed {
		for _, p := range r.paths {
			p.open = true
		}
		c.wake()
	}
}

// announce tells the opponent our addresses, whenever they change.
func (r *router) announce() {
	if ours := r.conn.relay.ownAddresses(); !r.relayOnly && !slices.Equal(ours, r.announced) {
		r.announced = ours
		r.conn.post(wire.Message{Candidates: &wire.Candidates{Addresses: ours}})
	}
}

func (r *router) tick(now time.Duration) (next time.Duration) {
	r.announce()
	next = now + probeSpacing
	for index, p := range r.paths {
		if !p.open {
			continue
		}
		if now-p.probeAt >= p.spacing(now) {
			if p.unanswered == 0 {
				p.askedAt = now
			}
			p.probeAt, p.unanswered = now, p.unanswered+1
			probe := wire.Probe{WantRelay: now < r.troubleUntil, Path: byte(index), Sent: now}
			r.conn.write(r.conn.sealFor(wire.KindProbe, probe.Append(nil)), p.to)
		}
		next = min(next, p.probeAt+p.spacing(now))
		if p.unanswered > 0 && p.unanswered < volleyProbes {
			next = min(next, now+volleySpacing) // to see whether it becomes doubtful
		}
	}
	return next
}

func (r *router) takeProbe(kind wire.Kind, payload []byte, from net.Addr) error {
	c, now := r.conn, r.conn.now()
	probe, err := wire.ParseProbe(payload)
	switch {
	case err != nil:
		return err
	case kind == wire.KindProbe:
		if probe.WantRelay {
			r.wishUntil = now + wishTime
		}
		if c.err == nil {
			c.write(c.sealFor(wire.KindEcho, probe.Append(nil)), from)
		}
	case probe.Sent >= 0 && probe.Sent <= now && int(probe.Path) < len(r.paths):
		r.takeEcho(r.paths[probe.Path], now, max(now-probe.Sent, 1))
	}
	return nil
}

func (r *router) takeEcho(p *path, now, roundTrip time.Duration) {
	if !p.alive(now) {
		p.roundTrip = roundTrip
		for i := range p.recent {
			p.recent[i] = roundTrip
		}
	}
	copy(p.recent[1:], p.recent[:])
	p.recent[0] = roundTrip
	p.roundTrip += (roundTrip - p.roundTrip) / 4
	p.echoAt, p.unanswered = now, 0
	if p != r.paths[0] && (!r.hasDirect(now) || r.direct.doubtful(now) || p.roundTrip+switchMargin/5 < r.direct.roundTrip) {
		r.direct = p
	}
}
