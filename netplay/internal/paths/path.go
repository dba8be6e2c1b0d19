package paths

import (
	"net"
	"net/netip"
	"time"
)

const (
	probeSpacing = time.Second
	// A new path gets a burst of probes, and so does one that misses an echo.
	burstSpacing = 100 * time.Millisecond
	burstProbes  = 25
	// coldSpacing is for paths that never worked. It is well within the 30 s for which a NAT keeps a mapping.
	coldSpacing = 10 * time.Second
	// deadAfter is the time without an echo after which a path is given up. By then 15 probes have
	// failed in a row.
	deadAfter = 2500 * time.Millisecond
	// recentEchoes in a row must be slow before the relay counts as quicker. One late echo says only
	// that a machine was busy, and would move the average by more than switchMargin.
	recentEchoes = 4

	// probeAtOnce is a time of the last probe that makes the next one due.
	probeAtOnce = -coldSpacing
)

// path is one way to the opponent, and what probing has shown of it.
type path struct {
	to      net.Addr
	address netip.AddrPort // invalid for the relay
	enabled bool           // it may be probed

	rtt      time.Duration // smoothed; 0 until the path has worked
	recent   [recentEchoes]time.Duration
	echoAt   time.Duration
	probedAt time.Duration

	unanswered        int // probes since the last echo
	firstUnansweredAt time.Duration
}

func (p *path) alive(now time.Duration) bool { return p.rtt > 0 && now-p.echoAt < deadAfter }

func (p *path) echoOverdue(now time.Duration) bool {
	return p.unanswered > 0 && now-p.firstUnansweredAt > 2*p.rtt+burstSpacing
}

func (p *path) nextProbeAt(now time.Duration) time.Duration {
	switch {
	case p.unanswered < burstProbes && (p.rtt == 0 || p.echoOverdue(now)):
		return p.probedAt + burstSpacing
	case p.rtt == 0:
		return p.probedAt + coldSpacing
	}
	return p.probedAt + probeSpacing
}

func (p *path) recordProbe(now time.Duration) {
	if p.unanswered == 0 {
		p.firstUnansweredAt = now
	}
	p.probedAt = now
	p.unanswered++
}

func (p *path) recordEcho(now, rtt time.Duration) {
	if !p.alive(now) {
		p.rtt = rtt
		for i := range p.recent {
			p.recent[i] = rtt
		}
	}
	copy(p.recent[1:], p.recent[:])
	p.recent[0] = rtt
	p.rtt += (rtt - p.rtt) / 4
	p.echoAt, p.unanswered = now, 0
}
