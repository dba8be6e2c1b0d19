package room

import (
	"net/netip"
	"time"

	"golang.org/x/time/rate"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay/internal/referee"
	"github.com/backstep/backstep/rollback"
)

// Conn is the way to a member's client.
type Conn interface {
	Send(message wire.Message)
	// SendPieces sends a delta behind all else, in place of any that is unfinished. SendingPieces reports that it still is.
	SendPieces(delta []byte)
	SendingPieces() bool
	// Chunks counts the parts of packs that the client has yet to send, and to acknowledge.
	Chunks() (asked, unacknowledged int)
	Address() netip.Addr
	// Congested reports that whatever can wait, should. Closing reports that nothing more will be sent.
	Congested() bool
	Closing() bool
	// Silence is the time since the client was last heard.
	Silence(now time.Time) time.Duration
}

// Member is a client as rooms see it. It is in at most one room.
type Member struct {
	Key   [32]byte
	Hello *wire.Hello
	conn  Conn
	// chat and actions limit its lines and its LoungeActions.
	chat, actions *rate.Limiter
	blocked       [][32]byte

	// request is the number of the client's latest, which every answer repeats.
	request int
	pick    wire.Pick
	notice  string
	// outdated is set while the client has not been told of a change.
	outdated bool

	// pack is the one that it offers to any opponent, or nil.
	pack  *wire.Pack
	fetch fetch

	room *Room
	seat rollback.Player // NoPlayer for a spectator
	// public is set for a spectator who came by a match's id.
	public bool
	// inLounge is set while it has a place in its room's lounge, of which it was last sent loungeVersion.
	inLounge      bool
	loungeVersion int
	// match is the one that it plays or last played, or the one that a spectator is being sent.
	match *referee.Match
	// sent counts the inputs of each player of that match that it has been sent.
	sent [2]int32
}

// NewMember returns a member who is in no room.
func NewMember(key [32]byte, hello *wire.Hello, conn Conn) *Member {
	return &Member{Key: key, Hello: hello, conn: conn, seat: rollback.NoPlayer, chat: NewChatLimiter(), actions: rate.NewLimiter(actionsPerSecond, actionBurst)}
}

// Room is the one that the member is in, or nil.
func (m *Member) Room() *Room { return m.room }

// RoomCode is the code by which the member could invite a friend to its room, or empty.
func (m *Member) RoomCode() string {
	if m.room == nil || m.public {
		return ""
	}
	code, _ := wire.NormalCode(m.room.Code) // a room that no player can name has none to give
	return code
}

// Seat is rollback.NoPlayer unless the member is a player in a room.
func (m *Member) Seat() rollback.Player { return m.seat }

// Seated reports whether the member is a player in a room.
func (m *Member) Seated() bool { return m.seat != rollback.NoPlayer }

// Watching reports that the member is a spectator who has more of a match to get.
func (m *Member) Watching() bool { return !m.Seated() && m.match != nil }

// NewRequest forgets what belonged to the client's last request.
func (m *Member) NewRequest(number int) { m.request, m.pick, m.notice = number, wire.Pick{}, "" }

// Deny refuses the client's request.
func (m *Member) Deny(cause wire.Cause, text string) {
	m.conn.Send(wire.Message{Denied: &wire.Denied{Request: m.request, Cause: cause, Text: text}})
}

// Send sends the client a message.
func (m *Member) Send(message wire.Message) { m.conn.Send(message) }

// Notify gives the client a notice in the next Update, unless it has one already.
func (m *Member) Notify(notice string) {
	if m.notice == "" && notice != "" {
		m.notice, m.outdated = notice, true
	}
}

// Message takes one of the client's that is for its room. A pick counts in the queue too. An error is a
// breach of the protocol.
func (m *Member) Message(now time.Time, message wire.Message) error {
	switch {
	case message.Pick != nil:
		m.pick = *message.Pick
	case message.Pack != nil:
		m.pack = message.Pack
	case message.Fetch != nil:
		m.fetch = fetch{hash: message.Fetch.Hash, asked: message.Fetch.From, sent: message.Fetch.From}
	}
	if m.room == nil {
		return nil
	}
	return m.room.takeMessage(now, m, message)
}

// Leave takes the member out of any room. A running match keeps its seat, unless the member has resigned.
func (m *Member) Leave() {
	if m.room != nil {
		m.room.remove(m)
	}
	m.outdated = false
}

// Update sends what the client has not yet had, as far as it can take it.
func (m *Member) Update() {
	m.sendStateIfOutdated()
	m.sendInputs()
}

// sendStateIfOutdated sends the latest state rather than each change, so that a slow client costs no memory.
func (m *Member) sendStateIfOutdated() {
	if m.outdated && !m.conn.Congested() {
		m.SendState()
	}
}

// SendState tells the client where it is. A member with no room is in the queue.
func (m *Member) SendState() {
	m.outdated = false
	m.sendLounge()
	state := &wire.Room{Request: m.request, Notice: m.notice, Queued: true}
	if r := m.room; r != nil && !r.awaitsQueuedOpponent() {
		state.Queued, state.Side = false, wire.SideOf(m.seat)
		r.describe(state)
		r.hideChoices(m, state)
		state.Pack = r.packFor(m)
	}
	if m.public {
		state.Code = ""
	}
	m.conn.Send(wire.Message{Room: state})
}
