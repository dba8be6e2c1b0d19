package lobby

import (
	"crypto/rand"
	"fmt"
	"slices"
	"time"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay/internal/tape"
)

const (
	// codeAlphabet has no vowel, so a code spells nothing, and one of each group that looks or sounds
	// alike. Its 16 letters divide a byte evenly, and seven of them give 268 million codes.
	codeAlphabet = "BFHJKLMRWXYZ3479"
	codeLength   = 7
)

type room struct {
	code       string // empty if the queue made it
	hello      *wire.Hello
	seats      [2]*member
	spectators []*member
	pairing    int
	pairedAt   time.Time // or when both were last ready
	wins       [2]int

	starting  bool // both were ready, and the match has not begun
	started   bool // this pairing has begun a match
	tape      *tape.Tape
	claimedAt time.Time // when a player first said that the match had ended
}

func (r *room) running() bool { return r.tape != nil && r.tape.End == nil }

func (r *room) rejoinable() bool { return r.running() && !r.tape.Claimed(0) && !r.tape.Claimed(1) }

func (r *room) everyone() []*member {
	return slices.DeleteFunc(slices.Concat(r.seats[:], r.spectators), func(m *member) bool { return m == nil })
}

func newCode() string {
	code := make([]byte, codeLength)
	_, _ = rand.Read(code) // never fails
	for i, random := range code {
		code[i] = codeAlphabet[int(random)%len(codeAlphabet)]
	}
	return string(code)
}

func (l *Lobby) enter(now time.Time, m *member, enter *wire.Enter) {
	if !l.ask(now, m, enter.Request) {
		return
	}
	code, err := wire.NormalCode(enter.Code)
	for enter.Code == "" && (err != nil || l.byCode[code] != nil) {
		code, err = newCode(), nil
	}
	r := l.byCode[code]
	switch {
	case err != nil:
		m.deny(wire.CauseNoRoom, err.Error())
	case r == nil && enter.Watch:
		m.deny(wire.CauseNoRoom, fmt.Sprintf("there is no room %s on this relay; check the code", code))
	case r == nil && len(l.rooms) >= l.config.Rooms:
		m.deny(wire.CauseRelayFull, "the relay is full: it has no space for another room; try again later, or use another")
	case r == nil:
		l.byCode[code] = l.newRoom(code, m)
		l.seat(now, l.byCode[code], m)
	case m.client.Hello.Difference(r.hello, "") != "":
		m.deny(wire.CauseMismatch, fmt.Sprintf("you cannot enter room %s: %s", code, m.client.Hello.Difference(r.hello, "the room's")))
	case enter.Watch && len(r.spectators) >= l.config.Spectators:
		m.deny(wire.CauseRoomFull, fmt.Sprintf("room %s is full: it takes %d spectators", code, l.config.Spectators))
	case enter.Watch:
		m.room, r.spectators = r, append(r.spectators, m)
		r.changed()
		m.tell()
		m.pump()
	case !slices.Contains(r.seats[:], nil) || r.running(): // a seat is its player's until the match is closed
		m.deny(wire.CauseRoomFull, fmt.Sprintf("room %s is full: it has two players; you can watch it, or use another code", code))
	default:
		l.seat(now, r, m)
	}
}

func (l *Lobby) newRoom(code string, founder *member) *room {
	r := &room{code: code, hello: founder.client.Hello}
	l.rooms[r] = struct{}{}
	return r
}

func (l *Lobby) seat(now time.Time, r *room, m *member) {
	m.room, m.side = r, slices.Index(r.seats[:], nil)
	r.seats[m.side] = m
	if other := r.seats[1-m.side]; other != nil {
		l.pairings++
		r.pairing, r.pairedAt, r.wins, r.started = l.pairings, now, [2]int{}, false
		m.notice, other.notice = "", ""
	}
	r.changed()
	l.startIfReady(r)
}

// exit takes a member out of its room or the queue.
func (l *Lobby) exit(m *member) {
	r, side := m.room, m.side
	m.room, m.side, m.feed, m.recording, m.stale = nil, spectating, cursor{}, nil, false
	if m.ticket != nil {
		m.ticket, l.queue = nil, slices.DeleteFunc(l.queue, func(other *member) bool { return other == m })
	}
	if r == nil {
		return
	}
	if side == spectating {
		r.spectators = slices.DeleteFunc(r.spectators, func(other *member) bool { return other == m })
	} else {
		l.vacate(r, side)
	}
	if r.seats == [2]*member{} && len(r.spectators) == 0 {
		delete(l.rooms, r)
		delete(l.byCode, r.code)
	}
	r.changed()
}

func (l *Lobby) vacate(r *room, side int) {
	r.seats[side], r.pairing, r.starting = nil, 0, false
	other := r.seats[1-side]
	if other == nil || r.running() && (r.tape.Claimed(1-side) || other.recording != r.tape) {
		l.closeMatch(r)
	} else if r.running() && r.claimedAt.IsZero() {
		r.claimedAt = time.Now() // the other's last inputs and word are waited for
	}
	if other == nil {
		return
	}
	other.notice = "Your opponent left."
	if other.ticket != nil && other.recording == nil {
		l.requeue(other, "Your opponent left before the match")
	}
}

// reset gives two players whose connection has failed a new pairing, on which to make another.
func (l *Lobby) reset(r *room, pairing int) {
	if r.pairing != 0 && r.pairing == pairing {
		l.closeMatch(r)
		l.pairings++
		r.pairing, r.starting = l.pairings, false
		r.changed()
	}
}

func (l *Lobby) pick(m *member, pick wire.Pick) {
	if m.pick = pick; m.room != nil && m.side != spectating {
		m.room.changed()
		l.startIfReady(m.room)
	}
}

func (l *Lobby) startIfReady(r *room) {
	a, b := r.seats[0], r.seats[1]
	if a == nil || b == nil || !a.pick.Ready || !b.pick.Ready {
		return
	}
	a.pick.Ready, b.pick.Ready, r.starting, r.pairedAt = false, false, !l.draining, time.Now()
	for _, m := range r.seats {
		m.report() // even to a congested client, since Go means nothing without it
		if l.draining {
			m.deny(wire.CauseDraining, drainingText)
		} else {
			m.client.Send(wire.Message{Go: &wire.Go{Pairing: r.pairing, Choices: [2][]byte{a.pick.Choice, b.pick.Choice}}})
		}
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
	state := &wire.Room{Request: m.request, Side: m.side + 1, Notice: m.notice, Queued: m.room == nil}
	if r := m.room; r != nil {
		state.Code, state.Pairing, state.Spectators = r.code, r.pairing, len(r.spectators)
		for side, player := range r.seats {
			if player != nil {
				state.Seats[side] = wire.Seat{
					Key: player.client.Key[:], Name: player.client.Hello.Name,
					Choice: player.pick.Choice, Ready: player.pick.Ready, Wins: r.wins[side],
				}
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

func (l *Lobby) sweepRoom(now time.Time, r *room) {
	if r.running() && !r.claimedAt.IsZero() && now.Sub(r.claimedAt) > wire.RejoinTime {
		l.closeMatch(r)
	}
	if r.code != "" || r.started {
		return
	}
	// The queue's pairs get on with it, or whoever holds things up makes way.
	overdue := now.Sub(r.pairedAt) > readyTime
	for _, m := range r.seats {
		if m != nil && m.room == r && (m.client.Silence(now) > pairedSilence || overdue && !r.starting && !m.pick.Ready) {
			l.exit(m)
			m.deny(wire.CauseLimit, "you did not start the match in time, and have left the queue")
		}
	}
	// Once both have been ready there is no telling whose fault it is. They are not paired again.
	if seats := r.seats; overdue && r.starting {
		for side, m := range seats {
			m.ticket.blocked[seats[1-side].client.Key] = struct{}{}
			l.requeue(m, "The match did not start")
		}
		delete(l.rooms, r)
	}
}
