// Package room is one room of a relay: its seats, spectators, chat and score, and the match that is played in it.
//
// A Room is a state machine. It takes the time and its members' messages, sends them messages, and gives
// Events for whatever concerns the rest of the relay. It knows nothing of other rooms, the queue or the
// database. A Room and its Members belong to one goroutine. It starts another only to compare two openings,
// which it is handed and never changes.
package room

import (
	"slices"
	"time"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay/internal/lounge"
	"github.com/backstep/backstep/relay/internal/referee"
	"github.com/backstep/backstep/relay/internal/token"
	"github.com/backstep/backstep/rollback"
)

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

// New returns an empty room for the game of that hello.
func New(now time.Time, config *Config, code string, firstHello *wire.Hello) *Room {
	return &Room{Code: code, config: config, firstHello: firstHello, seats: make([]seat, seatCount), since: now}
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
