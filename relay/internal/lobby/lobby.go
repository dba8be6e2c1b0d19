// Package lobby is where a relay's clients meet: rooms, the queue, and the matches played in them.
// It has no socket, goroutine or lock of its own.
package lobby

import (
	"hash/maphash"
	"log/slog"
	"time"

	"golang.org/x/time/rate"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay/internal/gate"
	"github.com/backstep/backstep/relay/internal/tape"
)

const (
	chatLinesPerSecond = 1
	chatBurstLines     = 5

	drainingText = "the relay is shutting down; try again shortly"
)

// Config sets up a lobby.
type Config struct {
	Rooms, Spectators int
	Rating            func(key [32]byte) float64
	// Closed is given each match that has ended.
	Closed func(*tape.Tape)
	Log    *slog.Logger
}

// Lobby is a gate.Handler.
type Lobby struct {
	config   Config
	seed     maphash.Seed
	members  map[*gate.Client]*member
	byKey    map[[32]byte]*member
	rooms    map[*room]struct{}
	byCode   map[string]*room
	queue    []*member
	queuedAt time.Time // the last search for pairs
	pairings int
	draining bool
}

// member is a client that has said hello.
type member struct {
	client    *gate.Client
	request   int // the one that gave it its place
	room      *room
	side      int // 0 or 1 in a seat, otherwise spectating
	ticket    *ticket
	pick      wire.Pick
	notice    string
	stale     bool // it has not been told of a change
	chat      *rate.Limiter
	feed      cursor
	recording *tape.Tape // the match that its uploads are of
}

const spectating = -1

// New returns an empty lobby.
func New(config Config) *Lobby {
	return &Lobby{
		config: config, seed: maphash.MakeSeed(), members: map[*gate.Client]*member{}, byKey: map[[32]byte]*member{},
		rooms: map[*room]struct{}{}, byCode: map[string]*room{},
	}
}

// Message takes a client's message.
func (l *Lobby) Message(client *gate.Client, message wire.Message) {
	m, now := l.members[client], time.Now()
	switch {
	case message.Hello != nil:
		l.greet(client)
	case m == nil:
	case message.Enter != nil:
		l.enter(now, m, message.Enter)
	case message.Queue != nil:
		l.enqueue(now, m, message.Queue)
	case message.Leave != nil:
		l.exit(m)
	case message.Pick != nil:
		l.pick(m, *message.Pick)
	case message.Chat != nil && m.room != nil:
		m.room.say(now, m, message.Chat.Text)
	case message.Reset != nil && m.room != nil && m.side != spectating:
		l.reset(m.room, message.Reset.Pairing)
	case message.Fetch != nil:
		l.fetch(m, message.Fetch)
	case m.room != nil && m.side != spectating:
		l.record(now, m, message)
	}
}

// greet gives a key that is already here to the newcomer, which is most likely the same player after
// a crash. It inherits a seat in a running match, even if the relay is full or draining.
func (l *Lobby) greet(client *gate.Client) {
	m := &member{client: client, side: spectating, chat: rate.NewLimiter(chatLinesPerSecond, chatBurstLines)}
	welcome := &wire.Welcome{Address: client.Address()}
	former := l.byKey[client.Key]
	if former != nil {
		if r := former.room; r != nil && former.side != spectating && r.rejoinable() {
			m.room, m.side, r.seats[former.side], former.room = r, former.side, m, nil
			welcome.Match, welcome.Uploaded = r.tape.Begin.ID, r.tape.Frames(m.side)
		}
		former.client.Close(wire.CauseReplaced, "this player has connected to the relay from somewhere else")
		l.Gone(former.client)
	}
	if excess := client.Excess(); excess != "" && former == nil {
		client.Close(wire.CauseRelayFull, excess)
		return
	}
	if l.draining && m.room == nil {
		client.Close(wire.CauseDraining, drainingText)
		return
	}
	l.members[client], l.byKey[client.Key] = m, m
	client.Send(wire.Message{Welcome: welcome})
}

// Forward passes a datagram to the sender's opponent, and to no one else.
func (l *Lobby) Forward(client *gate.Client, datagram []byte) bool {
	m := l.members[client]
	if m == nil || m.room == nil || m.side == spectating || m.room.seats[1-m.side] == nil {
		return false
	}
	m.room.seats[1-m.side].client.Forward(datagram)
	return true
}

// Gone frees all that a client held.
func (l *Lobby) Gone(client *gate.Client) {
	if m := l.members[client]; m != nil {
		l.exit(m)
		delete(l.members, client)
		delete(l.byKey, client.Key)
	}
}

func (m *member) deny(cause wire.Cause, text string) {
	m.client.Send(wire.Message{Denied: &wire.Denied{Request: m.request, Cause: cause, Text: text}})
}

// ask gives up the member's place for a new request, and reports whether it may have one.
func (l *Lobby) ask(now time.Time, m *member, request int) bool {
	l.exit(m)
	m.request, m.pick, m.notice = request, wire.Pick{}, ""
	switch {
	case l.draining:
		m.deny(wire.CauseDraining, drainingText)
	case !m.client.MayEnter(now):
		m.deny(wire.CauseLimit, "too many tries at rooms from your address; wait a few seconds")
	default:
		return true
	}
	return false
}

// Sweep does what is not urgent. Call it about ten times a second.
func (l *Lobby) Sweep(now time.Time) {
	for r := range l.rooms {
		l.sweepRoom(now, r)
	}
	if now.Sub(l.queuedAt) >= searchSpacing {
		l.queuedAt = now
		l.search(now)
	}
	for _, m := range l.members {
		m.tell()
		m.pump()
	}
}

// Drain lets running matches finish, and starts no more.
func (l *Lobby) Drain() {
	l.draining = true
	for _, m := range l.members {
		if r := m.room; m.ticket != nil && r == nil || r != nil && !r.running() && m.feed.tape == nil {
			l.exit(m)
			m.deny(wire.CauseDraining, drainingText)
		}
	}
}

// Counts describe a lobby.
type Counts struct {
	Rooms, Matches, Queued int
	// Watching counts the spectators who have more of a match to get.
	Watching int
}

// Counts describes the lobby.
func (l *Lobby) Counts() Counts {
	counts := Counts{Rooms: len(l.rooms), Queued: len(l.queue)}
	for r := range l.rooms {
		if r.running() {
			counts.Matches++
		}
	}
	for _, m := range l.members {
		if m.side == spectating && m.feed.tape != nil {
			counts.Watching++
		}
	}
	return counts
}
