package transport

import (
	"errors"
	"time"

	"github.com/backstep/backstep/netplay/wire"
)

// Reasons to drop a datagram, besides those of package wire.
var (
	ErrStale    = errors.New("packet is of another match")
	ErrOverflow = errors.New("packets come faster than they are taken")
)

// Stats are a link's counters. netplay.Stats describes them.
type Stats struct {
	BytesSent, BytesReceived     int64
	PacketsSent, PacketsReceived int
	Dropped                      Dropped
	Loss                         float64
	// UntilTimeout is how much longer the other end may stay silent.
	UntilTimeout time.Duration
}

// Dropped counts the datagrams thrown away, by reason.
type Dropped struct{ Foreign, Damaged, Replayed, Stale, Overflow int }

// CountDrop counts a datagram that was dropped for a reason. Nil counts nothing.
func (l *Link) CountDrop(reason error) {
	switch dropped := &l.stats.Dropped; {
	case reason == nil:
	case errors.Is(reason, wire.ErrForeign), errors.Is(reason, wire.ErrVersion):
		dropped.Foreign++
	case errors.Is(reason, wire.ErrReplayed):
		dropped.Replayed++
	case errors.Is(reason, ErrStale):
		dropped.Stale++
	case errors.Is(reason, ErrOverflow):
		dropped.Overflow++
	default:
		dropped.Damaged++
	}
}

// Stats returns the counters.
func (l *Link) Stats() Stats {
	stats := l.stats
	stats.UntilTimeout = max(l.heardAt+l.config.Timeout-l.now, 0)
	if l.channel != nil {
		stats.Loss = l.channel.Loss()
	}
	return stats
}
