package lobby

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay/internal/referee"
)

type room struct {
	code       string // empty if the queue made it
	invitation string // if it did
	hello      *wire.Hello
	// A seat is nil while its player is away, even if a running match holds it.
	seats      [2]*member
	spectators []*member
	pairing    int
	pairedAt   time.Time // or when both were last ready
	wins       [2]int
	moving     bool // to another relay
	wantsReset bool

	starting  bool // both were ready, and the match has not begun
	started   bool // this pairing has begun a match
	begins    [2]proposal
	comparing *comparison
	match     *referee.Case // the one that is running
	listed    bool          // the books know of it
}

func (r *room) running() bool { return r.match != nil }

// difference says why a member's game does not fit the room, or is empty. A player must be able to play
// whoever is seated, and a spectator to follow one of the versions that they play.
func (r *room) difference(m *member, spectator bool) string {
	theirs := r.hello
	if at := slices.IndexFunc(r.seats[:], func(seated *member) bool { return seated != nil }); at >= 0 {
		theirs = r.seats[at].client.Hello
	}
	if ours := m.client.Hello; spectator && ours.Game == theirs.Game && ours.Versions().Overlaps(theirs.Versions()) {
		return ""
	}
	return m.client.Hello.Difference(theirs, "the room's")
}

// sideOf is the member's in the running match.
func (r *room) sideOf(m *member) int {
	return slices.IndexFunc(r.match.Terms.Parties[:], func(party referee.Party) bool { return bytes.Equal(party.Key, m.client.Key[:]) })
}

func (r *room) everyone() []*member {
	return slices.DeleteFunc(slices.Concat(r.seats[:], r.spectators), func(m *member) bool { return m == nil })
}

func (l *Lobby) newRoom(code string, founder *member) *room {
	r := &room{code: code, hello: founder.client.Hello, pairedAt: time.Now()}
	if l.rooms[r] = struct{}{}; code != "" && l.byCode[code] == nil {
		l.byCode[code] = r
	}
	return r
}

// tidy removes a room that is of no more use.
func (l *Lobby) tidy(r *room) {
	if r.running() || len(r.everyone()) > 0 {
		return
	}
	delete(l.rooms, r)
	if l.invited[r.invitation] == r {
		delete(l.invited, r.invitation)
	}
	if l.byCode[r.code] == r {
		delete(l.byCode, r.code)
		l.release(r.code)
	}
}

func (r *room) take(side int, m *member) { m.room, m.side, r.seats[side] = r, side, m }

// pair has two seated players connect to each other.
func (l *Lobby) pair(r *room) {
	r.renew()
	r.wins, r.started, r.seats[0].notice, r.seats[1].notice = [2]int{}, false, "", ""
	r.changed()
	l.startIfReady(r)
}

// renew draws the pairing at random, so that it differs from that of a relay which the players had before.
func (r *room) renew() {
	r.pairing, r.pairedAt, r.starting, r.wantsReset, r.begins = 1+rand.IntN(math.MaxInt32-1), time.Now(), false, false, [2]proposal{}
}

// giveUp takes a member out of wherever it is, and out of any match that holds a seat for it.
func (l *Lobby) giveUp(m *member) {
	if r := l.held[m.client.Key]; r != nil {
		if side := r.sideOf(m); !r.match.Resigned(side) || r.seats[side] == m {
			if r.match.Resign(side); r.seats[side] != m {
				l.vacate(r, side)
				r.changed()
			}
		}
	}
	l.exit(m)
}

// exit takes a member out of its room or the queue.
func (l *Lobby) exit(m *member) {
	r, side := m.room, m.side
	l.dequeue(m)
	m.room, m.side, m.ticket, m.feed, m.playing, m.retry, m.stale = nil, spectating, nil, cursor{}, nil, nil, false
	if m.moves++; r == nil {
		return
	}
	if side == spectating {
		r.spectators = slices.DeleteFunc(r.spectators, func(other *member) bool { return other == m })
	} else if r.seats[side] = nil; !r.running() || r.match.Resigned(side) {
		l.vacate(r, side)
	}
	l.tidy(r)
	r.changed()
}

// vacate follows a player's leaving for good.
func (l *Lobby) vacate(r *room, side int) {
	r.pairing, r.starting, r.begins = 0, false, [2]proposal{}
	if other := r.seats[1-side]; other != nil && other.ticket != nil && !r.started {
		l.requeue(other, "Your opponent left before the match")
	} else if other != nil {
		other.notice = "Your opponent left."
	}
}

// reset gives two players whose connection has failed a new pairing, on which to make another.
func (l *Lobby) reset(m *member, pairing int) {
	r := m.room
	switch {
	case r.pairing == 0 || r.pairing != pairing:
	case r.running():
		r.match.Resign(m.side)
		r.wantsReset = true
	default:
		r.renew()
		r.changed()
	}
}

func (l *Lobby) pick(m *member, pick wire.Pick) {
	if m.pick = pick; m.seated() {
		m.room.begins[m.side] = proposal{}
		m.room.changed()
		l.startIfReady(m.room)
	}
}

func (l *Lobby) startIfReady(r *room) {
	a, b := r.seats[0], r.seats[1]
	if r.pairing == 0 || r.running() || r.moving || l.draining || !a.pick.Ready || !b.pick.Ready {
		return
	}
	a.pick.Ready, b.pick.Ready, r.starting, r.pairedAt = false, false, true, time.Now()
	for _, m := range r.seats {
		m.report() // even to a congested client, since Go means nothing without it
		m.client.Send(wire.Message{Go: &wire.Go{Pairing: r.pairing, Choices: [2][]byte{a.pick.Choice, b.pick.Choice}}})
	}
}

// changed tells the players at once. Spectators, who may be many, hear in the next sweep.
func (r *room) changed() {
	for _, m := range r.everyone() {
		if m.stale = true; m.side != spectating {
			m.tell()
		}
	}
}

// tell sends the latest state, not each change, so a slow client costs no memory.
func (m *member) tell() {
	if m.stale && !m.client.Congested() {
		m.report()
	}
}

func (m *member) report() {
	m.stale = false
	state, r := &wire.Room{Request: m.request, Notice: m.notice, Queued: true}, m.room
	if r != nil && (r.code != "" || r.pairing != 0 || r.started) {
		state.Queued, state.Side, state.Code, state.Pairing, state.Spectators = false, m.side+1, r.code, r.pairing, len(r.spectators)
		for side, player := range r.seats {
			if seat := &state.Seats[side]; player != nil {
				*seat = wire.Seat{Key: player.client.Key[:], Name: player.client.Hello.Name, Choice: player.pick.Choice, Ready: player.pick.Ready, Wins: r.wins[side]}
			} else if r.running() && r.pairing != 0 {
				party := r.match.Terms.Parties[side]
				*seat = wire.Seat{Key: party.Key, Name: party.Name, Wins: r.wins[side]}
			}
		}
	}
	m.client.Send(wire.Message{Room: state})
}

func (r *room) say(now time.Time, from *member, text string) {
	if !from.chat.AllowN(now, 1) {
		from.notice, from.stale = "You are chatting too fast; a line was left out.", true
		return
	}
	line := &wire.Chat{From: from.client.Hello.Name, Side: from.side + 1, Text: text}
	for _, m := range r.everyone() {
		if !m.client.Congested() {
			m.client.Send(wire.Message{Chat: line})
		}
	}
}
