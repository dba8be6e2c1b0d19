package peer

import (
	"time"

	"github.com/backstep/backstep/netplay/internal/transport"
	"github.com/backstep/backstep/netplay/wire"
)

const (
	// keepaliveTime is the longest that a connection stays silent.
	keepaliveTime = 250 * time.Millisecond
	// A new connection sends a burst of pings, spaced so that they do not all meet the same queue.
	burstPings   = 8
	burstSpacing = 20 * time.Millisecond
	// neededPongs is how many RTTs are measured before a match starts.
	neededPongs = 5
	keptPongs   = 16
	// awayTime outlasts the second to which browsers throttle a hidden page, so the report is steady.
	awayTime = 1500 * time.Millisecond
)

// pinger measures the RTT and the opponent's clock between matches, and keeps the connection alive.
type pinger struct {
	pings, pongs      int
	sentAt            time.Duration // our last ping or input packet
	inputsSentAt      time.Duration // our last input packet
	recent            [keptPongs]sample
	opponentAwayUntil time.Duration
}

type sample struct {
	rtt    time.Duration
	offset time.Duration // the opponent's clock less ours, if both ways took as long
}

func (p *pinger) samples() []sample { return p.recent[:min(p.pongs, keptPongs)] }

func (p *pinger) latency() (rtt, jitter time.Duration) {
	count := time.Duration(max(len(p.samples()), 1))
	for _, s := range p.samples() {
		rtt += s.rtt
	}
	rtt /= count
	for _, s := range p.samples() {
		jitter += (s.rtt - rtt).Abs()
	}
	return rtt, jitter / count
}

// clockOffset trusts the quickest pong, which had the least room for error.
func (p *pinger) clockOffset() time.Duration {
	best := sample{rtt: transport.Never}
	for _, s := range p.samples() {
		if s.rtt < best.rtt {
			best = s
		}
	}
	return best.offset
}

func (p *pinger) nextPingAt() time.Duration {
	switch {
	case p.pings < burstPings:
		return p.sentAt + burstSpacing
	case p.pongs < neededPongs:
		return p.sentAt + keepaliveTime/2
	}
	return p.sentAt + keepaliveTime
}

// ping sends one if it is due, and returns when the next will be.
func (m *machine) ping() (next time.Duration) {
	p, now := &m.pinger, m.link.Now()
	if p.pings == 0 || now >= p.nextPingAt() {
		p.pings++
		p.sentAt = now
		// A running match sends inputs on every frame, so a gap means that its loop has stopped.
		away := m.match.phase == matchRunning && now-p.inputsSentAt > 2*m.match.period
		m.link.Send(wire.KindPing, wire.Ping{Away: away, Sent: now}.Append(nil, wire.KindPing))
	}
	return p.nextPingAt()
}

func (m *machine) receivePing(payload []byte) error {
	ping, err := wire.ParsePing(payload, wire.KindPing)
	if err != nil {
		return err
	}
	if ping.Away {
		m.pinger.opponentAwayUntil = m.link.Now() + awayTime
	}
	if m.link.Err() == nil {
		m.link.Send(wire.KindPong, wire.Ping{Sent: ping.Sent, Answered: m.link.Now()}.Append(nil, wire.KindPong))
	}
	return nil
}

func (m *machine) receivePong(payload []byte) error {
	p, now := &m.pinger, m.link.Now()
	pong, err := wire.ParsePing(payload, wire.KindPong)
	if err != nil || pong.Sent > now {
		return wire.ErrDamaged
	}
	p.recent[p.pongs%keptPongs] = sample{rtt: now - pong.Sent, offset: pong.Answered - (now+pong.Sent)/2}
	p.pongs++
	m.link.Notify()
	return nil
}
