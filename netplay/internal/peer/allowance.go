package peer

import (
	"net"
	"time"

	"golang.org/x/time/rate"

	"github.com/backstep/backstep/netplay/internal/carrier"
	"github.com/backstep/backstep/netplay/internal/transport"
	"github.com/backstep/backstep/netplay/wire"
)

// An opponent decides how many pings, probes, handshakes and stream segments we answer. A relay of the first
// release takes 400 packets a second from us in all, after a burst of 1,600, and beyond that drops our
// uploads too, which would forfeit the match. So these limits add up to less.
const (
	// inputsPerSecond covers the input packets and signatures of the fastest game that a relay takes.
	inputsPerSecond = 270
	inputsBurst     = 100
	// streamBurst lets a state of a megabyte through at once, for a desync report.
	streamPerSecond = 60
	streamBurst     = 1000
	// otherPerSecond covers pings, probes and handshakes, and the answers to an honest opponent's.
	otherPerSecond = 40
	otherBurst     = 100
)

// relayAllowance limits what goes to the opponent through the relay. Each kind of traffic has its own
// limit, so that a flood of one does not hold up the others.
type relayAllowance struct{ inputs, stream, other *rate.Limiter }

func newRelayAllowance() relayAllowance {
	return relayAllowance{
		inputs: rate.NewLimiter(inputsPerSecond, inputsBurst),
		stream: rate.NewLimiter(streamPerSecond, streamBurst),
		other:  rate.NewLimiter(otherPerSecond, otherBurst),
	}
}

func (a relayAllowance) allows(now time.Duration, kind wire.Kind) bool {
	limiter := a.other
	switch {
	case kind.IsInputs(), kind == wire.KindSignature:
		limiter = a.inputs
	case kind == wire.KindStream:
		limiter = a.stream
	}
	return limiter.AllowN(time.Unix(0, 0).Add(now), 1)
}

// send is the one way out of the connection. What it refuses counts as lost.
func (m *machine) send(datagram []byte, to net.Addr) error {
	if to == carrier.ViaRelay && !m.allowance.allows(m.link.Now(), wire.KindOf(datagram)) {
		return transport.ErrOverflow
	}
	return m.sendToCarrier(datagram, to)
}
