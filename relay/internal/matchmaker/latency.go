package matchmaker

import (
	"math"
	"time"

	"github.com/backstep/backstep/netplay/wire"
)

const (
	// A client's own figure for its relay gives way to the relay's only if it is this much worse. Otherwise
	// like is compared with like.
	homeMargin = 50 * time.Millisecond
	// unmeasured is the guess at how much further than its own relay any other is for a client.
	unmeasured = 150 * time.Millisecond
)

// Latency is how far a client is from the relays. A relay on its own has the empty address.
type Latency struct {
	// RTT is the round trip to Home, as that relay measured it.
	Home string        `json:"home"`
	RTT  time.Duration `json:"trip_ns"`
	RTTs wire.RTTs     `json:"trips,omitempty"`
}

// To is the round trip to a relay.
func (l Latency) To(address string) time.Duration {
	rtt := min(l.RTTs[address], time.Minute)
	if address == l.Home && l.RTT > 0 && (rtt <= 0 || l.RTT+homeMargin < rtt) {
		return l.RTT
	}
	if rtt > 0 {
		return rtt
	}
	if address == l.Home {
		return 0
	}
	return l.RTT + unmeasured
}

// NearestRelay returns the relay, of at least one, to which the round trips add up to the least.
func NearestRelay(relays []string, latencies ...Latency) (best string, lowest time.Duration) {
	lowest = math.MaxInt64
	for _, relay := range relays {
		var total time.Duration
		for _, latency := range latencies {
			total += latency.To(relay)
		}
		if total < lowest {
			best, lowest = relay, total
		}
	}
	return best, lowest
}
