// Package lobby is where a relay's clients meet: rooms, the queue, and the matches played in them.
// It has no socket, goroutine or lock of its own.
package lobby

import (
	"log/slog"
	"net/netip"
	"time"

	"golang.org/x/time/rate"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay/internal/gate"
	"github.com/backstep/backstep/relay/internal/queue"
	"github.com/backstep/backstep/relay/internal/referee"
	"github.com/backstep/backstep/relay/internal/service"
	"github.com/backstep/backstep/relay/internal/store"
)

const (
	chatLinesPerSecond = 1
	chatBurstLines     = 5
	// banSweeps spaces out the search for connected players who have since been banned.
	banSweeps = 30

	drainingText    = "the relay is shutting down; try again shortly"
	unavailableText = "the relay's database is away, so it cannot seat anyone for now; try again in a minute"
)

// Books keeps what outlasts a match. Its methods do not wait, and call back with the relay's lock held.
type Books interface {
	Began(match *referee.Case)
	// Ended calls done once the result is safe, if it ever is.
	Ended(match *referee.Case, done func(store.Outcome))
	Standing(game string, key [32]byte, done func(store.Standing, error))
	Banned(key [32]byte, address netip.Addr) (reason string, banned bool)
}

// Config sets up a lobby.
type Config struct {
	Rooms, Spectators int
	// Secret signs the tickets with which players return to their matches.
	Secret [32]byte
	// Opener is nil for a game that is not refereed.
	Opener func(game string, rules int) referee.Opener
	Books  Books
	// Service is nil if there is no database.
	Service *service.Service
	Log     *slog.Logger
}

// Lobby is a gate.Handler and a service.Lobby.
type Lobby struct {
	config  Config
	service *service.Service
	members map[*gate.Client]*member
	byKey   map[[32]byte]*member

	rooms   map[*room]struct{}
	byCode  map[string]*room
	invited map[string]*room
	// These have the rooms whose matches are running, by id and by each player's key.
	byMatch map[string]*room
	held    map[[32]byte]*room
	// ended has the recent matches' verdicts, for players who return too late.
	ended   map[string]*ending
	telling map[*ending]struct{}

	queue    map[string]*member // by ticketID
	queuedAt time.Time          // the last search for pairs
	sweeps   int
	draining bool
}

// member is a client that has said hello.
type member struct {
	client  *gate.Client
	request int // the one that gave it its place
	// moves counts the places that it has left, so that an answer about one of them is not taken.
	moves int
	// retry is a request that waits for something, and is tried again on each sweep.
	retry    func(now time.Time)
	returned bool
	trips    wire.Trips

	room     *room
	side     int // 0 or 1 in a seat, otherwise spectating
	ticket   *queue.Ticket
	ticketID string // while it waits
	pick     wire.Pick
	notice   string
	stale    bool // it has not been told of a change
	chat     *rate.Limiter
	feed     cursor
	playing  *referee.Case // the match that its uploads are of
}

const spectating = -1

// New returns an empty lobby.
func New(config Config) *Lobby {
	return &Lobby{
		config: config, service: config.Service, members: map[*gate.Client]*member{}, byKey: map[[32]byte]*member{},
		rooms: map[*room]struct{}{}, byCode: map[string]*room{}, invited: map[string]*room{}, byMatch: map[string]*room{},
		held: map[[32]byte]*room{}, ended: map[string]*ending{}, telling: map[*ending]struct{}{}, queue: map[string]*member{},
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
	case message.Return != nil:
		l.comeBack(now, m, message.Return)
	case message.Leave != nil:
		l.giveUp(m)
	case message.Pick != nil:
		l.pick(m, *message.Pick)
	case message.Chat != nil && m.room != nil:
		m.room.say(now, m, message.Chat.Text)
	case !m.seated():
	case message.Reset != nil:
		l.reset(m, message.Reset.Pairing)
	case message.Begin != nil:
		l.begin(now, m, message.Begin)
	case m.playing != nil:
		if err := m.playing.Message(now, m.side, message); err != nil {
			m.client.Close(wire.CauseProtocol, err.Error())
		} else if other := m.opponent(); other != nil {
			other.pump()
		}
	}
}

func (m *member) seated() bool { return m != nil && m.room != nil && m.side != spectating }

func (m *member) opponent() *member {
	if !m.seated() {
		return nil
	}
	return m.room.seats[1-m.side]
}

// greet gives a key that is already here to the newcomer, which is most likely the same player after
// a crash. One with a seat in a running match is let in even if the relay is full or draining.
func (l *Lobby) greet(client *gate.Client) {
	former := l.byKey[client.Key]
	if former != nil {
		former.client.Close(wire.CauseReplaced, "this player has connected to the relay from somewhere else")
		l.Gone(former.client)
	}
	expected := l.held[client.Key] != nil
	switch excess := client.Excess(); {
	case l.turnAway(client):
	case excess != "" && former == nil && !expected:
		client.Close(wire.CauseRelayFull, excess)
	case l.draining && !expected && len(l.elsewhere()) == 0:
		client.Close(wire.CauseDraining, drainingText)
	default:
		m := &member{client: client, side: spectating, chat: rate.NewLimiter(chatLinesPerSecond, chatBurstLines)}
		l.members[client], l.byKey[client.Key] = m, m
		if l.service.Shared() {
			client.Send(wire.Message{Service: l.service.List()})
		}
		client.Welcome()
	}
}

func (l *Lobby) turnAway(client *gate.Client) bool {
	reason, banned := l.config.Books.Banned(client.Key, client.Source())
	if banned && reason != "" {
		client.Close(wire.CauseBanned, "you are banned from this relay: "+reason)
	} else if banned {
		client.Close(wire.CauseBanned, "you are banned from this relay")
	}
	return banned
}

// Forward passes a datagram to the sender's opponent, and to no one else.
func (l *Lobby) Forward(client *gate.Client, datagram []byte) bool {
	other := l.members[client].opponent()
	if other != nil {
		other.client.Forward(datagram)
	}
	return other != nil
}

// Gone frees all that a client held, but for its seat in a running match if it did not mean to go.
func (l *Lobby) Gone(client *gate.Client) {
	m := l.members[client]
	if m == nil {
		return
	}
	if client.SaidBye() && m.seated() {
		l.giveUp(m)
	}
	l.exit(m)
	delete(l.members, client)
	delete(l.byKey, client.Key)
}

func (m *member) deny(cause wire.Cause, text string) {
	m.client.Send(wire.Message{Denied: &wire.Denied{Request: m.request, Cause: cause, Text: text}})
}

// ask gives up the member's place for a new request, and reports whether it may have one.
func (l *Lobby) ask(now time.Time, m *member, request int, trips wire.Trips) bool {
	l.giveUp(m)
	m.request, m.pick, m.notice, m.trips = request, wire.Pick{}, "", trips
	switch {
	case l.draining:
		l.sendAway(m)
	case !m.client.MayEnter(now):
		m.deny(wire.CauseLimit, "too many tries at rooms from your address; wait a few seconds")
	case l.service.Shared() && l.service.Err() != nil:
		m.deny(wire.CauseUnavailable, unavailableText)
	default:
		return true
	}
	return false
}

// Sweep does what is not urgent. Call it every referee.SweepSpacing.
func (l *Lobby) Sweep(now time.Time) {
	l.sweeps++
	for r := range l.rooms {
		l.sweepMatch(now, r)
		l.sweepPairing(now, r)
	}
	l.sweepEndings(now)
	if now.Sub(l.queuedAt) >= service.SearchSpacing && !l.service.Shared() {
		l.queuedAt = now
		l.search(now)
	}
	if l.draining {
		l.clearOut()
	}
	for _, m := range l.members {
		l.checkSpectator(m)
		if retry := m.retry; retry != nil {
			m.retry = nil
			retry(now)
		}
		if l.sweeps%banSweeps == 0 {
			l.turnAway(m.client)
		}
		m.tell()
		m.pump()
	}
}

// Counts describe a lobby.
type Counts struct {
	Rooms, Matches, Queued int
	// Untold counts the spectators who have more of a match to get, the verdicts not yet sent, and the
	// rooms that are on their way to another relay.
	Untold int
}

// Counts describes the lobby.
func (l *Lobby) Counts() Counts {
	counts := Counts{Rooms: len(l.rooms), Matches: len(l.byMatch), Queued: len(l.queue), Untold: len(l.telling)}
	for _, m := range l.members {
		if m.side == spectating && m.feed.match != nil || l.draining && len(l.elsewhere()) > 0 {
			counts.Untold++
		}
	}
	return counts
}

// Serving returns the ids of the running matches.
func (l *Lobby) Serving() (ids []string) {
	for id := range l.byMatch {
		ids = append(ids, id)
	}
	return ids
}
