package netsim

import (
	"math/rand/v2"
	"net"
	"slices"
	"sort"
	"time"
)

// maxInFlight is the number of packets that a pipe holds. Like a router, it drops further ones.
const maxInFlight = 4096

// Pipe is one direction of a link, in virtual time. Times count from the link's start, and the
// same seed and calls give the same results. It is not safe for concurrent use.
type Pipe struct {
	link       Link
	random     *rand.Rand
	bottleneck bottleneck
	inBurst    bool
	inFlight   []flight // by arrival
}

type flight struct {
	arrival time.Duration
	packet  []byte
	to      net.Addr // for Shape
}

// NewPipe returns an empty pipe.
func NewPipe(link Link, direction Direction, seed uint64) *Pipe {
	return &Pipe{
		link:       link,
		random:     rand.New(rand.NewPCG(seed, uint64(direction))),
		bottleneck: bottleneck{trace: link.Traces[direction&1]},
	}
}

// Send puts a copy of the packet on its way.
func (p *Pipe) Send(now time.Duration, packet []byte) { p.send(now, packet, nil) }

func (p *Pipe) send(now time.Duration, packet []byte, to net.Addr) {
	if p.loses(now) {
		return
	}
	copies := 1
	if p.chance(p.link.Duplicate) {
		copies = 2
	}
	for range min(copies, maxInFlight-len(p.inFlight)) {
		sent := flight{packet: slices.Clone(packet), to: to}
		if p.chance(p.link.Corrupt) && len(packet) > 0 {
			sent.packet[p.random.IntN(len(packet))] ^= 1 << p.random.IntN(8)
		}
		wobble := time.Duration((2*p.random.Float64() - 1) * float64(p.link.Jitter))
		sent.arrival = p.bottleneck.cross(now, len(packet)) + max(p.link.RoundTrip/2+wobble, 0)
		place := sort.Search(len(p.inFlight), func(i int) bool { return p.inFlight[i].arrival > sent.arrival })
		p.inFlight = slices.Insert(p.inFlight, place, sent)
	}
}

func (p *Pipe) chance(probability float64) bool { return p.random.Float64() < probability }

func (p *Pipe) loses(now time.Duration) bool {
	for _, outage := range p.link.Outages {
		if now >= outage.Start && now < outage.Start+outage.Length {
			return true
		}
	}
	loss, burst := p.link.Loss, p.link.Burst
	// Independent losses already come in runs of 1/(1-loss), so shorter bursts need no model.
	if burst*(1-loss) <= 1 {
		return p.chance(loss)
	}
	// Gilbert's two states, with the way in set so that the share lost is still loss.
	if p.inBurst {
		p.inBurst = !p.chance(1 / burst)
	} else {
		p.inBurst = p.chance(loss / (burst * (1 - loss)))
	}
	return p.inBurst
}

// Receive returns the next packet that has arrived by now, and when it did.
func (p *Pipe) Receive(now time.Duration) (packet []byte, arrival time.Duration, ok bool) {
	landed, ok := p.land(now)
	return landed.packet, landed.arrival, ok
}

func (p *Pipe) land(now time.Duration) (flight, bool) {
	if len(p.inFlight) == 0 || p.inFlight[0].arrival > now {
		return flight{}, false
	}
	landed := p.inFlight[0]
	p.inFlight = slices.Delete(p.inFlight, 0, 1)
	return landed, true
}
