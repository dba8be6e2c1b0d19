package grouproom

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"golang.org/x/time/rate"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay/internal/forward"
	"github.com/backstep/backstep/relay/internal/gate"
	"github.com/backstep/backstep/relay/internal/groupclock"
	"github.com/backstep/backstep/relay/internal/room"
	"github.com/backstep/backstep/relay/internal/session"
	"github.com/backstep/backstep/rollback"
)

const (
	// stateSpacing keeps one member's changes from filling the others' links.
	stateSpacing = 400 * time.Millisecond
	// queueIdleTime is how long a member of the queue's room may be unready or away, and keep the room from filling.
	queueIdleTime = 10 * time.Second
	// noticeTime is how long a member is shown why something was refused.
	noticeTime = 3 * time.Second
	// answersPerSecond bounds the messages of blocks that a member is sent.
	answersPerSecond = 10
)

// Member is a client in a room.
type Member struct {
	Session *session.Session
	room    *Room // nil once it has left
	request int
	// names has one for each of its players, and is empty for a spectator.
	names   []string
	choices [][]byte // nil until it is ready
	owner   groupclock.Owner
	seats   []rollback.Player
	// public is set for a spectator who came by the match's id, which anyone can find, and lacks the code.
	public bool

	opened *wire.GroupOpened
	link   *groupclock.Link // nil until its game has been found to fit
	tag    byte
	// differsFrom has the ids of the queue's rooms that its game did not fit.
	differsFrom []string

	notice      string
	noticeAt    time.Time
	outdated    bool
	stateSentAt time.Time
	readyAt     time.Time // when it entered, or was last ready and active
	chat        *rate.Limiter

	want           *wire.GroupWant
	answers        *rate.Limiter
	snapshotWanted time.Time // zero unless it waits for one
	snapshotSentAt time.Time
	sums           [wire.MaxCheckpointSums]wire.GroupSum // its own latest, without a referee
	end            *wire.GroupEnd
}

// Denial is why a client may not enter.
type Denial struct {
	Cause wire.Cause
	Text  string
}

// Enter lets a client in, and tells it what is played.
func (r *Room) Enter(now time.Time, s *session.Session, enter *wire.GroupEnter) (*Member, *Denial) {
	code, _ := wire.NormalCode(enter.Code) // a bad one is not the room's
	m := &Member{
		Session: s, room: r, request: enter.Request, names: enter.Names, public: enter.Match != "" && enter.Ticket == nil && code != r.ticket.Code, readyAt: now,
		chat: room.NewChatLimiter(), answers: rate.NewLimiter(answersPerSecond, answersPerSecond), tag: byte(rand.Uint32()),
	}
	var denial *Denial
	switch {
	case s.Hello.Game != r.ticket.Game:
		denial = &Denial{wire.CauseMismatch, fmt.Sprintf("the game differs (yours is %q, the room's %q)", s.Hello.Game, r.ticket.Game)}
	case !s.Hello.Versions().Has(r.terms.Rules):
		denial = &Denial{wire.CauseMismatch, fmt.Sprintf("the rules version differs (yours is %v, the room's %d); the older side must update", s.Hello.Versions(), r.terms.Rules)}
	case len(m.names) > 0 && !m.public && r.phase != Ended:
		denial = m.takeSeats()
	case r.spectators() >= r.config.MaxSpectators+r.terms.Seats-r.machines():
		denial = &Denial{wire.CauseRoomFull, "the room has no space for another spectator"}
	default:
		m.names = nil
	}
	if denial != nil {
		return nil, denial
	}
	r.members, r.roster.changed = append(r.members, m), true
	m.send(wire.Group{Opening: r.opening(enter.Request)})
	return m, nil
}

func (r *Room) opening(request int) *wire.GroupOpening {
	return &wire.GroupOpening{Request: request, ID: r.ticket.ID, Date: r.ticket.Date, Terms: r.terms}
}

func (r *Room) ownerOf(key [32]byte) groupclock.Owner { return r.config.Signer.Owner(r.ticket.ID, key) }

// Holds reports whether the room has seats for that key, in a match that has not ended.
func (r *Room) Holds(now time.Time, key [32]byte) bool {
	owner := r.ownerOf(key)
	return r.phase != Ended && slices.ContainsFunc(r.clock.Seats(now), func(seat groupclock.Seat) bool { return seat.Owner == owner })
}

// Resign frees the seats of that key.
func (r *Room) Resign(key [32]byte) { r.clock.Release(r.ownerOf(key)) }

func (m *Member) takeSeats() *Denial {
	r := m.room
	if r.terms.NoDropIn && r.phase == Running && !r.Holds(time.Now(), m.Session.Key) {
		return &Denial{wire.CauseRoomFull, "the match has started, and takes no more players; you can watch it"}
	}
	m.owner = r.ownerOf(m.Session.Key)
	m.seats = r.clock.Reserve(m.owner, len(m.names))
	switch {
	case m.seats == nil:
		return &Denial{wire.CauseRoomFull, fmt.Sprintf("the room is full: it has %d seats, and you need %d; you can watch it", r.terms.Seats, len(m.names))}
	case len(m.seats) != len(m.names):
		return &Denial{wire.CauseMismatch, fmt.Sprintf("the room is holding %d seats for you, not %d; come back with that many players", len(m.seats), len(m.names))}
	}
	r.roster.note(m)
	return nil
}

// Room is nil for a member who has left, and for a nil one.
func (m *Member) Room() *Room {
	if m == nil {
		return nil
	}
	return m.room
}

// Leave takes the member out of any room. Seats in which it has played are held for it, unless it has resigned.
func (m *Member) Leave() {
	r := m.Room()
	if r == nil {
		return
	}
	m.disconnect()
	if len(m.seats) > 0 && !r.clock.Seats(time.Now())[m.seats[0]].Playing {
		r.clock.Release(m.owner)
	}
	r.members = slices.DeleteFunc(r.members, func(other *Member) bool { return other == m })
	m.room, r.roster.changed = nil, true
}

func (m *Member) disconnect() {
	if m.link != nil {
		m.link.Close()
	}
	m.link, m.want, m.snapshotWanted, m.end = nil, nil, time.Time{}, nil
	m.sums = [wire.MaxCheckpointSums]wire.GroupSum{}
	m.Session.Route.Set(forward.Route[gate.Client]{})
	m.Session.SendPieces(nil)
}

func (m *Member) expel(cause wire.Cause, text string) {
	m.Leave()
	m.Session.Send(wire.Message{Denied: &wire.Denied{Request: m.request, Cause: cause, Text: text}})
}

func (m *Member) send(message wire.Group) { m.Session.Send(wire.Message{Group: &message}) }

// Message takes one of the client's. A nil member, or one that has left, ignores it.
func (m *Member) Message(now time.Time, message wire.Message) {
	r := m.Room()
	switch g := message.Group; {
	case r == nil:
	case message.Chat != nil:
		m.say(now, message.Chat.Text)
	case g == nil:
	case g.Opened != nil && m.opened == nil:
		m.opened = g.Opened
		m.connectIfFit(now)
	case g.Ready != nil && len(g.Ready.Choices) == len(m.seats) && len(m.seats) > 0:
		m.choices = g.Ready.Choices
		m.tellClockIfReady()
	case m.link == nil:
	case g.Want != nil:
		m.want = g.Want
		m.answerWant(now)
	case g.WantSnapshot && m.snapshotWanted.IsZero():
		m.snapshotWanted = now
		m.sendSnapshot(now)
	case g.Blocks != nil:
		r.takePast(now, m, g.Blocks)
	case len(m.seats) > 0:
		m.takeFromPlayer(now, g)
	}
}

func (m *Member) takeFromPlayer(now time.Time, g *wire.Group) {
	switch r := m.room; {
	case g.Command != nil:
		m.link.Command(g.Command)
	case g.Pause != nil && !*g.Pause:
		r.clock.Unpause(now, m.owner)
	case g.Pause != nil:
		m.setNotice(now, m.pause(now))
	case g.Load != nil:
		r.clock.Load(m.owner, *g.Load)
	case g.Sum != nil:
		m.sums[g.Sum.Blocks%len(m.sums)] = *g.Sum
		r.countSums(*g.Sum)
	case g.End != nil && g.End.Fits(r.terms.Seats):
		m.end = g.End
	}
}

// pause returns why it is refused, if it is.
func (m *Member) pause(now time.Time) (refusal string) {
	switch r := m.room; {
	case r.clock.Pause(now, m.owner):
		return ""
	case r.terms.MaxPause == 0:
		return "This match cannot be paused."
	case !r.clock.Seats(now)[m.seats[0]].Playing:
		return "You cannot pause until you are playing."
	}
	return "You cannot pause again so soon."
}

func (m *Member) setNotice(now time.Time, text string) {
	m.notice, m.noticeAt, m.outdated = text, now, true
}

// connectIfFit compares the member's game with the room's, once both are known.
func (m *Member) connectIfFit(now time.Time) {
	r := m.room
	if m.opened == nil || m.link != nil || !r.firstKnown && r.judge.simulation != nil {
		return
	}
	if !r.firstKnown {
		r.ticket.First, r.firstKnown = *m.opened, true
	}
	if m.differs() {
		if !m.mayTryAnotherRoom() {
			m.expel(wire.CauseMismatch, "your game starts from another state than the room's; use the same version of the game, and the same files")
		}
		return
	}
	m.tag++
	m.link = r.clock.Connect(m.Session.Client, m.owner, m.tag)
	m.Session.Route.Set(forward.Route[gate.Client]{Group: m.link.Receive})
	m.tellClockIfReady()
	r.takeProgress()
	r.updateRoster(now)
	m.sendState(now)
	m.sendBegan(now)
}

func (m *Member) tellClockIfReady() {
	if m.link == nil || m.choices == nil {
		return
	}
	joins := make([]rollback.Join, len(m.seats))
	for local, seat := range m.seats {
		joins[local] = rollback.Join{Player: seat, Name: m.names[local], Choice: m.choices[local]}
	}
	m.room.clock.SetReady(m.owner, joins)
	m.room.roster.note(m)
}

func (m *Member) sendBegan(now time.Time) {
	r, h := m.room, &m.room.history
	began := &wire.GroupBegan{Tag: m.tag, Seats: m.seats, Epochs: r.ticket.Epochs, Blocks: h.blocks, Digest: h.digest[:], Rest: h.rest}
	if len(m.seats) > 0 {
		began.Ticket = r.config.Signer.SignGroupTicket(now, r.ticket, r.termsDigest)
	}
	m.send(wire.Group{Began: began})
	if len(m.seats) > 0 && h.checkpoint != nil {
		m.send(wire.Group{Checkpoint: &wire.GroupCheckpoint{Blocks: h.blocks, Token: h.checkpoint}})
	}
	if r.judge.told {
		m.send(wire.Group{Verdict: r.judge.verdict})
	}
}

// started follows frame 0.
func (m *Member) started(now time.Time) {
	switch r := m.room; {
	case len(m.seats) > 0 && r.terms.NoDropIn && (m.link == nil || m.choices == nil):
		m.expel(wire.CauseRoomFull, "the match has started without you, since you were not ready")
	case m.link != nil:
		m.sendState(now)
		m.sendBegan(now)
	}
}

// resumed follows the start of a new epoch in the same room.
func (m *Member) resumed(now time.Time) {
	m.disconnect()
	if len(m.names) > 0 {
		if denial := m.takeSeats(); denial != nil {
			m.seats = nil
			m.expel(denial.Cause, denial.Text)
			return
		}
	}
	m.connectIfFit(now)
}

// update sends what the member has not yet had, and expels one whose seats are gone.
func (m *Member) update(now time.Time) {
	r := m.room
	if len(m.seats) > 0 && r.phase != Ended {
		seat := r.roster.seats[m.seats[0]]
		if seat.Ready && seat.Active || r.phase != Waiting || !r.ticket.Queued {
			m.readyAt = now
		}
		if m.choices == nil && now.Sub(m.readyAt) > queueIdleTime {
			m.expel(wire.CauseNoRoom, fmt.Sprintf("you were not ready within %v, so your place in the queue was given up", queueIdleTime))
			return
		}
		if seat.Owner != m.owner || now.Sub(m.readyAt) > queueIdleTime {
			m.expel(wire.CauseNoRoom, "your game sent no inputs for too long, so your seat was given up")
			return
		}
	}
	m.connectIfFit(now)
	if m.link == nil || m.Session.Congested() {
		return
	}
	if m.notice != "" && now.Sub(m.noticeAt) > noticeTime {
		m.setNotice(now, "")
	}
	if m.outdated && now.Sub(m.stateSentAt) >= stateSpacing {
		m.sendState(now)
	}
	m.answerWant(now)
	m.sendSnapshot(now)
}

func (m *Member) say(now time.Time, text string) {
	if m.public {
		return
	}
	if !m.chat.AllowN(now, 1) {
		m.setNotice(now, room.ChatTooFast)
		return
	}
	line := &wire.Chat{From: m.Session.Hello.Name, Text: text}
	if len(m.seats) > 0 {
		line.Side = wire.SideOf(m.seats[0])
	}
	for _, other := range m.room.members {
		if !other.Session.Congested() && !other.public {
			other.Session.Send(wire.Message{Chat: line})
		}
	}
}
