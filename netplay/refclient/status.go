package refclient

import (
	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
)

// Status is what the relay has said about a match. What it points to is never overwritten, so a
// copy may be read on another goroutine.
type Status struct {
	// Began is the latest. Each relay that takes the match up sends another.
	Began *wire.Began
	// OpponentInputs are the relay's copy, from frame 0. It sends them only when we need them.
	OpponentInputs []rollback.Input
	// Agreed is the number of frames after which our state is known to be the referee's.
	Agreed rollback.Frame
	// Receipt is the latest, to show to a relay that takes the match up.
	Receipt      []byte
	WantEvidence *wire.WantEvidence
	Ruling       *wire.Ruling
	// Download is the delta of the announced ruling, which becomes Ruling once it is whole.
	Download  wire.Download
	announced *wire.Ruling
	// Dismissed says that the referee has failed, and the match goes on without. An older relay gives no Reason.
	Dismissed bool
	Reason    string
	Verdict   *wire.Verdict

	// OpenBecause is the relay's reason for ending the match without a verdict, if it gave one.
	OpenBecause string

	// Closed says that nothing more will come. The other three are the connection's.
	Closed        bool
	Reconnecting  bool
	TakesEvidence bool
	Err           error
}

// Begin takes the Began of a relay that has begun the match, or has taken it up.
func (s *Status) Begin(began *wire.Began) {
	s.Began, s.OpponentInputs, s.Ruling, s.WantEvidence = began, nil, nil, nil
	s.Download = wire.Download{}
}

// Take takes one of the relay's later messages.
func (s *Status) Take(message wire.Message) {
	switch {
	case message.Inputs != nil && len(s.OpponentInputs) < replay.MaxFrames:
		s.OpponentInputs = message.Inputs.Extend(s.OpponentInputs)
	case message.Agreed != nil && rollback.Frame(message.Agreed.Frames) > s.Agreed:
		s.Agreed = rollback.Frame(message.Agreed.Frames)
		if message.Agreed.Receipt != nil {
			s.Receipt = message.Agreed.Receipt
		}
	case message.WantEvidence != nil:
		s.WantEvidence = message.WantEvidence
	case message.Ruling != nil:
		s.announced, s.Download = message.Ruling, wire.Download{Bytes: message.Ruling.DeltaBytes}
		if !s.Download.Running() {
			s.Ruling = message.Ruling
		}
	case message.Piece != nil:
		if last := s.Download.Add(message.Piece); last {
			s.announced.Delta = s.Download.Data
			s.Ruling = s.announced
		}
	case message.Dismissed != nil:
		s.Dismissed, s.Reason = true, message.Dismissed.Reason
	case message.Verdict != nil && message.Verdict.ID == s.Began.ID:
		s.Verdict = message.Verdict
	}
}
