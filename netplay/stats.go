package netplay

import (
	"time"

	"github.com/backstep/backstep/netplay/internal/transport"
)

// Path is the way that packets go.
type Path string

// The paths.
const (
	PathDirect Path = "direct"
	// PathRelay is through a relay over UDP, and PathWebSocket through one over TCP.
	PathRelay     Path = "relay"
	PathWebSocket Path = "websocket"
	// PathWebRTC is from a browser through a relay, over UDP.
	PathWebRTC Path = "webrtc"
)

// Stats describe a connection since it was opened, handshake included.
type Stats struct {
	// RoundTrip and Jitter, its mean deviation, come from pings. Few are sent during a match, which
	// has figures of its own: see [Match.PeerStats].
	RoundTrip, Jitter time.Duration
	// Loss is the share of the opponent's packets that did not arrive whole.
	Loss float64
	// BytesSent and BytesReceived count UDP payload.
	BytesSent, BytesReceived     int64
	PacketsSent, PacketsReceived int
	Dropped                      Dropped
	// OpponentAway reports that the opponent's connection lives but its game loop is not running.
	OpponentAway bool
	// Patience is how much longer silence from the other end would be waited out.
	Patience time.Duration
	Path     Path
	// Reconnecting reports that a Relay is looking for its relay, or is on its way to another.
	Reconnecting bool
}

// Dropped counts the packets received and thrown away, by reason.
type Dropped struct {
	// Foreign ones are not addressed to this connection: garbage, reflections, other connections'.
	Foreign int
	// Damaged ones fail authentication, or make no sense after it.
	Damaged int
	// Replayed ones have been seen before.
	Replayed int
	// Stale ones belong to another match on this connection.
	Stale int
	// Overflow ones met a full queue or a rate limit.
	Overflow int
}

func newStats(link transport.Stats) Stats {
	return Stats{
		Loss: link.Loss, BytesSent: link.BytesSent, BytesReceived: link.BytesReceived,
		PacketsSent: link.PacketsSent, PacketsReceived: link.PacketsReceived,
		Dropped: Dropped(link.Dropped), Patience: link.UntilTimeout,
	}
}
