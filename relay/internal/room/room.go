// Package room is one room of a relay: its seats, spectators, chat and score, and the match that is played in it.
//
// A Room is a state machine. It takes the time and its members' messages, sends them messages, and gives
// Events for whatever concerns the rest of the relay. It knows nothing of other rooms, the queue or the
// database. A Room and its Members belong to one goroutine. It starts another only to compare two openings,
// which it is handed and never changes.
package room

import (
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay/internal/lounge"
	"github.com/backstep/backstep/relay/internal/referee"
	"github.com/backstep/backstep/relay/internal/token"
	"github.com/backstep/backstep/rollback"
)

// seatCount is what the protocol's messages have room for.
const seatCount = 2

func opponentOf(player rollback.Player) rollback.Player { return 1 - player }

// Phase is how far a room has got towards a match.
//
//	Open ── both seats taken ──> Paired ── both ready ──> Starting ── both send begin ──> Playing
//
// A player who leaves takes the room back to Open, and a reset takes it back to Paired. Playing lasts until
// the verdict whoever leaves, and is followed by Paired or Open. A room that resumes a match starts at Playing.
type Phase int

// The phases.
const (
	Open Phase = iota
	Paired
	Starting
	Playing
)

// Config is what all the rooms of a relay share.
type Config struct {
	// Relay names this one in the terms of its matches, if it is part of a service.
	Relay  string
	Signer *token.Signer
	// Opener returns nil for a game that is not refereed.
	Opener func(game string, rules int) referee.Opener
	// Draining stops matches from starting.
	Draining bool
	// PackBytes is the size of the largest pack that is passed on.
	PackBytes int

	chunks chunkBudget
}

// Event is something that a room has done, and that the rest of the relay must act on.
type Event interface{ isEvent() }

// The events.
type (
	// MatchBegan is a match that has begun here, or with Resumed one that has come from a ticket.
	MatchBegan struct {
		Match   *referee.Match
		Resumed bool
	}
	// MatchOpened follows once the match's Facts are known.
	MatchOpened struct{ Match *referee.Match }
	// MatchEnded has the members who were in their seats for the verdict, or nil for those who were not.
	MatchEnded struct {
		Match   *referee.Match
		Players []*Member
	}
	// Unpaired is a player from the queue who has lost its seat through no fault of its own, and is to wait
	// again. Avoid, unless nil, is an opponent that it is not to meet again.
	Unpaired struct{ Member, Avoid *Member }
	// Expelled is a member who has been taken out of the room, and told why.
	Expelled struct{ Member *Member }
	// Reseated is a member of a lounge who has been given a seat, or has lost one.
	Reseated struct{ Member *Member }
)

func (MatchBegan) isEvent()  {}
func (MatchOpened) isEvent() {}
func (MatchEnded) isEvent()  {}
func (Unpaired) isEvent()    {}
func (Expelled) isEvent()    {}
func (Reseated) isEvent()    {}

// Room is one room.
type Room struct {
	// Code is empty if the queue made the room, which then has an Invitation.
	Code, Invitation string
	// Moving is set while the room is being handed to another relay. No match starts meanwhile.
	Moving bool

	config *Config
	// firstHello is the first member's, and says what game the room is for.
	firstHello *wire.Hello
	seats      []seat
	spectators []*Member
	events     []Event

	phase Phase
	// since is when the room was made, the players were paired, or both were last ready.
	since time.Time
	// triedToStart is set once both players have been ready at the same time.
	triedToStart bool
	// pairing is 0 until all seats are taken. Players make a new connection whenever it changes.
	pairing int
	// matches counts those that the present players have begun.
	matches int
	// resetAfterMatch is set if a player has asked for a new pairing in mid-match.
	resetAfterMatch bool
	comparison      *comparison
	match           *referee.Match // nil unless Playing

	lounge    *lounge.Lounge // nil in a room for two
	described describedLounge
}

type seat struct {
	// member is nil while the player is away, even if a running match holds the seat.
	member *Member
	wins   int
	begin  *proposal
}

// New returns an empty room for the game of that hello.
func New(now time.Time, config *Config, code string, firstHello *wire.Hello) *Room {
	return &Room{Code: code, config: config, firstHello: firstHello, seats: make([]seat, seatCount), since: now}
}

// TakeEvents returns what has happened since the last call.
func (r *Room) TakeEvents() []Event {
	events := r.events
	r.events = nil
	return events
}

// Phase is the room's present one.
func (r *Room) Phase() Phase { return r.phase }

// Match is the running one, or nil.
func (r *Room) Match() *referee.Match { return r.match }

// Players returns the members who are in their seats.
func (r *Room) Players() (players []*Member) {
	for _, s := range r.seats {
		if s.member != nil {
			players = append(players, s.member)
		}
	}
	return players
}

// Full reports whether every seat has its member.
func (r *Room) Full() bool { return r.FreeSeat(rollback.NoPlayer) == rollback.NoPlayer }

// Spectators counts those who only watch, and so not the members of a lounge.
func (r *Room) Spectators() (count int) {
	for _, m := range r.spectators {
		if !m.inLounge {
			count++
		}
	}
	return count
}

// Game is the name of the one that the room is for.
func (r *Room) Game() string { return r.firstHello.Game }

func (r *Room) members() []*Member { return append(r.Players(), r.spectators...) }

// Unused reports that the room has neither a member nor a match.
func (r *Room) Unused() bool {
	return r.match == nil && len(r.spectators) == 0 && !slices.ContainsFunc(r.seats, func(s seat) bool { return s.member != nil })
}

// Opponent returns the member in the other seat, or nil.
func (r *Room) Opponent(m *Member) *Member { return r.seats[opponentOf(m.seat)].member }

// Mismatch says why a member's game does not fit the room, or is empty. A player must be able to play
// whoever is seated, and a spectator to follow one of the versions that they play.
func (r *Room) Mismatch(m *Member, spectator bool) string {
	theirs := r.firstHello
	if players := r.Players(); len(players) > 0 {
		theirs = players[0].Hello
	}
	if spectator && m.Hello.Game == theirs.Game && m.Hello.Versions().Overlaps(theirs.Versions()) {
		return ""
	}
	return m.Hello.Difference(theirs, "the room's")
}

// FreeSeat returns the preferred seat if it has no member, or else the first such, or rollback.NoPlayer.
func (r *Room) FreeSeat(preferred rollback.Player) rollback.Player {
	if preferred >= 0 && int(preferred) < len(r.seats) && r.seats[preferred].member == nil {
		return preferred
	}
	return rollback.Player(slices.IndexFunc(r.seats, func(s seat) bool { return s.member == nil }))
}

// Sit puts a member in a free seat. Follow it with Pair or SendState.
func (r *Room) Sit(m *Member, player rollback.Player) {
	m.room, m.seat = r, player
	r.seats[player].member = m
}

// AddSpectator lets a member watch.
func (r *Room) AddSpectator(m *Member) {
	m.room = r
	r.spectators = append(r.spectators, m)
	r.SendState()
	m.Update()
}

// AddPublicSpectator lets a member watch who has come by a match's id. Anyone can find that, so it is not told the
// room's code, and has no part in the chat.
func (r *Room) AddPublicSpectator(m *Member) {
	m.public = true
	r.AddSpectator(m)
}

// Pair has the players of a full room connect to each other, with a new score.
func (r *Room) Pair(now time.Time) {
	r.newPairing(now)
	r.matches = 0
	for i := range r.seats {
		r.seats[i].wins = 0
		r.seats[i].member.notice = ""
	}
	r.SendState()
	r.startIfReady(now)
}

// newPairing draws the number at random, so that it differs from that of any relay which the players had before.
func (r *Room) newPairing(now time.Time) {
	r.phase, r.since = Paired, now
	r.pairing = 1 + rand.IntN(math.MaxInt32-1)
	r.resetAfterMatch = false
	r.dropProposals()
}

func (r *Room) remove(m *Member) {
	player := m.seat
	r.detach(m)
	if player != rollback.NoPlayer && (r.match == nil || r.match.Resigned(player)) {
		r.vacate(player)
	}
	r.SendState()
}

// detach takes a member out, and tells no one.
func (r *Room) detach(m *Member) {
	if m.Seated() {
		r.seats[m.seat].member = nil
	} else {
		r.spectators = slices.DeleteFunc(r.spectators, func(other *Member) bool { return other == m })
	}
	m.conn.SendPieces(nil)
	m.room, m.seat, m.match, m.outdated = nil, rollback.NoPlayer, nil, false
	m.public, m.inLounge, m.loungeVersion = false, false, 0
}

func (r *Room) expel(m *Member, cause wire.Cause, text string) {
	r.events = append(r.events, Expelled{m})
	r.remove(m)
	m.Deny(cause, text)
}

// vacate follows a player's leaving for good.
func (r *Room) vacate(player rollback.Player) {
	r.pairing = 0
	r.dropProposals()
	if r.phase != Playing {
		r.phase = Open
	}
	switch opponent := r.seats[opponentOf(player)].member; {
	case opponent == nil:
	case r.fromQueueAndUnplayed():
		r.unpair(opponent, nil, "Your opponent left before the match")
	default:
		opponent.notice = "Your opponent left."
	}
}

// Evacuate empties the room without a word to anyone, and returns who was in which seat. Any match is dropped
// without a verdict, since its players take it to another relay.
func (r *Room) Evacuate() map[*Member]rollback.Player {
	seats := map[*Member]rollback.Player{}
	for _, m := range r.members() {
		seats[m] = m.seat
		m.sendLounge() // for its latest ticket
		r.detach(m)
	}
	r.phase, r.match = Open, nil
	return seats
}

func (r *Room) takeMessage(now time.Time, m *Member, message wire.Message) error {
	switch {
	case message.Chat != nil:
		r.chat(now, m, message.Chat.Text)
	case message.LoungeAction != nil:
		r.takeLoungeAction(now, m, message.LoungeAction)
	case !m.Seated():
	case message.Pick != nil:
		r.seats[m.seat].begin = nil
		r.SendState()
		r.startIfReady(now)
	case message.Pack != nil:
		if opponent := r.Opponent(m); opponent != nil {
			opponent.outdated = true
		}
	case message.Chunk != nil:
		r.passChunk(m, message.Chunk)
	case message.Fetch != nil:
	case message.Reset != nil:
		r.reset(now, m, message.Reset.Pairing)
	case message.Begin != nil:
		r.propose(now, m, message.Begin)
	case m.match != nil:
		if err := m.match.Message(now, m.seat, message); err != nil {
			return err
		}
		if opponent := r.Opponent(m); opponent != nil {
			opponent.sendInputs()
		}
	}
	return nil
}

// reset gives two players whose connection has failed a new pairing, on which to make another.
func (r *Room) reset(now time.Time, m *Member, pairing int) {
	switch {
	case r.pairing == 0 || r.pairing != pairing:
	case r.phase == Playing:
		r.match.Resign(m.seat)
		r.resetAfterMatch = true
	default:
		r.newPairing(now)
		r.SendState()
	}
}

func (r *Room) startIfReady(now time.Time) {
	if r.phase != Paired && r.phase != Starting || r.Moving || r.config.Draining || r.lounge != nil && r.lounge.SetOver() ||
		slices.ContainsFunc(r.seats, func(s seat) bool { return !s.member.pick.Ready }) {
		return
	}
	r.phase, r.since = Starting, now
	r.triedToStart = true
	start := &wire.Go{Pairing: r.pairing}
	for i, s := range r.seats {
		s.member.pick.Ready = false
		start.Choices[i] = s.member.pick.Choice
	}
	for _, m := range r.Players() {
		m.SendState() // even to a congested client, since Go means nothing without it
		m.conn.Send(wire.Message{Go: start})
	}
}

// SendState tells the players of a change at once. Spectators, who may be many, hear in their next Update.
func (r *Room) SendState() {
	for _, m := range r.members() {
		m.outdated = true
		if m.Seated() {
			m.sendStateIfOutdated()
		}
	}
}

func (r *Room) describe(state *wire.Room) {
	state.Code, state.Pairing, state.Spectators = r.Code, r.pairing, r.Spectators()
	for i, s := range r.seats {
		if m := s.member; m != nil {
			state.Seats[i] = wire.Seat{Key: m.Key[:], Name: m.Hello.Name, Choice: m.pick.Choice, Ready: m.pick.Ready, Wins: s.wins}
		} else if r.match != nil && r.pairing != 0 {
			away := r.match.Terms.Players[i]
			state.Seats[i] = wire.Seat{Key: away.Key, Name: away.Name, Wins: s.wins}
		}
	}
}

// Sweep moves the room on in time, and reports whether it has events. Call it every referee.SweepSpacing.
func (r *Room) Sweep(now time.Time) bool {
	r.sweepProposals(now)
	r.sweepMatch(now)
	r.sweepLounge(now)
	r.sweepPacks(now)
	r.sweepQueuedPair(now)
	r.expelOutdatedSpectators()
	return len(r.events) > 0
}
