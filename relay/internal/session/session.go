package session

import (
	"slices"
	"time"

	"golang.org/x/time/rate"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay/internal/carrier"
	"github.com/backstep/backstep/relay/internal/gate"
)

const (
	// congestedPackets of backlog mean that whatever can wait, should. Past maxBacklogPackets the
	// client is dropped.
	congestedPackets  = 32
	maxBacklogPackets = 1024
	// offerSpacing keeps one client from using up the DTLS handshakes that the relay allows everyone.
	offerSpacing = time.Second
)

// phase only moves forward: awaitingHello to open or closing, and open to closing or leaving.
type phase int

const (
	awaitingHello phase = iota
	open
	// closing is a session that the relay has ended, and leaving one whose client has said bye. Either is
	// removed once all that was sent has been acknowledged.
	closing
	leaving
)

// Session is the exchange of messages with one client.
type Session struct {
	*gate.Client
	// Hello is the client's own word. It is set before the Handler hears of the session.
	Hello *wire.Hello

	table    *Table
	stream   *wire.Stream
	upload   upload
	chunks   chunks
	messages *rate.Limiter
	phase    phase
	openedAt time.Time
	// closedAt is set by the first sweep after the end.
	closedAt time.Time
	// welcomedOn is the path that the last welcome described.
	welcomedOn carrier.Path
	// hangUpWebRTC ends the data channel of the last offer that was taken, at offeredAt.
	hangUpWebRTC func()
	offeredAt    time.Time
	// chat.go works on these.
	chat    []sentLine
	granted int
}

// Welcome tells the client where it is seen from, and what this relay can do.
func (s *Session) Welcome() {
	s.welcomedOn = s.Path()
	welcome := &wire.Welcome{}
	if s.welcomedOn.Conn == nil {
		welcome.Address = s.welcomedOn.Remote
	}
	if len(s.Hello.Features) > 0 {
		welcome.Features = slices.DeleteFunc(wire.KnownFeatures(), func(feature wire.Feature) bool {
			return feature == wire.FeatureWebRTC && s.table.WebRTC == nil || feature == wire.FeaturePacks && s.table.limits.PackBytes <= 0
		})
	}
	if s.Hello.Features.Has(wire.FeaturePacks) {
		welcome.PackBytes = max(s.table.limits.PackBytes, 0)
	}
	s.Send(wire.Message{Welcome: welcome})
}

// answerOffer gives the client a data channel in place of any that it has.
func (s *Session) answerOffer(now time.Time, offer *wire.WebRTCOffer) {
	answer := &wire.WebRTCAnswer{Attempt: offer.Attempt}
	if s.table.WebRTC != nil && now.Sub(s.offeredAt) >= offerSpacing {
		s.hangUpWebRTC()
		s.offeredAt = now
		answer, s.hangUpWebRTC = s.table.WebRTC.Accept(now, offer, s.Address())
	}
	s.Send(wire.Message{WebRTCAnswer: answer})
}

// Send queues a message. A client that lets too many pile up is closed.
func (s *Session) Send(message wire.Message) {
	if s.Closing() {
		return
	}
	data, err := message.Encode()
	if err != nil || s.stream.Backlog() > maxBacklogPackets || s.stream.Send(data) != nil {
		s.phase = closing
		return
	}
	s.countSent(message)
	s.noteChat(message)
	s.table.busy[s] = struct{}{}
}

// Close tells the client why its connection ends. The Handler hears of it in a later Sweep.
func (s *Session) Close(cause wire.Cause, text string) {
	s.end(wire.Message{Denied: &wire.Denied{Cause: cause, Text: text}})
}

// Move ends the connection, and says where to make another.
func (s *Session) Move(move wire.Move) { s.end(wire.Message{Move: &move}) }

// Drop ends the connection without a word. The client takes that for a lost relay, and connects again.
func (s *Session) Drop() { s.phase = max(s.phase, closing) }

func (s *Session) end(last wire.Message) {
	s.Send(last)
	s.Drop()
}

// Closing reports that the client has said bye or been closed, and will soon be Gone.
func (s *Session) Closing() bool { return s.phase >= closing }

// SaidBye reports that the client meant to go.
func (s *Session) SaidBye() bool { return s.phase == leaving }

// Congested reports that the client is slow to take what it is sent, pieces and chunks aside.
func (s *Session) Congested() bool {
	_, chunks := s.Chunks()
	return s.stream.Backlog() >= congestedPackets+len(s.upload.inFlight)*wire.PiecePackets+chunks*wire.ChunkPackets
}
