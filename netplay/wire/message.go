package wire

import (
	"bytes"
	"encoding/json"
	"net/netip"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/backstep/backstep/rollback/replay"
)

// Limits of the parts of a message.
const (
	MaxNameRunes   = 32
	MaxChoiceBytes = 4096
	MaxContents    = 64
	MaxLabelRunes  = 80
	// MaxStateBytes is the largest state that fits in a message.
	MaxStateBytes = MaxMessageBytes/4*3 - 1024

	maxReasonRunes = 400
	maxChecksums   = 256
	// maxPlainBytes bounds every message but a State, Begin, Return, Ruling, GroupEnter or GroupOpening, whose parsing is cheap.
	maxPlainBytes = 64 << 10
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

// Choice is something that a player picked, in the game's own encoding.
type Choice struct {
	Data []byte `json:"data"`
}

// Offer says that the sender is ready for a match, numbered from 1, and what it will simulate.
type Offer struct {
	Match    int           `json:"match"`
	Contents []Content     `json:"contents,omitempty"`
	Layout   uint64        `json:"layout,string"`
	State    uint64        `json:"state,string"`
	Period   time.Duration `json:"period_ns"`
	Frames   int32         `json:"frames,omitempty"`
	// Rules needs FeatureRules. Without it, the match is played under the Rules of the sender's Hello.
	Rules *int `json:"rules,omitempty"`
}

// Content is the hash of one part of the gameplay data.
type Content struct {
	Name string `json:"name"`
	Hash []byte `json:"hash"`
}

// Among reports whether the list has this very content.
func (c Content) Among(list []Content) bool {
	return slices.ContainsFunc(list, func(other Content) bool { return other.Name == c.Name && bytes.Equal(other.Hash, c.Hash) })
}

// Start is side 1's word on when frame 0 runs.
type Start struct {
	Match int `json:"match"`
	// At is on the clock of the receiver's pongs.
	At time.Duration `json:"at_ns"`
	// Date is for the replay, in seconds since 1970.
	Date int64 `json:"date"`
}

// Sums are the sender's checksums after frames First, First+1 and so on, before it repaired a desync.
type Sums struct {
	Match     int      `json:"match"`
	Desync    int      `json:"desync"`
	First     int32    `json:"first"`
	Checksums []uint64 `json:"checksums"`
}

// State is the sender's snapshot after the first frame whose Sums differ, or nothing if that is too
// large. It is only ever compared, never loaded.
type State struct {
	Match    int    `json:"match"`
	Desync   int    `json:"desync"`
	Snapshot []byte `json:"snapshot"`
	// Changes take the place of Snapshot in the answer to Blocks.
	Changes *Changes `json:"changes,omitempty"`
}

// Leave says that the sender is no longer in a match or, to a relay, in its room or queue.
type Leave struct {
	Match int `json:"match"`
	// Last is the sender's last rollback packet, which may hold the inputs that end the match.
	Last []byte `json:"last,omitempty"`
}

// Candidates are addresses at which the sender may be reached directly. With Primed, it has opened
// its NAT to the receiver's, and may be probed.
type Candidates struct {
	Addresses []netip.AddrPort `json:"addresses,omitempty"`
	Primed    bool             `json:"primed,omitempty"`
}

// Resume follows a second handshake in mid-match. It says how many inputs the sender has made, and
// so how many the receiver must fetch from the relay before it plays on.
type Resume struct {
	Match   int   `json:"match"`
	Inputs  int32 `json:"inputs"`
	Desyncs int   `json:"desyncs,omitempty"`
}

// Bye closes the connection. With a Refusal, the sender would not play.
type Bye struct {
	Refusal string `json:"refusal,omitempty"`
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

func (m *Message) withinLimits() bool {
	return (m.Choice == nil || len(m.Choice.Data) <= MaxChoiceBytes) &&
		(m.Offer == nil || len(m.Offer.Contents) <= MaxContents) &&
		(m.Sums == nil || len(m.Sums.Checksums) <= maxChecksums) &&
		(m.Pick == nil || len(m.Pick.Choice) <= MaxChoiceBytes) &&
		(m.Queue == nil || len(m.Queue.Has) <= MaxQueueContents && len(m.Queue.Needs) <= MaxContents && len(m.Queue.Blocked) <= MaxBlocked) &&
		(m.Hello == nil || len(m.Hello.SigningKey) <= keyBytes && len(m.Hello.Features) <= maxFeatures) &&
		(m.WebRTCOffer == nil || m.WebRTCOffer.valid()) && (m.WebRTCAnswer == nil || m.WebRTCAnswer.valid()) &&
		(m.Welcome == nil || len(m.Welcome.Features) <= maxFeatures) &&
		(m.Enter == nil || isSide(m.Enter.Side) && (m.Enter.Match == "" || IsMatchID(m.Enter.Match)) && len(m.Enter.RTTs) <= MaxRelays) &&
		(m.Queue == nil || len(m.Queue.RTTs) <= MaxRelays) &&
		(m.Service == nil || len(m.Service.Others) < MaxRelays) &&
		(m.Move == nil || isSide(m.Move.Side) && len(m.Move.Invitation) <= maxTicketBytes) &&
		m.loungesWithinLimits() && m.friendsWithinLimits() && m.tournamentWithinLimits() &&
		m.Pack.withinLimits() && m.Fetch.withinLimits() && m.Report.withinLimits() &&
		(m.Room == nil || isSide(m.Room.Side) && m.Room.Pack.withinLimits()) && m.matchWithinLimits() && m.statesWithinLimits() && m.Group.withinLimits()
}

func (m *Message) statesWithinLimits() bool {
	isDeltaSize := func(bytes int) bool { return bytes >= 0 && bytes <= maxDeltaBytes }
	var snapshot *Snapshot
	if m.Begin != nil {
		snapshot = m.Begin.Snapshot
	}
	return (m.Blocks == nil || isStateSize(m.Blocks.Bytes)) &&
		(m.State == nil || m.State.Changes == nil || isStateSize(m.State.Changes.Bytes)) &&
		(m.Ruling == nil || isDeltaSize(m.Ruling.DeltaBytes)) &&
		(snapshot == nil || snapshot.DeltaBytes > 0 && isDeltaSize(snapshot.DeltaBytes) && snapshot.Frames >= 0 && snapshot.Frames <= replay.MaxFrames)
}

func (m *Message) matchWithinLimits() bool {
	return (m.Begin == nil || (m.Begin.ID == "" || IsMatchID(m.Begin.ID)) && len(m.Begin.Opening) <= MaxOpeningBytes && m.Begin.Frames >= 0) &&
		(m.Began == nil || m.Began.Valid()) &&
		(m.Return == nil || len(m.Return.Opening) <= MaxOpeningBytes && m.Return.Ruling >= 0 && m.Return.Ruling <= MaxRulings) &&
		(m.Ruling == nil || m.Ruling.Base >= 0 && m.Ruling.Base <= m.Ruling.Frames && isSide(m.Ruling.Winner)) &&
		(m.Verdict == nil || m.Verdict.End.valid() && isSide(m.Verdict.Blame)) &&
		(m.WantEvidence == nil || m.WantEvidence.From >= 0) &&
		(m.Evidence == nil || len(m.Evidence.Signed) <= maxEvidenceSignatures) &&
		(m.Agreed == nil || len(m.Agreed.Receipt) <= maxReceiptBytes) &&
		(m.End == nil || m.End.valid())
}

func (m *Message) clean() {
	clean := func(maxRunes int, texts ...*string) {
		for _, text := range texts {
			*text = CleanText(*text, maxRunes)
		}
	}
	cleanNames := func(contents []Content) {
		for i := range contents {
			clean(MaxLabelRunes, &contents[i].Name)
		}
	}
	m.Group.clean()
	m.Pack.clean()
	m.Friends.clean()
	m.cleanLounges()
	m.cleanModeration()
	m.cleanTournament()
	if m.Hello != nil {
		clean(MaxNameRunes, &m.Hello.Name)
		clean(MaxLabelRunes, &m.Hello.Game, &m.Hello.Version, &m.Hello.Platform)
	}
	if m.Offer != nil {
		cleanNames(m.Offer.Contents)
	}
	if m.Queue != nil {
		cleanNames(m.Queue.Has)
		cleanNames(m.Queue.Needs)
	}
	if m.Dismissed != nil {
		clean(maxReasonRunes, &m.Dismissed.Reason)
	}
	if m.Bye != nil {
		clean(maxReasonRunes, &m.Bye.Refusal)
	}
	if m.Denied != nil {
		clean(maxReasonRunes, &m.Denied.Text)
	}
	if m.Began != nil {
		clean(maxReasonRunes, &m.Began.Refusal)
	}
	if m.Verdict != nil {
		clean(maxReasonRunes, &m.Verdict.Kind, &m.Verdict.Reason)
	}
	if m.Unsupported != nil {
		clean(MaxLabelRunes, &m.Unsupported.Name)
	}
	if m.Move != nil {
		clean(MaxAddressRunes, &m.Move.Address)
	}
	if service := m.Service; service != nil {
		clean(MaxAddressRunes, &service.Self)
		for i := range service.Others {
			clean(MaxAddressRunes, &service.Others[i])
		}
	}
	if m.Chat != nil {
		clean(MaxNameRunes, &m.Chat.From)
		clean(MaxChatRunes, &m.Chat.Text)
	}
	if room := m.Room; room != nil {
		room.Pack.clean()
		clean(maxReasonRunes, &room.Notice)
		clean(MaxNameRunes, &room.Code, &room.Seats[0].Name, &room.Seats[1].Name)
	}
}

// CleanText cuts text to a length, and replaces whatever could drive a terminal, break a log's
// line or reorder the text around it.
func CleanText(text string, maxRunes int) string {
	return strings.Map(func(r rune) rune {
		maxRunes--
		if maxRunes < 0 {
			return -1
		}
		if unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}
