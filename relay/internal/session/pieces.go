package session

import (
	"time"

	"github.com/backstep/backstep/netplay/wire"
)

const (
	// The window is how many pieces may be unacknowledged. The most is just within the stream's own.
	minWindow = 3
	maxWindow = 18
	// queueTime is how long pieces may wait in a slow link's queue, in front of the client's other packets.
	queueTime = 100 * time.Millisecond
)

// upload is a delta on its way to a client. The stream has no congestion control, so the window grows only
// while pieces are acknowledged promptly.
type upload struct {
	unsent     []byte
	inFlight   []sentPiece
	window     int
	leastDelay time.Duration
}

type sentPiece struct {
	// packets is the stream's count of those that it had been given, up to the end of the piece.
	packets int
	at      time.Time
}

// SendPieces sends a delta behind all other messages, as fast as the client's link takes it. It drops what is
// left of any earlier one, and keeps the slice.
func (s *Session) SendPieces(delta []byte) {
	s.upload.unsent, s.upload.window = delta, minWindow
	if len(delta) > 0 {
		s.table.busy[s] = struct{}{}
	}
}

// SendingPieces reports that a message sent now would come before the last piece.
func (s *Session) SendingPieces() bool { return len(s.upload.unsent) > 0 && !s.Closing() }

func (s *Session) continueUpload(now time.Time) {
	u := &s.upload
	for len(u.inFlight) > 0 && u.inFlight[0].packets <= s.stream.Packets()-s.stream.Backlog() {
		u.adaptWindow(now.Sub(u.inFlight[0].at))
		u.inFlight = u.inFlight[1:]
	}
	for s.SendingPieces() && s.stream.Backlog()+wire.PiecePackets <= u.window*wire.PiecePackets {
		size := min(len(u.unsent), wire.PieceBytes)
		s.Send(wire.Message{Piece: &wire.Piece{Data: u.unsent[:size]}})
		u.unsent, u.inFlight = u.unsent[size:], append(u.inFlight, sentPiece{s.stream.Packets(), now})
	}
	if !s.SendingPieces() {
		u.unsent = nil // or what is left of the slice would keep the delta alive
	}
}

// adaptWindow allows for a second round trip, which a lost packet costs however short the queue.
func (u *upload) adaptWindow(delay time.Duration) {
	if u.leastDelay == 0 || delay < u.leastDelay {
		u.leastDelay = delay
	}
	if delay > 2*u.leastDelay+queueTime {
		u.window = max(u.window-1, minWindow)
	} else {
		u.window = min(u.window+1, maxWindow)
	}
}
