package wire

import (
	"bytes"
	"encoding/json"
)

// A message that starts with a byte up to lastBinaryTag is not JSON. Inputs are five in six of a match's
// messages, and as JSON they would be a twentieth of a relay's work.
const (
	inputsTag     = 1
	pieceTag      = 2
	chunkTag      = 3
	lastBinaryTag = 8
)

// Message is a control message, with one field set. Unknown fields are ignored, so later releases can
// add some: see Feature.
type Message struct {
	Hello *Hello `json:"hello,omitempty"`
	Bye   *Bye   `json:"bye,omitempty"`

	// Between players.
	Choice     *Choice     `json:"choice,omitempty"`
	Offer      *Offer      `json:"offer,omitempty"`
	Start      *Start      `json:"start,omitempty"`
	Sums       *Sums       `json:"sums,omitempty"`
	State      *State      `json:"state,omitempty"`
	Leave      *Leave      `json:"leave,omitempty"`
	Candidates *Candidates `json:"candidates,omitempty"`
	Resume     *Resume     `json:"resume,omitempty"`

	// To a relay.
	Enter  *Enter  `json:"enter,omitempty"`
	Queue  *Queue  `json:"queue,omitempty"`
	Pick   *Pick   `json:"pick,omitempty"`
	Reset  *Reset  `json:"reset,omitempty"`
	Return *Return `json:"return,omitempty"`
	Appeal *Appeal `json:"appeal,omitempty"`
	Sum    *Sum    `json:"sum,omitempty"`

	// From a relay.
	Welcome   *Welcome   `json:"welcome,omitempty"`
	Denied    *Denied    `json:"denied,omitempty"`
	Room      *Room      `json:"room,omitempty"`
	Go        *Go        `json:"go,omitempty"`
	Service   *Service   `json:"service,omitempty"`
	Move      *Move      `json:"move,omitempty"`
	Began     *Began     `json:"began,omitempty"`
	Agreed    *Agreed    `json:"agreed,omitempty"`
	Ruling    *Ruling    `json:"ruling,omitempty"`
	Dismissed *Dismissed `json:"dismissed,omitempty"`
	Verdict   *Verdict   `json:"verdict,omitempty"`

	// These need a Feature.
	Unsupported  *Unsupported  `json:"unsupported,omitempty"`
	WantEvidence *WantEvidence `json:"want_evidence,omitempty"`
	Evidence     *Evidence     `json:"evidence,omitempty"`
	WebRTCOffer  *WebRTCOffer  `json:"webrtc_offer,omitempty"`
	WebRTCAnswer *WebRTCAnswer `json:"webrtc_answer,omitempty"`
	Blocks       *Blocks       `json:"blocks,omitempty"`
	Piece        *Piece        `json:"-"`
	Group        *Group        `json:"group,omitempty"`
	Pack         *Pack         `json:"pack,omitempty"`
	Fetch        *Fetch        `json:"fetch,omitempty"`
	Chunk        *Chunk        `json:"-"`
	Report       *Report       `json:"report,omitempty"`
	Reported     *Reported     `json:"reported,omitempty"`
	Announcement *Announcement `json:"announcement,omitempty"`

	// These need FeatureLounges or FeatureFriends.
	Lounge       *Lounge       `json:"lounge,omitempty"`
	LoungeAction *LoungeAction `json:"lounge_action,omitempty"`
	Browse       *Browse       `json:"browse,omitempty"`
	Overview     *Overview     `json:"overview,omitempty"`
	Contacts     *Contacts     `json:"contacts,omitempty"`
	Invite       *Invite       `json:"invite,omitempty"`
	Friends      *Friends      `json:"friends,omitempty"`

	// These need FeatureTournaments.
	Tournament       *TournamentRequest `json:"tournament,omitempty"`
	TournamentAnswer *TournamentAnswer  `json:"tournament_answer,omitempty"`
	Bracket          *Bracket           `json:"bracket,omitempty"`

	// To and from a relay.
	Chat   *Chat   `json:"chat,omitempty"`
	Begin  *Begin  `json:"begin,omitempty"`
	Inputs *Inputs `json:"-"`
	End    *End    `json:"end,omitempty"`
}

// Encode returns the message's bytes.
func (m Message) Encode() ([]byte, error) {
	if m.Inputs != nil {
		return m.Inputs.appendRuns([]byte{inputsTag, byte(m.Inputs.Side)}), nil
	}
	if m.Piece != nil {
		return append([]byte{pieceTag}, m.Piece.Data...), nil
	}
	if m.Chunk != nil {
		return m.Chunk.encode(), nil
	}
	return json.Marshal(m)
}

// ParseMessage decodes a message, checks its limits, and makes its text safe to show.
func ParseMessage(data []byte) (Message, error) {
	if len(data) > 0 && data[0] <= lastBinaryTag {
		return parseBinary(data)
	}
	var m Message
	if len(data) > maxPlainBytes {
		// Lists in a large message would take many times its size in memory.
		var large struct {
			State  *State      `json:"state"`
			Begin  *Begin      `json:"begin"`
			Return *Return     `json:"return"`
			Ruling *Ruling     `json:"ruling"`
			Group  *largeGroup `json:"group"`
		}
		err := json.Unmarshal(data, &large)
		m = Message{State: large.State, Begin: large.Begin, Return: large.Return, Ruling: large.Ruling, Group: large.Group.message()}
		if err != nil || !m.withinLimits() {
			return Message{}, ErrDamaged
		}
		m.Group.clean()
		return m, nil
	}
	if json.Unmarshal(data, &m) != nil || !m.withinLimits() {
		return Message{}, ErrDamaged
	}
	m.clean()
	return m, nil
}

func parseBinary(data []byte) (Message, error) {
	if data[0] == pieceTag {
		return Message{Piece: &Piece{Data: bytes.Clone(data[1:])}}, nil
	}
	if data[0] == chunkTag {
		return parseChunk(data)
	}
	if data[0] != inputsTag {
		return Message{}, nil
	}
	if len(data) < 2 || !isSide(int(data[1])) {
		return Message{}, ErrDamaged
	}
	in, err := parseRuns(int(data[1]), data[2:])
	return Message{Inputs: in}, err
}
