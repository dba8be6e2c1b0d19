package groupclient

import (
	"slices"
	"time"

	"github.com/backstep/backstep/netplay/wire"
)

const (
	keptOffsets = 120
	// maxSpread bounds the allowance for jitter. Inputs that are slower still are left to come late.
	maxSpread = 200 * time.Millisecond
	// safetyTime allows for the slowest twentieth of the packets, and for a game loop that wakes late.
	safetyTime = 2 * time.Millisecond
	// An input leaves early enough for several packets to carry it, so that all are lost for at most this share of inputs.
	lostShare      = 0.0025
	maxSpareFrames = 4
	// spectatorFrames is how far a spectator stays behind the slowest packets. It is sent every third frame, and may lose a packet.
	spectatorFrames = 6
)

// timing relates the relay's clock to ours.
type timing struct {
	hold    wire.Hold
	origin  time.Duration
	loss    byte
	heardAt time.Duration

	// An offset is when a packet arrived less when it was sent, each by the clock at that end. A player's are of its own
	// packets, and a spectator's of the relay's.
	offsets     offsets
	lastArrival time.Duration
}

func (t *timing) noteArrival(arrival, sentAt time.Duration) {
	if arrival > t.lastArrival {
		t.lastArrival = arrival
		t.offsets.add(arrival - sentAt)
	}
}

// spareFrames is how many packets with an input may be lost before the input is late.
func (t *timing) spareFrames() int {
	loss := float64(t.loss) / 256
	spare := 1
	for allLost := loss * loss; allLost > lostShare && spare < maxSpareFrames; allLost *= loss {
		spare++
	}
	return spare
}

// Timing says when frames are due by our clock: frame n at Origin + n periods - Lead. For a player that is when to
// send its input, and for a spectator when to show it.
type Timing struct {
	Hold wire.Hold
	// Measured is set once Origin and Lead are known.
	Measured     bool
	Origin, Lead time.Duration
	// Margin is how much of a player's Lead is beyond the usual one-way time.
	Margin time.Duration
	// HeardAt is when the clock last showed that it lives.
	HeardAt time.Duration
}

func (t *timing) describe(player bool, period time.Duration) Timing {
	timing := Timing{Hold: t.hold, Measured: t.offsets.count > 0, Origin: t.origin, HeardAt: t.heardAt}
	slow := min(t.offsets.slow, t.offsets.median+maxSpread)
	if player {
		timing.Lead = slow + time.Duration(t.spareFrames())*period + safetyTime
		timing.Margin = timing.Lead - t.offsets.median
	} else {
		timing.Lead = -slow - spectatorFrames*period
	}
	return timing
}

// offsets keeps the median and the 95th percentile of the latest samples.
type offsets struct {
	samples      [keptOffsets]time.Duration
	count        int
	median, slow time.Duration
}

func (o *offsets) add(sample time.Duration) {
	const sortSpacing = 16
	o.samples[o.count%keptOffsets] = sample
	o.count++
	if o.count > sortSpacing && o.count%sortSpacing != 0 {
		return
	}
	copied := o.samples
	sorted := copied[:min(o.count, keptOffsets)]
	slices.Sort(sorted)
	o.median, o.slow = sorted[len(sorted)/2], sorted[len(sorted)*95/100]
}
