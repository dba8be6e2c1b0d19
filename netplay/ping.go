package netplay

import (
	"time"

	"github.com/backstep/backstep/netplay/wire"
)

const (
	// keepaliveTime is the longest that a connection stays silent.
	keepaliveTime = 250 * time.Millisecond
	// A new connection sends a burst of pings, spaced so that they do not all meet the same queue.
	burstPings   = 8
	burstSpacing = 20 * time.Millisecond
	// neededPongs is how many round trips are measured before a match starts.
	neededPongs = 5
	keptPongs   = 16
	// awayTime outlasts the second to which browsers throttle a hidden page, so the news is steady.
	awayTime = 1500 * time.Millisecond
)

// pinger measures the link between matches, and keeps it alive.
type pinger struct {
	pings             int
	spokeAt           time.Duration // our last ping or input packet
	inputsAt          time.Duration // our last input packet
	pongs             int
	recent            [keptPongs]echo
	opponentAwayUntil time.Duration
}

type echo struct {
	roundTrip time.Duration
	offset    time.Duration // the opponent's clock less ours, if both ways took as long
}

func (p *pinger) echoes() []echo { return p.recent[:min(p.pongs, keptPongs)] }

func (p *pinger) latency() (roundTrip, jitter time.Duration) {
	count := time.Duration(max(len(p.echoes()), 1))
	for _, e := range p.echoes() {
		roundTrip += e.roundTrip
	}
	roundTrip /= count
	for _, e := range p.echoes() {
		jitter += (e.roundTrip - roundTrip).Abs()
	}
	return roundTrip, jitter / count
}

// clockOffset trusts the quickest echo, which had the least room for error.
func (p *pinger) clockOffset() time.Duration {
	best := echo{roundTrip: never}
	for _, e := range p.echoes() {
		if e.roundTrip < best.roundTrip {
			best = e
		}
	}
	return best.offset
}

// ping sends one if it is due, and returns when the next will be.
func (c *Conn) ping(now time.Duration) (next time.Duration) {
	p := &c.pinger
	spacing := func() time.Duration {
		if p.pings < burstPings {
			return burstSpacing
		}
		if p.pongs < neededPongs {
			return keepaliveTime / 2
		}
		return keepaliveTime
	}
	if p.pings == 0 || now-p.spokeAt >= spacing() {
		p.pings, p.spokeAt = p.pings+1, now
		// A running match sends inputs on every frame, so a gap means that its loop has stopped.
		away := c.mailbox.running && now-p.inputsAt > 2*c.mailbox.period
		c.seal(wire.KindPing, wire.Ping{Away: away, Sent: now}.Append(nil, wire.KindPing))
	}
	return p.spokeAt + spacing()
}

func (c *Conn) takePing(kind wire.Kind, payload []byte) error {
	p, now := &c.pinger, c.heardAt
	ping, err := wire.ParsePing(payload, kind)
	switch {
	case err != nil:
		return err
	case kind == wire.KindPing:
		if ping.Away {
			p.opponentAwayUntil = now + awayTime
		}
		if c.err == nil {
			c.seal(wire.KindPong, wire.Ping{Sent: ping.Sent, Answered: now}.Append(nil, wire.KindPong))
		}
	case ping.Sent > now:
		return wire.ErrDamaged
	default:
		p.recent[p.pongs%keptPongs] = echo{roundTrip: now - ping.Sent, offset: ping.Answered - (now+ping.Sent)/2}
		p.pongs++
		c.notify()
	}
	return nil
}
